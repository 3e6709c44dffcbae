"""Calling a tokenizer: model input as transformers gives it."""

from __future__ import annotations

import ctypes

from . import _hints
from ._base import TokenizerBase, thread_count
from ._errors import InvalidError
from ._input_batch import BatchOptions, InputBatch, InputOptions
from ._model_input import ModelInput
from ._native import Pointer, Size, Status, bind, call, encode_flags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TEXT_TYPES = (str, bytes, bytearray, memoryview)

_SIDES = {None: 0, "right": 1, "left": 2}
_PADDINGS = {
    False: None,
    "do_not_pad": None,
    True: "longest",
    "longest": "longest",
    "max_length": "max_length",
}
_TRUNCATIONS = {
    False: 0,
    "do_not_truncate": 0,
    True: 1,
    "longest_first": 1,
    "only_first": 2,
    "only_second": 3,
}
_TENSOR_KINDS = {None: None, "np": "np", "pt": "pt"}


class _Defaults(ctypes.Structure):
    _fields_ = (
        ("struct_size", Size),
        ("max_length", Size),
        ("truncation_side", ctypes.c_int),
        ("padding_side", ctypes.c_int),
        ("pad_type_id", ctypes.c_int32),
        ("takes_type_ids", ctypes.c_bool),
        ("takes_attention_mask", ctypes.c_bool),
        ("parses_special", ctypes.c_bool),
    )


_get_input_defaults = bind("get_input_defaults", Status, Pointer, Pointer, Pointer)


def _choice(name: str, value: Any, choices: dict[Any, Any]) -> Any:
    value = getattr(value, "value", value)  # transformers has an enum for each
    if not isinstance(value, (str, bool, type(None))) or value not in choices:
        raise InvalidError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return choices[value]


def _length(name: str, value: int | None, least: int = 1) -> int:
    """0 for None."""
    if value is not None and not least <= value < 2**31:
        raise InvalidError(f"{name} must be from {least} to {2**31 - 1}, not {value}")
    return value or 0


def _pairs(firsts: tuple[Any, ...], text_pair: Any) -> tuple[Any, ...]:
    if isinstance(text_pair, _TEXT_TYPES):
        raise TypeError("text_pair must be a list when texts is one")
    seconds = tuple(text_pair)
    if len(firsts) != len(seconds):
        raise InvalidError(f"there are {len(firsts)} texts but {len(seconds)} in text_pair")
    return tuple(zip(firsts, seconds))


def _row(item: Any) -> tuple[Any, ...]:
    if not isinstance(item, (tuple, list)):
        return (item,)
    if len(item) not in (1, 2):
        raise InvalidError("each input must be a text or a pair of texts")
    return tuple(item)


def _rows_of_texts(texts: Any, text_pair: Any) -> tuple[tuple[Any, ...], bool]:
    """The rows as InputBatch takes them, and whether the caller gave a batch."""
    if isinstance(texts, _TEXT_TYPES):
        return (texts if text_pair is None else (texts, text_pair),), False
    items = tuple(texts)
    if text_pair is not None:
        return _pairs(items, text_pair), True
    return (items if set(map(type, items)) <= {str, bytes} else tuple(map(_row, items))), True


def _words(words: Any) -> tuple[Any, ...]:
    if isinstance(words, _TEXT_TYPES):
        raise TypeError("with is_split_into_words, each text is a list of words")
    return tuple(words)


def _is_nested(items: tuple[Any, ...]) -> bool:
    return len(items) > 0 and not isinstance(items[0], _TEXT_TYPES) and hasattr(items[0], "__iter__")


def _rows_of_words(texts: Any, text_pair: Any) -> tuple[tuple[Any, ...], bool]:
    items = _words(texts)
    if not _is_nested(items):
        return ((items,) if text_pair is None else (items, _words(text_pair)),), False
    items = tuple(map(_words, items))
    if text_pair is not None:
        return _pairs(items, map(_words, _words(text_pair))), True
    return tuple(tuple(map(_words, _row(item))) if _is_nested(item) else (item,) for item in items), True


def input_rows(texts: Any, text_pair: Any, has_words: bool) -> tuple[tuple[Any, ...], bool]:
    return (_rows_of_words if has_words else _rows_of_texts)(texts, text_pair)


class Inputs(TokenizerBase):
    def _input_defaults(self) -> _Defaults:
        defaults = _Defaults(ctypes.sizeof(_Defaults))
        call(_get_input_defaults, self._handle, ctypes.byref(defaults))
        return defaults

    def __call__(
        self,
        texts: _hints.Texts,
        text_pair: _hints.Texts | None = None,
        padding: bool | str = False,
        truncation: bool | str | None = False,
        max_length: int | None = None,
        *,
        add_special_tokens: bool = True,
        parse_special: bool | None = None,
        padding_side: str | None = None,
        truncation_side: str | None = None,
        pad_to_multiple_of: int | None = None,
        pad_id: int | None = None,
        is_split_into_words: bool = False,
        stride: int = 0,
        return_tensors: _hints.TensorKind | None = None,
        return_token_type_ids: bool | None = None,
        return_attention_mask: bool | None = None,
        return_special_tokens_mask: bool = False,
        return_offsets_mapping: bool = False,
        return_overflowing_tokens: bool = False,
        return_length: bool = False,
        as_fast: bool | None = None,
        threads: int | None = None,
    ) -> _hints.Any:
        """The inputs of a model: lists for one text, lists of lists for several, or tensors.

        As in transformers, special tokens are added and parsed by default; pass parse_special=False for text
        from strangers. An option left at None follows the source's config. `as_fast` chooses whom to follow
        where transformers' fast and slow classes differ: by default the fast with offsets, words or overflow.
        """
        defaults = self._input_defaults()
        pads_to = _choice("padding", padding, _PADDINGS)
        max_length = _length("max_length", max_length) or defaults.max_length
        tells_origins = return_offsets_mapping or is_split_into_words or return_overflowing_tokens
        is_plain_dict = not tells_origins and as_fast is None and return_tensors is None
        if as_fast is None:
            as_fast = tells_origins
        each = InputOptions(
            ctypes.sizeof(InputOptions),
            max_length,
            pad_to=max_length if pads_to == "max_length" else 0,
            truncation=_choice("truncation", truncation or False, _TRUNCATIONS),
            truncation_side=_choice("truncation_side", truncation_side, _SIDES),
            padding_side=_choice("padding_side", padding_side, _SIDES),
        )
        if pad_id is not None:
            each.pad_id = ctypes.pointer(ctypes.c_int32(_length("pad_id", pad_id, least=0)))
        options = BatchOptions(
            ctypes.sizeof(BatchOptions),
            ctypes.pointer(each),
            pad_to_multiple_of=_length("pad_to_multiple_of", pad_to_multiple_of),
            stride=_length("stride", stride, least=0),
            pads_to_longest=pads_to == "longest",
            keeps_overflow=return_overflowing_tokens,
            has_words=is_split_into_words,
            as_fast=as_fast,
        )
        flags = encode_flags(
            add_special_tokens, defaults.parses_special if parse_special is None else parse_special
        )
        if return_token_type_ids is None:
            return_token_type_ids = defaults.takes_type_ids
        if return_attention_mask is None:
            return_attention_mask = defaults.takes_attention_mask
        is_wanted = {
            "input_ids": True,
            "token_type_ids": return_token_type_ids,
            "attention_mask": return_attention_mask,
            "special_tokens_mask": return_special_tokens_mask,
            "offset_mapping": return_offsets_mapping,
            "length": return_length,
            "overflow_to_sample_mapping": return_overflowing_tokens,
        }
        tensor_kind = _choice("return_tensors", return_tensors, _TENSOR_KINDS)
        rows, is_batch = input_rows(texts, text_pair, is_split_into_words)

        batch = InputBatch(self, rows, flags, options, thread_count(threads))
        columns = batch.columns([name for name in is_wanted if is_wanted[name]], tensor_kind)
        if not (is_batch or tensor_kind or return_overflowing_tokens):
            columns = {name: value if name == "length" else value[0] for name, value in columns.items()}
        return columns if is_plain_dict else ModelInput(columns, batch.column)
