"""Gives the result of encoding the form that the caller asked for."""

from __future__ import annotations

from array import array
from typing import Any, NamedTuple

from .._binding import IDS, OFFSETS, PIECES
from .._native import AnyText, to_bytes
from .._token_type import TokenType
from ._alignment import ALIGNED_TYPES, Alignment, as_offset_mapping, as_proto
from ._model import Model


class Form(NamedTuple):
    """The keywords that decide the form of a result."""

    return_type: Any
    add_bos: bool
    add_eos: bool
    reverse: bool
    emit_unk_piece: bool
    in_bytes: bool = False

    @property
    def is_pieces(self) -> bool:
        return self.return_type is str or self.return_type is bytes

    @property
    def needs_spans(self) -> bool:
        return self.return_type in ALIGNED_TYPES

    @property
    def lists(self) -> int:
        """Those that the binding is asked for."""
        if self.needs_spans:
            return IDS + PIECES + OFFSETS
        return PIECES if self.is_pieces else IDS

    @property
    def has_edits(self) -> bool:
        return self.add_bos or self.add_eos or self.reverse or self.emit_unk_piece

    @property
    def counts_characters(self) -> bool:
        return self.return_type == "offset_mapping" and not self.in_bytes

    @property
    def is_plain(self) -> bool:
        """Whether the binding's list is the result as it stands."""
        return self.return_type in (int, str) and not self.has_edits


def check_form(model: Model, form: Form) -> None:
    if form.needs_spans and form.has_edits:
        raise RuntimeError(
            f"return_type={form.return_type!r} takes no add_bos, add_eos, reverse or emit_unk_piece"
        )
    if form.add_bos and model.bos_id < 0:
        raise ValueError("add_bos needs a BOS piece, and the model has no such control piece")
    if form.add_eos and model.eos_id < 0:
        raise ValueError("add_eos needs an EOS piece, and the model has no such control piece")
    if form.emit_unk_piece and form.is_pieces and model.unk_id < 0:
        raise ValueError("emit_unk_piece needs an unknown piece, and the model has none")


def _arranged(form: Form, items: list[Any], bos: Any, eos: Any) -> list[Any]:
    if form.reverse:
        items.reverse()
    if form.add_bos:
        items.insert(0, bos)
    if form.add_eos:
        items.append(eos)
    return items


def from_pieces(model: Model, form: Form, pieces: list[str]) -> list[Any]:
    if form.emit_unk_piece:
        unknown = model.piece(model.unk_id)
        pieces = [unknown if model.find_id(piece) is None else piece for piece in pieces]
    pieces = _arranged(form, pieces, model.piece(model.bos_id), model.piece(model.eos_id))
    return list(map(str.encode, pieces)) if form.return_type is bytes else pieces


def from_ids(model: Model, form: Form, ids: list[int]) -> Any:
    ids = _arranged(form, ids, model.bos_id, model.eos_id)
    if form.return_type is int:
        return ids
    import numpy

    return numpy.frombuffer(array("i", ids).tobytes(), numpy.int32)  # read-only, as sentencepiece's is


def _continues_character(model: Model, id: int) -> bool:
    return model.type(id) == TokenType.BYTE and model.tokenizer.id_to_bytes(id)[0] & 0xC0 == 0x80


def aligned(model: Model, text: AnyText, lists: Any, score: float | None = None) -> Alignment:
    """`lists` are ids, pieces and offsets in bytes."""
    data, (ids, pieces, spans) = to_bytes(text), lists
    surfaces: list[bytes | None] = [data[begin:end] for begin, end in spans]
    # The message leaves the field unset in all but the last of a character's byte pieces.
    for before, id in enumerate(ids[1:]):
        if _continues_character(model, id):
            surfaces[before] = None
    return Alignment(data, ids, list(map(str.encode, pieces)), spans, surfaces, score)


def for_binding(form: Form, text: AnyText) -> AnyText:
    """The binding counts characters in a str, and bytes in bytes."""
    return to_bytes(text) if form.needs_spans and not form.counts_characters else text


def from_lists(model: Model, form: Form, text: AnyText, lists: Any) -> Any:
    """Takes what the binding gave for `form.lists`."""
    if not form.needs_spans:
        return from_pieces(model, form, lists) if form.is_pieces else from_ids(model, form, lists)
    if form.return_type != "offset_mapping":
        return as_proto(aligned(model, text, lists), form.return_type)
    if form.counts_characters and isinstance(text, str):
        return {"ids": lists[0], "pieces": lists[1], "offsets": lists[2]}
    return as_offset_mapping(aligned(model, text, lists), form.in_bytes)
