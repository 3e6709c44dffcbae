"""spfast train."""

import gzip
import json
import os
import resource
import signal
import subprocess

import pytest
from cli_support import command, failure, on_terminal, output, run
from training_support import made_up_lines, pieces_of, processor, their_model

import spfast

LINES = made_up_lines(600)
TEXT = "\n".join(LINES).encode()
FLAGS = {"model_type": "bpe", "vocab_size": 400, "normalization_rule_name": "identity"}
TRAIN = ("train", "--model-type", "bpe", "--vocab_size=400", "--normalization-rule-name", "identity")


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus.txt").write_bytes(TEXT)


def test_flags_in_every_spelling(tmp_path):
    (tmp_path / "symbols.txt").write_bytes(b"\xef\xbb\xbf<b>\r\n<c>\r\n")
    (tmp_path / "characters.txt").write_text("7\n1\n")
    flags = (
        "--byte-fallback corpus.txt --split_digits true --noadd_dummy_prefix --no-split-by-number --pad-id 3"
    )
    flags += " --bos_id -1 --user-defined-symbols=<a> --user_defined_symbols_file symbols.txt --threads 2"
    output(*TRAIN, *flags.split(), "--required-chars-file=characters.txt", "-o", "out.model")
    switches = {
        "byte_fallback": True,
        "split_digits": True,
        "add_dummy_prefix": False,
        "split_by_number": False,
    }
    others = {"pad_id": 3, "bos_id": -1, "user_defined_symbols": "<a>,<b>,<c>", "required_chars": "71"}
    assert pieces_of((tmp_path / "out.model").read_bytes()) == pieces_of(
        their_model(LINES, **FLAGS, **switches, **others)
    )


def test_every_input_gives_the_bytes_of_python(tmp_path):
    (tmp_path / "a.txt").write_bytes(("\ufeff" + "\r\n".join(LINES[:300])).encode())
    (tmp_path / "b.txt").write_text("\n".join(LINES[300:]) + "\n", "utf-8")
    rows = [json.dumps({"text": "\r\n".join(LINES[at::9])}) for at in range(9)]
    (tmp_path / "rows.jsonl").write_text("\n".join([*rows, "[]"]))
    (tmp_path / "counts.tsv").write_text("".join(f"{line}\t1\n" for line in LINES), "utf-8")
    expected = spfast.train(LINES, **FLAGS).to_model()
    for source in (
        "",
        "-",
        "a.txt b.txt",
        "--input=a.txt,b.txt",
        "counts.tsv --input-format tsv",
        "rows.jsonl --jsonl text --skip-bad-rows",
    ):
        assert output(*TRAIN, *source.split(), "--to", "model", "-o", "-", stdin=TEXT) == expected, source
    assert "rows.jsonl, line 10" in failure(*TRAIN, "rows.jsonl", "--jsonl", "text", "-o", "out.model")
    assert "b.txt: line 1 is" in failure(*TRAIN, "b.txt", "--input-format=tsv", "-o", "out.model")


def test_every_output_gives_the_ids_of_sentencepiece(tmp_path):
    expected = processor(their_model(LINES, **FLAGS)).encode(LINES)
    for arguments in ("-o one.json", "-o folder", "--model_prefix=prefix"):
        output(*TRAIN, "corpus.txt", *arguments.split())
    for path in ("one.json", "folder/tokenizer.json"):
        assert processor(spfast.Tokenizer.from_file(path).to_model()).encode(LINES) == expected
    assert processor((tmp_path / "prefix.model").read_bytes()).encode(LINES) == expected
    assert (tmp_path / "prefix.vocab").read_text("utf-8").count("\n") == 400


@pytest.mark.parametrize("target", ["-o out.model", "-o out.json", "-o out", "--model-prefix out"])
def test_an_output_in_the_way_is_refused_before_any_reading(target):
    output(*TRAIN, "corpus.txt", *target.split())
    assert "--force" in failure(*TRAIN, *target.split())  # and not that the input is empty
    output(*TRAIN, "corpus.txt", *target.split(), "--force")


@pytest.mark.parametrize("target", ["-o corpus.txt --to model", "-o link.model", "--model-prefix link"])
def test_the_corpus_is_never_replaced(target, tmp_path):
    os.symlink("corpus.txt", "link.model")
    assert "corpus.txt is also the output" in failure(*TRAIN, "corpus.txt", *target.split(), "--force")
    assert (tmp_path / "corpus.txt").read_bytes() == TEXT


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("corpus.txt", 2, "needs an output"),
        ("corpus.txt -o m.model --use_sparse_pruning", 2, "use_sparse_pruning"),
        ("corpus.txt -o m.model --vocab-size", 2, "needs a value"),
        ("corpus.txt -o m.model --vocab-size lots", 2, "vocab_size takes"),
        ("corpus.txt -o m.model --whole", 2, "takes no --whole"),
        ("corpus.txt -o m --family lama", 2, "lama"),
        ("corpus.txt -o m.model --vocab-size 90000", 1, "<= "),
        ("corpus.txt -o m.model --vocab-size 9", 1, "at least"),
        ("corpus.txt absent.txt -o m.model", 1, "absent.txt"),
        ("-o absent/m.model", 1, "absent/m.model"),
        ("-o absent/folder", 1, "absent/folder"),
        ("-o m.model", 1, "no text"),
        ("-o folder/", 1, "no text"),
    ],
)
def test_refusals(arguments, status, words):
    assert words in failure(*TRAIN, *arguments.split(), status=status)
    assert os.listdir() == ["corpus.txt"]


@pytest.mark.parametrize(
    ("contents", "words"),
    [(gzip.compress(TEXT), "gzip"), (TEXT.decode().encode("utf-16"), "UTF-16")],
    ids=["gzip", "utf16"],
)
def test_a_file_that_is_not_text(contents, words, tmp_path):
    (tmp_path / "corpus.txt").write_bytes(contents)
    assert words in failure(*TRAIN, "corpus.txt", "-o", "out.model")
    with pytest.raises(spfast.InvalidError, match=f"corpus.txt: .*{words}"):
        spfast.train("corpus.txt", **FLAGS)


def test_options_of_conversion_without_an_output_get_a_warning():
    assert b"only to -o" in run(*TRAIN, "corpus.txt", "--model-prefix", "out", "--family", "t5").stderr


def test_progress_shows_only_on_a_terminal():
    status, shown = on_terminal("stderr", *TRAIN, "corpus.txt", "-o", "a.model")
    assert status == 0 and b"100%" in shown and shown.endswith(b"\n")
    assert run(*TRAIN, "corpus.txt", "-o", "b.model").stderr == b""
    assert b"max_sentence_length" in run(*TRAIN, "-o", "c.model", stdin=TEXT + b"x" * 500_000).stderr


@pytest.mark.parametrize("target", ["-o out.model", "-o out", "--model-prefix out"])
def test_a_full_disk_leaves_nothing(target):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert "cannot write" in failure(*TRAIN, "corpus.txt", *target.split(), preexec_fn=limit)
    assert os.listdir() == ["corpus.txt"]


def test_an_interrupt_leaves_nothing():
    def restore():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        command(*TRAIN, "-o", "out.model"), stdin=subprocess.PIPE, preexec_fn=restore
    ) as child:
        child.stdin.write(TEXT * 50)  # more than a pipe holds, so it is being read
        child.stdin.flush()
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == -signal.SIGINT
    assert os.listdir() == ["corpus.txt"]
