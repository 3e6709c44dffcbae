"""The package's C binding on several interpreters, odd arguments, and what importing costs."""

import json
import subprocess
import sys
from pathlib import Path

import numpy
import pytest
import sentencepiece
from conftest import FIXTURES
from hard_inputs import hard_texts

import spfast

MODEL = FIXTURES / "unigram_nfkc.model"


@pytest.fixture(scope="module")
def tok():
    return spfast.Tokenizer.from_file(MODEL)


@pytest.fixture(scope="module")
def oracle():
    return sentencepiece.SentencePieceProcessor(str(MODEL))


def run(program, *arguments):
    return subprocess.check_output([sys.executable, "-c", program, *arguments], text=True).strip()


@pytest.mark.skipif(sys.platform == "win32", reason="the environments are Unix's")
@pytest.mark.parametrize("environment", ["conda", "test", "freethreaded"])  # the first is the oldest Python
def test_references_allocations_threads_and_interrupts(environment, python_with, oracle, tmp_path):
    texts = ["", "of the world", *hard_texts(["hello", " world", " the", "日本"], 100)]
    aligned = oracle.encode_as_offset_mapping(texts)
    expected = {name: [one[name] for one in aligned] for name in ("ids", "pieces", "offsets")}
    expected.update(texts=texts, decoded=oracle.decode(expected["ids"]))
    (tmp_path / "expected.json").write_text(json.dumps(expected))
    script = Path(__file__).with_name("binding_checks.py")
    command = [python_with(environment), "-X", "faulthandler", script, MODEL, tmp_path / "expected.json"]
    lock = "without the GIL\n" if environment == "freethreaded" else "with the GIL\n"
    assert subprocess.check_output(command, text=True) == lock


def test_pieces_and_offsets_of_a_batch_over_rounds_and_threads(tok, oracle):
    texts = hard_texts(["hello", " world", " the", "日本"], 300)
    aligned, copies = oracle.encode_as_offset_mapping(texts), 2_500_000 // len("".join(texts).encode())
    for threads in 1, 2:
        assert tok.encode_pieces_batch(texts * copies, threads) == [one["pieces"] for one in aligned] * copies
    expected = [(one["ids"], one["offsets"]) for one in aligned]
    assert tok.encode_with_offsets_batch(texts * copies, 2) == expected * copies


@pytest.mark.parametrize("wrap", [int, numpy.int32, numpy.int64, numpy.array])
def test_one_id_of_any_type(tok, oracle, wrap):
    id = oracle.piece_to_id("▁world")
    assert tok.decode(wrap(id)) == tok.decode([wrap(id)]) == oracle.decode([id])
    assert (tok.id_to_token(wrap(id)), tok.id_score(wrap(id))) == ("▁world", oracle.get_score(id))
    assert (tok.id_to_bytes(wrap(id)), tok.id_type(wrap(id))) == (b" world", spfast.TokenType.NORMAL)


def test_what_is_no_id(tok):
    with pytest.raises(TypeError, match="use decode_batch"):
        tok.decode(numpy.ones((2, 2), numpy.int32))
    for call in tok.decode, tok.id_to_token, tok.id_score, tok.id_type, lambda id: tok.decode_batch([[id]]):
        for bad in None, 1.0, "1":
            with pytest.raises(TypeError):
                call(bad)
    with pytest.raises(TypeError):
        tok.decode_batch([5, 6])


@pytest.mark.parametrize(
    "method",
    [
        "encode_batch",
        "encode_flat",
        "encode_pieces_batch",
        "encode_with_offsets_batch",
        "sample_batch",
        "__call__",
    ],
)
def test_a_bad_text_is_reported_with_its_index(tok, method):
    with pytest.raises(TypeError, match="at index 2 must be str or bytes, not NoneType"):
        getattr(tok, method)(["a", "b", None])
    with pytest.raises(spfast.InvalidError, match="text at index 1 has a lone surrogate at index 30"):
        getattr(tok, method)(["a", "b" * 30 + "\ud800"])


def test_texts_of_other_types_and_none_grows(tok, oracle):
    texts = ["of the wörld, " * 9, "é"]
    size = sys.getsizeof(texts[0])
    assert tok.encode_batch(texts) == tok.encode_batch(numpy.array(texts)) and sys.getsizeof(texts[0]) == size
    assert tok.encode_batch(numpy.array(texts)) == oracle.encode(texts)


def test_the_constructor_names_the_way_to_load():
    for arguments, keywords in ((str(MODEL),), {}), ((), {"model_file": MODEL}), ((), {}):
        with pytest.raises(TypeError, match=r"Tokenizer\.from_file"):
            spfast.Tokenizer(*arguments, **keywords)


SHORT_OF_MEMORY = """
import resource, sys, spfast
tok, texts = spfast.Tokenizer.from_file(sys.argv[1]), ["of the " * 1_000_000] * 100
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
try:
    tok.encode_flat(texts)
except spfast.OutOfMemoryError:
    print(tok.encode("of the"))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the limit binds only there")
def test_no_memory_for_flat_ids_is_our_error(oracle):
    assert run(SHORT_OF_MEMORY, MODEL) == str(oracle.encode("of the"))


IMPORTS = """
import ctypes, sys
before = set(sys.modules)
import spfast
print(*sorted(set(sys.modules) - before - {"__future__"}))
spfast.Tokenizer.from_file(sys.argv[1])(["a"])
print(*{"enum", "json", "re", "typing"} & (set(sys.modules) - before))
"""


def test_importing_brings_in_little():
    assert run(IMPORTS, MODEL) == "spfast spfast._errors spfast._library"
    assert all(hasattr(spfast, name) and name in dir(spfast) for name in spfast.__all__)
