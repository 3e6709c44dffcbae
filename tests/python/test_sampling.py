"""Sampling, dropout and n-best lists, against exact probabilities and sentencepiece."""

import itertools
import json
import math
import os
import random
from collections import Counter, defaultdict

import pytest
import sentencepiece
from cli_support import failure, output
from conftest import FIXTURES
from exact_sampling import Model, Piece, fits, schema, weighed

import spfast

pytestmark = pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")

UNIGRAMS = sorted(FIXTURES.glob("unigram*.model"))
BPES = sorted(FIXTURES.glob("bpe*.model"))
UNIGRAM, BPE = FIXTURES / "unigram_nfkc.model", FIXTURES / "bpe_bytes.model"
SHORT = "the model🦙🦙(x)Ａ! it"
SENTENCE = "hello world, that was the text of a model piece with 日本語 in it"
DRAWS = 20_000


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def load(path, **options):
    return spfast.Tokenizer.from_file(path, **options)


def random_texts(model, count, length):
    rng = random.Random(1)
    parts = [*rng.choices(sorted(model.normal), k=150), *model.user, " ", "🦙", "é", "..."]
    return ["".join(rng.choices(parts, k=rng.randrange(length))).replace("▁", " ") for _ in range(count)]


@each(UNIGRAMS + BPES)
def test_draws_have_the_exact_probabilities_as_sentencepieces_do(path):
    model, tokenizer = Model(path), load(path)
    chances = model.chances(SHORT, 0.2)
    assert fits(tokenizer.sample_batch([SHORT] * DRAWS, 0.2, seed=1), chances)
    assert not fits(tokenizer.sample_batch([SHORT] * DRAWS, 0.27, seed=1), chances)
    # sentencepiece splits an unused piece where it last saw it made, perhaps in another word.
    if not (model.is_bpe and model.unused):
        theirs = model.reference.encode([SHORT] * DRAWS, enable_sampling=True, alpha=0.2, num_threads=1)
        assert fits(theirs, chances)


@pytest.mark.parametrize(
    ("path", "alpha", "nbest_size"),
    [
        (UNIGRAM, 0, -1),
        (UNIGRAM, 0.6, -1),
        (UNIGRAM, 0.1, 5),
        (UNIGRAM, 0, 3),
        (BPE, 0.03, -1),
        (BPE, 0.8, 64),
    ],
)
def test_other_settings_and_successive_seeds(path, alpha, nbest_size):
    tokenizer, text = load(path), "that was hello"
    draws = [tokenizer.sample(text, alpha, nbest_size, seed) for seed in range(DRAWS)]
    assert fits(draws, Model(path).chances(text, alpha, nbest_size))


@pytest.mark.parametrize(("name", "text"), [("t5", "unbelievable 2024"), ("llama2", "tokenizers 日本")])
def test_real_models_have_the_exact_probabilities(data, name, text):
    path = data / f"models/{name}.model"
    assert fits(load(path).sample_batch([text] * DRAWS, seed=1), Model(path).chances(text, 0.1))


@each([UNIGRAM, BPE])
@pytest.mark.parametrize("unit", [SENTENCE + " ", "hellothatwasmodel"], ids=["words", "one word"])
def test_a_long_text_is_sampled_to_its_end_as_sentencepiece_samples_a_short_one(path, unit):
    tokenizer, reference = load(path), Model(path).reference
    ids = tokenizer.sample(unit * 10_000, 0.2, seed=1)
    assert reference.decode(ids) == reference.decode(reference.encode(unit * 10_000))
    theirs = reference.encode([unit * 50] * 200, enable_sampling=True, alpha=0.2, num_threads=1)
    ours, theirs = Counter(ids), Counter(itertools.chain(*theirs))
    for piece, count in theirs.most_common(20):
        assert abs(ours[piece] - count) < 8 * math.sqrt(count) + 200  # 200 texts have a start and an end


def test_the_extremes_of_alpha():
    unigram, bpe = load(UNIGRAM), load(BPE)
    best = Model(UNIGRAM).reference.encode(SENTENCE)
    assert unigram.sample(SENTENCE, 1e4) == unigram.sample(SENTENCE, 1e300) == best
    assert unigram.sample(SENTENCE, 1e300, 8) == unigram.sample(SENTENCE, 0, 1) == best
    model = Model(BPE)
    assert bpe.sample(SENTENCE, 0) == bpe.sample(SENTENCE, 1e-300) == model.reference.encode(SENTENCE)
    characters = list(model.ids(model.reference.normalize(SENTENCE)))
    assert bpe.sample(SENTENCE, 1) == bpe.sample(SENTENCE, 7) == characters


def assert_same_list(ours, theirs):
    """Paths may change places, or fall off the end, only among equal scores."""
    assert [score for _, score in ours] == pytest.approx([score for _, score in theirs], rel=3e-6, abs=1e-5)
    unmatched = defaultdict(list)  # fused unknown characters give several paths the same ids
    for ids, score in reversed(theirs):
        unmatched[tuple(ids)].append(score)
    for ids, score in ours:
        scores = unmatched[tuple(ids)]
        assert score == pytest.approx(scores.pop() if scores else theirs[-1][1], rel=3e-6, abs=1e-5)


def their_nbest(reference, text, n):
    found = reference.nbest_encode_as_proto(text, nbest_size=n).nbests
    return [([piece.id for piece in path.pieces], path.score) for path in found]


def test_nbest_is_sentencepieces(any_model):
    model = Model(any_model)
    tokenizer = load(any_model)
    if not model.is_unigram:
        with pytest.raises(
            spfast.UnsupportedError, match="needs a Unigram model" if model.is_bpe else "only one way"
        ):
            tokenizer.nbest(SENTENCE, 2)
        return
    for text, n in zip(["", *random_texts(model, 60, 12)], itertools.cycle([2, 8, 64, 5, 512]), strict=False):
        ours, theirs = tokenizer.nbest(text, n), their_nbest(model.reference, text, n)
        assert [ids for ids, _ in ours] == [ids for ids, _ in theirs], (text, n)
        assert_same_list(ours, theirs)


@pytest.mark.parametrize("n", [3, 40, 512])
def test_sentencepiece_decides_which_equal_paths_are_listed_and_drawn(n):
    tokenizer, text = load(UNIGRAM), "that was hello " * 6
    expected = Model(UNIGRAM).reference.nbest_encode(text, nbest_size=n)
    assert [ids for ids, _ in tokenizer.nbest(text, n)] == expected
    assert set(map(tuple, tokenizer.sample_batch([text] * 100, 0, n, seed=1))) <= set(map(tuple, expected))


def test_a_list_of_one_is_plain_encoding():
    """That counts the bytes of a user-defined piece, and a longer list its characters."""
    proto = schema.ModelProto.FromString(UNIGRAM.read_bytes())
    proto.pieces.add(piece="🐪🐪", type=Piece.USER_DEFINED)
    proto.pieces.add(piece="🐪", score=0.2)
    data = proto.SerializeToString()
    reference = sentencepiece.SentencePieceProcessor(model_proto=data)
    assert reference.nbest_encode("🐪🐪", nbest_size=2)[0] != reference.encode("🐪🐪")
    assert spfast.Tokenizer.from_bytes(data).nbest("🐪🐪", 1)[0][0] == reference.encode("🐪🐪")


@each(UNIGRAMS)
def test_nbest_lists_all_paths_if_there_are_few(path):
    paths = Model(path).paths("that (x) it")
    assert 1 < len(paths) < 512
    assert_same_list(load(path).nbest("that (x) it", 512), paths)
    assert_same_list(load(path).nbest("that (x) it", 1), paths[:1])


def test_nbest_of_a_long_text_is_exact():
    tokenizer, paths = load(UNIGRAM), Model(UNIGRAM).paths("that hello")
    filler = " 🦙" * 30_000 + " "  # which has one path
    found = tokenizer.nbest("that" + filler + "hello", 8)
    assert [score - found[0][1] for _, score in found] == pytest.approx(
        [s - paths[0][1] for _, s in paths[:8]]
    )
    assert len({tuple(ids) for ids, _ in found}) == 8
    with pytest.raises(spfast.LimitError, match="up to 16 MiB"):
        tokenizer.nbest("🦙" * (4 << 20) + " a", 2)
    with pytest.raises(spfast.LimitError, match="ask for fewer"):
        tokenizer.nbest("a" * (3 << 20), 512)


def test_a_family_adds_its_tokens_and_the_best_are_ranked_across_them():
    tokenizer, model = load(UNIGRAM, family="t5", prefix_space="every"), Model(UNIGRAM)
    token, end = tokenizer.token_to_id("<extra_id_0>"), model.reference.eos_id()
    pairs = itertools.product(model.paths("that"), model.paths("hello"))
    paths = sorted((((*a, token, *b, end), x + y) for (a, x), (b, y) in pairs), key=lambda path: -path[1])
    text, flags = "that<extra_id_0>hello", {"add_special_tokens": True, "parse_special": True}
    assert_same_list(tokenizer.nbest(text, 6, **flags), paths[:6])
    assert fits(tokenizer.sample_batch([text] * DRAWS, seed=1, **flags), weighed(paths, 0.1))
    assert fits(tokenizer.sample_batch([text] * DRAWS, 0.1, 6, seed=1, **flags), weighed(paths[:6], 0.1))


@each([UNIGRAM, BPE])
def test_another_converters_file(path):
    import tokenizers

    theirs = tokenizers.Tokenizer.from_str(load(path).to_json(style="standard"))
    tokenizer = spfast.Tokenizer.from_bytes(theirs.to_str().encode())
    draws = tokenizer.sample_batch(["that was hello"] * DRAWS, seed=1)
    assert fits(draws, Model(path).chances("that was hello", 0.1))


@each([FIXTURES / "unigram_bytes.model", BPE])
def test_a_model_without_an_unknown_piece(path):
    model, proto = Model(path), schema.ModelProto.FromString(path.read_bytes())
    proto.pieces[model.reference.unk_id()].type = Piece.CONTROL
    tokenizer = spfast.Tokenizer.from_bytes(proto.SerializeToString())
    assert fits(tokenizer.sample_batch([SHORT] * DRAWS, seed=1), model.chances(SHORT, 0.1))


@pytest.mark.parametrize(
    ("path", "nbest_size"), [(UNIGRAM, -1), (UNIGRAM, 8), (FIXTURES / "bpe_user.model", -1)]
)
def test_unknown_text_is_looked_up_in_the_division_that_was_drawn(path, nbest_size, tmp_path):
    words = ["</s>", "<unk>", "<pad>", "🦙", "🐪", *Model(path).normal]
    (tmp_path / "vocab.json").write_text(json.dumps({word: id for id, word in enumerate(words)}))
    (tmp_path / "source.spm").write_bytes(path.read_bytes())
    tokenizer, text = load(tmp_path, family="marian"), "that was 🦙 hello 🐪"
    draws = tokenizer.sample_batch([f"{text}</s>{text}"] * 200, 0.3, nbest_size, seed=1, parse_special=True)
    assert len(set(map(tuple, draws))) > 4
    spelled = "▁" + text.replace(" ", "▁")
    assert {"".join(words[id] for id in ids) for ids in draws} == {f"{spelled}</s>{spelled}"}


@each([UNIGRAM, BPE])
def test_plain_text_gives_no_special_token(path):
    plain = load(path)
    text = "that was the text of a model"
    drawn = {id for ids in plain.sample_batch([text] * 200, 0.3, seed=1) for id in ids}
    # A piece that the best path does not have.
    special = min(id for id in drawn - set(plain.encode(text)) if len(plain.id_to_token(id)) > 1)
    draws = load(path, special_tokens=[plain.id_to_token(special)]).sample_batch([text] * 200, 0.3, seed=1)
    assert not any(special in ids for ids in draws)
    assert set(plain.decode_batch(draws)) == {text}


def test_every_folder_and_file_keeps_the_text(data):
    text = "Unbelievable 1,000, 🦙 tokenizers</s> again"
    for source in [*data.glob("folders/*"), *data.glob("published/*.json")]:
        tokenizer = load(source)
        draws = tokenizer.sample_batch([text] * 20, seed=1, add_special_tokens=True, parse_special=True)
        assert len(set(map(tuple, draws))) > 1, source
        assert set(map(tokenizer.decode, draws)) == {tokenizer.decode(tokenizer.encode(text, True, True))}, (
            source
        )


@pytest.mark.parametrize(("path", "nbest_size"), [(UNIGRAM, -1), (UNIGRAM, 4), (BPE, -1)])
def test_a_seed_decides_whatever_the_threads_rounds_and_cache(path, nbest_size):
    tokenizer, texts = load(path), random_texts(Model(path), 3000, 40)
    texts += ["a"] * 70_000 + texts[:100]  # on one thread these come in a second round
    expected = tokenizer.sample_batch(texts, 0.1, nbest_size, seed=5, threads=1)
    assert expected[0] == tokenizer.sample(texts[0], 0.1, nbest_size, seed=5)
    assert expected != tokenizer.sample_batch(texts, 0.1, nbest_size, seed=6)
    tokenizer.sample_batch(texts, 0.7, nbest_size)
    for other in tokenizer, load(path, cache_bytes=0), load(path, cache_bytes=20_000):
        assert other.sample_batch(texts, 0.1, nbest_size, seed=5, threads=3) == expected


@each([UNIGRAM, BPE])
def test_calls_without_a_seed_differ_after_a_fork_too(path):
    tokenizer, text = load(path), SENTENCE * 10
    assert len({tuple(tokenizer.sample(text)) for _ in range(20)}) == 20
    reading, writing = os.pipe()
    for _ in range(3):
        if (child := os.fork()) == 0:
            os.write(writing, b"%d " % hash(tuple(tokenizer.sample(text))))
            os._exit(0)
        os.waitpid(child, 0)
    assert len(set(os.read(reading, 1000).split())) == 3
    os.close(reading)
    os.close(writing)


@pytest.mark.parametrize("name", ["word", "char"])
def test_a_model_with_one_way_refuses(name):
    with pytest.raises(spfast.UnsupportedError, match=f"a {name} model divides a text in only one way"):
        load(FIXTURES / f"{name}.model").sample("")


@pytest.mark.parametrize(
    "options",
    [
        {"alpha": -1},
        {"alpha": math.nan},
        {"alpha": math.inf},
        {"nbest_size": 0},
        {"nbest_size": 513},
        {"seed": -1},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(spfast.InvalidError, match=next(iter(options))):
        load(UNIGRAM).sample("text", **options)


@pytest.mark.parametrize("n", [-1, 0, 513])
def test_a_bad_count_is_refused(n):
    with pytest.raises(spfast.InvalidError, match="n must be from 1 to 512"):
        load(UNIGRAM).nbest("text", n)


@each([UNIGRAM, BPE])
def test_pieces_and_offsets_are_sentencepieces_for_the_same_division(path):
    tokenizer, reference, text = load(path), Model(path).reference, " é  Ａ🦙🦙 the"
    theirs = {}
    for found in reference.encode([text] * 3000, return_type="proto", enable_sampling=True, alpha=0.3):
        spans = [(piece.begin, piece.end) for piece in found.pieces]
        theirs[tuple(piece.id for piece in found.pieces)] = [piece.piece for piece in found.pieces], spans
    for seed in range(20):
        ids, spans = tokenizer.sample_with_offsets(text.encode(), 0.3, seed=seed)
        assert ids == tokenizer.sample(text, 0.3, seed=seed)
        assert (tokenizer.sample_pieces(text, 0.3, seed=seed), spans) == theirs[tuple(ids)]
        covered = [text[begin:end] for begin, end in tokenizer.sample_with_offsets(text, 0.3, seed=seed)[1]]
        assert covered == [text.encode()[begin:end].decode() for begin, end in spans]


def id_rows(printed):
    return [list(map(int, line.split())) for line in printed.splitlines()]


@pytest.mark.parametrize(("path", "nbest_size"), [(UNIGRAM, -1), (UNIGRAM, 4), (BPE, -1)])
def test_the_command_draws_as_a_batch_does(path, nbest_size, tmp_path):
    # Several batches, and a line that would otherwise be encoded in parts.
    texts = [*[SENTENCE] * 3000, "", "it was " * 160_000, *[SENTENCE] * 3000]
    expected = load(path).sample_batch(texts, 0.2, nbest_size, seed=2**64 - 1)
    (tmp_path / "first").write_text("\n".join(texts[:100]), "utf-8")
    command = ("encode", path, tmp_path / "first", "-", "--sample", 0.2, "--nbest-size", nbest_size)
    command, rest = (*command, "--seed", 2**64 - 1), "\n".join(texts[100:]).encode()
    assert id_rows(output(*command, "--threads", 1, stdin=rest)) == expected
    assert id_rows(output(*command, "--threads", 3, stdin=rest)) == expected
    rows = output(*command, "--format", "json", stdin=rest).splitlines()
    assert [json.loads(row)["ids"] for row in rows] == expected


def test_the_command_differs_without_a_seed():
    assert len({output("encode", BPE, "--sample", 0.3, "--text", SENTENCE * 9) for _ in range(3)}) == 3


@pytest.mark.parametrize(
    "options",
    ["--seed 1", "--nbest-size 4"]
    + [f"--sample {alpha}" for alpha in ("-1", "nan", "0,1", "1e999")]
    + [f"--sample 1 --nbest-size {size}" for size in (0, -2, 513)]
    + [f"--sample 1 --seed {seed}" for seed in (-1, "x", 2**64)],
)
def test_the_command_names_a_bad_option(options):
    assert f"spfast: {options.split()[-2]}" in failure("encode", UNIGRAM, *options.split(), status=2)


def test_the_command_refuses_a_word_model_and_writes_nothing(tmp_path):
    assert "only one way" in failure("encode", FIXTURES / "word.model", "--sample", 1, "-o", tmp_path / "out")
    assert not list(tmp_path.iterdir())
