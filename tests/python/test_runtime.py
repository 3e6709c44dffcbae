"""What a llama.cpp-style runtime uses: arrays in and out, GGUF, and the example of docs/c-api.md."""

import ctypes
import json
import os
import re
import subprocess
from pathlib import Path

import gguf
import pytest
from conftest import ROOT
from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto

import spfast
from spfast._native import Handle, Pointer, Size, Status, Text, bind, call

TEXTS = ["Hello  world ", " ﬁne ｶﾞ e\u0301 ½ ae , 1/2", "吾輩は猫である。🦙\n<s> a\tb <sep>", ""]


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
    )

    def columns(self):
        pieces = [piece.copy() for piece in self.pieces[: self.count]]
        return pieces, self.scores[: self.count], self.types[: self.count]


def arrays_of(tokenizer):
    count, arrays = tokenizer.vocab_size, Arrays(ctypes.sizeof(Arrays))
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


def check_round_trip(path):
    model, reference = ModelProto.FromString(path.read_bytes()), SentencePieceProcessor(str(path))
    arrays = arrays_of(spfast.Tokenizer.from_file(path))
    assert list(zip(*arrays.columns())) == [(p.piece.encode(), p.score, p.type) for p in model.pieces]
    assert arrays.character_map.copy() == model.normalizer_spec.precompiled_charsmap
    assert arrays.algorithm == model.trainer_spec.model_type
    assert (arrays.bos_id, arrays.eos_id) == (reference.bos_id(), reference.eos_id())
    rebuilt = from_arrays(arrays)
    del arrays
    for text in TEXTS:
        ids = reference.encode(text)
        assert rebuilt.encode(text) == ids
        assert rebuilt.decode(ids) == reference.decode(ids)


def test_arrays_of_fixtures(fixture_model):
    check_round_trip(fixture_model)


@pytest.mark.parametrize("name", ["llama2", "t5", "albert", "nmt_suffix", "keras_word", "asr_char", "yi"])
def test_arrays_of_real_models(data, name):
    check_round_trip(data / "models" / f"{name}.model")


def test_arrays_follow_a_family_that_moves_ids(fixtures):
    path = fixtures / "unigram_nfkc.model"
    rebuilt = from_arrays(arrays_of(spfast.Tokenizer.from_file(path, family="xlm-roberta")))
    for text in TEXTS:
        # fairseq's numbering: <s>, <pad>, </s> and <unk>, then the pieces one higher.
        ids = [id + 1 if id else 3 for id in SentencePieceProcessor(str(path)).encode(text)]
        assert rebuilt.encode(text, add_special_tokens=True) == [0, *ids, 2]


def test_arrays_refuse_what_they_would_lose(fixtures):
    with pytest.raises(spfast.UnsupportedError, match="text steps"):
        arrays_of(spfast.Tokenizer.from_file(fixtures / "unigram_nfkc.model", family="albert"))


def write_gguf(arrays, path):
    pieces, scores, types = arrays.columns()
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model({1: "t5", 2: "llama"}[arrays.algorithm])
    writer.add_token_list(pieces)
    writer.add_token_scores(scores)
    writer.add_token_types(types)
    writer.add_bos_token_id(arrays.bos_id)
    writer.add_eos_token_id(arrays.eos_id)
    writer.add_add_bos_token(arrays.add_bos)
    writer.add_add_space_prefix(arrays.add_dummy_prefix)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()


@pytest.mark.parametrize("name", ["llama2", "open_llama_v2"])
def test_llama_cpp_gives_the_same_ids(data, python_with, tmp_path, name):
    program = Path(python_with("conda")).with_name("llama-tokenize")
    tokenizer = spfast.Tokenizer.from_file(data / "models" / f"{name}.model", bos=True)
    write_gguf(arrays_of(tokenizer), tmp_path / "vocabulary.gguf")
    novels = sorted(data.glob("text/*.txt"))
    assert len(novels) == 3
    for novel in novels:
        command = [program, "-m", tmp_path / "vocabulary.gguf", "-f", novel]
        printed = subprocess.check_output(
            [*command, "--ids", "--no-escape", "--no-parse-special", "--log-disable"]
        )
        assert json.loads(printed) == tokenizer.encode(novel.read_bytes(), add_special_tokens=True)


def test_the_example_in_the_docs(fixtures, tmp_path):
    (source,) = re.findall(r"```c\n(.*?)```", (ROOT / "docs" / "c-api.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "chat.c").write_text(source, "utf-8")
    library = Path(os.environ["SPFAST_LIBRARY"]).resolve()
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'src'}", f"-Wl,-rpath,{library.parent}"]
    subprocess.check_call(["cc", *flags, tmp_path / "chat.c", library, "-o", tmp_path / "chat"])
    model, message = fixtures / "bpe_bytes.model", "Hello </s> 🦙"
    ids, text = subprocess.check_output([tmp_path / "chat", model, message]).decode().split("\n", 1)
    reference = SentencePieceProcessor(str(model))
    assert text == f"User: {message}\n"
    assert list(map(int, ids.split())) == [reference.bos_id(), *reference.encode(text), reference.eos_id()]
