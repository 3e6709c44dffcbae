"""The C trainer, which spfast.train and the stand-in's SentencePieceTrainer share."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable, Mapping

from ._native import (
    AnyPath,
    Handle,
    Pointer,
    Size,
    Status,
    Text,
    bind,
    call,
    lines,
    text_array,
    to_bytes,
    to_c_string,
)

PART_SIZE = 1 << 20
_BATCH_SENTENCES = 4096

_new = bind("trainer_new", Status, Pointer, Pointer, Pointer)
_free = bind("trainer_free", None, Pointer)
_add = bind("trainer_add", Status, Pointer, ctypes.c_char_p, Size, ctypes.c_bool, Pointer)
_add_sentences = bind("trainer_add_sentences", Status, Pointer, Pointer, Size, Pointer)
_step = bind("trainer_step", Status, Pointer, Pointer, Pointer)
_model = bind("trainer_model", Text, Pointer)
_save = bind("trainer_save", Status, Pointer, ctypes.c_char_p, ctypes.c_bool, Pointer)
_warning = bind("trainer_warning", ctypes.c_char_p, Pointer, Size)


class _Options(ctypes.Structure):
    _fields_ = (("struct_size", Size), ("allocator", Pointer), ("flags", Pointer), ("flag_count", Size))


def _csv_field(text: bytes) -> bytes:
    """Quotes only where it must, since a flag that is no list, such as required_chars, keeps the quotes."""
    is_plain = text and b"," not in text and b'"' not in text
    return text if is_plain else b'"%s"' % text.replace(b'"', b'""')


def _flag_text(value: object) -> bytes:
    """A list becomes one row of CSV."""
    if isinstance(value, (list, tuple)):
        return b",".join(_csv_field(_flag_text(item)) for item in value)
    if isinstance(value, (bytes, os.PathLike)):
        return os.fsencode(value)
    if isinstance(value, (set, frozenset, Mapping)) or value is None:
        raise TypeError(
            f"a flag takes a text, a number, a bool, a path or a list, not {type(value).__name__}"
        )
    return to_bytes(str(value))


class Trainer(Handle):
    def __init__(self, flags: Mapping[str, object]) -> None:
        texts = text_array(
            [text for name, value in flags.items() for text in (to_bytes(name), _flag_text(value))]
        )
        options = _Options(ctypes.sizeof(_Options), None, ctypes.addressof(texts), len(flags))
        pointer = Pointer()
        call(_new, ctypes.byref(options), ctypes.byref(pointer))
        super().__init__(pointer, _free)

    def add_part(self, part: bytes, is_last: bool) -> None:
        call(_add, self, part, len(part), is_last)

    def add_sentences(self, sentences: Iterable[bytes]) -> None:
        batch: list[bytes] = []
        size = 0
        for sentence in sentences:
            batch.append(sentence)
            size += len(sentence)
            if size >= PART_SIZE or len(batch) == _BATCH_SENTENCES:
                self.add_batch(batch)
                batch, size = [], 0
        if batch:
            self.add_batch(batch)

    def add_batch(self, batch: list[bytes]) -> None:
        call(_add_sentences, self, text_array(batch), len(batch))

    def finish(self) -> bytes:
        """Gives the model. Python can raise KeyboardInterrupt between any two steps."""
        progress = ctypes.c_double()
        while progress.value < 1:
            call(_step, self, ctypes.byref(progress))
        model: Text = _model(self)
        return model.copy()

    def save(self, prefix: AnyPath, overwrite: bool) -> None:
        call(_save, self, to_c_string(prefix), overwrite)

    def warnings(self) -> list[str]:
        return lines(_warning, self)
