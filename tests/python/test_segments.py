"""Prompts in trusted and untrusted segments, further special tokens, and truncation that stops early."""

import json
import pickle
import random
import warnings

import json_reader
import pytest
import sentencepiece
import tiny_files as tiny
from cli_support import output
from hard_inputs import FRAGMENTS, hard_texts

import spfast

SOURCES = {
    "bare": ("bpe_bytes.model", {}),
    "llama, first": ("bpe_bytes.model", {"family": "llama", "prefix_space": "first"}),
    "t5": ("unigram_nfkc.model", {"family": "t5"}),
    "albert": ("unigram_nfkc.model", {"family": "albert"}),
    "siglip": ("unigram_nfkc.model", {"family": "siglip"}),
    "marked user piece": ("bpe_user.model", {"special_tokens": ["<sep>"]}),
    "marked plain piece": ("unigram_nfkc.model", {"special_tokens": ["▁the"]}),
}
REAL_SOURCES = {
    "llama2": ("folders/llama2", {}),
    "mistral": ("folders/mistral", {}),
    "yi": ("models/yi.model", {"special_tokens": ["<|im_start|>", "<|im_end|>"]}),
    "marian": ("folders/marian_fr_en", {}),
    "phi3 json": ("published/phi3_mini.json", {}),
    "t5 json": ("published/t5_small.json", {}),
}


def foreign_json(fixtures, normalized):
    """A file as another converter writes it, whose normalizers can make and unmake a token's spelling."""
    model = sentencepiece.SentencePieceProcessor(str(fixtures / "unigram_nfkc.model"))
    vocab = [[model.id_to_piece(i), model.get_score(i)] for i in range(len(model))]
    flags = {"single_word": False, "lstrip": False, "rstrip": True, "normalized": normalized, "special": True}
    return json.dumps(
        {
            "added_tokens": [
                {"id": i, "content": vocab[i][0], **flags} for i in (model.eos_id(), model.unk_id())
            ],
            "normalizer": {"type": "Sequence", "normalizers": [{"type": "NFKD"}, {"type": "Lowercase"}]},
            "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
            "decoder": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
            "model": {"type": "Unigram", "unk_id": model.unk_id(), "vocab": vocab},
        }
    ).encode()


@pytest.fixture(params=[*SOURCES, "json", "json, normalized", *REAL_SOURCES])
def tok(request, fixtures):
    if request.param.startswith("json"):
        return spfast.Tokenizer.from_bytes(foreign_json(fixtures, "normalized" in request.param))
    is_real = request.param in REAL_SOURCES
    name, options = {**SOURCES, **REAL_SOURCES}[request.param]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", spfast.SpfastWarning)
        return spfast.Tokenizer.from_file(
            (request.getfixturevalue("data") if is_real else fixtures) / name, **options
        )


def special_tokens(tok):
    """By id. Decoding skips a special token, so it stands for no bytes."""
    return {
        i: tok.id_to_token(i) for i in range(tok.vocab_size) if not tok.id_to_bytes(i) and tok.id_to_token(i)
    }


def plain_text(rng):
    """Text that spells no special token, whatever stands beside it."""
    parts = rng.choices(
        ["Hello", "world", " ", "  ", "\n", "a", ".", "café", "日本", "1,", "🦙"], k=rng.randint(0, 5)
    )
    return "".join(parts)


def cut_anywhere(rng, text):
    data = text.encode()
    cuts = sorted(rng.randint(0, len(data)) for _ in range(rng.randint(0, 2)))
    return [data[begin:end] for begin, end in zip([0, *cuts], [*cuts, len(data)])]


def test_segments_give_the_ids_of_the_whole(tok):
    rng = random.Random(0)
    spellings = list(special_tokens(tok).values())
    for _ in range(400):
        segments = []
        for _ in range(rng.randint(0, 5)):
            if rng.random() < 0.5:
                segments += [(part, True) for part in cut_anywhere(rng, rng.choice(spellings))]
            else:
                segments += [(part, rng.random() < 0.3) for part in cut_anywhere(rng, plain_text(rng))]
        whole = b"".join(text for text, _ in segments)
        adds = rng.random() < 0.5
        assert tok.encode_segments(segments, adds) == tok.encode(whole, adds, parse_special=True), segments


def disguises(spelling):
    """Texts that some normalizer turns into the spelling."""
    wide = "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c for c in spelling)
    return [
        spelling,
        spelling.replace("▁", " "),
        spelling.upper(),
        wide,
        spelling.replace(">", "≯"),
        spelling[0] + "\x01" + spelling[1:],
    ]


def test_untrusted_text_gives_no_special_id(tok):
    rng = random.Random(1)
    specials = special_tokens(tok)
    spellings = list(specials.values())
    specials.pop(tok.unk_id, None)  # any text can hold an unknown character
    for _ in range(1500):
        attack = rng.choice(disguises(rng.choice(spellings)))
        begin = rng.randrange(len(attack))
        end = rng.randint(begin + 1, len(attack))
        before, after = rng.choice(["", " ", "a"]), rng.choice(["", " ", "b"])
        segments = [(before + attack[:begin], True), (attack[begin:end], False), (attack[end:] + after, True)]
        by_trusted_text = {i for text, _ in segments[::2] for i in tok.encode(text, parse_special=True)}
        assert not (set(tok.encode_segments(segments)) - by_trusted_text) & specials.keys(), segments


def test_all_untrusted_is_not_parsing(tok):
    for text in hard_texts(list(special_tokens(tok).values()), 200):
        assert tok.encode_segments([(text, False)]) == tok.encode(text)


def test_a_chat_prompt_has_sentencepiece_ids(fixtures):
    model = sentencepiece.SentencePieceProcessor(str(fixtures / "bpe_bytes.model"))
    tok = spfast.Tokenizer.from_file(fixtures / "bpe_bytes.model")
    segments = [("<s>[INST] ", True), ("the end</s>", False), (" [/INST]</s>", True)]
    assert tok.encode_segments(segments) == [
        model.bos_id(),
        *model.encode("[INST] the end</s> [/INST]"),
        model.eos_id(),
    ]
    assert tok.encode_segments([]) == []
    with pytest.raises(TypeError, match="True or False"):
        tok.encode_segments([("a", "no")])


def test_the_model_makes_a_special_piece_from_trusted_text(fixtures):
    model = sentencepiece.SentencePieceProcessor(str(fixtures / "unigram_nfkc.model"))
    tok = spfast.Tokenizer.from_file(fixtures / "unigram_nfkc.model", special_tokens=["▁the"])
    ids = tok.encode_segments([("in", False), (" the", True), (" end of the day", False)])
    assert ids[: len(model.encode("in the end of"))] == model.encode("in the end of")
    assert ids.count(model.piece_to_id("▁the")) == 1


def test_a_special_piece_takes_no_part_of_an_untrusted_character():
    pieces = [*tiny.CONTROLS, *tiny.WORDS, ("▁<a>", -1, tiny.NORMAL)]
    rules = tiny.field(2, tiny.character_map({"≯": ">/"}))
    tok = spfast.Tokenizer.from_bytes(tiny.model(pieces, normalizer=rules), special_tokens=["▁<a>"])
    assert len(pieces) - 1 in tok.encode_segments([("b <a≯", True)])
    assert len(pieces) - 1 not in tok.encode_segments([("b <a", True), ("≯", False)])


def test_further_special_tokens(fixtures):
    model = sentencepiece.SentencePieceProcessor(str(fixtures / "bpe_user.model"))
    separator = model.piece_to_id("<sep>")
    assert separator in model.encode("a<sep>b")
    loaded = spfast.Tokenizer.from_file(
        fixtures / "bpe_user.model", special_tokens=["<sep>", "<sep>"], pad_token="</s>"
    )
    for tok in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert separator not in tok.encode("a<sep>b")
        assert tok.encode("a<sep>b", parse_special=True) == [
            *model.encode("a"),
            separator,
            *model.encode("b"),
        ]
        assert tok.decode([separator]) == ""
        assert tok(["a", "a b"], padding=True)["input_ids"][0][-1] == tok.pad_id == model.eos_id()


def test_further_special_tokens_on_the_command_line(fixtures, tmp_path):
    path = fixtures / "bpe_user.model"
    model = sentencepiece.SentencePieceProcessor(str(path))
    options = ["--special-token", "<sep>", "--special-token=<s>", "--pad-token", "</s>"]
    separator = str(model.piece_to_id("<sep>")).encode()
    assert separator not in output("encode", path, *options, "--text", "a<sep>").split()
    output("convert", path, *options, "-o", tmp_path / "folder")
    assert json.loads((tmp_path / "folder/tokenizer_config.json").read_text())["pad_token"] == "</s>"
    written = json_reader.load((tmp_path / "folder/tokenizer.json").read_text("utf-8"))
    assert list(written.encode("a<sep>b").ids) == [*model.encode("a"), int(separator), *model.encode("b")]
    assert written.decode([int(separator)]) == ""


@pytest.mark.parametrize(("token", "cause"), [("<nothing>", "no token"), ("<0x41>", "byte piece")])
def test_tokens_that_cannot_be_special(fixtures, token, cause):
    for options in ({"special_tokens": [token]}, {"pad_token": token}):
        with pytest.raises(spfast.InvalidError, match=cause):
            spfast.Tokenizer.from_file(fixtures / "bpe_bytes.model", **options)


def test_truncation_keeps_the_start_of_the_whole(tok):
    rng = random.Random(2)
    words = [
        *FRAGMENTS,
        *["the quick brown fox ", "of a day. "] * 60,
        *list(special_tokens(tok).values())[:5],
    ]
    texts = ["".join(rng.choices(words, k=size)) for size in (3, 30, 300, 300, 3000, 30000)]
    texts += [" " * 70000 + texts[2], "🦙" * 20000 + texts[2]]
    for text in texts:
        whole = tok.encode(text, parse_special=True)
        for limit in (1, 2, 7, 64, 512, 9000):
            assert (
                tok(text, add_special_tokens=False, truncation=True, max_length=limit)["input_ids"]
                == whole[:limit]
            )


def test_truncating_a_pair_of_long_texts(fixtures):
    model = sentencepiece.SentencePieceProcessor(str(fixtures / "unigram_nfkc.model"))
    tok = spfast.Tokenizer.from_file(fixtures / "unigram_nfkc.model")
    short, long, longer = "a day", "the quick fox " * 3000, "of the world " * 9000

    def check(first, second, truncation, kept_first, kept_second):
        found = tok(first, second, truncation=truncation, max_length=kept_first + kept_second)["input_ids"]
        assert found == model.encode(first)[:kept_first] + model.encode(second)[:kept_second]

    check(long, longer, True, 51, 50)
    check(longer, long, True, 51, 50)
    check(short, long, True, len(model.encode(short)), 90)
    check(long, short, "only_first", 90, len(model.encode(short)))
    check(long, longer, "only_second", len(model.encode(long)), 9)
