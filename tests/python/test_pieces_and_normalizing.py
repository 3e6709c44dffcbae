"""Decoding from pieces, normalizing alone, and scores and types, in Python and on the command line. The tests
of spfast.sentencepiece run the same calls on every real model."""

import json
import random

import pytest
import sentencepiece
from cli_support import MODEL, UNIGRAM, failure, oracle, output
from conventions import offsets_must_agree
from hard_inputs import FRAGMENTS, hard_bytes, hard_texts
from sentencepiece.sentencepiece_model_pb2 import ModelProto

import spfast

LINES = ["Ｈello   ﬁne world ", "", "a 🦙🦙 b\\n", "  ", "日本語"]


def all_pieces(reference):
    return reference.id_to_piece(list(range(len(reference))))


def test_decode_pieces(fixture_model):
    tokenizer, reference = spfast.Tokenizer.from_file(fixture_model), oracle(fixture_model)
    pieces, rng = all_pieces(reference), random.Random(0)
    choices = [*pieces[:270], *pieces[-100:], *FRAGMENTS, "", "▁🦙", *["▁", "<0xE2>", "<0x96>"] * 20]
    for _ in range(500):
        row = rng.choices(choices, k=rng.randint(1, 6))
        assert tokenizer.decode_pieces(row) == reference.decode_pieces(row), row


def test_options_of_decode_pieces():
    tokenizer = spfast.Tokenizer.from_file(MODEL)
    assert tokenizer.decode_pieces([]) == ""
    assert tokenizer.decode_pieces(iter(["▁the", b"\xff", "</s>"])) == "the\ufffd"
    assert tokenizer.decode_pieces(["▁the", "</s>"], False, continuation=True) == " the</s>"
    with pytest.raises(TypeError, match="not one text"):
        tokenizer.decode_pieces("▁the")


def test_normalize(fixture_model):
    tokenizer, reference = spfast.Tokenizer.from_file(fixture_model), oracle(fixture_model)
    pieces = all_pieces(reference)
    for text in [*hard_texts(pieces, 150), *hard_bytes(pieces, 50), "ﷺ" * 100]:
        normalized, offsets = reference.normalize(text, with_offsets=True)
        assert tokenizer.normalize(text) == normalized, text
        if normalized and offsets_must_agree(
            fixture_model, text
        ):  # sentencepiece gives an empty result no end
            assert tokenizer.normalize_with_offsets(text) == (normalized, offsets), text


def test_normalize_runs_the_steps_of_a_family():
    tokenizer = spfast.Tokenizer.from_file(UNIGRAM, family="albert")
    text, offsets = tokenizer.normalize_with_offsets("``CAFÉ''  X")
    assert text == oracle(UNIGRAM).normalize('"cafe" x')
    assert (offsets[text.index("c")], offsets[text.index("x")]) == (2, 10)


def test_normalize_refuses_the_file_of_another_converter(data):
    with pytest.raises(spfast.UnsupportedError, match="load the SentencePiece model"):
        spfast.Tokenizer.from_file(min(data.glob("published/*.json"))).normalize("a")


def test_scores_and_types(fixture_model):
    tokenizer = spfast.Tokenizer.from_file(fixture_model)
    pieces = ModelProto.FromString(fixture_model.read_bytes()).pieces
    assert [tokenizer.id_score(id) for id in range(len(tokenizer))] == [piece.score for piece in pieces]
    names = [ModelProto.SentencePiece.Type.Name(piece.type) for piece in pieces]
    assert [tokenizer.id_type(id).name for id in range(len(tokenizer))] == names
    for call in (tokenizer.id_score, tokenizer.id_type):
        for id in (-1, len(pieces), 2**32):
            with pytest.raises(spfast.IdError, match="out of range"):
                call(id)


@pytest.mark.parametrize("model", [MODEL, UNIGRAM], ids=lambda path: path.stem)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_command_decodes_pieces(model, ending):
    reference = oracle(model)
    rows = reference.encode([line.replace("\\n", "") for line in LINES], out_type=str)
    given = "\ufeff" + ending.join(map(" ".join, rows))
    assert output("decode", model, "--pieces", stdin=given.encode()).decode().split("\n")[
        :-1
    ] == reference.decode(rows)


def test_command_reads_the_pieces_that_it_prints():
    text = "one\ntwo \\n 🦙\n\n" * 20000
    pieces = output("encode", MODEL, "--whole", "--format", "pieces", stdin=text.encode())
    expected = oracle().decode(oracle().encode(text))
    assert output("decode", MODEL, "--pieces", "--whole", stdin=pieces).decode() == expected
    assert output("decode", MODEL, "--pieces", "--keep-special", stdin=b"x\\ny </s>") == b"x\ny</s>\n"


def test_command_refuses_pieces_that_hold_spaces(fixtures):
    assert "decode its ids" in failure("decode", fixtures / "bpe_tied_unescaped.model", "--pieces")


def test_command_normalizes():
    reference, given = sentencepiece.SentencePieceProcessor(str(UNIGRAM)), "\r\n".join(LINES).encode()
    assert output("normalize", UNIGRAM, stdin=given).decode().split("\n")[:-1] == reference.normalize(LINES)
    text, offsets = reference.normalize(given, with_offsets=True)
    assert output("normalize", UNIGRAM, "--whole", stdin=given) == text
    printed = output("normalize", UNIGRAM, "--whole", "--json", stdin=given)
    assert json.loads(printed) == {"text": text.decode(), "offsets": offsets}
