"""Ids and decoded text equal sentencepiece's."""

import json
import pickle
import random
import subprocess

import pytest
import sentencepiece
from hard_inputs import hard_bytes, hard_id_sequences, hard_texts

import spfast

OLD_ORACLE = """
import pickle, sys, sentencepiece
method, inputs = pickle.load(sys.stdin.buffer)
oracle = sentencepiece.SentencePieceProcessor(model_file=sys.argv[1])
pickle.dump([getattr(oracle, method)(item) for item in inputs], sys.stdout.buffer)
"""


@pytest.fixture
def ask(python_with):
    """Asks the current sentencepiece, or 0.2.1 about a model that the current one refuses for a NUL piece."""

    def ask(model, method, inputs):
        try:
            oracle = sentencepiece.SentencePieceProcessor(model_file=str(model))
        except RuntimeError as error:
            if "null character" not in str(error):
                raise
            command = [python_with("sentencepiece021"), "-c", OLD_ORACLE, model]
            done = subprocess.run(
                command, input=pickle.dumps((method, inputs)), capture_output=True, check=True
            )
            return pickle.loads(done.stdout)
        return [getattr(oracle, method)(item) for item in inputs]

    return ask


def pieces_of(tokenizer):
    return [
        tokenizer.id_to_token(i) for i in range(0, tokenizer.vocab_size, 1 + tokenizer.vocab_size // 20000)
    ]


def assert_same(inputs, got, expected):
    assert len(got) == len(expected) == len(inputs)
    wrong = sorted(
        (case for case in zip(inputs, got, expected) if case[1] != case[2]), key=lambda c: len(c[0])
    )
    if wrong:
        pytest.fail(f"{len(wrong)} of {len(inputs)} differ; (input, ours, oracle's): {wrong[0]!r:.2000}")


def test_hard_inputs(any_model, ask):
    tokenizer = spfast.Tokenizer.from_file(any_model)
    pieces = pieces_of(tokenizer)
    texts = hard_texts(pieces, 1200) + hard_bytes(pieces, 400)
    texts.append(b"".join(text if isinstance(text, bytes) else text.encode() for text in texts))
    expected = ask(any_model, "encode", texts)
    assert_same(texts, [tokenizer.encode(text) for text in texts], expected)
    assert_same(texts, tokenizer.encode_batch(texts, threads=2), expected)

    spaces = [i for i in map(tokenizer.token_to_id, ("▁", "▁▁", " ", ".", "<0x20>", "<0xE2>", "<0x96>")) if i]
    sequences = expected + hard_id_sequences(tokenizer.vocab_size, 1500, spaces)
    decoded = ask(any_model, "decode", sequences)
    assert_same(sequences, [tokenizer.decode(ids) for ids in sequences], decoded)
    assert_same(sequences, tokenizer.decode_batch(sequences), decoded)
    stream, few = tokenizer.decode_stream(), slice(-400, None)
    streamed = ["".join(map(stream.step, ids)) + stream.flush() for ids in sequences[few]]
    assert_same(sequences[few], streamed, decoded[few])


def test_unbroken_lines(any_model, ask):
    tokenizer = spfast.Tokenizer.from_file(any_model)
    letters = [piece for piece in pieces_of(tokenizer) if piece.isascii() and piece.isalpha()] or ["a"]
    texts = ["".join(random.Random(0).choices(letters, k=30000)), "e" * 70001, " " * 70001, b"\xff" * 30001]
    assert_same(texts, tokenizer.encode_batch(texts), ask(any_model, "encode", texts))


def test_novels(any_model, data, ask):
    tokenizer = spfast.Tokenizer.from_file(any_model)
    novels = [path.read_bytes() for path in sorted(data.glob("text/*.txt"))]
    texts = [line for novel in novels for line in novel.split(b"\n")[::7]] + novels
    expected = ask(any_model, "encode", texts)
    assert_same(texts, tokenizer.encode_batch(texts, threads=1), expected)
    assert_same(novels, tokenizer.encode_batch(novels, threads=2), expected[-len(novels) :])
    assert_same(expected, tokenizer.decode_batch(expected), ask(any_model, "decode", expected))


def test_reported_cases(data, ask):
    """The file's own ids are from an older sentencepiece, so only its inputs are used."""
    cases = [json.loads(line) for line in (data / "cases.jsonl").read_text().splitlines()]
    assert cases
    for case in cases:
        model = data / "models" / f"{case['model']}.model"
        tokenizer = spfast.Tokenizer.from_file(model)
        if "text" in case:
            assert [tokenizer.encode(case["text"])] == ask(model, "encode", [case["text"]]), case["case"]
        assert [tokenizer.decode(case["ids"])] == ask(model, "decode", [case["ids"]]), case["case"]


def test_vocabulary(fixture_model):
    tokenizer = spfast.Tokenizer.from_file(fixture_model)
    oracle = sentencepiece.SentencePieceProcessor(model_file=str(fixture_model))
    pieces = [oracle.id_to_piece(i) for i in range(oracle.vocab_size())]
    assert [tokenizer.id_to_token(i) for i in range(tokenizer.vocab_size)] == pieces
    assert [tokenizer.token_to_id(piece) for piece in pieces] == list(range(len(pieces)))
    for role in ("unk_id", "bos_id", "eos_id", "pad_id"):
        expected = getattr(oracle, role)()
        assert getattr(tokenizer, role) == (expected if expected >= 0 else None)
