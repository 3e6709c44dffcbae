"""GGUF files give llama.cpp's ids, whichever way they are loaded or converted."""

import json
import mmap
import os
import pickle
import random
import struct
import subprocess
import tracemalloc

import gguf_files
import json_reader
import pytest
import tiny_files as tiny
from arrays import arrays_from_keys, arrays_of, from_arrays
from conftest import FIXTURES, ROOT
from gguf_files import ADDED_SCORE, CHAT, pieces_of
from sentencepiece import SentencePieceProcessor

import spfast

pytestmark = pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")

SMALL_BPE, SMALL_UNIGRAM = FIXTURES / "bpe_bytes.model", FIXTURES / "unigram_nfkc.model"
CODE = "".join((ROOT / name).read_text("utf-8") for name in ("tests/python/conftest.py", "src/base/trie.c"))
PROMPTS = [
    "<|system|>\nBe brief.<|end|>\n<|user|>\n  Hi 🦙<|end|>\n<|assistant|>\nHello<|endoftext|> a<s> b</s> c",
    "<start_of_turn>user\nif x:\n    return<end_of_turn>\n\n\n<start_of_turn>model\n<table> a<table>b",
    "<|turn>user\n\n\n\n\nHi</s><turn|>\n<|turn>model\n<|channel>thought<|tool_response> x<eos>",
    "The <extra_id_0> walks in<extra_id_1>park, <mask> it</s> [PAD32011] <unk>x",
    "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n<fim_prefix>a<fim_pad>",
]


def shuffled_and_thinned(merges):
    """No scores that a trainer gives would rank them so."""
    of_line_ends = [pair for pair in merges if "\n" in pair[0]]
    return of_line_ends + random.Random(1).sample(merges, len(merges) * 3 // 4)


def write_chatml(path, model):
    """Llama with a folder's added tokens, and padded to a round size."""
    added = [(text, ADDED_SCORE, tiny.USER_DEFINED) for text in ("<|im_start|>", "<|im_end|>")]
    added += [(text, 0, tiny.USER_DEFINED) for text in ("<fim_prefix>", "<fim_pad>")]
    return gguf_files.write(path, "llama", [*pieces_of(model), *added, ("[PAD1]", ADDED_SCORE, tiny.UNUSED)])


WRITERS = {
    "gemma": (gguf_files.write_gemma, "llama2"),
    "gemma4": (gguf_files.write_gemma4, "mistral_v1"),
    "t5": (gguf_files.write_t5, "t5"),
    "chatml": (write_chatml, SMALL_BPE),
    "any-merges": (lambda *paths: gguf_files.write_gemma4(*paths, shuffled_and_thinned), SMALL_BPE),
}


@pytest.fixture(scope="module", params=["phi3", *WRITERS])
def source(request, tmp_path_factory):
    if request.param == "phi3":
        return request.getfixturevalue("data") / "gguf/phi3.gguf"
    write, model = WRITERS[request.param]
    if isinstance(model, str):
        model = request.getfixturevalue("data") / "models" / f"{model}.model"
    return write(tmp_path_factory.mktemp("gguf") / f"{request.param}.gguf", model)


@pytest.fixture(scope="module")
def llama(python_with):
    return gguf_files.LlamaCpp(python_with)


@pytest.fixture(scope="module")
def text(data):
    """Prose, code and chat prompts."""
    prose = [(data / "text" / name).read_text("utf-8")[3000:23000] for name in ("pride.txt", "wagahai.txt")]
    return "\n".join([*prose, CODE, *PROMPTS])


@pytest.fixture(scope="module")
def expected(llama, source, text):
    """llama.cpp's ids, with special tokens parsed and not."""
    parsed = llama.encode(source, text, "--no-bos")
    return {True: parsed, False: llama.encode(source, text, "--no-bos", "--no-parse-special")}


def check(tokenizer, text, expected):
    for parses, ids in expected.items():
        assert tokenizer.encode(text, parse_special=parses) == ids


def test_the_cases_of_llama_cpp(data):
    texts = (data / "gguf/phi3.gguf.inp").read_bytes().decode().split("\n__ggml_vocab_test__\n")[:-1]
    lines = (data / "gguf/phi3.gguf.out").read_text().splitlines()
    tokenizer = spfast.Tokenizer.from_file(data / "gguf/phi3.gguf")
    assert len(texts) == len(lines) > 40
    assert [tokenizer.encode(text) for text in texts] == [list(map(int, line.split())) for line in lines]


def test_ids_are_llama_cpps(source, text, expected, llama):
    tokenizer = spfast.Tokenizer.from_file(source)
    check(tokenizer, text, expected)
    check(spfast.Tokenizer.from_bytes(source.read_bytes()), text, expected)
    assert tokenizer.end_of_generation_ids == llama.end_of_generation_ids(source) != []
    # llama-tokenize adds EOS only where it adds BOS.
    eos = [1] if source.stem == "t5" else []
    assert tokenizer.encode("Hi", add_special_tokens=True) == llama.encode(source, "Hi") + eos


def test_copies_keep_everything(source, text, expected, tmp_path):
    tokenizer = spfast.Tokenizer.from_file(source)
    tokenizer.save(tmp_path / "folder")
    for copy in (
        pickle.loads(pickle.dumps(tokenizer)),
        spfast.Tokenizer.from_file(tmp_path / "folder"),
        from_arrays(arrays_of(tokenizer)),
    ):
        check(copy, text, expected)
        assert copy.encode("Hi", add_special_tokens=True) == tokenizer.encode("Hi", add_special_tokens=True)
        for name in ("end_of_generation_ids", "chat_templates", "unk_id", "bos_id", "eos_id", "pad_id"):
            assert getattr(copy, name) == getattr(tokenizer, name)


def test_tokenizers_gives_the_same_ids(source, text, expected, cli, tmp_path):
    subprocess.run([cli, "convert", source, "-o", tmp_path / "tokenizer.json"], check=True)
    ids, _ = json_reader.run((tmp_path / "tokenizer.json").read_text("utf-8"), [text])
    assert ids == [expected[True]]


def test_sentencepiece_gives_the_same_ids(source, llama, cli, tmp_path):
    """On text without tokens, since a model cannot say what follows them."""
    subprocess.run([cli, "convert", source, "-o", tmp_path / "out", "--to", "model"], check=True)
    assert SentencePieceProcessor(str(tmp_path / "out")).encode(CODE) == llama.encode(
        source, CODE, "--no-bos"
    )


def test_raw_arrays_are_right_too(source, text, expected):
    """As a runtime fills them from its own GGUF reader, with what llama.cpp knows of each token."""
    tokenizer = spfast.Tokenizer.from_file(source)
    known = arrays_of(tokenizer)
    arrays = arrays_from_keys(source)
    arrays.flags = known.flags
    for id in range(known.count):
        if known.types[id] == tiny.CONTROL and arrays.types[id] == tiny.USER_DEFINED:
            arrays.types[id] = tiny.CONTROL
    check(from_arrays(arrays), text, expected)


def test_chat_templates_reach_transformers(tmp_path, python_with):
    source = gguf_files.write_gemma4(tmp_path / "model.gguf", SMALL_BPE)
    tokenizer = spfast.Tokenizer.from_file(source)
    assert tokenizer.chat_templates == {"default": CHAT, "tool_use": "{{ tools }}"}
    assert tokenizer.chat_template == CHAT
    tokenizer.save(tmp_path / "named")
    spfast.convert(gguf_files.write_gemma(tmp_path / "gemma.gguf", SMALL_BPE), tmp_path / "single")
    program = """
import json, sys, transformers
loaded = [transformers.AutoTokenizer.from_pretrained(path) for path in sys.argv[2:]]
print(json.dumps([*(each.chat_template for each in loaded), loaded[0](sys.argv[1]).input_ids]))
"""
    command = [python_with("auto5"), "-c", program, PROMPTS[2], tmp_path / "named", tmp_path / "single"]
    ids = tokenizer.encode(PROMPTS[2], add_special_tokens=True, parse_special=True)
    assert json.loads(subprocess.check_output(command)) == [tokenizer.chat_templates, CHAT, ids]


def test_other_sources_have_eos_and_their_chat_template(data):
    bare = spfast.Tokenizer.from_file(SMALL_BPE)
    assert (bare.end_of_generation_ids, bare.chat_template) == ([2], None)
    config = json.loads((data / "folders/mistral/tokenizer_config.json").read_text("utf-8"))
    assert spfast.Tokenizer.from_file(data / "folders/mistral").chat_template == config["chat_template"]


def test_the_command_reads_a_pipe_and_reports(cli, data):
    contents = (data / "gguf/phi3.gguf").read_bytes()
    report = json.loads(subprocess.check_output([cli, "inspect", "/dev/stdin", "--json"], input=contents))
    assert report["end_of_generation_ids"] == [2, 32000, 32007]
    assert (report["chat_templates"], report["unk_id"], report["template"]) == (["default"], 0, "<s> $A")


def test_indentation_gets_no_dummy_prefix(data, tmp_path):
    """Where llama.cpp departs from SentencePiece."""
    pieces = pieces_of(data / "models/llama2.model")
    source = gguf_files.write(tmp_path / "model.gguf", "llama", gguf_files.with_plain_spaces(pieces))
    text = "if x:\n    return"
    reference = SentencePieceProcessor(str(data / "models/llama2.model"))
    ids = [*reference.encode("if x:\n    "), reference.piece_to_id("return")]
    tokenizer = spfast.Tokenizer.from_file(source)
    assert tokenizer.encode(text) == ids
    assert tokenizer.decode(ids) == text


def test_spaces_beside_the_same_marks(llama, tmp_path):
    pieces = [*pieces_of(SMALL_BPE), ("▁" * 5, -1e6, tiny.NORMAL), (" " * 5, ADDED_SCORE, tiny.USER_DEFINED)]
    text = "if x:\n      return  y"
    source = gguf_files.write(tmp_path / "model.gguf", "llama", pieces, add_space_prefix=False)
    assert spfast.Tokenizer.from_file(source).encode(text) == llama.encode(source, text, "--no-bos")


@pytest.mark.parametrize(
    "keys",
    [
        {"add_bos_token": False},
        {"add_eos_token": True, "bos_token_id": 2, "eos_token_id": 1},
        {"bos_token_id": 2**32 - 1, "eot_token_id": 300},
        {"unk_token_id": 2},
        {"unk_token_id": 300},
        {"token_types": None},
        {"name": "My PHI-3.5"},
    ],
    ids=str,
)
def test_keys_and_their_absence(llama, tmp_path, keys):
    pieces = [*pieces_of(SMALL_BPE), ("<|endoftext|>", 0, tiny.CONTROL), ("<x>", 0, tiny.USER_DEFINED)]
    source = gguf_files.write(tmp_path / "model.gguf", "llama", pieces, **keys)
    tokenizer = spfast.Tokenizer.from_file(source)
    text = "It is the 🦙</s> a<|endoftext|> b" + ("<x>\n c" if "name" in keys else "")
    assert tokenizer.encode(text, add_special_tokens=True, parse_special=True) == llama.encode(source, text)
    assert tokenizer.end_of_generation_ids == llama.end_of_generation_ids(source)
    assert tokenizer.decode([2]) == ""


@pytest.mark.parametrize("key", ["bos", "eos", "eot", "eom", "pad", "sep", "mask"])
def test_a_marker_that_a_key_names_needs_trust(llama, tmp_path, key):
    pieces = [*pieces_of(SMALL_BPE), ("<|end_of_turn|>", ADDED_SCORE, tiny.USER_DEFINED)]
    source = gguf_files.write(tmp_path / "m", "llama", pieces, **{f"{key}_token_id": len(pieces) - 1})
    tokenizer, text = spfast.Tokenizer.from_file(source), "a<|end_of_turn|>b"
    assert tokenizer.encode_segments([(text, True)]) == llama.encode(source, text, "--no-bos")
    assert tokenizer.encode_segments([(text, False)]) == SentencePieceProcessor(str(SMALL_BPE)).encode(text)


@pytest.mark.parametrize("has_keys", [False, True])
def test_code_llamas_infill_markers(llama, tmp_path, has_keys):
    """They are normal pieces, which merging makes."""
    pieces = pieces_of(SMALL_BPE)
    known = {text for text, _, _ in pieces}
    steps = [*"<SUF>", "▁<", "▁<S", "▁<SU", "▁<SUF", "▁<SUF>"]
    pieces += [(text, 0, tiny.NORMAL) for text in steps if text not in known]
    marker = len(pieces) - 1
    source = gguf_files.write(tmp_path / "m", "llama", pieces, eot_token_id=marker if has_keys else None)
    tokenizer = spfast.Tokenizer.from_file(source)
    expected = llama.encode(source, "def f(): <SUF>x", "--no-bos")
    assert marker in expected
    for copy in (tokenizer, from_arrays(arrays_of(tokenizer)), pickle.loads(pickle.dumps(tokenizer))):
        assert copy.encode("def f(): <SUF>x", parse_special=True) == expected
        assert copy.encode_segments([("def f():", False), (" <SUF>", True), ("x", False)]) == expected
        assert marker not in copy.encode("def f(): <SUF>x")
        assert marker not in copy.encode_segments([("def f(): ", False), ("<SUF>x", True)])


def test_an_embedding_model(tmp_path):
    keys = {
        "bos_token_id": 1,
        "eos_token_id": 2,
        "sep_token_id": 2,
        "add_bos_token": True,
        "add_sep_token": True,
    }
    tokenizer = spfast.Tokenizer.from_file(gguf_files.write_t5(tmp_path / "m", SMALL_UNIGRAM, **keys))
    first, second = SentencePieceProcessor(str(SMALL_UNIGRAM)).encode(["a cat", "the end"])
    assert tokenizer("a cat", "the end")["input_ids"] == [1, *first, 2, 2, *second, 2]


@pytest.mark.skipif(os.name == "nt", reason="its files are not sparse by default")
def test_only_the_keys_are_read(tmp_path):
    source = gguf_files.write(tmp_path / "model.gguf", "llama", pieces_of(SMALL_BPE))
    os.truncate(source, 40 << 30)
    try:
        tokenizer = spfast.Tokenizer.from_file(source)
        with source.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
            tracemalloc.start()
            from_memory = spfast.Tokenizer.from_bytes(mapped)
            assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()
        source.unlink()
    assert (
        tokenizer.encode(CODE)
        == from_memory.encode(CODE)
        == SentencePieceProcessor(str(SMALL_BPE)).encode(CODE)
    )


# ---- Files that are refused ----


def nested(depth):
    return [nested(depth - 1)] if depth else 1


def with_header(version=3, key_count=0):
    return b"GGUF" + struct.pack("<IQQ", version, 0, key_count)


def array_of(kind, count):
    return 9, struct.pack("<IQ", kind, count)


Invalid, Limit, Unsupported = spfast.InvalidError, spfast.LimitError, spfast.UnsupportedError
LONG_PIECES = [(f"{number:02048}", 0, tiny.NORMAL) for number in range(65)]
REFUSED = {
    "byte-level BPE": (Unsupported, tiny.gguf(model="gpt2")),
    "WordPiece": (Unsupported, tiny.gguf(model="bert")),
    '"plamo2", which is of another kind': (Unsupported, tiny.gguf(model="plamo2")),
    "version 1": (Unsupported, with_header(1)),
    "version 4.*update": (Unsupported, with_header(4)),
    "big-endian": (Unsupported, with_header(3 << 24)),
    "no vocabulary.*first part": (Invalid, with_header()),
    "lacks the key.*tokens": (Invalid, tiny.gguf(tokens=None)),
    "lacks the key.*merges": (Invalid, tiny.gguf(model="gemma4")),
    "not two pieces": (Invalid, tiny.gguf(model="gemma4", merges=["ab"])),
    "scores.*fewer items": (Invalid, tiny.gguf(scores=[0.0])),
    "token_type.*wrong type": (Invalid, tiny.gguf(token_type=["a"])),
    "model.*twice": (Invalid, tiny.gguf(others=[("tokenizer.ggml.model", "t5")])),
    "unknown type 13": (Invalid, tiny.gguf(x=(13, b""))),
    "duplicate": (Invalid, tiny.gguf(tiny.CONTROLS + tiny.WORDS * 2)),
    "chat template.*UTF-8": (Invalid, tiny.gguf(others=[("tokenizer.chat_template", "\udcff")])),
    "65536 keys": (Limit, with_header(key_count=2**32 + 1)),
    "value at byte.*128 MB": (Limit, tiny.gguf(x=(8, struct.pack("<Q", 2**32 + 1)))),
    "past the limit": (Limit, tiny.gguf(x=array_of(10, 2**61))),
    "limit of 128 MB": (Limit, tiny.gguf(tokens=array_of(8, 2**25))),
    "nested": (Limit, tiny.gguf(x=nested(9))),
    "256 chat": (Limit, tiny.gguf(others=[(f"tokenizer.chat_template.{n}", "") for n in range(257)])),
    "long pieces": (Limit, tiny.gguf(tiny.CONTROLS + LONG_PIECES, model="gemma4", merges=["0 0"])),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_cause(cause, tmp_path):
    error, contents = REFUSED[cause]
    (tmp_path / "model").write_bytes(contents)
    with pytest.raises(error, match=cause):
        spfast.Tokenizer.from_file(tmp_path / "model")


def test_a_folder_points_at_its_file(tmp_path):
    for part in (2, 1, 3):
        (tmp_path / f"model-0000{part}-of-00003.gguf").write_bytes(tiny.gguf())
    with pytest.raises(FileNotFoundError, match=r"model-00001-of-00003\.gguf.*pass that file"):
        spfast.Tokenizer.from_file(tmp_path)


def test_too_many_tokens():
    count = 2**21 + 1
    with pytest.raises(Limit, match=f"{count} items"):
        spfast.Tokenizer.from_bytes(tiny.gguf(tokens=(9, array_of(8, count)[1] + bytes(8 * count))))


def test_a_real_byte_level_file(data):
    with pytest.raises(Unsupported, match='"gpt2", which is byte-level BPE'):
        spfast.Tokenizer.from_file(data / "gguf/gpt2.gguf")


def test_every_cut_is_refused():
    contents = tiny.gguf(x=nested(8), y=[["a"], ["b", "c"]])
    assert spfast.Tokenizer.from_bytes(contents).vocab_size == len(tiny.CONTROLS + tiny.WORDS)
    for size in range(4, len(contents)):
        with pytest.raises(Invalid, match="truncated"):
            spfast.Tokenizer.from_bytes(contents[:size])


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"scores": None}, "scores"),
        ({"token_type": None}, "token_type"),
        ({"model": "t5", "add_bos_token": True}, "no BOS"),
    ],
)
def test_what_is_guessed_is_warned_of(keys, cause):
    with pytest.warns(spfast.SpfastWarning, match=cause):
        spfast.Tokenizer.from_bytes(tiny.gguf(**keys))
