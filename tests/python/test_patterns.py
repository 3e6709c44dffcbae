"""The regular expressions of a tokenizer.json match what they match in `tokenizers`, in linear time."""

import json
import random
import re

import published_oracle as oracle
import pytest
import tiny_files as tiny

import spfast

CHARACTERS = "aabbc12 \n,.é日\u0301\u00a0😀"
SETS = ["a", "b", " ", "é", r"\n", r"\x61", r"\u00e9", r"\x{65E5}", r"\.", r"\ ", ".", r"\s", r"\S", r"\d"]
SETS += ["[a-c]", "[^a ]", r"[\s\S]", "[é-日1]", "[-,.]", "[b-]", r"\p{L}", r"[\p{Mn}\p{So}2]", r"[^\p{P}\s]"]
COUNTS = ["", "", "", "?", "*", "+", "{2}", "{2,}", "{0,2}"]
BEHAVIORS = ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]


def random_part(rng, depth):
    kind = rng.randrange(12 if depth < 2 else 8)
    if kind < 6:
        return rng.choice(SETS) + rng.choice(COUNTS)
    if kind == 6:
        return rng.choice(["^", "$", r"\A", r"\z"])
    if kind == 7:
        return rng.choice(["(?<=", "(?<!"]) + "".join(rng.choices(SETS, k=rng.randint(1, 2))) + ")"
    if kind == 8:
        return rng.choice(["(?=", "(?!"]) + random_pattern(rng, depth + 1) + ")"
    if kind == 9:
        return "(?:" + "|".join("".join(rng.choices("ab é", k=rng.randint(1, 3))) for _ in range(9)) + ")"
    # A group that repeats has to take some text.
    return f"({rng.choice(SETS)}{random_pattern(rng, depth + 1)}){rng.choice(['', '?', '*', '+'])}".replace(
        "|", "|b"
    )


def random_pattern(rng, depth=0):
    count = rng.choice([1, 1, 2, 3])
    return "|".join("".join(random_part(rng, depth) for _ in range(rng.randint(1, 3))) for _ in range(count))


def file_with(regex, behavior=None):
    """Byte fallback shows every character of the result, and the merges show where it was split."""
    model, marks = tiny.bpe_model(), tiny.replace(" ", "▁")
    if not behavior:
        return json.dumps(tiny.published(model, [tiny.replace(regex, "<h>", "Regex"), marks]))
    split = tiny.step("Split", pattern={"Regex": regex}, behavior=behavior, invert=False)
    return json.dumps(tiny.published(model, [], [split, tiny.metaspace()]))


def random_texts(rng):
    return ["".join(rng.choices(CHARACTERS, k=rng.randint(1, 12))) for _ in range(20)]


def ids_of(file, texts):
    return spfast.Tokenizer.from_bytes(file.encode()).encode_batch(texts)


def test_random_splits_and_replacements_in_the_syntax_of_oniguruma(python_with):
    rng = random.Random(0)
    patterns = [random_pattern(rng) for _ in range(400)]
    jobs = [
        (file_with(pattern, rng.choice([*BEHAVIORS, None, None])), random_texts(rng)) for pattern in patterns
    ]
    for pattern, job, expected in zip(patterns, jobs, oracle.ids_in(python_with("tokenizers023"), jobs)):
        assert ids_of(*job) == expected, pattern


def test_random_replacements_in_the_syntax_of_fancy_regex():
    rng = random.Random(1)
    for _ in range(200):
        pattern, texts = random_pattern(rng), random_texts(rng)
        file = file_with({"pattern": pattern, "syntax": "fancy_regex"})
        assert ids_of(file, texts) == oracle.ids_of(file, texts), pattern


def test_thousands_of_escaped_pieces_match_in_their_order(python_with):
    pieces = [
        *(f"<unused{n}>" for n in range(6000)),
        "a",
        "ab",
        "b c",
        "\n\t",
        "#&~-",
        "[]{}()^$|?*+\\.",
        "b",
    ]
    job = (
        file_with("|".join(map(re.escape, pieces)), "Isolated"),
        ["ab cab<unused599><unused6000>", *pieces[-7:]],
    )
    assert [ids_of(*job)] == oracle.ids_in(python_with("tokenizers023"), [job])


REFUSED = r"\w \b \< \xE9 \p{Han} a+? a++ (a*)+ (ab){2} (?i)a (a)\1 (?<=a+)b a{3,2}"
REFUSED += " a{256} [a[b]] [a&&b] [b-a] [a (a a)"


@pytest.mark.parametrize("pattern", [*REFUSED.split(), "\\", "", "(" * 33 + ")" * 33, "a+" * 33])
def test_other_patterns_are_refused_by_name(pattern):
    with pytest.raises(spfast.UnsupportedError, match=r"Replace: the pattern .* is not supported, at"):
        ids_of(file_with(pattern), [])


@pytest.mark.parametrize(("pattern", "unit"), [(r" +\z", " "), (r">>[^\n]+<<", ">"), (r"\s*[\r\n]+", " ")])
def test_a_long_run_is_read_once(pattern, unit):
    """Reading it again from each place would exceed the search's budget."""
    texts = [unit * 100_000 + "a"]
    assert ids_of(file_with(pattern), texts) == oracle.ids_of(file_with("never"), texts)


def test_a_group_repeats_through_a_long_text():
    assert ids_of(file_with("(?:a|bc)*,"), ["abc" * 50_000 + ","]) == oracle.ids_of(file_with(","), [","])


def test_a_search_gives_up_before_it_takes_exponential_time():
    with pytest.raises(spfast.UnsupportedError, match="backtracks too much"):
        ids_of(file_with("(?:a|[ab])" * 40 + "c"), ["a" * 50])


def test_steps_with_markers_cannot_grow_a_text_without_bound():
    steps = [tiny.replace("z", "\ufdd0zz")] * 40
    with pytest.raises(spfast.UnsupportedError, match="grows it too much"):
        ids_of(json.dumps(tiny.published(tiny.bpe_model(), steps, [tiny.metaspace()])), ["z"])
