"""The calls that Python programs make on short lines, as each library spells them.

Each is a function of the tokenizer and its items, and a second one brings its result to a common form.
"""

import zlib
from functools import cache, partial
from importlib import import_module
from itertools import chain, islice
from pathlib import Path

import inputs

LINE_COUNT, LOOK_UP_COUNT = 30_000, 200_000
BATCH_SIZE, MAX_LENGTH = 256, 64
NATIVE, STAND_IN = "spfast", "spfast.sentencepiece"


def ids_and_offsets(results):
    return [(result["ids"], result["offsets"]) for result in results]


# name: (what the items are, spfast's call, sentencepiece's call, what brings the latter's result to our form)
CALLS = {
    "A batch as lists": (
        "lines",
        lambda tok, lines: tok.encode_batch(lines, threads=1),
        lambda sp, lines: sp.encode(lines, num_threads=1),
        list,
    ),
    "Ids, a line at a time": (
        "lines",
        lambda tok, lines: [tok.encode(line) for line in lines],
        lambda sp, lines: [sp.encode(line) for line in lines],
        list,
    ),
    "Pieces, a line at a time": (
        "lines",
        lambda tok, lines: [tok.encode_pieces(line) for line in lines],
        lambda sp, lines: [sp.encode(line, out_type=str) for line in lines],
        list,
    ),
    "Pieces of a batch": (
        "lines",
        lambda tok, lines: tok.encode_pieces_batch(lines, threads=1),
        lambda sp, lines: sp.encode(lines, out_type=str, num_threads=1),
        list,
    ),
    "Offsets, a line at a time": (
        "lines",
        lambda tok, lines: [tok.encode_with_offsets(line) for line in lines],
        lambda sp, lines: [sp.encode(line, return_type="offset_mapping") for line in lines],
        ids_and_offsets,
    ),
    "Decoding a line at a time": (
        "rows",
        lambda tok, rows: [tok.decode(ids) for ids in rows],
        lambda sp, rows: [sp.decode(ids) for ids in rows],
        list,
    ),
    "The piece of one id": (
        "ids",
        lambda tok, ids: [tok.id_to_token(id) for id in ids],
        lambda sp, ids: [sp.id_to_piece(id) for id in ids],
        list,
    ),
    "The score of one id": (
        "ids",
        lambda tok, ids: [tok.id_score(id) for id in ids],
        lambda sp, ids: [sp.get_score(id) for id in ids],
        list,
    ),
    "The id of one piece": (
        "pieces",
        lambda tok, pieces: [tok.token_to_id(piece) for piece in pieces],
        lambda sp, pieces: [sp.piece_to_id(piece) for piece in pieces],
        list,
    ),
}


def short_lines(text, limit):
    """New strings for each pass, since a str keeps the UTF-8 that a library has asked it for."""
    lines = map(str.strip, inputs.read_text(text, limit).decode().splitlines())
    return list(islice(filter(None, lines), LINE_COUNT))


@cache
def items_of(kind, text, limit, model):
    """Made by sentencepiece, so that every library gets the same and no cache of ours is warmed."""
    lines = short_lines(text, limit)
    oracle = load("sentencepiece", model)
    rows = oracle.encode(lines if kind == "rows" else lines[: len(lines) // 3])
    if kind == "rows":
        return rows
    ids = list(chain.from_iterable(rows))[:LOOK_UP_COUNT]
    return ids if kind == "ids" else oracle.id_to_piece(ids)


def load(library, model):
    if library == NATIVE:
        return import_module(library).Tokenizer.from_file(model)
    return import_module(library).SentencePieceProcessor(model)


def load_folder(library, folder):
    """A function from a batch of lines to padded and truncated model input."""
    options = {"padding": True, "truncation": True, "max_length": MAX_LENGTH, "padding_side": "right"}
    if library == NATIVE:
        tokenizer = load(library, folder)
        if tokenizer.pad_id is None:
            tokenizer = tokenizer.from_file(folder, pad_token=tokenizer.id_to_token(tokenizer.eos_id))
        return partial(tokenizer, threads=1, **options)
    tokenizer = import_module(library).AutoTokenizer.from_pretrained(folder)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return partial(tokenizer, **options)


def disputed_lines(model, lines):
    """Where AutoTokenizer's pieces are not sentencepiece's, mostly because it breaks a tie the other way."""
    theirs = import_module("transformers").AutoTokenizer.from_pretrained(Path(model).parent)
    expected = load("sentencepiece", model).encode(lines, out_type=str)
    found = theirs(lines, add_special_tokens=False).encodings
    return [line for line, one, pieces in zip(lines, found, expected, strict=True) if one.tokens != pieces]


def digests(results):
    """One number for each hundred results."""
    return [zlib.crc32(repr(results[at : at + 100]).encode()) for at in range(0, len(results), 100)]
