"""The models and texts, and how texts are cut into documents and prompts."""

import json
import os
import random
import subprocess
import sys
from dataclasses import dataclass
from itertools import cycle, islice, product
from pathlib import Path
from string import ascii_lowercase

# A path under $SPFAST_TEST_DATA, or a repository of the Hugging Face hub.
MODELS = {
    "llama2": Path("folders/llama2"),
    "chatglm3": Path("models/chatglm3.model"),
    "t5": "google-t5/t5-small",
    "xlm-roberta-base": "FacebookAI/xlm-roberta-base",
}
MAIN_MODELS = ("llama2", "t5")  # for the rows that would take too long on all
REFERENCE_SOURCE = "models/llama2.model"
TEXTS = ("english", "code", "cjk", "multilingual")
CORPORA = ("prose", "languages", "code")
DOCUMENT_SIZE, PROMPT_SIZE = 4096, 100
HASH_FACTORS = (0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35, 0x27D4EB2F)  # the word cache's, in src/simd/tables.h
HASH_SLACK = 512


@dataclass
class Model:
    name: str
    path: Path
    published: Path | None  # the tokenizer.json that came with it


def test_data(wanted):
    if "SPFAST_TEST_DATA" not in os.environ:
        sys.exit(f"{wanted} comes from $SPFAST_TEST_DATA, which is not set; use --models and --texts.")
    return Path(os.environ["SPFAST_TEST_DATA"]).resolve()


def name_and_path(argument):
    name, _, path = argument.rpartition("=")
    if not Path(path).exists():
        sys.exit(f"{path}: no such file or folder")
    return name or Path(path).stem, Path(path).absolute()


def find_model(argument, download):
    place = MODELS.get(argument)
    if place is None:
        name, path = name_and_path(argument)
    else:
        name, path = (
            argument,
            test_data(argument) / place if isinstance(place, Path) else Path(download(place)),
        )
    if not path.is_dir():
        return Model(name, path, None)
    models = sorted(path.glob("*.model"))
    if not models:
        sys.exit(f"{path} has no .model file")
    return Model(name, models[0], next(path.glob("tokenizer.json"), None))


def made_by(script, path):
    if not path.exists():
        subprocess.run(
            [sys.executable, test_data(path.name) / script, path.parent], check=True, stdout=sys.stderr
        )
    return path


def find_text(argument, folder):
    if argument not in TEXTS:
        return name_and_path(argument)
    return argument, made_by("make-texts", folder.absolute() / f"{argument}.txt")


def find_corpus(name, folder):
    return made_by("make-corpora", folder.absolute() / f"{name}.jsonl")


def read_corpus(path, step):
    with open(path, "rb") as file:
        return [json.loads(line)["text"].encode() for line in islice(file, 0, None, step)]


def read_text(path, limit=None):
    with open(path, "rb") as file:
        return file.read(limit).decode(errors="ignore").encode()


def cut(text, size):
    """Pieces of at most `size` bytes, without white space around them. They end between words if they can."""
    pieces, begin = [], 0
    while begin < len(text):
        end = begin + size
        if end < len(text):
            space = max(text.rfind(byte, end - size // 10, end) for byte in (b" ", b"\n"))
            end = space if space > begin else end
            while text[end] & 0xC0 == 0x80:
                end -= 1
        pieces.append(text[begin:end].strip())
        begin = end
    return [piece for piece in pieces if piece]


def random_letters(count):
    letters = bytes(ord("a") + byte % 26 for byte in range(256))
    return random.Random(1).randbytes(count).translate(letters)


def hashed_parts(pattern, factor):
    """Each way to put letters for the %s of four bytes of a key, with what it adds to the hash."""
    for letters in product(ascii_lowercase.encode(), repeat=4 - len(pattern % b"")):
        part = pattern % bytes(letters)
        yield part, int.from_bytes(part, "little") * factor % 2**32


def cancelling_parts(few, many):
    """The pairs that together add less than 2 * HASH_SLACK to the hash."""
    by_term = {}
    for part, term in few:
        by_term.setdefault(term // HASH_SLACK, []).append(part)
    for part, term in many:
        wanted = (HASH_SLACK - term) % 2**32
        for partner in by_term.get(wanted // HASH_SLACK, ()):
            yield partner, part


def colliding_words(size):
    """Different words whose hashes have the same top 21 bits, and so the same home in the word cache.

    A key is a space, 14 letters and a byte of 0xFF. Its hash is the sum of its four parts times the factors.
    """
    first, second, third, last = map(hashed_parts, (b" %s", b"%s", b"%s", b"%s\xff"), HASH_FACTORS)
    heads = [start + rest for start, rest in cancelling_parts(first, second)]
    tails = [rest + end[:-1] for end, rest in cancelling_parts(last, third)]
    words = (head + tail for head in cycle(heads) for tail in tails)
    text = bytearray()
    while len(text) < size:
        text += next(words)
    return bytes(text)


def repeat(unit):
    return lambda size: unit.encode() * (size // len(unit.encode()))


HARD_TEXTS = {
    "one repeated character": repeat("a"),
    "only spaces": repeat(" "),
    "no spaces": random_letters,
    "combining marks": lambda size: b"e" + repeat("\u0301\u0323\u0308")(size - 1),
    "near-misses of special tokens": repeat("</s<unk<s<pad<extra_id_"),
    "words that collide in the cache": colliding_words,
}
