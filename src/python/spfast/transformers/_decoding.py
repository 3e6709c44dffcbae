"""Ids to text, with the conventions of transformers."""

from __future__ import annotations

import re
from itertools import groupby
from typing import Any

from .._errors import IdError
from .._tokenizer import Tokenizer
from ._vocabulary import Vocabulary


def _with_marks_apart(engine: Tokenizer, token: str) -> list[str]:
    """The engine keeps a string that is no token as it is. transformers turns its "▁" into spaces."""
    if "▁" not in token or engine.token_to_id(token) is not None:
        return [token]
    return re.findall("▁|[^▁]+", token)


class Decoding(Vocabulary):
    def batch_decode(
        self,
        sequences: Any,
        skip_special_tokens: bool = False,
        clean_up_tokenization_spaces: bool | None = None,
        **options: Any,
    ) -> list[str]:
        """Spares rows of ids the base class's look at each id, which takes longer than decoding."""
        rows = sequences.tolist() if hasattr(sequences, "tolist") else sequences
        if isinstance(rows, list) and all(
            isinstance(row, list) and row and type(row[0]) is int for row in rows
        ):
            return [self._decode(row, skip_special_tokens, clean_up_tokenization_spaces) for row in rows]
        return list(super().batch_decode(rows, skip_special_tokens, clean_up_tokenization_spaces, **options))

    def _decode(
        self,
        token_ids: Any,
        skip_special_tokens: bool = False,
        clean_up_tokenization_spaces: bool | None = None,
        **_options: Any,
    ) -> str:
        if isinstance(token_ids, dict):
            token_ids = token_ids["input_ids"]
        ids = [token_ids] if isinstance(token_ids, int) else token_ids
        engine = self._output_engine(self._folder)
        try:
            text = self._text_of(engine, ids, skip_special_tokens)
        except IdError:
            # A model often has more outputs than its tokenizer has ids, and transformers leaves those out.
            text = self._text_of(engine, [id for id in ids if id < engine.vocab_size], skip_special_tokens)
        if clean_up_tokenization_spaces is None:
            clean_up_tokenization_spaces = self.clean_up_tokenization_spaces
        if clean_up_tokenization_spaces and self._may_clean_up():
            text = self.clean_up_tokenization(text)
        return text

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        engine = self._output_engine(self._folder)
        separator = self._conventions.after_special
        if separator is None:
            pieces = [piece for token in tokens for piece in _with_marks_apart(engine, token)]
            return self._trimmed(engine.decode_pieces(pieces, skip_special_tokens=False))
        runs = groupby(tokens, set(self.all_special_tokens).__contains__)
        texts = (
            "".join(token + separator for token in run) if is_special else engine.decode_pieces(run, False)
            for is_special, run in runs
        )
        text = "".join(texts)
        return self._trimmed(text.replace("▁", " ") if self._conventions.replaces_marks else text)

    def _text_of(self, engine: Tokenizer, ids: list[int], skips_special: bool) -> str:
        if not skips_special and self._conventions.after_special is not None:
            return self.convert_tokens_to_string(
                [token for token in self.convert_ids_to_tokens(ids) if token]
            )
        unknown = engine.unk_id
        # The engine would write SentencePiece's mark for it.
        if skips_special and unknown in ids and self._added.get(unknown or 0, {}).get("special"):
            ids = [id for id in ids if id != unknown]
        return self._trimmed(engine.decode(ids, skips_special))

    def _trimmed(self, text: str) -> str:
        return text.strip() if self._conventions.calls_sentencepiece else text

    def _may_clean_up(self) -> bool:
        """transformers spares BPE, unless the class calls sentencepiece or the config insists."""
        is_forced = getattr(
            self, "clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output", True
        )
        return is_forced or self._conventions.calls_sentencepiece or not self._published.is_bpe
