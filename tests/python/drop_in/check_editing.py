"""Loading, editing, copying and saving give what they give with the original tokenizer."""

import copy
import json
import pickle
import shutil

import pytest
import sentencepiece
from comparing import CHAT, TEMPLATE, TEXTS, agree, facts, load_both, ours, stand_in, theirs
from conftest import FIXTURES
from transformers import AddedToken

import spfast

EDITED = ["a plugh<turn> b<tool>c[PAD]", "Hello xyzzy"]


def edit(tokenizer):
    specials = {"pad_token": "[PAD]", "additional_special_tokens": ["<turn>"]}
    counts = [
        tokenizer.add_tokens(["plugh", "plugh", "", AddedToken("<tool>", normalized=False)]),
        tokenizer.add_special_tokens(specials),
        tokenizer.add_tokens("plugh"),
        tokenizer.add_tokens(AddedToken("xyzzy", lstrip=True), special_tokens=True),
    ]
    tokenizer.chat_template = {"default": TEMPLATE, "short": "{{ messages[0].content }}"}
    return counts


def use(tokenizer):
    batch = tokenizer(EDITED, padding=True)
    texts = [tokenizer.batch_decode(batch.input_ids, skip_special_tokens=skips) for skips in (False, True)]
    return [facts(tokenizer), tokenizer.get_added_vocab(), batch, texts]


@pytest.fixture(params=["model and JSON", "JSON", "model", "two models", "converted"])
def source(request, data, hub_folder, tmp_path):
    llama, folder = data / "folders/llama2", tmp_path / "source"
    if request.param == "model and JSON":
        return hub_folder("google-t5/t5-small")
    if request.param == "two models":
        return data / "folders/marian_fr_en"
    if request.param == "converted":
        spfast.convert(FIXTURES / "unigram_nfkc.model", folder, family="t5")
        return folder
    left_out = "tokenizer.model" if request.param == "JSON" else "tokenizer.json"
    return shutil.copytree(llama, folder, ignore=shutil.ignore_patterns(left_out))


@pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")
def test_edits_last_through_copies_and_saving(source, tmp_path):
    both = load_both(source)
    before = copy.deepcopy(both[0])
    size = len(before)
    agree(both, edit)
    expected = agree(both, use)
    assert len(before) == size and "plugh" not in before.tokenize("plugh")
    files = both[0].save_pretrained(tmp_path / "ours")
    assert sorted(files) == sorted(str(path) for path in (tmp_path / "ours").rglob("*.*"))
    both[1].save_pretrained(tmp_path / "theirs")
    others = [pickle.loads(pickle.dumps(both[0])), ours(tmp_path / "theirs"), ours(tmp_path / "ours")]
    assert agree((others[0], others[2]), use) == expected
    agree((others[1], theirs(tmp_path / "theirs")), use)
    agree((others[2], theirs(tmp_path / "ours")), use)


def test_any_token_can_pad_on_either_side(data):
    both = load_both(data / "folders/llama2")
    with pytest.raises(ValueError, match="does not have a padding token"):
        both[0](TEXTS, padding=True)
    for tokenizer in both:
        tokenizer.pad_token, tokenizer.padding_side, tokenizer.truncation_side = "▁the", "right", "left"
    agree(both, lambda t: t(TEXTS, padding=True, truncation=True, max_length=12))


def test_the_template_can_change(data, tmp_path):
    both = load_both(data / "folders/llama2", add_bos_token=False, add_eos_token=True)
    assert agree(both, lambda t: t("a", "b"))["input_ids"][-1] == 2
    for tokenizer in both:
        tokenizer.add_bos_token = True
        tokenizer.add_special_tokens({"bos_token": "<start>"})
    expected = agree(both, lambda t: t("a", "b"))
    both[0].save_pretrained(tmp_path)
    assert agree(load_both(tmp_path), lambda t: t("a", "b")) == expected


def test_keywords(data, tmp_path):
    shutil.copytree(data / "folders/t5_flux", tmp_path / "inner")
    settings = {
        "model_max_length": 8,
        "padding_side": "left",
        "truncation_side": "left",
        "mask_token": "<hole>",
    }
    loading = {"use_fast": True, "trust_remote_code": False, "local_files_only": True, "revision": "main"}
    both = load_both(
        tmp_path, subfolder="inner", extra_special_tokens={"image_token": "<img>"}, **settings, **loading
    )
    agree(both, lambda t: [t.special_tokens_map, t.image_token_id, t.mask_token_id, t.name_or_path])
    agree(both, lambda t: t([*TEXTS, "<img><hole>"], padding=True, truncation=True))


def test_the_model_type_can_overrule_the_class(data, tmp_path):
    shutil.copytree(data / "folders/mistral", tmp_path, dirs_exist_ok=True)
    (tmp_path / "config.json").write_text('{"model_type": "mistral"}')
    both = load_both(tmp_path)
    agree(both, facts)
    agree(both, lambda t: t.apply_chat_template(CHAT))


@pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")
def test_a_class_from_the_folder_is_saved_as_a_conversion(data, tmp_path):
    tokenizer = ours(data / "folders/chatglm3", trust_remote_code=True)
    reference = sentencepiece.SentencePieceProcessor(str(data / "folders/chatglm3/tokenizer.model"))
    assert tokenizer.encode(TEXTS[1])[2:] == reference.encode(TEXTS[1])
    tokenizer.save_pretrained(tmp_path)
    for again in load_both(tmp_path):
        agree((tokenizer, again), lambda t: t(TEXTS, padding=True))


def test_single_files(data):
    model = FIXTURES / "bpe_bytes.model"
    expected = sentencepiece.SentencePieceProcessor(str(model)).encode(TEXTS, add_bos=True)
    assert ours(model, tokenizer_type="llama")(TEXTS).input_ids == expected
    (gguf,) = data.glob("gguf/*phi*.gguf")
    reference = sentencepiece.SentencePieceProcessor(str(data / "models/llama2.model"))
    tokenizer = ours(gguf.parent, gguf_file=gguf.name)
    assert tokenizer.encode(TEXTS[1], add_special_tokens=False) == reference.encode(TEXTS[1])
    assert tokenizer.eos_token == "<|endoftext|>"


def test_files_as_an_editor_saves_them(tmp_path):
    folder = stand_in(tmp_path, "T5")
    expected = facts(ours(folder))
    config = folder / "tokenizer_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()), indent=1), "utf-8-sig", newline="\r\n")
    assert facts(ours(folder)) == expected
    config.write_text("{")
    with pytest.raises(spfast.InvalidError, match=r"tokenizer_config\.json is not JSON"):
        ours(folder)


def test_refusals(data, tmp_path):
    with pytest.raises(spfast.NotFoundError, match="no tokenizer"):
        ours(tmp_path)
    shutil.copy(next(data.glob("foreign/*.json")), tmp_path / "tokenizer.json")
    with pytest.raises(spfast.UnsupportedError, match=r"only SentencePiece.*transformers\.AutoTokenizer"):
        ours(tmp_path)
    tokenizer = ours(stand_in(tmp_path, "T5"))
    size = len(tokenizer)
    with pytest.raises(spfast.LimitError, match="2048 bytes"):
        tokenizer.add_tokens(["fine", "x" * 3000])
    assert len(tokenizer) == size


@pytest.mark.parametrize("name", ["tokenizer_config.json", "special_tokens_map.json", "chat_template.jinja"])
def test_a_broken_link_is_not_taken_for_no_file(tmp_path, name):
    shutil.copy(FIXTURES / "bpe_bytes.model", tmp_path / "tokenizer.model")
    (tmp_path / name).symlink_to("gone")
    with pytest.raises(spfast.Error, match=f"{name}.* is a broken link"):
        spfast.Tokenizer.from_file(tmp_path)
    with pytest.raises(spfast.Error, match=f"{name} is a broken link"):
        ours(tmp_path)


def test_a_template_that_is_not_utf8_is_named(tmp_path):
    shutil.copy(FIXTURES / "bpe_bytes.model", tmp_path / "tokenizer.model")
    (tmp_path / "chat_template.jinja").write_text(TEMPLATE, "utf-16")
    with pytest.raises(spfast.InvalidError, match=r"chat_template\.jinja is not UTF-8"):
        ours(tmp_path)


def test_a_hidden_file_is_no_template(tmp_path):
    shutil.copy(FIXTURES / "bpe_bytes.model", tmp_path / "tokenizer.model")
    (tmp_path / "additional_chat_templates").mkdir()
    (tmp_path / "additional_chat_templates/rag.jinja").write_text(TEMPLATE)
    (tmp_path / "additional_chat_templates/._rag.jinja").write_bytes(b"\0\5\x16\7\xff")  # as macOS leaves it
    assert ours(tmp_path).chat_template == {"rag": TEMPLATE}


def test_what_a_class_does_beyond_text_is_refused(tmp_path):
    with pytest.raises(spfast.UnsupportedError, match="also takes boxes"):
        ours(stand_in(tmp_path, "LayoutXLM"))
    both = load_both(stand_in(tmp_path, "CodeLlama"))
    agree(both, lambda t: [len(t), t.special_tokens_map, t(TEXTS)])
    with pytest.raises(spfast.UnsupportedError, match="infilling"):
        both[0]("def f(<FILL_ME>):")


def test_an_uncased_model_finds_a_new_token_in_any_case(data, tmp_path):
    shutil.copy(data / "models/albert.model", tmp_path / "spiece.model")
    (tmp_path / "config.json").write_text('{"model_type": "albert"}')
    both = load_both(tmp_path)
    agree(both, lambda t: [t.add_tokens("NewTok"), t("a NewTok newtok b"), t.convert_tokens_to_ids("NewTok")])
