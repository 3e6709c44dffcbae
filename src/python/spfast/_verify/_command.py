"""The command line, and the run of the comparison."""

from __future__ import annotations

import argparse
import importlib
import io
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .. import __version__
from .._errors import Error, InvalidError
from .._tokenizer import Tokenizer
from . import _inputs
from ._causes import Cause, Judge, Tokens, shrink
from ._report import escape, quote, side_by_side
from ._sides import Candidate, Reference

_EXAMPLES = """examples:
  spfast-verify tokenizer.model                    check spfast's own conversion
  spfast-verify tokenizer.model tokenizer.json     check anyone's
  spfast-verify my-model/ --text corpus.txt        also on your own text

exit status: 0 if the ids agree apart from Unigram rounding, 1 if not or on bad input, 2 on bad usage"""
_INPUTS_TO_SHRINK = 3


class Difference(NamedTuple):
    cause: Cause
    text: str
    expected: Tokens
    actual: Tokens


class Comparison:
    def __init__(self, reference: Reference, candidate: Candidate) -> None:
        self._reference, self._candidate = reference, candidate
        native = reference.native
        unknown = native.id_to_token(native.unk_id or 0) or ""
        self._judge = Judge(
            unknown, candidate.unigram_scores and (reference.scores() or candidate.unigram_scores)
        )

    def is_comparable(self, text: str) -> bool:
        """tokenizers takes a special token from its spelling, and sentencepiece never does."""
        return not self._reference.is_bare or not any(
            token in text for token in self._candidate.special_tokens
        )

    def compare(self, text: str) -> Difference | None:
        fault = self._reference.native_fault(text)
        if fault:
            return Difference(Cause.NATIVE, text, *fault)
        expected, actual = self._reference.encode(text), self._candidate.encode(text)
        cause = self._judge.cause(text, expected, actual)
        return Difference(cause, text, expected, actual) if cause else None

    def compare_templates(self) -> Difference | None:
        if self._reference.is_bare:
            return None
        expected, actual = self._reference.encode("", True), self._candidate.encode("", True)
        return None if expected.ids == actual.ids else Difference(Cause.TEMPLATE, "", expected, actual)

    def shortest(self, differences: Sequence[Difference]) -> Difference:
        def still_fails(text: str) -> bool:
            found = self.compare(text) if self.is_comparable(text) else None
            return found is not None and found.cause is differences[0].cause

        texts = sorted((difference.text for difference in differences), key=len)[:_INPUTS_TO_SHRINK]
        text = min((shrink(text, still_fails) for text in texts), key=len)
        return (
            differences[0] if differences[0].cause is Cause.TEMPLATE else self.compare(text) or differences[0]
        )


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="spfast-verify",
        description="Checks that `tokenizers` gives SentencePiece's ids from a tokenizer.json.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("source", metavar="SOURCE", type=Path, help="a SentencePiece model, a folder or a tokenizer.json")
    add(
        "json", metavar="TOKENIZER_JSON", type=Path, nargs="?", help="default: what spfast converts SOURCE to"
    )
    add(
        "--text",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="your own UTF-8 text; may be repeated",
    )
    add("--style", choices=("exact", "standard"), default="exact", help="of spfast's conversion")
    add("--family", metavar="NAME", help="the model family, such as llama or t5")
    add("--lang", metavar="CODE", help="the language of a translation family")
    add("--bos", action="store_true", help="the template starts with BOS")
    add("--eos", action="store_true", help="the template ends with EOS")
    add("--prefix-space", choices=("every", "first", "never"), help="which stretches get the dummy prefix")
    add("--version", action="version", version=f"spfast-verify {__version__}")
    return parser.parse_intermixed_args(arguments)


def _oracle_versions() -> str:
    try:
        modules = [importlib.import_module(name) for name in ("sentencepiece", "tokenizers")]
    except ImportError as error:
        raise Error(f"{error}; install spfast[verify]: in its clone, pip install '.[verify]'") from None
    return " and ".join(f"{module.__name__} {module.__version__}" for module in modules)


def _read_json(path: Path) -> str:
    path = path / "tokenizer.json" if path.is_dir() else path
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidError(f"{str(path)!r} is not UTF-8, so it is not a tokenizer.json") from None


def _load(args: argparse.Namespace) -> tuple[Reference, Candidate]:
    options = {name: getattr(args, name) for name in ("family", "lang", "bos", "eos", "prefix_space")}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        native = Tokenizer.from_file(args.source, **options)
        text = _read_json(args.json) if args.json else native.to_json(style=args.style)
    for warning in caught:
        print(f"spfast-verify: warning: {escape(str(warning.message))}", file=sys.stderr)
    return Reference(args.source, native, any(options.values())), Candidate(text)


def _describe(reference: Reference) -> str:
    if reference.is_bare:
        return "Expected ids come from sentencepiece."
    if reference.model_path:
        return "Expected ids come from spfast, which is checked against sentencepiece on the bare model."
    return "The source has no SentencePiece model, so expected ids come from spfast's reading of it."


def _report(comparison: Comparison, differences: Sequence[Difference], title: str) -> None:
    groups = {cause: [d for d in differences if d.cause is cause] for cause in Cause}
    groups = {cause: group for cause, group in groups.items() if group}
    for cause, group in groups.items():
        print(f"{len(group):>9,}  {cause.label}: {cause.value}")
    for cause, group in groups.items():
        shortest = comparison.shortest(group)
        print(f"\nShortest input for {cause.label}: {quote(shortest.text)}")
        titles = ("sentencepiece", "spfast") if cause is Cause.NATIVE else (title, "tokenizers")
        for row in side_by_side(titles, shortest.expected, shortest.actual):
            print(f"  {row}")


def _verify(args: argparse.Namespace) -> bool:
    versions = _oracle_versions()
    texts = [text for path in args.text for text in _inputs.from_file(path)]
    reference, candidate = _load(args)
    comparison = Comparison(reference, candidate)
    pieces = [reference.native.id_to_token(i) or "" for i in range(reference.native.vocab_size)]
    texts = list(dict.fromkeys([*_inputs.built_in(pieces, candidate.special_tokens), *texts]))
    comparable = list(filter(comparison.is_comparable, texts))
    differences = [d for d in (comparison.compare_templates(), *map(comparison.compare, comparable)) if d]
    print(f"Checked {len(comparable):,} inputs with {versions}. {_describe(reference)}")
    if len(comparable) < len(texts):
        count = len(texts) - len(comparable)
        print(f"Left out {count:,} that spell a special token, which sentencepiece reads as text.")
    _report(comparison, differences, "sentencepiece" if reference.is_bare else "expected")
    failures = sum(difference.cause is not Cause.ROUNDING for difference in differences)
    if failures:
        print(f"\nFAILED: the ids differ on {failures:,} of them.")
    else:
        print("\nOK: the ids agree" + (", apart from rounding." if differences else "."))
    return not failures


def main(arguments: Sequence[str] | None = None) -> int:
    args = _parse(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return 0 if _verify(args) else 1
    except (Error, OSError) as error:
        print(f"spfast-verify: {escape(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
