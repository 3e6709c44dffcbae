"""Writing a tokenizer as a tokenizer.json, a folder or a SentencePiece model."""

from __future__ import annotations

import ctypes
import os
import sys
import warnings
from collections.abc import Callable

from . import _errors, _hints
from ._base import TokenizerBase
from ._native import AnyPath, Handle, Pointer, Size, Status, Text, bind, call, lines, to_c_string

_STYLES = {"exact": 0, "standard": 1}
_FORMATS = {None: 0, "json": 1, "folder": 2, "model": 3}


class _Options(ctypes.Structure):
    _fields_ = (
        ("struct_size", Size),
        ("style", ctypes.c_int),
        ("strict", ctypes.c_bool),
        ("format", ctypes.c_int),
        ("reserved", ctypes.c_uint32),
    )


_convert = bind("convert", Status, Pointer, Pointer, Pointer, Pointer)
_convert_file = bind("convert_file", Status, ctypes.c_char_p, Pointer, Pointer, Pointer, Pointer)
_load_warning = bind("conversion_load_warning", ctypes.c_char_p, Pointer, Size)
_free = bind("conversion_free", None, Pointer)
_json = bind("conversion_json", Text, Pointer)
_model = bind("conversion_model", Text, Pointer)
_warning = bind("conversion_warning", ctypes.c_char_p, Pointer, Size)
_save = bind("conversion_save", Status, Pointer, ctypes.c_char_p, ctypes.c_bool, Pointer)


def _bytes_of(conversion: Handle, to: _hints.OptionalFormat = None) -> bytes:
    text: Text = _model(conversion) if to == "model" else _json(conversion)
    return text.copy()


def _print(contents: bytes, to: _hints.OptionalFormat) -> None:
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        sys.stdout.buffer.write(contents)
        sys.stdout.buffer.flush()
    elif to == "model":
        raise _errors.InvalidError("standard output takes only text here; name a file for the model")
    else:  # a notebook, or redirect_stdout
        sys.stdout.write(contents.decode())


def _warn(conversion: Handle, stacklevel: int = 3) -> None:
    for line in lines(_warning, conversion):
        warnings.warn(line, _errors.SpfastWarning, stacklevel=stacklevel)


def _options(style: str, strict: bool, to: _hints.OptionalFormat) -> _Options:
    if style not in _STYLES:
        raise _errors.InvalidError(f"style must be 'exact' or 'standard', not {style!r}")
    if to not in _FORMATS:
        raise _errors.InvalidError(f"to must be 'json', 'folder' or 'model', not {to!r}")
    return _Options(ctypes.sizeof(_Options), _STYLES[style], strict, _FORMATS[to])


def convert_file(
    source: AnyPath, load_options: ctypes.Structure, style: str, strict: bool, to: _hints.Format
) -> Handle:
    """Builds none of the tables that only encoding needs."""
    options, pointer = _options(style, strict, to), Pointer()
    arguments = (ctypes.byref(load_options), ctypes.byref(options), ctypes.byref(pointer))
    call(_convert_file, to_c_string(source), *arguments)
    conversion = Handle(pointer, _free)
    for line in lines(_load_warning, conversion):
        warnings.warn(line, _errors.SpfastWarning, stacklevel=5)
    return conversion


def convert_and_save(
    convert: Callable[[_hints.Format], Handle], out: AnyPath, force: bool, to: _hints.OptionalFormat
) -> None:
    path = to_c_string(out)
    if path == b"-" and to == "folder":
        raise _errors.InvalidError("a folder cannot go to standard output; name it")
    by_name: _hints.Format = "json" if path == b"-" or path.endswith(b".json") else "folder"
    conversion = convert(by_name if to is None else to)
    _warn(conversion, stacklevel=4)
    if to is None and path.endswith((b".model", b".gguf")):
        advice = "pass to='model' for a SentencePiece model, or to='folder' if that is meant"
        warnings.warn(
            f"{os.fspath(out)!r} is written as a folder; {advice}", _errors.SpfastWarning, stacklevel=3
        )
    if path == b"-":
        _print(_bytes_of(conversion, to), to)
    else:
        call(_save, conversion, path, force)


class Conversions(TokenizerBase):
    def to_json(self, *, style: _hints.Style = "exact", strict: bool = False) -> str:
        """The tokenizer.json.

        Each cause of ids that would differ in `tokenizers` gives a SpfastWarning or, with `strict`, an
        InexactError. The "standard" style has the conventional shape, for readers that match it.
        """
        conversion = self._convert(style, strict)
        _warn(conversion)
        return _bytes_of(conversion).decode()

    def to_model(self, *, strict: bool = False) -> bytes:
        """The contents of a SentencePiece .model file.

        Each thing that a model cannot hold gives a SpfastWarning or, with `strict`, an InexactError.
        """
        conversion = self._convert("exact", strict, "model")
        _warn(conversion)
        return _bytes_of(conversion, "model")

    def save(
        self,
        out: AnyPath,
        force: bool = False,
        *,
        style: _hints.Style = "exact",
        strict: bool = False,
        to: _hints.OptionalFormat = None,
    ) -> None:
        """Writes a tokenizer.json, a folder that AutoTokenizer loads, or a model, as `to` says.

        Without `to`, a name ending in ".json" gets that one file, and any other name is a folder. "-" is
        standard output. Nothing is overwritten without `force`.
        """
        convert_and_save(lambda chosen: self._convert(style, strict, chosen), out, force, to)

    def _json_bytes(self) -> bytes:
        """The file that loads back as this tokenizer, with no warnings."""
        return _bytes_of(self._convert("exact", False))

    def _convert(self, style: str, strict: bool, to: _hints.OptionalFormat = None) -> Handle:
        options, pointer = _options(style, strict, to), Pointer()
        call(_convert, self._handle, ctypes.byref(options), ctypes.byref(pointer))
        return Handle(pointer, _free, self._handle)
