"""A short cut for what a model holds by the hundred thousand: a piece that is a short text and a score."""

from __future__ import annotations

import struct
from typing import Any

from ._message import Message, Nested

_TEXT_TAG, _SCORE_TAG = 0x0A, 0x15
_OVERHEAD = 7  # two tags, the size of the text, and the score
_MAX_TEXT_SIZE = 0x7F - _OVERHEAD  # so that the size of the whole takes one byte
_USUAL_FIELDS = {"piece", "score"}
_LAYOUTS = [struct.Struct(f"<BBB{size}sBf") for size in range(_MAX_TEXT_SIZE + 1)]
_read_score = struct.Struct("<f").unpack_from


class PieceKind(Nested):
    def check(self, value: Any) -> Message:
        if type(value) is not self.message_class:
            return super().check(value)
        piece: Message = object.__new__(self.message_class)
        piece.__dict__.update(value.__dict__)
        return piece

    def read(self, raw: bytes) -> Message:
        size = len(raw) - _OVERHEAD
        if not (
            0 <= size <= _MAX_TEXT_SIZE and raw[0] == _TEXT_TAG and raw[1] == size and raw[-5] == _SCORE_TAG
        ):
            return super().read(raw)
        piece = object.__new__(self.message_class)
        values = piece.__dict__
        try:
            values["piece"] = raw[2:-5].decode()
        except UnicodeDecodeError:
            return super().read(raw)
        (values["score"],) = _read_score(raw, -4)
        return piece

    def write(self, value: Message) -> bytes:
        values = value.__dict__
        if values.keys() != _USUAL_FIELDS or type(values["piece"]) is not str:
            return super().write(value)
        text = values["piece"].encode()
        size = len(text)
        if size > _MAX_TEXT_SIZE:
            return super().write(value)
        return _LAYOUTS[size].pack(size + _OVERHEAD, _TEXT_TAG, size, text, _SCORE_TAG, values["score"])
