"""Sampling and n-best lists."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from operator import index

from ._base import TokenizerBase
from ._binding import IDS, OFFSETS, PIECES
from ._errors import InvalidError
from ._native import AnyText, encode_flags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_NBEST = 512

# spfast_sample_options, which a ctypes.Structure would take longer to fill. Its stream is always 0 here.
_OPTIONS = struct.Struct("NdNQQ?0Q")


def sample_options(alpha: float, nbest_size: int, seed: int | None) -> bytes:
    if nbest_size == 0 or nbest_size > MAX_NBEST:
        raise InvalidError(f"nbest_size must be from 1 to {MAX_NBEST}, or -1 for all paths, not {nbest_size}")
    if seed is not None and not 0 <= seed < 2**64:
        raise InvalidError(f"a seed must be from 0 to 2**64 - 1, not {seed}")
    paths = nbest_size if nbest_size > 0 else 0
    try:
        return _OPTIONS.pack(_OPTIONS.size, alpha, paths, 0 if seed is None else seed, 0, seed is not None)
    except struct.error:
        raise TypeError("alpha is a number, and nbest_size and seed are integers") from None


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
        flags = encode_flags(add_special_tokens, parse_special) if add_special_tokens or parse_special else 0
        ids: list[int] = self._text_result(text, flags, sample_options(alpha, nbest_size, seed), IDS)
        return ids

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
        pieces: list[str] = self._text_result(text, flags, sample_options(alpha, nbest_size, seed), PIECES)
        return pieces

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
        options = sample_options(alpha, nbest_size, seed)
        result: tuple[list[int], list[tuple[int, int]]] = self._text_result(
            text, flags, options, IDS + OFFSETS
        )
        return result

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
        return self._flat_results(texts, flags, sample_options(alpha, nbest_size, seed), threads)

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
        return self._batch_results(texts, flags, sample_options(alpha, nbest_size, seed), IDS, threads)

    def nbest(
        self, text: AnyText, n: int, *, add_special_tokens: bool = False, parse_special: bool = False
    ) -> list[tuple[list[int], float]]:
        """The ids and scores of a Unigram model's n best paths, best first; fewer if there are no more."""
        return self._nbest(text, encode_flags(add_special_tokens, parse_special), n, IDS)

    def _nbest(self, text: AnyText, flags: int, n: int, form: int) -> list[tuple[Any, float]]:
        """Offsets count bytes."""
        if not 1 <= n <= MAX_NBEST:
            raise InvalidError(f"n must be from 1 to {MAX_NBEST}, not {n}")
        encoder = self._take_encoder()
        try:
            paths: list[tuple[Any, float]] = encoder.binding.nbest(text, flags, index(n), form)
            return paths
        finally:
            self._idle_encoders.append(encoder)
