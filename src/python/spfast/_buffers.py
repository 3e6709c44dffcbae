"""Memory that Python owns and C fills."""

from __future__ import annotations

import ctypes
import sys

from ._errors import OutOfMemoryError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LARGE = 1 << 21
_HUGE_PAGE = 1 << 21
_MADV_HUGEPAGE = 14  # not in every build of the mmap module


def new_buffer(size: int) -> memoryview:
    """At least `size` bytes, all zero. The part of a large buffer that is never written costs no memory."""
    try:
        return memoryview(bytearray(max(size, 8))) if size < _LARGE else _map(size)
    except (MemoryError, OSError, OverflowError):
        raise OutOfMemoryError(f"out of memory for a result of {size} bytes") from None


def _map(size: int) -> memoryview:
    import mmap
    from contextlib import suppress

    if sys.platform == "linux":
        # Huge pages spare a fault for each 4 KB written. A kernel may have none.
        pages = mmap.mmap(-1, size + 2 * _HUGE_PAGE, flags=mmap.MAP_PRIVATE)
        with suppress(OSError):
            pages.madvise(_MADV_HUGEPAGE)
        start = -address_of(pages) % _HUGE_PAGE
        return memoryview(pages)[start : start + size]
    return memoryview(mmap.mmap(-1, size))


def address_of(buffer: Any) -> int:
    """The address of a writable buffer that is not empty. The caller keeps it alive."""
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


class Borrowed:
    """Gives the address and size of any buffer. ctypes would copy a read-only one, such as a mapped model."""

    def __init__(self, data: Any) -> None:
        self._data = data if memoryview(data).c_contiguous else memoryview(data).tobytes()
        self._fields = (ctypes.c_void_p * 11)()  # a Py_buffer, which starts with the address, owner and size

    def __enter__(self) -> tuple[int | None, int]:
        # Indexing gives a function of our own. The attribute is shared, and any library may set its argtypes.
        ctypes.pythonapi["PyObject_GetBuffer"](ctypes.py_object(self._data), self._fields, 0)
        return self._fields[0], self._fields[2] or 0

    def __exit__(self, *_exception: object) -> None:
        ctypes.pythonapi["PyBuffer_Release"](self._fields)
        self._data = None
