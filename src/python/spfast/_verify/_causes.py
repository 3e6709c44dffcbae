"""Says why two sequences of tokens differ, and finds a short input that shows it."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Callable, NamedTuple

_BYTE_PIECE = re.compile("<0x([0-9A-F]{2})>")
_FLOAT_EPSILON = 2.0**-23
_UNKNOWN_PENALTY = 10.0
_LARGEST_SUM = 100_000.0  # sentencepiece brings its running score back to zero here
_MOST_TRIALS = 2000


class Tokens(NamedTuple):
    ids: list[int]
    pieces: list[str]
    failure: str = ""


class Cause(enum.Enum):
    NATIVE = "spfast's own encoder differs from sentencepiece; please report this"
    FAILURE = "tokenizers fails on the input"
    TEMPLATE = "the special tokens put around the text differ"
    NUMBERING = "the same pieces have other ids; if a model family moves them, name it with --family"
    SPACES = "a space is added or lost"
    UNKNOWN = "unknown text or byte pieces are treated differently"
    NORMALIZATION = "the text is normalized differently"
    SEGMENTATION = "the same text is cut into other pieces"
    ROUNDING = "two Unigram paths tie within float32 precision; not a failure"

    @property
    def label(self) -> str:
        return self.name.lower()


def _regions(left: Sequence[str], right: Sequence[str]) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """Cuts two spellings of one text wherever both have a boundary."""
    i = k = 0
    while i < len(left) and k < len(right):
        first_i, first_k = i, k
        lead = len(left[i]) - len(right[k])
        i, k = i + 1, k + 1
        while lead:
            if lead < 0:
                lead, i = lead + len(left[i]), i + 1
            else:
                lead, k = lead - len(right[k]), k + 1
        yield left[first_i:i], right[first_k:k]


def _spelled(pieces: Sequence[str]) -> bytes:
    return b"".join(bytes.fromhex(p[3:5]) if _BYTE_PIECE.fullmatch(p) else p.encode() for p in pieces)


class Judge:
    def __init__(self, unknown: str, unigram_scores: Mapping[str, float] | None) -> None:
        self._unknown = unknown
        self._scores = unigram_scores
        real_scores = [score for score in (unigram_scores or {}).values() if score > -_LARGEST_SUM]
        self._unknown_cost = _UNKNOWN_PENALTY - min(real_scores, default=0.0)

    def _is_rounding(self, text: str, expected: Sequence[str], actual: Sequence[str]) -> bool:
        """Whether each pair of paths scores alike, to the precision of the float32 sum so far."""
        scores = self._scores
        if scores is None:
            return False
        unknown_count = sum(p == self._unknown or bool(_BYTE_PIECE.fullmatch(p)) for p in expected)
        if unknown_count:  # one unknown piece stands for any number of characters, and each is paid for
            unknown_count += sum(not character.isascii() for character in text)
        running = unknown_count * self._unknown_cost
        for left, right in _regions(expected, actual):
            totals = [sum(scores.get(piece, 0.0) for piece in side) for side in (left, right)]
            running += abs(totals[0])
            if left == right:
                continue
            if not all(piece in scores for piece in (*left, *right)):
                return False
            precision = min(running, _LARGEST_SUM + abs(totals[0])) * _FLOAT_EPSILON
            if abs(totals[0] - totals[1]) > precision * (len(left) + len(right)) / 2:
                return False
        return True

    def cause(self, text: str, expected: Tokens, actual: Tokens) -> Cause | None:
        if actual.failure:
            return Cause.FAILURE
        if expected.ids == actual.ids:
            return None
        ids = dict(zip(expected.pieces, expected.ids))
        if any(ids.get(piece, i) != i for piece, i in zip(actual.pieces, actual.ids)):
            return Cause.NUMBERING
        if "".join(expected.pieces) == "".join(actual.pieces):
            is_rounding = self._is_rounding(text, expected.pieces, actual.pieces)
            return Cause.ROUNDING if is_rounding else Cause.SEGMENTATION
        left, right = (_spelled(side.pieces) for side in (expected, actual))
        if left == right:
            return Cause.UNKNOWN
        left, right = (side.replace("▁".encode(), b"").replace(b" ", b"") for side in (left, right))
        if left == right:
            return Cause.SPACES
        left, right = (side.replace(self._unknown.encode(), b"") for side in (left, right))
        return Cause.UNKNOWN if left == right else Cause.NORMALIZATION


def shrink(text: str, still_fails: Callable[[str], bool]) -> str:
    """Removes ever smaller parts of `text`, until no character can go or the trials run out."""
    size, trials = max(len(text) // 2, 1), 0
    while trials < _MOST_TRIALS:
        before, at = text, 0
        while at < len(text) and trials < _MOST_TRIALS:
            shorter = text[:at] + text[at + size :]
            trials += 1
            if still_fails(shorter):
                text = shorter
            else:
                at += size
        if size == 1 and text == before:
            break
        size = max(size // 2, 1)
    return text
