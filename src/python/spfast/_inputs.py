"""Model input as transformers gives it, offsets, pieces and the description."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Iterable, Sequence
from typing import Any, Union

from ._base import TokenizerBase
from ._errors import InvalidError
from ._native import (
    SHORT_BUFFER,
    AnyText,
    Failure,
    Flags,
    Pointer,
    Size,
    Status,
    Text,
    bind,
    call,
    characters_before,
    encode_flags,
    to_bytes,
)

_Texts = Union[AnyText, Iterable[Union[AnyText, Sequence[AnyText]]]]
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
_PAD_ROLE = 3


class _Input(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("size", Size))


class _Options(ctypes.Structure):
    _fields_ = (
        ("struct_size", Size),
        ("max_length", Size),
        ("pad_to", Size),
        ("truncation", ctypes.c_int),
        ("truncation_side", ctypes.c_int),
        ("padding_side", ctypes.c_int),
    )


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


_TRACE = (Pointer, ctypes.c_char_p, Size, Flags, Pointer, Pointer, Size, Pointer, Pointer)
_encode_offsets = bind("encode_offsets", Status, *_TRACE)
_encode_pieces = bind("encode_pieces", Status, *_TRACE)
_encode_input = bind("encode_input", Status, *[Pointer] * 3, Flags, *[Pointer] * 4, Size, Pointer, Pointer)
_get_input_defaults = bind("get_input_defaults", Status, Pointer, Pointer, Pointer)
_special_id = bind("special_id", ctypes.c_int32, Pointer, ctypes.c_int)
_describe = bind("describe", Status, Pointer, ctypes.c_bool, Pointer, Size, Pointer, Pointer)


def _choice(name: str, value: Any, choices: dict[Any, Any]) -> Any:
    if not isinstance(value, (str, bool, type(None))) or value not in choices:
        raise InvalidError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return choices[value]


def _filled(function: Any, before: tuple[Any, ...], types: tuple[Any, ...], capacity: int) -> tuple[int, Any]:
    """Calls a function that fills an array of each type, or skips it for None, until they are long enough."""
    count, failure = Size(capacity), Failure()
    status = SHORT_BUFFER
    while status == SHORT_BUFFER:
        capacity = count.value
        arrays = [item and (item * capacity)() for item in types]
        status = function(*before, *arrays, capacity, ctypes.byref(count), ctypes.byref(failure))
    failure.check(status)
    return count.value, arrays


def _rows(texts: _Texts, text_pair: _Texts | None) -> list[Sequence[Any]]:
    """Each input of a call, as one text or two."""
    if isinstance(texts, _TEXT_TYPES):
        return [(texts,) if text_pair is None else (texts, text_pair)]
    if text_pair is None:
        rows = [text if isinstance(text, (tuple, list)) else (text,) for text in texts]
        if any(len(row) not in (1, 2) for row in rows):
            raise InvalidError("each input must be a text or a pair of texts")
        return list(rows)
    if isinstance(text_pair, _TEXT_TYPES):
        raise TypeError("text_pair must be a list when texts is one")
    firsts, seconds = list(texts), list(text_pair)
    if len(firsts) != len(seconds):
        raise InvalidError(f"there are {len(firsts)} texts but {len(seconds)} in text_pair")
    return list(zip(firsts, seconds))


def _encode_row(
    encoder: Any, row: Sequence[Any], flags: int, options: _Options
) -> tuple[list[int], list[int]]:
    texts = [_Input(data, len(data)) for data in map(to_bytes, row)]
    second = ctypes.byref(texts[1]) if len(texts) == 2 else None
    before = (encoder, ctypes.byref(texts[0]), second, flags, ctypes.byref(options))
    capacity = sum(text.size for text in texts) + 16
    if options.truncation and options.max_length:
        capacity = min(capacity, options.max_length)
    count, (ids, types, _) = _filled(_encode_input, before, (ctypes.c_int32, ctypes.c_int32, None), capacity)
    return ids[:count], types[:count]


def _padded(rows: Iterable[list[int]], length: int, value: int, on_left: bool) -> list[list[int]]:
    if on_left:
        return [[value] * (length - len(row)) + row for row in rows]
    return [row + [value] * (length - len(row)) for row in rows]


class Inputs(TokenizerBase):
    def __call__(
        self,
        texts: _Texts,
        text_pair: _Texts | None = None,
        padding: bool | str = False,
        truncation: bool | str | None = False,
        max_length: int | None = None,
        *,
        add_special_tokens: bool = True,
        parse_special: bool | None = None,
        padding_side: str | None = None,
        truncation_side: str | None = None,
        pad_to_multiple_of: int | None = None,
        return_token_type_ids: bool | None = None,
        return_attention_mask: bool | None = None,
    ) -> dict[str, Any]:
        """The inputs of a model: lists for one text, lists of lists for several.

        As in transformers, special tokens are added and parsed by default; pass parse_special=False for text
        from strangers. An option left at None follows the source's config.
        """
        for name, value in ("max_length", max_length), ("pad_to_multiple_of", pad_to_multiple_of):
            if value is not None and not 0 < value < 2**31:
                raise InvalidError(f"{name} must be from 1 to {2**31 - 1}, not {value}")
        defaults = _Defaults(ctypes.sizeof(_Defaults))
        call(_get_input_defaults, self._handle, ctypes.byref(defaults))
        pads_to = _choice("padding", padding, _PADDINGS)
        on_left = (_choice("padding_side", padding_side, _SIDES) or defaults.padding_side) == _SIDES["left"]
        pad_id = _special_id(self._handle, _PAD_ROLE)
        if pads_to and pad_id < 0:
            raise InvalidError(
                "this tokenizer has no padding token; choose one with the load option pad_token"
            )
        options = _Options(
            ctypes.sizeof(_Options),
            max_length or defaults.max_length,
            truncation=_choice("truncation", truncation or False, _TRUNCATIONS),
            truncation_side=_choice("truncation_side", truncation_side, _SIDES),
        )
        flags = encode_flags(
            add_special_tokens, defaults.parses_special if parse_special is None else parse_special
        )
        with self._encoder() as encoder:
            rows = [_encode_row(encoder, row, flags, options) for row in _rows(texts, text_pair)]

        length = (max_length or defaults.max_length) if pads_to == "max_length" else 0
        if pads_to == "longest":
            length = max((len(ids) for ids, _ in rows), default=0)
        length += -length % (pad_to_multiple_of or 1)
        result = {"input_ids": _padded((ids for ids, _ in rows), length, pad_id, on_left)}
        if defaults.takes_type_ids if return_token_type_ids is None else return_token_type_ids:
            result["token_type_ids"] = _padded(
                (types for _, types in rows), length, defaults.pad_type_id, on_left
            )
        if defaults.takes_attention_mask if return_attention_mask is None else return_attention_mask:
            result["attention_mask"] = _padded(([1] * len(ids) for ids, _ in rows), length, 0, on_left)
        return {key: value[0] for key, value in result.items()} if isinstance(texts, _TEXT_TYPES) else result

    def encode_with_offsets(
        self, text: AnyText, add_special_tokens: bool = False, parse_special: bool = False
    ) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids, and the (start, end) of each in the text: in characters for str, in bytes for bytes."""
        data, flags = to_bytes(text), encode_flags(add_special_tokens, parse_special)
        with self._encoder() as encoder:
            count, (ids, spans) = _filled(
                _encode_offsets, (encoder, data, len(data), flags), (ctypes.c_int32, Size * 2), len(data) + 16
            )
        ends: list[int] = (Size * (count * 2)).from_buffer(spans)[:]
        if isinstance(text, str) and len(text) != len(data):
            position = characters_before(data)
            ends = [position[end] for end in ends]
        return ids[:count], list(zip(ends[::2], ends[1::2]))

    def encode_pieces(
        self, text: AnyText, add_special_tokens: bool = False, parse_special: bool = False
    ) -> list[str]:
        """The spelling of each token; for unknown text, the normalized text itself."""
        data, flags = to_bytes(text), encode_flags(add_special_tokens, parse_special)
        with self._encoder() as encoder:
            count, (_, pieces) = _filled(
                _encode_pieces, (encoder, data, len(data), flags), (ctypes.c_int32, Text), len(data) + 16
            )
            return [piece.copy().decode(errors="replace") for piece in pieces[:count]]

    def describe(self) -> dict[str, Any]:
        """What `spfast inspect --json` prints: sizes, special ids, family, templates and warnings."""
        size, (text,) = _filled(_describe, (self._handle, True), (ctypes.c_char,), 1 << 16)
        report: dict[str, Any] = json.loads(text[:size])
        return report
