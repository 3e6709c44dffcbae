"""sentencepiece, on the models that we write, against the oracle of each kind of source."""

import json
import random
import shutil
import subprocess
import warnings

import gguf
import pytest
import sentencepiece
import tiny_files as tiny
from cli_support import MODEL, UNIGRAM, failure, on_terminal, output, run
from conftest import FIXTURES
from expected_ids import read_lines
from hard_inputs import hard_id_sequences, hard_texts
from published_oracle import ids_in
from sentencepiece import sentencepiece_model_pb2 as schema
from stand_ins import STAND_INS, listed
from transformers_oracle import UNPADDED

import spfast

pytestmark = pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")

Piece = schema.ModelProto.SentencePiece
UNKNOWN_FIELD = tiny.field(200, "kept")


def written(tokenizer):
    """The model, and its warnings in one text. A strict conversion fails if and only if there are any."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = tokenizer.to_model()
    if caught:
        with pytest.raises(spfast.InexactError):
            tokenizer.to_model(strict=True)
    else:
        assert tokenizer.to_model(strict=True) == model
    return model, "\n".join(str(warning.message) for warning in caught)


def from_json(file):
    return spfast.Tokenizer.from_bytes(json.dumps(file).encode())


def processor(model):
    return sentencepiece.SentencePieceProcessor(model_proto=model)


def plain_texts(model, count, without=()):
    """Hard texts that spell no reserved piece, which a model never finds in text."""
    pieces = schema.ModelProto.FromString(model).pieces
    reserved = [piece.piece for piece in pieces if piece.type in (Piece.CONTROL, Piece.UNKNOWN)]
    texts = hard_texts([piece.piece for piece in pieces if piece.type != Piece.BYTE], count)
    return [text for text in texts if not any(part in text for part in (*reserved, *without, "<0x"))]


# ---- From a model, and from our own JSON ----


def test_a_model_gives_its_own_bytes(any_model):
    model, causes = written(spfast.Tokenizer.from_file(any_model))
    assert model == any_model.read_bytes()
    assert "0.2.3 refuses it" in causes if any_model.stem == "axlearn_qwen3" else not causes


def test_model_to_json_to_model_changes_no_id(any_model, python_with, tmp_path):
    source = any_model.read_bytes()
    model = spfast.Tokenizer.from_bytes(spfast.Tokenizer.from_bytes(source).to_json().encode()).to_model()
    before, after = (schema.ModelProto.FromString(one).pieces for one in (source, model))
    assert len(after) == len(before)
    texts = hard_texts([piece.piece for piece in before[:: 1 + len(before) // 5000]], 300)
    if any_model.stem == "axlearn_qwen3":  # 0.2.3 refuses its NUL
        (tmp_path / "written.model").write_bytes(model)
        script = (
            "import json, sys, sentencepiece; texts = json.load(sys.stdin);"
            "a, b = (sentencepiece.SentencePieceProcessor(path).encode(texts) for path in sys.argv[1:]);"
            "sys.exit(a != b)"
        )
        command = [python_with("sentencepiece021"), "-c", script, any_model, tmp_path / "written.model"]
        subprocess.run(command, input=json.dumps(texts).encode(), check=True)
        return

    def results(one):
        sequences = hard_id_sequences(one.vocab_size(), 100)
        roles = one.unk_id(), one.bos_id(), one.eos_id(), one.pad_id()
        return one.vocab_size(), roles, one.encode(texts), [one.decode(ids) for ids in sequences]

    assert results(processor(model)) == results(processor(source))


def model_with_unread_fields():
    model = schema.ModelProto.FromString(MODEL.read_bytes())
    model.pieces[301].ClearField("score")
    model.pieces[302].type = Piece.NORMAL
    for message in (model, model.trainer_spec, model.normalizer_spec, model.pieces[300], model.pieces[400]):
        message.MergeFromString(UNKNOWN_FIELD)
    return model


def test_a_changed_model_keeps_the_fields_that_we_do_not_read(tmp_path):
    expected = model_with_unread_fields()
    (tmp_path / "tokenizer.model").write_bytes(expected.SerializeToString())
    assert spfast.Tokenizer.from_file(tmp_path).to_model() == expected.SerializeToString()

    config = {"added_tokens_decoder": listed(900, ("<pad!>", "special")), "pad_token": "<pad!>"}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    special = expected.pieces[400]
    tokenizer = spfast.Tokenizer.from_file(tmp_path, prefix_space="never", special_tokens=[special.piece])
    special.type = Piece.CONTROL
    expected.pieces.add(piece="<pad!>", score=0, type=Piece.CONTROL)
    expected.normalizer_spec.add_dummy_prefix = False
    roles = {"unk_id": 0, "bos_id": 1, "eos_id": 2, "pad_id": 900}
    names = {"unk_piece": "<unk>", "bos_piece": "<s>", "eos_piece": "</s>", "pad_piece": "<pad!>"}
    expected.trainer_spec.MergeFrom(schema.TrainerSpec(vocab_size=901, **roles, **names))
    model = tokenizer.to_model()
    assert schema.ModelProto.FromString(model).SerializeToString() == expected.SerializeToString()
    assert processor(model).pad_id() == 900
    assert spfast.Tokenizer.from_bytes(model).encode("a b") == processor(model).encode("a b")


def test_the_self_test_stays_only_while_the_model_passes_it():
    self_test = tiny.field(4, tiny.field(1, tiny.field(1, "ab") + tiny.field(2, "▁ab")))
    source = tiny.model() + self_test + UNKNOWN_FIELD
    assert spfast.Tokenizer.from_bytes(source).to_model() == source
    for change in ({"prefix_space": "never"}, {"special_tokens": ["▁ab"]}):
        model = spfast.Tokenizer.from_bytes(source, **change).to_model()
        assert self_test not in model and UNKNOWN_FIELD in model


# ---- From a folder ----


def recorded_ids(stand_in):
    """What the family's class gives for each text, without its template."""
    lines = read_lines(FIXTURES / f"expected/families/{stand_in.family}.txt")
    lines = lines[lines.index(["folder", str(stand_in)]) :]
    found = {}
    for keyword, *fields in lines[lines.index(["load", "source"]) + 1 :]:
        if keyword != "input":
            break
        found[fields[0]] = [int(id_) for id_ in fields[1].split()]
    template = found.pop("")
    start = next(i for i, id_ in enumerate(found["Hello"]) if template[i : i + 1] != [id_])
    return {text: ids[start : len(ids) - len(template) + start] for text, ids in found.items()}


@pytest.mark.parametrize("stand_in", STAND_INS, ids=str)
def test_a_family_gives_the_ids_of_its_class(stand_in, tmp_path):
    tokenizer = spfast.Tokenizer.from_file(stand_in.write(tmp_path / "folder"))
    model, causes = written(tokenizer)
    ours = processor(model)
    assert ours.vocab_size() == tokenizer.vocab_size
    pieces = schema.ModelProto.FromString(model).pieces
    tokens = [piece.piece.lstrip("▁") for piece in pieces if piece.type not in (Piece.NORMAL, Piece.BYTE)]
    expected = {
        text: ids
        for text, ids in recorded_ids(stand_in).items()
        if not any(token and token in text for token in tokens)
    }
    if any(cause in causes for cause in ("family's step", "trims", "no id of its own")):
        expected = {text: expected[text] for text in ("the text", "hello world")}
    assert len(expected) > 1
    assert {text: ours.encode(text) for text in expected} == expected


@pytest.mark.parametrize("name", ["llama2", "llama_ja_merged", "mistral", "t5_flux", "yi", "yuan2"])
def test_a_published_folder_gives_the_ids_of_its_class(name, data, oracle_in):
    model, causes = written(spfast.Tokenizer.from_file(data / "folders" / name))
    assert not causes
    slow, ours = oracle_in("slow"), processor(model)
    facts = slow.load(data / "folders" / name, slow=True)
    assert {token: ours.piece_to_id(token) for token in facts["tokens"]} == facts["tokens"]
    assert ours.eos_id() == facts["roles"]["eos_id"]
    texts = plain_texts(model, 200)
    assert ours.encode(texts) == slow(texts, add_special_tokens=False, **UNPADDED)["input_ids"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"family": "xlm-roberta"}, "shifted id map"),
        ({"family": "albert"}, "step that lower-cases"),
        ({"family": "xlnet"}, 'a last EOS, as for "<sep>"'),
        ({"prefix_space": "never"}, "keeps a space"),
    ],
)
def test_what_a_model_cannot_hold_is_named(options, cause):
    assert cause in written(spfast.Tokenizer.from_file(UNIGRAM, **options))[1]


def test_a_lost_byte_piece_is_refused(tmp_path):
    shutil.copyfile(MODEL, tmp_path / "tokenizer.model")
    config = {"added_tokens_decoder": listed(3 + 0xE9, ("<|user|>", "special"))}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    with pytest.raises(spfast.UnsupportedError, match=r"256 byte pieces.*<0xE9>"):
        spfast.Tokenizer.from_file(tmp_path).to_model()


# ---- From another converter's tokenizer.json ----

# What each of the other shapes is warned of.
EXACT_SHAPES = {"llama", "llama_never", "gemma", "spelled_merges", "unigram_bytes"}
CAUSES = {
    "llama_flags": "lstrip, rstrip or single_word",
    "llama_first": "before a leading space",
    "whole_words": "ignore_merges",
    "nllb": "keeps a space",
    "t5_old": "any white space",
    "spanning": "U+2581",
    "special_words": "special token of one character",
    "twins": "a spelling twice",
    "albert": "normalizer Lowercase",
    "barthez": "normalizer Strip",
    "digits": "pre_tokenizer",
    "regexes": "pre_tokenizer",
}


@pytest.fixture(scope="module")
def tokenizers_ids(python_with):
    return lambda jobs: ids_in(python_with("tokenizers023"), jobs)


def without_template(file):
    return json.dumps({**file, "post_processor": None})


def test_each_shape_is_exact_or_warned_of(tokenizers_ids):
    jobs, ours = [], []
    for name, file in tiny.shapes().items():
        model, causes = written(from_json(file))
        assert bool(causes) == (name not in EXACT_SHAPES), name
        assert CAUSES.get(name, "") in causes, name
        texts = ["the he a", "abc ab the"] if causes else plain_texts(model, 1000)
        if not name.startswith(("split_", "special_", "whole_words", "regexes")):  # even plain words differ
            jobs.append((without_template(file), texts))
            ours.append(processor(model).encode(texts))
    assert ours == tokenizers_ids(jobs)


def random_merges(rng):
    """Pieces that have some, all or none of their pairs listed, in any order."""
    words = sorted({"".join(rng.choices("ab▁c", k=rng.randint(2, 5))) for _ in range(150)})
    characters = rng.choice(["ab▁c", "ab▁"])
    model = tiny.bpe_model([*tiny.CONTROLS, *((text, 0, tiny.NORMAL) for text in [*characters, *words])])
    model["merges"] = rng.sample(model["merges"], int(len(model["merges"]) * rng.choice([0.3, 0.7, 1])))
    splits = [tiny.metaspace("never")] if rng.random() < 0.3 else []
    return tiny.published(model, [tiny.replace(" ", "▁")], splits)


def test_any_list_of_merges_becomes_exact_scores(tokenizers_ids):
    rng = random.Random(0)
    texts = ["".join(rng.choices("ab c", k=rng.randint(1, 24))) for _ in range(150)]
    files = [random_merges(rng) for _ in range(60)]
    ours = [processor(from_json(file).to_model(strict=True)).encode(texts) for file in files]
    assert ours == tokenizers_ids([(json.dumps(file), texts) for file in files])


def test_added_tokens_are_found_and_gaps_are_filled(tokenizers_ids):
    bpe = tiny.bpe_model([*tiny.CONTROLS, *tiny.WORDS, ("[PAD4]", 0, tiny.NORMAL), ("a\0", 0, tiny.NORMAL)])
    bpe["vocab"]["ab"] = 60
    tokens = [tiny.added("<tool>"), tiny.added("c  c"), tiny.added("<|end|>", special=True)]
    file = tiny.published(bpe, [tiny.replace(" ", "▁")], tokens=tokens)
    model, causes = written(from_json(file))
    assert "user-defined" in causes and "NUL" in causes
    texts = ["abc<tool>the", "<tool> ab", "bc  cab", "[PAD4]"]
    assert [processor(model).encode(texts)] == tokenizers_ids([(json.dumps(file), texts)])
    assert processor(model).is_unused(4)


@pytest.mark.parametrize(
    ("name", "causes_in_text"),
    [
        ("folders/llama2/tokenizer.json", ""),
        ("folders/mistral/tokenizer.json", ""),
        ("folders/minicpm3/tokenizer.json", ""),
        ("published/phi3_mini.json", ["</s>"]),
        ("published/t5_small.json", ["\x85"]),
        ("folders/t5_flux/tokenizer.json", ["\x85"]),
        ("odd-folders/mbart_trimmed/tokenizer.json", ["\x85"]),
    ],
)
def test_a_published_json_gives_the_ids_of_tokenizers(name, causes_in_text, data, tokenizers_ids):
    file = json.loads((data / name).read_bytes())
    model, causes = written(spfast.Tokenizer.from_file(data / name))
    assert bool(causes) == bool(causes_in_text)
    texts = (data / "text/pride.txt").read_text("utf-8").splitlines()[:1000]
    # `tokenizers` has its own rules for a character map and for paths that tie; see docs/sources.md.
    if file["model"].get("type") == "BPE":
        texts += plain_texts(model, 500, without=causes_in_text)
    assert [processor(model).encode(texts)] == tokenizers_ids([(without_template(file), texts)])


def test_gguf_takes_a_fine_tuned_llama_that_had_only_a_tokenizer_json(data, tmp_path):
    file = json.loads((data / "folders/llama2/tokenizer.json").read_bytes())
    file["added_tokens"] += [tiny.added("<|im_end|>", 32000, special=True), tiny.added("<tool>", 32001)]
    (tmp_path / "tokenizer.json").write_text(json.dumps(file))
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"eos_token": "<|im_end|>"}))
    output("convert", tmp_path, "--to", "model", "-o", tmp_path / "tokenizer.model")

    ours, original = (
        [(text, kind) for text, _, kind in gguf.SentencePieceVocab(folder).all_tokens()]
        for folder in (tmp_path, data / "folders/llama2")
    )
    assert ours[:32000] == original
    assert ours[32000:] == [(b"<|im_end|>", gguf.TokenType.CONTROL), (b"<tool>", gguf.TokenType.NORMAL)]
    model = schema.ModelProto.FromString((tmp_path / "tokenizer.model").read_bytes())
    assert (model.pieces[32001].type, model.trainer_spec.eos_id) == (Piece.USER_DEFINED, 32000)


# ---- Choosing the format ----


@pytest.mark.parametrize("by_command", [True, False], ids=["command", "python"])
def test_to_overrules_the_name(by_command, tmp_path, monkeypatch):
    def convert(out=None, to=None):
        """Gives the warnings."""
        if by_command:
            done = run("convert", MODEL, *(["-o", out] if out else []), *(["--to", to] if to else []))
            assert done.returncode == 0
            return done.stderr.decode().replace("--to model", "to='model'")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            spfast.convert(MODEL, out, to=to)
        return "".join(str(warning.message) for warning in caught)

    monkeypatch.chdir(tmp_path)
    for out, to in [
        (None, "model"),
        ("a.json", "model"),
        ("b.model", "json"),
        ("c.json", "folder"),
        ("d.model", "folder"),
    ]:
        assert "is written as a folder" not in convert(out, to)
    assert "to='model'" in convert("e.model") and "to='model'" in convert("f.gguf")
    for name in ("tokenizer.model", "a.json"):
        assert (tmp_path / name).read_bytes() == MODEL.read_bytes()
    for name in ("c.json", "d.model", "e.model", "f.gguf"):
        assert (tmp_path / name / "tokenizer_config.json").is_file()
    assert json.loads((tmp_path / "b.model").read_bytes())["model"]["type"] == "BPE"


def test_the_command_guards_its_output(tmp_path):
    out, to_model = tmp_path / "out", ("convert", UNIGRAM, "--to", "model")
    assert output(*to_model, "-o", "-") == UNIGRAM.read_bytes()
    assert on_terminal("stdout", *to_model, "-o", "-") == (2, b"")
    assert "shifted id map" in failure(*to_model, "--family", "xlm-roberta", "--strict", "-o", out)
    assert "--style" in failure(*to_model, "--style", "standard", "-o", out, status=2)
    assert "json, folder, model" in failure("convert", MODEL, "--to", "gguf", "-o", out, status=2)
    assert "name of a folder" in failure("convert", MODEL, "--to", "folder", status=2)
    assert not list(tmp_path.iterdir())
    out.write_bytes(b"old")
    assert "--force" in failure(*to_model, "-o", out)
    assert out.read_bytes() == b"old"
    output(*to_model, "-o", out, "--force")
    assert out.read_bytes() == UNIGRAM.read_bytes()


def test_python_guards_its_output(tmp_path, capsysbinary):
    for arguments in (
        {"to": "gguf"},
        {"to": "folder"},
        {"to": "folder", "out": "-"},
        {"to": "model", "style": "standard", "out": tmp_path / "out"},
    ):
        with pytest.raises(spfast.InvalidError):
            spfast.convert(MODEL, **arguments)
    spfast.convert(MODEL, "-", to="model")
    assert capsysbinary.readouterr().out == MODEL.read_bytes()
