"""Native ids, and AutoTokenizer on what we write, against the slow classes of transformers 4.46."""

import json
import os
import random
import re
import shutil
import unicodedata
from pathlib import Path

import pytest
from conftest import FIXTURES, ROOT
from hard_inputs import FRAGMENTS
from sentencepiece import sentencepiece_model_pb2
from transformers_oracle import Oracle

import spfast

pytestmark = pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")

TEXT_COUNT = int(os.environ.get("SPFAST_FAMILY_TEXTS", "150"))
BPE, UNIGRAM, T5 = "bpe_bytes", "unigram_folded", "unigram_nfkc"
LLAMA, SPIECE, FAIRSEQ = "tokenizer.model", "spiece.model", "sentencepiece.bpe.model"


def listed(first_id, *tokens):
    flags = dict.fromkeys(("lstrip", "rstrip", "single_word", "normalized", "special"), False)
    return {
        str(first_id + i): {**flags, "content": content, **dict.fromkeys(set_flags, True)}
        for i, (content, *set_flags) in enumerate(tokens)
    }


CHAT = listed(900, ("<|user|>", "special", "rstrip"), ("<|end|>", "special"), ("plugh", "normalized"))
SEAMLESS_CODES = {"additional_special_tokens": ["__eng__", "__fra__", "__deu__"]}

# Class, stand-in model (a fixture, else a real one), the class's file name, and the config.
# fmt: off
STAND_INS = [
    ("Llama", BPE, LLAMA, {"add_eos_token": True, "pad_token": "<pad>"}),
    ("Llama", BPE, LLAMA, {"legacy": False}),
    ("Llama", BPE, LLAMA, {"legacy": False, "add_prefix_space": False, "add_bos_token": False}),
    ("Llama", BPE, LLAMA, {"legacy": False, "added_tokens_decoder": CHAT, "eos_token": "<|end|>"}),
    ("Llama", BPE, LLAMA, {"added_tokens_decoder": listed(905, ("<gap>", "lstrip"), ("<x>", "special"))}),
    ("Llama", "yi", LLAMA, {"legacy": False}),
    ("CodeLlama", BPE, LLAMA, {}),
    ("Gemma", BPE, LLAMA, {}),
    ("Gemma", "keras_gemma", LLAMA, {}),
    ("T5", T5, SPIECE, {"extra_ids": 7}),
    ("T5", T5, SPIECE, {"extra_ids": 7, "additional_special_tokens": ["<new>"]}),
    ("T5", T5, SPIECE, {"extra_ids": 3, "legacy": False}),
    ("T5", T5, SPIECE, {"extra_ids": 0, "legacy": False, "add_prefix_space": False}),
    ("Albert", T5, SPIECE, {"added_tokens_decoder": listed(600, ("plugh", "normalized"))}),
    ("Albert", "albert", SPIECE, {}),
    ("XLNet", T5, SPIECE, {"remove_space": False, "do_lower_case": True, "keep_accents": True}),
    ("XLNet", "xlnet", SPIECE, {}),
    ("XLMRoberta", UNIGRAM, FAIRSEQ, {}),
    ("Camembert", UNIGRAM, FAIRSEQ, {}),
    ("Barthez", UNIGRAM, FAIRSEQ, {}),
    ("MBart", UNIGRAM, FAIRSEQ, {"tgt_lang": "ro_RO"}),
    ("MBart50", UNIGRAM, FAIRSEQ, {"src_lang": "sl_SI", "tgt_lang": "ja_XX"}),
    ("Nllb", UNIGRAM, FAIRSEQ, {"tgt_lang": "zul_Latn"}),
    ("Nllb", UNIGRAM, FAIRSEQ, {"legacy_behaviour": True, "src_lang": "fra_Latn"}),
    ("SeamlessM4T", UNIGRAM, FAIRSEQ, {**SEAMLESS_CODES, "tgt_lang": "deu"}),
    ("Pegasus", T5, SPIECE, {}),
    ("Pegasus", "pegasus", SPIECE, {"offset": 0, "mask_token_sent": None, "mask_token": "[MASK]"}),
    ("BigBird", UNIGRAM, SPIECE, {}),
    ("BigBird", "bigbird", SPIECE, {}),
    ("Reformer", UNIGRAM, SPIECE, {}),
    ("RemBert", T5, "sentencepiece.model", {"do_lower_case": True}),
    ("FNet", T5, SPIECE, {}),
    ("DebertaV2", T5, "spm.model", {"split_by_punct": True, "do_lower_case": True}),
    ("DebertaV2", "deberta_v3", "spm.model", {}),
    ("XGLM", UNIGRAM, FAIRSEQ, {}),
    ("BertGeneration", UNIGRAM, SPIECE, {}),
    ("Siglip", "t5", SPIECE, {}),
    ("PLBart", UNIGRAM, FAIRSEQ, {}),
    ("PLBart", UNIGRAM, FAIRSEQ, {"language_codes": "multi", "src_lang": "go", "tgt_lang": "python"}),
    ("GPTSw3", BPE, SPIECE, {}),
    ("Marian", UNIGRAM, "source.spm", {}),
    ("M2M100", UNIGRAM, FAIRSEQ, {"tgt_lang": "zu"}),
    ("M2M100", UNIGRAM, FAIRSEQ, {"language_codes": "wmt21", "additional_special_tokens": ["__en__"]}),
    ("Speech2Text", UNIGRAM, FAIRSEQ, {"do_lower_case": True}),
    ("Speech2Text", UNIGRAM, FAIRSEQ, {"lang_codes": "mustc"}),
]
SLOW_FOLDERS = ["llama2", "llama_ja_merged", "marian_fr_en", "mistral", "t5_flux", "yi", "yuan2"]
HUB_MODELS = ["google-t5/t5-small", "FacebookAI/xlm-roberta-base"]

WORDS = [
    "Hello", "hello world", "the text", " ", " ", " ", "``Hi''", "'''", "2010,", "a 1,000, b5,", "x.y",
    "Élan", "ℌ", "PLUGH", "<PRE>", "<UNK>", ">>fra<<", ">>", "<<", "\x1c", "\u00ad", "\u2009",
    "हिन्दी", "ж", "Ж", "«", "ʘ",
]
# fmt: on

# The texts that each warning of a conversion excuses; `t` holds the added tokens.
EXCUSES = {
    "digit and a comma": lambda text, t: re.search(r"\d[^ -~]*,", unicodedata.normalize("NFKD", text)),
    "split_by_punct": lambda text, t: any(unicodedata.category(c)[0] in "PS" for c in text),
    "in capitals": lambda text, t: any(text.lower().count(k) > text.count(k) for k in t),
    "language tag": lambda text, t: ">>" in text,
    "gets none from the template": lambda text, t: "</s>" in text,
    "U+2581": lambda text, t: "▁" in text,
    "U+001C": lambda text, t: "\x1c" in text,
    "looked up in the vocabulary": lambda text, t: not text.isascii() or re.search(r"[^\w\s.,]", text),
    "the prefix completes": lambda text, t: text.startswith(("<PRE>", "<MID>", "<SUF>", "<EOT>")),
    "lone prefix": lambda text, t: text.lstrip().startswith(tuple(t)),
    "a single space before": lambda text, t: text.startswith((" ", "▁")) and text[1:].startswith(tuple(t)),
    "keeps that space": lambda text, t: "¨" in text,
    "no id of their own": lambda text, t: not text.isascii(),
}


def oracle_fixture(name):
    @pytest.fixture(scope="module", name=name)
    def start(python_with):
        oracle = Oracle(python_with(name))
        yield oracle
        oracle.close()

    return start


_slow, _auto4, _auto5 = map(oracle_fixture, ("slow", "auto4", "auto5"))


@pytest.fixture
def compare(slow, auto4, auto5, tmp_path):
    return lambda folder, **options: compare_folder(folder, slow, (auto4, auto5), tmp_path / "out", **options)


def texts_with(tokens, count=TEXT_COUNT):
    rng = random.Random(0)
    tokens = sorted(tokens, key=tokens.get)
    tokens = tokens[:8] + tokens[-6:]

    def part():
        return rng.choice(rng.choice((tokens, WORDS, WORDS, FRAGMENTS)))

    mixed = ("".join(part() for _ in range(rng.choice((1, 2, 3, 4, 6, 12)))) for _ in range(count))
    framed = (frame.format(token) for token in tokens for frame in ("{}Hi", " {}", "Hi {} Hi", "Hi{}\nHi"))
    return ["", *WORDS, *framed, *mixed]


def differences(inputs, ours, theirs, is_excused=lambda *_: False):
    rows = zip(inputs, ours, theirs, strict=True)
    return sorted(
        (row for row in rows if row[1] != row[2] and not is_excused(*row)), key=lambda row: len(row[1])
    )[:3]


def compare_folder(folder, slow, autos, out, **slow_options):
    facts = slow.load(folder, slow=True, **slow_options)
    tok = spfast.Tokenizer.from_file(folder)
    report = tok.describe()
    assert {role: report[role] for role in facts["roles"]} == facts["roles"]
    assert {text: tok.token_to_id(text) for text in facts["tokens"]} == facts["tokens"]

    texts = texts_with(facts["tokens"])
    inputs = texts + [list(pair) for pair in zip(texts[::3], texts[::-3])]
    expected = {key: [] for key in facts["inputs"]}
    for batch in inputs[: len(texts)], inputs[len(texts) :]:
        for key, rows in slow(batch, padding=False, pad_to_multiple_of=None).items():
            expected[key] += rows
    ids = expected["input_ids"]
    assert not differences(inputs, tok(inputs)["input_ids"], ids)
    assert tok(inputs) == expected
    options = {"add_special_tokens": True, "parse_special": True}
    assert tok.encode_batch(texts, **options) == ids[: len(texts)]
    assert [tok.encode_with_offsets(text, **options)[0] for text in texts] == ids[: len(texts)]

    tok.save(out)
    assert spfast.Tokenizer.from_file(out)(inputs) == expected
    excuses = [
        excuse for key, excuse in EXCUSES.items() if any(key in w for w in report["conversion_warnings"])
    ]

    def is_excused(row, ours, theirs):
        is_rounding = report["algorithm"] == "unigram" and sorted(ours) == sorted(theirs)
        spellings = {"".join(map(tok.id_to_token, side)) for side in (ours, theirs)}
        is_tie = len(spellings) == 1 and any("equal score" in w for w in report["conversion_warnings"])
        row = [row] if isinstance(row, str) else row
        return (
            is_rounding or is_tie or any(excuse(text, facts["tokens"]) for excuse in excuses for text in row)
        )

    for auto in autos:
        written = auto.load(out)
        assert [written[key] for key in ("roles", "settings", "inputs")] == [
            facts[key] for key in ("roles", "settings", "inputs")
        ]
        assert max(written["tokens"].values()) < tok.vocab_size
        results = [auto(inputs[: len(texts)]), auto(texts[::3], texts[::-3])]
        got = {key: results[0][key] + results[1][key] for key in expected}
        assert not differences(inputs, got["input_ids"], ids, is_excused), report["conversion_warnings"]
        same = [i for i, row in enumerate(ids) if row == got["input_ids"][i]]
        assert all(got[key][i] == expected[key][i] for key in expected for i in same)


def write_stand_in(folder, name, model, file_name, config):
    folder.mkdir()
    proto = sentencepiece_model_pb2.ModelProto.FromString(model.read_bytes())
    if "lang_codes" in config:
        proto.pieces[3].piece = "<lang:pt>"
    (folder / file_name).write_bytes(proto.SerializeToString())
    (folder / "tokenizer_config.json").write_text(
        json.dumps({"tokenizer_class": f"{name}Tokenizer", **config})
    )
    if name == "Marian":
        shutil.copy(FIXTURES / "bpe_unused.model", folder / "target.spm")
    if name in ("Marian", "M2M100", "Speech2Text"):
        pieces = [piece.piece for i, piece in enumerate(proto.pieces[3:]) if i % 40 != 39]
        random.Random(0).shuffle(pieces)
        words = ["<s>", "<pad>", "</s>", "<unk>", *pieces, "ʘ", ">>fra<<", "▁elsewhere"]
        (folder / "vocab.json").write_text(json.dumps({word: i for i, word in enumerate(words)}))
    return folder


@pytest.mark.parametrize("row", STAND_INS, ids=lambda row: "-".join((*row[:2], *row[3])))
def test_a_family_on_a_stand_in(row, compare, slow, tmp_path, request):
    name, model, file_name, config = row
    path = FIXTURES / f"{model}.model"
    path = path if path.exists() else request.getfixturevalue("data") / "models" / path.name
    folder = write_stand_in(tmp_path / "in", name, path, file_name, config)
    compare(folder)
    if "tgt_lang" in config or name == "Marian":
        texts = texts_with({"</s>": 0}, 20)
        expected = slow(text_target=texts, padding=False, pad_to_multiple_of=None)["input_ids"]
        assert spfast.Tokenizer.from_file(folder, target=True)(texts)["input_ids"] == expected


@pytest.mark.parametrize("name", SLOW_FOLDERS)
def test_a_published_folder(name, compare, data):
    compare(data / "folders" / name)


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
    texts = [*texts_with(slow.load(copy, slow=True)["tokens"]), "a[UNUSED_TOKEN_145]b"]
    ours = spfast.Tokenizer.from_file(source)(texts)["input_ids"]
    assert not differences(texts, ours, slow(texts)["input_ids"])


@pytest.mark.parametrize(("name", "file_name"), [("XLNet", SPIECE), ("T5", SPIECE), ("XLMRoberta", FAIRSEQ)])
@pytest.mark.parametrize("side", ["left", "right"])
def test_truncation_and_padding(name, file_name, side, slow, tmp_path):
    config = {"truncation_side": side, "padding_side": side, "model_max_length": 21}
    folder = write_stand_in(tmp_path / "in", name, FIXTURES / f"{UNIGRAM}.model", file_name, config)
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
    folder = write_stand_in(tmp_path / "in", "Llama", FIXTURES / f"{BPE}.model", "tokenizer.model", config)
    slow.load(folder, slow=True)
    tok = spfast.Tokenizer.from_file(folder)
    texts = ["ing", "a ing b", "sing a", "a ingot", "singer", "ing.", "(ing)", "ing ing"]
    assert tok(texts) == slow(texts)
    assert any("single-word" in warning for warning in tok.describe()["conversion_warnings"])


def test_every_family_is_tested_and_documented():
    with pytest.raises(spfast.Error, match="choose one of") as raised:
        spfast.Tokenizer.from_file(FIXTURES / f"{BPE}.model", family="none")
    families = str(raised.value).split("choose one of ")[1].split(", ")
    tested = {row[0].lower() for row in STAND_INS} | {"chatglm3", "internlm2"}
    assert {family.replace("-", "") for family in families} == tested
    page = Path(ROOT, "docs/families.md").read_text()
    assert [family for family in families if f"| `{family}` |" not in page] == []
