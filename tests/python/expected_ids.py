"""Records in fixtures/expected what sentencepiece and transformers give: `make expected`. It never imports
spfast. fixtures/expected/README.md describes the files.

usage: expected_ids.py
"""

import contextlib
import functools
import json
import random
import re
import string
import tempfile
from pathlib import Path
from urllib.parse import quote, unquote

import sentencepiece
from conftest import ENVS, FIXTURE_MODELS, FIXTURES
from hard_inputs import FRAGMENTS, hard_bytes, hard_id_sequences, hard_texts
from sentencepiece import sentencepiece_model_pb2 as schema
from stand_ins import ENTITIES, EXTENDED, STAND_INS, UNIGRAM, VOCABULARY, texts_with
from transformers_oracle import UNPADDED, Oracle

EXPECTED = FIXTURES / "expected"
FAMILIES = list(dict.fromkeys(stand_in.family for stand_in in STAND_INS))
UNESCAPED = " " + string.punctuation.replace("%", "")


def line(keyword, *fields):
    """A field is a list of ids, or text."""
    written = [" ".join(map(str, f)) if isinstance(f, list) else quote(f, safe=UNESCAPED) for f in fields]
    return "\t".join([keyword, *written]) + "\n"


def read_lines(path):
    """Each line that is no comment, as its keyword and fields."""
    lines = path.read_text("ascii").splitlines()
    return [[unquote(field) for field in text.split("\t")] for text in lines if not text.startswith("#")]


def character_map(rules):
    sentencepiece.set_min_log_level(2)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rules.tsv")
        path.write_text(rules)
        normalizer = sentencepiece.SentencePieceNormalizer(rule_tsv=str(path))
    return schema.ModelProto.FromString(
        normalizer.serialized_model_proto()
    ).normalizer_spec.precompiled_charsmap


def derived_files():
    """What some stand-ins need beside the trained models, by its path in fixtures."""
    model = schema.ModelProto.FromString((FIXTURES / UNIGRAM).read_bytes())

    # In another order than the model's pieces, without some of them, and with entries of its own.
    pieces = [piece.piece for i, piece in enumerate(model.pieces[3:]) if i % 40 != 39]
    random.Random(0).shuffle(pieces)
    words = ["<s>", "<pad>", "</s>", "<unk>", *pieces, "ʘ", ">>fra<<", "▁elsewhere"]
    vocabulary = json.dumps({word: i for i, word in enumerate(words)}, ensure_ascii=False)

    # The character map is nearly all of the model's size. SigLIP relies on these two rules of it.
    model.normalizer_spec.precompiled_charsmap = character_map("2581\t20\n1\t\n")
    model.pieces[3].piece = "<lang:pt>"
    # Two pieces that ALBERT splits. SigLIP puts "<unk>" before a text, so ">" must not be unknown.
    for piece in ("▁2010,", "5,", ">"):
        model.pieces.add(piece=piece, score=-5)
    entities = json.dumps({"[PAD]": 0, "[UNK]": 1, "[MASK]": 2, "[MASK2]": 3})
    return {VOCABULARY: vocabulary.encode(), EXTENDED: model.SerializeToString(), ENTITIES: entities.encode()}


def model_lines(path):
    oracle = sentencepiece.SentencePieceProcessor(str(path))
    pieces = [oracle.id_to_piece(i) for i in range(oracle.vocab_size())]
    count = 8
    mixtures = [" ".join(FRAGMENTS), *hard_texts(pieces, count)[-count:], *hard_bytes(pieces, count)[-count:]]
    yield f"# From sentencepiece {sentencepiece.__version__}.\n"
    for text in ["", *dict.fromkeys(FRAGMENTS), *mixtures]:
        yield line("encode", text, oracle.encode(text))
    for ids in hard_id_sequences(len(pieces), 40):
        yield line("decode", oracle.decode(ids), ids)


def inputs_with(tokens):
    """Single texts, and pairs."""
    texts = texts_with(tokens, count=20, ends=3)
    return texts, [list(pair) for pair in zip(texts[::12], texts[::-12])]


def class_lines(stand_in, folder, oracle):
    facts = oracle.load(folder, slow=True)
    texts, pairs = inputs_with(facts["tokens"])
    yield f"# From {facts['class']} of transformers {facts['version']}.\n"
    yield line("load", "source")
    for text, ids in zip(texts, oracle(texts, **UNPADDED)["input_ids"]):
        yield line("input", text, ids)
    for pair in pairs:
        answer = oracle(*pair, **UNPADDED)
        yield line("pair", *pair, answer["input_ids"])
        if "token_type_ids" in answer:
            yield line("types", *pair, answer["token_type_ids"])
    if stand_in.has_target_side:
        yield line("load", "target")
        for text, ids in zip(texts[::4], oracle(text_target=texts[::4], **UNPADDED)["input_ids"]):
            yield line("input", text, ids)


def layout_lines(layout, folder):
    (model,) = folder.glob("*.model")
    oracle = sentencepiece.SentencePieceProcessor(str(model))

    def encode(text):
        for part in re.split(f"({'|'.join(map(re.escape, layout.tokens))})", text):
            yield from [layout.tokens[part]] if part in layout.tokens else oracle.encode(part)

    def fill(template, *texts):
        slots = dict(zip("AB", texts))
        return [id_ for item in template for id_ in (encode(slots[item]) if item in slots else [item])]

    texts, pairs = inputs_with(layout.tokens)
    yield "# The class is not in transformers and was not run. These are the ids of sentencepiece "
    yield f"{sentencepiece.__version__},\n# in the layout that docs/families.md gives.\n"
    yield line("load", "source")
    for text in texts:
        yield line("input", text, fill(layout.single, text))
    for pair in pairs:
        yield line("pair", *pair, fill(layout.pair, *pair))


def family_lines(family, oracle_in):
    """`oracle_in` gives the Oracle of an environment."""
    for stand_in in (stand_in for stand_in in STAND_INS if stand_in.family == family):
        yield line("folder", str(stand_in))
        for name, source in stand_in.files.items():
            yield line("copy", name, f"fixtures/{source}")
        yield line("write", "tokenizer_config.json", stand_in.config_json)
        with tempfile.TemporaryDirectory() as temporary:
            folder = stand_in.write(Path(temporary, "folder"))
            if stand_in.layout:
                yield from layout_lines(stand_in.layout, folder)
            else:
                yield from class_lines(stand_in, folder, oracle_in(stand_in.environment))


def write(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents)


def main():
    for name, contents in derived_files().items():
        write(FIXTURES / name, contents)
    for model in FIXTURE_MODELS:
        write(EXPECTED / f"models/{model.stem}.txt", "".join(model_lines(model)).encode())
    with contextlib.ExitStack() as stack:

        @functools.cache
        def oracle_in(environment):
            return stack.enter_context(contextlib.closing(Oracle(ENVS / environment / "bin/python")))

        for family in FAMILIES:
            write(EXPECTED / f"families/{family}.txt", "".join(family_lines(family, oracle_in)).encode())


if __name__ == "__main__":
    main()
