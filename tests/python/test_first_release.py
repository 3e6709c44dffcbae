"""A program written for the first release keeps working. What is recorded here never changes.

test_pickles and test_stored_format load that release's pickles and files, and unit/first_release_test.c holds
its header.
"""

import collections
import ctypes
import inspect
import os
import re
import subprocess
import sys
import typing

import pytest
import sentencepiece
from cli_support import MODEL, ROOT, output

import spfast


class Tokenizer:
    def __call__(
        self,
        texts,
        text_pair=None,
        padding=False,
        truncation=False,
        max_length=None,
        *,
        add_special_tokens=True,
        parse_special=None,
        padding_side=None,
        truncation_side=None,
        pad_to_multiple_of=None,
        return_token_type_ids=None,
        return_attention_mask=None,
    ): ...
    def decode(self, ids, skip_special_tokens=True, *, continuation=False): ...
    def decode_batch(self, sequences, skip_special_tokens=True): ...
    def decode_stream(self, skip_special_tokens=True, *, continuation=False): ...
    def describe(self): ...
    def encode(self, text, add_special_tokens=False, parse_special=False, *, continuation=False): ...
    def encode_batch(self, texts, threads=None, add_special_tokens=False, parse_special=False): ...
    def encode_flat(self, texts, threads=None, add_special_tokens=False, parse_special=False): ...
    def encode_pieces(self, text, add_special_tokens=False, parse_special=False): ...
    def encode_with_offsets(self, text, add_special_tokens=False, parse_special=False): ...
    @staticmethod
    def from_bytes(
        data,
        family=None,
        prefix_space=None,
        *,
        lang=None,
        bos=False,
        eos=False,
        target=False,
        cache_bytes=None,
    ): ...
    @staticmethod
    def from_file(
        source,
        family=None,
        prefix_space=None,
        *,
        lang=None,
        bos=False,
        eos=False,
        target=False,
        cache_bytes=None,
    ): ...
    def id_to_bytes(self, id): ...
    def id_to_token(self, id): ...
    def save(self, out, force=False, *, style="exact", strict=False): ...
    def to_json(self, *, style="exact", strict=False): ...
    def token_to_id(self, token): ...


class DecodeStream:
    def copy(self): ...
    def flush(self): ...
    def step(self, id): ...


# That release's default for `out` was "tokenizer.json", which None still means.
def convert(source, out=None, *, force=False, style="exact", strict=False, **load_options): ...


SIGNATURES = {spfast.convert: convert} | {
    getattr(getattr(spfast, recorded.__name__), name): getattr(recorded, name)
    for recorded in (Tokenizer, DecodeStream)
    for name in vars(recorded)
    if inspect.isfunction(getattr(recorded, name))
}
BASES = {
    "Error": (Exception,),
    "ExistsError": (spfast.FileError, FileExistsError),
    "FileError": (spfast.Error, OSError),
    "IdError": (spfast.Error, IndexError, ValueError),
    "InexactError": (spfast.Error,),
    "InvalidError": (spfast.Error, ValueError),
    "LimitError": (spfast.Error, ValueError),
    "NotFoundError": (spfast.FileError, FileNotFoundError),
    "OutOfMemoryError": (spfast.Error, MemoryError),
    "SpfastWarning": (UserWarning,),
    "UnsupportedError": (spfast.Error, ValueError),
}
LOAD_OPTIONS = "--bos --eos --prefix-space never --family mbart --lang de_DE --target"
COMMANDS = [
    "convert MODEL -o out.json --force --strict --style exact",
    "convert MODEL --output folder --style standard",
    "encode MODEL --text a --format ids --add-special --parse-special --threads 2",
    "encode MODEL ids.txt --whole --format pieces -o ids.txt.out --force",
    "encode MODEL rows.jsonl --jsonl text --format json",
    "encode MODEL ids.txt --format u16 --output out.bin",
    "encode MODEL ids.txt --format u32 --output out.bin",
    "decode MODEL ids.txt --keep-special --whole -o out.txt --force",
    "inspect MODEL --json",
]
VERIFY_OPTIONS = "--text --style --family --lang --bos --eos --prefix-space --version"


def test_the_library_exports_its_functions():
    names = set(
        re.findall(r"\b(spfast_\w+)\(", (ROOT / "tests/unit/first_release_test.c").read_text("utf-8"))
    )
    library = ctypes.CDLL(os.environ["SPFAST_LIBRARY"])
    assert len(names) == 45
    assert [name for name in names if not hasattr(library, name)] == []


@pytest.mark.parametrize("function", SIGNATURES, ids=lambda function: function.__name__)
def test_a_signature_has_only_gained_optional_parameters(function):
    then = inspect.signature(SIGNATURES[function]).parameters
    now = inspect.signature(function).parameters
    for place, (name, parameter) in enumerate(then.items()):
        assert (now[name].kind, now[name].default) == (parameter.kind, parameter.default)
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            assert list(now)[place] == name
    assert [name for name in now if name not in then and now[name].default is inspect.Parameter.empty] == []


def test_names_and_exceptions():
    assert {"DecodeStream", "Tokenizer", "convert", *BASES} <= set(spfast.__all__)
    for name, bases in BASES.items():
        assert all(issubclass(getattr(spfast, name), base) for base in bases), name
    for name in ("bos_id", "cls_id", "eos_id", "mask_id", "pad_id", "sep_id", "unk_id", "vocab_size"):
        assert isinstance(getattr(spfast.Tokenizer, name), property)


def public_functions():
    yield from (spfast.convert, spfast.train)
    for owner in (spfast.Tokenizer, spfast.DecodeStream, spfast.ModelInput):
        for name, member in inspect.getmembers(owner):
            function = getattr(member, "fget", member)
            is_ours = inspect.isfunction(function) or inspect.ismethod(function)
            if is_ours and (name == "__call__" or not name.startswith("_")):
                yield function


@pytest.mark.parametrize("function", list(public_functions()), ids=lambda function: function.__name__)
def test_type_hints_can_be_read(function):
    assert "return" in typing.get_type_hints(function)


def test_encode_takes_what_encodes_itself():
    tok = spfast.Tokenizer.from_file(MODEL)
    expected = sentencepiece.SentencePieceProcessor(str(MODEL)).encode("Hello wörld")
    assert tok.encode(collections.UserString("Hello wörld")) == expected
    with pytest.raises(TypeError, match="must be str or bytes, not int"):
        tok.encode(1)


@pytest.mark.parametrize("line", [*COMMANDS, f"inspect MODEL {LOAD_OPTIONS}"])
def test_command_lines(line, tmp_path):
    (tmp_path / "ids.txt").write_text("300 301\n")
    (tmp_path / "rows.jsonl").write_text('{"text": "a"}\n')
    printed = output(*(MODEL if word == "MODEL" else word for word in line.split()), cwd=tmp_path)
    assert printed or len(list(tmp_path.iterdir())) > 2


def test_the_options_of_verify():
    command = [sys.executable, "-m", "spfast._verify", "--help"]
    usage = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert set(VERIFY_OPTIONS.split()) <= set(re.findall(r"--[\w-]+", usage))
