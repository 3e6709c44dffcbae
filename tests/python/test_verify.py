"""spfast-verify passes what is right, and names and shrinks what is not."""

import json
import os
import subprocess
import sys

import pytest
import tiny_files as tiny

import spfast
from spfast._verify import main
from spfast._verify._causes import Cause, Judge, Tokens, shrink

PIECES = tiny.CONTROLS + tiny.BYTES + tiny.WORDS
PREFIX = [tiny.step("Prepend", prepend="▁"), tiny.replace(" ", "▁")]
RIGHT = tiny.published(tiny.bpe_model(), PREFIX)


@pytest.fixture
def verify(tmp_path, capsys):
    """Runs the command on a tiny BPE model and the given tokenizer.json."""
    model = tmp_path / "tiny.model"
    model.write_bytes(tiny.model(PIECES, tiny.BPE, True, normalizer=tiny.field(4, 0)))

    def run(file, *options):
        (tmp_path / "tokenizer.json").write_text(json.dumps(file))
        status = main([str(model), str(tmp_path / "tokenizer.json"), *map(str, options)])
        captured = capsys.readouterr()
        return status, captured.out + captured.err

    return run


@pytest.mark.parametrize("name", ["bpe_bytes", "unigram_nfkc"])
@pytest.mark.parametrize("options", [[], ["--eos", "--prefix-space", "first"], ["--family", "xlm-roberta"]])
def test_our_conversions_pass(name, options, fixtures, capsys):
    assert main([str(fixtures / f"{name}.model"), *options]) == 0
    assert "OK" in capsys.readouterr().out


def test_a_folder_and_a_tokenizer_json_as_the_source(data, capsys):
    assert main([str(data / "folders/mistral")]) == 0
    assert main([str(data / "folders/mistral/tokenizer.json")]) == 0
    assert "no SentencePiece model" in capsys.readouterr().out


def test_a_right_file_passes_whatever_its_truncation(verify):
    truncation = {"direction": "Right", "max_length": 2, "strategy": "LongestFirst", "stride": 0}
    status, output = verify({**RIGHT, "truncation": truncation})
    assert status == 0 and "OK: the ids agree." in output


@pytest.mark.parametrize(
    ("file", "line"),
    [
        (tiny.published(tiny.bpe_model(), [], [tiny.metaspace(split=False)]), 'spaces: " "'),
        (tiny.published(tiny.bpe_model(), [tiny.replace("\x1b", "a"), *PREFIX]), r'normalization: "\x1b"'),
        (tiny.published(tiny.bpe_model(merges=RIGHT["model"]["merges"][1:]), PREFIX), 'segmentation: "a"'),
        (
            tiny.published(
                tiny.bpe_model(PIECES[:3] + PIECES[:2:-1], merges=RIGHT["model"]["merges"]), PREFIX
            ),
            "numbering: ",
        ),
        (tiny.published(tiny.bpe_model([p for p in PIECES if p[0] != "日"]), PREFIX), 'unknown: "日"'),
    ],
    ids=lambda value: value.split(":")[0] if isinstance(value, str) else "",
)
def test_a_wrong_file_fails_with_its_cause_and_shortest_input(verify, file, line):
    status, output = verify(file)
    assert status == 1 and f"Shortest input for {line}" in output
    assert output.count("Shortest input") == 1
    assert all(row.isprintable() for row in output.split("\n"))


def test_a_missing_template_is_found(verify):
    status, output = verify(RIGHT, "--bos")
    assert status == 1 and "template: " in output


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_the_users_text_is_checked(verify, tmp_path, start, end):
    file = tiny.published(tiny.bpe_model(), [tiny.replace("zqzq", "z"), *PREFIX])
    (tmp_path / "text").write_bytes(f"{start}the first line{end}then a zqzq in the last".encode())
    assert verify(file)[0] == 0
    status, output = verify(file, "--text", tmp_path / "text")
    assert status == 1 and 'normalization: "zqzq"' in output


@pytest.mark.parametrize(
    ("contents", "cause"), [("a".encode("utf-16"), "UTF-16"), (b"a\n\xff", "line 2"), (None, "No such")]
)
def test_bad_text_files_are_named(verify, tmp_path, contents, cause):
    if contents:
        (tmp_path / "text").write_bytes(contents)
    status, output = verify(RIGHT, "--text", tmp_path / "text")
    assert status == 1 and cause in output


def test_a_file_that_tokenizers_cannot_load(verify):
    status, output = verify({**RIGHT, "normalizer": tiny.step("New\x1b[2J")})
    assert status == 1 and "cannot load" in output and "\x1b" not in output


def test_the_missing_extra_is_named(verify, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    status, output = verify(RIGHT)
    assert status == 1 and "spfast[verify]" in output


def test_rounding_is_told_by_the_scores_and_the_length_of_the_text():
    judge = Judge("<unk>", {"x": -3.0, "xx": -5.0, "xxx": -8.001, "a": -9.0})

    def cause(left, right):
        sides = [Tokens([len(p) + (p == "a") * 9 for p in side], side) for side in (left, right)]
        return judge.cause("".join(left), *sides)

    assert cause(["x", "xx"], ["xx", "x"]) is Cause.ROUNDING
    assert cause(["x", "xx"], ["xxx"]) is Cause.SEGMENTATION
    assert cause(["a"] * 2000 + ["x", "xx"], ["a"] * 2000 + ["xxx"]) is Cause.ROUNDING
    assert cause(["x", "xx", "a", "xx"], ["xx", "x", "a", "x", "x"]) is Cause.SEGMENTATION


def test_real_rounding_is_no_failure(data, capsys):
    assert main([str(data / "models/t5.model")]) == 0
    assert "apart from rounding" in capsys.readouterr().out


def test_shrinking_leaves_only_what_is_needed():
    assert shrink("some a long text b with c in it" * 9, lambda text: "b" in text and "c" in text) in (
        "bc",
        "cb",
    )


@pytest.mark.parametrize("environment", ["tokenizers020", "tokenizers023"])
def test_older_tokenizers(environment, python_with, fixtures):
    """Those environments lack sentencepiece, so this one's comes last on their path."""
    import sentencepiece

    ours, site = (os.path.dirname(module.__path__[0]) for module in (spfast, sentencepiece))
    script = f"import sys, tokenizers; sys.path += {[ours, site]!r}; import spfast._verify.__main__"
    result = subprocess.run(
        [python_with(environment), "-c", script, fixtures / "bpe_bytes.model"], capture_output=True, text=True
    )
    assert result.returncode == 0 and "tokenizers 0.2" in result.stdout, result.stderr
