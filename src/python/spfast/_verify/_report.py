"""Shows a difference. Pieces and inputs come from strangers, so all that is printed is escaped."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from ._causes import Tokens
from ._folders import Finding, Verdict

_LONGEST_INPUT = 200
_MOST_ROWS = 12
_CONTEXT_ROWS = 2


def escape(text: str) -> str:
    """Spells out what a terminal would obey or hide, and marks that would sit unseen on their neighbours."""
    return "".join(
        c if c.isprintable() and not unicodedata.category(c).startswith("M") else ascii(c)[1:-1] for c in text
    )


def quote(text: str) -> str:
    body = escape(text[:_LONGEST_INPUT].replace("\\", "\\\\").replace('"', '\\"'))
    return f'"{body}"' + (f"... ({len(text):,} characters)" if len(text) > _LONGEST_INPUT else "")


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _column(title: str, tokens: Tokens, first: int) -> list[str]:
    if tokens.failure:
        return [title, quote(tokens.failure)]
    rows = [f"{i:>6} {quote(piece)}" for i, piece in zip(tokens.ids, tokens.pieces)]
    more = ["   ..."]
    shown = rows[first : first + _MOST_ROWS] or ["  (nothing)"]
    return [title, *(more if first else []), *shown, *(more if len(rows) > first + _MOST_ROWS else [])]


def side_by_side(titles: tuple[str, str], expected: Tokens, actual: Tokens) -> Iterator[str]:
    """The tokens in two columns, from just before the first difference if there are many."""
    is_long = max(len(expected.ids), len(actual.ids)) > _MOST_ROWS
    alike = next((i for i, (a, b) in enumerate(zip_longest(expected.ids, actual.ids)) if a != b), 0)
    first = max(alike - _CONTEXT_ROWS, 0) if is_long else 0
    left, right = _column(titles[0], expected, first), _column(titles[1], actual, first)
    width = max(map(_width, left)) + 4
    for a, b in zip_longest(left, right, fillvalue=""):
        yield (a + " " * (width - _width(a)) + b).rstrip()


def describe_findings(findings: Sequence[Finding], oracle: str) -> Iterator[str]:
    """The count of each kind, and then its shortest example."""
    groups: dict[tuple[str, Verdict], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.subject, finding.verdict), []).append(finding)
    for (subject, verdict), group in groups.items():
        yield f"{len(group):>9,}  {subject}: {verdict.value.format(oracle)}"
    for (subject, verdict), group in groups.items():
        _, _, text, source, conversion = min(group, key=lambda finding: len(finding.text or ""))
        heading = f"\nExample of {subject} ({verdict.name.lower()}):"
        yield heading if text is None else f"{heading} {quote(text)}"
        if isinstance(source, Tokens) and isinstance(conversion, Tokens):
            yield from (f"  {row}" for row in side_by_side(("source", "conversion"), source, conversion))
        else:
            yield from (f"  source      {quote(str(source))}", f"  conversion  {quote(str(conversion))}")
