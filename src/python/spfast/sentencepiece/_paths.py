"""Chooses the native call for each way to encode: the best path, a sample, or the n best."""

from __future__ import annotations

from typing import Any

from .._native import AnyText, to_bytes
from .._sampling import MAX_NBEST, Path, sample_options
from ._alignment import as_nbest_proto
from ._model import Model
from ._results import Form, aligned, from_ids, from_path, from_pieces
from ._settings import next_seed


def best(model: Model, form: Form, text: AnyText) -> Any:
    tokenizer = model.tokenizer
    if not form.needs_pieces:
        return from_ids(model, form, tokenizer.encode(text))
    pieces = tokenizer.encode_pieces(text)
    if not form.needs_spans:
        return from_pieces(model, form, pieces)
    if form.return_type == "offset_mapping" and isinstance(text, str) and not form.in_bytes:
        ids, offsets = tokenizer.encode_with_offsets(text)
        return {"ids": ids, "pieces": pieces, "offsets": offsets}
    ids, spans = tokenizer.encode_with_offsets(to_bytes(text))
    return from_path(model, form, text, Path(ids, pieces, spans, 0))


def _from_rows(model: Model, form: Form, rows: list[list[int]]) -> list[Any]:
    if form.return_type is int and not (form.add_bos or form.add_eos or form.reverse):
        return rows
    return [from_ids(model, form, ids) for ids in rows]


def best_of_each(model: Model, form: Form, texts: list[Any], threads: int) -> list[Any]:
    if form.needs_pieces:
        return [best(model, form, text) for text in texts]
    return _from_rows(model, form, model.tokenizer.encode_batch(texts, threads))


def _check_path_count(nbest_size: int) -> None:
    if nbest_size > MAX_NBEST:
        raise RuntimeError(f"nbest_size must be at most {MAX_NBEST}, not {nbest_size}")


def check_sampling(nbest_size: int, alpha: float) -> None:
    if nbest_size in (None, 0, 1) or alpha is None:
        raise ValueError("sampling needs an alpha, and an nbest_size that is negative or above 1")
    _check_path_count(nbest_size)


def sample(model: Model, form: Form, text: AnyText, nbest_size: int, alpha: float) -> Any:
    if not form.needs_pieces:
        return from_ids(model, form, model.tokenizer.sample(text, alpha, nbest_size, next_seed()))
    options = sample_options(alpha, nbest_size, next_seed())
    path = model.tokenizer._sample_path(text, options, pieces=True, spans=form.needs_spans)
    return from_path(model, form, text, path)


def sample_of_each(
    model: Model, form: Form, texts: list[Any], nbest_size: int, alpha: float, threads: int
) -> list[Any]:
    if form.needs_pieces:
        return [sample(model, form, text, nbest_size, alpha) for text in texts]
    rows = model.tokenizer.sample_batch(texts, alpha, nbest_size, next_seed(), threads=threads)
    return _from_rows(model, form, rows)


def nbest(model: Model, form: Form, text: AnyText, nbest_size: int) -> Any:
    _check_path_count(nbest_size)
    paths = model.tokenizer._nbest_paths(
        text, max(nbest_size, 1), pieces=form.needs_pieces, spans=form.needs_spans
    )
    if not form.needs_spans:
        return [from_path(model, form, text, path) for path in paths]
    # sentencepiece scores a list of one as 0.
    alignments = [aligned(model, text, path, path.score if nbest_size > 1 else 0) for path in paths]
    return as_nbest_proto(alignments, form.return_type)
