"""SentencePieceTrainer, with sentencepiece's ways to name flags, input and output."""

from __future__ import annotations

import csv
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from .._errors import Error, InvalidError
from .._native import to_bytes
from .._trainer import PART_SIZE, Trainer
from ._missing import not_offered
from ._model import translated
from .sentencepiece_model_pb2 import NormalizerSpec

_NORMALIZER_FLAGS = {
    "normalization_rule_name": "name",
    "precompiled_charsmap": "precompiled_charsmap",
    "add_dummy_prefix": "add_dummy_prefix",
    "remove_extra_whitespaces": "remove_extra_whitespaces",
    "escape_whitespaces": "escape_whitespaces",
}


class _FlagError(RuntimeError, ValueError):
    """sentencepiece raises one for a value that it cannot read, and the other for one that it cannot use."""


def _flags_of_string(arguments: str) -> dict[str, Any]:
    """Only a space parts two flags, and of two alike the first counts."""
    flags: dict[str, Any] = {}
    for argument in filter(None, arguments.split(" ")):
        name, _, value = argument.removeprefix("--").partition("=")
        flags.setdefault(name, value)
    return flags


def _take_normalizer(flags: dict[str, Any]) -> None:
    if "name" in flags:
        flags["normalization_rule_name"] = flags.pop("name")
    normalizer = flags.pop("normalizer", None)
    if normalizer is None:
        return
    if conflicts := flags.keys() & {*_NORMALIZER_FLAGS, "normalization_rule_tsv"}:
        raise ValueError(f"give either normalizer or {min(conflicts)}")
    spec = NormalizerSpec.FromString(normalizer.serialized_normalizer_spec())
    flags.update({name: getattr(spec, field) for name, field in _NORMALIZER_FLAGS.items()})
    flags["normalization_rule_name"] = spec.name or "nmt_nfkc"


def _paths_of(input: Any) -> list[Any]:
    if isinstance(input, (list, tuple)):
        return list(input)
    return [input] if isinstance(input, os.PathLike) else next(csv.reader([input]), [])


def _add_file(trainer: Trainer, path: Any) -> None:
    """As in sentencepiece, a byte order mark and the CR of CRLF are text, which most rules remove."""
    try:
        with open(path, "rb") as file:
            while lines := file.readlines(PART_SIZE):
                trainer.add_batch([line.removesuffix(b"\n") for line in lines])
    except Error:
        raise
    except OSError as error:
        raise RuntimeError(f"cannot read {path}: {error.strerror}") from None


def _sentences_of(texts: Iterable[Any]) -> Iterator[bytes]:
    return (to_bytes(text).rstrip(b"\r\n") for text in texts)


def _train(flags: dict[str, Any], logstream: Any) -> None:
    if flags.pop("pretokenizer", None) is not None:
        raise not_offered("a pretokenizer callback, but only pretokenization_delimiter")
    flags.pop("allow_inconsistent_pretokenization", None)
    _take_normalizer(flags)
    paths = _paths_of(flags.pop("input", ""))
    texts = flags.pop("sentence_iterator", flags.pop("sentence_reader", None))
    prefix, writer = flags.pop("model_prefix", ""), flags.pop("model_writer", None)
    try:
        trainer = Trainer(flags)
    except InvalidError as error:
        raise _FlagError(str(error)) from None
    if bool(paths) == (texts is not None):
        raise RuntimeError("give either input or sentence_iterator")
    if bool(prefix) == (writer is not None):
        raise RuntimeError("give either model_prefix or model_writer")
    for path in paths:
        _add_file(trainer, path)
    if texts is not None:
        trainer.add_sentences(_sentences_of(texts))
    model = trainer.finish()
    if int(flags.get("minloglevel", 0)) < 2:
        for line in trainer.warnings():
            print(f"spfast: warning: {line}", file=logstream or sys.stderr)
    if writer is None:
        trainer.save(prefix, True)
    else:
        writer.write(model)


class SentencePieceTrainer:
    @staticmethod
    def Train(arg: str | None = None, logstream: Any = None, **kwargs: Any) -> None:
        """Takes the flags of spm_train as one string or as keywords."""
        try:
            _train({**_flags_of_string(arg or ""), **kwargs}, logstream)
        except Error as error:
            raise translated(error) from None

    train = Train
