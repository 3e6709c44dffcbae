"""Models that no trainer would write, against sentencepiece: a few letters, so that every tie, overlap and
option meets every other."""

import random

import json_reader
import pytest
import sentencepiece
from fidelity import convert, differences, load_model, reference_ids
from sentencepiece import sentencepiece_model_pb2 as schema

import spfast

LETTERS = "aab▁▁ .1é日🦙\u0301Ａ"
SCORES = [
    lambda rng: -rng.uniform(1, 14),
    lambda rng: -float(rng.randrange(4)),
    lambda rng: rng.choice((0.0, -0.0, 0.1, -0.1, 0.3)),
    lambda rng: rng.uniform(-9000, 3000),
    lambda rng: -rng.randrange(1, 6) - rng.random() / 1000,
]


def random_rules(rng, spec, maps):
    spec.precompiled_charsmap = rng.choice(maps)
    spec.add_dummy_prefix, spec.remove_extra_whitespaces = rng.random() < 0.6, rng.random() < 0.5
    spec.escape_whitespaces = rng.random() < 0.8


def random_model(rng, maps):
    model, kind = schema.ModelProto(), schema.ModelProto.SentencePiece
    trainer = model.trainer_spec
    trainer.model_type = rng.choice((1, 1, 1, 2, 2, 2, 3, 4))
    trainer.byte_fallback, trainer.treat_whitespace_as_suffix = rng.random() < 0.4, rng.random() < 0.2
    trainer.unk_surface = rng.choice(("", " ? ", "▁?"))
    random_rules(rng, model.normalizer_spec, maps)
    if rng.random() < 0.2:
        random_rules(rng, model.denormalizer_spec, maps)
    model.pieces.add(piece="<unk>", type=kind.UNKNOWN)
    for byte in range(256 if trainer.byte_fallback else 0):
        model.pieces.add(piece=f"<0x{byte:02X}>", type=kind.BYTE)
    texts = ["a", *rng.sample(LETTERS, 9)]
    for _ in range(rng.choice((5, 30, 100))):
        texts.append((rng.choice(texts) + rng.choice([*texts, *LETTERS]))[:20])
    odd = rng.sample((kind.USER_DEFINED, kind.UNUSED, kind.CONTROL), rng.randrange(4))
    score = rng.choice(SCORES)
    for text in dict.fromkeys(texts):
        piece_type = rng.choice(odd) if odd and text != "a" and rng.random() < 0.15 else kind.NORMAL
        model.pieces.add(piece=text, score=score(rng), type=piece_type)
    return model.SerializeToString(), [*texts, *LETTERS, "e", "\n", "…", "\u200b", "z"]


@pytest.fixture(scope="module")
def maps(fixtures):
    suffix, nfkc = (load_model(fixtures / f"unigram_{name}.model") for name in ("suffix", "nfkc"))
    specs = (suffix.normalizer_spec, suffix.denormalizer_spec, nfkc.normalizer_spec)
    return [b"", b"", *(spec.precompiled_charsmap for spec in specs)]


@pytest.mark.parametrize("seed", range(3))
def test_a_conversion_without_warning_keeps_the_ids(seed, maps, tmp_path):
    rng, path, checked = random.Random(seed), tmp_path / "random.model", 0
    for _ in range(100):
        model, parts = random_model(rng, maps)
        path.write_bytes(model)
        written, warnings = convert(path)
        if warnings:
            continue
        model = load_model(path)
        special = [piece.piece for piece in model.pieces if piece.type == piece.CONTROL]
        texts = ["".join(rng.choices(parts, k=rng.randint(1, 6))) for _ in range(60)]
        texts += [text.replace("▁", " ") for text in texts]
        texts = [text for text in texts if not any(spelling in text for spelling in special)]
        ids, _ = json_reader.run_in(None, written, texts)
        assert differences(model, texts, reference_ids(path, texts), ids)["other"] == []
        checked += 1
    assert checked > 30


def small_model(algorithm, pieces, **normalizer):
    pieces = [{"piece": text, "score": score, "type": kind} for text, score, kind in pieces]
    pieces.insert(0, {"piece": "<unk>", "type": "UNKNOWN"})
    model = schema.ModelProto(
        pieces=pieces, trainer_spec={"model_type": algorithm}, normalizer_spec=normalizer
    )
    return model.SerializeToString()


@pytest.mark.parametrize(
    ("algorithm", "pieces", "text"),
    [
        ("BPE", [(text, -0.0, "NORMAL") for text in ("a", "b", "aa")] + [("ab", 0.0, "NORMAL")], "aab"),
        ("UNIGRAM", [("▁", -1, "NORMAL"), ("a", -1, "NORMAL"), ("a ", -1, "UNUSED")], "a a"),
    ],
    ids=["zero is above minus zero", "a plain space is never matched"],
)
def test_rare_models_convert_exactly(algorithm, pieces, text):
    model = small_model(algorithm, pieces)
    ids, _ = json_reader.run_in(None, spfast.Tokenizer.from_bytes(model).to_json(strict=True), [text])
    assert ids == sentencepiece.SentencePieceProcessor(model_proto=model).encode([text])


def test_only_a_tie_that_moves_unknown_text_counts_as_rounding():
    pieces = [("aa", -1, "NORMAL"), ("b", -1, "NORMAL"), ("a", 0, "CONTROL")]
    model = schema.ModelProto.FromString(small_model("UNIGRAM", pieces, add_dummy_prefix=False))
    unknown, aa, b, control = range(4)

    def is_rounding(text, theirs, ours):
        return differences(model, [text], [theirs], [ours])["rounding"] == [text]

    assert is_rounding("aaa", [aa, unknown], [unknown, aa])
    assert not is_rounding("aaa", [aa, unknown], [aa, control])
    assert not is_rounding("bxb", [b, unknown, b], [b, b, unknown])


def test_a_control_piece_that_spells_an_unescaped_first_word_gets_a_warning():
    model = small_model("WORD", [("a", -1, "NORMAL"), (" b", 0, "CONTROL")], escape_whitespaces=False)
    with pytest.warns(spfast.SpfastWarning, match='such as " b" gets its id'):
        spfast.Tokenizer.from_bytes(model).to_json()


@pytest.mark.parametrize("seed", range(4))
def test_random_models(seed, maps):
    rng = random.Random(seed)
    for _ in range(100):
        model, parts = random_model(rng, maps)
        oracle, tokenizer = (
            sentencepiece.SentencePieceProcessor(model_proto=model),
            spfast.Tokenizer.from_bytes(model),
        )
        for size in [*range(12), *range(12), 100, 1000, 9000]:
            text = "".join(rng.choices(parts, k=size))
            text = text.replace("▁", " ") if rng.random() < 0.7 else text
            assert tokenizer.encode(text) == oracle.encode(text), text[:200]
            ids = [
                rng.randrange(max(0, tokenizer.vocab_size - 200), tokenizer.vocab_size) for _ in range(size)
            ]
            assert tokenizer.decode([*ids, 0, *ids]) == oracle.decode([*ids, 0, *ids]), ids[:200]


def test_the_end_of_a_long_word_can_change_its_start():
    """Later pairs rank higher, so they merge from the right and the word's parity decides everything."""
    letters = [chr(0x4E00 + i) for i in range(15001)]
    model = schema.ModelProto(trainer_spec={"model_type": "BPE"}, normalizer_spec={"add_dummy_prefix": False})
    model.pieces.add(piece="<unk>", type="UNKNOWN")
    for rank, (first, second) in enumerate(zip(letters, letters[1:])):
        model.pieces.add(piece=first)
        model.pieces.add(piece=first + second, score=rank)
    oracle = sentencepiece.SentencePieceProcessor(model_proto=model.SerializeToString())
    tokenizer = spfast.Tokenizer.from_bytes(model.SerializeToString())
    for text in ("".join(letters), "".join(letters[:-1])):
        assert tokenizer.encode(text) == oracle.encode(text)
