"""The shared library as a process meets it: its symbols, its neighbours, and one that cannot load."""

import ctypes
import os
import platform
import re
import struct
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MODEL = ROOT / "fixtures" / "bpe_bytes.model"
SYMBOLS = (ROOT / "cmake" / "symbols.txt").read_text().split()


def python(program, *arguments, **env):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, env={**os.environ, **env}, capture_output=True, text=True)


def test_the_list_of_symbols_is_declared_exported_and_documented():
    declared = re.findall(r"^SPFAST_API .*?(spfast_\w+)\(", (ROOT / "src/spfast.h").read_text("utf-8"), re.M)
    assert sorted(declared) == SYMBOLS
    library = ctypes.CDLL(os.environ["SPFAST_LIBRARY"])
    assert [name for name in SYMBOLS if not hasattr(library, name)] == []
    page = (ROOT / "docs" / "c-api.md").read_text("utf-8")
    assert [name for name in SYMBOLS if f"`{name}`" not in page] == []


@pytest.mark.parametrize("order", [1, -1])
def test_beside_other_users_of_protobuf(order):
    modules = ["spfast", "pyarrow", "google.protobuf.descriptor_pb2", "sentencepiece"][::order]
    program = f"""
import sys, {", ".join(modules)}
ids = spfast.Tokenizer.from_file(sys.argv[1]).encode("Hello world")
assert ids == sentencepiece.SentencePieceProcessor(sys.argv[1]).encode("Hello world")
assert pyarrow.array(ids).to_pylist() == ids
assert google.protobuf.descriptor_pb2.FileDescriptorProto(name="a").SerializeToString() == b"\\n\\1a"
"""
    result = python(program, MODEL)
    assert result.returncode == 0, result.stderr


HEADERS = {
    "elf": lambda arm: b"\x7fELF\2\1\1".ljust(16, b"\0") + struct.pack("<HH", 3, 183 if arm else 62),
    "mach-o": lambda arm: struct.pack("<II", 0xFEEDFACF, 0x0100000C if arm else 0x01000007),
    "pe": lambda arm: b"MZ".ljust(60, b"\0") + struct.pack("<I4sH", 64, b"PE", 0xAA64 if arm else 0x8664),
}


@pytest.mark.parametrize("kind", HEADERS)
def test_wrong_architecture_names_both(tmp_path, kind):
    ours, other = ("x86_64", "arm64") if platform.machine() == "x86_64" else ("arm64", "x86_64")
    (tmp_path / "library").write_bytes(HEADERS[kind](other == "arm64").ljust(256, b"\0"))
    message = python("import spfast", SPFAST_LIBRARY=str(tmp_path / "library")).stderr
    assert re.search(f"ImportError: .* built for {other}, but this Python runs on {ours}", message)


@pytest.mark.parametrize("contents", [None, b"", b"\x7fELF", b"MZ"])
def test_missing_or_cut_library(tmp_path, contents):
    if contents is not None:
        (tmp_path / "library").write_bytes(contents)
    message = python("import spfast", SPFAST_LIBRARY=str(tmp_path / "library")).stderr
    assert re.search("ImportError: cannot load .* reinstall spfast", message)
