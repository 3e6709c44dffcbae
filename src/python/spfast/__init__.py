"""An exact, fast SentencePiece tokenizer, and a converter to tokenizer.json."""

import ctypes as _ctypes

from ._errors import (
    Error,
    ExistsError,
    FileError,
    IdError,
    InexactError,
    InvalidError,
    LimitError,
    NotFoundError,
    OutOfMemoryError,
    SpfastWarning,
    UnsupportedError,
)
from ._library import library as _c_library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._decoding import DecodeStream
    from ._model_input import ModelInput
    from ._token_type import TokenType
    from ._tokenizer import Tokenizer, convert
    from ._training import train

# Imported at their first use, so that a program that may never tokenize starts at once.
_MODULE_OF = {
    "DecodeStream": "_decoding",
    "ModelInput": "_model_input",
    "TokenType": "_token_type",
    "Tokenizer": "_tokenizer",
    "convert": "_tokenizer",
    "train": "_training",
}

__version__: str = _ctypes.CFUNCTYPE(_ctypes.c_char_p)(("spfast_version", _c_library))().decode()

__all__ = [
    "DecodeStream",
    "Error",
    "ExistsError",
    "FileError",
    "IdError",
    "InexactError",
    "InvalidError",
    "LimitError",
    "ModelInput",
    "NotFoundError",
    "OutOfMemoryError",
    "SpfastWarning",
    "TokenType",
    "Tokenizer",
    "UnsupportedError",
    "convert",
    "train",
]

if not TYPE_CHECKING:  # a checker would take any name for valid

    def __getattr__(name):
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'spfast' has no attribute {name!r}")
        globals()[name] = getattr(__import__(_MODULE_OF[name], globals(), level=1), name)
        return globals()[name]

    def __dir__():
        return sorted({*globals(), *__all__} - {"TYPE_CHECKING"})
