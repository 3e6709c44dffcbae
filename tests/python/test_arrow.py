"""Arrow columns as the texts of a batch."""

import ctypes
import json
import subprocess
import tracemalloc

import pyarrow as pa
import pytest
from cli_support import MODEL, oracle, prose

import spfast
from spfast._arrow import _capsule_pointer, _Stream

# A view holds up to 12 bytes itself.
TEXTS = [
    "",
    "Hello world",
    "twelve bytes",
    "thirteen byte",
    "a\0b",
    "naïve 🦙 日本語",
    prose(40_000),
    "",
    "end",
]
STRINGS = [pa.string(), pa.large_string(), pa.string_view()]
TYPES = [*STRINGS, pa.binary(), pa.large_binary(), pa.binary_view()]


@pytest.fixture(scope="module")
def tok():
    return spfast.Tokenizer.from_file(MODEL)


@pytest.mark.parametrize("kind", TYPES, ids=str)
def test_whole_sliced_and_chunked_columns(tok, kind):
    whole = pa.array(TEXTS * 3, kind)
    chunked = pa.chunked_array([whole[3:], whole[:0], whole[10:14]])
    for column in (whole, whole[5:], whole[9:9], chunked, chunked[20:], pa.chunked_array([], kind)):
        expected = oracle().encode(column.to_pylist())
        ids, starts = tok.encode_flat(column, threads=2)
        assert [ids[begin:end].tolist() for begin, end in zip(starts, starts[1:])] == expected
        assert tok.encode_batch(column) == expected


@pytest.mark.parametrize("kind", [pa.string(), pa.binary()], ids=str)
def test_the_other_batch_calls_treat_it_as_a_list(tok, kind):
    column = pa.array(TEXTS, kind)
    for call in (tok.encode_pieces_batch, tok.encode_with_offsets_batch):
        assert call(column) == call(column.to_pylist())
    assert tok.sample_batch(column, seed=1) == tok.sample_batch(TEXTS, seed=1)


@pytest.mark.parametrize("kind", STRINGS, ids=str)
def test_a_null_is_named_by_its_row(tok, kind):
    column = pa.array(["a"] * 11 + [None, "b"], kind)
    for given, row in ((column, 11), (column[3:], 8), (pa.chunked_array([column[:4], column[9:]]), 6)):
        with pytest.raises(spfast.InvalidError, match=f"row {row} of the Arrow column is null"):
            tok.encode_flat(given)
    assert tok.encode_batch(column[12:]) == oracle().encode(["b"])


def test_a_column_that_pyarrow_could_give_no_type(tok):
    assert tok.encode_batch(pa.array([])) == []
    with pytest.raises(spfast.InvalidError, match="row 0 of"):
        tok.encode_flat(pa.array([None]))


@pytest.mark.parametrize(
    ("column", "name"),
    [
        (pa.array([1]), "int64"),
        (pa.chunked_array([], pa.float32()), "float32"),
        (pa.array([["a"]]), "list"),
        (pa.array([b"ab"], pa.binary(2)), "fixed_size_binary"),
        (pa.array(["a"]).dictionary_encode(), "dictionary"),
        (pa.table({"text": ["a"]}), "struct"),
        (pa.record_batch({"text": ["a"]}), "struct"),
    ],
)
def test_other_types_are_refused_by_name(tok, column, name):
    with pytest.raises(TypeError, match=f"the Arrow type {name} "):
        tok.encode_flat(column)


@pytest.mark.parametrize(
    ("kind", "number", "value"),
    [
        (pa.string(), 2, 1),
        (pa.string_view(), 4, -1),
        (pa.string_view(), 6, 9),
        (pa.string_view(), 7, 1 << 30),
    ],
    ids=str,
)
def test_a_row_outside_its_buffer_is_refused(tok, kind, number, value):
    column = pa.array(["more than twelve bytes"] * 2, kind)
    (ctypes.c_int32 * 8).from_address(column.buffers()[1].address)[number] = value
    with pytest.raises(spfast.InvalidError, match="row 1 lies outside"):
        tok.encode_flat(column)


@pytest.mark.parametrize("last", ["text", None])
@pytest.mark.parametrize("wrap", [lambda array: array, lambda array: pa.chunked_array([array, array])])
def test_the_memory_is_given_back_even_while_an_error_is_held(tok, wrap, last):
    before = pa.total_allocated_bytes()
    columns = [wrap(pa.array([*TEXTS, last]))]
    assert pa.total_allocated_bytes() > before
    exporter = "__arrow_c_array__" if isinstance(columns[0], pa.Array) else "__arrow_c_stream__"
    source = type("Source", (), {exporter: lambda self: getattr(columns.pop(), exporter)()})()
    try:
        tok.encode_flat(source)
    except spfast.InvalidError:
        assert last is None and pa.total_allocated_bytes() == before
    assert pa.total_allocated_bytes() == before


def test_a_stream_that_fails_is_reported_and_released(tok):
    capsule = pa.chunked_array([["a"]]).__arrow_c_stream__()
    stream = _Stream.from_address(_capsule_pointer(capsule, b"arrow_array_stream"))
    stream.get_next = type(stream.get_next)(lambda *_: 5)
    source = type("Source", (), {"__arrow_c_stream__": lambda self: capsule})()
    with pytest.raises(spfast.InvalidError, match="the Arrow stream failed: error 5"):
        tok.encode_flat(source)
    assert not stream.release
    with pytest.raises(spfast.InvalidError, match="consumed already"):
        tok.encode_flat(source)


def test_no_python_object_is_made_for_a_row(tok):
    column = pa.array(["some words in a row"] * 200_000)  # so many that the results are mapped memory
    tok.encode_flat(column[:1])
    tracemalloc.start()
    starts = tok.encode_flat(column)[1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < starts.nbytes + len(column)


SERIES = """
import json, sys
import polars as pl
import spfast

tok, texts = spfast.Tokenizer.from_file(sys.argv[1]), json.load(sys.stdin)
series = pl.Series(texts)
columns = [series, pl.concat([series[:4], series[4:]], rechunk=False), series.cast(pl.Binary)]
results = [tok.encode_batch(column) for column in [*columns, series.cast(pl.Categorical)]]
assert "pyarrow" not in sys.modules

import pandas as pd

kinds = ["string[pyarrow]", "string[python]", "object", "category"]
json.dump(results + [tok.encode_batch(pd.Series(texts, dtype=kind)) for kind in kinds], sys.stdout)
"""


def test_series_of_polars_and_pandas(python_with):
    arguments = [python_with("recipes"), "-c", SERIES, MODEL]
    printed = subprocess.check_output(arguments, input=json.dumps(TEXTS).encode(), timeout=300)
    assert json.loads(printed) == [oracle().encode(TEXTS)] * 8
