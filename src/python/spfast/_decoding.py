"""Ids to text."""

from __future__ import annotations

import ctypes
import operator
from array import array
from collections.abc import Iterable
from typing import Any

from . import _errors
from ._base import TokenizerBase
from ._buffers import address_of, new_buffer
from ._native import (
    CONTINUATION,
    KEEP_SPECIAL,
    SHORT_BUFFER,
    AnyText,
    Failure,
    Flags,
    Handle,
    Pointer,
    Size,
    Status,
    bind,
    call,
    text_array,
    to_bytes,
)

_BYTES_PER_ID = 8  # a first guess
_ROUND_IDS = 1 << 14  # a round's text stays in the processor's cache, and Ctrl-C is seen between rounds

_decode = bind("decode", Status, Pointer, Pointer, Size, Flags, Pointer, Size, Pointer, Pointer)
_decode_batch = bind(
    "decode_batch", Status, Pointer, Pointer, Pointer, Size, Flags, Pointer, Size, Pointer, Pointer
)
_decode_pieces = bind(
    "decode_pieces", Status, Pointer, Pointer, Size, Flags, Pointer, Pointer, Size, Pointer, Pointer
)
_decoder_new = bind("decoder_new", Status, Pointer, Flags, Pointer, Pointer)
_decoder_free = bind("decoder_free", None, Pointer)
_decoder_step = bind("decoder_step", Status, Pointer, Pointer, Size, Pointer, Size, Pointer, Pointer)
_decoder_flush = bind("decoder_flush", Status, Pointer, Pointer, Size, Pointer, Pointer)
_decoder_copy = bind("decoder_copy", None, Pointer, Pointer)


def _flags(skip_special_tokens: bool, continuation: bool = False) -> int:
    return (0 if skip_special_tokens else KEEP_SPECIAL) | (CONTINUATION if continuation else 0)


def _append_ids(packed: array[int], ids: Any) -> None:
    """From any iterable of integers. `packed` is unsigned, which Python fills three times as fast."""
    if not isinstance(ids, list):
        if isinstance(ids, (str, bytes)):
            raise TypeError(f"ids are integers, not {type(ids).__name__}")
        if getattr(ids, "itemsize", 0) == 4 and (view := memoryview(ids)).format == "i" and view.ndim == 1:
            packed.frombytes(view.tobytes())
            return
        ids = ids.tolist() if hasattr(ids, "tolist") else list(ids)
    try:
        packed.fromlist(ids)
    except OverflowError:
        bad = next(id for id in map(operator.index, ids) if not 0 <= id < 2**31)
        raise _errors.IdError(f"the id {bad} is out of range") from None


def _pack(ids: Iterable[int]) -> bytes:
    packed = array("I")
    _append_ids(packed, ids)
    return packed.tobytes()


def _read_text(function: Any, *arguments: Any, capacity: int) -> str:
    """Calls a function whose last arguments are a buffer, its capacity, the size and the error."""
    size, failure = Size(capacity), Failure()
    while True:
        text = new_buffer(size.value)
        status = function(*arguments, address_of(text), len(text), ctypes.byref(size), ctypes.byref(failure))
        if status != SHORT_BUFFER:
            failure.check(status)
            return str(text[: size.value], "utf-8")


class DecodeStream:
    """Decodes ids as they come, for one thread at a time. The joined output equals whole decoding."""

    def __init__(self, tokenizer: Handle, flags: int) -> None:
        pointer = Pointer()
        call(_decoder_new, tokenizer, flags, ctypes.byref(pointer))
        self._tokenizer = tokenizer
        self._handle = Handle(pointer, _decoder_free, tokenizer)

    def step(self, id: int) -> str:
        """The text that is certain after this id; empty in the middle of a character."""
        return _read_text(_decoder_step, self._handle, _pack([id]), 1, capacity=64)

    def flush(self) -> str:
        """The text that was held back. A new stream starts after it."""
        return _read_text(_decoder_flush, self._handle, capacity=64)

    def copy(self) -> DecodeStream:
        """A stream at the same position, to go back to."""
        twin = DecodeStream(self._tokenizer, 0)
        _decoder_copy(twin._handle, self._handle)
        return twin

    def __copy__(self) -> DecodeStream:
        return self.copy()

    def __deepcopy__(self, _memo: object) -> DecodeStream:
        return self.copy()


class Decoding(TokenizerBase):
    def decode(
        self, ids: Iterable[int], skip_special_tokens: bool = True, *, continuation: bool = False
    ) -> str:
        """The text of the ids. A continuation follows earlier ids, so it keeps a leading space."""
        packed = _pack(ids)
        count, flags = len(packed) // 4, _flags(skip_special_tokens, continuation)
        return _read_text(_decode, self._handle, packed, count, flags, capacity=count * _BYTES_PER_ID + 32)

    def decode_pieces(
        self, pieces: Iterable[AnyText], skip_special_tokens: bool = True, *, continuation: bool = False
    ) -> str:
        """The text of spellings such as encode_pieces gives. One that is no token is kept as it is."""
        if isinstance(pieces, (str, bytes)):
            raise TypeError("pieces are a list of texts, not one text")
        return self._decode_spellings(
            list(map(to_bytes, pieces)), _flags(skip_special_tokens, continuation), None
        )

    def _decode_with_starts(self, pieces: list[bytes]) -> tuple[str, list[int]]:
        """Also the byte of the text at which each piece starts, and its size."""
        starts = (Size * (len(pieces) + 1))()
        return self._decode_spellings(pieces, 0, starts), starts[:]

    def _decode_spellings(self, spellings: list[bytes], flags: int, starts: object) -> str:
        sizes = list(map(len, spellings))
        source = (self._handle, text_array(spellings, sizes), len(sizes), flags)
        return _read_text(_decode_pieces, *source, starts, capacity=sum(sizes) + 32)

    def decode_batch(self, sequences: Iterable[Iterable[int]], skip_special_tokens: bool = True) -> list[str]:
        """The text of each sequence of ids."""
        texts: list[str] = []
        packed, starts, flags = array("I"), array("Q", [0]), _flags(skip_special_tokens)
        for ids in sequences:
            _append_ids(packed, ids)
            starts.append(len(packed))
            if len(packed) >= _ROUND_IDS:
                texts += self._decode_round(packed, starts, flags)
                packed, starts = array("I"), array("Q", [0])
        return texts + self._decode_round(packed, starts, flags)

    def _decode_round(self, packed: array[int], starts: array[int], flags: int) -> list[str]:
        text_starts, failure = array("Q", starts), Failure()
        source = (self._handle, packed.buffer_info()[0], address_of(starts), len(starts) - 1, flags)
        capacity = starts[-1] * _BYTES_PER_ID
        while True:
            text = new_buffer(capacity)
            status = _decode_batch(
                *source, address_of(text), len(text), address_of(text_starts), ctypes.byref(failure)
            )
            if status != SHORT_BUFFER:
                failure.check(status)
                return [str(text[begin:end], "utf-8") for begin, end in zip(text_starts, text_starts[1:])]
            capacity = text_starts[-1]

    def decode_stream(self, skip_special_tokens: bool = True, *, continuation: bool = False) -> DecodeStream:
        """A decoder that takes one id at a time."""
        return DecodeStream(self._handle, _flags(skip_special_tokens, continuation))
