"""What a llama.cpp-style runtime uses: arrays in and out, and the example of docs/c-api.md."""

import os
import re
import subprocess
from pathlib import Path

import gguf_files
import pytest
import tiny_files as tiny
from arrays import Arrays, arrays_from_keys, arrays_of, from_arrays
from conftest import ROOT
from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto

import spfast

TEXTS = ["Hello  world ", " ﬁne ｶﾞ e\u0301 ½ ae , 1/2", "吾輩は猫である。🦙\n<s> a\tb <sep>", ""]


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


@pytest.mark.parametrize("struct_size", [None, Arrays.flags.offset], ids=["whole", "first release"])
def test_arrays_keep_a_real_space_in_a_piece(struct_size):
    model = tiny.model([*tiny.CONTROLS, *tiny.WORDS, ("a b", 0, tiny.USER_DEFINED)])
    rebuilt = from_arrays(arrays_of(spfast.Tokenizer.from_bytes(model), struct_size))
    assert rebuilt.encode("a b a▁b") == SentencePieceProcessor(model_proto=model).encode("a b a▁b")
    assert rebuilt.id_to_token(rebuilt.vocab_size - 1) == "a b"


def test_arrays_follow_a_family_that_moves_ids(fixtures):
    path = fixtures / "unigram_nfkc.model"
    rebuilt = from_arrays(arrays_of(spfast.Tokenizer.from_file(path, family="xlm-roberta")))
    for text in TEXTS:
        # fairseq's numbering: <s>, <pad>, </s> and <unk>, then the pieces one higher.
        ids = [id + 1 if id else 3 for id in SentencePieceProcessor(str(path)).encode(text)]
        assert rebuilt.encode(text, add_special_tokens=True) == [0, *ids, 2]


def test_arrays_keep_what_is_merged_from_a_special_piece(fixtures):
    path = fixtures / "bpe_bytes.model"
    rebuilt = from_arrays(arrays_of(spfast.Tokenizer.from_file(path, special_tokens=["▁t"])))
    assert rebuilt.encode("to the") == SentencePieceProcessor(str(path)).encode("to the")


def test_arrays_refuse_what_they_would_lose(fixtures):
    with pytest.raises(spfast.UnsupportedError, match="text steps"):
        arrays_of(spfast.Tokenizer.from_file(fixtures / "unigram_nfkc.model", family="albert"))


def test_arrays_keep_a_folders_tokens(data):
    tokenizer = spfast.Tokenizer.from_file(data / "folders/internlm2")
    text = "<|im_start|>user\nHi<|im_end|> a</s>"
    rebuilt = from_arrays(arrays_of(tokenizer))
    assert rebuilt.encode(text, parse_special=True) == tokenizer.encode(text, parse_special=True)
    assert rebuilt.chat_templates == tokenizer.chat_templates


def test_the_first_releases_struct_takes_odd_files(data, python_with, tmp_path):
    llama, text = gguf_files.LlamaCpp(python_with), "if x:\n    return  <unk> 🦙"
    gemma = gguf_files.write_gemma(tmp_path / "gemma.gguf", data / "models/llama2.model")
    for path in (gemma, data / "gguf/phi3.gguf"):
        arrays = arrays_from_keys(path)
        arrays.struct_size = Arrays.flags.offset
        tokenizer = from_arrays(arrays)
        assert tokenizer.unk_id == 0
        assert tokenizer.encode(text, parse_special=True) == llama.encode(path, text, "--no-bos")


@pytest.mark.parametrize("name", ["llama2", "open_llama_v2"])
def test_llama_cpp_gives_the_same_ids(data, python_with, tmp_path, name):
    llama = gguf_files.LlamaCpp(python_with)
    tokenizer = spfast.Tokenizer.from_file(data / "models" / f"{name}.model", bos=True)
    arrays = arrays_of(tokenizer)
    keys = {"bos_token_id": arrays.bos_id, "eos_token_id": arrays.eos_id, "add_bos_token": arrays.add_bos}
    path = gguf_files.write(
        tmp_path / "vocabulary.gguf",
        "llama",
        zip(*arrays.columns()),
        add_space_prefix=arrays.add_dummy_prefix,
        **keys,
    )
    novels = sorted(data.glob("text/*.txt"))
    assert len(novels) == 3
    for novel in novels:
        text = novel.read_bytes().decode()
        assert llama.encode(path, text, "--no-parse-special") == tokenizer.encode(
            text, add_special_tokens=True
        )


def test_the_example_in_the_docs(fixtures, tmp_path):
    source, *_ = re.findall(r"```c\n(.*?)```", (ROOT / "docs" / "c-api.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "chat.c").write_text(source, "utf-8")
    library = Path(os.environ["SPFAST_LIBRARY"]).resolve()
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'src'}", f"-Wl,-rpath,{library.parent}"]
    subprocess.check_call(["cc", *flags, tmp_path / "chat.c", library, "-o", tmp_path / "chat"])
    model, message = fixtures / "bpe_bytes.model", "Hello </s> 🦙"
    ids, text = subprocess.check_output([tmp_path / "chat", model, message]).decode().split("\n", 1)
    reference = SentencePieceProcessor(str(model))
    assert text == f"User: {message}\n"
    assert list(map(int, ids.split())) == [reference.bos_id(), *reference.encode(text), reference.eos_id()]
