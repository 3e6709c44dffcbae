"""An spfast_inputs: texts in, and columns out as lists or tensors."""

from __future__ import annotations

import ctypes

from ._errors import InvalidError
from ._native import Flags, Pointer, Size, Status, bind, call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from ._base import TokenizerBase

# spfast_column, and the binding's two columns of one number for each row.
_COLUMNS = {
    "input_ids": 0,
    "token_type_ids": 1,
    "attention_mask": 2,
    "special_tokens_mask": 3,
    "sequence_ids": 4,
    "word_ids": 5,
    "offset_mapping": 6,
    "overflow_to_sample_mapping": 100,
    "length": 101,
}
_ONE_FOR_EACH_ROW = ("overflow_to_sample_mapping", "length")

_new = bind("inputs_new", Status, Pointer, Flags, Pointer, Pointer, Pointer)
_free = bind("inputs_free", None, Pointer)
_write = bind("inputs_write", Status, Pointer, ctypes.c_int, Size, Size, Pointer, Size, Pointer, Pointer)


class InputOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", Size),
        ("max_length", Size),
        ("pad_to", Size),
        ("truncation", ctypes.c_int),
        ("truncation_side", ctypes.c_int),
        ("padding_side", ctypes.c_int),
        ("pad_id", ctypes.POINTER(ctypes.c_int32)),
    )


class BatchOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", Size),
        ("each", ctypes.POINTER(InputOptions)),
        ("pad_to_multiple_of", Size),
        ("stride", Size),
        ("pads_to_longest", ctypes.c_bool),
        ("keeps_overflow", ctypes.c_bool),
        ("has_words", ctypes.c_bool),
        ("keeps_offsets", ctypes.c_bool),
        ("as_fast", ctypes.c_bool),
        ("reserved", ctypes.c_uint8 * 3),
    )


class InputBatch:
    """What a call was given. Each of `rows` is a text, or a tuple of one or two texts or tuples of words."""

    def __init__(
        self, tokenizer: TokenizerBase, rows: tuple[Any, ...], flags: int, options: BatchOptions, threads: int
    ) -> None:
        self._tokenizer, self._rows, self._flags = tokenizer, rows, flags
        self._options, self._threads = options, threads

    def column(self, name: str) -> list[Any]:
        found: list[Any] = self.columns([name])[name]
        return found

    def columns(self, names: list[str], tensor_kind: str | None = None) -> dict[str, Any]:
        tokenizer, inputs = self._tokenizer, Pointer()
        options = BatchOptions.from_buffer_copy(self._options)
        options.keeps_offsets = "offset_mapping" in names or ("word_ids" in names and not options.has_words)
        encoder = tokenizer._take_encoder()
        try:
            call(_new, tokenizer._handle, self._flags, ctypes.byref(options), ctypes.byref(inputs))
            encoder.binding.add_inputs(inputs.value, self._rows, options.has_words, self._threads)
            if tensor_kind:
                return _as_tensors(encoder.binding, inputs, names, tensor_kind)
            return {name: encoder.binding.input_column(inputs.value, _COLUMNS[name]) for name in names}
        finally:
            _free(inputs)
            tokenizer._idle_encoders.append(encoder)


def _as_tensors(binding: Any, inputs: ctypes.c_void_p, names: Iterable[str], kind: str) -> dict[str, Any]:
    lengths = binding.input_column(inputs.value, _COLUMNS["length"])
    is_ragged = len(set(lengths)) > 1
    if is_ragged and kind == "pt":
        raise InvalidError(
            f"the rows have from {min(lengths)} to {max(lengths)} ids, and a tensor needs one length; "
            "pass padding=True, and truncation=True to bound it"
        )
    shape = (sum(lengths),) if is_ragged else (len(lengths), lengths[0] if lengths else 0)
    tensors = {}
    for name in names:
        if name in _ONE_FOR_EACH_ROW:
            tensors[name] = _from_numbers(kind, binding.input_column(inputs.value, _COLUMNS[name]))
            continue
        tensor, address, capacity = _empty(kind, (*shape, 2) if name == "offset_mapping" else shape)
        call(_write, inputs, _COLUMNS[name], 0, len(lengths), address, capacity, ctypes.byref(Size()))
        tensors[name] = _split(tensor, lengths) if is_ragged else tensor
    return tensors


def _empty(kind: str, shape: tuple[int, ...]) -> tuple[Any, int, int]:
    """An int64 tensor, its address and its count of values."""
    if kind == "np":
        import numpy

        array = numpy.empty(shape, numpy.int64)
        return array, array.ctypes.data, array.size
    import torch

    tensor = torch.empty(shape, dtype=torch.int64, device="cpu")
    return tensor, tensor.data_ptr(), tensor.numel()


def _from_numbers(kind: str, numbers: list[int]) -> Any:
    from array import array

    tensor, address, count = _empty(kind, (len(numbers),))
    ctypes.memmove(address, array("q", numbers).tobytes(), 8 * count)
    return tensor


def _split(values: Any, lengths: list[int]) -> Any:
    """A numpy array of arrays, as transformers gives for rows of several lengths."""
    import numpy

    rows = numpy.empty(len(lengths), object)
    for index, row in enumerate(numpy.split(values, numpy.cumsum(lengths[:-1]))):
        rows[index] = row
    return rows
