"""Normalization without encoding."""

from __future__ import annotations

import ctypes
from itertools import compress

from . import _hints
from ._base import TokenizerBase
from ._native import (
    SHORT_BUFFER,
    STARTS_CHARACTER,
    Failure,
    Pointer,
    Size,
    Status,
    bind,
    characters_before,
    to_bytes,
)

_normalize = bind("normalize", Status, Pointer, Pointer, Size, Pointer, Pointer, Size, Pointer, Pointer)


class Normalizing(TokenizerBase):
    def normalize(self, text: _hints.AnyStr) -> _hints.AnyStr:
        """The text that is divided into pieces, with "▁" for a space."""
        normalized, _ = self._normalize(to_bytes(text), keeps_origins=False)
        return normalized.decode() if isinstance(text, str) else normalized

    def normalize_with_offsets(self, text: _hints.AnyStr) -> tuple[_hints.AnyStr, list[int]]:
        """The same, and where in the text each of its characters (for bytes, bytes) and its end came from."""
        data = to_bytes(text)
        normalized, origins = self._normalize(data, keeps_origins=True)
        if not isinstance(text, str):
            return normalized, origins
        position = characters_before(data)
        # A zero byte stands for the end.
        firsts = compress(origins, (normalized + b"\0").translate(STARTS_CHARACTER))
        return normalized.decode(), [position[origin] for origin in firsts]

    def _normalize(self, data: bytes, keeps_origins: bool) -> tuple[bytes, list[int]]:
        size, failure = Size(2 * len(data) + 16), Failure()
        status = SHORT_BUFFER
        while status == SHORT_BUFFER:
            text = ctypes.create_string_buffer(size.value)
            origins = (Size * (len(text) + 1))() if keeps_origins else None
            room = (text, origins, len(text), ctypes.byref(size))
            status = _normalize(self._handle, data, len(data), *room, ctypes.byref(failure))
        failure.check(status)
        return text.raw[: size.value], origins[: size.value + 1] if origins else []
