"""Folders as people really have them: untidy, contradictory, linked, or written by us."""

import json
import locale
import random
import shutil
import subprocess
import warnings

import pytest
import sentencepiece
from conftest import FIXTURES, missing
from stand_ins import listed

import spfast

MODEL = (FIXTURES / "bpe_bytes.model").read_bytes()
ORACLE = sentencepiece.SentencePieceProcessor(model_proto=MODEL)
CONFIG = "tokenizer_config.json"
LLAMA = {"tokenizer_class": "LlamaTokenizer"}
TEXT = "the<a>word <b> </s>"


def make(folder, files, model="tokenizer.model"):
    folder.mkdir(exist_ok=True)
    for name, content in {**({model: MODEL} if model else {}), **files}.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_untidy_config_reads_like_a_clean_one(tmp_path):
    clean = {
        **LLAMA,
        "eos_token": "<a>",
        "additional_special_tokens": ["<b>"],
        "chat_template": "x",
        "own": 1,
    }
    added = {"<a>": 900, "<b>": 901}
    untidy = {**clean, "eos_token": {"__type": "AddedToken", "content": "<a>", "lstrip": None}}
    untidy.update(additional_special_tokens=[{"content": "<b>"}], unk_token="")
    for key in (
        "legacy",
        "add_bos_token",
        "bos_token",
        "pad_token",
        "added_tokens_decoder",
        "model_max_length",
    ):
        untidy[key] = None

    def saved_on_windows(value):
        return json.dumps(dict(reversed(value.items())), indent=2).replace("\n", "\r\n").encode("utf-8-sig")

    spfast.convert(make(tmp_path / "a", {CONFIG: clean, "added_tokens.json": added}), tmp_path / "a_out")
    files = {CONFIG: saved_on_windows(untidy), "added_tokens.json": saved_on_windows(added)}
    spfast.convert(make(tmp_path / "b", files), tmp_path / "b_out")
    assert contents(tmp_path / "a_out") == contents(tmp_path / "b_out")
    written = json.loads((tmp_path / "b_out" / CONFIG).read_text())
    assert written.items() >= {**clean, "tokenizer_class": "PreTrainedTokenizerFast"}.items()


TWICE = b'{"added_tokens_decoder": {"900": {"content": "<a>"}, "900": {"content": "<b>"}}}'
LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n"


@pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")
@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {CONFIG: TWICE},
            'tokenizer_config.json": "added_tokens_decoder": "<a>" and "<b>" both have the id 900',
        ),
        ({"added_tokens.json": {"<a>": 900, "<b>": 900}}, 'added_tokens.json": "<a>" and "<b>" both'),
        ({"added_tokens.json": {"<a>": "900"}}, 'added_tokens.json": "<a>" must be a whole number'),
        ({"added_tokens.json": {"<a>": -1}}, 'added_tokens.json": the token "<a>" has the id -1'),
        ({CONFIG: {"added_tokens_decoder": {"x": "<a>"}}}, '"added_tokens_decoder" must be'),
        ({CONFIG: {"added_tokens_decoder": {"99999999": "<a>"}}}, "outside the limit"),
        ({CONFIG: {**LLAMA, "legacy": "false"}}, 'tokenizer_config.json": "legacy" must be true or false'),
        ({CONFIG: {"extra_special_tokens": "<a>"}}, '"extra_special_tokens" must be a list or an object'),
        ({CONFIG: {f"a{i}_token": "<a>" for i in range(1001)}}, "limit of 1000 keys that name a token"),
        ({CONFIG: {"padding_side": "up"}}, '"padding_side" must be'),
        ({"special_tokens_map.json": {"eos_token": 2}}, 'special_tokens_map.json": "eos_token" must be'),
        (
            {CONFIG: {"tokenizer_class": "T5Tokenizer", "additional_special_tokens": ["<extra_id_0>"]}},
            "extra_ids",
        ),
        ({CONFIG: {"tokenizer_class": "MBartTokenizer", "src_lang": "xx_YY"}}, '"src_lang".*"xx_YY"'),
        ({CONFIG: {"tokenizer_class": "MarianTokenizer"}}, '"vocab.json" is missing'),
        ({CONFIG: {"tokenizer_class": "MarianTokenizer"}, "vocab.json": {"a": 0}}, "lacks the unknown token"),
        ({CONFIG: {"tokenizer_class": "T5Tokenizer"}, "other.spm": MODEL}, "both .* may be the model"),
        ({CONFIG: b'{"a": '}, 'tokenizer_config.json": the JSON is cut'),
        ({CONFIG: b""}, 'tokenizer_config.json": the file is empty'),
        ({CONFIG: b"[]"}, "not an object"),
        ({CONFIG: json.dumps(LLAMA).encode("utf-16")}, "UTF-16"),
        ({"config.json": b'{"a": [1, '}, '"config.json": the JSON is cut'),
        ({"tokenizer.model": LFS}, 'tokenizer.model": .*LFS'),
        ({"tokenizer.json": LFS}, 'tokenizer.json": .*LFS'),
    ],
)
def test_a_fault_is_named_by_file_and_key(files, message, tmp_path):
    with pytest.raises(spfast.Error, match=message):
        spfast.Tokenizer.from_file(make(tmp_path, files))


MALFORMED = [
    b'"tokenizer_class": "LlamaTokenizer"}',
    b'// saved by hand\n{"a": 1}',
    b"tokenizer_class: LlamaTokenizer",
    b"Entry not found",
    b"{'a': 1}",
    b'{"a": 1,}',
    b'{"a": True}',
    b'{"a": "\\q"}',
    b'{"a": "\\ud800"}',
    b'{"a": 1} {"b": 2}',
]


@pytest.mark.parametrize("config", MALFORMED)
def test_a_malformed_config_is_called_that(config, tmp_path):
    with pytest.raises(spfast.InvalidError, match=f'{CONFIG}": the JSON is cut or malformed on line 1'):
        spfast.Tokenizer.from_file(make(tmp_path, {CONFIG: config}))


def test_a_configs_own_values_are_carried_over(tmp_path):
    rng = random.Random(0)
    numbers = [rng.uniform(-1, 1) * 10 ** rng.randrange(-300, 300) for _ in range(300)]
    own = {
        "numbers": [*numbers, 0.1, 0.1 + 0.2, 1e30, -7, 2**40],
        "a\0b": ['\0\n\\"/é😀', {}, [[]], None, True, False],
    }
    spfast.convert(make(tmp_path / "in", {CONFIG: {**LLAMA, "own": own}}), tmp_path / "out")
    written = json.loads((tmp_path / "out" / CONFIG).read_bytes())["own"]
    assert written == own


def test_the_locales_decimal_point_changes_nothing(tmp_path, monkeypatch):
    """Pashto's is U+066B, which has two bytes."""
    command = ["localedef", "-i", "ps_AF", "-f", "UTF-8", tmp_path / "ps_AF.UTF-8"]
    if not shutil.which("localedef") or subprocess.run(command, capture_output=True).returncode != 0:
        missing("localedef with the sources of the locales")
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    source = make(tmp_path / "in", {CONFIG: {**LLAMA, "own": 0.25}})
    spfast.convert(source, tmp_path / "expected")
    before = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, "ps_AF.UTF-8")
        spfast.convert(source, tmp_path / "out")
        ids = spfast.Tokenizer.from_file(tmp_path / "out").encode("the word")
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)
    assert contents(tmp_path / "out") == contents(tmp_path / "expected")
    assert ids == ORACLE.encode("the word")


def test_a_folder_without_a_model(tmp_path):
    with pytest.raises(FileNotFoundError, match="has no tokenizer"):
        spfast.Tokenizer.from_file(make(tmp_path, {CONFIG: LLAMA}, model=None))
    (tmp_path / "tokenizer.model").symlink_to("gone")
    with pytest.raises(FileNotFoundError, match="broken link"):
        spfast.Tokenizer.from_file(tmp_path)


def test_file_names_in_a_config_are_neither_followed_nor_carried_over(tmp_path):
    outside = make(tmp_path / "outside", {"map.json": {"eos_token": "<a>"}}, model="real.model")
    config = {
        **LLAMA,
        "vocab_file": "../outside/real.model",
        "special_tokens_map_file": str(outside / "map.json"),
    }
    with pytest.raises(FileNotFoundError):
        spfast.Tokenizer.from_file(make(tmp_path / "in", {CONFIG: config}, model=None))
    tok = spfast.Tokenizer.from_file(make(tmp_path / "in", {}))
    assert tok.eos_id == ORACLE.eos_id()
    tok.save(tmp_path / "out")
    assert "outside" not in (tmp_path / "out" / CONFIG).read_text()


@pytest.mark.parametrize(
    ("files", "family", "reason"),
    [
        ({CONFIG: LLAMA, "config.json": {"tokenizer_class": "GemmaTokenizer"}}, "llama", "LlamaTokenizer"),
        (
            {"config.json": {"tokenizer_class": "GemmaTokenizerFast", "model_type": "llama"}},
            "gemma",
            "config.json",
        ),
        (
            {"config.json": b'{"a": {"model_type": "t5"}, "b": NaN, "model_type": "mistral"}'},
            "llama",
            "mistral",
        ),
        ({}, None, "no config"),
    ],
)
def test_how_the_family_is_chosen(files, family, reason, tmp_path):
    report = spfast.Tokenizer.from_file(make(tmp_path, files)).describe()
    assert (report["family"], report["load_warnings"]) == (family, [])
    assert reason in report["family_reason"]


def test_an_unknown_class_gets_the_plain_model_and_a_warning(tmp_path):
    config = {
        "tokenizer_class": "OwnTokenizer",
        "add_eos_token": True,
        "auto_map": {"AutoTokenizer": ["x.Own"]},
    }
    with pytest.warns(spfast.SpfastWarning, match="OwnTokenizer"):
        tok = spfast.Tokenizer.from_file(make(tmp_path, {CONFIG: config, "added_tokens.json": {"<a>": 900}}))
    assert tok("the<a>")["input_ids"] == [*ORACLE.encode("the"), 900, ORACLE.eos_id()]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert spfast.Tokenizer.from_file(tmp_path, family="llama")("")["input_ids"] == [1, 2]


def test_a_tokenizer_json_serves_alone(tmp_path):
    files = {
        CONFIG: {**LLAMA, "pad_token": "<unk>"},
        "tokenizer.json": spfast.Tokenizer.from_bytes(MODEL).to_json().encode(),
    }
    tok = spfast.Tokenizer.from_file(make(tmp_path, files, model=None))
    assert tok.encode(TEXT) == ORACLE.encode(TEXT)
    assert tok.pad_id == tok.unk_id


def test_converting_in_place_needs_force_and_keeps_the_ids(tmp_path):
    files = {
        CONFIG: {"tokenizer_class": "XLMRobertaTokenizer"},
        "chat_template.jinja": b"\xef\xbb\xbfa\r\nb\r",
    }
    folder = make(tmp_path, files, model="sentencepiece.bpe.model")
    tok, before = spfast.Tokenizer.from_file(folder), contents(folder)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", spfast.SpfastWarning)
        with pytest.raises(FileExistsError):
            tok.save(folder)
        assert contents(folder) == before
        tok.save(folder, force=True)
    assert spfast.Tokenizer.from_file(folder)(TEXT, TEXT) == tok(TEXT, TEXT)
    assert json.loads((folder / CONFIG).read_text())["chat_template"] == "a\nb\n"


def test_split_special_tokens(tmp_path):
    tok = spfast.Tokenizer.from_file(make(tmp_path, {CONFIG: {**LLAMA, "split_special_tokens": True}}))
    assert tok("</s>")["input_ids"] == [1, *ORACLE.encode("</s>")]
    assert tok("</s>", parse_special=True)["input_ids"] == [1, 2]


def test_a_language_for_marian_is_its_tag(tmp_path):
    vocabulary = {word: i for i, word in enumerate(["</s>", "<unk>", "<pad>", ">>fra<<", "▁the"])}
    make(
        tmp_path,
        {CONFIG: {"tokenizer_class": "MarianTokenizer"}, "vocab.json": vocabulary},
        model="source.spm",
    )
    tagged = spfast.Tokenizer.from_file(tmp_path)(">>fra<<the")
    assert spfast.Tokenizer.from_file(tmp_path, lang="fra")("the") == tagged
    assert tagged["input_ids"] == [3, 4, 0]
    with pytest.raises(FileNotFoundError, match=r"target\.spm"):
        spfast.Tokenizer.from_file(tmp_path, target=True)


def test_the_families_whose_class_is_remote_code(data):
    def load(name):
        folder = data / "folders" / name
        oracle = sentencepiece.SentencePieceProcessor(model_file=str(folder / "tokenizer.model"))
        return spfast.Tokenizer.from_file(folder), oracle.encode

    tok, encode = load("chatglm3")
    assert tok("a soprano<|user|>")["input_ids"] == [64790, 64792, *encode("a soprano"), 64795]
    assert tok("a", "b")["input_ids"] == [64790, 64792, *encode("a"), *encode("b"), 2]
    assert tok(["", "a"], padding=True)["input_ids"][0] == [0, 64790, 64792]
    tok, encode = load("internlm2")
    assert tok("a", "b")["input_ids"] == [1, *encode("a"), *encode("b")]


FIRST_CHATGLM = {"tokenizer_class": "ChatGLMTokenizer", "gmask_token": "[gMASK]", "num_image_tokens": 0}


@pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")
@pytest.mark.parametrize(
    ("files", "model", "name"),
    [
        ({CONFIG: FIRST_CHATGLM}, "tokenizer.model", "the first ChatGLM"),
        ({"config.json": {"model_type": "chatglm"}}, "ice_text.model", "the first ChatGLM"),
        ({CONFIG: {"tokenizer_class": "BartphoTokenizer"}}, "sentencepiece.bpe.model", "BARTpho"),
        ({CONFIG: {"tokenizer_class": "BertJapaneseTokenizer"}}, "spiece.model", "BertJapanese"),
        ({CONFIG: {"tokenizer_class": "CpmTokenizerFast"}, "tokenizer.json": {}}, "spiece.model", "CPM"),
    ],
)
def test_a_class_that_no_family_can_run_is_refused_by_name(files, model, name, tmp_path):
    with pytest.raises(spfast.UnsupportedError, match=f"{name}.* is not supported because"):
        spfast.Tokenizer.from_file(make(tmp_path, files, model))
    (tmp_path / "tokenizer.json").unlink(missing_ok=True)
    assert spfast.Tokenizer.from_file(tmp_path, family="llama").encode("a word") == ORACLE.encode("a word")


NAMED_TOKENS = [
    ("auto5", {"extra_special_tokens": ["<b>", "<a>"], "additional_special_tokens": ["<c>"]}),
    ("auto5", {"extra_special_tokens": {"z_token": "<b>"}, "image_token": "<a>", "pad_token": "<c>"}),
    ("auto5", {"extra_special_tokens": ["<b>"], "image_token": "<a>", "audio_token": "the"}),
    ("auto5", {"extra_special_tokens": {"image_token": "<b>"}, "image_token": "<a>"}),
    ("auto5", {"model_specific_special_tokens": {"image_token": "<b>"}}),
    ("auto5", {"image_token": {"__type": "AddedToken", "content": "<a>"}}),
    ("auto457", {"extra_special_tokens": {"image_token": "<b>"}, "additional_special_tokens": ["<a>"]}),
    ("auto457", {"added_tokens_decoder": listed(900, ("<b>", "special"), ("<a>", "special"))}),
]


@pytest.fixture(scope="module")
def converted_by_transformers(oracle_in, tmp_path_factory):
    folder = make(tmp_path_factory.mktemp("fast"), {CONFIG: LLAMA})
    oracle_in("slow").load(folder)
    oracle_in("slow").save(folder)
    return (folder / "tokenizer.json").read_bytes()


@pytest.mark.parametrize("model", ["tokenizer.model", None])
@pytest.mark.parametrize(("environment", "keys"), NAMED_TOKENS)
def test_tokens_that_only_the_config_names(
    environment, keys, model, converted_by_transformers, oracle_in, tmp_path
):
    files = {CONFIG: {**LLAMA, **keys}, "tokenizer.json": converted_by_transformers}
    folder = make(tmp_path / "in", files, model)
    facts = oracle_in(environment).load(folder)
    text = "".join(facts["tokens"])
    expected = oracle_in(environment)(text)["input_ids"]
    tok = spfast.Tokenizer.from_file(folder)
    assert tok(text)["input_ids"] == expected
    assert tok.vocab_size == max(expected) + 1
    assert tok.decode([id_ for id_ in expected if id_ != tok.unk_id]) == ""
    tok.save(tmp_path / "out")
    assert spfast.Tokenizer.from_file(tmp_path / "out")(text)["input_ids"] == expected
    written = oracle_in(environment).load(tmp_path / "out")
    assert (written["tokens"], written["roles"]) == (facts["tokens"], facts["roles"])
    assert oracle_in(environment)(text)["input_ids"] == expected


def test_keys_that_look_like_tokens_but_are_none(tmp_path):
    config = {**LLAMA, "fill_token": "<FILL_ME>", "use_auth_token": "secret", "add_bos_token": True}
    tok = spfast.Tokenizer.from_file(make(tmp_path / "in", {CONFIG: config}))
    assert tok.vocab_size == ORACLE.vocab_size()
    tok.save(tmp_path / "out")
    assert b"secret" not in (tmp_path / "out" / CONFIG).read_bytes()


def test_keys_that_only_a_slow_class_obeys_get_a_warning(tmp_path):
    def load(config, model="tokenizer.model"):
        return spfast.Tokenizer.from_file(make(tmp_path, {CONFIG: config}, model))

    harmless = {"enable_sampling": False, "alpha": 0.1}
    assert load({**LLAMA, "sp_model_kwargs": harmless}).describe()["load_warnings"] == []
    with pytest.warns(spfast.SpfastWarning, match='"enable_sampling" in "sp_model_kwargs", which is ignored'):
        tok = load({**LLAMA, "sp_model_kwargs": {**harmless, "enable_sampling": True}})
    assert tok.encode(TEXT) == ORACLE.encode(TEXT)
    with pytest.warns(spfast.SpfastWarning, match='"normalize", which is ignored'):
        load({"tokenizer_class": "SpeechT5Tokenizer", "normalize": True}, "spm_char.model")


def test_an_infinite_length_is_no_limit(tmp_path):
    config = {"tokenizer_class": "SiglipTokenizer", "model_max_length": float("inf"), "own": float("-inf")}
    tok = spfast.Tokenizer.from_file(make(tmp_path / "in", {CONFIG: config}, "spiece.model"))
    assert len(tok("the " * 100, truncation=True)["input_ids"]) > 100
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", spfast.SpfastWarning)
        tok.save(tmp_path / "out")
    assert "model_max_length" not in json.loads((tmp_path / "out" / CONFIG).read_bytes())
