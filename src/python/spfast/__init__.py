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
from ._native import bind as _bind
from ._tokenizer import Tokenizer, convert
from ._vocabulary import TokenType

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
    "NotFoundError",
    "OutOfMemoryError",
    "SpfastWarning",
    "TokenType",
    "Tokenizer",
    "UnsupportedError",
    "convert",
]
