"""Calling a tokenizer: tensors, offsets, words and windows against transformers' fast tokenizers."""

import copy
import json
import pickle
import subprocess
from pathlib import Path

import numpy
import pytest
import sentencepiece
from conftest import FIXTURES

import spfast

T5 = FIXTURES / "unigram_nfkc.model"


@pytest.fixture(scope="module")
def tok():
    return spfast.Tokenizer.from_file(T5, family="t5")


@pytest.fixture(scope="module")
def oracle():
    return sentencepiece.SentencePieceProcessor(str(T5))


def test_results_are_those_of_the_fast_tokenizers(data, hub_folder, python_with):
    folders = [
        hub_folder("google-t5/t5-small"),
        hub_folder("FacebookAI/xlm-roberta-base"),
        data / "folders/llama2",
    ]
    script = Path(__file__).with_name("inputs_by_transformers.py")
    subprocess.run([python_with("auto5"), script, data / "text/botchan.txt", *folders], check=True)


WITH_TORCH = """
import sys, torch, spfast
tok = spfast.Tokenizer.from_file(sys.argv[1], family="t5")
texts = ["a", "of the world, a longer text"]
options = dict(padding=True, truncation=True, max_length=6)
options.update(return_offsets_mapping=True, return_overflowing_tokens=True)
lists, tensors = tok(texts, **options), tok(texts, return_tensors="pt", **options)
assert list(lists) == list(tensors)
for name, tensor in tensors.items():
    assert tensor.dtype == torch.int64 and torch.equal(tensor, torch.tensor(lists[name])), name
assert tensors.to("meta") is tensors and tensors.input_ids.device.type == "meta"
assert tok("a", return_tensors="pt").input_ids.tolist() == [tok("a")["input_ids"]]
assert tok([], return_tensors="pt").input_ids.shape == (0, 0)
try:
    tok(texts, return_tensors="pt")
    sys.exit("rows of two lengths made a tensor")
except spfast.InvalidError as error:
    assert "padding=True" in str(error)

for dtype in torch.int32, torch.int64, torch.int16:
    ids = torch.tensor(tok.encode(texts[1]), dtype=dtype)
    assert tok.decode(ids) == tok.decode(list(ids)) == texts[1]
    assert tok.decode_batch(torch.stack([ids, ids])) == [texts[1]] * 2
    assert tok.decode(ids[0]) == tok.decode_stream().step(ids[0]) == "of"
"""


def test_torch_tensors_out_and_in(python_with):
    subprocess.run([python_with("torch"), "-c", WITH_TORCH, T5], check=True)


def test_the_result_is_a_dict(tok, oracle):
    expected = {"input_ids": [*oracle.encode("a"), oracle.eos_id()], "attention_mask": [1, 1]}
    assert type(tok("a")) is dict and tok("a") == expected  # which yaml and marshal insist on
    result = tok("a", as_fast=False)
    assert isinstance(result, dict) and result == dict(**result) == json.loads(json.dumps(result)) == expected
    assert result.input_ids is result["input_ids"] and not hasattr(result, "labels")
    assert type(result)(expected) == copy.deepcopy(result) == expected
    assert b"spfast" not in pickle.dumps(result) and pickle.loads(pickle.dumps(result)) == expected


def test_word_ids_are_those_of_the_words_as_they_were_given(tok, oracle):
    words = ["of", "", "xyzzy"]
    result = tok(words, is_split_into_words=True)
    expected = [number for number, word in enumerate(words) for _ in oracle.encode(word)]
    words.clear()
    del result["input_ids"]
    assert result.word_ids() == [*expected, None]
    assert tok([[], ["of"]], [[], []], is_split_into_words=True).sequence_ids(1) == [0, None, None]


def test_offsets_of_bytes_count_bytes(tok):
    text = "naïve 日本 é"
    in_characters, in_bytes = tok([text, text.encode()], return_offsets_mapping=True).offset_mapping
    assert [text[a:b].encode() for a, b in in_characters] == [text.encode()[a:b] for a, b in in_bytes]
    assert tok(b"\x80\x80a", return_offsets_mapping=True).offset_mapping[-2] == (2, 3)


def test_threads_and_rounds_change_nothing(tok, oracle):
    texts = [f"of the wörld {number} 🦙 " * (number % 40) for number in range(6000)]
    options = {"truncation": True, "max_length": 90, "padding": True, "return_offsets_mapping": True}
    one, three = (tok(texts, threads=threads, return_tensors="np", **options) for threads in (1, 3))
    assert all(numpy.array_equal(one[name], three[name]) for name in one)
    for row, length, ids in zip(one.input_ids, one.attention_mask.sum(1), oracle.encode(texts)):
        assert row[: length - 1].tolist() == ids[:89]
    assert one.word_ids(5999) == three.word_ids(5999) == tok(texts[-1], **options).word_ids()


LONG = "of the world " * 2000
WINDOWS = {"truncation": True, "return_overflowing_tokens": True}


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        (
            (LONG,),
            {**WINDOWS, "max_length": 5, "stride": 4},
            spfast.InvalidError,
            "room for 4 .* stride of 4",
        ),
        ((LONG,), {**WINDOWS, "max_length": 1}, spfast.InvalidError, "room for 0"),
        ((LONG, LONG), {**WINDOWS, "max_length": 4}, spfast.LimitError, "limit of 4194304 rows"),
        (("a",), {"stride": -1}, spfast.InvalidError, "stride must be"),
        (("a",), {"return_tensors": "tf"}, spfast.InvalidError, "return_tensors must be one of"),
        (("a b",), {"is_split_into_words": True}, TypeError, "list of words"),
        (([["a"], "b"],), {"is_split_into_words": True}, TypeError, "list of words"),
        (([["a"], ["b", 5]],), {"is_split_into_words": True}, TypeError, "index 1 must be str"),
        ((["a", "b"], ["c", None]), {}, TypeError, "index 1 must be str or bytes, not NoneType"),
        ((["a"], [("b", "c")]), {}, TypeError, "not tuple"),
        (("a", ["b"]), {}, TypeError, "not list"),
    ],
)
def test_bad_arguments(tok, arguments, options, error, message):
    with pytest.raises(error, match=message):
        tok(*arguments, **options)
