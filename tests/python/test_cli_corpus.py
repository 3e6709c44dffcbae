"""Counts, Megatron's files, skipped rows, and decoding of binary output."""

import json
import os
import struct
import subprocess
from itertools import accumulate
from pathlib import Path

import pytest
from cli_support import MODEL, UNIGRAM, failure, id_lines, oracle, output, prose, run
from sentencepiece.sentencepiece_model_pb2 import ModelProto

TEXTS = ["", "Hello world", "two\nlines", " ", 'a "b" \\ 🦙', prose(30_000), "", "last"]
LONG_LINES = ["a", prose(2_300_000), "", " " * 2_300_000, "b"]  # the long ones are encoded in parts


def as_rows(texts):
    return "".join(json.dumps({"text": text}) + "\n" for text in texts).encode()


def decoded(texts):
    return oracle().decode(oracle().encode(texts))


def megatron_index(documents, id_type=8, id_size=2):
    """For documents that are lists of sequences."""
    lengths = [len(sequence) for document in documents for sequence in document]
    pointers = [id_size * start for start in accumulate(lengths, initial=0)][:-1]
    firsts = list(accumulate(map(len, documents), initial=0))
    layout = f"<9sQBQQ{len(lengths)}i{len(pointers) + len(firsts)}q"
    return struct.pack(
        layout, b"MMIDIDX", 1, id_type, len(lengths), len(firsts), *lengths, *pointers, *firsts
    )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def encode_rows(*options, texts=TEXTS, model=MODEL):
    return output("encode", model, "--jsonl", "text", *options, stdin=as_rows(texts))


@pytest.mark.parametrize("threads", [1, 3])
def test_count(threads):
    options = ["--format", "count", "--threads", threads, "--eos", "--add-special"]
    printed = output("encode", UNIGRAM, *options, stdin="\n".join(LONG_LINES).encode())
    assert printed.decode() == "".join(f"{len(ids) + 1}\n" for ids in oracle(UNIGRAM).encode(LONG_LINES))
    assert output("encode", MODEL, "--format", "count", "--whole") == b"0\n"


def test_megatron_reads_our_files_and_writes_the_same(python_with, folder):
    jobs = []
    for vocab_size, ends in ((65499, []), (65500, []), (2000, ["--eos", "--add-special"])):
        model = ModelProto.FromString(UNIGRAM.read_bytes())
        for number in range(len(model.pieces), vocab_size):
            model.pieces.add(piece=f"▁w{number}", score=-1)
        Path("wide.model").write_bytes(model.SerializeToString())
        texts = [*TEXTS, f"w{vocab_size - 1}"]
        encode_rows("--format", "megatron", "-o", vocab_size, *ends, texts=texts, model="wide.model")
        reference = oracle("wide.model")
        end = [reference.eos_id()] if ends else []
        documents = [[ids + end] if ids else [] for ids in reference.encode(texts)]
        assert documents[-1][0][0] == vocab_size - 1
        names = {"ours": str(vocab_size), "theirs": f"theirs{vocab_size}"}
        jobs.append({**names, "documents": documents, "vocab_size": vocab_size})
    Path("jobs.json").write_text(json.dumps(jobs))
    script = Path(__file__).with_name("megatron_oracle.py")
    subprocess.run([python_with("torch"), "-W", "ignore", script, "jobs.json"], check=True, timeout=300)
    for job in jobs:
        for suffix in (".bin", ".idx"):
            assert Path(job["ours"] + suffix).read_bytes() == Path(job["theirs"] + suffix).read_bytes()


@pytest.mark.parametrize("threads", [1, 3])
def test_megatron_gives_no_template_to_an_empty_document_of_any_length(threads, folder):
    options = ["--format", "megatron", "-o", "p", "--threads", threads, "--eos", "--add-special"]
    model = ModelProto.FromString(UNIGRAM.read_bytes())
    model.pieces.add(piece="<s>", type=ModelProto.SentencePiece.CONTROL)
    Path("bos.model").write_bytes(model.SerializeToString())
    output("encode", "bos.model", "--bos", *options, stdin="\n".join(LONG_LINES).encode())
    reference = oracle("bos.model")
    documents = [
        [[reference.bos_id(), *ids, reference.eos_id()]] if ids else []
        for ids in reference.encode(LONG_LINES)
    ]
    ids = [i for document in documents for sequence in document for i in sequence]
    assert list(map(len, documents)) == [1, 1, 0, 0, 1]
    assert Path("p.bin").read_bytes() == struct.pack(f"<{len(ids)}H", *ids)
    assert Path("p.idx").read_bytes() == megatron_index(documents)


def test_megatron_files_are_written_together_or_not_at_all(folder):
    arguments = ["encode", MODEL, "--jsonl", "text", "--format", "megatron"]
    for nowhere in ([], ["-o", "-"], ["-o", "./"]):
        assert "-o P" in failure(*arguments, *nowhere, status=2)
    Path("p.idx").write_text("old")
    assert "--force" in failure(*arguments, "-o", "p", stdin=as_rows(TEXTS))
    assert "line 9" in failure(*arguments, "-o", "p", "--force", stdin=as_rows(TEXTS) + b"bad\n")
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"p.idx": "old"}


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_bad_rows_are_skipped_and_counted(threads, folder):
    bad = [b'{"title": "a"}', b'{"text": null}', b'{"text": "cut', b"[1]", b'{"text": "\\ud800"}']
    texts = [f"row {number}" for number in range(3000)]
    rows = [row.ljust(1000) for row in as_rows(texts).splitlines()]  # so that they fill several batches
    for position in range(2990, 1500, -10):
        rows.insert(position, bad[(position - 1510) // 10 % len(bad)])
    Path("a").write_bytes(b"\n".join(rows[:500]))
    Path("b").write_bytes(b"\n" + b"\n".join(rows[500:]))
    done = run("encode", MODEL, "a", "b", "--jsonl", "text", "--skip-bad-rows", "--threads", threads)
    assert (done.returncode, done.stdout) == (0, id_lines(texts))
    assert done.stderr.decode() == (
        "spfast: warning: skipped 149 bad rows of 3149; the first is in b, line 1012: "
        "cannot read the field 'text': the row has no such field\n"
    )


def test_skipping_every_row_is_a_failure(folder):
    message = failure("encode", MODEL, "--jsonl", "txet", "--skip-bad-rows", "-o", "c", stdin=as_rows(TEXTS))
    assert "every row is bad, 8 in all" in message and not list(folder.iterdir())


def test_skipping_is_silent_without_bad_rows_and_needs_rows():
    assert run("encode", MODEL, "--jsonl", "text", "--skip-bad-rows", stdin=as_rows(TEXTS)).stderr == b""
    assert "needs --jsonl" in failure("encode", MODEL, "--skip-bad-rows", status=2)


@pytest.mark.parametrize(
    ("format_name", "names"), [("u16", ["c"]), ("u32", ["c"]), ("megatron", ["c", "c.bin", "c.idx"])]
)
def test_binary_output_is_decoded(format_name, names, folder):
    encode_rows("--format", format_name, "-o", "c")
    lines = "".join(text + "\n" for text in decoded(TEXTS)).encode()
    for name in names:
        assert output("decode", MODEL, name) == lines
        assert output("decode", MODEL, name, name, "--format", format_name) == lines * 2
    assert output("decode", MODEL, "c", "--whole") == "".join(decoded(TEXTS)).encode()
    rows = output("decode", MODEL, "c", "--jsonl", 'a"b').splitlines()
    assert list(map(json.loads, rows)) == [{'a"b': text} for text in decoded(TEXTS)]


@pytest.mark.parametrize("format_name", ["u16", "u32", "megatron"])
@pytest.mark.parametrize("texts", [[], [""], ["a b"] * 70_000], ids=len)
def test_the_smallest_corpora_and_a_long_index(format_name, texts, folder):
    encode_rows("--format", format_name, "-o", "c", texts=texts)
    assert output("decode", MODEL, "c").decode() == "".join(text + "\n" for text in texts)


def test_a_megatron_document_of_several_sequences_is_one_text(folder):
    documents = [oracle().encode(["One.", "Two."]), [], oracle().encode(["Three."])]
    ids = [i for document in documents for sequence in document for i in sequence]
    Path("p.bin").write_bytes(struct.pack(f"<{len(ids)}i", *ids))
    Path("p.idx").write_bytes(megatron_index(documents, id_type=4, id_size=4))
    assert output("decode", MODEL, "p") == b"One. Two.\n\nThree.\n"


def test_binary_ids_without_an_index(folder):
    ids = encode_rows("--format", "u16", texts=["a b", "c"])
    done = run("decode", MODEL, "--format", "u16", stdin=ids)
    assert done.stdout == b"a b c\n" and b"has no index" in done.stderr
    assert "ends inside an id" in failure("decode", MODEL, "--format", "u16", stdin=ids[:-1])
    assert "out of range" in failure("decode", MODEL, "--format", "u32", stdin=ids * 2)
    Path("c").write_bytes(ids)
    assert "c.idx is missing" in failure("decode", MODEL, "c", "--format", "u16")
    assert output("decode", MODEL, "c", "--format", "u16", "--whole") == b"a b c"


def test_half_of_a_u32_file_is_not_taken_for_u16(folder):
    encode_rows("--format", "u32", "-o", "c")
    os.truncate("c", os.path.getsize("c") // 2)
    assert "cut short by half" in failure("decode", MODEL, "c")


def test_decimal_ids_beside_an_old_index_are_still_read(folder):
    for format_name in ("u16", "megatron"):
        encode_rows("--format", format_name, "-o", "c", "--force")
        encode_rows("-o", "c", "--force", texts=["a b"])
        assert output("decode", MODEL, "c") == b"a b\n"


def put(at, layout, number):
    return lambda data: data[:at] + struct.pack(layout, number) + data[at + struct.calcsize(layout) :]


# Three documents, so Megatron's lengths start at byte 34, its pointers at 46 and its documents at 70.
@pytest.mark.parametrize(
    ("format_name", "name", "damage", "cause"),
    [
        ("u16", "c", lambda data: data[:-2], "cut short"),
        ("u32", "c", lambda data: data + b"\0", "cut short"),
        ("u32", "c", lambda data: data[: len(data) // 2], "ids of 16 bits"),
        ("u16", "c", put(0, "<H", 900), "document 1: 900 is out of range"),
        ("u32", "c", put(0, "<i", -1), "out of range"),
        ("u16", "c.idx", lambda data: b"", "ends early"),
        ("u16", "c.idx", lambda data: data[:-8], "cut short"),
        ("u16", "c.idx", lambda data: data[:-3], "ends inside an offset"),
        ("u16", "c.idx", put(0, "<Q", 1), "not an index"),
        ("u16", "c.idx", put(8, "<Q", 1 << 63), "document 2 ends before it starts"),
        ("megatron", "c.bin", lambda data: data[:-2], "cut short"),
        ("megatron", "c.idx", lambda data: data[:20], "ends early"),
        ("megatron", "c.idx", lambda data: data[:-8], "counts in its header"),
        ("megatron", "c.idx", put(0, "<B", 0), "not a Megatron index"),
        ("megatron", "c.idx", put(9, "<Q", 2), "version 2"),
        ("megatron", "c.idx", put(17, "<B", 7), "type code 7"),
        ("megatron", "c.idx", put(18, "<Q", 3 + (1 << 62)), "counts in its header"),
        ("megatron", "c.idx", put(34, "<i", -1), "negative length"),
        ("megatron", "c.idx", put(54, "<q", 0), "does not start where"),
        ("megatron", "c.idx", put(70, "<q", 1), "first document"),
        ("megatron", "c.idx", put(86, "<q", 0), "document 2 ends before it starts"),
        ("megatron", "c.idx", put(94, "<q", 4), "after the last sequence"),
        ("megatron", "c.idx", put(94, "<q", 2), "belong to no document"),
    ],
)
def test_damage_is_refused_by_its_cause(format_name, name, damage, cause, folder):
    encode_rows("--format", format_name, "-o", "c", texts=["a b", "the world", "d"])
    Path(name).write_bytes(damage(Path(name).read_bytes()))
    done = run("decode", MODEL, "c", "--format", format_name)
    assert (done.returncode, done.stdout) == (1, b"") and cause in done.stderr.decode()


@pytest.mark.parametrize(
    "options",
    [
        ["--format", "count"],
        ["--format", "megatron"],
        ["--format", "u16", "--pieces"],
        ["--pieces", "--jsonl", "text"],
        ["--whole", "--jsonl", "text"],
    ],
    ids=str,
)
def test_bad_usage_of_decode(options):
    assert options[0] in failure("decode", MODEL, *options, status=2)
