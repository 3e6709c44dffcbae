"""Runs the program that SPFAST_CLI names."""

import os
import pty
import random
import shutil
import subprocess
import tty
from pathlib import Path

import sentencepiece

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.path.abspath(os.environ.get("SPFAST_CLI") or shutil.which("spfast") or ROOT / "build/spfast")
MODEL = ROOT / "fixtures/bpe_bytes.model"
UNIGRAM = ROOT / "fixtures/unigram_nfkc.model"


def command(*arguments):
    return [PROGRAM, *(one if isinstance(one, bytes) else str(one) for one in arguments)]


def run(*arguments, stdin=b"", **options):
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run(command(*arguments), input=stdin, stderr=subprocess.PIPE, timeout=120, **options)


def output(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def failure(*arguments, status=1, **options):
    done = run(*arguments, **options)
    assert done.returncode == status, done.stderr
    return done.stderr.decode()


def on_terminal(stream, *arguments, stdin=b""):
    """The exit status, and what a terminal in place of `stream` is sent."""
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, stream: theirs}
    status = subprocess.run(command(*arguments), input=stdin, timeout=120, **streams).returncode
    os.write(theirs, b"<end>")
    shown = b""
    while not shown.endswith(b"<end>"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    return status, shown[: -len(b"<end>")]


def oracle(model=MODEL):
    return sentencepiece.SentencePieceProcessor(model_file=str(model))


def id_lines(documents, model=MODEL):
    return "".join(" ".join(map(str, ids)) + "\n" for ids in oracle(model).encode(documents)).encode()


def prose(size, seed=0):
    """About `size` bytes of words on one line."""
    words = 'the of a tokenizer reads naïve cafe\u0301 日本語 🦙 12,345 <s> x\ty "it" a\\b  '.split(" ")
    return " ".join(random.Random(seed).choices(words, k=size // 5))
