"""Sampling and n-best lists."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ._base import PROMPT_CAPACITY, PROMPT_SIZES, Encoder, TokenizerBase
from ._encoding import _as_bytes, _encode_rounds, _thread_count
from ._errors import InvalidError
from ._library import library
from ._native import (
    SHORT_BUFFER,
    AnyText,
    Flags,
    Pointer,
    Size,
    Status,
    Text,
    bind,
    characters_before,
    encode_flags,
    to_bytes,
)

MAX_NBEST = 512
_LARGEST_GUESS = 1 << 20  # at a count of ids, so that a text past the limits is refused at once

_TEXT = (Pointer, ctypes.c_char_p, Size, Flags)
_sample = bind("sample", Status, *_TEXT, *[Pointer] * 4, Size, Pointer, Pointer)
_nbest = bind("nbest", Status, *_TEXT, Size, *[Pointer] * 3, Size, *[Pointer] * 4)
# No argtypes: checking them would cost as much as sampling a sentence.
_sample_prompt = library["spfast_sample"]


class _Options(ctypes.Structure):
    _fields_ = (
        ("struct_size", Size),
        ("alpha", ctypes.c_double),
        ("nbest_size", Size),
        ("seed", ctypes.c_uint64),
        ("stream", ctypes.c_uint64),
        ("has_seed", ctypes.c_bool),
    )


class Path(NamedTuple):
    """One way to divide a text. The pieces and spans are empty unless they were asked for."""

    ids: list[int]
    pieces: list[str]
    spans: list[tuple[int, int]]  # in bytes
    score: float  # 0 for a sample


def sample_options(alpha: float, nbest_size: int, seed: int | None, stream: int = 0) -> _Options:
    if nbest_size == 0 or nbest_size > MAX_NBEST:
        raise InvalidError(f"nbest_size must be from 1 to {MAX_NBEST}, or -1 for all paths, not {nbest_size}")
    if seed is not None and not 0 <= operator.index(seed) < 2**64:
        raise InvalidError(f"a seed must be from 0 to 2**64 - 1, not {seed}")
    return _Options(ctypes.sizeof(_Options), alpha, max(nbest_size, 0), seed or 0, stream, seed is not None)


@lru_cache(maxsize=16)
def _unseeded(alpha: float, nbest_size: int) -> object:
    return ctypes.byref(sample_options(alpha, nbest_size, None))


class _Results:
    """The arrays that a call fills."""

    def __init__(self, capacity: int, pieces: bool, spans: bool) -> None:
        ids = (ctypes.c_int32 * capacity)()
        self.ids = memoryview(ids).cast("B").cast("i")
        self._pieces = (Text * capacity)() if pieces else None
        self._spans = (Size * (2 * capacity))() if spans else None
        self.arguments = (ids, self._pieces, self._spans, capacity)

    def path(self, begin: int, end: int, score: float) -> Path:
        pieces = self._pieces[begin:end] if self._pieces else []
        ends = self._spans[2 * begin : 2 * end] if self._spans else []
        spellings = [piece.copy().decode(errors="replace") for piece in pieces]
        return Path(self.ids[begin:end].tolist(), spellings, list(zip(ends[::2], ends[1::2])), score)


def _rank(
    encoder: Encoder, data: bytes, n: int, flags: int, pieces: bool = False, spans: bool = False
) -> tuple[_Results, list[int], list[float]]:
    """The results of the best paths, where each starts and the last ends, and their scores."""
    if not 1 <= n <= MAX_NBEST:
        raise InvalidError(f"n must be from 1 to {MAX_NBEST}, not {n}")
    starts, scores, found = (ctypes.c_uint64 * (n + 1))(), (ctypes.c_double * n)(), Size()
    after = (starts, scores, ctypes.byref(found), ctypes.byref(encoder.failure))
    capacity, status = min(n * (len(data) + 8), _LARGEST_GUESS), SHORT_BUFFER
    while status == SHORT_BUFFER:
        results = _Results(capacity, pieces, spans)
        status = _nbest(encoder, data, len(data), flags, n, *results.arguments, *after)
        capacity = starts[found.value]
    encoder.failure.check(status)
    return results, starts[: found.value + 1], scores[: found.value]


class Sampling(TokenizerBase):
    def sample(
        self,
        text: AnyText,
        alpha: float = 0.1,
        nbest_size: int = -1,
        seed: int | None = None,
        *,
        add_special_tokens: bool = False,
        parse_special: bool = False,
    ) -> list[int]:
        """The ids of a random division of the text. The same seed always gives the same one.

        Unigram draws a path with the weight exp(alpha * score), from all or from the `nbest_size` best.
        BPE drops each merge with the chance `alpha`.
        """
        data = text.encode() if type(text) is str and text.isascii() else to_bytes(text)
        flags = encode_flags(add_special_tokens, parse_special) if add_special_tokens or parse_special else 0
        if len(data) < PROMPT_CAPACITY // 4:
            options = (
                _unseeded(alpha, nbest_size)
                if seed is None
                else ctypes.byref(sample_options(alpha, nbest_size, seed))
            )
            encoder = self._take_encoder()
            pointer, ids, capacity, count, failure, id_view, id_count = encoder.prompt
            size = PROMPT_SIZES[len(data)]
            status = _sample_prompt(
                pointer, data, size, flags, options, ids, None, None, capacity, count, failure
            )
            found: list[int] = [] if status else id_view[: id_count.value].tolist()
            self._idle_encoders.append(encoder)
            if not status:
                return found
        return self._sample_flat([data], sample_options(alpha, nbest_size, seed), 1, flags)[0].tolist()

    def sample_pieces(
        self,
        text: AnyText,
        alpha: float = 0.1,
        nbest_size: int = -1,
        seed: int | None = None,
        *,
        add_special_tokens: bool = False,
        parse_special: bool = False,
    ) -> list[str]:
        """The spellings of a sample, as encode_pieces gives them."""
        flags = encode_flags(add_special_tokens, parse_special)
        return self._sample_path(text, sample_options(alpha, nbest_size, seed), flags, pieces=True).pieces

    def sample_with_offsets(
        self,
        text: AnyText,
        alpha: float = 0.1,
        nbest_size: int = -1,
        seed: int | None = None,
        *,
        add_special_tokens: bool = False,
        parse_special: bool = False,
    ) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids of a sample and the (start, end) of each, as encode_with_offsets gives them."""
        flags = encode_flags(add_special_tokens, parse_special)
        path = self._sample_path(text, sample_options(alpha, nbest_size, seed), flags, spans=True)
        if not isinstance(text, str) or text.isascii():
            return path.ids, path.spans
        position = characters_before(text.encode())
        return path.ids, [(position[begin], position[end]) for begin, end in path.spans]

    def sample_flat(
        self,
        texts: Iterable[AnyText],
        alpha: float = 0.1,
        nbest_size: int = -1,
        seed: int | None = None,
        *,
        threads: int | None = None,
        add_special_tokens: bool = False,
        parse_special: bool = False,
    ) -> tuple[memoryview, memoryview]:
        """A sample of each text, laid out as by encode_flat. Equal texts are drawn independently."""
        flags = encode_flags(add_special_tokens, parse_special)
        return self._sample_flat(texts, sample_options(alpha, nbest_size, seed), threads, flags)

    def sample_batch(
        self,
        texts: Iterable[AnyText],
        alpha: float = 0.1,
        nbest_size: int = -1,
        seed: int | None = None,
        *,
        threads: int | None = None,
        add_special_tokens: bool = False,
        parse_special: bool = False,
    ) -> list[list[int]]:
        """The ids of a sample of each text."""
        flags = encode_flags(add_special_tokens, parse_special)
        ids, starts = self._sample_flat(texts, sample_options(alpha, nbest_size, seed), threads, flags)
        return [ids[begin:end].tolist() for begin, end in zip(starts, starts[1:])]

    def nbest(
        self, text: AnyText, n: int, *, add_special_tokens: bool = False, parse_special: bool = False
    ) -> list[tuple[list[int], float]]:
        """The ids and scores of a Unigram model's n best paths, best first; fewer if there are no more."""
        flags = encode_flags(add_special_tokens, parse_special)
        encoder = (
            self._take_encoder()
        )  # without _encoder, which would take a third of the time for a sentence
        try:
            results, starts, scores = _rank(encoder, to_bytes(text), n, flags)
        finally:
            self._idle_encoders.append(encoder)
        return [
            (results.ids[begin:end].tolist(), score) for begin, end, score in zip(starts, starts[1:], scores)
        ]

    def _sample_flat(
        self, texts: Iterable[AnyText], options: _Options, threads: int | None, flags: int
    ) -> tuple[memoryview, memoryview]:
        with self._encoder(_thread_count(threads)) as encoder:
            return _encode_rounds(encoder, _as_bytes(texts), flags, options)

    def _sample_path(
        self, text: AnyText, options: _Options, flags: int = 0, *, pieces: bool = False, spans: bool = False
    ) -> Path:
        data = to_bytes(text)
        count, status = Size(len(data) + 16), SHORT_BUFFER
        with self._encoder() as encoder:
            before = (encoder, data, len(data), flags, ctypes.byref(options))
            while status == SHORT_BUFFER:
                results = _Results(count.value, pieces, spans)
                status = _sample(
                    *before, *results.arguments, ctypes.byref(count), ctypes.byref(encoder.failure)
                )
            encoder.failure.check(status)
            return results.path(0, count.value, 0)

    def _nbest_paths(
        self, text: AnyText, n: int, flags: int = 0, *, pieces: bool = False, spans: bool = False
    ) -> list[Path]:
        with self._encoder() as encoder:  # which holds the spellings
            results, starts, scores = _rank(encoder, to_bytes(text), n, flags, pieces, spans)
            return [results.path(*place) for place in zip(starts, starts[1:], scores)]
