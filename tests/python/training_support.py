"""Trains with sentencepiece and with spfast, and compares the models.

As a script it compares many more random flags than the tests do: training_support.py FIRST_SEED COUNT TEXT...
"""

import io
import random
import re
import sys
import warnings
from collections import Counter
from pathlib import Path

import sentencepiece
from sentencepiece.sentencepiece_model_pb2 import ModelProto

import spfast

LLAMA = {
    "byte_fallback": True,
    "split_digits": True,
    "allow_whitespace_only_pieces": True,
    "remove_extra_whitespaces": False,
    "normalization_rule_name": "identity",
    "character_coverage": 0.99995,
}

ODD_LINES = [
    "In 1999 and ２０２４ the x86 a1b2 cost 3.14, e\u0301\u0301 \u0301, ,\u0301a αβγ abcабв ラーメン 食べた",
    "    indented\t\ttwice  and   trailing   ",
    "<s> the <sep> of</s> <unk><mask> <0x41> the▁mark ▁▁ a||b |||| aaaaaaa abababab ......",
    "a\0b \x1f c\x01d \ufffd ᐃᓄᒃᑎᑐᑦ, 🦙🦙🦙 ǅ ﬁ İ",
    "a line with ▅ is skipped",
    " ",
]


def made_up_lines(count):
    rng = random.Random(count)
    syllables = [*"aeio", "ta", "ri", "ko", "en", "sch", "7", "12", ",", "é", "да", "日", "本", "の"]
    words = ["".join(rng.choices(syllables, k=rng.randint(1, 5))) for _ in range(count * 2)]
    return [
        " ".join(words[int(len(words) * rng.random() ** 3)] for _ in range(rng.randint(1, 14)))
        for _ in range(count)
    ]


def lines_of(path, size, start=0):
    text = Path(path).read_bytes()[start : start + size].decode("utf-8-sig", "ignore")
    return text.replace("\r", "").split("\n")


def their_model(lines, **flags):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_writer=model, minloglevel=2, num_threads=1, **flags
    )
    return model.getvalue()


def our_model(lines, **flags):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* were skipped", spfast.SpfastWarning)
        return spfast.train(iter(lines), **flags).to_model()


def pieces_of(model):
    return [(piece.piece, piece.score, piece.type) for piece in ModelProto.FromString(model).pieces]


def processor(model):
    return sentencepiece.SentencePieceProcessor(model_proto=model)


def check_ids(model, lines):
    ids = processor(model).encode(lines, num_threads=1)
    assert ids == spfast.Tokenizer.from_bytes(model).encode_batch(lines)
    return ids


def outcome_of(train, lines, flags):
    """A model, or the size that a refusal names."""
    try:
        return train(lines, **flags)
    except (RuntimeError, ValueError) as error:
        size = re.search(r"value <= (\d+)|required_chars\. \d+ vs (\d+)", str(error))
        return size[0] if size else "refused"


def compare(lines, flags):
    """Asserts that both give equal pieces or refuse alike. Tells which it was."""
    ours, theirs = (outcome_of(train, lines, flags) for train in (our_model, their_model))
    if isinstance(ours, str) or isinstance(theirs, str):
        assert ours == theirs, flags
        return "refused alike"
    assert pieces_of(ours) == pieces_of(theirs), flags
    sample = lines[:30] + ODD_LINES
    assert check_ids(ours, sample) == processor(theirs).encode(sample, num_threads=1)
    return "equal"


def random_flags(rng, model_type):
    choices = {
        "character_coverage": [0.98, 0.995, 1.0],
        "byte_fallback": [True],
        "split_digits": [True],
        "split_by_number": [False],
        "split_by_whitespace": [False],
        "split_by_unicode_script": [False],
        "treat_whitespace_as_suffix": [True],
        "allow_whitespace_only_pieces": [True],
        "add_dummy_prefix": [False],
        "remove_extra_whitespaces": [False],
        "max_sentencepiece_length": [1, 2, 5, 40],
        "max_sentence_length": [60, 300],
        "hard_vocab_limit": [False],
        "user_defined_symbols": [["<sep>", "the", "▁a"], ["</s>", "の", ",", '"'], ["a b", "ab", "abab"]],
        "control_symbols": [["<mask>"], ["<s>", "of"]],
        "required_chars": ["αβ🦙", "a1"],
        "pad_id": [3, 17],
        "bos_id": [-1, 5],
        "eos_piece": ["[EOS]", "and"],
        "unk_id": [4, 40],
    }
    if model_type in ("char", "word"):
        choices["use_all_vocab"] = [True]
    else:
        choices["pretokenization_delimiter"] = ["||", "e▁"]
    flags = {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.25}
    if rng.random() < 0.15:
        flags.update(input_sentence_size=150, shuffle_input_sentence=False)
        flags.pop("required_chars", None)
    if model_type == "bpe" and rng.random() < 0.15:
        flags.update(auto_character_coverage=True, byte_fallback=True)
        flags.pop("required_chars", None)
    if "max_sentence_length" in flags:  # the lines with these characters would be skipped
        flags.pop("required_chars", None)
    flags["normalization_rule_name"] = rng.choice(
        ["identity"] * 6 + ["nmt_nfkc", "nfkc", "nmt_nfkc_cf", "nfkc_cf"]
    )
    sizes = [100, 400, 700] if model_type == "word" else [300, 1500, 2000, 3000, 30000]
    return {"model_type": model_type, "vocab_size": rng.choice(sizes), **flags}


def compare_at_random(seed, paths):
    rng = random.Random(seed)
    lines = ODD_LINES * rng.choice([1, 9])
    for path in rng.sample(paths, rng.randint(1, len(paths))):
        lines += lines_of(path, 15_000, rng.randrange(200_000))
    rng.shuffle(lines)
    flags = random_flags(rng, rng.choice(["bpe", "bpe", "bpe", "char", "word"]))
    if flags["model_type"] == "word":  # spfast leaves out a word that is over its limit for a piece
        lines = [line[:600] for line in lines]
    if rng.random() < 0.15:
        lines = [f"{line.replace(chr(9), ' ')}\t{rng.choice([1, 2, 7, 3_000_000_000])}" for line in lines]
        flags["input_format"] = "tsv"
    return compare(lines, flags)


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    print(Counter(compare_at_random(seed, sys.argv[3:]) for seed in range(first, first + count)))
