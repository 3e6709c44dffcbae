"""Writing a tokenizer as tokenizer.json."""

from __future__ import annotations

import ctypes
import os
import sys
import warnings
from typing import Literal

from . import _errors
from ._base import TokenizerBase
from ._native import AnyPath, Handle, Pointer, Size, Status, Text, bind, call, lines, to_c_string

Style = Literal["exact", "standard"]

_STYLES = {"exact": 0, "standard": 1}


class _Options(ctypes.Structure):
    _fields_ = (("struct_size", Size), ("style", ctypes.c_int), ("strict", ctypes.c_bool))


_convert = bind("convert", Status, Pointer, Pointer, Pointer, Pointer)
_free = bind("conversion_free", None, Pointer)
_json = bind("conversion_json", Text, Pointer)
_warning = bind("conversion_warning", ctypes.c_char_p, Pointer, Size)
_save = bind("conversion_save", Status, Pointer, ctypes.c_char_p, ctypes.c_bool, Pointer)


def _text_of(conversion: Handle) -> bytes:
    text: Text = _json(conversion)
    return text.copy()


def _warn(conversion: Handle) -> None:
    for line in lines(_warning, conversion):
        warnings.warn(line, _errors.SpfastWarning, stacklevel=3)


class Conversions(TokenizerBase):
    def to_json(self, *, style: Style = "exact", strict: bool = False) -> str:
        """The tokenizer.json.

        Each cause of ids that would differ in `tokenizers` gives a SpfastWarning or, with `strict`, an
        InexactError. The "standard" style has the conventional shape, for readers that match it.
        """
        conversion = self._convert(style, strict)
        _warn(conversion)
        return _text_of(conversion).decode()

    def save(
        self, out: AnyPath, force: bool = False, *, style: Style = "exact", strict: bool = False
    ) -> None:
        """Writes what `to_json` gives.

        A name ending in ".json" gets that one file, "-" is standard output, and any other name is a folder
        that AutoTokenizer loads. Nothing is overwritten without `force`.
        """
        path = to_c_string(out)
        conversion = self._convert(style, strict)
        _warn(conversion)
        if os.fspath(out) != "-":
            call(_save, conversion, path, force)
        elif hasattr(sys.stdout, "buffer"):
            sys.stdout.flush()
            sys.stdout.buffer.write(_text_of(conversion))
            sys.stdout.buffer.flush()
        else:  # a notebook, or redirect_stdout
            sys.stdout.write(_text_of(conversion).decode())

    def _json_bytes(self) -> bytes:
        """The file that loads back as this tokenizer, with no warnings."""
        return _text_of(self._convert("exact", False))

    def _convert(self, style: str, strict: bool) -> Handle:
        if style not in _STYLES:
            raise _errors.InvalidError(f"style must be 'exact' or 'standard', not {style!r}")
        options, pointer = _Options(ctypes.sizeof(_Options), _STYLES[style], strict), Pointer()
        call(_convert, self._handle, ctypes.byref(options), ctypes.byref(pointer))
        return Handle(pointer, _free, self._handle)
