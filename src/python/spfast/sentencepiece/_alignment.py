"""A text with the place of each piece in it, and the forms in which callers get that."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._native import characters_before
from ._kinds import STRING
from .sentencepiece_pb2 import NBestSentencePieceText, SentencePieceText

ALIGNED_TYPES = ("offset_mapping", "proto", "serialized_proto")


class Alignment(NamedTuple):
    text: bytes
    ids: list[int]
    pieces: list[bytes]
    spans: list[tuple[int, int]]  # in bytes
    surfaces: list[bytes | None]
    score: float | None = None


def _piece_message(piece: bytes, id: int, surface: bytes | None, span: tuple[int, int]) -> Any:
    message = object.__new__(SentencePieceText.SentencePiece)
    fields = vars(message)
    fields.update(piece=STRING.read(piece), id=id, begin=span[0], end=span[1])
    if surface is not None:
        fields["surface"] = STRING.read(surface)
    return message


def _text_message(aligned: Alignment) -> SentencePieceText:
    """Goes round the checks of assignment, which are slow and refuse text that is not UTF-8."""
    message = SentencePieceText(score=aligned.score)
    vars(message)["text"] = STRING.read(aligned.text)
    message.pieces._items += map(_piece_message, aligned.pieces, aligned.ids, aligned.surfaces, aligned.spans)
    return message


def as_proto(aligned: Alignment, return_type: str) -> bytes | SentencePieceText:
    message = _text_message(aligned)
    return message if return_type == "proto" else message.SerializeToString()


def as_nbest_proto(paths: list[Alignment], return_type: str) -> bytes | NBestSentencePieceText:
    message = NBestSentencePieceText()
    message.nbests._items += map(_text_message, paths)
    return message if return_type == "proto" else message.SerializeToString()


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
