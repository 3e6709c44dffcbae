"""Connects the library's binding (src/cpython) to this interpreter.

The binding reads texts and builds lists in C. It handles what is common, and calls the helpers here for the
rest.
"""

from __future__ import annotations

import ctypes

from . import _errors
from ._buffers import address_of, new_buffer
from ._native import Handle, Pointer, Size, bind, fail, to_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The form of a result, as a sum. One list comes by itself, and several in a tuple, in this order.
IDS, PIECES, OFFSETS = 1, 2, 4


def _pack_ids(ids: Any) -> bytes:
    """Any iterable of integers, as int32."""
    import operator
    from array import array

    if isinstance(ids, (str, bytes)):
        raise TypeError(f"ids are integers, not {type(ids).__name__}")
    if getattr(ids, "ndim", 1) > 1:
        raise TypeError(f"ids have one dimension, not {ids.ndim}; use decode_batch for several sequences")
    try:
        view = memoryview(ids)
        if view.format == "i" and view.ndim == 1:
            return view.tobytes()
    except (TypeError, ValueError):  # it lends no memory, as a torch tensor does not
        pass
    numbers = list(ids.tolist() if hasattr(ids, "tolist") else ids)
    try:
        return array("i", numbers).tobytes()
    except OverflowError:
        bad = next(id for id in map(operator.index, numbers) if not 0 <= id < 2**31)
        raise _errors.IdError(f"the id {bad} is out of range") from None


def _allocate(size: int) -> tuple[memoryview, int]:
    buffer = new_buffer(size)
    return buffer, address_of(buffer)


_HELPERS = (None, True, str.isascii, fail, to_bytes, _pack_ids, _allocate)  # in the order of spf_helper

_Object = ctypes.py_object


class _Entry(ctypes.Structure):
    _fields_ = (
        ("function_names", ctypes.c_char_p),
        ("largest_object_header", Size),
        ("new_type", ctypes.PYFUNCTYPE(_Object, Pointer)),
        ("new_binding", ctypes.PYFUNCTYPE(_Object, Pointer, _Object, _Object, _Object, Pointer, Pointer)),
    )


def _find_functions(entry: _Entry) -> ctypes.Array[ctypes.c_void_p]:
    if not hasattr(ctypes, "pythonapi") or object.__basicsize__ > entry.largest_object_header:
        raise ImportError("spfast needs CPython, whose C API it calls through ctypes", name="spfast")
    names = entry.function_names.decode().split()
    addresses = (ctypes.addressof(ctypes.c_char.in_dll(ctypes.pythonapi, name)) for name in names)
    return (Pointer * len(names))(*addresses)


_address = bind("python_binding", Pointer)()
if not _address:
    raise ImportError("this library is the core build of spfast; Python needs the full one")
_entry = _Entry.from_address(_address)
_functions = _find_functions(_entry)
_type = _entry.new_type(_functions)


def new_binding(tokenizer: Handle, encoder: ctypes.c_void_p | None = None) -> Any:
    """Its methods are listed in binding.c. The caller keeps the encoder alive."""
    return _entry.new_binding(_functions, _type, _HELPERS, tokenizer, tokenizer, encoder)
