"""Ids to text."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable

from . import _hints
from ._base import TokenizerBase
from ._native import (
    CONTINUATION,
    KEEP_SPECIAL,
    AnyText,
    Flags,
    Handle,
    Pointer,
    Size,
    Status,
    bind,
    call,
    read_bytes,
    text_array,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_decode_pieces = bind(
    "decode_pieces", Status, Pointer, Pointer, Size, Flags, Pointer, Pointer, Size, Pointer, Pointer
)
_decoder_new = bind("decoder_new", Status, Pointer, Flags, Pointer, Pointer)
_decoder_free = bind("decoder_free", None, Pointer)
_decoder_flush = bind("decoder_flush", Status, Pointer, Pointer, Size, Pointer, Pointer)
_decoder_copy = bind("decoder_copy", None, Pointer, Pointer)


def _flags(skip_special_tokens: bool, continuation: bool = False) -> int:
    return (0 if skip_special_tokens else KEEP_SPECIAL) | (CONTINUATION if continuation else 0)


class DecodeStream:
    """Decodes ids as they come, for one thread at a time. The joined output equals whole decoding."""

    def __init__(self, tokenizer: Handle, binding: Any, flags: int) -> None:
        pointer = Pointer()
        call(_decoder_new, tokenizer, flags, ctypes.byref(pointer))
        self._tokenizer, self._binding, self._address = tokenizer, binding, pointer.value
        self._handle = Handle(pointer, _decoder_free, tokenizer)

    def step(self, id: int) -> str:
        """The text that is certain after this id; empty in the middle of a character."""
        text: str = self._binding.decode_step((id,), self._address)
        return text

    def flush(self) -> str:
        """The text that was held back. A new stream starts after it."""
        return read_bytes(_decoder_flush, self._handle, capacity=64).decode()

    def copy(self) -> DecodeStream:
        """A stream at the same position, to go back to."""
        twin = DecodeStream(self._tokenizer, self._binding, 0)
        _decoder_copy(twin._handle, self._handle)
        return twin

    def __copy__(self) -> DecodeStream:
        return self.copy()

    def __deepcopy__(self, _memo: object) -> DecodeStream:
        return self.copy()


class Decoding(TokenizerBase):
    def decode(self, ids: _hints.Ids, skip_special_tokens: bool = True, *, continuation: bool = False) -> str:
        """The text of the ids. A continuation follows earlier ids, so it keeps a leading space."""
        flags = 0 if skip_special_tokens and not continuation else _flags(skip_special_tokens, continuation)
        try:
            text: str = self._binding.decode(ids, flags)
        except TypeError:
            is_one_id = hasattr(ids, "__index__") and getattr(ids, "ndim", 0) == 0
            if not is_one_id:
                raise
            text = self._binding.decode((ids,), flags)
        return text

    def decode_pieces(
        self, pieces: Iterable[AnyText], skip_special_tokens: bool = True, *, continuation: bool = False
    ) -> str:
        """The text of spellings such as encode_pieces gives. One that is no token is kept as it is."""
        if isinstance(pieces, (str, bytes)):
            raise TypeError("pieces are a list of texts, not one text")
        text: str = self._binding.decode_pieces(tuple(pieces), _flags(skip_special_tokens, continuation))
        return text

    def _decode_with_starts(self, pieces: list[bytes]) -> tuple[bytes, list[int]]:
        """The text as UTF-8, and the byte at which each piece starts, followed by the text's size."""
        starts = (Size * (len(pieces) + 1))()
        source = (self._handle, text_array(pieces), len(pieces), 0, starts)
        return read_bytes(_decode_pieces, *source, capacity=sum(map(len, pieces)) + 32), starts[:]

    def decode_batch(self, sequences: Iterable[Iterable[int]], skip_special_tokens: bool = True) -> list[str]:
        """The text of each sequence of ids."""
        flags = _flags(skip_special_tokens)
        if not isinstance(sequences, (list, tuple)):
            # A row of an iterator, such as a group of groupby, may last only until the next is asked for.
            return [self._binding.decode(ids, flags) for ids in sequences]
        texts: list[str] = self._binding.decode_batch(tuple(sequences), flags)
        return texts

    def decode_stream(self, skip_special_tokens: bool = True, *, continuation: bool = False) -> DecodeStream:
        """A decoder that takes one id at a time."""
        return DecodeStream(self._handle, self._binding, _flags(skip_special_tokens, continuation))
