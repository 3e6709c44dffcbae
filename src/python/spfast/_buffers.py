"""Memory that Python owns and C fills."""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import sys
from collections.abc import Iterator
from typing import Any

_LARGE = 1 << 21
_HUGE_PAGE = 1 << 21
_MADV_HUGEPAGE = 14  # not in every build of the mmap module


def new_buffer(size: int) -> memoryview:
    """At least `size` bytes. The part of a large buffer that is never written costs no memory."""
    if size < _LARGE:
        return memoryview(bytearray(max(size, 8)))
    if sys.platform == "linux":
        # Huge pages spare a fault for each 4 KB written. A kernel may have none.
        pages = mmap.mmap(-1, size + 2 * _HUGE_PAGE, flags=mmap.MAP_PRIVATE)
        with contextlib.suppress(OSError):
            pages.madvise(_MADV_HUGEPAGE)
        start = -address_of(pages) % _HUGE_PAGE
        return memoryview(pages)[start : start + size]
    return memoryview(mmap.mmap(-1, size))


def address_of(buffer: Any) -> int:
    """The address of a writable buffer that is not empty. The caller keeps it alive."""
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


@contextlib.contextmanager
def borrowed(data: Any) -> Iterator[tuple[int | None, int]]:
    """The address and size of any buffer. ctypes would copy a read-only one, such as a mapped model."""
    if not memoryview(data).c_contiguous:
        data = memoryview(data).tobytes()
    fields = (ctypes.c_void_p * 11)()  # a Py_buffer, which starts with the address, the owner and the size
    ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(data), fields, 0)
    try:
        yield fields[0], fields[2] or 0
    finally:
        ctypes.pythonapi.PyBuffer_Release(fields)
