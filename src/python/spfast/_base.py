"""The C tokenizer, and the encoders that threads borrow from it."""

from __future__ import annotations

import ctypes

from ._binding import new_binding
from ._buffers import address_of, new_buffer
from ._errors import InvalidError
from ._native import Handle, Pointer, Size, Status, bind, call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from ._native import AnyText

_encoder_new = bind("encoder_new", Status, Pointer, Pointer, Pointer, Pointer)
_encoder_free = bind("encoder_free", None, Pointer)
_default_threads = bind("default_threads", Size)


class _EncoderOptions(ctypes.Structure):
    _fields_ = (("struct_size", Size), ("cache_bytes", Size), ("threads", Size))


class Encoder(Handle):
    """A C encoder and its binding."""

    def __init__(self, tokenizer: Handle, cache_bytes: int) -> None:
        pointer = Pointer()
        options = _EncoderOptions(ctypes.sizeof(_EncoderOptions), cache_bytes, 1)
        call(_encoder_new, tokenizer, ctypes.byref(options), ctypes.byref(pointer))
        super().__init__(pointer, _encoder_free, tokenizer)
        self.binding = new_binding(tokenizer, pointer)


def thread_count(threads: int | None) -> int:
    if threads is None:
        return int(_default_threads())
    if not hasattr(threads, "__index__"):
        raise TypeError(f"threads is an integer or None, not {type(threads).__name__}")
    if threads < 1:
        raise InvalidError(f"threads must be at least 1, not {threads}")
    return min(int(threads), 1 << 16)


def with_batch(texts: Iterable[AnyText], encode: Callable[[Any, int], Any]) -> Any:
    """Calls `encode` with the texts as the binding takes them, and their number."""
    if isinstance(texts, (str, bytes)):
        raise TypeError("a batch is a list of texts; use encode for one text")
    if hasattr(texts, "__arrow_c_array__") or hasattr(texts, "__arrow_c_stream__"):
        from . import _arrow

        if not _arrow.is_series_of_objects(texts):
            with _arrow.borrowed_column(texts) as column:
                return encode(column, column[1])
    batch = tuple(texts)
    return encode(batch, len(batch))


class TokenizerBase:
    def __init__(self, handle: Handle | None = None, cache_bytes: int = 0, **_options: object) -> None:
        if not isinstance(handle, Handle):
            raise TypeError("load a tokenizer with Tokenizer.from_file(path) or Tokenizer.from_bytes(data)")
        self._handle = handle
        self._cache_bytes = cache_bytes
        self._binding = new_binding(handle)  # for the calls that need no encoder
        # pop and append are atomic, so this needs no lock that a fork could leave held.
        self._idle_encoders: list[Encoder] = []

    def _take_encoder(self) -> Encoder:
        """The caller appends it to the idle ones when it is done."""
        try:
            return self._idle_encoders.pop()
        except IndexError:
            pass
        return Encoder(self._handle, self._cache_bytes)

    def _text_result(self, text: AnyText, flags: int, sampling: bytes | None, form: int) -> Any:
        idle = self._idle_encoders
        try:
            encoder = idle.pop()  # for a short line, one more Python call would be a tenth of the time
        except IndexError:
            encoder = self._take_encoder()
        try:
            return encoder.binding.encode(text, flags, sampling, form)
        finally:
            idle.append(encoder)

    def _batch_results(
        self, texts: Iterable[AnyText], flags: int, sampling: bytes | None, form: int, threads: int | None
    ) -> list[Any]:
        """A sample comes only as ids."""
        encoder = self._take_encoder()

        def encode(batch: Any, _count: int) -> Any:
            return encoder.binding.encode_batch(batch, flags, sampling, form, thread_count(threads))

        try:
            results: list[Any] = with_batch(texts, encode)
            return results
        finally:
            self._idle_encoders.append(encoder)

    def _flat_results(
        self, texts: Iterable[AnyText], flags: int, sampling: bytes | None, threads: int | None
    ) -> tuple[memoryview, memoryview]:
        encoder = self._take_encoder()

        def encode(batch: Any, count: int) -> Any:
            starts = new_buffer(8 * (count + 1)).cast("q")
            ids = encoder.binding.encode_flat(
                batch, flags, sampling, address_of(starts), thread_count(threads)
            )
            return ids.cast("i")[: starts[-1]], starts

        try:
            arrays: tuple[memoryview, memoryview] = with_batch(texts, encode)
            return arrays
        finally:
            self._idle_encoders.append(encoder)
