"""Text to ids."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable

from ._base import TokenizerBase
from ._binding import IDS, OFFSETS, PIECES
from ._buffers import address_of, new_buffer
from ._native import (
    SHORT_BUFFER,
    AnyText,
    Failure,
    Flags,
    Pointer,
    Size,
    Status,
    bind,
    encode_flags,
    to_bytes,
)

_encode_segments = bind(
    "encode_segments", Status, Pointer, Pointer, Size, Flags, Pointer, Size, Pointer, Pointer
)


class _Segment(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("size", Size), ("is_trusted", ctypes.c_bool))


def _segment(text: AnyText, trusted: bool) -> _Segment:
    if trusted not in (True, False):
        raise TypeError(f"a segment is a text and True or False, not {trusted!r}")
    data = to_bytes(text)
    return _Segment(data, len(data), bool(trusted))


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
        flags = 0
        if add_special_tokens or parse_special or continuation:
            flags = encode_flags(add_special_tokens, parse_special, continuation)
        try:
            ids: list[int] = self._text_result(text, flags, None, IDS)
        except TypeError:
            if not hasattr(text, "encode"):
                raise
            ids = self._text_result(text.encode(), flags, None, IDS)  # a UserString, or a lazy string
        return ids

    def encode_pieces(
        self, text: AnyText, add_special_tokens: bool = False, parse_special: bool = False
    ) -> list[str]:
        """The spelling of each token; for unknown text, the normalized text itself."""
        flags = encode_flags(add_special_tokens, parse_special) if add_special_tokens or parse_special else 0
        pieces: list[str] = self._text_result(text, flags, None, PIECES)
        return pieces

    def encode_with_offsets(
        self, text: AnyText, add_special_tokens: bool = False, parse_special: bool = False
    ) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids, and the (start, end) of each in the text: in characters for str, in bytes for bytes."""
        flags = encode_flags(add_special_tokens, parse_special) if add_special_tokens or parse_special else 0
        result: tuple[list[int], list[tuple[int, int]]] = self._text_result(text, flags, None, IDS + OFFSETS)
        return result

    def encode_segments(
        self, segments: Iterable[tuple[AnyText, bool]], add_special_tokens: bool = False
    ) -> list[int]:
        """The ids of the texts joined. A special token counts only where it lies wholly in trusted text."""
        items = [_segment(text, trusted) for text, trusted in segments]
        fields = (_Segment * len(items))(*items)
        flags = encode_flags(add_special_tokens, True)
        count = Size(sum(item.size for item in items) + 4)
        status, failure = SHORT_BUFFER, Failure()
        encoder = self._take_encoder()
        try:
            while status == SHORT_BUFFER:
                ids = new_buffer(4 * count.value).cast("i")
                room = (address_of(ids), len(ids), ctypes.byref(count))
                status = _encode_segments(encoder, fields, len(items), flags, *room, ctypes.byref(failure))
        finally:
            self._idle_encoders.append(encoder)
        failure.check(status)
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
        return self._flat_results(texts, encode_flags(add_special_tokens, parse_special), None, threads)

    def encode_batch(
        self,
        texts: Iterable[AnyText],
        threads: int | None = None,
        add_special_tokens: bool = False,
        parse_special: bool = False,
    ) -> list[list[int]]:
        """The ids of each text."""
        return self._batch_results(texts, encode_flags(add_special_tokens, parse_special), None, IDS, threads)

    def encode_pieces_batch(
        self,
        texts: Iterable[AnyText],
        threads: int | None = None,
        add_special_tokens: bool = False,
        parse_special: bool = False,
    ) -> list[list[str]]:
        """What encode_pieces gives for each text."""
        return self._batch_results(
            texts, encode_flags(add_special_tokens, parse_special), None, PIECES, threads
        )

    def encode_with_offsets_batch(
        self,
        texts: Iterable[AnyText],
        threads: int | None = None,
        add_special_tokens: bool = False,
        parse_special: bool = False,
    ) -> list[tuple[list[int], list[tuple[int, int]]]]:
        """What encode_with_offsets gives for each text."""
        flags = encode_flags(add_special_tokens, parse_special)
        return self._batch_results(texts, flags, None, IDS + OFFSETS, threads)
