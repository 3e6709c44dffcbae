"""spfast_arrays, which the Python package does not offer."""

import ctypes

from gguf_files import read_keys

import spfast
from spfast._native import Handle, Pointer, Size, Status, Text, bind, call


class Arrays(ctypes.Structure):
    _fields_ = (
        ("struct_size", Size),
        ("count", Size),
        ("pieces", ctypes.POINTER(Text)),
        ("scores", ctypes.POINTER(ctypes.c_float)),
        ("types", ctypes.POINTER(ctypes.c_int32)),
        *((name, Text) for name in ("character_map", "unknown_surface", "denormalizer_map")),
        *((name, ctypes.c_int32) for name in ("algorithm", "bos_id", "eos_id", "pad_id")),
        *((name, ctypes.c_bool) for name in ("add_bos", "add_eos", "add_dummy_prefix")),
        *((name, ctypes.c_bool) for name in ("remove_extra_whitespace", "unescaped", "as_suffix")),
        ("literal_spaces", ctypes.c_uint8),
        ("flags", ctypes.POINTER(ctypes.c_uint8)),
        ("merges", ctypes.POINTER(Text)),
        ("merge_count", Size),
        ("chat_templates", Pointer),
        ("chat_template_count", Size),
        ("unk_id", ctypes.c_int32),
        ("has_unk_id", ctypes.c_bool),
        ("reserved", ctypes.c_uint8 * 3),
    )

    def columns(self):
        pieces = [piece.copy() for piece in self.pieces[: self.count]]
        return pieces, self.scores[: self.count], self.types[: self.count]


def arrays_of(tokenizer, struct_size=None):
    count, arrays = tokenizer.vocab_size, Arrays(struct_size or ctypes.sizeof(Arrays))
    columns = (Text * count)(), (ctypes.c_float * count)(), (ctypes.c_int32 * count)()
    get_arrays = bind("get_arrays", Status, *[Pointer] * 4, Size, Pointer, Pointer)
    call(get_arrays, tokenizer._handle, *columns, count, ctypes.byref(arrays))
    arrays.borrowed_from = tokenizer, columns
    return arrays


def from_arrays(arrays):
    load_arrays = bind("load_arrays", Status, *[Pointer] * 4)
    pointer = Pointer()
    call(load_arrays, ctypes.byref(arrays), None, ctypes.byref(pointer))
    return spfast.Tokenizer(Handle(pointer, bind("free", None, Pointer)), 0)


def arrays_from_keys(path):
    """The keys of a GGUF file as they are, by the table in docs/gguf.md."""
    keys = {name.removeprefix("tokenizer.ggml."): value for name, value in read_keys(path).items()}
    arrays = Arrays(ctypes.sizeof(Arrays), len(keys["tokens"]), bos_id=-1, eos_id=-1, pad_id=-1)
    arrays.borrowed_from = []

    def text(data):
        arrays.borrowed_from.append(data)
        return Text(ctypes.cast(data, Pointer), len(data))

    def texts(strings):
        return (Text * len(strings))(*(text(string.encode()) for string in strings))

    arrays.algorithm = 1 if keys["model"] == "t5" else 2
    arrays.pieces = texts(keys["tokens"])
    arrays.scores = (ctypes.c_float * arrays.count)(*keys["scores"])
    arrays.types = (ctypes.c_int32 * arrays.count)(*keys["token_type"])
    if "merges" in keys:
        arrays.merges, arrays.merge_count = texts(keys["merges"]), len(keys["merges"])
    if "unknown_token_id" in keys:
        arrays.unk_id, arrays.has_unk_id = keys["unknown_token_id"], True
    arrays.add_dummy_prefix = keys.get("add_space_prefix", keys["model"] == "llama")
    arrays.remove_extra_whitespace = keys.get("remove_extra_whitespaces", False)
    arrays.character_map = text(bytes(keys.get("precompiled_charsmap", [])))
    return arrays
