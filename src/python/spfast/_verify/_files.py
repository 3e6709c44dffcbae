"""Compares a tokenizer.json in `tokenizers` with what the source should give."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ._causes import Cause, Tokens, shrink
from ._sides import Candidate, Reference, judge_for

_INPUTS_TO_SHRINK = 3


class Difference(NamedTuple):
    cause: Cause
    text: str
    expected: Tokens
    actual: Tokens


class Comparison:
    def __init__(self, reference: Reference, candidate: Candidate) -> None:
        self._reference, self._candidate = reference, candidate
        self._judge = judge_for(reference, candidate)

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

        if differences[0].cause is Cause.TEMPLATE:  # it has no text to shrink
            return differences[0]
        texts = sorted((difference.text for difference in differences), key=len)[:_INPUTS_TO_SHRINK]
        text = min((shrink(text, still_fails) for text in texts), key=len)
        return self.compare(text) or differences[0]
