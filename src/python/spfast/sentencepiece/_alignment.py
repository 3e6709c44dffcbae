"""A text with the place of each piece in it, and the forms in which callers get that."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._native import characters_before
from ._message import Message
from ._wire import sized
from .sentencepiece_pb2 import NBestSentencePieceText, SentencePieceText

ALIGNED_TYPES = ("offset_mapping", "proto", "serialized_proto")


class Alignment(NamedTuple):
    text: bytes
    ids: list[int]
    pieces: list[bytes]
    spans: list[tuple[int, int]]  # in bytes
    surfaces: list[bytes | None]
    score: float | None = None


def _fields(message: type[Message], **values: Any) -> bytes:
    """Serializes without making the message, whose strings could only be valid UTF-8."""
    fields = message.DESCRIPTOR.fields_by_name
    return b"".join(
        fields[name].tag_bytes + fields[name].kind.write(value)
        for name, value in values.items()
        if value is not None
    )


def _items(message: type[Message], name: str, items: list[bytes]) -> bytes:
    tag = message.DESCRIPTOR.fields_by_name[name].tag_bytes
    return b"".join(tag + sized(item) for item in items)


def _serialized(aligned: Alignment) -> bytes:
    pieces = [
        _fields(SentencePieceText.SentencePiece, piece=piece, id=id, surface=surface, begin=begin, end=end)
        for piece, id, surface, (begin, end) in zip(
            aligned.pieces, aligned.ids, aligned.surfaces, aligned.spans
        )
    ]
    return (
        _fields(SentencePieceText, text=aligned.text)
        + _items(SentencePieceText, "pieces", pieces)
        + _fields(SentencePieceText, score=aligned.score)
    )


def as_proto(aligned: Alignment, return_type: str) -> bytes | SentencePieceText:
    data = _serialized(aligned)
    return SentencePieceText.FromString(data) if return_type == "proto" else data


def as_nbest_proto(paths: list[Alignment], return_type: str) -> bytes | NBestSentencePieceText:
    data = _items(NBestSentencePieceText, "nbests", [_serialized(path) for path in paths])
    return NBestSentencePieceText.FromString(data) if return_type == "proto" else data


def as_offset_mapping(aligned: Alignment, in_bytes: bool) -> dict[str, Any]:
    if in_bytes:
        return {"ids": aligned.ids, "pieces": aligned.pieces, "offsets": aligned.spans}
    # The number of the character that holds each byte. The space stands for the end.
    holder = [count - 1 for count in characters_before(aligned.text + b" ")[1:]]
    return {
        "ids": aligned.ids,
        "pieces": [piece.decode() for piece in aligned.pieces],
        "offsets": [(holder[begin], holder[end]) for begin, end in aligned.spans],
    }
