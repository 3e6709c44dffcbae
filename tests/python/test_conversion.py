"""The written tokenizer.json, run by `tokenizers` and held against sentencepiece."""

import ast
import json
import os
import random
import re
import shutil
import subprocess
import warnings
from pathlib import Path

import json_reader
import pytest
import sentencepiece
from conftest import ENVS, missing
from fidelity import NORMAL, UNUSED, convert, differences, folder_json, inputs_for, load_model, reference_ids
from hard_inputs import FRAGMENTS
from merge_warnings import cure
from sentencepiece import sentencepiece_model_pb2 as schema

import spfast

# Every other model must convert with no warning.
WARNED = {
    "bpe_unused": ["unused pieces", "not itself a piece"],
    "bpe_tied_unescaped": ["equal score"],
    "axlearn_qwen3": ["not itself a piece"],
    "llama_ja_merged": ["equal score"],
    "yuan2": ["equal score"],
}
ORDINARY = ["Hello world", "The model, as it was: a word!", "hello  the world 2024.", "the text of a piece"]
RELEASES = [None, "tokenizers020", "tokenizers023"]


@pytest.fixture(params=RELEASES, ids=lambda name: name or "current")
def release(request, python_with):
    return request.param and python_with(request.param)


def check_ids(path, texts, python=None, **options):
    text, said = convert(path, **options)
    assert said == []
    ids, decoded = json_reader.run_in(python, text, texts)
    assert differences(load_model(path), texts, reference_ids(path, texts), ids)["other"] == []
    in_folder = folder_json(path, **options)
    if in_folder != text:
        assert list(json_reader.run_in(python, in_folder, texts)) == [ids, decoded]
    return ids, decoded


def unexplained(texts, ids, path, cured, older_python=None):
    """The texts whose ids are neither the model's nor those that its warnings predict."""
    references = (reference_ids(model, texts, older_python) for model in (path, cured))
    rows = zip(texts, ids, *references, strict=True)
    return sorted((text for text, ours, *allowed in rows if ours not in allowed), key=len)


def check_warned_model(path, count, python, tmp_path, python_with):
    text, said = convert(path)
    assert all(cause in line for cause, line in zip(WARNED[path.stem], said, strict=True))
    texts = ORDINARY + inputs_for(load_model(path), count)
    # sentencepiece 0.2.3 refuses this model's NUL piece.
    older = python_with("sentencepiece021") if path.stem == "axlearn_qwen3" else None
    cured = edited(path, tmp_path, lambda model: cure(model, text, said))
    for file in {text, folder_json(path)}:
        assert unexplained(texts, json_reader.run_in(python, file, texts)[0], path, cured, older) == []


def check_model(path, count, python=None):
    model = load_model(path)
    ids, decoded = check_ids(path, inputs_for(model, count), python)
    if model.denormalizer_spec.precompiled_charsmap:
        return
    oracle = sentencepiece.SentencePieceProcessor(str(path))
    known = [(sequence, text) for sequence, text in zip(ids, decoded) if oracle.unk_id() not in sequence]
    assert [text for _, text in known] == [oracle.decode(sequence) for sequence, _ in known]


def test_fixtures_give_sentencepiece_ids_and_text(fixture_model, release, tmp_path, python_with):
    if fixture_model.stem in WARNED:
        check_warned_model(fixture_model, 300, release, tmp_path, python_with)
    else:
        check_model(fixture_model, 300, release)


def test_real_models_give_sentencepiece_ids_and_text(real_model, tmp_path, python_with):
    if real_model.stem in WARNED:
        check_warned_model(real_model, 300, None, tmp_path, python_with)
    else:
        check_model(real_model, 150)


@pytest.mark.parametrize("name", ["llama2", "t5", "yi"])
@pytest.mark.parametrize("environment", RELEASES[1:])
def test_real_models_in_older_releases(data, name, environment, python_with):
    check_model(data / f"models/{name}.model", 150, python_with(environment))


def edited(path, tmp_path, change):
    model = load_model(path)
    change(model)
    (tmp_path / "edited.model").write_bytes(model.SerializeToString())
    return tmp_path / "edited.model"


@pytest.mark.parametrize("switches", range(16))
def test_every_whitespace_option_with_a_character_map(fixtures, tmp_path, switches):
    def change(model):
        normalizer = model.normalizer_spec
        normalizer.add_dummy_prefix, normalizer.remove_extra_whitespaces = (
            bool(switches & 1),
            bool(switches & 2),
        )
        normalizer.escape_whitespaces = bool(switches & 4)
        model.trainer_spec.treat_whitespace_as_suffix = bool(switches & 8)

    rng = random.Random(switches)
    parts = [" ", "  ", "\t", "\r\n", "\x01", "▁", "¨", "\u0301", "a", "the", "\u3000"]
    texts = ["".join(rng.choices(parts, k=rng.randint(1, 5))) for _ in range(300)]
    check_ids(edited(fixtures / "unigram_nfkc.model", tmp_path, change), texts)


def test_overlapping_rules_apply_from_the_left(tmp_path, release):
    rules = {"ab": "X", "bc": "Y", "bcd": "ab", "ca": "", "aa": "Z", "d": "a", "e\u0301": "é", "\r": "\n"}
    codes = lambda text: " ".join(f"{ord(c):X}" for c in text)  # noqa: E731
    (tmp_path / "rules.tsv").write_text("".join(f"{codes(k)}\t{codes(v)}\n" for k, v in rules.items()))
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["a b c d e X Y Z"]),
        model_prefix=str(tmp_path / "m"),
        model_type="char",
        vocab_size=300,
        hard_vocab_limit=False,
        byte_fallback=True,
        user_defined_symbols=["dab", "cc"],
        normalization_rule_tsv=str(tmp_path / "rules.tsv"),
        minloglevel=2,
    )
    rng = random.Random(0)
    parts = [*"aabbccde \r\n\u0301", *map(chr, range(0xFDD0, 0xFDD5)), "\U0010fffd"]
    check_ids(
        tmp_path / "m.model", ["".join(rng.choices(parts, k=rng.randint(1, 9))) for _ in range(1500)], release
    )


def test_regex_syntax_in_pieces_stays_text(fixtures, tmp_path, release):
    pieces = ["a|b", "(?<x", "[^-]", "\\d+", "$^", "{2,}", '"\n', "&&~~", "#x"]

    def change(model):
        model.pieces.extend(schema.ModelProto.SentencePiece(piece=text, type=4) for text in pieces)

    check_ids(
        edited(fixtures / "bpe_bytes.model", tmp_path, change),
        [*pieces, "".join(pieces), "a b 12 <0x41>"],
        release,
    )


@pytest.mark.parametrize("mode", ["every", "first", "never"])
@pytest.mark.parametrize("name", ["bpe_bytes", "bpe_phrases", "bpe_user", "unigram_nfkc", "word"])
@pytest.mark.parametrize("environment", RELEASES[:2], ids=["current", "0.20"])
def test_parse_special_agrees_in_every_prefix_mode(fixtures, name, mode, environment, python_with):
    tokenizer = spfast.Tokenizer.from_file(fixtures / f"{name}.model", prefix_space=mode, eos=True)
    rng = random.Random(1)
    parts = ["<s>", "</s>", "<unk>", " ", "   ", "\n", "\x01", "\x85", "▁", "\u0301", "\ufded", "the", "<"]
    texts = ["".join(rng.choices(parts, k=rng.randint(0, 5))) for _ in range(300)]
    ids, _ = json_reader.run_in(
        environment and python_with(environment), tokenizer.to_json(strict=True), texts, True
    )
    assert ids == tokenizer.encode_batch(texts, add_special_tokens=True, parse_special=True)


def test_templates_reach_the_file(fixtures):
    path = fixtures / "bpe_bytes.model"
    oracle = sentencepiece.SentencePieceProcessor(str(path))
    reader = json_reader.load(convert(path, bos=True, eos=True)[0])
    assert reader.encode("hello").ids == oracle.encode("hello", add_bos=True, add_eos=True)
    assert json_reader.load(convert(path)[0]).encode("hello").ids == oracle.encode("hello")


@pytest.mark.parametrize("family", ["xlm-roberta", "t5", "pegasus", "camembert", "mbart50"])
def test_family_ids_are_kept(fixtures, family, release):
    tokenizer = spfast.Tokenizer.from_file(fixtures / "unigram_nfkc.model", family=family)
    text, _ = convert(fixtures / "unigram_nfkc.model", family=family)
    texts = [*ORDINARY, *(f"a{token['content']} b" for token in json.loads(text)["added_tokens"])]
    expected = tokenizer.encode_batch(texts, add_special_tokens=True, parse_special=True)
    assert json_reader.run_in(release, text, texts, True)[0] == expected


def test_scores_are_the_model_floats(fixtures, tmp_path):
    def change(model):
        for piece, score in zip(
            model.pieces[10:], [-1e-45, -1.1754944e-38, -3e30, 0.1, -0.0, -16777216.0, -1e-7]
        ):
            piece.score = score

    path = edited(fixtures / "unigram_nfkc.model", tmp_path, change)
    written = dict(json.loads(convert(path)[0])["model"]["vocab"])
    normal = {piece.piece: piece.score for piece in load_model(path).pieces if piece.type == 1}
    assert {piece: written[piece] for piece in normal} == normal


@pytest.mark.parametrize(
    ("name", "style"),
    [
        ("bpe_tied_unescaped", "exact"),
        ("unigram_nfkc", "standard"),
        ("bpe_user", "standard"),
        ("word", "standard"),
    ],
)
def test_the_input_in_a_warning_shows_a_difference(fixtures, name, style):
    path = fixtures / f"{name}.model"
    text, said = convert(path, style=style)
    examples = [ast.literal_eval(found[1]) for line in said if (found := re.search(r', as in (".*")$', line))]
    assert examples
    for ours, theirs in zip(json_reader.run(text, examples)[0], reference_ids(path, examples)):
        assert ours != theirs


def test_the_standard_style_is_plain_and_right_or_warned(fixture_model, tmp_path):
    text, said = convert(fixture_model, style="standard")
    model = load_model(fixture_model)
    normalizer = json.dumps(json.loads(text)["normalizer"], ensure_ascii=False)
    assert not re.search("[\ufdd0-\ufdef]", normalizer)
    texts = ORDINARY if said else inputs_for(model, 300)
    if any(piece.type == UNUSED for piece in model.pieces):
        # This style mistreats characters that are unused pieces or none, and warns of it.
        usable = {piece.piece for piece in model.pieces if piece.type == NORMAL}
        texts = [word for word in " ".join(texts).split() if usable.issuperset(word)]
    assert texts
    ids, _ = json_reader.run(text, texts)
    if not any("added tokens" in line for line in said):
        assert json_reader.run(folder_json(fixture_model, "standard"), texts)[0] == ids
    if fixture_model.stem in WARNED:
        cured = edited(fixture_model, tmp_path, lambda model: cure(model, text, said))
        assert unexplained(texts, ids, fixture_model, cured) == []
    else:
        assert differences(model, texts, reference_ids(fixture_model, texts), ids)["other"] == []


@pytest.mark.parametrize("name", ["llama2", "mistral_v1", "open_llama_v2"])
def test_both_styles_are_one_conventional_file(data, name):
    exact = convert(data / f"models/{name}.model")
    assert exact == convert(data / f"models/{name}.model", style="standard")
    ours, published = json.loads(exact[0]), json.loads((data / "folders/llama2/tokenizer.json").read_bytes())
    del ours["decoder"]["spfast"]
    assert all(ours[part] == published[part] for part in ("normalizer", "pre_tokenizer", "decoder"))


def check_npm(path):
    folder = ENVS / "npm/node_modules"
    if not shutil.which("node") or not folder.is_dir():
        missing("node and the packages of tests/requirements/package.json")
    oracle = sentencepiece.SentencePieceProcessor(str(path))
    texts = [text for text in [*ORDINARY, "the", "café 日本語"] if oracle.unk_id() not in oracle.encode(text)]
    # That reader has no character map, and no byte fallback for Unigram.
    texts = [text for text in texts if text.isascii() or "bpe" in path.stem or "llama" in path.stem]
    texts = [text.lower() for text in texts] if "folded" in path.stem else texts
    assert texts
    for file in {convert(path)[0], folder_json(path)}:
        done = subprocess.run(
            ["node", Path(__file__).with_name("json_reader.cjs")],
            input=json.dumps([file, texts]),
            env={**os.environ, "NODE_PATH": str(folder)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr[-2000:]
        assert json.loads(done.stdout) == [oracle.encode(texts), oracle.decode(oracle.encode(texts))]


@pytest.mark.parametrize(
    "name", ["bpe_bytes", "bpe_user", "bpe_phrases", "unigram_nfkc", "unigram_folded", "char", "word"]
)
def test_npm_reader_on_fixtures(fixtures, name):
    check_npm(fixtures / f"{name}.model")


@pytest.mark.parametrize("name", ["llama2", "t5", "yi"])
def test_npm_reader_on_real_models(data, name):
    check_npm(data / f"models/{name}.model")


def test_strict_fails_and_writes_nothing(fixtures, tmp_path):
    tokenizer = spfast.Tokenizer.from_file(fixtures / "bpe_tied_unescaped.model")
    with pytest.raises(spfast.InexactError, match="equal score"):
        tokenizer.save(tmp_path / "out.json", strict=True)
    assert list(tmp_path.iterdir()) == []
    with pytest.warns(spfast.SpfastWarning, match="equal score") as caught:
        tokenizer.save(tmp_path / "out.json")
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert tokenizer._json_bytes() == (tmp_path / "out.json").read_bytes()


def test_save(fixtures, tmp_path, capsysbinary):
    tokenizer = spfast.Tokenizer.from_file(fixtures / "bpe_bytes.model")
    expected, out = tokenizer.to_json().encode(), tmp_path / "t.json"
    out.write_text("old")
    with pytest.raises(FileExistsError):
        tokenizer.save(out)
    assert out.read_text() == "old"
    tokenizer.save(out, force=True)
    tokenizer.save(tmp_path / "folder")
    tokenizer.save("-")
    assert out.read_bytes() == expected
    assert spfast.Tokenizer.from_file(tmp_path / "folder").to_json().encode() == expected
    assert capsysbinary.readouterr().out == expected
    with pytest.raises(spfast.Error, match="style"):
        tokenizer.to_json(style="plain")


def test_a_map_with_countless_rules_is_warned_of(fixtures, tmp_path):
    """Each of 60 nodes leads to the next by "a" and by "b": 2^60 rules in 64 KB."""
    units = [0] * 256 * 63
    units[0] = 256 << 10
    for level in range(1, 61):
        for byte in b"ab":
            index = 256 * level ^ byte
            units[index] = (index ^ 256 * (level + 1)) << 10 | (level == 60) << 8 | byte
    units[256 * 61] = 1 << 31
    trie = b"".join(unit.to_bytes(4, "little") for unit in units)

    def change(model):
        model.normalizer_spec.precompiled_charsmap = len(trie).to_bytes(4, "little") + trie + b"x\0"

    _, said = convert(edited(fixtures / "unigram_nfkc.model", tmp_path, change))
    assert any("too irregular" in line for line in said)


def test_a_published_file_is_given_back(data):
    path = data / "published/t5_small.json"
    assert convert(path) == (path.read_text("utf-8"), [])
    assert "prefix mode" in convert(path, prefix_space="never")[1][0]
    path = data / "folders/mistral/tokenizer.json"
    before, after = json_reader.load(path.read_text("utf-8")), json_reader.load(convert(path, eos=True)[0])
    eos = before.token_to_id("</s>")
    assert all(after.encode(text).ids == [*before.encode(text).ids, eos] for text in FRAGMENTS)
