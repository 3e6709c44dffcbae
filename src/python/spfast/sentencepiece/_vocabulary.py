"""A processor's look-ups. Each takes one piece or id, or a sequence of them."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from .._token_type import TokenType
from ._base import ProcessorBase
from ._model import Model

# Finding a member of an enum takes longer than the look-up itself.
_UNKNOWN, _CONTROL = int(TokenType.UNKNOWN), int(TokenType.CONTROL)
_UNUSED, _BYTE = int(TokenType.UNUSED), int(TokenType.BYTE)


def checked_id(model: Model, id: Any) -> int:
    number = operator.index(id)
    if not 0 <= number < model.size:
        raise IndexError(f"the id {number} is out of range: the model has {model.size} pieces")
    return number


def _checked_ids(model: Model, ids: Any) -> int | list[int]:
    if hasattr(ids, "tolist"):
        ids = ids.tolist()
    if hasattr(ids, "__iter__") and not isinstance(ids, (str, bytes)):
        return [checked_id(model, id) for id in ids]
    return checked_id(model, ids)


def _have_type(model: Model, given: Any, wanted: int) -> Any:
    ids = _checked_ids(model, given)
    return [model.type(id) == wanted for id in ids] if isinstance(ids, list) else model.type(ids) == wanted


def id_of(model: Model, piece: Any) -> int:
    """The unknown id for text that is no piece."""
    id = model.find_id(piece)
    if id is None:
        return model.unk_id
    if type(piece) is str:
        model.found_ids[piece] = id
    return id


class Vocabulary(ProcessorBase):
    def GetPieceSize(self) -> int:
        return self._processor.size

    def PieceToId(self, piece: Any) -> Any:
        try:
            if (id := self._processor.found_ids.get(piece)) is not None:
                return id
        except TypeError:  # a list
            pass
        if isinstance(piece, (str, bytes, bytearray)):
            return id_of(self._processor, piece)
        return [id_of(self._processor, one) for one in piece]

    def IdToPiece(self, id: Any) -> Any:
        model = self._processor
        if piece := model.piece(id):
            return piece
        ids = _checked_ids(model, id)
        return list(map(model.piece, ids)) if isinstance(ids, list) else model.piece(ids)

    def GetScore(self, id: Any) -> Any:
        model = self._processor
        if (score := model.score(id)) is not None:
            return score
        ids = _checked_ids(model, id)
        return list(map(model.score, ids)) if isinstance(ids, list) else model.score(ids)

    def IsUnknown(self, id: Any) -> Any:
        found = self._processor.type(id)
        return found == _UNKNOWN if found else _have_type(self._processor, id, _UNKNOWN)

    def IsControl(self, id: Any) -> Any:
        found = self._processor.type(id)
        return found == _CONTROL if found else _have_type(self._processor, id, _CONTROL)

    def IsUnused(self, id: Any) -> Any:
        found = self._processor.type(id)
        return found == _UNUSED if found else _have_type(self._processor, id, _UNUSED)

    def IsByte(self, id: Any) -> Any:
        found = self._processor.type(id)
        return found == _BYTE if found else _have_type(self._processor, id, _BYTE)

    def unk_id(self) -> int:
        return self._processor.unk_id

    def bos_id(self) -> int:
        """-1 if the model has none, as for EOS and padding."""
        return self._processor.bos_id

    def eos_id(self) -> int:
        return self._processor.eos_id

    def pad_id(self) -> int:
        return self._processor.pad_id

    def __len__(self) -> int:
        return self.GetPieceSize()

    def __getitem__(self, piece: str | bytes | Sequence[str | bytes]) -> Any:
        return self.PieceToId(piece)

    get_piece_size = piece_size = vocab_size = GetPieceSize
    piece_to_id = PieceToId
    id_to_piece = IdToPiece
    get_score = GetScore
    is_unknown = IsUnknown
    is_control = IsControl
    is_unused = IsUnused
    is_byte = IsByte
