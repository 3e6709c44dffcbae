"""Damaged, foreign and oversized sources get a quick, clear refusal, and awkward texts take linear time."""

import gzip
import io
import json
import random
import resource
import struct
import subprocess
import unicodedata
import zipfile

import pytest
import tiny_files as tiny
from tiny_files import BYTES, CONTROLS, WORDS, field

import spfast
from spfast.sentencepiece._character_map import compile_rules

MEMORY_CAP = 512 << 20
SECONDS_CAP = 10  # of processor time; far above what is needed, and far below anything quadratic
MAX_IDS = 1 << 21
SOUND = CONTROLS + WORDS
LLAMA = tiny.shapes()["llama"]


def capped(*command, seconds=SECONDS_CAP):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    return subprocess.run(
        command, preexec_fn=cap, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )


def write(tmp_path, contents):
    path = tmp_path / "source"
    path.write_bytes(contents if isinstance(contents, bytes) else json.dumps(contents).encode())
    return path


def with_map(character_map):
    return tiny.model(normalizer=field(2, character_map))


def with_unit(index, change):
    data = bytearray(tiny.character_map({"a": "b"}))
    at = 4 + 4 * index
    data[at : at + 4] = change(int.from_bytes(data[at : at + 4], "little")).to_bytes(4, "little")
    return with_map(bytes(data))


def nested(depth):
    return [nested(depth - 1)] if depth else 0


def zipped(contents):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("tokenizer.model", contents)
    return archive.getvalue()


def many_tokens(count):
    return tiny.model(CONTROLS + [(f"<{i}>", 0, tiny.CONTROL) for i in range(count - len(CONTROLS))])


def many_pieces(count):
    head, tail = tiny.piece("0000000").split(b"0000000")
    return b"".join(b"%s%07d%s" % (head, i, tail) for i in range(count - len(CONTROLS))) + tiny.model(
        CONTROLS
    )


def with_steps(count, step):
    return {
        **LLAMA,
        "normalizer": tiny.step("Sequence", normalizers=[step] * count),
        "pre_tokenizer": tiny.metaspace(),
    }


# What makes a source of a given size, and the largest size allowed.
LIMITS = {
    "pieces": (many_pieces, MAX_IDS),
    "piece size": (lambda n: tiny.model([*SOUND, ("x" * n, -1, tiny.NORMAL)]), 2048),
    "tokens": (many_tokens, 100_000),
    "token size": (
        lambda n: tiny.published(tiny.unigram_model(), [], [tiny.metaspace()], tokens=[tiny.added("x" * n)]),
        2048,
    ),
    "ids": (
        lambda n: {**LLAMA, "model": tiny.bpe_model(vocab={**LLAMA["model"]["vocab"], "z": n - 1})},
        MAX_IDS,
    ),
    "merges": (lambda n: {**LLAMA, "model": tiny.bpe_model(merges=["a b"] * n)}, 1 << 22),
    "depth": (lambda n: {**LLAMA, "extra": nested(n - 1)}, 64),
    "rule size": (lambda n: with_map(tiny.character_map({"a" * n: "b"})), 128),
    "rule expansion": (lambda n: with_map(tiny.character_map({"a": "b" * n})), 64),
    "steps": (lambda n: with_steps(n, tiny.step("StripAccents")), 1024),
    "patterns": (lambda n: with_steps(1, tiny.replace("z" * n, "", "Regex")), 4 << 20),
    "content": (lambda n: with_steps(1, tiny.replace("z", "y" * n)), 4096),
    "growth": (lambda n: with_steps(n, tiny.replace("z", "zz")), 14),
    "template": (
        lambda n: {**LLAMA, "post_processor": tiny.template(["<s>"] * (n - 1) + ["A"], ["A", "B"])},
        16,
    ),
}


@pytest.mark.parametrize("name", LIMITS)
def test_each_limit_is_where_the_docs_put_it(name, cli, tmp_path):
    make, limit = LIMITS[name]
    at = capped(cli, "encode", write(tmp_path, make(limit)), "--text", "a b")
    assert at.returncode == 0, at.stderr
    past = capped(cli, "encode", write(tmp_path, make(limit + 1)), "--text", "a b")
    assert past.returncode == 1 and "limit" in past.stderr, past.stderr


def test_oversized_files(cli, tmp_path):
    path = write(tmp_path, tiny.model())
    with path.open("r+b") as file:
        file.truncate((128 << 20) + 1)
    values = b'{"model": {}, "x": [' + b"0," * (MAX_IDS * 4) + b"0]}"
    (tmp_path / "values").write_bytes(values)
    (tmp_path / "deep").write_bytes(b'{"model":' + b"[" * 1_000_000)
    for source in (path, tmp_path / "values", tmp_path / "deep"):
        result = capped(cli, "inspect", source)
        assert result.returncode == 1 and "limit" in result.stderr, result.stderr


def test_a_map_of_many_letters_and_many_accents_converts_under_the_caps(cli, tmp_path):
    letters = [chr(0x30000 + i) for i in range(100_000)]
    accents = [chr(0x70000 + i) for i in range(100_000)]
    rules = {c: "a" for c in map(chr, range(0x30000)) if not unicodedata.is_normalized("NFC", c)}
    rules |= dict.fromkeys(accents, "\u0301")
    rules |= {letter + accents[0]: letter + "\u0301" for letter in letters}
    rules |= {"日" + accent: "日\u0301" for accent in accents}
    source = write(tmp_path, with_map(compile_rules(rules.items())))
    result = capped(cli, "convert", source, "-o", tmp_path / "tokenizer.json", seconds=2)
    assert result.returncode == 0, result.stderr


def test_an_oversized_snapshot_is_refused_unread():
    function, (cls, _, cache_bytes) = spfast.Tokenizer.from_bytes(tiny.model()).__reduce__()
    with pytest.raises(spfast.LimitError, match="1024 MB for a snapshot"):
        function(cls, bytes((1 << 30) + 1), cache_bytes)


def test_many_keys_that_name_a_token(tmp_path):
    def load(count):
        config = {f"kind{i}_token": f"<{i}>" for i in range(count)}
        (tmp_path / "tokenizer.model").write_bytes(tiny.model())
        (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
        return spfast.Tokenizer.from_file(tmp_path, family="llama")

    assert load(1000).token_to_id("<999>") is not None
    with pytest.raises(spfast.LimitError, match="1000 keys"):
        load(1001)


def test_an_oversized_text_is_refused_unread():
    with pytest.raises(spfast.LimitError):
        spfast.Tokenizer.from_bytes(tiny.model()).encode(bytes((1 << 30) + 1))


AWKWARD = {
    "one letter": "a",
    "spaces": " ",
    "lines": "\n",
    "no spaces": "abc日",
    "marks": "\u0301\u0323",
    "near misses": "</s<s[r[N] ",
    "tokens": "[r] ",
}


@pytest.mark.parametrize(
    "name", ["bpe_bytes", "unigram_nfkc", "llama_flags", "albert", "seamless", "big_bird"]
)
def test_awkward_texts_stay_under_the_caps(name, cli, fixtures, tmp_path):
    source = write(tmp_path, tiny.shapes()[name]) if name in tiny.shapes() else fixtures / f"{name}.model"
    for kind, unit in AWKWARD.items():
        (tmp_path / kind).write_bytes(b"x" + unit.encode() * (1_000_000 // len(unit.encode())) + b"x")
    result = capped(
        cli,
        "encode",
        source,
        *(tmp_path / kind for kind in AWKWARD),
        "--whole",
        "--parse-special",
        "--threads",
        "1",
    )
    assert result.returncode == 0, result.stderr


DAMAGED = {
    "empty piece": (tiny.model([*SOUND, ("", 0, tiny.NORMAL)]), "is empty"),
    "duplicate": (tiny.model(SOUND + WORDS[:1]), "duplicate"),
    "not UTF-8": (tiny.model([*SOUND, (b"\xe2\x96", 0, tiny.NORMAL)]), "not UTF-8"),
    "NaN": (tiny.model([*SOUND, ("z", float("nan"), tiny.NORMAL)]), "not finite"),
    "infinity": (tiny.model([*SOUND, ("z", float("-inf"), tiny.NORMAL)]), "not finite"),
    "piece type": (tiny.model([*SOUND, ("z", 0, 9)]), "unknown type"),
    "model type": (tiny.model(algorithm=9), "model type"),
    "no pieces": (tiny.model([]), "no pieces"),
    "no unknown": (tiny.model(WORDS), "no unknown piece"),
    "two unknown": (tiny.model([*SOUND, ("z", 0, tiny.UNKNOWN)]), "second unknown"),
    "byte missing": (tiny.model(SOUND + BYTES[1:], byte_fallback=True), "255 of the 256"),
    "byte misspelled": (
        tiny.model([*SOUND, *BYTES[1:], ("<0xZZ>", 0, tiny.BYTE)], byte_fallback=True),
        "names no byte",
    ),
    "bytes unasked": (tiny.model(SOUND + BYTES), "byte fallback is off"),
    "surface": (tiny.model(trainer=field(44, b"\xff")), "unknown surface"),
    "map size": (with_map(tiny.character_map()[:600]), "character map"),
    "map cut": (with_map(tiny.character_map()[:-1]), "character map"),
    "map result": (with_map(tiny.character_map({"a": "b"})[:-2] + b"\xff\0"), "character map"),
    "map root": (with_unit(0, lambda unit: unit | 1 << 30), "character map"),
    "map offset": (with_unit(1 ^ ord("a"), lambda unit: unit | 1 << 30), "character map"),
    "map value": (with_unit(2, lambda unit: unit | 99), "character map"),
    "denormalizer": (tiny.model() + field(5, field(2, b"junk!")), "character map"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_damaged_models_are_refused_with_the_cause(name):
    contents, cause = DAMAGED[name]
    with pytest.raises(spfast.InvalidError, match=cause):
        spfast.Tokenizer.from_bytes(contents)


def test_the_models_that_those_were_made_from_are_sound():
    for contents in (tiny.model(), with_unit(0, int), tiny.model(SOUND + BYTES, byte_fallback=True)):
        assert spfast.Tokenizer.from_bytes(contents).encode("the")


def test_a_model_cut_at_any_byte_is_refused():
    whole = tiny.model(normalizer=field(4, 0))
    for size in range(len(whole)):
        with pytest.raises(spfast.InvalidError, match=r"again"):
            spfast.Tokenizer.from_bytes(whole[:size])


def test_a_trained_model_cut_at_any_field_is_refused(fixture_model):
    whole, at = fixture_model.read_bytes(), 0
    while True:
        tag, size, shift, at = whole[at], 0, 0, at + 1
        while shift == 0 or whole[at - 1] & 0x80:
            size, shift, at = size | (whole[at] & 0x7F) << shift, shift + 7, at + 1
        at += size
        if tag >> 3 == 3:  # the normalizer, the last field that every model has
            break
        with pytest.raises(spfast.InvalidError, match="cut"):
            spfast.Tokenizer.from_bytes(whole[:at])


def test_corrupted_models_load_soundly_or_not_at_all(fixture_model):
    rng, whole, refused = random.Random(0), fixture_model.read_bytes(), 0
    text = "The e\u0301 ｶﾞ quick  日本 fox\0 ①"
    for _ in range(100):
        data = bytearray(whole)
        for _ in range(rng.choice((1, 3, 30))):
            data[rng.randrange(len(data))] = rng.randrange(256)
        try:
            tok = spfast.Tokenizer.from_bytes(data)
        except (spfast.InvalidError, spfast.LimitError):
            refused += 1
            continue
        ids = tok.encode(text)
        assert ids == tok.encode_with_offsets(text)[0]
        tok.decode(ids)
    assert refused > 0


def flatbuffer(field_count):
    """The offset of the root table, its vtable, and the table, whose fields are all 32-bit."""
    places = [4 + 4 * i for i in range(field_count)]
    vtable = struct.pack(f"<{2 + field_count}H", 4 + 2 * field_count, 4 + 4 * field_count, *places)
    padded = bytes(-len(vtable) % 4) + vtable
    return (
        struct.pack("<I", 4 + len(padded)) + padded + struct.pack("<i", len(vtable)) + bytes(4 * field_count)
    )


FOREIGN = {
    "Parquet.*pass a model": b"PAR1\x15\x04\x15\x20" + bytes(16) + b"PAR1",
    r"Lite's \.spm\.fb.*\.model": flatbuffer(16),
    "FlatBuffers": flatbuffer(11),
    "Git LFS pointer.*git lfs pull": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n",
    "HTML page.*raw file": b"\n\n<!DOCTYPE html>\n<html><body>Sign in</body></html>",
    "HTML": b"\xef\xbb\xbf<HTML lang=en>",
    "tiktoken": b"IQ== 0\r\nIg== 1\r\n",
    "GGUF.*truncated": b"GGUF\x03\0\0\0",
    "gzip.*unpack": gzip.compress(tiny.model(), mtime=0),
    "zip archive.*unpack": zipped(tiny.model()),
    r"\.vocab listing.*\.model": "<unk>\t0\n<s>\t0\n▁a\t-2.5\n".encode(),
    "UTF-16": json.dumps(LLAMA).encode("utf-16"),
    "UTF-16 text": json.dumps(LLAMA).encode("utf-16-be"),
    "UTF-16.*UTF-8": json.dumps(LLAMA).encode("utf-16-le"),
    "empty.*download": b"",
    "not a tokenizer.json": b'{"model_type": "llama"}',
    "not a SentencePiece model.*Entry not found": b"Entry not found",
}


@pytest.mark.parametrize("message", FOREIGN)
def test_wrong_files_are_named_with_the_cure(message, tmp_path):
    (tmp_path / "tokenizer.model").write_bytes(FOREIGN[message])
    with pytest.raises(spfast.InvalidError, match=message):
        spfast.Tokenizer.from_file(tmp_path / "tokenizer.model")


@pytest.mark.parametrize("name", ["t5-small", "google/flan-t5-small", "01-ai/Yi-1.5-6B"])
def test_a_hub_name_gets_a_hint(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError, match=rf'from_pretrained\("{name}".*hf download {name} .* prints'):
        spfast.Tokenizer.from_file(name)


@pytest.mark.parametrize("path", ["my.model", "here/gone", "./gone", "a/b/c", "gone/tokenizer.json"])
def test_a_missing_path_gets_none(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "here").mkdir()
    with pytest.raises(FileNotFoundError) as raised:
        spfast.Tokenizer.from_file(path)
    assert "Hub" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "message"),
    [("lfs_pointer.model", "LFS"), ("tiktoken.model", "a tiktoken"), ("gpt2_style.json", "ByteLevel")],
)
def test_real_wrong_files(name, message, data):
    with pytest.raises(spfast.Error, match=message):
        spfast.Tokenizer.from_file(data / "foreign" / name)


def test_no_model_is_taken_for_another_kind_of_file():
    """A model's second byte is the size of its first piece, so it can be "{", "[", "<" or a space."""
    for size in range(1, 130):
        for start in "{<x":
            contents = tiny.model([(start * size, 0, tiny.UNKNOWN), *WORDS[:3]])
            assert spfast.Tokenizer.from_bytes(contents).id_to_token(0) == start * size
