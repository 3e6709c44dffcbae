"""Text to ids: the one method that all of the base class's ways to encode end in."""

from __future__ import annotations

import os
from functools import cached_property
from typing import Any

from transformers import BatchEncoding, PreTrainedTokenizerBase

from .._errors import UnsupportedError
from .._inputs import input_rows
from .._model_input import ModelInput
from .._tokenizer import Tokenizer
from ._encodings import Encodings
from ._vocabulary import Vocabulary

_LONGEST = 2**31 - 1
_NO = ("", "0", "f", "false", "n", "no", "off")  # as `tokenizers` reads its variable


class Encoding(Vocabulary):
    _is_target: bool
    src_lang: str | None
    tgt_lang: str | None

    def _switch_to_input_mode(self) -> None:
        self._is_target = False

    def _switch_to_target_mode(self) -> None:
        self._is_target = True

    def _take_languages(self, options: dict[str, Any]) -> None:
        languages = self._conventions.languages
        if languages and languages.are_set_by_a_call:
            self.src_lang = options.get("src_lang") or self.src_lang
            self.tgt_lang = options.get("tgt_lang") or self.tgt_lang

    def _engine(self) -> Tokenizer:
        """That of the current side and language."""
        languages = self._conventions.languages
        if not languages:
            return self._folder.engine_for(None, self._is_target and self._conventions.has_target_model)
        is_target = self._is_target or languages.is_always_target
        language = (self.tgt_lang or self.src_lang) if is_target else self.src_lang
        return self._folder.engine_for(language, is_target and language is not None)

    def _encode_plus(
        self,
        text: Any,
        text_pair: Any = None,
        add_special_tokens: bool = True,
        padding_strategy: Any = "do_not_pad",
        truncation_strategy: Any = "do_not_truncate",
        max_length: int | None = None,
        stride: int = 0,
        is_split_into_words: bool = False,
        pad_to_multiple_of: int | None = None,
        padding_side: str | None = None,
        return_tensors: Any = None,
        return_token_type_ids: bool | None = None,
        return_attention_mask: bool | None = None,
        return_overflowing_tokens: bool = False,
        return_special_tokens_mask: bool = False,
        return_offsets_mapping: bool = False,
        return_length: bool = False,
        verbose: bool = True,
        split_special_tokens: bool | None = None,
        **options: Any,
    ) -> BatchEncoding:
        pads = padding_strategy != "do_not_pad"
        if options.get("sanitize_control_tokens"):
            ids = self._encode_marked_chats(
                text, None if truncation_strategy == "do_not_truncate" else max_length
            )
            return self.pad(
                {"input_ids": ids[0] if isinstance(text, str) and not return_tensors else ids},
                padding_strategy,
                max_length,
                pad_to_multiple_of,
                padding_side,
                return_attention_mask,
                return_tensors,
            )
        if split_special_tokens is None:
            split_special_tokens = self.split_special_tokens
        if return_token_type_ids is None:
            return_token_type_ids = "token_type_ids" in self.model_input_names
        if return_attention_mask is None:
            return_attention_mask = "attention_mask" in self.model_input_names
        if isinstance(text, str) and text_pair == "":
            text_pair = None
        self._refuse_infilling(text, options)
        inputs, is_batch = input_rows(text, text_pair, is_split_into_words)
        self._take_languages(options)
        engine = self._engine()
        is_native_tensor = return_tensors in ("np", "pt")
        result = engine(
            inputs,
            padding=padding_strategy,
            truncation=truncation_strategy,
            max_length=min(max_length, _LONGEST) if max_length else None,
            add_special_tokens=add_special_tokens,
            parse_special=not split_special_tokens,
            padding_side=padding_side or self.padding_side,
            truncation_side=self.truncation_side,
            pad_to_multiple_of=(pad_to_multiple_of or None) if pads else None,
            pad_id=self.pad_token_id if pads else None,
            is_split_into_words=is_split_into_words,
            stride=stride,
            return_tensors=return_tensors if is_native_tensor else None,
            return_token_type_ids=return_token_type_ids,
            return_attention_mask=return_attention_mask,
            return_special_tokens_mask=return_special_tokens_mask,
            return_offsets_mapping=return_offsets_mapping,
            return_overflowing_tokens=return_overflowing_tokens,
            return_length=return_length,
            as_fast=not self._conventions.calls_sentencepiece,
            threads=1 if os.environ.get("TOKENIZERS_PARALLELISM", "true").lower() in _NO else None,
        )
        rows = result["input_ids"]
        if max_length is None and len(rows) > 0:
            self._eventual_warn_about_too_long_sequence(max(rows, key=len), max_length, verbose)
        n_sequences = len(_texts_of(inputs[0])) if inputs else 1
        encodings = Encodings(_Columns(result, engine, inputs).get, len(rows), n_sequences)
        columns: dict[str, Any] = result
        if not (is_batch or return_tensors or return_overflowing_tokens):
            columns = {name: value if name == "length" else value[0] for name, value in result.items()}
        return BatchEncoding(
            columns, encodings, None if is_native_tensor else return_tensors, False, n_sequences
        )

    def _refuse_infilling(self, text: Any, options: dict[str, Any]) -> None:
        marker = self._special_tokens_map.get("fill_token")
        if not marker:
            return
        texts = text if isinstance(text, (list, tuple)) else [text]
        if options.get("suffix") or any(isinstance(one, str) and str(marker) in one for one in texts):
            raise UnsupportedError(
                f"spfast does not lay out CodeLlama's infilling; write the prompt without {marker} or a "
                "suffix, or use transformers.AutoTokenizer"
            )

    def _encode_marked_chats(self, chats: str | list[str], max_length: int | None) -> list[list[int]]:
        from transformers.utils.chat_template_utils import encode_marked_chat

        rows = [encode_marked_chat(self, chat) for chat in ([chats] if isinstance(chats, str) else chats)]
        if max_length is None:
            return rows
        return [ids[:max_length] if self.truncation_side == "right" else ids[-max_length:] for ids in rows]

    def _encode_without_added_tokens(self, text: str) -> Any:
        return PreTrainedTokenizerBase._encode_without_added_tokens(self, text)

    def tokenize(
        self, text: str, pair: str | None = None, add_special_tokens: bool = False, **options: Any
    ) -> list[str]:
        if pair or options or add_special_tokens or not isinstance(text, str):
            return list(super().tokenize(text, pair, add_special_tokens, **options))
        return self._engine().encode_pieces(text, parse_special=not self.split_special_tokens)

    def num_special_tokens_to_add(self, pair: bool = False) -> int:
        return len(self._engine()("", "" if pair else None, as_fast=True)["input_ids"])


def _texts_of(input: Any) -> tuple[Any, ...]:
    return input if isinstance(input, tuple) else (input,)


class _Columns:
    """The columns of a result, and the spellings of its ids."""

    def __init__(self, result: ModelInput, engine: Tokenizer, inputs: tuple[Any, ...]) -> None:
        self._result, self._engine, self._inputs = result, engine, inputs

    def get(self, name: str) -> list[Any]:
        return self._tokens if name == "tokens" else self._result._column(name)

    @cached_property
    def _tokens(self) -> list[list[str | None]]:
        rows, unknown = self.get("input_ids"), self._engine.unk_id
        return [
            [
                self._unknown_text(row, at) if id == unknown else self._engine.id_to_token(id)
                for at, id in enumerate(ids)
            ]
            for row, ids in enumerate(rows)
        ]

    def _unknown_text(self, row: int, at: int) -> str | None:
        """As `tokenize`, this gives the text that the model does not know."""
        sequence = self.get("sequence_ids")[row][at]
        if sequence is None:
            return self._engine.id_to_token(self.get("input_ids")[row][at])
        text = _texts_of(self._inputs[self.get("overflow_to_sample_mapping")[row]])[sequence]
        if isinstance(text, tuple):
            text = text[self.get("word_ids")[row][at]]
        start, end = self.get("offset_mapping")[row][at]
        return str(text[start:end])
