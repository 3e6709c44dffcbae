"""A pickle holds the whole tokenizer, whatever its source, and those of earlier versions still load."""

import json
import pickle
import struct
import warnings

import arrays
import published_oracle as oracle
import pytest
import sentencepiece
import tiny_files as tiny
from conftest import FIXTURE_MODELS, FIXTURES, ROOT
from hard_inputs import hard_id_sequences, hard_texts

import spfast

pytestmark = pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")

SMALL_SOURCES = sorted(path for path in (ROOT / "tests/fuzz/sources").iterdir())
FOLDERS = ["chatglm3", "marian_fr_en", "mistral", "t5_flux"]


def outcome(call, *arguments, **options):
    """What the call gives or raises, and its warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = call(*arguments, **options)
        except spfast.Error as error:
            result = str(error)
    return result, [str(warning.message) for warning in caught]


def behaviour_of(tok):
    ids = range(tok.vocab_size)
    texts = hard_texts([tok.id_to_token(i) or "" for i in ids], 30)
    return {
        "vocabulary": [(tok.id_to_token(i), tok.id_score(i), tok.id_type(i)) for i in ids],
        "plain": tok.encode_batch(texts),
        "offsets": [
            tok.encode_with_offsets(text, add_special_tokens=True, parse_special=True) for text in texts
        ],
        "input": outcome(tok, texts[:9], texts[9:18], padding=True),
        "decoded": tok.decode_batch(hard_id_sequences(tok.vocab_size, 30)),
        "json": outcome(tok.to_json),
        "model": outcome(tok.to_model),
        "chat": (tok.chat_templates, tok.end_of_generation_ids),
        "report": {key: value for key, value in tok.describe().items() if "warnings" not in key},
    }


def check_copy(tok):
    pickled = pickle.dumps(tok)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        copy = pickle.loads(pickled)
    assert behaviour_of(copy) == behaviour_of(tok)
    assert pickle.dumps(copy) == pickled


@pytest.mark.parametrize("path", FIXTURE_MODELS + SMALL_SOURCES, ids=lambda path: path.name)
def test_each_kind_of_source(path):
    check_copy(spfast.Tokenizer.from_file(path))


@pytest.mark.parametrize("name", FOLDERS)
def test_real_folders(name, data):
    check_copy(spfast.Tokenizer.from_file(data / "folders" / name))


def test_each_shape_of_tokenizer_json():
    for file in tiny.shapes().values():
        check_copy(spfast.Tokenizer.from_bytes(json.dumps(file).encode()))


def test_arrays():
    tok = spfast.Tokenizer.from_file(FIXTURES / "bpe_user.model")
    check_copy(arrays.from_arrays(arrays.arrays_of(tok)))


@pytest.mark.parametrize("name", ["unigram.model", "llama_flags.json", "merges.gguf", "folder"])
@pytest.mark.parametrize(
    "options", [{"special_tokens": ["ab"], "pad_token": "a"}, {"prefix_space": "never", "eos": True}], ids=str
)
def test_load_options(name, options):
    check_copy(spfast.Tokenizer.from_file(ROOT / "tests/fuzz/sources" / name, **options))


@pytest.mark.parametrize("family", ["albert", "mbart-50", "xlnet", "code-llama"])
def test_families(family):
    check_copy(spfast.Tokenizer.from_file(FIXTURES / "unigram_nfkc.model", family))


def test_a_model_that_no_tokenizer_json_can_hold():
    pieces = [("a" * size, -size, tiny.NORMAL) for size in [*(1 << n for n in range(11)), *range(1979, 2049)]]
    model = tiny.model([*tiny.CONTROLS, ("▁", 0, tiny.NORMAL), *pieces], tiny.BPE)
    tok = spfast.Tokenizer.from_bytes(model)
    with pytest.raises(spfast.LimitError):
        tok.to_json()
    expected = sentencepiece.SentencePieceProcessor(model_proto=model).encode("a" * 3000)
    assert pickle.loads(pickle.dumps(tok)).encode("a" * 3000) == expected


def check_is_model(tok, path):
    theirs = sentencepiece.SentencePieceProcessor(str(path))
    texts = hard_texts(theirs.id_to_piece(list(range(len(theirs)))), 100)
    assert tok.encode_batch(texts) == theirs.encode(texts)
    assert tok.decode_batch(theirs.encode(texts)) == theirs.decode(theirs.encode(texts))


@pytest.mark.parametrize("name", ["bpe_tied_unescaped", "unigram_suffix"])
def test_version_1(name):
    file = (FIXTURES / f"version1/{name}.json").read_bytes()
    call = b"\x80\x03cspfast._tokenizer\n_unpickle\n(cspfast._tokenizer\nTokenizer\n"
    pickled = call + b"B" + struct.pack("<I", len(file)) + file + b"NK\x00tR."
    check_is_model(pickle.loads(pickled), FIXTURES / f"version1/{name}.model")


def test_version_2():
    folder = FIXTURES / "version2"
    model, file = (pickle.loads((folder / f"{name}.pickle").read_bytes()) for name in ("unigram", "bpe"))
    check_is_model(model, folder / "unigram.model")
    assert model.to_model() == (folder / "unigram.model").read_bytes()
    text = (folder / "bpe.json").read_text(encoding="utf-8")
    texts = ["The ab  abc", "a [l] cab<s>12, é日😀"]
    assert file.encode_batch(texts, add_special_tokens=True, parse_special=True) == oracle.ids_of(text, texts)
    assert file.to_json() == text


def restore(change):
    function, (cls, snapshot, cache_bytes) = spfast.Tokenizer.from_bytes(tiny.model()).__reduce__()
    return function(cls, change(snapshot), cache_bytes)


def with_member(snapshot, member):
    body = snapshot[16:] + member
    return snapshot[:12] + struct.pack("<I", len(body)) + body


def test_a_snapshot_cut_anywhere_is_refused():
    for size in range(600):
        with pytest.raises(spfast.InvalidError, match=r"cut or damaged|no snapshot"):
            restore(lambda snapshot, size=size: snapshot[:size][: len(snapshot) - 1])


@pytest.mark.parametrize(
    "change",
    [
        lambda snapshot: snapshot[:8] + struct.pack("<I", 3) + snapshot[12:],
        lambda snapshot: with_member(snapshot, struct.pack("<BIB", 63, 1, 1)),
        lambda snapshot: with_member(snapshot, struct.pack("<BIBIB", 22, 6, 1, 1, 99)),
    ],
    ids=["version", "tag", "choice"],
)
def test_what_only_a_newer_release_knows_is_refused(change):
    with pytest.raises(spfast.UnsupportedError, match="a newer spfast saved"):
        restore(change)


def test_a_damaged_copy_of_a_piece_is_not_written_into_a_model():
    scoreless = tiny.field(1, "scoreless")
    tokenizer = spfast.Tokenizer.from_bytes(tiny.field(1, scoreless) + tiny.model())
    function, (cls, snapshot, cache_bytes) = tokenizer.__reduce__()
    assert snapshot.count(scoreless) == 1
    restored = function(cls, snapshot.replace(scoreless, b"\xff" * len(scoreless)), cache_bytes)
    written = sentencepiece.SentencePieceProcessor(model_proto=restored.to_model())
    assert written.id_to_piece(0) == "scoreless"
