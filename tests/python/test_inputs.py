"""Offsets and pieces against sentencepiece; options, model input and the description on bare models."""

import json
import subprocess

import pytest
import sentencepiece
from conftest import FIXTURES
from hard_inputs import hard_bytes, hard_texts

import spfast

BPE, T5, USER = (FIXTURES / f"{name}.model" for name in ("bpe_bytes", "unigram_nfkc", "bpe_user"))


def reference(path):
    return sentencepiece.SentencePieceProcessor(model_file=str(path))


def test_offsets_and_pieces_are_those_of_sentencepiece(any_model):
    if any_model.stem == "axlearn_qwen3":
        pytest.skip("the current sentencepiece refuses this model")
    oracle, tok = reference(any_model), spfast.Tokenizer.from_file(any_model)
    pieces = [oracle.id_to_piece(i) for i in range(0, len(oracle), len(oracle) // 500 + 1)]
    for text in hard_texts(pieces, 60):
        expected = oracle.encode_as_offset_mapping(text)
        assert tok.encode_with_offsets(text) == (expected["ids"], expected["offsets"]), text
        assert tok.encode_pieces(text) == expected["pieces"], text
    for data in hard_bytes(pieces, 30):
        expected = oracle.encode_as_offset_mapping(data)
        assert tok.encode_with_offsets(data) == (expected["ids"], expected["offsets"]), data


def test_offsets_point_past_the_text_steps_into_the_original():
    tok = spfast.Tokenizer.from_file(T5, family="albert")
    text = "  THE\u00a0\u00a0WÖRD [MASK]``İS\n"
    ids, spans = tok.encode_with_offsets(text, add_special_tokens=True, parse_special=True)
    assert ids == tok(text)["input_ids"]
    assert spans[0] == spans[-1] == (0, 0)
    covered = [text[start:end] for start, end in spans[1:-1]]
    assert covered[:3] == ["THE", "\u00a0\u00a0WÖRD", "[MASK]"]
    assert "".join(covered[3:]) == "``İS"


def test_bos_and_eos():
    oracle = reference(BPE)
    bos, eos, a, b = [oracle.bos_id()], [oracle.eos_id()], oracle.encode("the"), oracle.encode("word")
    assert spfast.Tokenizer.from_file(BPE)("the", "word")["input_ids"] == a + b
    for family in None, "llama":
        tok = spfast.Tokenizer.from_file(BPE, family=family, bos=True, eos=True)
        assert tok.encode("the") == a
        assert tok.encode("the", add_special_tokens=True) == bos + a + eos
        pair = tok("the", "word", return_token_type_ids=True)
        assert pair["input_ids"] == bos + a + eos + bos + b + eos
        assert pair["token_type_ids"] == [0] * (len(a) + 2) + [1] * (len(b) + 2)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (T5, {"bos": True}, "no BOS"),
        (BPE, {"family": "t5", "bos": True}, "no BOS"),
        (BPE, {"family": "bert"}, 'no family "bert".*xlm-roberta'),
        (BPE, {"lang": "en"}, "translation family"),
        (BPE, {"family": "llama", "lang": "en"}, "translation families"),
        (BPE, {"family": "llama", "target": True}, "target side"),
        (BPE, {"family": "mbart", "lang": "en"}, 'no language "en".*en_XX'),
        (BPE, {"family": "mbart", "lang": "<s>"}, "no language"),
        (BPE, {"family": "nllb", "target": True}, "needs a language"),
        (BPE, {"family": "marian"}, "vocab.json"),
    ],
)
def test_options_that_cannot_be_met(model, options, message):
    with pytest.raises(spfast.Error, match=message):
        spfast.Tokenizer.from_file(model, **options)


@pytest.mark.parametrize("name", ["Mistral", "phi-3", "open_llama", "LlamaTokenizerFast"])
def test_aliases(name):
    assert spfast.Tokenizer.from_file(BPE, family=name).describe()["family"] == "llama"


def test_options_apply_to_a_converted_file_too():
    text = "the </s> word"
    options = {"family": "mbart-50", "lang": "fr_XX"}
    expected = spfast.Tokenizer.from_file(BPE, **options)(text, text)
    for first in {}, {"family": "mbart-50"}:
        converted = spfast.Tokenizer.from_file(BPE, **first).to_json().encode()
        assert spfast.Tokenizer.from_bytes(converted, **options)(text, text) == expected
    with pytest.raises(spfast.Error, match="converted as mbart-50"):
        spfast.Tokenizer.from_bytes(converted, family="t5")


@pytest.mark.parametrize(("mode", "prefixed"), [("every", (1, 1)), ("first", (1, 0)), ("never", (0, 0))])
def test_prefix_modes(mode, prefixed):
    tok = spfast.Tokenizer.from_file(BPE, prefix_space=mode)
    spelled = "".join(tok.encode_pieces("the</s>the", parse_special=True))
    assert spelled == "</s>".join("▁" * count + "the" for count in prefixed)


@pytest.mark.parametrize("model", [USER, FIXTURES / "unigram_bytes.model"], ids=lambda path: path.stem)
def test_plain_text_never_gives_a_special_token_that_is_a_piece(model, tmp_path):
    specials = ["<sep>", "<sep>>", "(x)", "▁the"]
    (tmp_path / "tokenizer.model").write_bytes(model.read_bytes())
    config = {"tokenizer_class": "LlamaTokenizer", "additional_special_tokens": specials}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    tok, oracle = spfast.Tokenizer.from_file(tmp_path), reference(model)
    special_ids = {oracle.piece_to_id(piece) for piece in specials}
    text = "of the<sep>> a<sep>(x)(x) word"
    assert special_ids <= set(oracle.encode(text))
    ids = tok.encode(text)
    assert not special_ids & set(ids)
    assert tok.encode_with_offsets(text)[0] == ids
    assert oracle.piece_to_id("(x)") in tok.encode(text, parse_special=True)
    if model != USER:  # which has no byte fallback for "<"
        assert oracle.decode(ids) == text


def test_bad_model_input():
    tok = spfast.Tokenizer.from_file(T5, family="t5")
    for arguments, options, message in [
        ((["a"], ["b", "c"]), {}, "1 texts but 2"),
        (([("a", "b", "c")],), {}, "pair"),
        (("a",), {"padding": "left"}, "padding must be one of"),
        (("a",), {"truncation": "yes"}, "truncation must be one of"),
        (("a",), {"max_length": 0}, "max_length"),
        (("a", "b"), {"truncation": True, "max_length": 1}, "cannot truncate"),
        (("a", "of the " * 9), {"truncation": "only_first", "max_length": 9}, "cannot truncate"),
    ]:
        with pytest.raises(spfast.Error, match=message):
            tok(*arguments, **options)
    with pytest.raises(spfast.Error, match="no padding token"):
        spfast.Tokenizer.from_file(BPE)(["a"], padding=True)
    assert tok([]) == {"input_ids": [], "attention_mask": []}


def test_the_description(cli):
    oracle = reference(T5)
    report = spfast.Tokenizer.from_file(T5, family="t5").describe()
    assert (report["algorithm"], report["family"], report["template"]) == ("unigram", "t5", "$A </s>")
    assert (report["pieces"], report["vocab_size"]) == (len(oracle), len(oracle) + 100)
    assert (report["bos_id"], report["eos_id"]) == (None, oracle.eos_id())
    assert any("</s>" in warning for warning in report["conversion_warnings"])
    shown = subprocess.run(
        [cli, "inspect", T5, "--family", "t5"], check=True, capture_output=True, text=True
    ).stdout
    for words in ("Unigram", "NFKC", "it was asked for", "$A </s> $B </s>", *report["conversion_warnings"]):
        assert words in shown


def test_any_id_can_pad(fixtures):
    tokenizer = spfast.Tokenizer.from_file(fixtures / "bpe_bytes.model")
    short, long = tokenizer(["a", "a b c"], padding=True, pad_id=0)["input_ids"]
    assert short == tokenizer.encode("a") + [0] * (len(long) - 1)
    assert tokenizer("", padding="max_length", max_length=2, pad_id=899)["input_ids"] == [899, 899]
    with pytest.raises(spfast.IdError, match="cannot pad with the id 900"):
        tokenizer("a", padding=True, pad_id=900)
