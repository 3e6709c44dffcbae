"""Batches of several MB, whose rounds are read, encoded and turned into results side by side."""

import random

import pytest
import sentencepiece

import spfast

# The first have few ids for their characters and the last very many, so the guesses of room fall short.
PARTS = (["the ", "and ", " " * 9], ["日本", "é", "🦙", "word "], ["㎮ﷺ"])


@pytest.fixture(scope="module")
def batch(fixtures):
    model = fixtures / "unigram_nfkc.model"
    rng = random.Random(0)
    kinds = [["".join(rng.choices(parts, k=rng.randrange(600))) for _ in range(20)] for parts in PARTS]
    texts = [text for kind in kinds for text in rng.choices(kind, k=1500)]
    oracle = sentencepiece.SentencePieceProcessor(model_file=str(model))
    ids = {text: oracle.encode(text) for text in set(texts)}
    assert sum(len(text.encode()) for text in texts) > 5 << 20
    return spfast.Tokenizer.from_file(model), oracle, texts, [ids[text] for text in texts]


@pytest.mark.parametrize("threads", [1, 2])
def test_ids(batch, threads):
    tokenizer, _, texts, expected = batch
    assert tokenizer.encode_batch(texts, threads) == expected
    ids, starts = tokenizer.encode_flat(texts, threads)
    assert [ids[begin:end].tolist() for begin, end in zip(starts, starts[1:])] == expected


def test_pieces_and_offsets(batch):
    tokenizer, oracle, texts, expected = batch
    texts = texts[:3000]
    pieces = {text: oracle.encode(text, out_type=str) for text in set(texts)}
    assert tokenizer.encode_pieces_batch(texts, 2) == [pieces[text] for text in texts]
    alone = {text: tokenizer.encode_with_offsets(text)[1] for text in set(texts)}
    assert tokenizer.encode_with_offsets_batch(texts, 2) == [
        (ids, alone[text]) for ids, text in zip(expected, texts)
    ]


@pytest.mark.parametrize("method", ["encode_batch", "encode_flat"])
def test_a_wrong_text_in_a_late_round(batch, method):
    tokenizer, _, texts, expected = batch
    with pytest.raises(TypeError, match=str(len(texts))):
        getattr(tokenizer, method)([*texts, None, "more"], 2)
    assert tokenizer.encode_batch(texts[:5], 2) == expected[:5]
