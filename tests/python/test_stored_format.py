"""Our own tokenizer.json as a source: it gives the original model's results, and no edit goes unnoticed."""

import json
import subprocess
import sys
import warnings

import json_reader
import pytest
import sentencepiece
from fidelity import convert
from hard_inputs import hard_id_sequences, hard_texts

import spfast

TEXTS = [
    "Hello world",
    " the  Model<s> of </s> a<unk> b",
    "the text of a word",
    "a<new>b <new> c",
    "Ａ cafe\u0301 <pad>the",
]
RESAVE = """
import sys, tokenizers
sys.stdout.buffer.write(tokenizers.Tokenizer.from_str(sys.stdin.buffer.read().decode()).to_str().encode())
"""


def load(text):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return spfast.Tokenizer.from_bytes(text if isinstance(text, bytes) else text.encode())


def check_is_model(tokenizer, path):
    oracle = sentencepiece.SentencePieceProcessor(str(path))
    pieces = oracle.id_to_piece(list(range(len(oracle))))
    assert [tokenizer.id_to_token(i) for i in range(tokenizer.vocab_size)] == pieces
    texts, sequences = hard_texts(pieces, 100), hard_id_sequences(len(pieces), 100)
    assert tokenizer.encode_batch(texts) == oracle.encode(texts)
    assert tokenizer.decode_batch(sequences) == [oracle.decode(ids) for ids in sequences]
    assert tokenizer._json_bytes() == spfast.Tokenizer.from_file(path)._json_bytes()


@pytest.mark.parametrize("style", ["exact", "standard"])
def test_a_file_loads_back_as_its_model(fixture_model, style):
    check_is_model(load(convert(fixture_model, style)[0]), fixture_model)


@pytest.mark.parametrize("name", ["llama2", "yuan2", "nmt_suffix", "internlm2", "t5"])
def test_a_real_file_loads_back_as_its_model(data, name):
    check_is_model(load(convert(data / f"models/{name}.model")[0]), data / f"models/{name}.model")


@pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")
@pytest.mark.parametrize("name", ["chatglm3", "internlm2", "marian_fr_en", "mistral", "t5_flux"])
def test_a_folder_loads_back_with_all_its_settings(data, tmp_path, name):
    original = spfast.Tokenizer.from_file(data / "folders" / name)
    again = load(original._json_bytes())
    assert again(TEXTS, TEXTS[::-1]) == original(TEXTS, TEXTS[::-1])
    for tokenizer, folder in ((original, "a"), (again, "b")):
        tokenizer.save(tmp_path / folder)
    for file in (tmp_path / "a").iterdir():
        assert file.read_bytes() == (tmp_path / "b" / file.name).read_bytes()


@pytest.mark.parametrize("name", ["bpe_tied_unescaped", "unigram_suffix"])
def test_version_1_files_still_load(fixtures, name):
    """These files are never regenerated: they stand for the ones that users have."""
    tokenizer = load((fixtures / f"version1/{name}.json").read_bytes())
    oracle = sentencepiece.SentencePieceProcessor(str(fixtures / f"version1/{name}.model"))
    texts = hard_texts(oracle.id_to_piece(list(range(len(oracle)))), 200)
    assert tokenizer.encode_batch(texts) == oracle.encode(texts)
    assert tokenizer.decode_batch(oracle.encode(texts)) == oracle.decode(oracle.encode(texts))


def test_reformatting_is_no_edit(fixture_model):
    text = json.dumps(json.loads(convert(fixture_model)[0]), indent="\t", sort_keys=True)
    check_is_model(load("\ufeff" + text.replace("\n", "\r\n")), fixture_model)


@pytest.mark.parametrize("environment", [None, "tokenizers020"], ids=["current", "0.20"])
@pytest.mark.parametrize("name", ["unigram_nfkc", "unigram_suffix", "bpe_user", "word", "bpe_bytes"])
def test_a_file_that_tokenizers_saved_again_still_loads(fixtures, python_with, name, environment):
    path = fixtures / f"{name}.model"
    python = python_with(environment) if environment else sys.executable
    tokenizer = load(subprocess.check_output([python, "-c", RESAVE], input=convert(path)[0].encode()))
    if name != "bpe_bytes":
        check_is_model(tokenizer, path)
    # A plain file loses its block, and the general reader takes it.
    texts = hard_texts(["the", "▁a"], 100)
    assert tokenizer.encode_batch(texts) == sentencepiece.SentencePieceProcessor(str(path)).encode(texts)


@pytest.mark.parametrize("family", ["albert", "gpt-sw3"])
def test_a_file_whose_only_regexes_are_its_familys_survives_being_saved_again(fixtures, family):
    written = convert(fixtures / "bpe_bytes.model", family=family)[0]
    saved = subprocess.check_output([sys.executable, "-c", RESAVE], input=written.encode())
    tokenizer = load(saved)
    expected, _ = json_reader.run(saved.decode(), TEXTS, True)
    assert tokenizer.encode_batch(TEXTS, add_special_tokens=True, parse_special=True) == expected
    assert tokenizer._json_bytes() == written.encode()


def add_token(file, content="<new>", **flags):
    vocab = file["model"]["vocab"]
    names = list(vocab) if isinstance(vocab, dict) else [name for name, _ in vocab]
    token = {**file["added_tokens"][0], "special": False, "content": content, **flags}
    file["added_tokens"].append({**token, "id": names.index(content) if content in names else len(names)})


def add_eos(file):
    file["post_processor"]["single"].append({"SpecialToken": {"id": "x", "type_id": 0}})
    file["post_processor"]["special_tokens"]["x"] = {"id": "x", "ids": [2], "tokens": ["</s>"]}


def change_model(file):
    if "merges" in file["model"]:
        file["model"]["merges"] = file["model"]["merges"][:20]
    else:
        file["model"]["vocab"] = [[name, -1.0 * len(name) ** 2] for name, _ in file["model"]["vocab"]]


HONOURED = {
    "token": add_token,
    "stripping token": lambda file: add_token(file, lstrip=True, special=True),
    "piece made special": lambda file: add_token(file, "e", special=True),
    "flag": lambda file: [token.update(rstrip=True) for token in file["added_tokens"]],
    "template": add_eos,
}
FOLLOWED_OR_REFUSED = {
    "normalizer": lambda file: file["normalizer"]["normalizers"].insert(0, {"type": "Lowercase"}),
    "no normalizer": lambda file: file.update(normalizer=None),
    "pre-tokenizer": lambda file: file.update(pre_tokenizer={"type": "Whitespace"}),
    "model": change_model,
    "token removed": lambda file: file["added_tokens"].pop(),
}


@pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")
@pytest.mark.parametrize("name", ["bpe_bytes", "unigram_nfkc"])
@pytest.mark.parametrize("edit", [*HONOURED, *FOLLOWED_OR_REFUSED])
def test_an_edit_is_never_ignored(fixtures, name, edit):
    original = convert(fixtures / f"{name}.model", prefix_space="never")[0]
    file = json.loads(original)
    {**HONOURED, **FOLLOWED_OR_REFUSED}[edit](file)
    expected, _ = json_reader.run(json.dumps(file), TEXTS, True)
    assert expected != json_reader.run(original, TEXTS, True)[0]
    try:
        tokenizer = spfast.Tokenizer.from_bytes(json.dumps(file).encode())
    except spfast.UnsupportedError:
        assert edit in FOLLOWED_OR_REFUSED
        return
    assert tokenizer.encode_batch(TEXTS, add_special_tokens=True, parse_special=True) == expected


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("version", 2, "update spfast"),
        ("pieces", [[0, 2000000, 1, 0, 0]], "pieces"),
        ("pieces", [[0, 3, 1, [0], 0]], "pieces"),
        ("pieces", {"a": 1}, "pieces"),
        ("pieces", [[0, 3, 1, 0, 2]], "damaged .pieces"),
        ("switches", [1], "damaged .switches"),
        ("tokens", [[-1, 1, 5]], "tokens"),
        ("roles", [0, 99999, 0, 0, 0, 0, 0], "99999"),
        ("single", [[1, 0]] * 17, "single"),
        ("settings", "[", "settings"),
        ("algorithm", 9, "algorithm"),
    ],
)
def test_a_damaged_block_is_named(fixtures, key, value, message):
    file = json.loads(convert(fixtures / "bpe_bytes.model")[0])
    file["decoder"]["spfast"][key] = value
    with pytest.raises(spfast.Error, match=message):
        load(json.dumps(file))


NEWER = {
    "step": lambda block: block.update(steps=1 << 11),
    "high step": lambda block: block.update(steps=1 << 31),
    "flag": lambda block: block["tokens"].append([300, 1, 128]),
    "way to match": lambda block: block["tokens"].append([300, 1, 3]),
    "switch": lambda block: block["switches"].append("reads_backwards"),
}


@pytest.mark.parametrize("addition", NEWER)
def test_what_only_a_newer_release_knows_is_refused(fixtures, addition):
    file = json.loads(convert(fixtures / "bpe_bytes.model")[0])
    NEWER[addition](file["decoder"]["spfast"])
    with pytest.raises(spfast.UnsupportedError, match="a newer spfast wrote the file"):
        load(json.dumps(file))
