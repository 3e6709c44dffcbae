"""The expected ids of the sources row, from sentencepiece and the slow classes of transformers.

It reads the arguments of `expected_digests` as JSON, and prints the result.
"""

import json
import sys
import zlib
from array import array
from contextlib import suppress
from pathlib import Path

import inputs
import sentencepiece

# In these the model and the tokenizer.json disagree, and spfast follows the latter.
FOLLOWING_JSON = ("minicpm3", "mbart_trimmed")


def ids_of_model(path, documents):
    try:
        processor = sentencepiece.SentencePieceProcessor(str(path))
    except RuntimeError:
        return None
    return processor.encode(documents)


def ids_of_folder(folder, documents):
    from tokenizers import Tokenizer
    from transformers import AutoTokenizer

    if folder.name in FOLLOWING_JSON:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        return [one.ids for one in tokenizer.encode_batch(documents, add_special_tokens=False)]
    with suppress(ValueError, TypeError):  # the class is the folder's own code, or lacks a file
        tokenizer = AutoTokenizer.from_pretrained(folder, use_fast=False, trust_remote_code=False)
        return tokenizer(documents, add_special_tokens=False, split_special_tokens=True)["input_ids"]
    return ids_of_model(min([*folder.glob("*.model"), *folder.glob("*.spm")]), documents)


def expected_digests(paths, text, limit, step):
    """A model that this version of sentencepiece refuses is left out."""
    documents = [one.decode() for one in inputs.cut(inputs.read_text(text, limit), inputs.DOCUMENT_SIZE)]
    digests = {}
    for path in map(Path, paths):
        ids_of = ids_of_folder if path.is_dir() else ids_of_model
        if batch := ids_of(path, documents[::step]):
            digests[str(path)] = [zlib.crc32(array("i", ids)) for ids in batch]
    return digests


if __name__ == "__main__":
    print(json.dumps(expected_digests(**json.load(sys.stdin))))
