"""Native ids, and AutoTokenizer on what we write, against the slow classes of transformers."""

import functools
import json
import os
import re
import shutil
import string
import unicodedata
from pathlib import Path

import pytest
import sentencepiece
from conftest import FIXTURES
from fidelity import CONTROL, is_unigram, load_model, paths_tie
from merge_warnings import cure
from sentencepiece import sentencepiece_model_pb2 as schema
from stand_ins import (
    BPE,
    EXTENDED,
    FAIRSEQ,
    LLAMA,
    ON_REAL_MODELS,
    SPIECE,
    STAND_INS,
    T5,
    UNIGRAM,
    StandIn,
    listed,
    texts_with,
)
from transformers_oracle import UNPADDED

import spfast

pytestmark = pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")

TEXT_COUNT = int(os.environ.get("SPFAST_FAMILY_TEXTS", "150"))
SLOW_FOLDERS = ["llama2", "llama_ja_merged", "marian_fr_en", "mistral", "t5_flux", "yi", "yuan2"]
HUB_MODELS = ["google-t5/t5-small", "FacebookAI/xlm-roberta-base"]


def is_punctuation(character):
    return character in string.punctuation or unicodedata.category(character).startswith("P")


class Source:
    """A folder as its slow class sees it. It says why a conversion may give other ids for a text."""

    def __init__(self, folder, slow):
        self.slow = slow
        self.facts = slow.load(folder, slow=True)
        self.tokens = self.facts["tokens"]
        (self.model_path,) = [*folder.glob("*.model"), *folder.glob("source.spm")]
        self.model = load_model(self.model_path)

    @functools.cached_property
    def pieces(self):
        return {piece.piece: piece for piece in self.model.pieces}

    @functools.cached_property
    def vocabulary(self):
        return json.loads(self.model_path.with_name("vocab.json").read_bytes())

    def is_rounding(self, *spellings):
        def piece(text):
            is_token = text in self.tokens or text not in self.pieces
            return (
                schema.ModelProto.SentencePiece(piece=text, type=CONTROL) if is_token else self.pieces[text]
            )

        return is_unigram(self.model) and paths_tie(*([piece(text) for text in side] for side in spellings))

    def has_piece_without_id(self, text):
        found = self.slow.tokenize(text)
        return any(piece in self.pieces and piece not in self.vocabulary for piece in found)

    def has_unknown_text_with_id(self, text):
        """Whether vocab.json lists a run of characters that the model does not know, or one of them."""
        unknown = set(self.slow.tokenize(text)).difference(self.pieces, self.tokens)
        return any(entry in self.vocabulary for run in unknown for entry in (run, *run))

    def touches(self, warning, text):
        """Whether the text holds the cause that the warning names."""
        tokens = tuple(self.tokens)
        causes = {
            "digit and a comma": lambda: re.search(r"\d[^ -~]*,", unicodedata.normalize("NFKD", text)),
            "split_by_punct": lambda: any(map(is_punctuation, text)),
            "in capitals": lambda: any(text.lower().count(token) > text.count(token) for token in tokens),
            "language tag": lambda: re.search(">>.+<<", text),
            "gets none from the template": lambda: self.slow.tokenize(text)[-1:] == ["</s>"],
            "U+2581": lambda: "▁" in text and any(token in text for token in tokens),
            "U+001C": lambda: "\x1c" in text and any(token in text for token in tokens),
            "looked up in the vocabulary": lambda: self.has_unknown_text_with_id(text),
            "no id of their own": lambda: self.has_piece_without_id(text),
            "the prefix completes": lambda: text.startswith(("<PRE>", "<MID>", "<SUF>", "<EOT>")),
            "lone prefix": lambda: text.lstrip().startswith(tokens),
            "a single space before": lambda: text.startswith((" ", "▁")) and text[1:].startswith(tokens),
            "keeps that space": lambda: "¨" in text,
        }
        return any(holds() for cause, holds in causes.items() if cause in warning)


@pytest.fixture
def slow(oracle_in):
    return oracle_in("slow")


@pytest.fixture
def compare(oracle_in, tmp_path):
    def compare(folder, environment="slow"):
        autos = [oracle_in(name) for name in ("auto4", "auto457", "auto5")]
        compare_folder(folder, oracle_in(environment), autos, tmp_path)

    return compare


def differences(inputs, ours, theirs, is_excused=lambda *_: False):
    rows = zip(inputs, ours, theirs, strict=True)
    return sorted(
        (row for row in rows if row[1] != row[2] and not is_excused(*row)), key=lambda row: len(row[1])
    )[:3]


def answers(oracle, texts, pairs, **options):
    """The inputs of a model for the texts, followed by those for the pairs."""
    for_texts, for_pairs = oracle(texts, **options), oracle(pairs, **options)
    return {key: for_texts[key] + for_pairs[key] for key in for_texts}


def compare_folder(folder, slow, autos, tmp_path):
    source = Source(folder, slow)
    facts = source.facts
    tok = spfast.Tokenizer.from_file(folder)
    report = tok.describe()
    assert {role: report[role] for role in facts["roles"]} == facts["roles"]
    assert {text: tok.token_to_id(text) for text in facts["tokens"]} == facts["tokens"]

    texts = texts_with(facts["tokens"], TEXT_COUNT)
    pairs = [list(pair) for pair in zip(texts[::3], texts[::-3])]
    inputs = texts + pairs
    expected = answers(slow, texts, pairs, **UNPADDED)
    ids = expected["input_ids"]
    assert not differences(inputs, tok(inputs)["input_ids"], ids)
    assert tok(inputs) == expected
    options = {"add_special_tokens": True, "parse_special": True}
    assert tok.encode_batch(texts, **options) == ids[: len(texts)]
    assert [tok.encode_with_offsets(text, **options)[0] for text in texts] == ids[: len(texts)]

    out = tmp_path / "out"
    tok.save(out)
    assert spfast.Tokenizer.from_file(out)(inputs) == expected
    warnings = report["conversion_warnings"]

    # The ids that a warning about merges predicts.
    cured = {}
    model = load_model(source.model_path)
    if cure(model, (out / "tokenizer.json").read_bytes(), warnings):
        copy = shutil.copytree(folder, tmp_path / "cured", copy_function=shutil.copyfile)
        (copy / source.model_path.name).write_bytes(model.SerializeToString())
        slow.load(copy, slow=True)
        cured = dict(zip(map(str, inputs), answers(slow, texts, pairs, **UNPADDED)["input_ids"]))
        slow.load(folder, slow=True)

    def is_excused(row, ours, theirs):
        parts = [row] if isinstance(row, str) else row
        return (
            ours == cured.get(str(row))
            or source.is_rounding(*(map(tok.id_to_token, side) for side in (theirs, ours)))
            or any(source.touches(warning, text) for warning in warnings for text in parts)
        )

    # AutoTokenizer gives the fast class, and these pad on another side than their slow ones.
    config = folder / "tokenizer_config.json"
    if re.match("Llama|CodeLlama|Gemma", facts["class"]) and "padding_side" not in config.read_text("utf-8"):
        facts["settings"][0] = "left"
    for auto in autos:
        written = auto.load(out)
        assert [written[key] for key in ("roles", "settings", "inputs")] == [
            facts[key] for key in ("roles", "settings", "inputs")
        ]
        assert max(written["tokens"].values()) < tok.vocab_size
        got = answers(auto, texts, pairs)
        assert not differences(inputs, got["input_ids"], ids, is_excused), warnings
        same = [i for i, row in enumerate(ids) if row == got["input_ids"][i]]
        assert all(got[key][i] == expected[key][i] for key in expected for i in same)


@pytest.mark.parametrize("stand_in", [row for row in STAND_INS if not row.layout], ids=str)
def test_a_family_on_a_stand_in(stand_in, compare, tmp_path):
    compare(stand_in.write(tmp_path / "in"), stand_in.environment)


@pytest.mark.parametrize("stand_in", ON_REAL_MODELS, ids=str)
def test_a_family_on_a_real_model(stand_in, compare, data, tmp_path):
    compare(stand_in.write(tmp_path / "in", data / "models"), stand_in.environment)


@pytest.mark.parametrize("name", SLOW_FOLDERS)
def test_a_published_folder(name, compare, data):
    compare(data / "folders" / name)


def test_an_albert_with_added_tokens(compare, data):
    compare(data / "odd-folders/hebrew_modernbert")


def test_a_folder_that_names_no_class_is_not_guessed_at(slow, data, tmp_path):
    folder = data / "odd-folders/pixart_t5"
    report = spfast.Tokenizer.from_file(folder).describe()
    assert report["family"] is None
    assert "no config names a family" in report["load_warnings"][0]
    copy = shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copyfile)
    config = json.loads((folder / "tokenizer_config.json").read_bytes())
    (copy / "tokenizer_config.json").write_text(json.dumps({**config, "tokenizer_class": "T5Tokenizer"}))
    texts = texts_with(slow.load(copy, slow=True)["tokens"], 20)
    assert spfast.Tokenizer.from_file(folder, family="t5")(texts) == slow(texts)


@pytest.mark.parametrize("name", HUB_MODELS)
def test_a_snapshot_from_the_hub(name, compare, hub_folder):
    compare(hub_folder(name))


@pytest.mark.parametrize(
    ("name", "stand_in"), [("internlm2", "Llama"), ("minicpm3", "Llama"), ("nmt_suffix", "Marian")]
)
def test_a_folder_that_transformers_cannot_load_as_it_is(name, stand_in, slow, data, tmp_path):
    source, copy = data / "folders" / name, tmp_path / name
    shutil.copytree(source, copy, copy_function=shutil.copyfile)
    config = json.loads((source / "tokenizer_config.json").read_text())
    config.pop("auto_map", None)
    (copy / "tokenizer_config.json").write_text(
        json.dumps({**config, "tokenizer_class": f"{stand_in}Tokenizer"})
    )
    for side in ("source.spm", "target.spm") if stand_in == "Marian" else ():
        shutil.copy(source / "vocab.joint.spm", copy / side)
    texts = [*texts_with(slow.load(copy, slow=True)["tokens"], TEXT_COUNT), "a[UNUSED_TOKEN_145]b"]
    # MiniCPM's class is unknown, so its tokenizer.json would decide.
    ours = spfast.Tokenizer.from_file(source, family="llama" if name == "minicpm3" else None)(texts)[
        "input_ids"
    ]
    assert not differences(texts, ours, slow(texts)["input_ids"])


@pytest.mark.parametrize(
    ("family", "class_name", "file_name"),
    [("xlnet", "XLNet", SPIECE), ("t5", "T5", SPIECE), ("xlm-roberta", "XLMRoberta", FAIRSEQ)],
)
@pytest.mark.parametrize("side", ["left", "right"])
def test_truncation_and_padding(family, class_name, file_name, side, slow, tmp_path):
    config = {"truncation_side": side, "padding_side": side, "model_max_length": 21}
    folder = StandIn(family, class_name, {file_name: UNIGRAM}, config).write(tmp_path / "in")
    slow.load(folder, slow=True)
    tok = spfast.Tokenizer.from_file(folder)
    short, long = ["the", "", "a word", "the the of"], ["of the " * n + "word" for n in (9, 10, 14, 30)]
    both = [*short, *long]
    for arguments, options in [
        (("the word",), {}),
        (("the word", "of"), {"padding": "max_length"}),
        ((both,), {"truncation": True}),
        ((both,), {"padding": True, "pad_to_multiple_of": 8}),
        ((both,), {"padding": "max_length", "max_length": 9}),
        (
            (both,),
            {"padding": "longest", "truncation": True, "max_length": 9, "return_attention_mask": False},
        ),
        ((both, both[::-1]), {"padding": True, "return_token_type_ids": True}),
        ((both, both[::-1]), {"add_special_tokens": False}),
        ((both + long, both[::-1] + long), {"truncation": True, "max_length": 12}),
        ((both + long, both[::-1] + long), {"truncation": "longest_first", "max_length": 13}),
        ((long, short), {"truncation": "only_first", "max_length": 16, "padding": "max_length"}),
        ((short, long), {"truncation": "only_second", "max_length": 16}),
    ]:
        assert tok(*arguments, **options) == slow(*arguments, **options), options


def test_single_word_tokens(slow, tmp_path):
    config = {"added_tokens_decoder": listed(900, ("ing", "single_word"))}
    folder = StandIn("llama", "Llama", {LLAMA: BPE}, config).write(tmp_path / "in")
    slow.load(folder, slow=True)
    tok = spfast.Tokenizer.from_file(folder)
    texts = ["ing", "a ing b", "sing a", "a ingot", "singer", "ing.", "(ing)", "ing ing"]
    assert tok(texts) == slow(texts)
    assert any("single-word" in warning for warning in tok.describe()["conversion_warnings"])


def test_sentencepiece_trims_a_leading_space_that_the_class_keeps_without_legacy(slow, tmp_path):
    folder = StandIn("llama", "Llama", {LLAMA: "bpe_user.model"}, {"legacy": False}).write(tmp_path / "in")
    oracle = sentencepiece.SentencePieceProcessor(str(folder / LLAMA))
    texts = [" the", "  the word", "the"]
    expected = [[oracle.bos_id(), *ids] for ids in oracle.encode(texts)]
    assert spfast.Tokenizer.from_file(folder)(texts)["input_ids"] == expected
    slow.load(folder, slow=True)
    assert [ids == row for ids, row in zip(slow(texts)["input_ids"], expected)] == [False, False, True]


@pytest.mark.parametrize(
    "model", [FIXTURES / T5, FIXTURES / EXTENDED, "t5.model"], ids=lambda m: Path(m).stem
)
def test_siglip_on_text_that_leaves_nothing(model, slow, request, tmp_path):
    origin = FIXTURES if isinstance(model, Path) else request.getfixturevalue("data") / "models"
    folder = StandIn("siglip", "Siglip", {SPIECE: str(model)}).write(tmp_path / "in", origin)
    slow.load(folder, slow=True)
    tok = spfast.Tokenizer.from_file(folder)
    texts = ["", " ", "\n", "...", " ! ", "▁", "</s>", " </s> "]
    assert tok(texts) == slow(texts)
    assert tok(texts, texts[::-1]) == slow(texts, texts[::-1])
    assert tok("", padding="max_length") == slow("", padding="max_length")


def test_every_model_type_of_a_familys_class_is_an_alias(oracle_in):
    def family_of(name):
        try:
            return spfast.Tokenizer.from_file(FIXTURES / UNIGRAM, family=name).describe()["family"]
        except spfast.Error:
            return None

    classes = oracle_in("auto5").classes_of_model_types()
    families = {name: family_of(name) for name in set(classes.values()) - {None}}
    expected = {model_type: families[name] for model_type, name in classes.items() if families.get(name)}
    assert expected.keys() >= {"gemma3n", "t5gemma", "shieldgemma2", "gte", "metaclip_2", "trocr"}
    assert {model_type: family_of(model_type) for model_type in expected} == expected


@pytest.mark.parametrize("class_name", ["Ergo", "Lasr", "Siglip2", "Tipsv2", "VideoPrism"])
def test_a_class_that_runs_only_from_its_tokenizer_json(class_name, slow, oracle_in, tmp_path):
    like_t5 = class_name in ("Lasr", "VideoPrism")
    origin = StandIn("t5", "T5", {SPIECE: T5}) if like_t5 else StandIn("llama", "Llama", {LLAMA: BPE})
    folder, auto = origin.write(tmp_path / "in"), oracle_in("auto5")
    slow.load(folder)
    slow.save(tmp_path / "fast")
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": f"{class_name}Tokenizer"}))
    with pytest.raises(spfast.UnsupportedError, match=f"{class_name}Tokenizer.*only with the tokenizer.json"):
        spfast.Tokenizer.from_file(folder)
    shutil.copy(tmp_path / "fast/tokenizer.json", folder)
    assert auto.load(folder)["class"] == f"{class_name}Tokenizer"
    auto.save(folder)
    auto.load(folder)
    texts = ["Hello, World", "a text</s>of a word", " two  spaces ", "Élan 中", ""]
    assert spfast.Tokenizer.from_file(folder)(texts)["input_ids"] == auto(texts)["input_ids"]
