"""What a BatchEncoding asks where each id came from. Few callers do, so nothing is computed before."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

Span = tuple[int, int]

_COLUMNS = (
    "input_ids",
    "token_type_ids",
    "attention_mask",
    "special_tokens_mask",
    "offset_mapping",
    "sequence_ids",
    "word_ids",
    "tokens",
)


class Encodings(Sequence["Encoding"]):
    """`column` gives a list of each row's values."""

    def __init__(self, column: Callable[[str], list[Any]], count: int, n_sequences: int) -> None:
        self.column, self.n_sequences = column, n_sequences
        self._rows = range(count)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        rows = self._rows[index]
        return [Encoding(self, row) for row in rows] if isinstance(rows, range) else Encoding(self, rows)

    def __reduce__(self) -> tuple[Any, ...]:
        columns = {name: self.column(name) for name in _COLUMNS}
        return Encodings, (columns.__getitem__, len(self), self.n_sequences)


class _Column:
    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, encoding: Encoding | None, _owner: type) -> Any:
        return self if encoding is None else list(encoding._values(self._name))


class Encoding:
    """One row, with the attributes and look-ups of tokenizers.Encoding."""

    ids = _Column("input_ids")
    type_ids = _Column("token_type_ids")
    attention_mask = _Column("attention_mask")
    special_tokens_mask = _Column("special_tokens_mask")
    offsets = _Column("offset_mapping")
    sequence_ids = _Column("sequence_ids")
    word_ids = _Column("word_ids")
    tokens = _Column("tokens")

    def __init__(self, batch: Encodings, row: int) -> None:
        self._batch, self._row = batch, row
        self.n_sequences = batch.n_sequences

    def __len__(self) -> int:
        return len(self._values("input_ids"))

    def __repr__(self) -> str:
        return f"Encoding(num_tokens={len(self)})"

    def token_to_sequence(self, token_index: int) -> int | None:
        sequences: list[int | None] = self._values("sequence_ids")
        return sequences[token_index] if 0 <= token_index < len(sequences) else None

    def token_to_chars(self, token_index: int) -> Span | None:
        offsets: list[Span] = self._values("offset_mapping")
        return None if self.token_to_sequence(token_index) is None else offsets[token_index]

    def token_to_word(self, token_index: int) -> int | None:
        return None if self.token_to_sequence(token_index) is None else self._values("word_ids")[token_index]

    def word_to_tokens(self, word_index: int, sequence_index: int = 0) -> Span | None:
        words = self._values("word_ids")
        found = [token for token in self._tokens_of(sequence_index) if words[token] == word_index]
        return (found[0], found[-1] + 1) if found else None

    def word_to_chars(self, word_index: int, sequence_index: int = 0) -> Span | None:
        tokens, offsets = self.word_to_tokens(word_index, sequence_index), self._values("offset_mapping")
        return None if tokens is None else (offsets[tokens[0]][0], offsets[tokens[1] - 1][1])

    def char_to_token(self, char_pos: int, sequence_index: int = 0) -> int | None:
        offsets = self._values("offset_mapping")
        tokens = self._tokens_of(sequence_index)
        return next((token for token in tokens if offsets[token][0] <= char_pos < offsets[token][1]), None)

    def char_to_word(self, char_pos: int, sequence_index: int = 0) -> int | None:
        token = self.char_to_token(char_pos, sequence_index)
        return None if token is None else self.token_to_word(token)

    def _values(self, name: str) -> list[Any]:
        values: list[Any] = self._batch.column(name)[self._row]
        return values

    def _tokens_of(self, sequence_index: int) -> list[int]:
        return [
            token for token, sequence in enumerate(self._values("sequence_ids")) if sequence == sequence_index
        ]
