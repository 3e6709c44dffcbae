"""What every call into the C library shares: types, flags and errors."""

from __future__ import annotations

import ctypes
import os
import sys
import weakref
from itertools import accumulate

from . import _errors
from ._buffers import address_of, new_buffer
from ._library import library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

if sys.version_info >= (3, 10):
    AnyText = str | bytes
    AnyPath = str | os.PathLike[str]
else:
    from typing import Union

    AnyText = Union[str, bytes]
    AnyPath = Union[str, os.PathLike[str]]

ADD_SPECIAL, PARSE_SPECIAL, CONTINUATION, KEEP_SPECIAL = 1, 2, 4, 8
SHORT_BUFFER = 9

STARTS_CHARACTER = bytes(byte & 0xC0 != 0x80 for byte in range(256))

_EXCEPTIONS: dict[int, type[_errors.Error]] = {
    1: _errors.InvalidError,
    2: _errors.OutOfMemoryError,
    3: _errors.NotFoundError,
    4: _errors.FileError,
    5: _errors.ExistsError,
    6: _errors.InvalidError,
    7: _errors.UnsupportedError,
    8: _errors.LimitError,
    10: _errors.IdError,
    11: _errors.InexactError,
}


def fail(status: int, message: str) -> NoReturn:
    raise _EXCEPTIONS.get(status, _errors.Error)(message)


class Text(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_size_t))

    def copy(self) -> bytes:
        return ctypes.string_at(self.data, self.size) if self.size else b""


class Failure(ctypes.Structure):
    _fields_ = (("status", ctypes.c_int), ("message", ctypes.c_char * 1020))

    def check(self, status: int) -> None:
        """Raises what the call that returned `status` wrote here."""
        if status:
            fail(status, self.message.decode())


Pointer, Size, Flags, Status = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_uint32, ctypes.c_int


def bind(name: str, result: Any, *arguments: Any) -> Any:
    """The C function spfast_NAME."""
    function = library[f"spfast_{name}"]
    function.restype = result
    function.argtypes = arguments
    return function


def call(function: Any, *arguments: Any) -> None:
    """Calls a function whose last argument is the error, and raises that."""
    failure = Failure()
    failure.check(function(*arguments, ctypes.byref(failure)))


def read_bytes(function: Any, *arguments: Any, capacity: int) -> bytes:
    """Calls a function whose last arguments are a buffer, its capacity, the size and the error."""
    size, failure = Size(capacity), Failure()
    while True:
        room = new_buffer(size.value)
        status = function(*arguments, address_of(room), len(room), ctypes.byref(size), ctypes.byref(failure))
        if status != SHORT_BUFFER:
            failure.check(status)
            return room[: size.value].tobytes()


def lines(function: Any, *arguments: Any) -> list[str]:
    """All results of a function that takes an index and gives NULL past the last."""
    found: list[str] = []
    while (line := function(*arguments, len(found))) is not None:
        found.append(line.decode())
    return found


def to_bytes(text: AnyText, index: int | None = None) -> bytes:
    """`index` is its place in a batch, for errors."""
    if isinstance(text, (bytes, bytearray, memoryview)):
        return bytes(text)
    name = "the text" if index is None else f"the text at index {index}"
    if not isinstance(text, str):
        raise TypeError(f"{name} must be str or bytes, not {type(text).__name__}")
    try:
        return str.encode(text)
    except UnicodeEncodeError as error:
        raise _errors.InvalidError(
            f"{name} has a lone surrogate at index {error.start}; pass the original bytes instead"
        ) from None


def text_array(texts: list[bytes]) -> ctypes.Array[ctypes.c_char_p]:
    """An array of spfast_text that points into `texts`."""
    fields = (ctypes.c_char_p * (2 * len(texts)))()
    fields[::2] = texts  # type: ignore[assignment]
    (Size * len(fields)).from_buffer(fields)[1::2] = list(map(len, texts))
    return fields


def characters_before(data: bytes) -> list[int]:
    """For each place in UTF-8 text, its end included, the number of characters that start before it."""
    return [0, *accumulate(data.translate(STARTS_CHARACTER))]


def to_c_string(value: AnyPath) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise _errors.InvalidError(f"{value!r} holds a NUL character")
    return encoded


def encode_flags(add_special_tokens: bool, parse_special: bool, continuation: bool = False) -> int:
    return (
        (ADD_SPECIAL if add_special_tokens else 0)
        | (PARSE_SPECIAL if parse_special else 0)
        | (CONTINUATION if continuation else 0)
    )


class Handle:
    """Owns one C object. It holds its parent, which is therefore freed later, in a cycle too."""

    def __init__(self, pointer: ctypes.c_void_p, free: Any, parent: Handle | None = None) -> None:
        self._as_parameter_ = pointer
        # Unlike __del__, a finalizer keeps the parent out of the garbage until it has run.
        weakref.finalize(self, _release, free, pointer, parent).atexit = False


def _release(free: Any, pointer: ctypes.c_void_p, _parent: Handle | None) -> None:
    free(pointer)
