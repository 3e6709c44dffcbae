"""Compares calling a tokenizer with transformers' fast one. Usage: NOVEL FOLDER..."""

import random
import sys
import warnings
from pathlib import Path

import numpy
from transformers import AutoTokenizer

import spfast

ALL = {"return_special_tokens_mask": True, "return_offsets_mapping": True, "return_length": True}
ODD = [
    "a  b",
    "ﬁt ½ é",
    "🦙🦙",
    "日本語 ㌀x",
    "a\tb\n\nc",
    "Xyzzy",
    "1,000,",
    "(Ａ)",
    "naïve",
    "x\u00a0y",
    "it's",
]


def compare(ours, theirs, *arguments, **options):
    expected = theirs(*arguments, **options)
    found = ours(*arguments, **{"as_fast": True, **options})
    assert list(found) == list(expected), options
    for name, value in expected.items():
        if "return_tensors" not in options:
            assert found[name] == value, (name, options, first_difference(found[name], value))
            continue
        assert (found[name].dtype, found[name].shape) == (value.dtype, value.shape), (name, options)
        assert all(map(numpy.array_equal, found[name], value)), (name, options)
    for row in range(len(expected.encodings)):
        assert found.sequence_ids(row) == expected.sequence_ids(row), (row, options)
        assert found.word_ids(row) == expected.word_ids(row), (row, options, expected.tokens(row))


def first_difference(found, expected):
    return next((pair for pair in zip(found, expected) if pair[0] != pair[1]), "in length")


def check(ours, theirs, lines):
    rng = random.Random(1)
    short = [" ".join(line.split()[: rng.randint(1, 4)]) for line in lines[:16]]
    long = [" ".join(rng.sample(lines, rng.randint(1, 4))) for _ in range(16)]
    odd = [" ".join(rng.choices(ODD + short, k=6)) for _ in range(200)]
    words = [text.split() for text in short + odd[:40]]
    windows = {"return_overflowing_tokens": True, **ALL}
    compare(ours, theirs, [*lines, *odd, ""], **ALL)
    compare(ours, theirs, lines[0], **ALL)
    compare(ours, theirs, lines[0], lines[1], return_token_type_ids=True, add_special_tokens=False, **ALL)
    compare(ours, theirs, lines[0], return_tensors="np")
    compare(ours, theirs, long, return_tensors="np", **ALL)
    compare(ours, theirs, words[0], is_split_into_words=True, **ALL)
    compare(ours, theirs, words[0], words[1], is_split_into_words=True)
    compare(ours, theirs, list(zip(words, words[::-1])), is_split_into_words=True)
    for side in "right", "left":
        theirs.truncation_side = side

        def ours_on_side(*arguments, side=side, **options):
            return ours(*arguments, truncation_side=side, **options)

        def both(*arguments, **options):
            compare(ours_on_side, theirs, *arguments, padding_side=theirs.truncation_side, **options)

        both(long, padding=True, truncation=True, max_length=30, return_tensors="np", **ALL)
        both(long, padding=True, pad_to_multiple_of=8, return_tensors="np")
        both(long[0], truncation=True, max_length=9, **windows)
        both(words, is_split_into_words=True, truncation=True, max_length=7, padding=True, **ALL)
        both(words, words[::-1], is_split_into_words=True, truncation=True, max_length=16, **windows)
        for max_length, stride in (32, 0), (33, 5), (40, 11):
            limits = {"max_length": max_length, "stride": stride}
            both(long, truncation=True, **limits, **windows)
            both(long, long[::-1], truncation=True, **limits, **windows)
            both(long, long[::-1], truncation=True, **limits, **ALL)
            both(long, long, truncation=True, return_token_type_ids=True, **limits, **ALL)
            both(long, short, truncation="only_first", padding=True, **limits, **windows)
            both(
                short,
                long,
                truncation="only_second",
                padding="max_length",
                return_tensors="np",
                **limits,
                **windows,
            )
    theirs.truncation_side = "right"


def check_folder(folder, novel):
    warnings.simplefilter("ignore", spfast.SpfastWarning)
    lines = [line for line in map(str.strip, Path(novel).read_text("utf-8").splitlines()) if line][100:250]
    theirs = AutoTokenizer.from_pretrained(folder)
    theirs.pad_token = theirs.pad_token or theirs.eos_token
    check(spfast.Tokenizer.from_file(folder, pad_token=theirs.pad_token), theirs, lines)
    steps = theirs.backend_tokenizer.to_str().encode()
    check(spfast.Tokenizer.from_bytes(steps, pad_token=theirs.pad_token), theirs, lines)


if __name__ == "__main__":
    for argument in sys.argv[2:]:
        check_folder(argument, sys.argv[1])
