"""The Python interface: argument types, errors, threads, processes and lifetimes."""

import copy
import ctypes
import gc
import itertools
import multiprocessing
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
import sentencepiece
from hard_inputs import hard_texts

import spfast

TEXTS = hard_texts(["hello", " world", " the", "日本"], 300)


@pytest.fixture(scope="module")
def model(fixtures):
    return fixtures / "bpe_bytes.model"


@pytest.fixture(scope="module")
def oracle(model):
    return sentencepiece.SentencePieceProcessor(model_file=str(model))


@pytest.fixture
def tokenizer(model):
    return spfast.Tokenizer.from_file(model)


@pytest.mark.parametrize("cache_bytes", [None, 0, 3000])
@pytest.mark.parametrize("wrap", [bytes, bytearray, memoryview])
def test_from_bytes(model, oracle, wrap, cache_bytes):
    tokenizer = spfast.Tokenizer.from_bytes(wrap(model.read_bytes()), cache_bytes=cache_bytes)
    assert [tokenizer.encode(wrap(text.encode())) for text in TEXTS] == oracle.encode(TEXTS)


def test_from_bytes_beside_another_user_of_the_python_api(model, oracle, monkeypatch):
    for name in ("PyObject_GetBuffer", "PyBuffer_Release"):
        theirs = ctypes.pythonapi[name]
        theirs.argtypes = [ctypes.c_double]
        monkeypatch.setattr(ctypes.pythonapi, name, theirs)
    assert spfast.Tokenizer.from_bytes(model.read_bytes()).encode("hello") == oracle.encode("hello")


def test_flat_buffers_outlive_the_tokenizer(model, oracle):
    texts = TEXTS * 40
    ids, starts = map(numpy.asarray, spfast.Tokenizer.from_file(model).encode_flat(iter(texts)))
    gc.collect()
    assert (ids.dtype, starts.dtype, ids.flags.owndata) == (numpy.int32, numpy.int64, False)
    assert [ids[starts[i] : starts[i + 1]].tolist() for i in range(len(texts))] == oracle.encode(texts)


def test_more_ids_than_bytes_over_several_rounds(tokenizer, oracle, fixtures):
    model = fixtures / "unigram_nfkc.model"
    texts = ["㎮ﷺ" * size for size in range(0, 900, 30)] + ["", ""]
    expected = sentencepiece.SentencePieceProcessor(model_file=str(model)).encode(texts)
    assert sum(map(len, expected)) > len("".join(texts).encode()) + 4 * len(texts)
    assert spfast.Tokenizer.from_file(model).encode_batch(texts * 30, threads=1) == expected * 30
    ids, starts = spfast.Tokenizer.from_file(model).encode_flat(texts * 30, threads=1)
    assert [ids[begin:end].tolist() for begin, end in zip(starts, starts[1:])] == expected * 30
    assert spfast.Tokenizer.from_file(model).encode(texts[20]) == expected[20]
    assert tokenizer.encode_batch(TEXTS) == oracle.encode(TEXTS)


def test_a_subclass_may_give_its_helpers_the_obvious_names(model, oracle):
    class Lowering(spfast.Tokenizer):
        def _encode(self, text):
            return self.encode(text.lower())

        def _encode_batch(self, texts):
            return self.encode_batch(map(str.lower, texts))

    tokenizer = Lowering.from_file(model)
    assert [tokenizer._encode("Hello")] == tokenizer._encode_batch(["Hello"]) == oracle.encode(["hello"])


def test_empty_batches(tokenizer):
    assert tokenizer.encode_batch([]) == tokenizer.decode_batch([]) == []
    assert (tokenizer.encode_batch(["", b""]), tokenizer.decode_batch([[]])) == ([[], []], [""])
    assert [part.tolist() for part in tokenizer.encode_flat([])] == [[], [0]]


@pytest.mark.parametrize("wrap", [tuple, iter, numpy.int32, numpy.int64, numpy.uint16])
def test_ids_of_any_type(tokenizer, oracle, wrap):
    ids = oracle.encode("hello wörld 🦙")
    assert tokenizer.decode(wrap(ids)) == tokenizer.decode_batch([wrap(ids)])[0] == oracle.decode(ids)


def test_each_row_of_an_iterator_is_decoded_before_the_next(tokenizer, oracle):
    ids = [*oracle.encode("hello world"), oracle.eos_id(), *oracle.encode("the day")]
    groups = itertools.groupby(ids, lambda id: id == oracle.eos_id())
    assert tokenizer.decode_batch(row for is_eos, row in groups if not is_eos) == ["hello world", "the day"]


def test_continuation_keeps_the_first_space(tokenizer, oracle):
    first, rest = oracle.encode("hello"), oracle.encode("hello world")[len(oracle.encode("hello")) :]
    assert tokenizer.encode(" world", continuation=True) == rest
    assert tokenizer.decode(rest, continuation=True) == " world"
    stream = tokenizer.decode_stream()
    assert "".join(map(stream.step, first)) == "hello"
    twin = copy.copy(stream)
    assert "".join(map(stream.step, rest)) == "".join(map(twin.step, rest)) == " world"


def test_special_tokens_are_spelled_on_request(tokenizer, oracle):
    ids = [oracle.bos_id(), *oracle.encode("hello"), oracle.unk_id(), oracle.eos_id()]
    assert tokenizer.decode(ids, skip_special_tokens=False) == "<s> hello<unk></s>"


@pytest.mark.parametrize("bad", [-1, 900, 2**31 - 1, 2**32 + 5, -(2**70)])
def test_id_out_of_range(tokenizer, bad):
    calls = (
        tokenizer.decode,
        lambda ids: tokenizer.decode_batch([ids]),
        lambda ids: tokenizer.decode_stream().step(ids[1]),
    )
    for call in calls:
        with pytest.raises(spfast.IdError, match=f"{bad} is out of range"):
            call([5, bad])
    assert tokenizer.id_to_token(bad) is None


def test_bad_arguments(tokenizer, model, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent") as caught:
        spfast.Tokenizer.from_file(tmp_path / "absent")
    assert isinstance(caught.value, spfast.Error)
    for call in (
        lambda: tokenizer.encode(5),
        lambda: tokenizer.encode_batch("text"),
        lambda: tokenizer.decode([1.5]),
    ):
        with pytest.raises(TypeError):
            call()
    with pytest.raises(spfast.Error, match="surrogate at index 1"):
        tokenizer.encode_batch(["a\ud800"])
    with pytest.raises(spfast.Error, match="threads"):
        tokenizer.encode_batch(["a"], threads=0)
    with pytest.raises(spfast.Error, match="prefix_space"):
        spfast.Tokenizer.from_file(model, prefix_space="always")
    assert tokenizer.token_to_id("no such token") is None


def test_kernel_is_chosen_by_the_environment(model, oracle, monkeypatch):
    monkeypatch.setenv("SPFAST_KERNEL", "portable")
    assert spfast.Tokenizer.from_file(model).encode_batch(TEXTS) == oracle.encode(TEXTS)
    monkeypatch.setenv("SPFAST_KERNEL", "abacus")
    with pytest.raises(spfast.Error, match="SPFAST_KERNEL"):
        spfast.Tokenizer.from_file(model)


def test_one_tokenizer_on_many_threads(tokenizer, oracle):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(tokenizer.encode, TEXTS * 20)) == oracle.encode(TEXTS) * 20
        assert list(pool.map(tokenizer.encode_batch, [TEXTS * 9] * 8)) == [oracle.encode(TEXTS) * 9] * 8


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork here")
def test_threads_survive_fork(tokenizer, oracle):
    texts, context = TEXTS * 40, multiprocessing.get_context("fork")
    expected = oracle.encode(texts)
    assert tokenizer.encode_batch(texts, threads=2) == expected
    child = context.Process(target=lambda: sys.exit(tokenizer.encode_batch(texts, threads=2) != expected))
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_pickle_needs_no_file(fixture_model, tmp_path):
    moved = tmp_path / "moved.model"
    moved.write_bytes(fixture_model.read_bytes())
    pickled = pickle.dumps(spfast.Tokenizer.from_file(moved))
    moved.unlink()
    oracle = sentencepiece.SentencePieceProcessor(model_file=str(fixture_model))
    assert pickle.loads(pickled).encode_batch(TEXTS) == oracle.encode(TEXTS)
    assert pickled == pickle.dumps(spfast.Tokenizer.from_file(fixture_model))


@pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")
@pytest.mark.parametrize("prefix_space", [None, "every", "first", "never"])
@pytest.mark.parametrize(
    "source", ["mistral/tokenizer.json", "t5_flux/tokenizer.json", "t5_flux", "marian_fr_en"]
)
def test_pickle_keeps_the_options(data, source, prefix_space):
    tokenizer = spfast.Tokenizer.from_file(data / "folders" / source, prefix_space=prefix_space, eos=True)
    twin = pickle.loads(pickle.dumps(copy.copy(tokenizer)))
    options = {"add_special_tokens": True, "parse_special": True}
    expected = tokenizer.encode_batch(TEXTS, **options)
    assert twin.encode_batch(TEXTS, **options) == expected
    assert twin.decode_batch(expected) == tokenizer.decode_batch(expected)


def test_any_order_of_deletion(model, oracle):
    ids = oracle.encode("hello")
    for order in itertools.permutations(("tokenizer", "twin", "stream")):
        alive = {"tokenizer": spfast.Tokenizer.from_file(model)}
        alive.update(twin=copy.deepcopy(alive["tokenizer"]), stream=alive["tokenizer"].decode_stream())
        alive["tokenizer"].cycle = alive["tokenizer"]
        for name in order:
            del alive[name]
            gc.collect(1)
            for kept, item in alive.items():
                if kept == "stream":
                    assert "".join(map(item.step, ids)) + item.flush() == "hello"
                else:
                    assert item.encode("hello") == ids
