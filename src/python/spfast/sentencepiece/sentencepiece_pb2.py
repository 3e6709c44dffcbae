"""The messages that calls with return_type="proto" give, without protobuf."""

from __future__ import annotations

from ._kinds import FLOAT, STRING, UINT32
from ._message import Message, Repeated, optional, repeated

__all__ = ["NBestSentencePieceText", "SentencePieceText"]


class SentencePieceText(Message):
    class SentencePiece(Message):
        """`begin` and `end` count bytes of the text, and `surface` is what lies between them."""

        piece: str = optional(1, STRING)
        id: int = optional(2, UINT32)
        surface: str = optional(3, STRING)
        begin: int = optional(4, UINT32)
        end: int = optional(5, UINT32)

    text: str = optional(1, STRING)
    pieces: Repeated[SentencePiece] = repeated(2, SentencePiece)
    score: float = optional(3, FLOAT)


class NBestSentencePieceText(Message):
    nbests: Repeated[SentencePieceText] = repeated(1, SentencePieceText)
