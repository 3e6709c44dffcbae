"""Compares a source folder and its conversion as AutoTokenizer loads them."""

from __future__ import annotations

import enum
import os
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Callable, NamedTuple

from .._errors import Error
from ._causes import Cause, Tokens
from ._sides import Candidate, Reference, attempt, judge_for, read_json

_NEW_TOKEN = "qzxjv"  # plain letters, which no family's steps change
_TEXT, _PAIR = "one small test", "and another"
_UNPADDED = {"padding": False, "pad_to_multiple_of": None}  # SeamlessM4T pads unless it is told not to


class Verdict(enum.Enum):
    REAL = "the conversion differs from the source"
    SOURCE = "the source departs from {}, and the conversion does not; not a failure"
    FAMILY = "the source lacks a text step that the conversion takes from the slow class; not a failure"
    WARNED = "the tokenizer.json differs as above, and the conversion warned of a difference"
    ROUNDING = Cause.ROUNDING.value


class Finding(NamedTuple):
    subject: str
    verdict: Verdict
    text: str | None  # the input, if there is one
    source: Tokens | str
    conversion: Tokens | str


class CannotLoadError(Error):
    pass


def transformers_version() -> str:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    try:
        import transformers
    except Exception as error:  # it also checks the versions of what it needs
        raise CannotLoadError(f"transformers cannot be imported: {error}") from None
    return str(transformers.__version__)


def load(folder: Path) -> Any:
    from transformers import AutoTokenizer

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return AutoTokenizer.from_pretrained(
                str(folder.resolve()), trust_remote_code=False, local_files_only=True
            )
    except Exception as error:
        if "trust_remote_code" in str(error):
            raise CannotLoadError("it needs code of its own, which is never run here") from None
        raise CannotLoadError(" ".join(str(error).split()) or type(error).__name__) from None


def _encode(tokenizer: Any, text: str) -> Tokens:
    def encode() -> Tokens:
        ids = tokenizer(text, add_special_tokens=False, **_UNPADDED)["input_ids"]
        return Tokens(ids, [piece or "" for piece in tokenizer.convert_ids_to_tokens(ids)])

    return attempt(encode, lambda failure: Tokens([], [], failure))


def _template(tokenizer: Any, texts: Sequence[str], with_types: bool) -> str:
    """The ids put around the texts, which are A and B, with each type id other than 0 after a colon."""
    encoded = tokenizer(*texts, **_UNPADDED)
    items: list[object] = list(encoded["input_ids"])
    types = list(encoded.get("token_type_ids", ())) if with_types else []
    types += [0] * (len(items) - len(types))
    for name, text in zip("AB", texts):
        ids = _encode(tokenizer, text).ids
        at = next((i for i in range(len(items)) if items[i : i + len(ids)] == ids), None)
        if ids and at is not None:
            items[at : at + len(ids)] = [name]
            del types[at + 1 : at + len(ids)]
    return " ".join(f"{item}:{kind}" if kind else str(item) for item, kind in zip(items, types))


class Oracle:
    """What the source's own files give, without spfast: its model in sentencepiece, or else its JSON."""

    def __init__(self, source: Path, reference: Reference) -> None:
        self._model = reference.model
        if self._model:
            self.name = "SentencePiece"
            ids = range(self._model.get_piece_size())
            reserved = (self._model.is_control, self._model.is_unknown, self._model.is_unused)
            self.ordinary = {self._model.id_to_piece(i) for i in ids if not any(has(i) for has in reserved)}
        else:
            self.name = "its own tokenizer.json"
            self._file = Candidate(read_json(source))
            self.ordinary = self._file.ordinary_pieces

    def pieces(self, text: str) -> list[str]:
        if not self._model:
            return self._file.encode(text).pieces
        return [self._model.id_to_piece(i) for i in self._model.encode(text)]

    def text(self, pieces: Sequence[str]) -> str:
        if not self._model:
            return self._file.decode(pieces)
        return str(self._model.decode([self._model.piece_to_id(piece) for piece in pieces]))


class FolderComparison:
    """How text is cut must follow SentencePiece, and everything else the source."""

    def __init__(
        self,
        tokenizers: tuple[Any, Any],
        oracle: Oracle,
        reference: Reference,
        candidate: Candidate,
        has_warnings: bool,
    ) -> None:
        self._source, self._conversion = tokenizers
        self._oracle = oracle
        self._reference, self._candidate = reference, candidate
        self._has_warnings = has_warnings
        self._judge = judge_for(reference, candidate)
        self._added = set(self._source.get_added_vocab()) - oracle.ordinary - {self._source.unk_token}

    def findings(self, texts: Sequence[str]) -> Iterator[Finding]:
        """Leaves a new token in both tokenizers."""
        yield from self._compare_settings()
        yield from self._compare_vocabularies()
        for text in texts:
            source, conversion = _encode(self._source, text), _encode(self._conversion, text)
            if source.ids != conversion.ids or conversion.failure:
                yield Finding("ids", self._judge_ids(text, source, conversion), text, source, conversion)
            else:
                yield from self._compare_decoding(text, source)
        yield from self._compare_new_token()

    def _ask_both(self, question: Callable[[Any], object]) -> tuple[str, str]:
        def ask(tokenizer: Any) -> str:
            return attempt(lambda: str(question(tokenizer)), lambda failure: f"fails: {failure}")

        return ask(self._source), ask(self._conversion)

    def _compare_settings(self) -> Iterator[Finding]:
        with_types = "token_type_ids" in self._source.model_input_names
        questions: dict[str, Callable[[Any], object]] = {
            "template": lambda tokenizer: _template(tokenizer, [_TEXT], with_types),
            "pair template": lambda tokenizer: _template(tokenizer, [_TEXT, _PAIR], with_types),
            "padding side": lambda tokenizer: tokenizer.padding_side,
            "pad id": lambda tokenizer: tokenizer.pad_token_id,
        }
        for subject, question in questions.items():
            source, conversion = self._ask_both(question)
            if source != conversion:
                yield Finding(subject, Verdict.REAL, None, source, conversion)

    def _compare_vocabularies(self) -> Iterator[Finding]:
        """No way of cutting text can excuse another id for the same name."""
        ids = self._conversion.get_vocab()
        for name, number in sorted(self._source.get_vocab().items(), key=lambda entry: entry[1]):
            if ids.get(name, number) != number:
                yield Finding("numbering", Verdict.REAL, name, str(number), str(ids[name]))

    def _misses_token(self, text: str, source: Tokens, conversion: Tokens) -> bool:
        """Whether only the source finds an added token that is written in the text."""
        return any(
            piece in self._added and piece in text and number not in conversion.ids
            for number, piece in zip(source.ids, source.pieces)
        )

    def _judge_ids(self, text: str, source: Tokens, conversion: Tokens) -> Verdict:
        if conversion.failure or self._misses_token(text, source, conversion):
            return Verdict.REAL
        if not source.failure and self._judge.cause(text, source, conversion) is Cause.ROUNDING:
            return Verdict.ROUNDING
        if self._judge.cause(text, self._reference.encode(text), conversion) not in (None, Cause.ROUNDING):
            is_the_file = conversion.ids == self._candidate.encode(text).ids
            return Verdict.WARNED if is_the_file and self._has_warnings else Verdict.REAL
        # The expected ids are spfast's own, so they excuse nothing if the source has the oracle on its side.
        if source.failure or source.pieces != self._oracle.pieces(text):
            return Verdict.SOURCE
        # A family's slow and fast classes agree on ordinary text, but not on what counts as white space.
        return Verdict.REAL if text.isprintable() and "▁" not in text else Verdict.FAMILY

    def _compare_decoding(self, text: str, tokens: Tokens) -> Iterator[Finding]:
        if not self._oracle.ordinary.issuperset(tokens.pieces):
            return
        ids = [*tokens.ids, *self._source("", **_UNPADDED)["input_ids"]]

        def decode(**options: bool) -> tuple[str, str]:
            return self._ask_both(lambda side: side.decode(ids, skip_special_tokens=True, **options))

        source, conversion = decode()
        if source == conversion:
            return
        raw_source, raw_conversion = decode(clean_up_tokenization_spaces=False)
        departs = raw_source != raw_conversion == self._oracle.text(tokens.pieces)
        yield Finding("decoded text", Verdict.SOURCE if departs else Verdict.REAL, text, source, conversion)

    def _compare_new_token(self) -> Iterator[Finding]:
        def add(tokenizer: Any) -> object:
            tokenizer.add_tokens([_NEW_TOKEN])
            return tokenizer.convert_tokens_to_ids(_NEW_TOKEN)

        source_id, conversion_id = self._ask_both(add)
        if source_id != conversion_id:
            yield Finding("added token's id", Verdict.REAL, _NEW_TOKEN, source_id, conversion_id)
            return
        for text in (_NEW_TOKEN, f"a {_NEW_TOKEN} b", f"a{_NEW_TOKEN}b", f"({_NEW_TOKEN})"):
            source, conversion = _encode(self._source, text), _encode(self._conversion, text)
            is_found = [source_id in map(str, side.ids) for side in (source, conversion)]
            if conversion.failure or is_found == [True, False]:
                yield Finding("added token", Verdict.REAL, text, source, conversion)
