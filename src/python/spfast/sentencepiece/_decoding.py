"""A processor's calls that decode. Each takes ids or pieces: one, a sequence, or a sequence of sequences."""

from __future__ import annotations

from typing import Any

from .._errors import Error
from .._native import to_bytes
from ._alignment import ALIGNED_TYPES, Alignment, as_offset_mapping, as_proto
from ._base import ProcessorBase, chosen_type
from ._model import Model, translated
from ._settings import ThreadPool, threads_for
from ._vocabulary import checked_id, id_of


def _is_sequence(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, (str, bytes))


def _as_rows(input: Any) -> tuple[Any, bool]:
    """The sequences to decode, and whether the caller gave a batch."""
    if input is None or (isinstance(input, (str, bytes)) and not input):
        return [[]], False
    if not _is_sequence(input):
        return [[input]], False
    is_batch = input.ndim > 1 if hasattr(input, "ndim") else len(input) > 0 and _is_sequence(input[0])
    return (input if is_batch else [input]), is_batch


def _aligned(model: Model, row: Any, are_pieces: bool) -> Alignment:
    if are_pieces:
        pieces = list(map(to_bytes, row))
        ids = [id_of(model, piece) for piece in pieces]
    else:
        ids = [checked_id(model, id) for id in row]
        pieces = [model.piece(id).encode() for id in ids]
    data, starts = model.tokenizer._decode_with_starts(pieces)
    spans = list(zip(starts, starts[1:]))
    return Alignment(data, ids, pieces, spans, [data[begin:end] for begin, end in spans])


def _decode_rows(model: Model, rows: Any, return_type: Any, in_bytes: bool) -> list[Any]:
    first = next((row[0] for row in rows if _is_sequence(row) and len(row) > 0), None)
    are_pieces = isinstance(first, (str, bytes))
    in_bytes = in_bytes or return_type is bytes or isinstance(first, bytes)
    if return_type in (str, bytes):
        tokenizer = model.tokenizer
        texts = list(map(tokenizer.decode_pieces, rows)) if are_pieces else tokenizer.decode_batch(rows)
        return list(map(str.encode, texts)) if in_bytes else texts
    aligned = [_aligned(model, row, are_pieces) for row in rows]
    if return_type != "offset_mapping":
        return [as_proto(one, return_type) for one in aligned]
    return [
        {"text": one.text if in_bytes else one.text.decode(), **as_offset_mapping(one, in_bytes)}
        for one in aligned
    ]


class Decoding(ProcessorBase):
    def Decode(
        self,
        input: Any,
        return_type: Any = None,
        out_type: Any = None,
        num_threads: int | None = None,
        thread_pool: ThreadPool | None = None,
        return_bytes: bool | None = None,
    ) -> Any:
        """The text of ids or of pieces. Text that is no piece is kept."""
        return_type = chosen_type(return_type, out_type, str, return_bytes)
        if num_threads is not None:
            threads_for(num_threads, thread_pool)  # only checked: decoding is too quick to share out
        try:
            if return_type is str and type(input) is list and input:
                if type(input[0]) is int:
                    return self._processor.tokenizer.decode(input)
                if type(input[0]) is str:
                    return self._processor.tokenizer.decode_pieces(input)
            if return_type not in (str, bytes, *ALIGNED_TYPES):
                raise ValueError(f"decoding cannot give the return_type {return_type!r}")
            rows, is_batch = _as_rows(input)
            results = _decode_rows(self._processor, rows, return_type, bool(return_bytes))
        except Error as error:
            raise translated(error) from None
        return results if is_batch else results[0]

    def DecodeIds(self, input: Any, return_type: Any = None, **kwargs: Any) -> Any:
        return self.Decode(input=input, return_type=return_type, **kwargs)

    def DecodeIdsAsProto(self, input: Any, **kwargs: Any) -> Any:
        return self.Decode(input=input, return_type="proto", **kwargs)

    decode = Detokenize = detokenize = Decode
    decode_ids = DecodePieces = decode_pieces = DecodeIds
    decode_ids_as_proto = DecodePiecesAsProto = decode_pieces_as_proto = DecodeIdsAsProto
