"""spfast.train: from files or texts to a Tokenizer."""

from __future__ import annotations

import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from typing import Any, BinaryIO

from . import _errors
from ._native import AnyPath, AnyText, to_bytes
from ._tokenizer import Tokenizer
from ._trainer import PART_SIZE, Trainer

_ITEMS_TO_JUDGE_BY = 100
_MAX_ROW_SIZE = 1 << 30


@dataclass
class _File:
    """Marks a name as that of a file. Path would respell it."""

    name: AnyPath

    def __fspath__(self) -> str:
        return os.fsdecode(self.name)


def _items_of(source: Any) -> Iterable[Any]:
    """Each file becomes path-like. Strings are paths if at least half exist, so that a typo is an error."""
    if isinstance(source, (bytes, bytearray)):
        raise TypeError(
            "train takes a path, a list of paths or an iterable of texts; put the bytes in a list"
        )
    if isinstance(source, (str, os.PathLike)):
        return [_File(source)]
    if not isinstance(source, (list, tuple)):
        return source  # type: ignore[no-any-return]
    first = source[:_ITEMS_TO_JUDGE_BY]
    paths = sum(isinstance(item, str) and os.path.isfile(item) for item in first)
    return [_File(item) for item in source] if 2 * paths >= len(first) else source


def _check_files(items: Iterable[Any]) -> None:
    """Now, and not after the files before it."""
    for item in items if isinstance(items, (list, tuple)) else ():
        if isinstance(item, os.PathLike) and not os.path.exists(item):
            raise _errors.NotFoundError(f"cannot read {os.fspath(item)}: no such file")


def _check_prefix(prefix: AnyPath, force: bool) -> None:
    """Now, since a failure after the training would lose the model."""
    for ending in (".model", ".vocab"):
        path = os.fsdecode(prefix) + ending
        if os.path.exists(path) and not force:
            raise _errors.ExistsError(f"{path} exists already; choose another name or pass force=True")
        try:
            tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(path))).close()
        except OSError as error:
            raise _file_error(error, f"cannot write {path}") from None


def _file_error(error: OSError, context: str) -> _errors.FileError:
    kind = _errors.NotFoundError if isinstance(error, FileNotFoundError) else _errors.FileError
    return kind(f"{context}: {error.strerror}")


@contextmanager
def _opened(path: AnyPath) -> Iterator[BinaryIO]:
    """Its errors name the file."""
    try:
        with open(path, "rb") as file:
            yield file
    except _errors.Error as error:
        raise type(error)(f"{os.fspath(path)}: {error}") from None
    except OSError as error:
        raise _file_error(error, f"cannot read {os.fspath(path)}") from None


def _lines_of(text: AnyText) -> list[bytes]:
    return to_bytes(text).replace(b"\r\n", b"\n").removesuffix(b"\n").split(b"\n")


def _texts_of_rows(file: BinaryIO, field: str) -> Iterator[bytes]:
    for number, line in enumerate(iter(lambda: file.readline(_MAX_ROW_SIZE + 1), b""), 1):
        if len(line) > _MAX_ROW_SIZE:
            raise _errors.LimitError(f"line {number} is over the limit of {_MAX_ROW_SIZE} bytes; split it")
        row = line.decode("utf-8-sig", "replace")
        if not row.strip():
            continue
        try:
            text = json.loads(row)[field].encode()
        except UnicodeEncodeError:
            raise _errors.InvalidError(
                f"line {number} has half of a surrogate pair, which is no character"
            ) from None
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


def _add_items(trainer: Trainer, items: Iterable[Any], field: str | None) -> None:
    for are_files, group in groupby(items, lambda item: isinstance(item, os.PathLike)):
        if are_files:
            for path in group:
                _add_file(trainer, path, field)
        elif field is not None:
            raise _errors.InvalidError(f"jsonl is for files, but {next(group)!r:.80} names none")
        else:
            trainer.add_sentences(line for text in group for line in _lines_of(text))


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
    items = _items_of(files_or_texts)
    _check_files(items)
    if model_prefix is not None:
        _check_prefix(model_prefix, force)
    _add_items(trainer, items, jsonl)
    model = trainer.finish()
    for line in trainer.warnings():
        warnings.warn(line, _errors.SpfastWarning, stacklevel=2)
    if model_prefix is not None:
        trainer.save(model_prefix, force)
    return Tokenizer.from_bytes(model)
