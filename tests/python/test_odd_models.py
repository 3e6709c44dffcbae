"""Sound models of unusual shapes load, convert and give sentencepiece's ids."""

import io
import pickle
import warnings

import json_reader
import pytest
import sentencepiece
from hard_inputs import hard_id_sequences, hard_texts
from sentencepiece import sentencepiece_model_pb2
from tiny_files import field

import spfast

Piece = sentencepiece_model_pb2.ModelProto.SentencePiece
LINES = ["the quick brown fox jumps over the lazy dog", "hello world, and other words", "café 日本語"] * 20


def train(**flags):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(LINES), model_writer=model, hard_vocab_limit=False, minloglevel=2, **flags
    )
    return model.getvalue()


def parse(contents):
    return sentencepiece_model_pb2.ModelProto.FromString(contents)


def check(contents, more_texts=()):
    """Returns the tokenizer, sentencepiece's, and the texts that both agreed on."""
    oracle = sentencepiece.SentencePieceProcessor(model_proto=contents)
    tok = spfast.Tokenizer.from_bytes(contents)
    pieces = [oracle.id_to_piece(i) for i in range(len(oracle))]
    texts = [*hard_texts(pieces, 300), *more_texts]
    expected = oracle.encode(texts)
    assert tok.encode_batch(texts) == expected
    assert [tok.encode_pieces(text) for text in texts] == oracle.encode(texts, out_type=str)
    assert pickle.loads(pickle.dumps(tok)).encode_batch(texts) == expected
    sequences = hard_id_sequences(len(oracle), 200)
    assert tok.decode_batch(sequences) == [oracle.decode(ids) for ids in sequences]
    assert [tok.token_to_id(piece) for piece in pieces] == oracle.piece_to_id(pieces)
    return tok, oracle, texts


@pytest.mark.parametrize("model_type", ["unigram", "bpe", "char", "word"])
def test_byte_fallback_without_an_unknown_piece(model_type):
    model = parse(train(model_type=model_type, vocab_size=320, byte_fallback=True, unk_id=-1))
    assert Piece.UNKNOWN not in {piece.type for piece in model.pieces}
    tok, oracle, texts = check(model.SerializeToString(), ["<0x00>", "🦙<0x00>🦙"])
    assert tok.unk_id is None
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        converted = tok.to_json()
    assert model_type == "word" or not warned
    plain = [
        text for text in texts if "<s>" not in text and "</s>" not in text and not (warned and "<0x" in text)
    ]
    assert json_reader.run(converted, plain)[0] == oracle.encode(plain)


@pytest.mark.parametrize("family", ["llama", "t5", "albert", "xlm-roberta", "gemma"])
def test_a_family_on_a_model_without_an_unknown_piece(family):
    contents = train(vocab_size=320, byte_fallback=True, unk_id=-1)
    tok = spfast.Tokenizer.from_bytes(contents, family=family)
    assert tok.decode(tok.encode("the 🦙 dog")) == "the 🦙 dog"


@pytest.mark.parametrize("name", ["unigram_nfkc", "char", "word"])
@pytest.mark.parametrize("twin_is_first", [False, True])
def test_a_control_piece_listed_again_as_user_defined(fixtures, name, twin_is_first):
    model = parse((fixtures / f"{name}.model").read_bytes())
    model.pieces.insert(
        0 if twin_is_first else len(model.pieces), Piece(piece="</s>", type=Piece.USER_DEFINED)
    )
    tok, oracle, _ = check(model.SerializeToString(), ["a</s>b", "</s>", "a </s>"])
    assert tok.eos_id == oracle.eos_id()
    assert tok.encode("</s>", parse_special=True) == [oracle.eos_id()]


@pytest.mark.parametrize(("name", "times"), [("bpe_bytes", 1), ("unigram_nfkc", 2)])
def test_duplicates_that_sentencepiece_refuses(fixtures, name, times):
    model = parse((fixtures / f"{name}.model").read_bytes())
    model.pieces.extend([Piece(piece="</s>", type=Piece.USER_DEFINED)] * times)
    with pytest.raises(RuntimeError, match="already defined"):
        sentencepiece.SentencePieceProcessor(model_proto=model.SerializeToString())
    with pytest.raises(spfast.InvalidError, match="duplicate"):
        spfast.Tokenizer.from_bytes(model.SerializeToString())


def test_self_test_samples_that_an_extension_contradicts(fixtures):
    model = parse((fixtures / "unigram_nfkc.model").read_bytes())
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model.SerializeToString()).encode_as_pieces(
        "zebra"
    )
    samples = field(4, field(1, field(1, "zebra") + field(2, " ".join(pieces))))
    model.pieces.add(piece="▁zebra", score=0)
    tok, _, _ = check(model.SerializeToString() + samples, ["zebra"])
    assert tok.encode_pieces("zebra") == ["▁zebra"] != pieces


def test_no_trainer_settings(fixtures):
    model = parse((fixtures / "unigram_nfkc.model").read_bytes())
    model.ClearField("trainer_spec")
    check(model.SerializeToString())
