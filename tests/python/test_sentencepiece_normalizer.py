"""spfast.sentencepiece's SentencePieceNormalizer gives what sentencepiece's gives."""

import itertools
import pickle
import random
import struct
import unicodedata

import pytest
import sentencepiece
from cli_support import UNIGRAM
from conftest import FIXTURES
from conventions import assert_same, outcome
from hard_inputs import hard_bytes, hard_texts
from sentencepiece.sentencepiece_model_pb2 import ModelProto, NormalizerSpec

import spfast.sentencepiece as spm

TEXTS = hard_texts(["▁a", "ab", "abc", "é"], 40) + hard_bytes(["▁a"], 0)[::4]
SWITCHES = ("add_dummy_prefix", "escape_whitespaces", "remove_extra_whitespaces")


def both(**source):
    return spm.SentencePieceNormalizer(**source), sentencepiece.SentencePieceNormalizer(**source)


def check_texts(ours, theirs, texts=TEXTS):
    assert_same(ours, theirs, "normalize", texts)
    assert_same(
        ours, theirs, "Normalize", [text for text in texts if theirs.normalize(text)], with_offsets=True
    )


def test_from_a_model(any_model):
    """Pieces have no part in this and are slow to pass over, so a real model comes without them."""
    source = {"model_file": str(any_model)}
    if any_model.parent != FIXTURES:
        source = {"model_proto": ModelProto.FromString(any_model.read_bytes())}
        source["model_proto"].ClearField("pieces")
    ours, theirs = both(**source)
    check_texts(ours, theirs)
    assert_same(ours, theirs, "serialized_normalizer_spec")
    assert_same(ours, theirs, "serialized_model_proto")


@pytest.mark.parametrize("values", list(itertools.product((True, False), repeat=3)), ids=str)
def test_switches_and_pickles(values):
    model, switches = ModelProto.FromString(UNIGRAM.read_bytes()), dict(zip(SWITCHES, values))
    for source in (
        {"model_proto": model},
        {"normalizer_spec": model.normalizer_spec},
        {"rule_name": "identity"},
    ):
        ours, theirs = both(**source, **switches)
        check_texts(pickle.loads(pickle.dumps(ours)), theirs)
        assert ours.__getstate__() == theirs.__getstate__()


def test_decompile(fixtures):
    for name in ("unigram_suffix", "bpe_bytes"):
        assert_same(*both(model_file=str(fixtures / f"{name}.model")), "decompile")


@pytest.mark.parametrize("name", ["nfkc", "nfkc_cf", "nmt_nfkc", "nmt_nfkc_cf"])
def test_named_rules(name):
    ours, theirs = both(rule_name=name)
    check_texts(ours, theirs)
    check_texts(
        sentencepiece.SentencePieceNormalizer(normalizer_spec=ours.serialized_normalizer_spec()), theirs
    )
    if name == "nmt_nfkc_cf":  # which has every kind of rule
        our_rules, their_rules = set(ours.decompile()), set(theirs.decompile())
        assert not our_rules - their_rules
        # Only rules for characters of a later Unicode than this system's may be lacking.
        lacking = ["".join(rule) for rule in their_rules - our_rules]
        assert [text for text in lacking if "Cn" not in map(unicodedata.category, text)] == []


def test_a_map_with_too_many_rules_is_not_listed():
    """Each of 100 nodes leads to the next by "a" and by "b"."""
    units = [1 << 31] * 512
    units[0] = 256 << 10
    for depth, byte in itertools.product(range(100), b"ab"):
        base, child = (256 + 4 * step if step < 64 else 4 * step - 252 for step in (depth, depth + 1))
        units[base ^ byte] = byte | (base ^ byte ^ child) << 10
    spec = NormalizerSpec(precompiled_charsmap=struct.pack("<513I", 2048, *units) + b"\0")
    normalizer = spm.SentencePieceNormalizer(normalizer_spec=spec)
    with pytest.raises(RuntimeError, match="over the limit"):
        normalizer.decompile()


@pytest.mark.parametrize(
    "rule", [("a" * 129, "b"), ("a", "b" * 65), ("a" * 128, "b" * 2049)], ids=["source", "growth", "result"]
)
def test_rules_past_a_limit(rule):
    with pytest.raises(RuntimeError, match="limit"):
        spm.SentencePieceNormalizer(norm_map=[rule])


@pytest.mark.parametrize("count", [1, 30, 3000])
def test_from_pairs(count):
    rng = random.Random(count)

    def text(least):
        return "".join(rng.choices("abc é日🦙\x01\U0010ffff", k=rng.randint(least, 5)))

    rules = {text(1): text(0) for _ in range(count)}
    pairs = [(source, result) for source, result in rules.items() if source != result]
    ours, theirs = both(norm_map=pairs)
    texts = [text(0) + text(0) for _ in range(300)]
    check_texts(ours, theirs, texts)
    assert ours.decompile() == theirs.decompile()
    our_map_in_theirs = sentencepiece.SentencePieceNormalizer(
        normalizer_spec=ours.serialized_normalizer_spec()
    )
    assert our_map_in_theirs.decompile() == theirs.decompile()


def test_from_a_table(tmp_path):
    lines = ["41 301\tE9\t# a comment", "U+42\tU+62 U+62", "43", "44\t", "42\t63"]
    clean, saved = tmp_path / "clean.tsv", tmp_path / "saved.tsv"
    clean.write_text("\n".join(lines) + "\n")
    saved.write_bytes(("\ufeff" + "\r\n".join(lines)).encode())
    ours, theirs = both(rule_tsv=str(clean))
    assert ours.decompile() == theirs.decompile() == spm.SentencePieceNormalizer(rule_tsv=saved).decompile()
    specs = [NormalizerSpec.FromString(side.serialized_normalizer_spec()) for side in (ours, theirs)]
    for spec in specs:
        spec.ClearField("precompiled_charsmap")
    assert specs[0] == specs[1]
    clean.write_text("41\t42\nxyz\t41\n")
    with pytest.raises(RuntimeError, match="line 2"):
        spm.SentencePieceNormalizer(rule_tsv=clean)


BAD_SOURCES = [
    {},
    {"model_file": "absent"},
    {"model_proto": b"junk"},
    {"normalizer_spec": b"junk"},
    {"normalizer_spec": NormalizerSpec(precompiled_charsmap=b"junk")},
    {"rule_name": "absent"},
    {"rule_tsv": "absent"},
    *({"norm_map": [rule]} for rule in (("", "a"), ("a", "a"), (b"\xff", "a"), ("a", b"\xff"), ("a", 1))),
    {"norm_map": [("a", "b"), ("a", "c")]},
    {"norm_map": [("a" * size, "b") for size in range(1, 33)]},
]


@pytest.mark.parametrize("source", BAD_SOURCES, ids=lambda source: ascii(source)[:50])
def test_bad_sources(source):
    ours, theirs = (outcome(module.SentencePieceNormalizer, **source) for module in (spm, sentencepiece))
    assert ours == theirs and ours[0] == "raises"
