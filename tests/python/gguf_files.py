"""Writes GGUF files as llama.cpp's converter does, and asks llama.cpp for their ids."""

import io
import json
import re
import struct
import subprocess
from pathlib import Path

import gguf
from sentencepiece.sentencepiece_model_pb2 import ModelProto
from tiny_files import CONTROL, NORMAL, UNKNOWN, USER_DEFINED

ADDED_SCORE = -1000.0
CHAT = '{% for m in messages %}<start_of_turn>{{ m.role }}\n{{ m.content }} "é"<end_of_turn>\n{% endfor %}'


def pieces_of(path):
    return [(p.piece, p.score, p.type) for p in ModelProto.FromString(path.read_bytes()).pieces]


def write(path, kind, pieces, architecture="llama", **keys):
    """Each of `keys` is the argument of the writer's add_KEY."""
    writer = gguf.GGUFWriter(path, architecture)
    texts, scores, types = map(list, zip(*pieces))
    scores = list(map(float, scores))
    keys = {
        "tokenizer_model": kind,
        "token_list": texts,
        "token_scores": scores,
        "token_types": types,
        **keys,
    }
    for key, value in keys.items():
        if value is not None:
            getattr(writer, f"add_{key}")(value)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    return path


def with_plain_spaces(pieces):
    """Gemma 1 to 3: indentation is user-defined, and spelled with spaces."""
    return [
        (" " * len(text), ADDED_SCORE, USER_DEFINED) if re.fullmatch("▁▁+", text) else (text, score, kind)
        for text, score, kind in pieces
    ]


def write_gemma(path, model):
    added = [(text, ADDED_SCORE, USER_DEFINED) for text in ("\n", "\n\n", "<table>", "<end_of_turn>")]
    pieces = [*with_plain_spaces(pieces_of(model)), ("<start_of_turn>", ADDED_SCORE, CONTROL), *added]
    return write(path, "llama", pieces, add_space_prefix=False, chat_template=CHAT)


def merges_of(pieces):
    """Every way to make each piece, as transformers lists them."""
    scores = {text: score for text, score, kind in pieces if kind == NORMAL}
    pairs = [(text[:at], text[at:]) for text in scores for at in range(1, len(text))]
    pairs = [pair for pair in pairs if pair[0] in scores and pair[1] in scores]
    return sorted(pairs, key=lambda pair: (scores[pair[0] + pair[1]], *map(len, pair)), reverse=True)


def write_gemma4(path, model, change_merges=list):
    """Its scores say nothing, no piece has the unknown type, and "</s>" is an HTML tag."""
    pieces = pieces_of(model)
    pieces += [("\n" * size, size, NORMAL) for size in (1, 2, 3)]
    pieces += [(text, 0, CONTROL) for text in ("<eos>", "<|turn>", "<turn|>")]
    pieces += [(text, 0, USER_DEFINED) for text in ("<|tool_response>", "<|channel>")]
    pieces[2] = ("</s>", 0, NORMAL)
    return write(
        path,
        "gemma4",
        [(text, ADDED_SCORE, CONTROL if kind == UNKNOWN else kind) for text, _, kind in pieces],
        token_merges=[" ".join(pair) for pair in change_merges(merges_of(pieces))],
        unk_token_id=0,
        bos_token_id=1,
        eos_token_id=len(pieces) - 5,
        add_bos_token=False,
        add_space_prefix=False,
        chat_template=[
            {"name": "default", "template": CHAT},
            {"name": "tool_use", "template": "{{ tools }}"},
        ],
    )


def write_t5(path, model, architecture="llama", **keys):
    normalizer = ModelProto.FromString(model.read_bytes()).normalizer_spec
    added = [(f"<extra_id_{number}>", ADDED_SCORE, CONTROL) for number in (1, 0)]
    added += [("<mask>", ADDED_SCORE, CONTROL), ("<table>", ADDED_SCORE, USER_DEFINED)]
    return write(
        path,
        "t5",
        pieces_of(model) + added,
        architecture,
        add_space_prefix=normalizer.add_dummy_prefix,
        remove_extra_whitespaces=normalizer.remove_extra_whitespaces,
        precompiled_charsmap=normalizer.precompiled_charsmap,
        **keys,
    )


def read_keys(path):
    """The package's own reader takes seconds for a vocabulary."""
    file = io.BytesIO(path.read_bytes()[16:])

    def number(layout):
        return struct.unpack("<" + layout, file.read(struct.calcsize(layout)))[0]

    def value(kind):
        if kind == gguf.GGUFValueType.STRING:
            return file.read(number("Q")).decode()
        if kind == gguf.GGUFValueType.ARRAY:
            item_kind = number("I")
            return [value(item_kind) for _ in range(number("Q"))]
        return number("BbHhIif?--Qqd"[kind])

    return {value(gguf.GGUFValueType.STRING): value(number("I")) for _ in range(number("Q"))}


class LlamaCpp:
    def __init__(self, python_with):
        self.program = Path(python_with("conda")).with_name("llama-tokenize")

    def run(self, path, text, *options):
        command = [self.program, "-m", path, "--stdin", "--ids", "--no-escape", *options]
        return subprocess.run(command, input=text.encode(), capture_output=True, check=True)

    def encode(self, path, text, *options):
        return json.loads(self.run(path, text, "--log-disable", *options).stdout)

    def end_of_generation_ids(self, path):
        return sorted(int(id) for id in re.findall(rb"EOG token += (\d+)", self.run(path, "a").stderr))
