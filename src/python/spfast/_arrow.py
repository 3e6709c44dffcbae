"""Columns of text from any library that has the Arrow PyCapsule interface, such as pyarrow and polars."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from . import _errors
from ._buffers import address_of, new_buffer
from ._native import Pointer, Size, Status, Text, bind, call

_arrow_texts = bind("arrow_texts", Status, Pointer, Pointer, Size, Pointer, Size, Pointer, Pointer)
_capsule_pointer = ctypes.PYFUNCTYPE(Pointer, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)

_Release = ctypes.CFUNCTYPE(None, Pointer)
_Get = ctypes.CFUNCTYPE(ctypes.c_int, Pointer, Pointer)


class _Schema(ctypes.Structure):
    _fields_ = (
        ("format", ctypes.c_char_p),
        ("name", Pointer),
        ("metadata", Pointer),
        ("flags", ctypes.c_int64),
        ("n_children", ctypes.c_int64),
        ("children", Pointer),
        ("dictionary", Pointer),
        ("release", _Release),
        ("private_data", Pointer),
    )


class _Array(ctypes.Structure):
    _fields_ = (
        ("length", ctypes.c_int64),
        ("null_count", ctypes.c_int64),
        ("offset", ctypes.c_int64),
        ("n_buffers", ctypes.c_int64),
        ("n_children", ctypes.c_int64),
        ("buffers", Pointer),
        ("children", Pointer),
        ("dictionary", Pointer),
        ("release", _Release),
        ("private_data", Pointer),
    )


class _Stream(ctypes.Structure):
    _fields_ = (
        ("get_schema", _Get),
        ("get_next", _Get),
        ("get_last_error", ctypes.CFUNCTYPE(ctypes.c_char_p, Pointer)),
        ("release", _Release),
        ("private_data", Pointer),
    )


def _release(struct: Any, _capsule: object = None) -> None:
    """A capsule owns the memory of its struct, so it is kept until now."""
    if struct.release:
        struct.release(ctypes.byref(struct))


def _open_capsule(kind: Any, capsule: object, name: bytes, releases: ExitStack) -> Any:
    struct = kind.from_address(_capsule_pointer(capsule, name))
    if not struct.release:
        raise _errors.InvalidError("the Arrow data has been consumed already")
    releases.callback(_release, struct, capsule)
    return struct


def _take_from(stream: _Stream, get: Any, struct: Any, releases: ExitStack) -> Any:
    releases.callback(_release, struct)
    if code := get(ctypes.byref(stream), ctypes.byref(struct)):
        message = stream.get_last_error(ctypes.byref(stream)) or b"error %d" % code
        raise _errors.InvalidError(f"the Arrow stream failed: {message.decode(errors='replace')}")
    return struct


def _take_chunks(source: Any, releases: ExitStack) -> tuple[_Schema, list[_Array]]:
    if hasattr(source, "__arrow_c_array__"):
        schema_capsule, array_capsule = source.__arrow_c_array__()
        schema = _open_capsule(_Schema, schema_capsule, b"arrow_schema", releases)
        return schema, [_open_capsule(_Array, array_capsule, b"arrow_array", releases)]
    stream = _open_capsule(_Stream, source.__arrow_c_stream__(), b"arrow_array_stream", releases)
    schema = _take_from(stream, stream.get_schema, _Schema(), releases)
    _find_texts(schema, [])  # refuses a wrong type before the stream is read
    chunks = []
    while (chunk := _take_from(stream, stream.get_next, _Array(), releases)).release:
        chunks.append(chunk)
    return schema, chunks


def _find_texts(schema: _Schema, chunks: list[_Array]) -> tuple[memoryview, int]:
    """An array of spfast_text, and its length."""
    count = Size(sum(chunk.length for chunk in chunks))
    texts = new_buffer(count.value * ctypes.sizeof(Text))
    pointers = (Pointer * len(chunks))(*map(ctypes.addressof, chunks))
    try:
        call(
            _arrow_texts,
            ctypes.byref(schema),
            pointers,
            len(chunks),
            address_of(texts),
            count,
            ctypes.byref(count),
        )
    except _errors.UnsupportedError as error:
        raise TypeError(str(error)) from None
    return texts, count.value


def is_series_of_objects(source: Any) -> bool:
    """A series of pandas or polars yields its texts, also where it does not hold them as Arrow strings."""
    dtype = getattr(source, "dtype", "")
    is_pythons = getattr(dtype, "storage", None) == "python"
    return is_pythons or str(dtype).lower().startswith(("object", "categor", "dictionary", "enum", "sparse"))


@contextmanager
def borrowed_column(source: Any) -> Iterator[list[int]]:
    """The batch that read_batch in cpython/batches.c takes. The column's memory is given back at the end."""
    with ExitStack() as releases:
        schema, chunks = _take_chunks(source, releases)
        texts, count = _find_texts(schema, chunks)
        yield [address_of(texts), count, schema.format in (b"u", b"U", b"vu")]
