"""Runs the examples of the manual's pages, and compares what they print."""

import doctest
import os
import re
import subprocess
from pathlib import Path

import pytest
from cli_support import PROGRAM, ROOT, output

import spfast


def run_commands(block):
    path = f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"
    for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
        command, _, expected = example.partition("\n")
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(
            command, shell=True, env={**os.environ, "PATH": path}, encoding="utf-8", **streams
        )
        assert done.stdout == expected, command
        assert done.returncode == expected.startswith("spfast: "), command


@pytest.mark.parametrize(
    "name",
    ["cli.md", "limits.md", "python.md", "model-input.md", "sampling.md", "sentencepiece.md", "training.md"],
)
def test_examples(name, tmp_path, monkeypatch):
    (tmp_path / "fixtures").symlink_to(ROOT / "fixtures")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(
        r"^```(console|python)\n(.*?)^```", (ROOT / "docs" / name).read_text("utf-8"), re.S | re.M
    )
    assert blocks
    names = {}
    for language, block in blocks:
        if language == "console":
            run_commands(block)
            continue
        test = doctest.DocTestParser().get_doctest(block, names, name, name, 0)
        result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False)
        assert result.attempted and not result.failed
        names = test.globs


def test_pages_name_all_that_is_public():
    names = [*spfast.__all__, *dir(spfast.Tokenizer), *dir(spfast.DecodeStream)]
    options = re.findall(r"--[a-z-]+", output("--help").decode().replace("-o, --output", ""))
    for page, words in (("python.md", names), ("cli.md", options)):
        text = (ROOT / "docs" / page).read_text("utf-8")
        assert [word for word in words if word[0] != "_" and word not in text] == []
