"""The command line, and the run of the comparison."""

from __future__ import annotations

import argparse
import importlib
import io
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .. import __version__
from .._errors import Error, LimitError
from .._token_type import TokenType
from .._tokenizer import Tokenizer
from . import _folders, _inputs
from ._causes import Cause
from ._files import Comparison, Difference
from ._report import describe_findings, escape, quote, side_by_side
from ._rules import rules_in
from ._sides import Candidate, Reference, read_json

_EXAMPLES = """examples:
  spfast-verify tokenizer.model                    check spfast's own conversion
  spfast-verify tokenizer.model tokenizer.json     check anyone's
  spfast-verify my-model/ --text corpus.txt        also on your own text
  spfast-verify my-model/ converted/               with transformers, also both folders in AutoTokenizer

exit status: 0 if nothing differs but by Unigram rounding or the source's fault, 1 if it does or on bad
input, 2 on bad usage"""


class Sides(NamedTuple):
    reference: Reference
    candidate: Candidate
    rules: dict[str, str]  # of the source's character map
    has_warnings: bool  # the candidate is spfast's conversion, and that warned


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="spfast-verify",
        description="Checks that `tokenizers` gives SentencePiece's ids from a tokenizer.json.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("source", metavar="SOURCE", type=Path, help="a model, a folder, a tokenizer.json or a GGUF file")
    add(
        "json",
        metavar="TOKENIZER_JSON",
        type=Path,
        nargs="?",
        help="or a folder with one; default: spfast's own",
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


def _load_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("family", "lang", "bos", "eos", "prefix_space")}


def _convert(native: Tokenizer, args: argparse.Namespace, folder: Path) -> tuple[str, list[str]]:
    """spfast's own tokenizer.json and its warnings. A folder's conversion is a folder, left in `folder`."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        out = folder if args.source.is_dir() else folder / "tokenizer.json"
        native.save(out, style=args.style)
    return read_json(out), [str(warning.message) for warning in caught]


def _load(args: argparse.Namespace, scratch: Path) -> Sides:
    options = _load_options(args)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        native = Tokenizer.from_file(args.source, **options)
    said = [str(warning.message) for warning in caught]
    try:
        ours, our_warnings = _convert(native, args, scratch)
    except LimitError:  # someone else's file can still be checked
        if not args.json:
            raise
        ours, our_warnings = "", []
    text = read_json(args.json) if args.json else ours
    conversion_warnings = our_warnings if text == ours else []
    for line in said + conversion_warnings:
        print(f"spfast-verify: warning: {escape(line)}", file=sys.stderr)
    reference = Reference(args.source, native, any(options.values()))
    return Sides(reference, Candidate(text), rules_in(ours), bool(conversion_warnings))


def _own_inputs(sides: Sides) -> list[str]:
    native = sides.reference.native
    pieces = [native.id_to_token(i) or "" for i in range(native.vocab_size)]
    user_pieces = [piece for i, piece in enumerate(pieces) if native.id_type(i) is TokenType.USER_DEFINED]
    return [
        *_inputs.built_in(pieces, sides.candidate.special_tokens),
        *_inputs.from_rules(sides.rules, user_pieces),
    ]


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


def _check_file(sides: Sides, texts: Sequence[str], versions: str) -> list[Cause]:
    reference = sides.reference
    comparison = Comparison(reference, sides.candidate)
    comparable = list(filter(comparison.is_comparable, texts))
    differences = [d for d in (comparison.compare_templates(), *map(comparison.compare, comparable)) if d]
    print(f"Checked {len(comparable):,} inputs with {versions}. {_describe(reference)}")
    if len(comparable) < len(texts):
        count = len(texts) - len(comparable)
        print(f"Left out {count:,} that spell a special token, which sentencepiece reads as text.")
    _report(comparison, differences, "sentencepiece" if reference.is_bare else "expected")
    return [difference.cause for difference in differences]


def _check_folder(
    args: argparse.Namespace, conversion: Path, sides: Sides, texts: Sequence[str]
) -> list[str]:
    """The subjects on which the conversion really differs from the source in AutoTokenizer."""
    skipped = "\nNot compared in AutoTokenizer, since"
    if not conversion.is_dir():
        print(f"{skipped} the conversion is not a folder.")
        return []
    if any(_load_options(args).values()):
        print(f"{skipped} the options make the conversion differ from the source.")
        return []
    try:
        version = _folders.transformers_version()
    except _folders.CannotLoadError as error:
        print(f"{skipped} {escape(str(error))}")
        return []
    try:
        converted = _folders.load(conversion)
    except _folders.CannotLoadError as error:
        print(f"\ntransformers {version} cannot load the conversion: {escape(str(error))}")
        return ["loading"]
    try:
        source = _folders.load(args.source)
    except _folders.CannotLoadError as error:
        print(
            f"{skipped} transformers {version} loads the conversion but not the source: {escape(str(error))}"
        )
        return []
    oracle = _folders.Oracle(args.source, sides.reference)
    comparison = _folders.FolderComparison(
        (source, converted), oracle, sides.reference, sides.candidate, sides.has_warnings
    )
    findings = list(comparison.findings(texts))
    print(
        f"\nCompared with the source, a {type(source).__name__}, in AutoTokenizer of transformers {version}."
    )
    for line in describe_findings(findings, oracle.name):
        print(line)
    return list(dict.fromkeys(f.subject for f in findings if f.verdict is _folders.Verdict.REAL))


def _verify(args: argparse.Namespace, scratch: Path) -> bool:
    versions = _oracle_versions()
    texts = [text for path in args.text for text in _inputs.from_file(path)]
    sides = _load(args, scratch)
    texts = list(dict.fromkeys([*_own_inputs(sides), *texts]))
    causes = _check_file(sides, texts, versions)
    subjects = _check_folder(args, args.json or scratch, sides, texts) if args.source.is_dir() else []
    failures = sum(cause is not Cause.ROUNDING for cause in causes)
    print()
    if failures:
        print(f"FAILED: the ids differ on {failures:,} of the inputs.")
    if subjects:
        print(f"FAILED: in AutoTokenizer the conversion differs from the source: {', '.join(subjects)}.")
    if failures or subjects:
        return False
    print("OK: the ids agree" + (", apart from rounding." if causes else "."))
    return True


def main(arguments: Sequence[str] | None = None) -> int:
    args = _parse(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return 0 if _verify(args, Path(scratch)) else 1
    except (Error, OSError) as error:
        print(f"spfast-verify: {escape(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
