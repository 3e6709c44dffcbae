"""A tokenizer.json from another converter gives what `tokenizers` gives, or is refused by name."""

import json
import pickle
import random
import re
import subprocess
import unicodedata
from pathlib import Path

import published_oracle as oracle
import pytest
import sentencepiece
import tiny_files as tiny
import tokenizers
from fidelity import convert
from hard_inputs import hard_bytes, hard_texts
from sentencepiece.sentencepiece_model_pb2 import ModelProto

import spfast
from spfast._verify._causes import Cause, Judge, Tokens

SHAPES = tiny.shapes()
SHARED = ["published/phi3_mini.json", "published/t5_small.json"] + [
    f"folders/{name}/tokenizer.json" for name in ("llama2", "mistral", "minicpm3", "t5_flux", "nmt_suffix")
]
HUB = ["google-t5/t5-small", "google/flan-t5-small", "FacebookAI/xlm-roberta-base"]
JOINERS = re.compile(
    "\r\n|[\u1100-\u11ff\uff9e\uff9f\u200c\u200d\u0e33\U0001f1e6-\U0001f1ff\U0001f3fb-\U0001f3ff]"
)


def load(file, **options):
    return spfast.Tokenizer.from_bytes(
        (file if isinstance(file, str) else json.dumps(file)).encode(), **options
    )


def has_long_graphemes(text):
    """Where `tokenizers` departs from SentencePiece's use of a character map."""
    return bool(JOINERS.search(text)) or any(unicodedata.category(c)[0] == "M" for c in text)


def inputs_for(text, count):
    file = json.loads(text)
    vocab, tokens = file["model"]["vocab"], [token["content"] for token in file["added_tokens"]]
    pieces = list(vocab) if isinstance(vocab, dict) else [piece for piece, _ in vocab]
    rng = random.Random(0)
    parts = [*tokens[:20], *tokens[-8:], *" \n▁ab2.＜", " ", "  ", "``", "/s>", "\x01", "\u3000", "_"]
    texts = hard_texts(pieces, count) + [
        "".join(rng.choices(parts, k=rng.randint(1, 7))) for _ in range(count)
    ]
    if "Precompiled" not in text:
        return texts
    decomposes = '"NFKD"' in text
    return [t for t in texts if not has_long_graphemes(unicodedata.normalize("NFKD", t) if decomposes else t)]


def check_ids(text, inputs, expected_ids):
    tok, vocab = load(text), json.loads(text)["model"]["vocab"]
    judge = Judge(tok.id_to_token(tok.unk_id or 0), dict(vocab) if isinstance(vocab, list) else None)
    for one, expected in zip(inputs, expected_ids, strict=True):
        ids = tok.encode(one, add_special_tokens=True, parse_special=True)
        if ids != expected:
            sides = [Tokens(side, [tok.id_to_token(i) for i in side]) for side in (ids, expected)]
            assert judge.cause(one, *sides) is Cause.ROUNDING, (one, *sides)
        assert tok.encode_with_offsets(one, add_special_tokens=True, parse_special=True)[0] == ids


def check_decoding(text, sequences):
    tok, theirs = load(text), oracle.load(text)
    for ids in sequences:
        for skip in (True, False):
            assert tok.decode(ids, skip_special_tokens=skip) == theirs.decode(
                ids, skip_special_tokens=skip
            ), ids


@pytest.mark.parametrize("name", SHAPES)
def test_each_shape_gives_the_ids_of_tokenizers(name, python_with):
    text = json.dumps(SHAPES[name])
    inputs = inputs_for(text, 400)
    check_ids(text, inputs, *oracle.ids_in(python_with("tokenizers023"), [(text, inputs)]))


# From version 1.0, tokenizers refuses a Metaspace after Punctuation.
@pytest.mark.parametrize("name", [name for name in SHAPES if name != "deberta"])
@pytest.mark.parametrize("saved_again", [False, True])
def test_the_current_tokenizers_agrees_on_either_version_of_the_format(name, saved_again):
    text = json.dumps(SHAPES[name])
    if saved_again:
        text = tokenizers.Tokenizer.from_str(text).to_str()
    inputs = inputs_for(text, 100)
    expected = oracle.ids_of(text, inputs)
    check_ids(text, inputs, expected)
    check_decoding(text, [ids for one, ids in zip(inputs, expected) if "[N]" not in one and "<0x" not in one])


@pytest.mark.parametrize("name", SHARED + HUB)
def test_real_files(name, data, hub_folder):
    text = (data / name if name in SHARED else hub_folder(name) / "tokenizer.json").read_text(
        encoding="utf-8"
    )
    novel = sorted((data / "text").iterdir())[0].read_text(encoding="utf-8")
    inputs = [*inputs_for(text, 400), *novel.split("\n\n")[:100]]
    expected = oracle.ids_of(text, inputs)
    check_ids(text, inputs, expected)
    check_decoding(text, expected)


@pytest.mark.parametrize("environment", ["slow", "auto5"], ids=["4.46", "5"])
def test_what_transformers_writes(environment, python_with, fixtures, tmp_path):
    script = Path(__file__).with_name("published_by_transformers.py")
    pieces = {}
    for name in ("unigram_nfkc", "bpe_bytes"):
        model = ModelProto.FromString((fixtures / f"{name}.model").read_bytes())
        # The classes take for granted that these exist, and that none of the first four pieces is a word.
        lacking = {"<s>", "<pad>", "<cls>", "<sep>", "[CLS]", "[SEP]", "[MASK]"} - {
            p.piece for p in model.pieces
        }
        for spelling in sorted(lacking):
            model.pieces.insert(3, ModelProto.SentencePiece(piece=spelling, type=tiny.CONTROL))
        (tmp_path / f"{name}.model").write_bytes(model.SerializeToString())
        pieces[name] = [
            [[p.piece, p.score] for p in model.pieces],
            list(model.normalizer_spec.precompiled_charsmap),
        ]
    gemma = (
        [(text, 0, tiny.CONTROL) for text in ("<pad>", "<eos>", "<bos>")]
        + tiny.CONTROLS
        + tiny.BYTES
        + tiny.WORDS
    )
    (tmp_path / "gemma.model").write_bytes(tiny.model(gemma, tiny.BPE, True))
    subprocess.run(
        [python_with(environment), script, tmp_path], input=json.dumps(pieces).encode(), check=True
    )
    paths = sorted(tmp_path.glob("*.json"))
    assert len(paths) >= 19
    texts = [path.read_text(encoding="utf-8") for path in paths]
    jobs = [(text, inputs_for(text, 100)) for text in texts]
    for job, expected in zip(jobs, oracle.ids_in(python_with("tokenizers023"), jobs), strict=True):
        check_ids(*job, expected)


def fields_of(path, legacy=True):
    model = ModelProto.FromString(path.read_bytes())
    trainer, normalizer = model.trainer_spec, model.normalizer_spec
    switches = ("remove_extra_whitespaces", "escape_whitespaces", "add_dummy_prefix")
    return {
        "pieces": [[piece.piece, piece.score, piece.type] for piece in model.pieces],
        "trainer": {name: getattr(trainer, name) for name in ("byte_fallback", "unk_piece", "unk_id")},
        "normalizer": {name: getattr(normalizer, name) for name in switches},
        "map": normalizer.precompiled_charsmap.hex(),
        "is_bpe": trainer.model_type == tiny.BPE,
        "legacy": legacy,
    }


@pytest.fixture(scope="module")
def trained(python_with, fixtures, data, tmp_path_factory):
    """The files of published_by_training.py, by name."""
    folder = tmp_path_factory.mktemp("trained")
    own = {name: convert(fixtures / f"{name}.model")[0] for name in ("unigram_nfkc", "bpe_bytes")}
    models = [data / f"models/{name}.model" for name in ("axlearn_gpt2", "bigbird")]
    novel = sorted((data / "text").iterdir())[0].read_text(encoding="utf-8")
    request = {
        "corpus": [*novel.split("\n")[:300], "a b"],
        "files": {**own, **{name: json.dumps(SHAPES[name]) for name in ("llama", "t5_old")}},
        "models": {
            **{path.stem: fields_of(path) for path in [*models, fixtures / "bpe_tied_unescaped.model"]},
            "bpe_phrases": fields_of(fixtures / "bpe_phrases.model", legacy=False),
        },
    }
    script = Path(__file__).with_name("published_by_training.py")
    subprocess.run([python_with("auto5"), script, folder], input=json.dumps(request).encode(), check=True)
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted(folder.iterdir())}


@pytest.mark.filterwarnings("ignore:the file was changed")
def test_what_trainers_and_the_generic_converter_write(trained, python_with):
    files = [text for name, text in trained.items() if name != "unigram_no_unknown"]
    assert len(files) == 12
    jobs = [(text, inputs_for(text, 100)) for text in files]
    for job, expected in zip(jobs, oracle.ids_in(python_with("tokenizers023"), jobs), strict=True):
        check_ids(*job, expected)


def test_unigram_without_an_unknown_token_refuses_unknown_text_as_tokenizers_does(trained):
    file = trained["unigram_no_unknown"]
    tok = load(file)
    assert (tok.vocab_size, tok.unk_id) == (len(json.loads(file)["model"]["vocab"]), None)
    assert tok.encode_batch(["a  b\na", ""]) == oracle.ids_of(file, ["a  b\na", ""])
    with pytest.raises(Exception, match=r"(?i)unk"):
        oracle.ids_of(file, ["a😀"])
    with pytest.raises(spfast.InvalidError, match="no unknown token"):
        tok.encode("a😀")


def test_nmt_on_every_character():
    file = json.dumps(tiny.published(tiny.bpe_model(), [tiny.step("Nmt")], [tiny.metaspace("first", False)]))
    texts = ["a".join(chr(c) for c in range(0x10000) if not 0xD800 <= c < 0xE000), "\nab"]
    assert load(file).encode_batch(texts) == oracle.ids_of(file, texts)


@pytest.mark.parametrize(
    ("mode", "expected"), [("every", "▁▁a<s>▁▁b"), ("first", "▁▁a<s>▁b"), ("never", "▁a<s>▁b")]
)
def test_a_leading_space_is_doubled_only_in_place_of_a_prefix(mode, expected):
    steps = [tiny.replace(r"\A[ ▁]", "▁▁", "Regex")]
    tok = load(tiny.published(tiny.bpe_model(), steps, [tiny.metaspace(split=False)]), prefix_space=mode)
    assert "".join(map(tok.id_to_token, tok.encode(" a<s> b", parse_special=True))) == expected
    assert "".join(map(tok.id_to_token, tok.encode(" a", continuation=True))) == "▁a"


def test_the_character_map_follows_sentencepiece(data):
    tok = spfast.Tokenizer.from_file(data / "published/t5_small.json")
    model = sentencepiece.SentencePieceProcessor(model_file=str(data / "models/t5.model"))
    for text in ["Vie\u0323\u0302t", "cafe\u0301 ｶﾞ", "a\r\nb", b"a\xffb \xef\xbf\xbd c", "." * 41]:
        assert tok.encode(text) == model.encode(text)


@pytest.mark.parametrize("name", SHAPES)
def test_text_gives_no_special_id_unless_parsed(name):
    tok = load(SHAPES[name])
    special = {t["id"] for t in SHAPES[name]["added_tokens"] if t["special"]} - {tok.unk_id}
    for text in inputs_for(json.dumps(SHAPES[name]), 100) + hard_bytes(["<s>", "</s>", "＜s>", "[r]"], 50):
        ids, spans = tok.encode_with_offsets(text)
        assert ids == tok.encode(text) and not special & set(ids)
        assert all(0 <= begin <= end <= len(text) for begin, end in spans) and spans == sorted(spans)


def test_offsets_point_into_the_original_text():
    text = "ＡB \n é<s>12"
    ids, spans = load(SHAPES["albert"]).encode_with_offsets(text, parse_special=True)
    assert ids == oracle.ids_of(json.dumps(SHAPES["albert"]), [text])[0]
    assert [text[begin:end] for begin, end in spans] == ["ＡB", " \n ", "é", "<s>", "", "12"]


@pytest.mark.parametrize("name", ["llama", "t5_old", "deberta", "digits"])
def test_pairs(name):
    file = {**SHAPES["llama"], "post_processor": SHAPES[name]["post_processor"]}
    expected = oracle.load(json.dumps(file)).encode(("the ab", "c"))
    actual = load(file)("the ab", "c", return_token_type_ids=True)
    assert (actual["input_ids"], actual["token_type_ids"]) == (list(expected.ids), list(expected.type_ids))


@pytest.mark.parametrize(("mode", "scheme"), [("every", "always"), ("first", "first"), ("never", "never")])
@pytest.mark.parametrize("name", ["llama", "llama_never", "gemma"])
def test_prefix_space_overrides_the_file(name, mode, scheme):
    model = SHAPES[name]["model"]
    expected = oracle.ids_of(
        json.dumps(tiny.published(model, [], [tiny.metaspace(scheme, False)])), ["a<s>b c"]
    )
    assert [load(SHAPES[name], prefix_space=mode).encode("a<s>b c", parse_special=True)] == expected


def test_added_tokens_get_the_ids_that_tokenizers_gives_them():
    file = {
        **SHAPES["llama"],
        "added_tokens": [tiny.added("[x]", 900), tiny.added("ab", 1), tiny.added("[y]", 5)],
    }
    with pytest.warns(spfast.SpfastWarning, match="as id 900"):
        tok = load(file)
    assert [tok.encode("[y]ab[x]", add_special_tokens=True)] == oracle.ids_of(json.dumps(file), ["[y]ab[x]"])


def test_it_converts_and_pickles_as_itself():
    tok = load(SHAPES["t5_flags"])
    assert json.loads(tok.to_json()) == SHAPES["t5_flags"]
    assert pickle.loads(pickle.dumps(tok)).encode("a [l] cab") == tok.encode("a [l] cab")


@pytest.mark.parametrize("name", ["gemma", "t5_old"])
def test_as_people_save_it(name):
    odd = [("\0", -9, tiny.NORMAL), ("😀", -2.5e-1, tiny.NORMAL), ('\\"', -1e1, tiny.NORMAL)]
    build = tiny.bpe_model if name == "gemma" else tiny.unigram_model
    file = {**SHAPES[name], "model": build(tiny.CONTROLS + tiny.WORDS + odd)}
    untyped = {**file, "model": {k: v for k, v in file["model"].items() if k != "type"}}
    text = 'the\0 abc😀\\"é'
    expected = oracle.ids_of(json.dumps(file), [text])
    for variant in (
        json.dumps(untyped),
        json.dumps(file, ensure_ascii=False, separators=(",", ":"), sort_keys=True),
        "\ufeff\r\n"
        + json.dumps(file, indent="\t").replace("\n", "\r\n").replace("-10.0", "-0.01E+3")
        + "\r\n",
    ):
        assert [load(variant).encode(text, add_special_tokens=True)] == expected


@pytest.mark.parametrize(
    ("parts", "name"),
    [
        ({"normalizer": tiny.step("BertNormalizer")}, "BertNormalizer"),
        ({"normalizer": tiny.step("Sequence", normalizers=[tiny.step("New\x1b[2J")])}, r"New\\"),
        ({"normalizer": tiny.replace({"pattern": "a", "syntax": "perl"}, "", "Regex")}, "Replace"),
        (
            {
                "normalizer": tiny.step(
                    "Sequence",
                    normalizers=[tiny.step("Prepend", prepend=" "), tiny.step("Strip", strip_left=True)],
                )
            },
            "Strip",
        ),
        ({"pre_tokenizer": tiny.step("ByteLevel")}, "ByteLevel"),
        ({"pre_tokenizer": {**tiny.metaspace(), "replacement": "_"}}, "Metaspace"),
        ({"pre_tokenizer": None}, "no Metaspace"),
        ({"piece_normalizer": tiny.step("PrefixSpace")}, "PrefixSpace"),
        ({"post_processor": tiny.step("ByteLevel")}, "ByteLevel"),
        ({"decoder": tiny.step("WordPiece")}, "WordPiece"),
        ({"model": tiny.step("WordPiece", vocab={"a": 0})}, "WordPiece"),
        ({"model": tiny.bpe_model(dropout=0.1)}, "dropout"),
        ({"model": tiny.bpe_model(end_of_word_suffix="</w>")}, "suffix"),
        ({"model": tiny.bpe_model(tiny.CONTROLS + tiny.BYTES[:200])}, "byte pieces"),
        ({"model": tiny.unigram_model(unk_id=99)}, "unknown token"),
        ({"model": tiny.unigram_model(tiny.CONTROLS + tiny.WORDS[:3], unk_id=None)}, "no unknown token"),
        ({"version": "3.0"}, "version"),
        (
            {"normalizer": tiny.replace("zz", ""), "added_tokens": [tiny.added("zz", 288, normalized=True)]},
            "empty",
        ),
    ],
)
def test_other_pipelines_are_refused_by_name(parts, name):
    with pytest.raises(spfast.UnsupportedError, match=name):
        load({**SHAPES["llama_never"], **parts})


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"model": None}, "not a tokenizer.json"),
        ({"model": tiny.bpe_model(merges=[["a", "zz"]])}, "not in model.vocab"),
        ({"model": tiny.bpe_model(merges=["ab"])}, "model.merges has a malformed entry"),
        ({"model": tiny.bpe_model(vocab={"<unk>": 0, "a": 0})}, "id 0 of another piece"),
        ({"model": tiny.bpe_model(vocab={"<unk>": 0.5})}, "model.vocab has a malformed entry"),
        ({"model": tiny.unigram_model(vocab=[])}, "empty"),
        ({"added_tokens": [{"id": 1}]}, "added_tokens"),
        ({"normalizer": tiny.step("Precompiled", precompiled_charsmap="!")}, "base64"),
        (
            {"post_processor": {**tiny.template(["<s>", "A"], ["A", "B"]), "special_tokens": {}}},
            "post_processor",
        ),
    ],
)
def test_damaged_files_are_refused_with_the_cause(parts, cause):
    with pytest.raises(spfast.InvalidError, match=cause):
        load({**SHAPES["llama_never"], **parts})


def test_a_file_cut_anywhere_is_refused():
    data = json.dumps(SHAPES["spanning"], ensure_ascii=False).encode()
    for size in range(1, len(data)):
        with pytest.raises(spfast.InvalidError, match="cut"):
            spfast.Tokenizer.from_bytes(data[:size])
