"""Usage, convert, decode and inspect."""

import json
import random
import shlex
import shutil

import pytest
from cli_support import MODEL, ROOT, UNIGRAM, failure, on_terminal, oracle, output, run
from sentencepiece.sentencepiece_model_pb2 import ModelProto

import spfast


def test_version_names_architecture_and_kernel():
    line = output("--version", env={"SPFAST_KERNEL": "portable"}).decode()
    assert line.startswith(f"spfast {spfast.__version__} (") and "portable kernel" in line
    assert "SPFAST_KERNEL" in failure("--version", env={"SPFAST_KERNEL": "abacus"})


@pytest.mark.parametrize("topic", [[], ["convert"], ["encode"], ["decode"], ["inspect"]])
def test_help_has_examples_and_families(topic):
    text = output(*topic, "--help").decode()
    assert f"Examples:\n  {'echo' if topic == ['decode'] else 'spfast'}" in text and " llama" in text


def test_examples_of_help_work(tmp_path):
    shutil.copyfile(MODEL, tmp_path / "tokenizer.model")
    (tmp_path / "corpus.jsonl").write_text('{"text": "a"}\n')
    examples = output("--help").decode().split("Examples:\n")[1].split("\n\n")[0].splitlines()
    assert len(examples) >= 4
    for example in examples:
        before, _, arguments = example.partition("spfast ")
        output(*shlex.split(arguments), stdin=" ".join(before.split()[1:-1]).encode(), cwd=tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "name a command"),
        ("tokenize m", "unknown command 'tokenize'"),
        ("encode", "needs a source"),
        ("encode m --fromat ids", "unknown option '--fromat'"),
        ("encode m --format", "--format needs a value"),
        ("encode m --format=u8", "ids, pieces, json, u16, u32"),
        ("encode m --whole=1", "takes no value"),
        ("encode m --threads 0", "from 1 to"),
        ("encode m --threads -1", "from 1 to"),
        ("encode m --threads 2x", "from 1 to"),
        ("encode m --whole --jsonl text", "choose one"),
        ("encode m --text two words", "quote text"),
        ("encode m --text a --text b", "twice"),
        ("encode m --prefix-space always", "every, first, never"),
        ("decode m --add-special", "decode takes no --add-special"),
        ("convert m out.json", "with -o"),
        ("convert m --style loose", "exact, standard"),
    ],
)
def test_bad_usage(arguments, message):
    assert message in failure(*arguments.split(), status=2)


@pytest.mark.parametrize("name", ["convert", "encode", "decode", "inspect"])
def test_bad_source(name, tmp_path):
    (tmp_path / "cut.model").write_bytes(MODEL.read_bytes()[:1000])
    for source in ("cut.model", "absent.model"):
        assert source in failure(name, source, cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["cut.model"]


def test_operands_after_two_dashes(tmp_path):
    (tmp_path / "--whole").write_text("a\nb\n")
    assert output("encode", "--", MODEL, "--whole", cwd=tmp_path).count(b"\n") == 2


def test_convert_writes_file_stream_and_folder(tmp_path):
    expected = spfast.Tokenizer.from_file(MODEL).to_json().encode()
    assert output("convert", MODEL, cwd=tmp_path) == b""
    assert (tmp_path / "tokenizer.json").read_bytes() == expected == output("convert", MODEL, "-o", "-")
    output("convert", MODEL, "-o", tmp_path / "földer")
    assert output("convert", tmp_path / "földer/tokenizer.json", "-o", "-") == expected
    assert (tmp_path / "földer/tokenizer_config.json").exists()


@pytest.mark.parametrize(
    ("model", "before", "option"),
    [
        (UNIGRAM, "", "--style standard"),
        (MODEL, "", "--bos"),
        (MODEL, "", "--eos"),
        (MODEL, "", "--prefix-space never"),
        (MODEL, "--family mbart", "--lang de_DE"),
    ],
)
def test_options_reach_the_library(model, before, option):
    arguments = ["convert", model, "-o", "-", *before.split()]
    assert output(*arguments) != output(*arguments, *option.split())


def test_target_side_of_a_translation_model(data):
    folder, text = data / "folders/marian_fr_en", "Understanding everything"
    pieces = output("encode", folder, "--target", "--text", text, "--format", "pieces").decode().split()
    assert pieces == oracle(folder / "target.spm").encode(text, return_type=str)
    assert pieces != oracle(folder / "source.spm").encode(text, return_type=str)


@pytest.fixture
def odd_model(tmp_path):
    """Its pieces can steer a terminal, and BPE undoes a merge that tokenizer.json cannot."""
    model = ModelProto.FromString(MODEL.read_bytes())
    model.pieces.add(piece="\x1b[2J\x9b\u202e", type=ModelProto.SentencePiece.USER_DEFINED)
    next(piece for piece in model.pieces if piece.piece == "▁t").type = ModelProto.SentencePiece.UNUSED
    (tmp_path / "odd.model").write_bytes(model.SerializeToString())
    return tmp_path / "odd.model"


def test_strict_turns_warnings_into_failure(odd_model, tmp_path):
    warnings = run("convert", odd_model, "--style", "standard", "-o", "-").stderr.decode()
    assert warnings.startswith("spfast: warning: ")
    message = failure("convert", odd_model, "--style", "standard", "--strict", "-o", tmp_path / "out.json")
    assert message.startswith(warnings) and not (tmp_path / "out.json").exists()


def test_terminal_gets_no_control_characters(odd_model):
    text = "\x1b[2J\x9b\u202e"
    ids = " ".join(map(str, oracle(odd_model).encode(text))).encode()
    assert text.encode() in output("encode", odd_model, "--text", text, "--format", "pieces")
    assert output("decode", odd_model, stdin=ids) == text.encode() + b"\n"
    for arguments in (["encode", odd_model, "--text", text, "--format", "pieces"], ["decode", odd_model]):
        status, shown = on_terminal("stdout", *arguments, stdin=ids)
        assert status == 0 and shown.endswith(rb"\x1b[2J\u009b\u202e" + b"\n")


def test_file_names_in_errors_are_escaped():
    for arguments in (["encode", MODEL], ["inspect"], ["encode", MODEL, "-o"]):
        message = failure(*arguments, b"absent/\x1b[2J\n\xff")
        assert "[2J" in message and message[:-1].isprintable()


def test_inspect():
    size = oracle().vocab_size()
    assert str(size) in output("inspect", MODEL).decode().replace(",", "")
    assert size in json.loads(output("inspect", MODEL, "--json")).values()


@pytest.mark.parametrize("model", sorted(ROOT.glob("fixtures/*.model")), ids=lambda path: path.stem)
def test_decode_equals_sentencepiece(model):
    reference, rng = oracle(model), random.Random(1)
    sizes = [0, 100_000, *(rng.randrange(12) for _ in range(300))]
    sequences = [rng.choices(range(reference.vocab_size()), k=size) for size in sizes]
    lines = "".join(" ".join(map(str, ids)) + "\n" for ids in sequences)
    expected = "".join(reference.decode(ids) + "\n" for ids in sequences)
    assert output("decode", model, stdin=lines.encode()) == expected.encode()


@pytest.mark.parametrize(
    "lines", ["310 311\r\n312\r\n", "\ufeff310 311\n312", "[310, 311]\n[312]\n", " 310\t 311 \n312 "]
)
def test_decode_takes_lines_as_people_save_them(lines):
    expected = "".join(text + "\n" for text in oracle().decode([[310, 311], [312]]))
    assert output("decode", MODEL, stdin=lines.encode()).decode() == expected


@pytest.mark.parametrize(
    ("word", "problem"),
    [("-1", "not an id"), ("3.5", "not an id"), ("3\r4", "not an id"), ("4294967297", "out of range"),
     ("9" * 300_000, "out of range"), ("{size}", "out of range")],
    ids=lambda value: value[:12],
)  # fmt: skip
def test_decode_names_the_line_of_a_bad_id(word, problem):
    lines = f"310\n\n311 {word.format(size=oracle().vocab_size())} 312\n"
    message = failure("decode", MODEL, stdin=lines.encode())
    assert "line 3" in message and problem in message


def test_decode_keeps_special_tokens_on_request():
    ids = f"{oracle().bos_id()} 310 {oracle().eos_id()}".encode()
    assert b"<s>" not in output("decode", MODEL, stdin=ids)
    kept = output("decode", MODEL, "--keep-special", stdin=ids)
    assert kept.startswith(b"<s>") and kept.endswith(b"</s>\n")


def test_whole_decoding_undoes_whole_encoding():
    text = "\ufeff two\r\nlines\0 🦙\n".encode()
    assert output("decode", MODEL, "--whole", stdin=output("encode", MODEL, "--whole", stdin=text)) == text
