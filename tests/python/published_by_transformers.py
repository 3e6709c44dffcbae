"""Writes the tokenizer.json that transformers makes for each SentencePiece family, from the fixtures.

usage: published_by_transformers.py FOLDER

FOLDER holds the models. Version 5 is run without protobuf, so their pieces and character maps also come as
JSON on standard input.
"""

import json
import sys
from pathlib import Path

import transformers

UNIGRAM = "Albert Barthez BigBird Camembert DebertaV2 MBart MBart50 Pegasus RemBert T5 XGLM XLMRoberta XLNet"
BPE = "CodeLlama Gemma Llama Nllb Reformer SeamlessM4T"


def from_model(family, path):
    return getattr(transformers, f"{family}TokenizerFast")(vocab_file=str(path))


def from_pieces(family, pieces, character_map):
    options = {"_spm_precompiled_charsmap": bytes(character_map)} if character_map else {}
    if family in UNIGRAM.split():
        return getattr(transformers, f"{family}Tokenizer")(
            vocab=[tuple(piece) for piece in pieces], **options
        )
    vocab = {text: number for number, (text, _) in enumerate(pieces)}
    merges = [(w[:i], w[i:]) for w in vocab for i in range(1, len(w)) if w[:i] in vocab and w[i:] in vocab]
    return getattr(transformers, f"{family}Tokenizer")(vocab=vocab, merges=merges, **options)


def main(folder):
    transformers.logging.set_verbosity_error()
    models = json.load(sys.stdin)
    for families, model in ((UNIGRAM, "unigram_nfkc"), (BPE, "bpe_bytes")):
        for family in families.split():
            if transformers.__version__.startswith("4."):
                tokenizer = from_model(family, folder / f"{'gemma' if family == 'Gemma' else model}.model")
            else:
                tokenizer = from_pieces(family, *models[model])
            tokenizer.backend_tokenizer.save(str(folder / f"{family}.json"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
