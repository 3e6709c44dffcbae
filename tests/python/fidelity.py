"""Counts the inputs on which a converted tokenizer.json gives other ids than sentencepiece.

usage: fidelity.py [--transformers PYTHON]... [--older-sentencepiece PYTHON] [--text FILE]... MODEL...

Prints the table of docs/fidelity.md. Each --transformers names an interpreter with a release of
transformers, whose conversion gets a column. All files run in this interpreter's `tokenizers`.
"""

import argparse
import itertools
import json
import random
import re
import subprocess
import tempfile
import warnings
from pathlib import Path

import json_reader
import sentencepiece
from hard_inputs import hard_texts
from sentencepiece import sentencepiece_model_pb2 as schema

import spfast

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = 1, 2, 3, 4, 5, 6

# The nearest class, with no tokens of its own: Llama's for BPE, else T5's.
TRANSFORMERS = """
import shutil, sys, transformers
model, is_bpe, folder = sys.argv[1:]
shutil.copy(model, folder + ("/tokenizer.model" if is_bpe else "/spiece.model"))
kind, options = ("Llama", {}) if is_bpe else ("T5", {"extra_ids": 0})
tokenizer = getattr(transformers, kind + "TokenizerFast").from_pretrained(folder, **options)
tokenizer.backend_tokenizer.save(folder + "/tokenizer.json")
"""
ENCODE = """
import json, sys, sentencepiece
json.dump(sentencepiece.SentencePieceProcessor(sys.argv[1]).encode(json.load(sys.stdin)), sys.stdout)
"""


def load_model(path):
    return schema.ModelProto.FromString(Path(path).read_bytes())


def convert(path, style="exact", **options):
    """The tokenizer.json and its warnings."""
    tokenizer = spfast.Tokenizer.from_file(path, **options)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return tokenizer.to_json(style=style), [str(item.message) for item in caught]


def folder_json(path, style="exact", **options):
    """The tokenizer.json of the written folder, whose steps may differ from a lone file's."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", spfast.SpfastWarning)
        spfast.convert(path, folder, style=style, **options)
        return Path(folder, "tokenizer.json").read_text("utf-8")


def inputs_for(model, count, lines=()):
    """Hard inputs and real lines that spell no control token, which `tokenizers` would parse."""
    controls = [piece.piece for piece in model.pieces if piece.type in (UNKNOWN, CONTROL)]
    texts = hard_texts([piece.piece for piece in model.pieces], count)
    texts += [
        "＜/s＞",
        "a＜unk＞",
        "\ufdd0\ufdd1e\u0301",
        "\U0010fffd ",
        "ê\u0323",
        "A\U0001611f",
        "ᾼ \u03b1\u0345",
    ]
    texts += random.Random(0).sample(lines, min(count, len(lines)))
    return [text for text in texts if not any(control in text for control in controls)]


def reference_ids(path, texts, older_python=None):
    try:
        return sentencepiece.SentencePieceProcessor(str(path)).encode(texts)
    except RuntimeError:
        if not older_python:
            raise
    return json.loads(
        subprocess.check_output([older_python, "-c", ENCODE, path], input=json.dumps(texts).encode())
    )


def scores_tie(theirs, ours):
    """Whether float32 sums cannot tell apart two Unigram paths that have as much unknown text."""

    def scores(path):
        return [0.1 * (len(p.piece.encode()) - 1) if p.type == USER_DEFINED else p.score for p in path]

    # An unknown character costs up to 40, and each addition errs by half a unit in the last place.
    total = max(sum(map(abs, scores(path))) for path in (theirs, ours))
    total += 40 * sum(p.type in (UNKNOWN, BYTE) for p in theirs)
    return abs(sum(scores(theirs)) - sum(scores(ours))) <= total * 2**-23 * 8


def paths_tie(theirs, ours):
    def spelling(path):
        return "".join(p.piece if p.type in (NORMAL, USER_DEFINED) else f"\0{p.piece}" for p in path)

    return spelling(theirs) == spelling(ours) and scores_tie(theirs, ours)


def moves_unknown_text(model, text, theirs, ours):
    """Whether two paths tie that leave other characters of the text unknown, but as many."""

    def known_size(path):
        return sum(len(p.piece) for p in path if p.type in (NORMAL, USER_DEFINED))

    if known_size(theirs) != known_size(ours) or not scores_tie(theirs, ours):
        return False
    characters = "".join(
        p.piece for p in model.pieces if len(p.piece) == 1 and p.type in (NORMAL, USER_DEFINED)
    )
    unknown = f"[^{re.escape(characters)}]+" if characters else ".+"
    pattern = ""
    for kind, group in itertools.groupby(ours, lambda p: p.type):
        pieces = [p.piece for p in group]
        if kind == BYTE:
            spelled = bytes.fromhex("".join(piece[3:5] for piece in pieces)).decode(errors="replace")
            if not re.fullmatch(unknown, spelled, re.DOTALL):
                return False
            pattern += re.escape(spelled)
        elif kind == UNKNOWN:
            if len(pieces) > 1 or model.trainer_spec.byte_fallback:
                return False
            pattern += unknown
        elif kind in (NORMAL, USER_DEFINED):
            pattern += re.escape("".join(pieces))
        else:
            return False
    normalized = sentencepiece.SentencePieceProcessor(model_proto=model.SerializeToString()).normalize(text)
    return bool(re.fullmatch(pattern, normalized, re.DOTALL))


def is_unigram(model):
    return model.trainer_spec.model_type == model.trainer_spec.UNIGRAM


def is_rounding(model, text, theirs, ours):
    if not is_unigram(model) or max(ours, default=0) >= len(model.pieces):
        return False
    paths = [[model.pieces[i] for i in ids] for ids in (theirs, ours)]
    return paths_tie(*paths) or moves_unknown_text(model, text, *paths)


def differences(model, texts, theirs, ours):
    found = {"rounding": [], "other": []}
    for text, a, b in zip(texts, theirs, ours):
        if a != b:
            found["rounding" if is_rounding(model, text, a, b) else "other"].append(text)
    return found


def converted_by(python, path, model):
    is_bpe = model.trainer_spec.model_type == model.trainer_spec.BPE
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([python, "-c", TRANSFORMERS, path, "1" * is_bpe, folder], capture_output=True)
        return None if done.returncode else Path(folder, "tokenizer.json").read_text("utf-8")


def row(path, lines, options):
    model = load_model(path)
    texts = inputs_for(model, options.count, lines)
    theirs = reference_ids(path, texts, options.older_sentencepiece)

    def count(file):
        return differences(model, texts, theirs, json_reader.run(file, texts)[0])

    exact, said = convert(path)
    found = count(exact)
    cells = [
        path.stem,
        len(texts),
        f"{len(found['other'])}{' (warned)' * bool(said)}",
        len(found["rounding"]),
    ]
    standard, said = convert(path, "standard")
    cells.append(f"{len(count(standard)['other'])}{' (warned)' * bool(said)}")
    for python in options.transformers:
        file = converted_by(python, path, model)
        try:
            cells.append(len(count(file)["other"]) if file else "fails")
        except ValueError:
            cells.append("does not load")
    return cells


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--transformers", action="append", default=[], metavar="PYTHON")
    parser.add_argument("--older-sentencepiece", metavar="PYTHON", help="for models that this one refuses")
    parser.add_argument(
        "--text", action="append", default=[], type=Path, help="its lines are the real inputs"
    )
    parser.add_argument("--count", type=int, default=1000, help="inputs of each kind (default 1000)")
    parser.add_argument("models", nargs="+", type=Path)
    options = parser.parse_args()
    sentencepiece.set_min_log_level(2)
    lines = [line[:2000] for path in options.text for line in path.read_text("utf-8").splitlines() if line]
    ask = "from importlib.metadata import version; print(version('transformers'), end='')"
    versions = [subprocess.check_output([python, "-c", ask], text=True) for python in options.transformers]
    head = [
        "Model",
        "Inputs",
        "spfast, exact",
        "Rounding",
        "spfast, standard",
        *(f"transformers {v}" for v in versions),
    ]
    print("| " + " | ".join(head) + " |\n|---|" + "--:|" * (len(head) - 1))
    for path in options.models:
        print("| " + " | ".join(map(str, row(path, lines, options))) + " |", flush=True)


if __name__ == "__main__":
    main()
