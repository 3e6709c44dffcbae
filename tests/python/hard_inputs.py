"""Seeded inputs of the kinds that tokenizers get wrong."""

import random
import unicodedata

# fmt: off
FRAGMENTS = [
    " ", " ", " ", "  ", "   ", " " * 17, "\t", "\n", "\r\n", "\n\n", "\u00a0", "\u3000", "\u2003", "\u200b",
    "\ufeff", "▁", "▁▁", " ▁ ", "\0", "\x01", "\x7f", "\u0085", "\ufffd",
    "the", "The", "hello", "world", "don't", "ae", "x", "2024", "3.14", "1,000", ".", "...", "......", "--",
    "(x)", "<s>", "</s>", "<unk>", "<0x41>", "<sep>", "<sep>>", "<pad>",
    "café", "cafe\u0301", "\u0301", "a\u0323\u0302", unicodedata.normalize("NFD", "Việt Nam"), "İ", "ß",
    "ΟΔΟΣ", "¨", "한국어", unicodedata.normalize("NFD", "한국어"), "\u1100", "\u11a8", "ｶﾞｷﾞ", "ﾊﾟ", "ﾞ",
    "か\u3099", "日本語", "の", "。", "，", "Ａ", "Ａ!", "ﬁ", "½", "…", "㍿", "ﷺ", "привет", "مرحبا", "ทำ",
    "🦙", "👩\u200d👩\u200d👧", "❤\ufe0f", "𒀀", "𝐀", "\U0010ffff",
]
BAD_BYTES = [
    b"\xff", b"\x80", b"\xc3", b"\xe2\x96", b"\xf0\x9f\xa6", b"\xc0\x80", b"\xe0\x80\x80", b"\xed\xa0\x80",
    b"\xf4\x90\x80\x80", b"\xf8\x88\x80\x80\x80",
]
# fmt: on


def hard_texts(pieces, count, seed=0):
    """Valid text: fragments, and the model's own pieces glued together."""
    rng = random.Random(seed)

    def part():
        kind = rng.random()
        if kind < 0.5:
            return rng.choice(FRAGMENTS)
        piece = rng.choice(pieces)
        if kind < 0.55:
            return piece.replace("▁", " ") * rng.randint(2, 12)
        return piece if kind < 0.6 else piece.replace("▁", " ")

    sizes = (rng.choice((1, 2, 3, 5, 8, 20, 60)) for _ in range(count))
    return ["", *FRAGMENTS, *("".join(part() for _ in range(size)) for size in sizes)]


def hard_bytes(pieces, count, seed=0):
    """The same with invalid UTF-8 at any place, the middle of a character included."""
    rng = random.Random(seed)
    texts = []
    for text in hard_texts(pieces, count, seed + 1):
        data = text.encode()
        for _ in range(rng.randint(1, 3)):
            at = rng.randint(0, len(data))
            data = data[:at] + rng.choice(BAD_BYTES) + data[at:]
        texts.append(data)
    return texts


def hard_id_sequences(vocab_size, count, favourites=(), seed=0):
    """Random ids, many from the low end, where special and byte pieces lie."""
    rng = random.Random(seed)

    def one():
        if favourites and rng.random() < 0.25:
            return rng.choice(favourites)
        return rng.randrange(min(vocab_size, rng.choice((8, 300, vocab_size))))

    return [[one() for _ in range(rng.choice((0, 1, 2, 3, 6, 25)))] for _ in range(count)]
