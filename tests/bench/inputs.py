"""The models and texts, and how texts are cut into documents and prompts."""

import os
import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# A path under $SPFAST_TEST_DATA, or a repository of the Hugging Face hub.
MODELS = {
    "llama2": Path("folders/llama2"),
    "chatglm3": Path("models/chatglm3.model"),
    "t5": "google-t5/t5-small",
    "xlm-roberta-base": "FacebookAI/xlm-roberta-base",
}
TEXTS = ("english", "code", "cjk", "multilingual")
DOCUMENT_SIZE, PROMPT_SIZE = 4096, 100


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


def find_text(argument, folder):
    if argument not in TEXTS:
        return name_and_path(argument)
    path = folder.absolute() / f"{argument}.txt"
    if not path.exists():
        subprocess.run(
            [sys.executable, test_data(argument) / "make-texts", folder], check=True, stdout=sys.stderr
        )
    return argument, path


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


def colliding_words(size):
    """The word cache hashes a word's first 8 bytes, its last 8 and its size."""
    text = bytearray(b" internat.....ionalist" * (size // 22 + 1))
    middles = random_letters(len(text) // 22 * 5)
    for column in range(5):
        text[9 + column :: 22] = middles[column::5]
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
