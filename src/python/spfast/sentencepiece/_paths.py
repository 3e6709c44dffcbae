"""Chooses the native call for each way to encode: the best path, a sample, or the n best."""

from __future__ import annotations

from typing import Any

from .._binding import IDS
from .._native import AnyText
from .._sampling import MAX_NBEST, sample_options
from ._alignment import as_nbest_proto
from ._model import Model
from ._results import Form, aligned, for_binding, from_lists
from ._settings import next_seed


def _one(model: Model, form: Form, text: AnyText, sampling: bytes | None) -> Any:
    lists = model.tokenizer._text_result(for_binding(form, text), 0, sampling, form.lists)
    return from_lists(model, form, text, lists)


def _each(model: Model, form: Form, texts: list[Any], sampling: bytes | None, threads: int) -> list[Any]:
    if form.needs_spans and not form.counts_characters:
        texts = [for_binding(form, text) for text in texts]
    rows = model.tokenizer._batch_results(texts, 0, sampling, form.lists, threads)
    if form.is_plain:
        return rows
    if form.counts_characters and set(map(type, texts)) == {str}:
        return [{"ids": ids, "pieces": pieces, "offsets": offsets} for ids, pieces, offsets in rows]
    return [from_lists(model, form, text, lists) for text, lists in zip(texts, rows)]


def best(model: Model, form: Form, text: AnyText) -> Any:
    return _one(model, form, text, None)


def best_of_each(model: Model, form: Form, texts: list[Any], threads: int) -> list[Any]:
    return _each(model, form, texts, None, threads)


def _check_path_count(nbest_size: int) -> None:
    if nbest_size > MAX_NBEST:
        raise RuntimeError(f"nbest_size must be at most {MAX_NBEST}, not {nbest_size}")


def check_sampling(nbest_size: int, alpha: float) -> None:
    if nbest_size in (None, 0, 1) or alpha is None:
        raise ValueError("sampling needs an alpha, and an nbest_size that is negative or above 1")
    _check_path_count(nbest_size)


def sample(model: Model, form: Form, text: AnyText, nbest_size: int, alpha: float) -> Any:
    return _one(model, form, text, sample_options(alpha, nbest_size, next_seed()))


def sample_of_each(
    model: Model, form: Form, texts: list[Any], nbest_size: int, alpha: float, threads: int
) -> list[Any]:
    if form.lists != IDS:
        return [sample(model, form, text, nbest_size, alpha) for text in texts]
    return _each(model, form, texts, sample_options(alpha, nbest_size, next_seed()), threads)


def nbest(model: Model, form: Form, text: AnyText, nbest_size: int) -> Any:
    _check_path_count(nbest_size)
    paths = model.tokenizer._nbest(text, 0, max(nbest_size, 1), form.lists)
    if not form.needs_spans:
        return [from_lists(model, form, text, lists) for lists, _ in paths]
    # sentencepiece scores a list of one as 0.
    alignments = [aligned(model, text, lists, score if nbest_size > 1 else 0) for lists, score in paths]
    return as_nbest_proto(alignments, form.return_type)
