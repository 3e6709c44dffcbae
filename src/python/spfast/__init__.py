"""An exact, fast SentencePiece tokenizer, and a converter to tokenizer.json."""

import ctypes as _ctypes

from ._decoding import DecodeStream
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
from ._model_input import ModelInput
from ._native import bind as _bind
from ._tokenizer import Tokenizer, convert

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._token_type import TokenType
    from ._training import train

__version__: str = _bind("version", _ctypes.c_char_p)().decode()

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

if not TYPE_CHECKING:

    def __getattr__(name):
        if name == "TokenType":
            from ._token_type import TokenType

            return TokenType
        if name == "train":
            from ._training import train

            return train
        raise AttributeError(f"module 'spfast' has no attribute {name!r}")
