"""Text to ids."""

from __future__ import annotations

import ctypes
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

from . import _errors
from ._base import PROMPT_CAPACITY, PROMPT_SIZES, Encoder, TokenizerBase
from ._buffers import address_of, new_buffer
from ._library import library
from ._native import (
    SHORT_BUFFER,
    AnyText,
    Flags,
    Pointer,
    Size,
    Status,
    bind,
    encode_flags,
    text_array,
    to_bytes,
)

# Python sees Ctrl-C only between C calls, so a batch goes in rounds of about this many bytes.
_ROUND_SIZE = 16 << 20

_default_threads = bind("default_threads", Size)
_encode_batch = bind("encode_batch", Status, Pointer, Pointer, Size, Flags, Pointer, Size, Pointer, Pointer)
_encode_segments = bind(
    "encode_segments", Status, Pointer, Pointer, Size, Flags, Pointer, Size, Pointer, Pointer
)
_sample_batch = bind(
    "sample_batch", Status, Pointer, Pointer, Size, Flags, Pointer, Pointer, Size, Pointer, Pointer
)
# No argtypes: checking them would cost as much as encoding a prompt.
_encode = library["spfast_encode"]


class _Segment(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("size", Size), ("is_trusted", ctypes.c_bool))


def _segment(text: AnyText, trusted: bool) -> _Segment:
    if trusted not in (True, False):
        raise TypeError(f"a segment is a text and True or False, not {trusted!r}")
    data = to_bytes(text)
    return _Segment(data, len(data), bool(trusted))


def _thread_count(threads: int | None) -> int:
    if threads is None:
        return int(_default_threads())
    if threads < 1:
        raise _errors.InvalidError(f"threads must be at least 1, not {threads}")
    return min(threads, 1 << 16)


def _as_bytes(texts: Iterable[AnyText]) -> list[bytes]:
    if isinstance(texts, (str, bytes)):
        raise TypeError("a batch is a list of texts; use encode for one text")
    items = list(texts)
    kinds = set(map(type, items))
    if kinds == {bytes}:
        return items  # type: ignore[return-value]
    if kinds == {str}:
        try:
            return list(map(str.encode, items))  # type: ignore[arg-type]
        except UnicodeEncodeError:
            pass  # to_bytes says where
    return list(map(to_bytes, items))


def _rounds(sizes: list[int]) -> Iterator[tuple[int, int]]:
    if sum(sizes) <= _ROUND_SIZE:
        yield 0, len(sizes)
        return
    ends, first = [0, *accumulate(sizes)], 0
    while first < len(sizes):
        end = min(bisect_left(ends, ends[first] + _ROUND_SIZE), len(sizes))
        yield first, end
        first = end


def _encode_rounds(
    encoder: Encoder, texts: list[bytes], flags: int, sampling: Any = None
) -> tuple[memoryview, memoryview]:
    """`sampling` is an spfast_sample_options, whose stream moves on with the texts."""
    sizes = list(map(len, texts))
    ids = new_buffer(4 * (sum(sizes) + 4 * len(texts))).cast("i")
    starts = memoryview(bytearray(8 * (len(texts) + 1))).cast("q")
    function, options = (_sample_batch, [ctypes.byref(sampling)]) if sampling else (_encode_batch, [])
    for first, end in _rounds(sizes) if texts else ():
        fields, used = text_array(texts[first:end], sizes[first:end]), starts[first]
        while True:
            room = (address_of(ids) + 4 * used, len(ids) - used, address_of(starts) + 8 * first)
            status = function(
                encoder, fields, end - first, flags, *options, *room, ctypes.byref(encoder.failure)
            )
            if status != SHORT_BUFFER:
                break
            larger = new_buffer(8 * (len(ids) + starts[end])).cast("i")
            larger[:used] = ids[:used]
            ids = larger
        encoder.failure.check(status)
        if sampling:
            sampling.stream += end - first
        if used:
            starts[first : end + 1] = array("q", [start + used for start in starts[first : end + 1]])
    return ids[: starts[-1]], starts


class Encoding(TokenizerBase):
    def encode(
        self,
        text: AnyText,
        add_special_tokens: bool = False,
        parse_special: bool = False,
        *,
        continuation: bool = False,
    ) -> list[int]:
        """The ids of one text. A continuation follows earlier text, so it gets no dummy prefix."""
        # Written flat: for a prompt, each Python call here would be a tenth of the time.
        try:
            data = text.encode()  # type: ignore[union-attr]
        except (AttributeError, UnicodeEncodeError):
            data = to_bytes(text)
        flags = 0
        if add_special_tokens or parse_special or continuation:
            flags = encode_flags(add_special_tokens, parse_special, continuation)
        if len(data) < PROMPT_CAPACITY:
            idle = self._idle_encoders
            try:
                encoder = idle.pop()
            except IndexError:
                encoder = self._take_encoder()
            pointer, ids, capacity, count, failure, id_view, id_count = encoder.prompt
            status = _encode(pointer, data, PROMPT_SIZES[len(data)], flags, ids, capacity, count, failure)
            found: list[int] = [] if status else id_view[: id_count.value].tolist()
            idle.append(encoder)
            if not status:
                return found
        with self._encoder() as encoder:
            return _encode_rounds(encoder, [data], flags)[0].tolist()

    def encode_segments(
        self, segments: Iterable[tuple[AnyText, bool]], add_special_tokens: bool = False
    ) -> list[int]:
        """The ids of the texts joined. A special token counts only where it lies wholly in trusted text."""
        items = [_segment(text, trusted) for text, trusted in segments]
        fields = (_Segment * len(items))(*items)
        flags = encode_flags(add_special_tokens, True)
        count = Size(sum(item.size for item in items) + 4)
        status = SHORT_BUFFER
        with self._encoder() as encoder:
            while status == SHORT_BUFFER:
                ids = new_buffer(4 * count.value).cast("i")
                room = (address_of(ids), len(ids), ctypes.byref(count))
                status = _encode_segments(
                    encoder, fields, len(items), flags, *room, ctypes.byref(encoder.failure)
                )
            encoder.failure.check(status)
        return ids[: count.value].tolist()

    def encode_flat(
        self,
        texts: Iterable[AnyText],
        threads: int | None = None,
        add_special_tokens: bool = False,
        parse_special: bool = False,
    ) -> tuple[memoryview, memoryview]:
        """All ids as int32, and int64 starts: text i is ids[starts[i]:starts[i + 1]].

        numpy.asarray wraps both without a copy. The threads default to the processors we may run on.
        """
        with self._encoder(_thread_count(threads)) as encoder:
            return _encode_rounds(encoder, _as_bytes(texts), encode_flags(add_special_tokens, parse_special))

    def encode_batch(
        self,
        texts: Iterable[AnyText],
        threads: int | None = None,
        add_special_tokens: bool = False,
        parse_special: bool = False,
    ) -> list[list[int]]:
        """The ids of each text."""
        ids, starts = self.encode_flat(texts, threads, add_special_tokens, parse_special)
        return [ids[begin:end].tolist() for begin, end in zip(starts, starts[1:])]
