"""Truncation stops early, and still gives the first ids of the whole text under any steps."""

import json
import random

import pytest
import tiny_files as tiny
from conftest import FIXTURES

import spfast

pytestmark = pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")

PHRASES = ["a bc", "the abc", "abc abc", "cab hees", "e cab", "b ee\u0301"]
ODDITIES = [
    *" \n\t\x01▁´Ａ.,",
    "  ",
    "``",
    "12,",
    "é",
    "\u0301",
    "日",
    "🦙",
    "AB",
    ">>",
    "<<",
    "</s>",
    "[l]",
    "[r]",
]
FAMILIES = ["llama", "code-llama", "albert", "xlnet", "fnet", "siglip", "gpt-sw3"]


def check(tok):
    """Runs of spaces make a prefix give few ids, so that the cut falls close behind the limit."""
    rng = random.Random(0)
    for _ in range(60):
        text = "".join(rng.choices([*PHRASES * 4, *ODDITIES, *[" " * 25] * 6], k=80))
        whole = tok.encode(text, parse_special=True)
        for limit in range(1, 12):
            found = tok(text, add_special_tokens=False, truncation=True, max_length=limit)["input_ids"]
            assert found == whole[:limit], (text, limit)


def load(file):
    return spfast.Tokenizer.from_bytes(json.dumps(file).encode())


def first_id(tok, text):
    return tok(text, add_special_tokens=False, truncation=True, max_length=1)["input_ids"]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("model", ["unigram_nfkc", "bpe_user"])
def test_families(family, model):
    check(spfast.Tokenizer.from_file(FIXTURES / f"{model}.model", family))


@pytest.mark.parametrize("name", ["folders/marian_fr_en", "published/t5_small.json"])
def test_real_sources(data, name):
    check(spfast.Tokenizer.from_file(data / name))


def test_the_shapes_that_converters_write():
    for file in tiny.shapes().values():
        check(load(file))


def with_steps(normalizers=(), pre_tokenizers=(), tokens=(), pieces=()):
    model = tiny.unigram_model([*tiny.CONTROLS, *tiny.WORDS, *pieces])
    return tiny.published(model, normalizers, [*pre_tokenizers, tiny.metaspace(split=False)], tokens=tokens)


# In each, text past the word end of "bca| bcb" changes the first id.
FAR_REACHING = {
    "token": with_steps(tokens=[tiny.added("bca bcb")]),
    "normalized token": with_steps([tiny.step("Nmt")], tokens=[tiny.added("bca\tbcb", normalized=True)]),
    "piece": with_steps(pieces=[("▁bca▁bcb", -0.1, tiny.NORMAL)]),
    "literal": with_steps([tiny.replace("bca bcb", "the")]),
    "look-ahead": with_steps([tiny.replace("b(?=[a-c]+ )", "a", "Regex")]),
    "deleted space": with_steps([tiny.replace(" ", "")], pieces=[("▁bcabcb", -0.1, tiny.NORMAL)]),
    "space deleted later": with_steps(
        [tiny.replace(" ", "▁"), tiny.replace("▁", "")], pieces=[("▁bcabcb", -0.1, tiny.NORMAL)]
    ),
    "split": with_steps(
        [],
        [tiny.step("Split", pattern={"Regex": "ca bc"}, behavior="Removed", invert=False)],
        pieces=[("▁bc", -0.1, tiny.NORMAL)],
    ),
}


@pytest.mark.parametrize("name", FAR_REACHING)
def test_what_reaches_across_a_space(name):
    tok, text = load(FAR_REACHING[name]), "bca bcb" + "." * 100
    assert tok.encode(text)[0] != tok.encode("bca")[0]
    assert first_id(tok, text) == tok.encode(text)[:1]


def test_a_language_tag_reaches_across_a_space(data):
    tok = spfast.Tokenizer.from_file(data / "folders/marian_fr_en")
    text = ">>" + "le chat " * 100 + "<< dort"
    assert first_id(tok, text) == tok.encode(text)[:1] != tok.encode(text[:50])[:1]


def test_a_token_of_a_family_reaches_across_a_space(tmp_path):
    (tmp_path / "spiece.model").write_bytes(tiny.model())
    (tmp_path / "added_tokens.json").write_text(json.dumps({"bca bcb": len(tiny.CONTROLS + tiny.WORDS)}))
    tok = spfast.Tokenizer.from_file(tmp_path, "albert")
    assert first_id(tok, "bca bcb" + "." * 100) == [tok.token_to_id("bca bcb")]


def test_the_rest_is_not_looked_at():
    """Without an unknown piece, a llama anywhere in the part that is encoded is an error."""
    model = tiny.unigram_model(unk_id=None)
    tok = load(tiny.published(model, [tiny.precompiled()], [tiny.step("WhitespaceSplit"), tiny.metaspace()]))
    text = "the abc " * 100 + "🦙"
    with pytest.raises(spfast.InvalidError):
        tok.encode(text)
    assert first_id(tok, text) == tok.encode("the")
