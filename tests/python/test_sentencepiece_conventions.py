"""spfast.sentencepiece has sentencepiece's names, keywords, exceptions, pickles and subclassing."""

import copy
import inspect
import io
import pickle
import re
from array import array
from collections import Counter, UserList

import numpy
import pytest
import sentencepiece
from cli_support import MODEL, UNIGRAM
from conventions import assert_same, outcome

import spfast
import spfast.sentencepiece as spm

TEXT = "the quick 🦙 fox"


def both(model=UNIGRAM, **options):
    return [module.SentencePieceProcessor(str(model), **options) for module in (spm, sentencepiece)]


@pytest.fixture(scope="module")
def pair():
    return both()


def public(owner):
    return {name for name in dir(owner) if name[0] != "_" and not inspect.ismodule(getattr(owner, name))}


def parameters(function):
    return [(one.name, one.kind, one.default) for one in inspect.signature(function).parameters.values()]


def test_names_and_signatures():
    assert public(spm) == public(sentencepiece) | {"install"} == set(spm.__all__)
    assert spm.__version__ == sentencepiece.__version__
    for name in ("SentencePieceProcessor", "SentencePieceNormalizer", "SentencePieceTrainer"):
        ours, theirs = getattr(spm, name), getattr(sentencepiece, name)
        assert public(ours) == public(theirs)
        for method in (*public(theirs), "__init__"):
            assert parameters(getattr(ours, method)) == parameters(getattr(theirs, method)), method


@pytest.mark.parametrize("name", sorted(public(sentencepiece.SentencePieceProcessor)))
def test_each_spelling_does_the_same(name):
    arguments = {
        "sample": (("the fox", -1, 1e4), {}),
        "nbest": (("the fox",), {"nbest_size": 1}),
        "parallel": ((TEXT,), {"chunk_len": 100}),
        "encode|tokenize|normalize|piecetoid": ((TEXT,), {}),
        "decode|detokenize|idtopiece|getscore|is": (([5, 0, 40],), {}),
        "loadfromserialized|fromproto": ((MODEL.read_bytes(),), {}),
        "load|fromfile": ((str(MODEL),), {}),
        "": ((), {}),
    }
    given, keywords = next(
        value for key, value in arguments.items() if re.match(key, name.replace("_", "").lower())
    )
    ours, theirs = (getattr(side, name)(*given, **keywords) for side in both())
    if name.startswith("from_"):
        ours, theirs = ours.encode(TEXT), theirs.encode(TEXT)
    assert outcome(lambda: ours) == outcome(lambda: theirs)


ODD_TEXTS = [
    None,
    3,
    (),
    ("a",),
    [],
    [[]],
    ["a", 3],
    ["a", b"b"],
    [b"b", "a"],
    "\ud800",
    b"",
    numpy.str_("a"),
]
ODD_IDS = [
    *(None, "", b"", "▁the", b"\xe2\x96\x81the", 5, 5.0, True, -1, 10**6, numpy.int64(5), numpy.array([5.0])),
    *(
        [],
        [[]],
        [[], ["▁the"]],
        (5, 6),
        range(5, 9),
        array("h", [5]),
        [5, -1],
        [5, "a"],
        ["a", 5],
        [5.0],
        [None],
    ),
    *([[5], [10**6]], [[5], 6], [numpy.int32(5)], [numpy.array([5, 6])], ((5,), (6, 7)), ("▁the", "x")),
    *(numpy.array([5, 6], kind) for kind in ("int32", "int64", "uint16")),
    *(numpy.array([[5, 6], [7, 8]]), numpy.array([[5, 6], [7, 8]], "int32").T, numpy.array([], "int32")),
]
ODD_KEYWORDS = [
    *({"out_type": kind} for kind in (float, "int", "immutable_proto", "offset_mapping", "numpy", int)),
    *(
        {"return_type": "proto", switch: True}
        for switch in ("add_bos", "add_eos", "reverse", "emit_unk_piece")
    ),
    {"out_type": str, "return_type": str},
    {"return_bytes": True},
    {"num_threads": "2"},
    {"num_threads": 0},
    {"no_such_keyword": 1},
    *({"enable_sampling": True, "nbest_size": size} for size in (0, 1, 513)),
    *({"enable_sampling": True, "alpha": alpha} for alpha in (-1, float("nan"), float("inf"), "a")),
    *({"chunk_len": size} for size in (0, "1", 1000)),
    *({"nbest_size": size} for size in (-1, 0, 513)),
]


@pytest.mark.parametrize("given", ODD_TEXTS, ids=ascii)
def test_odd_texts(pair, given):
    for method in ("encode", "encode_as_pieces", "encode_as_offset_mapping", "nbest_encode", "normalize"):
        assert_same(*pair, method, given)


@pytest.mark.parametrize("given", ODD_IDS, ids=ascii)
def test_odd_ids(pair, given):
    for method in ("decode", "decode_ids_as_proto", "id_to_piece", "is_control", "piece_to_id"):
        assert_same(*pair, method, given)


@pytest.mark.parametrize("keywords", ODD_KEYWORDS, ids=str)
def test_odd_keywords(pair, keywords):
    for method in ("encode", "nbest_encode", "parallel_encode"):
        assert_same(*pair, method, TEXT, **keywords)
        assert_same(*pair, method, [TEXT], **keywords)
    assert_same(*pair, "decode", [5, 6], **keywords)


def test_the_constructor_sets_the_defaults():
    for options in (
        {"out_type": str, "add_bos": True, "emit_unk_piece": True},
        {"add_eos": True},
        {"reverse": True},
    ):
        for keywords in ({}, {"out_type": int}, {"add_bos": False, "add_eos": False, "reverse": False}):
            assert_same(*both(**options), "encode", TEXT, **keywords)
        assert_same(*both(**options), "decode", [5, 6])
    assert_same(*both(MODEL, add_bos=True), "encode", TEXT)
    assert_same(*both(MODEL, enable_sampling=True, alpha=1), "encode", TEXT)


def test_thread_pool():
    for count in (0, 3, 5000):
        assert spm.ThreadPool(count).num_threads() == min(max(count, 1), 1024)
    ours, theirs = both()
    assert ours.encode([TEXT] * 3, thread_pool=spm.ThreadPool(2)) == theirs.encode([TEXT] * 3)


def test_an_array_outlives_its_processor():
    ours, theirs = both()
    ids = ours.encode_as_numpy(TEXT)
    ours.encode_as_numpy("another text")
    del ours
    assert ids.tolist() == theirs.encode(TEXT)


@pytest.mark.parametrize("kind", [int, str])
@pytest.mark.parametrize("claimed", [1, 64])
def test_a_batch_with_a_wrong_length_decodes_to_its_items(pair, kind, claimed):
    class Batch(UserList):
        def __len__(self):
            return claimed

    ours, theirs = pair
    rows = theirs.encode([TEXT] * 3, out_type=kind)
    assert ours.decode(Batch(rows)) == theirs.decode(rows)


def test_loading(tmp_path):
    (tmp_path / "cut").write_bytes(MODEL.read_bytes()[:999])
    sources = [{"model_file": str(tmp_path / name)} for name in ("cut", "absent", "")]
    sources += [
        {"model_proto": value}
        for value in (b"junk", "text", b"", spfast.Tokenizer.from_file(MODEL).to_json().encode())
    ]
    for source in [*sources, {}, {"model_file": 3}, {"model_file": str(MODEL), "model_proto": b"x"}]:
        assert_same(spm.SentencePieceProcessor(), sentencepiece.SentencePieceProcessor(), "load", **source)
    assert_same(
        spm.SentencePieceProcessor, sentencepiece.SentencePieceProcessor, "from_file", "a", model_proto=b""
    )
    ours, theirs = both()
    assert ours.piece_to_id("▁the") == theirs.piece_to_id("▁the")
    ours.load(MODEL)
    theirs.load(str(MODEL))
    assert ours.piece_to_id("▁the") == theirs.piece_to_id("▁the")


def test_without_a_model():
    sides = (spm.SentencePieceProcessor(), sentencepiece.SentencePieceProcessor())
    for method, *arguments in (
        ["vocab_size"],
        ["serialized_model_proto"],
        ["encode", "a"],
        ["id_to_piece", 0],
        ["decode", ["a"]],
    ):
        assert_same(*sides, method, *arguments)


class Prefixed(spm.SentencePieceProcessor):
    def __init__(self, prefix, **options):
        super().__init__(**options)
        self.prefix = prefix

    def Encode(self, input, **options):
        return super().Encode(self.prefix + input, **options)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]
)
def test_a_subclass_and_its_copies(duplicate):
    processor = Prefixed("a ", model_file=UNIGRAM, add_eos=True)
    expected = both(add_eos=True)[1].encode_as_pieces("a " + TEXT)
    assert type(duplicate(processor)) is Prefixed
    assert duplicate(processor).encode_as_pieces(TEXT) == expected
    assert duplicate(processor.encode_as_pieces)(TEXT) == expected


class RedirectingUnpickler(pickle.Unpickler):
    def find_class(self, module, name):
        return super().find_class(spm.__name__ if module == "sentencepiece" else module, name)


def test_the_pickles_of_sentencepiece_load():
    ours, theirs = both(out_type=str, add_eos=True)
    assert ours.__getstate__() == theirs.__getstate__()
    loaded = RedirectingUnpickler(io.BytesIO(pickle.dumps(theirs))).load()
    assert type(loaded) is spm.SentencePieceProcessor and loaded.encode(TEXT) == theirs.encode(TEXT)
    loaded.__setstate__(UNIGRAM.read_bytes())  # what releases before 0.2.2 stored
    assert loaded.encode(TEXT) == both()[1].encode(TEXT)
    assert b"_processor" not in pickle.dumps(ours)


@pytest.mark.parametrize(("model", "size"), [(UNIGRAM, -1), (UNIGRAM, 3), (MODEL, -1)])
@pytest.mark.parametrize("kind", [int, str])
def test_samples_are_distributed_as_those_of_sentencepiece(model, size, kind):
    spm.set_random_generator_seed(0)
    options = {"out_type": kind, "enable_sampling": True, "nbest_size": size, "alpha": 0.2}
    ours, theirs = both(model, **options)
    expected = Counter(map(tuple, (theirs.encode("there") for _ in range(4000))))
    for rows in (ours.encode(["there"] * 4000), [ours.encode("there") for _ in range(4000)]):
        got = Counter(map(tuple, rows))
        # sentencepiece's draws cannot be seeded, so the bound is seven standard deviations.
        assert all(
            abs(got[row] - expected[row]) < 7 * (got[row] + expected[row]) ** 0.5 for row in got | expected
        )
        assert len(got) >= 3


def test_a_seed_repeats_the_samples():
    processor = spm.SentencePieceProcessor(UNIGRAM, enable_sampling=True)

    def draw(seed, threads):
        spm.set_random_generator_seed(seed)
        return [processor.encode([TEXT] * 20, num_threads=threads) for _ in range(2)]

    first, second = draw(1, 1)
    assert first != second and [first, second] == draw(1, 2) != draw(2, 1)


def test_what_is_not_offered_says_so():
    with pytest.raises(AttributeError, match=r"does not offer SentencePieceProcessor\.SetVocabulary"):
        spm.SentencePieceProcessor().SetVocabulary([])
    with pytest.raises(AttributeError, match="does not offer ImmutableSentencePieceText"):
        spm.ImmutableSentencePieceText()
    with pytest.raises(NotImplementedError, match="does not offer conversion to FlatBuffers"):
        spm.convert_to_flatbuffer(model_file=MODEL)
    with pytest.raises(NotImplementedError, match="does not offer a pretokenizer"):
        spm.SentencePieceTrainer.train(input="corpus.txt", pretokenizer=str.split)
