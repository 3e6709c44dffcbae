"""Training, against sentencepiece's trainer."""

import io
import json
import os
import random
import re
import signal
import subprocess
import sys
from collections import Counter

import pytest
import sentencepiece
from sentencepiece.sentencepiece_model_pb2 import ModelProto
from training_support import (
    LLAMA,
    ODD_LINES,
    check_ids,
    compare,
    compare_at_random,
    lines_of,
    made_up_lines,
    our_model,
    pieces_of,
    processor,
    their_model,
)

import spfast
import spfast.sentencepiece as stand_in

TYPES = ["unigram", "bpe", "char", "word"]
PLAIN = {"normalization_rule_name": "identity"}  # which spares the time to derive rules
LINES = made_up_lines(600)
SMALL = {"vocab_size": 120, **PLAIN}


@pytest.fixture(scope="module")
def corpora(data):
    english, cjk = lines_of(data / "text/pride.txt", 300_000), lines_of(data / "text/wagahai.txt", 450_000)
    cjk = [line[:600] for line in cjk]  # a word model leaves out words of over 2,048 bytes
    return {"english": english, "cjk": cjk, "mixed": english[:400] + cjk[:400] + LINES + ODD_LINES * 5}


@pytest.mark.parametrize("options", [{}, LLAMA], ids=["defaults", "llama"])
@pytest.mark.parametrize("corpus", ["english", "cjk", "mixed"])
@pytest.mark.parametrize(("model_type", "size"), [("bpe", 4000), ("char", 4000), ("word", 500)])
def test_pieces_equal_sentencepieces(corpora, corpus, options, model_type, size):
    assert compare(corpora[corpus], {"model_type": model_type, "vocab_size": size, **options}) == "equal"


def test_random_flags(data):
    paths = sorted(data.glob("text/*.txt"))
    outcomes = Counter(compare_at_random(seed, paths) for seed in range(50))
    assert outcomes["equal"] >= 30


def check_unigram(lines, **flags):
    training, held_out = [line for at, line in enumerate(lines) if at % 10], lines[::10]
    ours, theirs = our_model(training, **flags), their_model(training, **flags)
    our_pieces, their_pieces = ({piece for piece, _, _ in pieces_of(model)} for model in (ours, theirs))
    assert len(our_pieces) == len(their_pieces)
    assert len(our_pieces & their_pieces) >= 0.98 * len(their_pieces)
    our_count, their_count = (sum(map(len, processor(model).encode(held_out))) for model in (ours, theirs))
    assert our_count <= 1.003 * their_count
    check_ids(ours, held_out + ODD_LINES)


@pytest.mark.parametrize("options", [{}, LLAMA], ids=["defaults", "llama"])
@pytest.mark.parametrize("corpus", ["english", "cjk", "mixed"])
def test_unigram_is_as_good_as_sentencepieces(corpora, corpus, options):
    check_unigram(corpora[corpus], vocab_size=2000 if corpus == "english" else 3500, **options)


@pytest.mark.parametrize(
    "flags",
    [
        {"add_dummy_prefix": False, "user_defined_symbols": ["the", "ing"]},
        {"treat_whitespace_as_suffix": True, "max_sentencepiece_length": 5},
        {"seed_sentencepiece_size": 3000, "shrinking_factor": 0.5, "num_sub_iterations": 3},
        {"split_by_unicode_script": False, "character_coverage": 0.98, "required_chars": "Zα"},
    ],
    ids=lambda flags: next(iter(flags)),
)
def test_unigram_flags(corpora, flags):
    check_unigram(corpora["english"], vocab_size=1000, **PLAIN, **flags)


def test_unigram_takes_rare_characters_after_a_word_for_one():
    """Only a second kind of follower makes a seed of "okir", and two rare characters are one kind."""
    lines = ["okir(", "okir["] * 3 + ["ko ta ri", "ko ri ta"] * 200
    flags = {"vocab_size": 100, "hard_vocab_limit": False, "character_coverage": 0.99, **PLAIN}
    ours, theirs = (
        {piece for piece, _, _ in pieces_of(train(lines, **flags))} for train in (our_model, their_model)
    )
    assert ours == theirs


def test_unigram_from_listed_seeds(corpora, tmp_path):
    words = Counter(" ".join(corpora["english"]).split())
    rows = (f"▁{word[:size]}\t{count}\n" for word, count in words.most_common(2000) for size in (2, 4, 9))
    (tmp_path / "seeds.tsv").write_text("".join(rows), "utf-8")
    check_unigram(
        corpora["english"], vocab_size=800, seed_sentencepieces_file=tmp_path / "seeds.tsv", **PLAIN
    )


def test_unigram_on_words_too_long_for_a_double():
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=5)) for _ in range(150)]
    lines = ["".join(rng.choices(words, k=400)) for _ in range(20)]
    found = {piece for piece, _, _ in pieces_of(our_model(lines, vocab_size=180, **PLAIN))}
    assert set(words) <= found


def test_scripts_part_as_in_sentencepiece():
    """Each of a spread of characters, beside the next one and beside a comma."""
    characters = [
        chr(c) for c in (*range(0xA1, 0x3400, 5), *range(0x9FC0, 0xD800, 23), *range(0xF900, 0x20000, 61))
    ]
    characters += "\u0589\u061c\u0953\u0954\u30fc\u9fd6"
    lines = [f",{first}{second}" for first, second in zip(characters, characters[1:])]
    flags = {"vocab_size": 30000, "hard_vocab_limit": False, "character_coverage": 1.0, **PLAIN}
    assert compare(lines, {"model_type": "bpe", "max_sentencepiece_length": 2, **flags}) == "equal"


@pytest.mark.parametrize("model_type", TYPES)
def test_same_bytes_for_any_threads_order_and_counting(model_type):
    lines = made_up_lines(12_000)  # several tasks in each stage
    flags = {"model_type": model_type, "vocab_size": 600, **PLAIN}
    counted = [f"{line}\t{count}" for line, count in Counter(lines).items()]
    models = {
        our_model(lines, threads=1, **flags),
        our_model(lines, threads=3, **flags),
        our_model(lines[::-1], num_threads=16, **flags),
        our_model(counted, input_format="tsv", **flags),
    }
    assert len(models) == 1


def test_a_sample_is_repeatable_and_even():
    lines = [chr(0x4E00 + at) for at in range(4000)]
    flags = {"model_type": "char", "input_sentence_size": 1000, "character_coverage": 1.0, **PLAIN}
    model = our_model(lines, **flags)
    assert model == our_model(lines, threads=3, **flags) != our_model(lines, random_seed=1, **flags)
    quarters = Counter(lines.index(piece) // 1000 for piece, _, _ in pieces_of(model) if piece in lines)
    assert quarters.total() == 1000
    assert min(quarters.values()) > 200


@pytest.mark.parametrize("model_type", ["unigram", "bpe", "word"])
def test_the_size_that_a_refusal_names_works(model_type):
    flags = {"model_type": model_type, "byte_fallback": True, **PLAIN}
    for size, words in ((100_000, r"<= (\d+)"), (20, r"at least (\d+)")):
        with pytest.raises(spfast.InvalidError, match=words) as refusal:
            spfast.train(LINES, size, **flags)
        working = int(re.search(words, str(refusal.value))[1])
        assert len(spfast.train(LINES, working, **flags)) == working


def test_flags_are_recorded_as_by_sentencepiece():
    flags = {
        **LLAMA,
        "vocab_size": 400,
        "user_defined_symbols": ["<a>", "b,c"],
        "pad_id": 3,
        "unk_surface": "?",
    }
    flags |= {"max_sentence_length": 999, "shrinking_factor": 0.6, "bos_id": -1, "bos_piece": "[B]"}
    ours, theirs = (ModelProto.FromString(train(LINES, **flags)) for train in (our_model, their_model))
    for part in ("trainer_spec", "normalizer_spec"):
        for name in set(getattr(theirs, part).DESCRIPTOR.fields_by_name) - {"num_threads"}:
            assert getattr(getattr(ours, part), name) == getattr(getattr(theirs, part), name), name


def test_rules_from_tables(tmp_path):
    rules = "61\t62\n61\t41 41\t# the later one counts\nU+65 U+6E\t4E\n6F\n"
    (tmp_path / "rules.tsv").write_text(rules)
    (tmp_path / "saved.tsv").write_bytes(f"\ufeff{rules}\n".replace("\n", "\r\n").encode())
    (tmp_path / "back.tsv").write_text("41 41\t61\n")
    flags = {"model_type": "bpe", "vocab_size": 300, "denormalization_rule_tsv": tmp_path / "back.tsv"}
    assert compare(LINES, {**flags, "normalization_rule_tsv": tmp_path / "rules.tsv"}) == "equal"
    ours = our_model(LINES, normalization_rule_tsv=tmp_path / "saved.tsv", **flags)
    theirs = their_model(LINES, normalization_rule_tsv=tmp_path / "rules.tsv", **flags)
    assert ours == our_model(LINES, normalization_rule_tsv=tmp_path / "rules.tsv", **flags)
    ids = processor(theirs).encode(LINES[:20])
    assert processor(ours).decode(ids) == processor(theirs).decode(ids)


@pytest.mark.parametrize("name", ["nmt_nfkc", "nfkc", "nmt_nfkc_cf", "nfkc_cf"])
def test_a_model_normalizes_as_sentencepieces(name):
    assigned = [chr(c) for c in range(1, 0x20000) if chr(c).isprintable() or c < 0x100]
    assigned += "\u061c\u1680\u2000\u200b\u200c\u200d\u200e\u2028\u3000\ufeff"
    texts = ["".join(assigned[at : at + 3]) for at in range(0, len(assigned), 2)] + ["ｶﾞ A\u030a \u1100\u1161"]
    flags = {"model_type": "char", "normalization_rule_name": name}
    ours, theirs = (processor(train(LINES[:50], **flags)) for train in (our_model, their_model))
    assert ours.normalize(texts) == theirs.normalize(texts)


REFUSED = [
    ({"use_sparse_pruning": True}, "use_sparse_pruning"),
    ({"vocab_sise": 5}, "vocab_sise"),
    ({"vocab_size": 0}, "vocab_size takes"),
    ({"vocab_size": "many"}, "vocab_size takes"),
    ({"character_coverage": 0.5}, "character_coverage takes"),
    ({"character_coverage": "nan"}, "character_coverage takes"),
    ({"byte_fallback": "perhaps"}, "byte_fallback takes"),
    ({"model_type": "wordpiece"}, "model_type takes"),
    ({"input_format": "csv"}, "input_format takes"),
    ({"input_format": "tsv"}, "line 1 is"),
    ({"normalization_rule_name": "nfd"}, "nfd"),
    ({"escape_whitespaces": False}, "escape_whitespaces"),
    ({"use_all_vocab": True}, "use_all_vocab"),
    ({"auto_character_coverage": True, "byte_fallback": True}, "auto_character_coverage"),
    ({"unk_id": -1}, "byte_fallback"),
    ({"pad_id": 1}, "pad_id is 1"),
    ({"pad_id": 9000, "vocab_size": 9001, "hard_vocab_limit": False}, "cannot have the id 9000"),
    ({"user_defined_symbols": ["a", "a"]}, "twice"),
    ({"user_defined_symbols": "a,,b"}, "empty"),
    ({"user_defined_symbols": ["<unk>"]}, "unknown piece"),
    ({"user_defined_symbols": ["a"], "required_chars": "a"}, "required_chars"),
    ({"max_sentence_length": 10}, "raise that"),
    ({"max_sentence_length": 14, "vocab_size": 500}, "too high .* raise max_sentence_length"),
    ({"user_defined_symbols": ["a", ""]}, "empty"),
]


@pytest.mark.parametrize(
    ("flags", "words"), REFUSED, ids=lambda value: value if isinstance(value, str) else ""
)
def test_refusals_name_the_cause(flags, words):
    with pytest.raises(spfast.InvalidError, match=words):
        spfast.train([line for line in LINES if len(line) > 10], **{**SMALL, **flags})


def test_deprecated_flags_are_accepted():
    old = {"train_extremely_large_corpus": True, "mining_sentence_size": 9, "accept_language": ["en", "de"]}
    assert our_model(LINES, **SMALL, **old) == our_model(LINES, **SMALL)
    with pytest.warns(spfast.SpfastWarning, match="no such privacy"):
        spfast.train(LINES, enable_differential_privacy=True, **SMALL)


def test_a_delimiter_that_cannot_be_found_gets_a_warning():
    with pytest.warns(spfast.SpfastWarning, match="pretokenization_delimiter holds a space"):
        spfast.train(LINES, pretokenization_delimiter=" | ", **SMALL)


def test_a_list_is_spelled_as_by_sentencepiece():
    flags = {"model_type": "bpe", "required_chars": ["α", "β"], "control_symbols": ['"a', "b,c", "d e"]}
    assert compare(LINES, {**flags, **SMALL}) == "equal"


def test_a_sample_of_the_first_lines_keeps_the_order_of_texts_and_files(tmp_path):
    (tmp_path / "later.txt").write_text("\n".join(LINES[300:]), "utf-8")
    flags = {"model_type": "bpe", "input_sentence_size": 300, "shuffle_input_sentence": False, **SMALL}
    ours = our_model([*LINES[:300], tmp_path / "later.txt"], **flags)
    assert pieces_of(ours) == pieces_of(their_model(LINES, **flags))


def test_paths_are_checked_before_any_text_is_read(tmp_path):
    texts = iter(LINES)
    (tmp_path / "old.vocab").write_text("kept")
    with pytest.raises(spfast.ExistsError, match=r"old\.vocab .*force"):
        spfast.train(texts, model_prefix=tmp_path / "old", **SMALL)
    with pytest.raises(spfast.NotFoundError, match="absent"):
        spfast.train(texts, model_prefix=tmp_path / "absent/new", **SMALL)
    assert next(texts) == LINES[0]
    with pytest.raises(spfast.NotFoundError, match="absent"):  # and not that the first is no JSON
        spfast.train([tmp_path / "old.vocab", tmp_path / "absent"], jsonl="text", **SMALL)
    spfast.train(texts, model_prefix=tmp_path / "old", force=True, **SMALL)
    assert sorted(os.listdir(tmp_path)) == ["old.model", "old.vocab"]


def test_a_row_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("spfast._training._MAX_ROW_SIZE", 20)
    (tmp_path / "rows.jsonl").write_text('{"text": "short"}\n{"text": "a longer row"}\n')
    with pytest.raises(spfast.LimitError, match=r"rows\.jsonl: line 2"):
        spfast.train(tmp_path / "rows.jsonl", jsonl="text", **SMALL)


def test_every_kind_of_input_gives_one_model(tmp_path):
    first, second, rows = tmp_path / "first.txt", tmp_path / "second.txt", tmp_path / "rows.jsonl"
    first.write_bytes(("\ufeff" + "\r\n".join(LINES[:300])).encode())
    second.write_text("\n".join(LINES[300:]) + "\n", "utf-8")
    rows.write_text("".join(json.dumps({"text": "\n".join(LINES[at::7])}) + "\n\n" for at in range(7)))
    sources = [[first, second], [str(first), str(second)], tmp_path.glob("*.txt"), ["\n".join(LINES)]]
    models = {spfast.train(source, **SMALL).to_model() for source in [*sources, map(str.encode, LINES)]}
    assert (
        models == {spfast.train(str(rows), jsonl="text", **SMALL).to_model()} == {our_model(LINES, **SMALL)}
    )
    with pytest.raises(spfast.NotFoundError, match="typo"):
        spfast.train([str(first), "typo.txt"], **SMALL)
    with pytest.raises(spfast.InvalidError, match=r"rows\.jsonl: line 1"):
        spfast.train(rows, jsonl="body", **SMALL)
    rows.write_text(json.dumps({"text": "a\ud800"}))
    with pytest.raises(spfast.InvalidError, match="line 1 has half of a surrogate pair"):
        spfast.train(rows, jsonl="text", **SMALL)
    with pytest.warns(spfast.SpfastWarning, match=r"skipped \(2\); raise max_sentence_length"):
        spfast.train([*LINES, "x" * 4193, "y" * 9000], **SMALL)


def test_an_interrupt_ends_training_in_python(tmp_path):
    script = """if True:
        import itertools, spfast
        def texts():
            print(flush=True)
            yield from itertools.repeat("endless text")
        spfast.train(texts(), model_prefix="out")"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    restore = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, **pipes, **restore) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]
    assert os.listdir(tmp_path) == []


# The stand-in


@pytest.mark.parametrize("extra", ["", "--vocabulary_output_piece_score=false --model_type=CHAR"])
def test_the_flag_string_writes_sentencepieces_files(extra, tmp_path):
    (tmp_path / "a.txt").write_bytes(("\ufeff" + "\r\n".join(LINES[:300])).encode())
    (tmp_path / "b.txt").write_text("\n".join(LINES[300:]), "utf-8")
    flags = f"--input={tmp_path}/a.txt,{tmp_path}/b.txt --vocab_size=400 --normalization_rule_name=identity"
    flags += ' --split_digits --user_defined_symbols=<x>,"a,""b" --minloglevel=2 --model_type=bpe'
    for name, module in (("ours", stand_in), ("theirs", sentencepiece)):
        (tmp_path / f"{name}.model").write_text("it is replaced")
        module.SentencePieceTrainer.Train(f"{extra} {flags} --model_prefix={tmp_path / name}".strip())
    assert (tmp_path / "ours.vocab").read_bytes() == (tmp_path / "theirs.vocab").read_bytes()
    assert pieces_of((tmp_path / "ours.model").read_bytes()) == pieces_of(
        (tmp_path / "theirs.model").read_bytes()
    )


def test_an_iterator_a_writer_and_a_normalizer():
    texts = [f"{first}\n{second}\r\n" for first, second in zip(LINES[::2], LINES[1::2])]
    models = []
    for module in (stand_in, sentencepiece):
        writer = io.BytesIO()
        normalizer = module.SentencePieceNormalizer(norm_map=[("a", "A")], add_dummy_prefix=False)
        flags = {"model_type": "bpe", "vocab_size": 300, "control_symbols": ["<a>", "<b>"], "minloglevel": 2}
        module.SentencePieceTrainer.train(
            sentence_iterator=iter(texts), model_writer=writer, normalizer=normalizer, **flags
        )
        models.append(writer.getvalue())
    assert pieces_of(models[0]) == pieces_of(models[1])
    assert processor(models[0]).encode(texts) == processor(models[1]).encode(texts)


@pytest.mark.parametrize(
    "flags",
    [
        {"vocab_size": 90_000},
        {"vocab_size": 10},
        {"vocab_size": "many"},
        {"no_such_flag": 1},
        {"input": "absent.txt"},
        {"input": ""},
        {"model_prefix": ""},
        {"model_prefix": "absent/model"},
        {"model_type": "other"},
        {"character_coverage": 0.5},
        {"normalization_rule_name": "absent"},
        {"normalization_rule_tsv": "absent.tsv"},
    ],
    ids=str,
)
def test_the_stand_in_raises_sentencepieces_exceptions(flags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("\n".join(LINES), "utf-8")
    flags = {"input": "a.txt", "model_prefix": "m", "model_type": "bpe", "minloglevel": 2, **SMALL, **flags}
    with pytest.raises((RuntimeError, ValueError, OSError)) as theirs:
        sentencepiece.SentencePieceTrainer.train(**flags)
    with pytest.raises(theirs.type):
        stand_in.SentencePieceTrainer.train(**flags)
