"""Our own tokenizer.json, once it is edited or has lost its block, gives what `tokenizers` gives."""

import functools
import itertools
import json
import random
import warnings

import published_oracle as oracle
import pytest
import sentencepiece
import tiny_files as tiny
import tokenizers
from arrays import arrays_of, from_arrays
from conftest import FIXTURE_MODELS, FIXTURES
from hard_inputs import hard_texts
from test_published import check_ids, has_long_graphemes, load

import spfast

pytestmark = pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")

# One for each set of text steps, and for each way to move the ids.
FAMILIES = [
    *("albert", "camembert", "chatglm3", "code-llama", "deberta-v2", "fnet", "gpt-sw3", "mbart", "pegasus"),
    *("seamless-m4t", "siglip", "t5", "xlm-roberta", "xlnet"),
]


def written(tmp_path, model, style="exact", **options):
    """The lone file, and the one in a folder if that is another."""
    tok = spfast.Tokenizer.from_file(model, **options)
    tok.save(tmp_path / "folder", force=True, style=style)
    texts = [tok.to_json(style=style), (tmp_path / "folder/tokenizer.json").read_text(encoding="utf-8")]
    return [json.loads(text) for text in dict.fromkeys(texts)]


def without_block(file):
    steps = [step for step in file["decoder"]["decoders"] if "digests" not in step.get("content", "")]
    return {**file, "decoder": tiny.step("Sequence", decoders=steps)}


def names_of(file):
    vocab = file["model"]["vocab"]
    return list(vocab) if isinstance(vocab, dict) else [name for name, _ in vocab]


def inputs_for(file, count):
    """Without what docs/sources.md lists as a difference."""
    texts = hard_texts([name for name in names_of(file) if "\ufdef" not in name], count)
    normalizers = json.dumps(file["normalizer"], ensure_ascii=False)
    if "Precompiled" in normalizers and "\ufdd0" not in normalizers:
        texts = [text for text in texts if not has_long_graphemes(text) and "ae" not in text]
    return [text for text in texts if "<0x" not in text]


def check_files(python_with, files, inputs_of):
    jobs = [(json.dumps(file), inputs_of(file)) for file in files]
    for job, expected in zip(jobs, oracle.ids_in(python_with("tokenizers023"), jobs), strict=True):
        check_ids(*job, expected)


def first_as_released(file):
    """The steps that release 0.1 wrote for the prefix mode `first`."""
    marker = {**tiny.metaspace("first", False), "replacement": "\ufdec"}
    pattern = {"Regex": "\\A(?:\ufdec\ufded?|\ufded|▁)"}
    split = tiny.step("Split", pattern=pattern, behavior="Removed", invert=False)
    steps = tiny.published(
        file["model"], [tiny.step("Prepend", prepend="▁"), tiny.replace(" ", "▁")], [marker, split]
    )
    return {**without_block(file), "normalizer": steps["normalizer"], "pre_tokenizer": steps["pre_tokenizer"]}


@functools.cache
def released_with_regexes():
    return json.loads((FIXTURES / "version1/unigram_suffix.json").read_bytes())


def every_kind_of_file(tmp_path):
    for model, mode in itertools.product(FIXTURE_MODELS, ["every", "first", "never"]):
        yield from written(tmp_path, model, prefix_space=mode)
    # In the standard style, the user-defined pieces of these two make `tokenizers` panic.
    for model in sorted(set(FIXTURE_MODELS) - {FIXTURES / "bpe_user.model", FIXTURES / "char.model"}):
        yield from written(tmp_path, model, "standard")
    for family, name in itertools.product(FAMILIES, ["unigram_nfkc", "bpe_bytes"]):
        yield from written(tmp_path, FIXTURES / f"{name}.model", family=family)
    yield first_as_released(*written(tmp_path, FIXTURES / "bpe_bytes.model", prefix_space="never"))
    for path in sorted(FIXTURES.glob("version1/*.json")):
        yield json.loads(path.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return list(every_kind_of_file(tmp_path_factory.mktemp("written")))


def test_a_file_without_its_block(files, python_with):
    check_files(python_with, map(without_block, files), lambda file: inputs_for(file, 20))


def test_a_file_without_its_block_decodes_as_in_tokenizers(files):
    for file in files:
        text = json.dumps(without_block(file))
        tok, theirs = load(text), oracle.load(text)
        for ids in tok.encode_batch(["  The  text\x85of 日本 ", "a<unk>b</s> c"], parse_special=True):
            assert tok.decode(ids) == theirs.decode(ids)


def test_a_file_that_tokenizers_saved_in_its_newer_format(files):
    texts = ["", " a  b ", "The text, ``of'' 1,000\ncafé</s> Ａ<unk>"]
    for file in files:
        kept, bare = (
            tokenizers.Tokenizer.from_str(json.dumps(f)).to_str() for f in (file, without_block(file))
        )
        check_ids(bare, texts, oracle.ids_of(bare, texts))
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            if "digests" in kept:
                assert load(kept)(texts) == load(file)(texts)


@pytest.mark.parametrize("name", ["unigram_nfkc", "unigram_folded", "bpe_bytes"])
def test_a_piece_appended_to_the_vocabulary(name, tmp_path, python_with):
    files = written(tmp_path, FIXTURES / f"{name}.model")
    for model in (file["model"] for file in files):
        if model["type"] == "Unigram":
            model["vocab"].append(["ww", -5.0])
        else:
            model["vocab"]["ww"] = len(model["vocab"])
            model["merges"].insert(0, "w w")
    check_files(python_with, files, lambda file: [*inputs_for(file, 20), "awwww b"])
    with pytest.warns(spfast.SpfastWarning, match="was changed after spfast wrote it"):
        assert names_of(files[0]).index("ww") in load(files[0]).encode("awwww b")


def with_random_tokens(file, rng, chance):
    """Each flag is set with that chance."""
    names = names_of(file)
    free = itertools.count(len(names))
    tokens = []
    for text in ["<new>", *rng.sample(["COVID", "{", "ｎew word", "▁x", "e", "\n", "  ", "\t"], 2)]:
        flags = {flag: rng.random() < chance for flag in ("single_word", "lstrip", "rstrip", "normalized")}
        # `tokenizers` panics if a token is normalized to nothing, or if a neighbour has stripped all of it.
        flags["normalized"] &= any(map(str.isalpha, text))
        flags["lstrip"] &= not text.isspace()
        number = names.index(text) if text in names else next(free)
        tokens.append(tiny.added(text, number, special=rng.random() < 0.25, **flags))
    if chance > 0:
        tokens[0][rng.choice(["single_word", "lstrip", "rstrip", "normalized"])] = True
    return {**file, "added_tokens": file["added_tokens"] + tokens}


def texts_round_new_tokens(file):
    rng = random.Random(len(names_of(file)))
    parts = [token["content"] for token in file["added_tokens"][-3:]]
    parts += [" ", " ", "a", "The", ".", "_", "covid", "new word", "\n", "\u3000", "\x1c"]
    return ["".join(rng.choices(parts, k=rng.randint(1, 6))) for _ in range(40)]


def test_added_tokens_with_any_flags(files, python_with):
    rng = random.Random(0)
    edited = [with_random_tokens(file, rng, 0.3) for file in files if file != released_with_regexes()]
    check_files(python_with, edited, texts_round_new_tokens)


def test_added_tokens_without_flags(tmp_path, python_with):
    """These leave the block in force, so the files are of models that convert exactly."""
    rng, files = random.Random(0), []
    for name, family in itertools.product(["unigram_nfkc", "bpe_bytes"], [None, "llama", "t5", "albert"]):
        for mode in ("every", "first"):
            files += written(tmp_path, FIXTURES / f"{name}.model", family=family, prefix_space=mode)
    check_files(python_with, [with_random_tokens(file, rng, 0) for file in files * 2], texts_round_new_tokens)


def with_tokens(file, texts, **flags):
    first = max(len(names_of(file)), *(token["id"] + 1 for token in file["added_tokens"]))
    tokens = [tiny.added(text, number, **flags) for number, text in enumerate(texts, first)]
    return {**file, "added_tokens": file["added_tokens"] + tokens}


def keeps_block(tok):
    """The steps of a file give no single normalized text."""
    try:
        return tok.normalize("a") != ""
    except spfast.UnsupportedError:
        return False


@pytest.mark.parametrize(
    ("token", "is_kept"),
    [
        ("<new>", True),
        ("COVID", True),
        ("{\n", True),
        ("a b", False),
        ("▁x9", False),
        ("a<", False),
        ("<s>!", False),
    ],
)
def test_a_normalized_token_keeps_the_block_where_nothing_is_normalized(token, is_kept, tmp_path):
    (file,) = written(tmp_path, FIXTURES / "bpe_bytes.model", prefix_space="never")
    file = with_tokens(file, [token], normalized=True)
    texts = [*texts_round_new_tokens(file), "a<s>!", "a▁b x9"]
    check_ids(json.dumps(file), texts, oracle.ids_of(json.dumps(file), texts))
    assert keeps_block(load(file)) == is_kept


@pytest.mark.parametrize("family", ["albert", "code-llama", "gpt-sw3", "siglip"])
def test_a_new_special_token_keeps_the_steps_of_the_family(family):
    original = spfast.Tokenizer.from_file(FIXTURES / "unigram_nfkc.model", family=family)
    file = with_tokens(json.loads(original.to_json()), ["[NEW]"], special=True)
    texts = ["[NEW]", "The[NEW]text", " a [NEW] b [NEW]"]
    check_ids(json.dumps(file), texts, oracle.ids_of(json.dumps(file), texts))
    assert keeps_block(load(file))


@pytest.mark.parametrize("other_flags", [{}, {"single_word": True}])
def test_a_file_of_the_first_release_matches_a_normalized_token_as_spelled(other_flags):
    """Under its steps `tokenizers` misses the brace inside a word, and panics on the line feed."""
    file = with_tokens(released_with_regexes(), ["COVID"], **other_flags)
    marked, unmarked = (with_tokens(file, ["{", "\n"], normalized=flag) for flag in (True, False))
    texts = ["f(x){y}", "a\nb c", "about COVID"]
    with pytest.warns(spfast.SpfastWarning, match="is matched as it is spelled"):
        assert load(marked).encode_batch(texts) == oracle.ids_of(json.dumps(unmarked), texts)


@pytest.mark.parametrize("family", [None, "xlm-roberta"])
def test_an_edited_file_still_gives_arrays(fixture_model, family):
    original = spfast.Tokenizer.from_file(fixture_model, family=family)
    file = json.loads(original.to_json())
    edited = load(with_tokens(file, ["<new>"], lstrip=True))
    assert not keeps_block(edited)
    again = from_arrays(arrays_of(edited))
    texts = hard_texts(names_of(file), 50)
    assert again.encode_batch(texts) == from_arrays(arrays_of(original)).encode_batch(texts)
    assert again.encode(" <new>") == [original.vocab_size]


def test_a_single_word_token_before_punctuation(data):
    file = json.loads(spfast.Tokenizer.from_file(data / "models/t5.model").to_json())
    file["added_tokens"].append(tiny.added("COVID", 32000, single_word=True))
    texts = ["about COVID.", "aboutCOVID", "(COVID)"]
    assert load(file).encode_batch(texts) == oracle.ids_of(json.dumps(file), texts)
    assert 32000 in load(file).encode(texts[0])


def test_an_added_token_costs_no_setting_and_no_warning():
    original = spfast.Tokenizer.from_file(FIXTURES / "bpe_bytes.model", family="xlnet")
    file = json.loads(original.to_json())
    file["added_tokens"].append(tiny.added("<new>", original.vocab_size, normalized=True))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        edited = load(file)
    assert edited(["a", "the text"], padding=True) == original(["a", "the text"], padding=True)
    assert edited.encode("a <new>")[-1] == original.vocab_size


def model_of_shortest_strings(letters, count):
    strings = ("".join(s) for size in itertools.count(1) for s in itertools.product(letters, repeat=size))
    pieces = [(text, -rank, tiny.NORMAL) for rank, text in enumerate(itertools.islice(strings, count))]
    return tiny.model([*tiny.CONTROLS, ("▁", 0, tiny.NORMAL), *pieces], tiny.BPE)


def test_a_model_with_millions_of_merges():
    model = model_of_shortest_strings("ACGT", 400_000)
    text = "".join(random.Random(0).choices("ACGT", k=2000))
    written = spfast.Tokenizer.from_bytes(model).to_json()
    assert written.count("\n") > 400_000 + (1 << 21)
    assert load(written).encode(text) == sentencepiece.SentencePieceProcessor(model_proto=model).encode(text)


def test_a_file_with_more_merges_than_can_be_loaded_gets_a_warning():
    tok = spfast.Tokenizer.from_bytes(model_of_shortest_strings("ab", 290_000))
    assert any("limit of 4194304 merges" in warning for warning in tok.describe()["conversion_warnings"])
