"""The types in public signatures that need typing or enum. Importing those is slow: see _hints."""

from collections.abc import Iterable
from typing import Any, AnyStr, Literal, Union

from ._native import AnyText
from ._token_type import TokenType

__all__ = ["Any", "AnyStr", "Format", "Style", "TensorKind", "Texts", "TokenType"]

Format = Literal["json", "folder", "model"]
Style = Literal["exact", "standard"]
TensorKind = Literal["np", "pt"]

_TextOrWords = Union[AnyText, Iterable[AnyText]]
_Input = Union[_TextOrWords, Iterable[_TextOrWords]]  # one, or a pair
Texts = Union[_Input, Iterable[_Input]]
