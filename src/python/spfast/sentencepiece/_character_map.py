"""Turns rules into a precompiled character map, and back."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from functools import cache
from typing import Any

from .._errors import Error, InvalidError
from .._native import (
    AnyPath,
    AnyText,
    Pointer,
    Size,
    Status,
    bind,
    read_bytes,
    text_array,
    to_bytes,
    to_c_string,
)
from ._model import Model, read_file, translated

_FIRST_CAPACITY = 1 << 20  # holds each of the named maps

_RESULT = (Pointer, Size, Pointer, Pointer)
_compile_rules = bind("compile_rules", Status, Pointer, Size, Pointer, *_RESULT)
_compile_rule_table = bind("compile_rule_table", Status, ctypes.c_char_p, Size, Pointer, *_RESULT)
_compile_named_rules = bind("compile_named_rules", Status, ctypes.c_char_p, Pointer, *_RESULT)
_list_rules = bind("list_rules", Status, Pointer, *_RESULT)


def _result_of(function: Any, *arguments: Any) -> bytes:
    try:
        return read_bytes(function, *arguments, capacity=_FIRST_CAPACITY)
    except InvalidError as error:
        raise ValueError(str(error)) from None
    except Error as error:
        raise translated(error) from None


def compile_rules(rules: Iterable[tuple[AnyText, AnyText]]) -> bytes:
    texts = [to_bytes(text) for source, result in rules for text in (source, result)]
    return _result_of(_compile_rules, text_array(texts), len(texts) // 2, None)


def compile_rule_file(path: AnyPath) -> bytes:
    table = read_file(path)
    try:
        return _result_of(_compile_rule_table, table, len(table), None)
    except ValueError as error:
        raise RuntimeError(f"{path}: {error}") from None


@cache
def compile_named_rules(name: str) -> bytes:
    return _result_of(_compile_named_rules, to_c_string(name), None)


def list_rules(model: Model) -> list[tuple[str, str]]:
    texts = _result_of(_list_rules, model.tokenizer._handle).decode(errors="replace").split("\0")
    return sorted(zip(texts[::2], texts[1::2]))
