"""Folders that hold both a model and a tokenizer.json."""

import json
import shutil

import published_oracle
import pytest
import sentencepiece
from arrays import arrays_of, from_arrays
from conftest import FIXTURES
from sentencepiece import sentencepiece_model_pb2 as schema
from stand_ins import BPE, FAIRSEQ, LLAMA, SPIECE, STAND_INS, T5, UNIGRAM, StandIn

import spfast

pytestmark = pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")

CONFIG, JSON = "tokenizer_config.json", "tokenizer.json"
# SentencePiece and the converters of transformers agree on these.
TEXTS = ["Hello, world", "the text of a word", "It was 1906", ""]
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def load(folder, **options):
    """The tokenizer, and its warnings about the two files."""
    tok = spfast.Tokenizer.from_file(folder, **options)
    return tok, [warning for warning in tok.describe()["load_warnings"] if f'"{JSON}"' in warning]


def ids_of(tokenizer, texts=TEXTS):
    return tokenizer(texts)["input_ids"]


def ids_of_json(folder, texts=TEXTS):
    return published_oracle.ids_of((folder / JSON).read_text("utf-8"), texts)


def ids_of_model(path, before=(), after=(), offset=0):
    oracle = sentencepiece.SentencePieceProcessor(str(path))
    return [[*before, *(id_ + offset for id_ in ids), *after] for ids in oracle.encode(TEXTS)]


def copy_of(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "in", copy_function=shutil.copyfile)
    copy.chmod(0o755)
    return copy


def edit_json(path, edit):
    contents = json.loads(path.read_bytes())
    edit(contents)
    path.write_text(json.dumps(contents))


def drop_prefix_key(folder):
    """Without sentencepiece, transformers 4.57 cannot apply it."""
    edit_json(folder / CONFIG, lambda config: config.pop("add_prefix_space", None))


@pytest.fixture
def saved(oracle_in, tmp_path):
    """Gives a stand-in's folder after the fast class of each environment has saved it in place."""

    def saved(stand_in, *environments):
        folder = stand_in.write(tmp_path / "in")
        for name in ("slow", *environments):
            oracle_in(name).load(folder)
            oracle_in(name).save(folder)
        assert (folder / JSON).exists()
        return folder

    return saved


A_LLAMA = StandIn("llama", "Llama", {LLAMA: BPE})
A_T5 = StandIn("t5", "T5", {SPIECE: T5}, {"extra_ids": 3})
AN_XLMR = StandIn("xlm-roberta", "XLMRoberta", {FAIRSEQ: UNIGRAM})
AN_NLLB = StandIn("nllb", "Nllb", {FAIRSEQ: UNIGRAM}, {"src_lang": "fra_Latn"})

# One for each way in which a converter respells, adds to or scores the pieces.
CONVERTED = ("albert", "camembert", "code-llama", "mbart", "pegasus", "seamless-m4t", "t5", "xglm")


@pytest.mark.parametrize("family", CONVERTED)
def test_files_that_agree_load_through_the_model(family, saved):
    stand_in = [row for row in STAND_INS if row.family == family][-1]
    tok, warnings = load(saved(stand_in))
    assert (tok.describe()["family"], warnings) == (family, [])


@pytest.mark.parametrize("style", ["exact", "standard"])
def test_a_model_agrees_with_our_conversion(fixture_model, style, tmp_path):
    folder = StandIn("llama", "Llama", {LLAMA: fixture_model.name}).write(tmp_path / "in")
    tok, _ = load(folder)
    (folder / JSON).write_text(tok.to_json(style=style), "utf-8")
    assert load(folder)[1] == []
    tok.save(folder, force=True, style=style)
    assert load(folder)[1] == []


@pytest.mark.parametrize("class_name", ["PreTrainedTokenizerFast", "TokenizersBackend", "OwnTokenizer", None])
def test_the_json_decides_without_a_known_class(class_name, saved):
    folder = saved(AN_XLMR)
    edit_json(folder / CONFIG, lambda config: config.update(tokenizer_class=class_name))
    if class_name:
        (folder / "config.json").write_text('{"model_type": "t5"}')
    tok, _ = load(folder)
    assert ids_of(tok) == ids_of_json(folder)
    assert tok.describe()["load_warnings"] == []


def test_a_generic_class_on_the_hub(hub_folder, oracle_in, tmp_path):
    tok, _ = load(hub_folder(MINILM))
    assert tok.describe()["load_warnings"] == []
    tok.save(tmp_path)
    auto = oracle_in("auto457")
    auto.load(tmp_path)
    assert tok("Hello, world")["input_ids"] == auto("Hello, world")["input_ids"] == [0, 35378, 4, 8999, 2]


@pytest.mark.parametrize(("bos", "eos"), [(False, False), (True, True)])
def test_version_5_keeps_bos_and_eos_in_the_json(bos, eos, saved):
    config = {"add_bos_token": bos, "add_eos_token": eos}
    folder = saved(StandIn("llama", "Llama", {LLAMA: BPE}, config), "auto5")
    assert "add_bos_token" not in json.loads((folder / CONFIG).read_bytes())
    expected = ids_of_model(folder / LLAMA, [1] * bos, [2] * eos)
    for options in ({}, {"family": "llama"}):
        tok, warnings = load(folder, **options)
        assert (ids_of(tok), warnings) == (expected, [])


@pytest.mark.parametrize(("stand_in", "offset"), [(A_LLAMA, 0), (A_T5, 0), (AN_XLMR, 1)], ids=str)
def test_a_folder_saved_by_version_5_gives_the_arrays_of_its_model(stand_in, offset, saved):
    folder = saved(stand_in, "auto5")
    (model,) = stand_in.files
    again = from_arrays(arrays_of(load(folder)[0]))
    assert again.encode_batch(TEXTS) == ids_of_model(folder / model, offset=offset)
    edit_json(folder / JSON, lambda file: file.update(normalizer={"type": "Lowercase"}))
    with pytest.raises(spfast.UnsupportedError, match="arrays cannot express"):
        arrays_of(load(folder)[0])


def test_yi_gains_a_prefix_in_the_json_that_transformers_writes(data, oracle_in, tmp_path):
    folder = copy_of(data / "folders/yi", tmp_path)
    of_model = ids_of_model(folder / LLAMA)
    for environment, used in (("slow", "model"), ("auto5", "JSON")):
        oracle_in(environment).load(folder)
        oracle_in(environment).save(folder)
        assert ids_of_json(folder) != of_model
        tok, (warning,) = load(folder)
        assert ids_of(tok) == (of_model if used == "model" else ids_of_json(folder))
        assert (
            f'"{LLAMA}" disagree: only the JSON puts a space before the text; the {used} is used' in warning
        )
    tok, warnings = load(folder, family="llama")
    assert (ids_of(tok), warnings) == (of_model, [])


def test_a_language_can_be_chosen_after_version_5(saved, oracle_in):
    folder = saved(AN_NLLB, "auto5")
    auto = oracle_in("auto5")
    auto.load(folder)
    assert ids_of(load(folder)[0]) == ids_of(auto)
    auto.load(folder, src_lang="zul_Latn")
    assert ids_of(load(folder, lang="zul_Latn")[0]) == ids_of(auto)
    # The class follows the config, whatever the template in the file.
    edit_json(folder / CONFIG, lambda config: config.update(src_lang="zul_Latn"))
    assert ids_of(load(folder)[0]) == ids_of(auto)
    edit_json(folder / CONFIG, lambda config: config.update(tokenizer_class="TokenizersBackend"))
    (folder / "config.json").write_text('{"model_type": "nllb-moe"}')
    assert ids_of(load(folder)[0]) == ids_of_json(folder) != ids_of(auto)
    assert ids_of(load(folder, lang="zul_Latn")[0]) == ids_of(auto)


@pytest.mark.parametrize("environment", ["auto457", "auto5"])
@pytest.mark.parametrize(
    ("stand_in", "before", "after"),
    [(A_LLAMA, [1], []), (A_T5, [], [1])],
    ids=str,
)
def test_a_retrained_folder_has_the_new_vocabulary(stand_in, before, after, environment, saved, oracle_in):
    folder, auto = saved(stand_in), oracle_in(environment)
    (model,) = stand_in.files
    drop_prefix_key(folder)
    auto.load(folder)
    auto.retrain(TEXTS * 20 + ["a b c d e f g h i j k l m n o p q r s t u v w x y z"], 400)
    auto.save(folder)
    auto.load(folder)
    tok, (warning,) = load(folder)
    assert ids_of(tok) == ids_of(auto) != ids_of_model(folder / model, before, after)
    assert f'"{model}" disagree' in warning
    assert "the JSON is used; name a family" in warning
    tok, (warning,) = load(folder, family=stand_in.family)
    assert ids_of(tok) == ids_of_model(folder / model, before, after)
    assert "the model is used" in warning


def swap_two(file):
    vocabulary = file["model"]["vocab"]
    vocabulary[50], vocabulary[51] = vocabulary[51], vocabulary[50]


def rescore(file):
    file["model"]["vocab"][50][1] -= 1


def drop_last_piece(file):
    file["model"]["vocab"][-2][0] = "other"


def add_token(file):
    file["added_tokens"].append(
        {**file["added_tokens"][0], "id": len(file["model"]["vocab"]), "content": "<x>"}
    )


@pytest.mark.parametrize(
    ("edit", "difference"),
    [
        (swap_two, "has another id in each"),
        (rescore, "has another score in each"),
        (drop_last_piece, '"other" is only in the JSON'),
        (lambda file: file["model"]["vocab"].append(["new", -1]), '"new" is only in the JSON'),
        (add_token, '"<x>" is only in the JSON'),
    ],
)
def test_an_edited_json_decides(edit, difference, saved):
    folder = saved(AN_XLMR)
    edit_json(folder / JSON, edit)
    tok, (warning,) = load(folder)
    assert difference in warning
    texts = [*TEXTS, "a<x>", "renew other"]
    assert ids_of(tok, texts) == ids_of_json(folder, texts)


def test_a_model_that_was_extended_beside_an_old_json(saved):
    folder = saved(A_LLAMA)
    model = schema.ModelProto.FromString((folder / LLAMA).read_bytes())
    model.pieces.add(piece="▁plugh")
    (folder / LLAMA).write_bytes(model.SerializeToString())
    tok, (warning,) = load(folder)
    assert '"▁plugh" is only in the model' in warning
    assert tok.token_to_id("▁plugh") != len(model.pieces) - 1


def test_the_order_of_the_jsons_keys_does_not_count(saved):
    folder = saved(A_LLAMA)
    text = json.dumps(json.loads((folder / JSON).read_bytes()), sort_keys=True, indent=1)
    (folder / JSON).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    tok, warnings = load(folder)
    assert (tok.describe()["family"], warnings) == ("llama", [])


@pytest.mark.parametrize(
    "damage", [lambda text: text[:5000], lambda _: b"version https://git-lfs.github.com"]
)
def test_a_damaged_json_does_not_stop_a_model_that_needs_none(damage, saved):
    folder = saved(A_LLAMA)
    (folder / JSON).write_bytes(damage((folder / JSON).read_bytes()))
    tok, (warning,) = load(folder)
    assert "without a comparison" in warning
    assert ids_of(tok) == ids_of_model(folder / LLAMA, [1])


def test_a_json_that_decides_and_cannot_be_run_points_at_the_model(data, tmp_path):
    folder = A_LLAMA.write(tmp_path / "in")
    (byte_level,) = (data / "foreign").glob("*.json")
    shutil.copyfile(byte_level, folder / JSON)
    with pytest.raises(spfast.Error, match=f'ByteLevel.*to use "{LLAMA}" instead'):
        load(folder)


def test_a_trimmed_json_is_not_mixed_with_its_model(data, oracle_in):
    folder, auto = data / "odd-folders/mbart_trimmed", oracle_in("auto457")
    facts = auto.load(folder)
    tok, (warning,) = load(folder)
    assert f'"{FAIRSEQ}" disagree' in warning
    assert ids_of(tok) == ids_of(auto)
    assert {role: tok.describe()[role] for role in facts["roles"]} == facts["roles"]
    alone = spfast.Tokenizer.from_file(folder / FAIRSEQ, family="mbart")
    assert ids_of(load(folder, family="mbart")[0]) == ids_of(alone) != ids_of(auto)


def test_an_unknown_class_whose_json_has_another_prefix(data):
    folder = data / "folders/minicpm3"
    tok, (warning,) = load(folder)
    assert ids_of(tok) == ids_of_json(folder)
    assert "only the JSON puts a space" in warning


def without_prefix(model):
    model.normalizer_spec.add_dummy_prefix = False


def without_map(model):
    model.normalizer_spec.precompiled_charsmap = b""


def with_two_swapped(model):
    model.pieces[50].piece, model.pieces[51].piece = model.pieces[51].piece, model.pieces[50].piece


@pytest.mark.parametrize(
    "edit",
    [
        lambda model: model.ParseFromString((FIXTURES / T5).read_bytes()),
        lambda model: model.pieces.pop(),
        lambda model: model.pieces.add(piece="new"),
        with_two_swapped,
        without_prefix,
        without_map,
    ],
)
def test_a_model_that_is_replaced_after_converting_in_place(edit, tmp_path):
    folder = AN_XLMR.write(tmp_path / "in")
    old, _ = load(folder)
    old.save(folder, force=True)
    model = schema.ModelProto.FromString((folder / FAIRSEQ).read_bytes())
    shutil.copyfile(folder / FAIRSEQ, folder / "backup.model")
    edit(model)
    (folder / FAIRSEQ).write_bytes(model.SerializeToString())
    tok, (warning,) = load(folder)
    assert ids_of(tok) == ids_of(old)
    assert f'"{FAIRSEQ}" disagree' in warning
    new = spfast.Tokenizer.from_file(folder / FAIRSEQ, family="xlm-roberta")
    assert ids_of(load(folder, family="xlm-roberta")[0]) == ids_of(new)


@pytest.mark.parametrize(("count", "warning_count"), [(256, 1), (257, 0)])
def test_only_so_many_models_are_compared(count, warning_count, tmp_path):
    spfast.convert(FIXTURES / "bpe_bytes.model", tmp_path)
    for number in range(count):
        shutil.copyfile(FIXTURES / "unigram_suffix.model", tmp_path / f"{number}.model")
    tok, warnings = load(tmp_path)
    assert ids_of(tok) == ids_of_model(FIXTURES / "bpe_bytes.model")
    assert len(warnings) == warning_count


@pytest.mark.parametrize("is_separate", [False, True])
def test_marian_keeps_its_target_side_after_converting_in_place(is_separate, oracle_in, tmp_path):
    (marian,) = (row for row in STAND_INS if row.family == "marian")
    folder, slow = marian.write(tmp_path / "in"), oracle_in("slow")
    if is_separate:
        target = sentencepiece.SentencePieceProcessor(str(folder / "target.spm"))
        words = ["<s>", "<pad>", "</s>", "<unk>", *map(target.id_to_piece, range(3, len(target)))]
        (folder / "target_vocab.json").write_text(json.dumps({word: i for i, word in enumerate(words)}))
        edit_json(folder / CONFIG, lambda config: config.update(separate_vocabs=True))
    slow.load(folder, slow=True)
    load(folder)[0].save(folder, force=True)
    source, warnings = load(folder)
    assert (ids_of(source), warnings) == (ids_of(slow), [])
    target, _ = load(folder, target=True)
    assert ids_of(target) == slow(text_target=TEXTS)["input_ids"]
    assert target.vocab_size == (len(words) if is_separate else source.vocab_size)


@pytest.mark.parametrize("environment", ["auto457", "auto5"])
@pytest.mark.parametrize("name", ["llama2", "mistral", "t5_flux"])
def test_a_published_folder_saved_in_place(name, environment, data, oracle_in, tmp_path):
    folder, auto = copy_of(data / "folders" / name, tmp_path), oracle_in(environment)
    drop_prefix_key(folder)
    auto.load(folder)
    auto.save(folder)
    facts = auto.load(folder)
    tok, _ = load(folder)
    report = tok.describe()
    assert (ids_of(tok), report["load_warnings"]) == (ids_of(auto), [])
    assert {role: report[role] for role in facts["roles"]} == facts["roles"]
    assert {text: tok.token_to_id(text) for text in facts["tokens"]} == facts["tokens"]
