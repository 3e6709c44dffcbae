"""Writes what the helper classes and trainers of `tokenizers` make, and transformers 5's generic converter.

usage: published_by_training.py FOLDER

The request is JSON on standard input: a corpus, files to train anew, and models. This runs without protobuf,
so each model comes as its fields.
"""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

from tokenizers import SentencePieceBPETokenizer, SentencePieceUnigramTokenizer, Tokenizer
from transformers import PreTrainedTokenizerFast
from transformers.convert_slow_tokenizer import SpmConverter


def trained(helper, corpus, **options):
    helper.train_from_iterator(corpus, vocab_size=300, show_progress=False, **options)
    return helper


def retrained(file, corpus):
    old = PreTrainedTokenizerFast(tokenizer_object=Tokenizer.from_str(file), unk_token="<unk>")
    return old.train_new_from_iterator([corpus], 300, show_progress=False).backend_tokenizer


def converted(model):
    pieces = [SimpleNamespace(piece=text, score=score, type=kind) for text, score, kind in model["pieces"]]
    normalizer = SimpleNamespace(**model["normalizer"], precompiled_charsmap=bytes.fromhex(model["map"]))
    proto = SimpleNamespace(
        pieces=pieces, trainer_spec=SimpleNamespace(**model["trainer"]), normalizer_spec=normalizer
    )
    numbered = {piece.piece: number for number, piece in enumerate(pieces)}
    vocab = numbered if model["is_bpe"] else [(piece.piece, piece.score) for piece in pieces]
    tokenizer = SpmConverter.build_tokenizer_from_spm_proto(proto, vocab, legacy=model["legacy"])
    tokenizer.add_special_tokens([piece.piece for piece in pieces if piece.type in (2, 3)])
    return tokenizer


def main(folder):
    request = json.load(sys.stdin)
    corpus, unknown = request["corpus"], {"special_tokens": ["<s>", "<unk>"], "unk_token": "<unk>"}
    made = {
        "bpe": trained(SentencePieceBPETokenizer(), corpus),
        "bpe_fused": trained(SentencePieceBPETokenizer(fuse_unk=True, add_prefix_space=False), corpus),
        "bpe_no_unknown": trained(SentencePieceBPETokenizer(unk_token=None), corpus, special_tokens=["<s>"]),
        "unigram": trained(SentencePieceUnigramTokenizer(), corpus, **unknown),
        "unigram_no_unknown": trained(SentencePieceUnigramTokenizer(), corpus),
        **{name: retrained(file, corpus) for name, file in request["files"].items()},
        **{name: converted(model) for name, model in request["models"].items()},
    }
    for name, tokenizer in made.items():
        tokenizer.save(str(folder / f"{name}.json"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
