"""The C tokenizer, and the encoders that threads borrow from it."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

from ._native import Failure, Handle, Pointer, Size, Status, bind, call

PROMPT_CAPACITY = 4096

_encoder_new = bind("encoder_new", Status, Pointer, Pointer, Pointer, Pointer)
_encoder_free = bind("encoder_free", None, Pointer)
_set_threads = bind("encoder_set_threads", None, Pointer, Size)


class _EncoderOptions(ctypes.Structure):
    _fields_ = (("struct_size", Size), ("cache_bytes", Size), ("threads", Size))


class Encoder(Handle):
    """A C encoder, with the arguments of a short call made in advance."""

    def __init__(self, tokenizer: Handle, cache_bytes: int) -> None:
        pointer = Pointer()
        options = _EncoderOptions(ctypes.sizeof(_EncoderOptions), cache_bytes, 1)
        call(_encoder_new, tokenizer, ctypes.byref(options), ctypes.byref(pointer))
        super().__init__(pointer, _encoder_free, tokenizer)
        ids, count = (ctypes.c_int32 * PROMPT_CAPACITY)(), Size()
        self.failure = Failure()
        self.prompt = (
            Pointer.from_param(pointer.value),
            ctypes.byref(ids),
            _by_value(PROMPT_CAPACITY),
            ctypes.byref(count),
            ctypes.byref(self.failure),
            memoryview(ids).cast("B").cast("i"),
            count,
        )


def _by_value(size: int) -> object:
    """A size_t argument that needs no conversion at each call."""
    return Pointer.from_param(size)


PROMPT_SIZES = tuple(_by_value(size) for size in range(PROMPT_CAPACITY))


class TokenizerBase:
    def __init__(self, handle: Handle, cache_bytes: int) -> None:
        self._handle = handle
        self._cache_bytes = cache_bytes
        # pop and append are atomic, so this needs no lock that a fork could leave held.
        self._idle_encoders: list[Encoder] = []

    def _take_encoder(self) -> Encoder:
        try:
            return self._idle_encoders.pop()
        except IndexError:
            return Encoder(self._handle, self._cache_bytes)

    @contextmanager
    def _encoder(self, threads: int = 1) -> Iterator[Encoder]:
        encoder = self._take_encoder()
        try:
            _set_threads(encoder, threads)
            yield encoder
        finally:
            _set_threads(encoder, 1)
            self._idle_encoders.append(encoder)
