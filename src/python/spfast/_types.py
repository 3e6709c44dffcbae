"""The types in public signatures that need typing or enum. Importing those is slow: see _hints."""

from collections.abc import Iterable
from typing import Any, AnyStr, Literal, Optional, Union

from ._native import AnyPath, AnyText
from ._token_type import TokenType

__all__ = [
    "Any",
    "AnyStr",
    "Format",
    "Ids",
    "OptionalFormat",
    "OptionalPath",
    "Style",
    "TensorKind",
    "Texts",
    "TokenType",
]

Format = Literal["json", "folder", "model"]
Style = Literal["exact", "standard"]
TensorKind = Literal["np", "pt"]

# Python 3.9 cannot evaluate "|" in a signature.
Ids = Union[Iterable[int], int]
OptionalFormat = Optional[Format]
OptionalPath = Optional[AnyPath]

_TextOrWords = Union[AnyText, Iterable[AnyText]]
_Input = Union[_TextOrWords, Iterable[_TextOrWords]]  # one, or a pair
Texts = Union[_Input, Iterable[_Input]]
