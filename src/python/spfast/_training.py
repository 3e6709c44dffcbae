"""spfast.train: from files or texts to a Tokenizer."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from . import _errors
from ._native import AnyPath, AnyText, to_bytes
from ._tokenizer import Tokenizer
from ._trainer import PART_SIZE, Trainer

_ITEMS_TO_JUDGE_BY = 100


def _files_in(source: Any) -> list[AnyPath] | None:
    """None if the source is texts. Strings are paths if at least half exist, so that a typo is an error."""
    if isinstance(source, (str, os.PathLike)):
        return [source]
    if isinstance(source, (bytes, bytearray)):
        raise TypeError(
            "train takes a path, a list of paths or an iterable of texts; put the bytes in a list"
        )
    if not isinstance(source, (list, tuple)) or not source:
        return None
    first = source[:_ITEMS_TO_JUDGE_BY]
    paths = sum(isinstance(item, str) and os.path.isfile(item) for item in first)
    return list(source) if 2 * paths >= len(first) else None


@contextmanager
def _opened(path: AnyPath) -> Iterator[BinaryIO]:
    """Its errors name the file."""
    try:
        with open(path, "rb") as file:
            yield file
    except _errors.Error as error:
        raise type(error)(f"{os.fspath(path)}: {error}") from None
    except OSError as error:
        kind = _errors.NotFoundError if isinstance(error, FileNotFoundError) else _errors.FileError
        raise kind(f"cannot read {os.fspath(path)}: {error.strerror}") from None


def _lines_of(text: AnyText) -> list[bytes]:
    return to_bytes(text).replace(b"\r\n", b"\n").removesuffix(b"\n").split(b"\n")


def _texts_of_rows(file: BinaryIO, field: str) -> Iterator[bytes]:
    for number, line in enumerate(file, 1):
        row = line.decode("utf-8-sig", "replace")
        if not row.strip():
            continue
        try:
            text = json.loads(row)[field].encode(errors="surrogatepass")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise _errors.InvalidError(
                f"line {number} is not a JSON object with a string {field!r}"
            ) from None
        yield text


def _add_file(trainer: Trainer, path: AnyPath, field: str | None) -> None:
    with _opened(path) as file:
        if field is not None:
            trainer.add_sentences(line for text in _texts_of_rows(file, field) for line in _lines_of(text))
            return
        while part := file.read(PART_SIZE):
            trainer.add_part(part, False)
        trainer.add_part(b"", True)


def _sentences_of(items: Iterable[Any], trainer: Trainer, field: str | None) -> Iterator[bytes]:
    """A Path among the items, as from a glob, is read as a file on the way."""
    for item in items:
        if isinstance(item, os.PathLike):
            _add_file(trainer, item, field)
        elif field is not None:
            raise _errors.InvalidError(f"jsonl is for files, but {item!r:.80} names none")
        else:
            yield from _lines_of(item)


def train(
    files_or_texts: AnyPath | Iterable[AnyPath | AnyText],
    vocab_size: int = 8000,
    model_type: str = "unigram",
    *,
    threads: int | None = None,
    jsonl: str | None = None,
    model_prefix: AnyPath | None = None,
    force: bool = False,
    **flags: Any,
) -> Tokenizer:
    """Trains a SentencePiece model on a file, a list of files, or any iterable of texts, line by line.

    `flags` are those of spm_train. `jsonl` names the field that holds the text in files of JSON Lines.
    `model_prefix` also writes PREFIX.model and PREFIX.vocab, over existing files only with `force`.
    """
    flags = {"vocab_size": vocab_size, "model_type": model_type, "num_threads": threads, **flags}
    trainer = Trainer({name: value for name, value in flags.items() if value is not None})
    files = _files_in(files_or_texts)
    for path in files or ():
        if not os.path.exists(path):  # now, not after the files before it
            raise _errors.NotFoundError(f"cannot read {os.fspath(path)}: no such file")
    for path in files or ():
        _add_file(trainer, path, jsonl)
    if files is None:
        trainer.add_sentences(_sentences_of(files_or_texts, trainer, jsonl))  # type: ignore[arg-type]
    model = trainer.finish()
    for line in trainer.warnings():
        warnings.warn(line, _errors.SpfastWarning, stacklevel=2)
    if model_prefix is not None:
        trainer.save(model_prefix, force)
    return Tokenizer.from_bytes(model)
