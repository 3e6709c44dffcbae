"""What `spfast encode` reads and prints."""

import bz2
import gzip
import json
import lzma
import random
import subprocess
import tarfile

import numpy as np
import pytest
from cli_support import (
    MODEL,
    ROOT,
    UNIGRAM,
    command,
    failure,
    id_lines,
    on_terminal,
    oracle,
    output,
    prose,
    run,
)
from sentencepiece.sentencepiece_model_pb2 import ModelProto

LINES = ["Hello world", "", "  two  spaces ", "nul\0 and\rCR", "日本語 🦙 <s>", '"quoted" \\ \x1b', "last"]
MEGABYTE = 1 << 20


@pytest.mark.parametrize("model", sorted(ROOT.glob("fixtures/*.model")), ids=lambda path: path.stem)
def test_formats_equal_sentencepiece(model):
    text, pieces = "\n".join(LINES).encode(), oracle(model).encode(LINES, return_type=str)
    assert output("encode", model, stdin=text) == id_lines(LINES, model)
    expected = "".join(" ".join(line) + "\n" for line in pieces)
    assert output("encode", model, "--format", "pieces", stdin=text).decode() == expected
    rows = map(json.loads, output("encode", model, "--format", "json", stdin=text).splitlines())
    assert [(row["ids"], row["pieces"]) for row in rows] == list(zip(oracle(model).encode(LINES), pieces))


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize(("between", "end"), [("\n", ""), ("\n", "\n"), ("\r\n", ""), ("\r\n", "\r\n")])
def test_line_endings_and_byte_order_mark(start, between, end):
    text = start + between.join(LINES) + end
    assert output("encode", MODEL, stdin=text.encode()) == id_lines(LINES)
    assert output("encode", MODEL, "--whole", stdin=text.encode()) == id_lines([text])


def test_empty_input():
    assert output("encode", MODEL) == b""
    assert output("encode", MODEL, "--whole") == output("encode", MODEL, "--text", "") == b"\n"


def test_text_is_one_document():
    assert output("encode", MODEL, "--text", "-a\nb", stdin=b"unread") == id_lines(["-a\nb"])
    assert output("encode", UNIGRAM, "--text", "a\nb", "--format", "pieces").count(b"\n") == 1


def test_files_keep_their_order(tmp_path):
    texts = ["one", "", "three\n", "\ufefffour"]
    paths = [tmp_path / f"é{index}" for index in range(len(texts))]
    for path, text in zip(paths, texts):
        path.write_bytes(text.encode())
    assert output("encode", MODEL, *paths, "-", stdin=b"five") == id_lines(["one", "three", "four", "five"])
    assert output("encode", MODEL, *paths, "--whole") == id_lines(texts)
    done = run("encode", MODEL, paths[0], tmp_path / "absent")
    assert (done.returncode, done.stdout) == (1, b"") and b"absent" in done.stderr
    assert "folder" in failure("encode", MODEL, tmp_path)


def test_special_tokens_are_opt_in():
    reference = oracle()
    bos, eos, ids = reference.bos_id(), reference.eos_id(), reference.encode("a")

    def encode(text, *options):
        return list(map(int, output("encode", MODEL, "--text", text, *options).split()))

    assert encode("a", "--add-special") == encode("a", "--bos") == ids
    assert encode("a", "--add-special", "--bos", "--eos") == [bos, *ids, eos]
    assert encode("a", "--add-special", "--family", "llama") == [bos, *ids]
    assert encode("a</s>") == reference.encode("a</s>")
    assert encode("a</s>", "--parse-special") == [*ids, eos]


@pytest.fixture(scope="module")
def corpus():
    """Many sections of short lines, around a line that has to be taken in parts."""
    short = [prose(random.Random(seed).randrange(400), seed) for seed in range(3000)]
    documents = [*short, prose(4 * MEGABYTE), "", *short[:1500]]
    return documents, oracle(UNIGRAM).encode(documents)


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_order_and_ids_do_not_depend_on_threads(corpus, threads):
    documents, ids = corpus
    printed = output("encode", UNIGRAM, "--threads", threads, stdin="\r\n".join(documents).encode())
    assert printed == "".join(" ".join(map(str, one)) + "\n" for one in ids).encode()


@pytest.mark.parametrize(("name", "dtype"), [("u16", "<u2"), ("u32", "<u4")])
def test_numpy_maps_binary_output(corpus, name, dtype, tmp_path):
    documents, expected = corpus
    (tmp_path / "in").write_bytes("\n".join(documents).encode())
    output("encode", UNIGRAM, tmp_path / "in", "--format", name, "--threads", 2, "-o", tmp_path / "out")
    ids, starts = np.memmap(tmp_path / "out", dtype, "r"), np.memmap(tmp_path / "out.idx", "<u8", "r")
    assert [ids[begin:end].tolist() for begin, end in zip(starts, starts[1:])] == expected
    assert output("encode", UNIGRAM, tmp_path / "in", "--format", name) == ids.tobytes()


# One thread reads 64 KiB and then 256 KiB at a time, and passes on a part once it has 1 MiB.
@pytest.mark.parametrize("edge", [MEGABYTE + 65536, 2 * MEGABYTE + 65536])
@pytest.mark.parametrize("shift", [-2, -1, 0])
def test_crlf_at_the_edge_of_a_part(edge, shift, tmp_path):
    size = edge + shift
    line = ("ab " * size)[:size]
    (tmp_path / "in").write_bytes(f"{line}\r\nnext".encode())
    (tmp_path / "line").write_text(line)
    whole = output("encode", MODEL, tmp_path / "line", "--whole")
    assert output("encode", MODEL, tmp_path / "in", "--threads", 1) == whole + id_lines(["next"])


@pytest.mark.parametrize("unit", [" ", "a", "word" + " " * 3 * MEGABYTE], ids=["spaces", "letters", "gaps"])
def test_long_documents_with_parts_that_give_no_ids(unit):
    text = unit * (6 * MEGABYTE // len(unit) + 1) if unit != "a" else unit * (2 * MEGABYTE + 9)
    printed = output("encode", UNIGRAM, "--whole", "--threads", 1, stdin=text.encode())
    assert printed == id_lines([text], UNIGRAM)


@pytest.mark.parametrize("mode", [[], ["--whole"], ["--jsonl", "text"]], ids=str)
def test_memory_does_not_grow_with_the_input(mode):
    rows = (json.dumps({"text": "the same old words " * 50}) + "\n").encode() * 1000
    arguments = command("encode", MODEL, "--threads", 2, *mode)
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        peaks = []
        for megabytes in (30, 60):
            process.stdin.writelines([rows] * megabytes)
            with open(f"/proc/{process.pid}/status") as status:
                peaks += [int(line.split()[1]) for line in status if line.startswith("VmHWM")]
    assert process.returncode == 0 and peaks[1] - peaks[0] < 20_000


def test_a_line_is_answered_before_the_next_is_read():
    with subprocess.Popen(
        command("encode", MODEL), stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        for line in ("a", prose(5000), "b"):
            process.stdin.write(line.encode() + b"\n")
            assert process.stdout.readline() == id_lines([line])


def test_a_file_is_answered_before_standard_input_is_read(tmp_path):
    (tmp_path / "in").write_bytes(b"a\n")
    arguments = command("encode", MODEL, tmp_path / "in", "-")
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == id_lines(["a"])


def test_ids_of_every_width_and_the_limit_of_u16(tmp_path):
    model, path = ModelProto.FromString(UNIGRAM.read_bytes()), tmp_path / "wide.model"
    for size in (65_536, 65_537, 100_002):
        while len(model.pieces) < size:
            model.pieces.add(piece=chr(0x30000 + len(model.pieces)), score=-1)
        path.write_bytes(model.SerializeToString())
        done = run("encode", path, "--format", "u16", "--text", model.pieces[-1].piece)
        assert done.stdout.endswith(b"\xff\xff") if size == 65_536 else b"use --format u32" in done.stderr
    text = "".join(piece.piece for piece in model.pieces)
    assert output("encode", path, "--whole", stdin=text.encode()) == id_lines([text], path)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("héllo\n".encode("utf-16"), "UTF-16"),
        ("\ufeff日本語".encode("utf-16-be"), "UTF-16"),
        ("no mark at all\n".encode("utf-16-le"), "UTF-16"),
        ("no mark at all\n".encode("utf-16-be"), "UTF-16"),
        ("héllo\n".encode("utf-32"), "UTF-32"),
        (gzip.compress(b"hello\n", mtime=0), "gzip"),
        (lzma.compress(b"hello\n"), "xz"),
        (bz2.compress(b"hello\n"), "bzip2"),
        (tarfile.TarInfo("a.txt").tobuf(tarfile.GNU_FORMAT), "tar"),
        (tarfile.TarInfo("a.txt").tobuf(tarfile.USTAR_FORMAT), "tar"),
        (b"PAR1\x15\x04\x15\x12\x15\x16L\x15\x02\x15\x00\x12\x00\x00\nPAR1", "Parquet"),
        (b"\xff\xff\xff\xffx\x00\x00\x00\x10\x00\x00\x00", "Arrow"),
        (random.Random(1).randbytes(2000), "binary data"),
        (MODEL.read_bytes(), "binary data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("mode", [[], ["--whole"], ["--jsonl", "text"]], ids=str)
def test_other_encodings_are_named(content, name, mode):
    done = run("encode", MODEL, *mode, stdin=content)
    assert (done.returncode, done.stdout) == (1, b"") and name in done.stderr.decode()


@pytest.mark.parametrize(
    "line",
    [b"PAR1 is a receptor", b"\0\1\2\3" * 50, "日本語".encode("shift-jis") * 50, b"caf\xe9 noir\0 " * 50],
    ids=["word", "controls", "legacy", "stray"],
)
def test_odd_text_is_not_taken_for_binary(line):
    assert output("encode", MODEL, stdin=line) == id_lines([line])


def test_files_before_a_binary_one_are_printed(tmp_path):
    (tmp_path / "text").write_bytes(b"a\n")
    (tmp_path / "packed").write_bytes(gzip.compress(b"b\n"))
    done = run("encode", MODEL, "text", "packed", "text", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, id_lines(["a"])) and b"packed is a gzip" in done.stderr


@pytest.mark.parametrize(
    ("content", "warning"), [(b"ok\ncaf\xe9\n", b"line 2: not valid"), (b"a\rb", b"CR alone")]
)
def test_doubtful_text_is_encoded_with_a_warning(content, warning):
    done = run("encode", MODEL, stdin=content)
    assert done.stdout == id_lines(content.rstrip().split(b"\n")) and warning in done.stderr


def test_progress_goes_only_to_a_terminal():
    assert run("encode", MODEL, stdin=b"a\nb\n").stderr == b""
    status, shown = on_terminal("stderr", "encode", MODEL, stdin=b"a\nb\n")
    assert status == 0 and b"2 documents" in shown and b"MB/s" in shown
    assert on_terminal("stdout", "encode", MODEL, "--format", "u16", stdin=b"a\n") == (2, b"")


def test_jsonl_strings_are_read_as_python_reads_them():
    rng = random.Random(1)
    alphabet = 'ab \0\b\f\n\r\t"\\/\x7fé\u07ff\u0800日\u2028\uffff🦙\U0010ffff'
    texts = ["".join(rng.choices(alphabet, k=rng.randrange(30))) for _ in range(500)]
    decoys = {
        "meta": {"text": ["}", 1.5e-7, None, True, {}, []]},
        "tex": "\\",
        "n": float("nan"),
        "half": "\ud83d",
    }
    rows = []
    for text in texts:
        members = [f"{json.dumps(key)}:{json.dumps(value)}" for key, value in decoys.items()]
        key = rng.choice(['"text"', '"\\u0074ext"'])
        members.append(f"{key} : {json.dumps(text, ensure_ascii=rng.random() < 0.5)}")
        rng.shuffle(members)
        rows.append(
            rng.choice(["", "\ufeff", " ", "\n"]) + "{" + ", ".join(members) + "}" + rng.choice(["", "\r"])
        )
    assert output("encode", MODEL, "--jsonl", "text", stdin="\n".join(rows).encode()) == id_lines(texts)


def test_jsonl_row_longer_than_a_batch():
    text = prose(2 * MEGABYTE)
    row = json.dumps({"text": text}).encode()
    assert output("encode", UNIGRAM, "--jsonl", "text", stdin=row) == id_lines([text], UNIGRAM)


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ('{"body": "a"}', "no such field"),
        ('{"meta": {"text": "a"}}', "no such field"),
        ('{"text": null}', "not a string"),
        ('{"text": "a", "text": "b"}', "twice"),
        ('{"text": "a', "ends early"),
        ('{"text": "a\\', "ends early"),
        ('{"text": "a"', "ends early"),
        ('{"text": "a",}', "not valid JSON"),
        ('{"text": "a", "n": 1e}', "not valid JSON"),
        ('{"text": "a", "n": [1}', "not valid JSON"),
        ('{"text": "\\q"}', "escape"),
        ('{"text": "\\u12"}', "escape"),
        ('{"text": "\\ud83d!"}', "surrogate"),
        ('{"text": "\\udc00\\ud83d"}', "surrogate"),
        ('{"text": "a"} {"text": "b"}', "more follows"),
        ('[{"text": "a"}]', "not a JSON object"),
        ('{"n": ' + "[" * 100_000, "nested"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_jsonl_row_is_reported_with_its_line(row, problem, tmp_path):
    good = '{"text": "a"}\n\n' * 20_000
    (tmp_path / "first").write_text(good)
    (tmp_path / "second").write_text(f"{good}{row}\n{good}nonsense\n")
    done = run("encode", MODEL, "first", "second", "--jsonl", "text", "--threads", 3, cwd=tmp_path)
    assert done.returncode == 1 and done.stdout == id_lines(["a"]) * 40_000
    assert "second, line 40001:" in done.stderr.decode() and problem in done.stderr.decode()
