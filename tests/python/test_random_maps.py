"""A conversion that passes `strict` gives sentencepiece's ids, whatever the character map and the
user-defined pieces. Both are drawn from a few characters, so that they overlap in every way."""

import functools
import random
import unicodedata
from collections import Counter
from typing import NamedTuple

import json_reader
import pytest
import sentencepiece
from fidelity import USER_DEFINED, differences, load_model
from sentencepiece import sentencepiece_model_pb2 as schema

import spfast

COMMON = "aaeeo-> \n"
# Marks and letters that compose, characters that join a grapheme, and those that the file uses as markers.
RARE = "\r\t\x01▁éＡ¨\u0301\u0302\u0316\u0323\u0338\u0344\u0600\u200d\u1100\u1161\u11a8ｶﾞ𐐀𐐨\U000111c2🫩\u0378"
MARKERS = "\ufdd0\ufdd1\ufdd3\ufdeb\U0010fffd"


class Case(NamedTuple):
    model: schema.ModelProto
    texts: list[str]


def nfkc(text):
    return unicodedata.normalize("NFKC", text)


@functools.cache
def rules_for_nfc():
    """The file composes with NFC only if the map replaces every character that NFC would."""
    return {c: nfkc(c) for c in map(chr, range(0x340, 0x2FA1E)) if not unicodedata.is_normalized("NFC", c)}


def character_map(rules):
    normalizer = sentencepiece.SentencePieceNormalizer(norm_map=list(rules.items()))
    return schema.NormalizerSpec.FromString(normalizer.serialized_normalizer_spec()).precompiled_charsmap


def make_model(rules, users, algorithm="BPE", dummy="prefix", letters="", byte_fallback=True, **switches):
    model = schema.ModelProto(
        trainer_spec={
            "model_type": algorithm,
            "byte_fallback": byte_fallback,
            "treat_whitespace_as_suffix": dummy == "suffix",
        },
        normalizer_spec={"add_dummy_prefix": dummy != "none", **switches},
    )
    if rules:
        model.normalizer_spec.precompiled_charsmap = character_map(rules)
    model.pieces.add(piece="<unk>", type="UNKNOWN")
    for byte in range(256 if byte_fallback else 0):
        model.pieces.add(piece=f"<0x{byte:02X}>", type="BYTE")
    for text in users:
        model.pieces.add(piece=text, type=USER_DEFINED)
    for rank, text in enumerate(dict.fromkeys([*letters, "▁", *"".join(users), "ae", "▁a", "a", "e"])):
        if text not in users and not any(c in users for c in text):
            model.pieces.add(piece=text, score=-2 - rank**0.5)
    return model


def random_case(rng):
    alphabet = [*rng.sample(COMMON, rng.randint(2, 6)), *rng.sample(RARE, rng.randint(0, 5))]
    if rng.random() < 0.03:
        alphabet += rng.sample(MARKERS, 2)

    def words(count, sizes):
        return ["".join(rng.choices(alphabet, k=rng.choice(sizes))) for _ in range(count)]

    is_plain = rng.random() < 0.15  # the standard style warns of any map, and of trimming
    rules, background = {}, {}
    if not is_plain and rng.random() < 0.5:  # NFKC, to which the other rules are additions
        background = rules_for_nfc()
        alphabet += rng.choice(["e\u0301", "e\u0323\u0302", ">\u0338", "\u1100\u1161\u11a8", "ｶﾞ"])
        keys = [key for key in words(60, (1, 2, 2, 3)) if nfkc(key) != "".join(map(nfkc, key))]
        keys = [key for key in keys if len(nfkc(key)) == 1 or rng.random() < 0.05]
        rules = {key: nfkc(key) for key in [*alphabet, *keys] if nfkc(key) != key}
    for key in words(0 if is_plain else rng.choice((0, 1, 2, 4, 8)), (1, 2, 2, 3, 4)):
        rules[key] = rng.choice([*words(3, (0, 1, 1, 2, 3)), " ", "X", nfkc(key), "".join(map(nfkc, key))])
    users = list(dict.fromkeys(words(rng.choice((0, 1, 2, 3, 6)), (1, 2, 2, 3, 4))))
    model = make_model(
        {key: result for key, result in {**background, **rules}.items() if key != result},
        users,
        algorithm=rng.choice(("BPE", "UNIGRAM")),
        dummy=rng.choice(("prefix", "suffix", "none")),
        letters=[c for c in [*alphabet, "X"] if rng.random() < 0.8],
        byte_fallback=rng.random() < 0.7,
        remove_extra_whitespaces=not is_plain and rng.random() < 0.5,
        escape_whitespaces=rng.random() < 0.85,
    )
    parts = [*alphabet, *rules, *users, *users, " "]
    texts = [*parts, *("".join(rng.choices(parts, k=rng.randint(2, 6))) for _ in range(150))]
    return Case(model, texts + ["".join(rng.choices(MARKERS + alphabet[0], k=4)) for _ in range(5)])


def strict_files(model, folder):
    """The tokenizer.json of each style, alone and in a folder, unless `strict` refuses it."""
    tokenizer, files = spfast.Tokenizer.from_bytes(model.SerializeToString()), {}
    for style in ("exact", "standard"):
        for name, file in (("alone.json", "alone.json"), ("folder", "folder/tokenizer.json")):
            try:
                tokenizer.save(folder / name, force=True, style=style, strict=True)
            except spfast.InexactError:
                continue
            files[style, name] = (folder / file).read_text("utf-8")
    return files


def check(case, folder, python=None):
    """Returns which files passed `strict`."""
    expected = sentencepiece.SentencePieceProcessor(model_proto=case.model.SerializeToString()).encode(
        case.texts
    )
    files = strict_files(case.model, folder)
    for file in set(files.values()):
        ids, _ = json_reader.run_in(python, file, case.texts)
        assert sorted(differences(case.model, case.texts, expected, ids)["other"], key=len) == []
    return list(files)


@pytest.mark.parametrize(
    ("environment", "count"), [(None, 300), ("tokenizers020", 20), ("tokenizers023", 20)]
)
def test_what_passes_strict_has_the_ids_of_sentencepiece(environment, count, tmp_path, python_with):
    python, passed = environment and python_with(environment), Counter()
    for number in range(count):
        passed.update(check(random_case(random.Random(f"{environment} {number}")), tmp_path, python))
    assert min(passed["exact", "alone.json"], passed["exact", "folder"]) > count * 0.6
    assert environment or passed["standard", "alone.json"] > count / 20


def with_nfc(rules):
    return {**rules_for_nfc(), "e\u0301": "é", **rules}


# Each is (rules, user-defined pieces, other arguments of make_model, texts).
EXACT = {
    "a rule across another": ({"--": "—", "---": "—", "\n": " ", "\r\n": "\n"}, [], {}, ["a -\r\n- b"]),
    "a piece that is a space": ({"a ": "x", " b": "y"}, [" "], {"dummy": "suffix"}, [" ", "  ", " a "]),
    "blank or deleted": (
        {"ab": " ", "\u200d": " ", "\x01": "", "cd": ""},
        [],
        {"dummy": "suffix"},
        ["ab", "\u200d", "\x01", " cd ", "ab\x01", "\ufdd0\ufdeb"],
    ),
    "a rule that joins the next": ({"\u0600": "x", "\U000111c2": ""}, [], {}, ["\u0600a", "\U000111c2a"]),
    "a piece in a piece": ({"a": "b"}, ["xy", "ya"], {}, ["xya", "ya", "xyya"]),
    "a piece before a mark": (with_nfc({}), ["ee", "xy", "ye"], {}, ["eee\u0301", "xye\u0301", "ye\u0301"]),
    "a rule that goes on with a letter": (with_nfc({"Ａ": "A", "Ａe": "Ae"}), [], {}, ["Ａe\u0301"]),
    "a result that NFC reorders": (with_nfc({"x": "é\u0323", "yy": "é\u0323"}), [], {}, ["x", "yy"]),
    "marks that NFC composes": (
        with_nfc({"Ａ": "a", "Ａ\u0316\u0301": "a\u0316\u0301"}),
        [],
        {},
        ["Ａ\u0316\u0301"],
    ),
    "rare scripts": ({"𐐀𐐀": "𐐨", "𐐀a": "e"}, [], {"byte_fallback": False}, ["𐐀𐐀a"]),
}


@pytest.mark.parametrize("name", EXACT)
@pytest.mark.parametrize("environment", [None, "tokenizers020"])
def test_rare_kinds_are_exact(name, environment, tmp_path, python_with):
    rules, users, options, texts = EXACT[name]
    case = Case(make_model(rules, users, **options), texts)
    assert ("exact", "alone.json") in check(case, tmp_path, environment and python_with(environment))


def test_a_rule_does_not_match_across_a_user_defined_piece(fixtures, tmp_path):
    case = Case(load_model(fixtures / "bpe_user.model"), ["tea\nends"])
    assert ("exact", "alone.json") in check(case, tmp_path)


def test_the_standard_style_does_not_match_a_piece_with_a_plain_space(tmp_path):
    model = make_model({}, ["<br />", "<p>"], dummy="none", remove_extra_whitespaces=False)
    assert ("standard", "alone.json") in check(Case(model, ["a<br />b", "<br▁/><p>"]), tmp_path)


@pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")
@pytest.mark.parametrize("rules", [{}, {"\n": " "}], ids=["trimmed", "mapped"])
def test_the_standard_style_does_not_normalize_a_piece_away(rules, python_with):
    model = make_model(rules, ["\n", "\tx"], letters="x", remove_extra_whitespaces=True).SerializeToString()
    file, texts = spfast.Tokenizer.from_bytes(model).to_json(style="standard"), ["a é x", "a\n a"]
    ids, _ = json_reader.run_in(python_with("tokenizers023"), file, texts)
    assert ids == sentencepiece.SentencePieceProcessor(model_proto=model).encode(texts)


@pytest.mark.parametrize(
    ("rules", "users", "cause"),
    [
        ({"\u0301x": "y"}, [], "starts with U\\+0301"),
        ({"a\ufdd0": "y"}, [], "too irregular"),
        ({"a": "y"}, ["a\ufdd0"], "as a marker"),
        ({}, [f"e{number}e" for number in range(100)], "too many user-defined pieces"),
    ],
)
def test_what_a_file_cannot_express_is_refused(rules, users, cause):
    tokenizer = spfast.Tokenizer.from_bytes(make_model(with_nfc(rules), users).SerializeToString())
    with pytest.raises(spfast.InexactError, match=cause):
        tokenizer.to_json(strict=True)
