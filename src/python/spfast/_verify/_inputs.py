"""The texts to check: built-in hard ones, and the user's own."""

from __future__ import annotations

import codecs
import itertools
import random
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .._errors import InvalidError

_SPACES = [" ", "  ", "     ", "\t", "\n", "\n\n", "\r\n", "\xa0", "\u3000", "\u2028", "\x85", "▁", "▁▁"]
_PROSE = [
    "Hello",
    "the",
    "World",
    "a",
    "it's",
    "''so''",
    "``",
    "3.14",
    "1,000,",
    "x = f(y);",
    "...",
    "----",
    "!?",
]
_ACCENTS = [
    "é",
    "e\u0301",
    "Vie\u0323\u0302t",
    "A\u030a",
    "\u0301",
    "İ",
    "ß",
    "ΟΔΟΣ",
    "привет",
    "हिन्दी",
    "مرحبا",
]
_EASTERN = ["日本語", "中文。", "한글", "\u1112\u1161\u11ab", "ｶﾞｷﾞ", "か\u3099", "ＡＢ１", "ไทย", "\U00020bb7"]
_SYMBOLS = ["ﬁ", "①", "½", "™", "…", "´", "😀", "👩\u200d💻", "🇯🇵", "❤\ufe0f", "<0x41>", "<0x0A>", "<", ">"]
_UNSEEN = ["\0", "\x01", "\x1b", "\x7f", "\xad", "\u200b", "\u202e", "\ufeff", "\ufffd", "\ue000"]
_FRAGMENTS = _SPACES + _PROSE + _ACCENTS + _EASTERN + _SYMBOLS + _UNSEEN
_LINES_PER_BLOCK = 16
_MOST_KEYS_OF_A_KIND = 150
_MOST_MEETINGS = 6000


def built_in(pieces: Sequence[str], special_tokens: Sequence[str]) -> Iterator[str]:
    """The same inputs on every run: each hard fragment, mixtures of them, and the model's own pieces."""
    rng = random.Random(0)
    yield ""
    for fragment in [*_FRAGMENTS, *special_tokens[:20]]:
        yield from (
            fragment,
            f"{fragment}a",
            f"a{fragment}",
            f"a{fragment}b",
            f"a {fragment} b",
            fragment * 3,
        )
    for _ in range(1000):
        parts = [rng.choice(rng.choice([_SPACES, _PROSE, _FRAGMENTS])) for _ in range(rng.randint(2, 8))]
        yield rng.choice(["", " "]).join(parts)
    # User-defined pieces come first in a model, and pieces added to it later come last.
    yield from (f"a{piece}b {piece}".replace("▁", " ") for piece in [*pieces[:400], *pieces[-100:]])
    for _ in range(1000):
        yield "".join(rng.choices(pieces, k=rng.randint(1, 8))).replace("▁", " ")


def _some(rng: random.Random, items: Sequence[str], count: int) -> list[str]:
    return rng.sample(items, min(count, len(items)))


def _meetings(key: str, other: str) -> Iterator[str]:
    """`other` beside `key`, inside it, and sharing its end or start."""
    for at in range(len(key) + 1):
        yield key[:at] + other + key[at:]
        if other.startswith(key[at:]) or other.endswith(key[:at]):
            yield from (key[:at] + other, other + key[at:])


def from_rules(rules: Mapping[str, str], user_pieces: Sequence[str]) -> Iterator[str]:
    """Texts in which the keys of the character map and the user-defined pieces meet."""
    rng = random.Random(0)
    # A few rules of the model's own must not get lost among the 200,000 of NFKC and case folding.
    kinds: dict[tuple[bool, bool], list[str]] = {}
    for key, result in rules.items():
        is_usual = unicodedata.normalize("NFKC", key).lower() == result.lower()
        kinds.setdefault((is_usual, len(key) > 1), []).append(key)
    groups = [*kinds.values(), [piece.replace("▁", " ") for piece in user_pieces], [" ", "▁", "\u0301"]]
    groups = [_some(rng, group, _MOST_KEYS_OF_A_KIND) for group in groups if group]
    for key in itertools.chain(*groups):
        yield from (key, f"a{key}b", f" {key} {key}", key + "\u0301", key + "\u0338")
    for keys, others in itertools.product(groups, repeat=2):
        pairs = list(itertools.product(keys, others))
        rng.shuffle(pairs)
        texts = itertools.chain.from_iterable(itertools.starmap(_meetings, pairs))
        yield from itertools.islice(texts, _MOST_MEETINGS // len(groups) ** 2)


def from_file(path: Path) -> list[str]:
    """Each line, and each block of lines with its line ends."""
    data = path.read_bytes()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InvalidError(f"{str(path)!r} is UTF-16; save it as UTF-8")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        lines = data.decode().replace("\r\n", "\n").removesuffix("\n").split("\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidError(f"{str(path)!r} is not UTF-8 on line {line}; save it as UTF-8") from None
    return lines + [
        "\n".join(lines[at : at + _LINES_PER_BLOCK]) for at in range(0, len(lines), _LINES_PER_BLOCK)
    ]
