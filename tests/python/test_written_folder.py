"""The folder that convert writes, in the hands of transformers and tokenizers."""

import json
import shutil
import warnings

import json_reader
import pytest
import sentencepiece
from conftest import FIXTURES
from fidelity import folder_json, load_model
from stand_ins import BPE, FAIRSEQ, LLAMA, SPIECE, T5, UNIGRAM, StandIn, listed

import spfast

pytestmark = pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")

CONFIG = "tokenizer_config.json"
CHAT = [{"role": "user", "content": "hi"}]


@pytest.fixture(params=["auto4", "auto457", "auto5"])
def auto(request, oracle_in):
    return oracle_in(request.param)


def llama(folder, class_name="Llama", **config):
    return StandIn("llama", class_name, {LLAMA: BPE}, config).write(folder)


def converted(source, **options):
    spfast.convert(source, source.with_name("out"), force=True, **options)
    return source.with_name("out")


def warnings_of(source, out, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        spfast.convert(source, out, force=True, **options)
    return " ".join(str(warning.message) for warning in caught)


def with_tokens(file, tokens):
    """As add_tokens leaves it, and the tokens' ids."""
    tree = json.loads(file)
    vocabulary = dict.fromkeys(
        entry if isinstance(entry, str) else entry[0] for entry in tree["model"]["vocab"]
    )
    first = max(len(vocabulary) - 1, *(token["id"] for token in tree["added_tokens"])) + 1
    assert not vocabulary.keys() & set(tokens)
    for number, flags in listed(first, *((token, "normalized") for token in tokens)).items():
        tree["added_tokens"].append({"id": int(number), **flags})
    return json.dumps(tree), range(first, first + len(tokens))


@pytest.mark.parametrize("environment", ["tokenizers020", "tokenizers023"])
@pytest.mark.parametrize("style", ["exact", "standard"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *(
            (name, {})
            for name in ("bpe_bytes", "bpe_phrases", "bpe_user", "unigram_nfkc", "unigram_bytes", "char")
        ),
        *(
            (name, {"prefix_space": mode})
            for name in ("bpe_bytes", "unigram_nfkc")
            for mode in ("first", "never")
        ),
        ("unigram_folded", {"family": "albert"}),
        ("bpe_user", {"family": "albert"}),
    ],
    ids=str,
)
def test_an_added_token_is_found_anywhere(name, options, style, environment, python_with):
    file, python = folder_json(FIXTURES / f"{name}.model", style, **options), python_with(environment)
    (plain,), _ = json_reader.run_in(python, file, ["the"])
    edited, (new, tab) = with_tokens(file, ["<new>", "\t"])
    texts = ["<new>the", "the<new>", "the<new>the", "the <new> the", "the\tthe", "the"]
    ids, _ = json_reader.run_in(python, edited, texts)
    assert [row.count(new) for row in ids[:4]] == [1, 1, 1, 1]
    assert ids[1] == [*plain, new]
    assert ids[4][: len(plain) + 1] == [*plain, tab]
    assert ids[5] == plain


def test_a_token_of_punctuation_leaves_siglip_alone_and_is_warned_of(python_with, tmp_path):
    source = StandIn("siglip", "Siglip", {SPIECE: T5}).write(tmp_path / "in")
    assert "punctuation" in warnings_of(source, tmp_path / "out")
    file, python = (tmp_path / "out/tokenizer.json").read_text("utf-8"), python_with("tokenizers023")
    texts = ["the word", "(the) word", " the"]
    assert (
        json_reader.run_in(python, with_tokens(file, ["{", "\n"])[0], texts)[0]
        == json_reader.run_in(python, file, texts)[0]
    )


def test_a_new_language_tag_is_found_in_marian(data, python_with):
    edited, (tag,) = with_tokens(folder_json(data / "folders/marian_fr_en"), [">>new<<"])
    (tagged, plain), _ = json_reader.run_in(
        python_with("tokenizers023"), edited, [">>new<< Bonjour", "Bonjour"]
    )
    assert tagged == [tag, *plain]


def test_the_prefix_of_a_published_file_moves_too(data, python_with, tmp_path):
    source = shutil.copytree(data / "folders/mistral", tmp_path / "in", ignore=shutil.ignore_patterns(LLAMA))
    oracle = sentencepiece.SentencePieceProcessor(str(data / "folders/mistral" / LLAMA))
    edited, (new,) = with_tokens(folder_json(source), ["<new>"])
    texts = ["a b", " a", "  a ", "▁a", " "]
    ids, _ = json_reader.run_in(python_with("tokenizers023"), edited, [*texts, "a<new>b"])
    assert ids == [*oracle.encode(texts), [*oracle.encode("a"), new, *oracle.encode("b")]]
    assert spfast.Tokenizer.from_file(converted(source)).encode_batch(texts) == oracle.encode(texts)


def test_an_entry_for_next_line_keeps_its_id_and_text(tmp_path):
    """WhitespaceSplit would drop U+0085, which XLM-RoBERTa has as a piece."""
    model = load_model(FIXTURES / T5)
    model.pieces.add(piece="\x85", score=-9)
    (tmp_path / "m.model").write_bytes(model.SerializeToString())
    oracle, texts = sentencepiece.SentencePieceProcessor(str(tmp_path / "m.model")), ["a\x85b \x85", "a\x01b"]
    file = folder_json(tmp_path / "m.model")
    assert "WhitespaceSplit" in file
    assert json_reader.run(file, texts) == (oracle.encode(texts), oracle.decode(oracle.encode(texts)))
    assert spfast.Tokenizer.from_bytes(file.encode()).encode_batch(texts) == oracle.encode(texts)


@pytest.mark.parametrize("has_model", [True, False], ids=["model", "json"])
@pytest.mark.parametrize(
    ("class_name", "config"),
    [
        ("Llama", {}),
        ("Gemma", {}),
        ("CodeLlama", {}),
        ("Llama", {"padding_side": "right"}),
        ("Llama", {"padding_side": "left"}),
    ],
    ids=str,
)
def test_the_padding_side_is_that_of_autotokenizer(class_name, config, has_model, auto, tmp_path):
    source = llama(tmp_path / "in", class_name, **config, pad_token="<unk>")
    (source / "tokenizer.json").write_text(spfast.Tokenizer.from_file(source).to_json(), "utf-8")
    side = auto.load(source)["settings"][0]
    assert side == config.get("padding_side", "left")
    if not has_model:
        (source / LLAMA).unlink()
        # Without the decoder, which holds our block, it is another converter's file.
        foreign = json.loads((source / "tokenizer.json").read_bytes()) | {"decoder": None}
        (source / "tokenizer.json").write_text(json.dumps(foreign))
    out = converted(source)
    assert auto.load(out)["settings"][0] == side
    auto.save(tmp_path / "saved")
    spfast.convert(tmp_path / "saved", tmp_path / "again")
    assert auto.load(tmp_path / "again")["settings"][0] == side
    # Our own calls follow the slow class, which pads on the left only if the config says so.
    for folder in (source, out, tmp_path / "saved"):
        assert spfast.Tokenizer.from_file(folder).describe()["padding_side"] == config.get(
            "padding_side", "right"
        )


def test_a_generic_class_keeps_its_own_defaults(auto, tmp_path):
    source = llama(tmp_path / "in")
    (source / "tokenizer.json").write_text(spfast.Tokenizer.from_file(source).to_json(), "utf-8")
    (source / CONFIG).write_text(json.dumps({"tokenizer_class": "PreTrainedTokenizerFast"}))
    (source / "config.json").write_text(json.dumps({"model_type": "llama"}))
    theirs, ours = auto.load(source), auto.load(converted(source))
    assert (ours["settings"], ours["inputs"]) == (theirs["settings"], theirs["inputs"])


@pytest.mark.parametrize("names", [["default", "tool_use", "rag"], ["tool_use"]], ids=str)
def test_every_named_chat_template_is_kept(names, auto, oracle_in, tmp_path):
    source = llama(tmp_path / "in", chat_template="overruled")
    (source / "tokenizer.json").write_text(spfast.Tokenizer.from_file(source).to_json(), "utf-8")
    (source / "additional_chat_templates").mkdir()
    (source / "additional_chat_templates/notes.txt").write_text("no template")
    for name in names:
        path = "chat_template.jinja" if name == "default" else f"additional_chat_templates/{name}.jinja"
        (source / path).write_text(name + ": é {{ bos_token }}{{ messages[0].content }}", "utf-8")
    templates = oracle_in("auto457").load(source)["settings"][2]
    expected = [oracle_in("auto457").chat(CHAT, name) for name in names]
    assert sorted(templates) == sorted(names)
    assert auto.load(converted(source))["settings"][2] == templates
    assert [auto.chat(CHAT, name) for name in names] == expected
    auto.save(tmp_path / "saved")
    assert sorted(spfast.Tokenizer.from_file(tmp_path / "saved").describe()["chat_templates"]) == sorted(
        names
    )


def test_too_many_chat_templates(tmp_path):
    source = llama(tmp_path / "in")
    (source / "additional_chat_templates").mkdir()
    for number in range(257):
        (source / f"additional_chat_templates/{number}.jinja").write_text("x")
    with pytest.raises(spfast.Error, match=r"additional_chat_templates.* limit of 256"):
        spfast.Tokenizer.from_file(source)


def test_a_key_that_names_a_method_is_dropped(auto, tmp_path):
    auto.load(converted(llama(tmp_path / "in")))
    methods = auto.ask(methods=True)["names"]
    assert "add_special_tokens" in methods
    out = converted(llama(tmp_path / "keys", **dict.fromkeys(methods, True), own=True))
    assert auto.load(out)["class"] in ("PreTrainedTokenizerFast", "TokenizersBackend")
    assert json.loads((out / CONFIG).read_bytes())["own"]


@pytest.mark.parametrize("has_model", [True, False], ids=["model", "json"])
def test_the_special_tokens_of_a_folder_that_version_5_saved(has_model, auto, oracle_in, tmp_path):
    config = {
        "extra_ids": 0,
        "additional_special_tokens": ["<a>", "<b>"],
        "extra_special_tokens": {"image_token": "<c>"},
    }
    first = converted(StandIn("t5", "T5", {SPIECE: T5}, config).write(tmp_path / "first"))
    named = oracle_in("auto5").load(first)["named"]
    assert {"<a>", "<b>", "<c>"} < set(named)
    oracle_in("auto5").save(tmp_path / "in")
    saved = json.loads((tmp_path / "in" / CONFIG).read_bytes())
    assert saved["extra_special_tokens"] == ["<a>", "<b>"]
    if has_model:
        del saved["converted_by"]
        (tmp_path / "in" / CONFIG).write_text(
            json.dumps({**saved, "tokenizer_class": "T5Tokenizer", "extra_ids": 0})
        )
        shutil.copy(FIXTURES / T5, tmp_path / "in" / SPIECE)
    facts = auto.load(converted(tmp_path / "in"))
    # 4.46 knows no token by a name of its own.
    assert set(named) - set(facts["named"]) == ({"<c>"} if facts["version"].startswith("4.46") else set())


def test_what_the_generic_class_ignores_is_an_option_of_convert(oracle_in, tmp_path):
    source, slow, auto = llama(tmp_path / "in"), oracle_in("slow"), oracle_in("auto4")
    slow.load(source, slow=True, add_eos_token=True)
    auto.load(converted(source), add_eos_token=True)
    assert auto("hi")["input_ids"] == slow("hi")["input_ids"][:-1]
    auto.load(converted(source, eos=True))
    assert auto("hi")["input_ids"] == slow("hi")["input_ids"]


def test_a_folder_for_translation_warns_of_text_target(data, tmp_path):
    mbart = StandIn("mbart", "MBart", {FAIRSEQ: UNIGRAM}).write(tmp_path / "mbart")
    for source in (data / "folders/marian_fr_en", mbart):
        assert "text_target" in warnings_of(source, tmp_path / "out")
        assert "text_target" not in warnings_of(source, tmp_path / "out.json")


def test_a_suffix_is_warned_of_only_in_the_folder_of_a_family(tmp_path):
    model = FIXTURES / "unigram_suffix.model"
    assert "add_tokens" in warnings_of(model, tmp_path / "out", family="reformer")
    assert (
        warnings_of(model, tmp_path / "out")
        == warnings_of(model, tmp_path / "out.json", family="reformer")
        == ""
    )
