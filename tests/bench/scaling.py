"""Measures how time and memory grow when an input is ten times its usual size. Linux only.

Each call is the first in a process of its own, and the fastest of three counts. Time is the processor's, and
memory is what the call adds to the process at its peak. Needs the tests' environment.
"""

import json
import multiprocessing
import random
import re
import shutil
import string
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import spfast
import spfast.sentencepiece as spm

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/python"))
import gguf_files  # noqa: E402

BPE, UNIGRAM = ROOT / "fixtures/bpe_bytes.model", ROOT / "fixtures/unigram_nfkc.model"
NORMAL, UNKNOWN = 1, 2
load = spfast.Tokenizer.from_file


def made_up_pieces(count):
    """Each is two earlier ones joined, as in BPE."""
    rng, texts = random.Random(0), list("▁" + string.ascii_lowercase)
    known = set(texts)
    while len(texts) < count:
        text = rng.choice(texts) + rng.choice(texts[1:500])
        if len(text) <= 16 and text not in known:
            known.add(text)
            texts.append(text)
    return [("<unk>", 0, UNKNOWN), *((text, -rank, NORMAL) for rank, text in enumerate(texts))]


def made_up_text(size):
    """Words by Zipf's law, so that new ones keep coming."""
    rng = random.Random(0)
    ranks = [int(1e7 ** rng.random()) for _ in range(size // 6)]
    words = [str(rank * 7).translate(str.maketrans(string.digits, "etaoinshrd")) for rank in ranks]
    return "\n".join(" ".join(words[at : at + 12]) for at in range(0, len(words), 12))


# Each case writes an input of `size` units into `folder`, and gives the call to measure.


def gguf_scores(folder, size):
    gguf_files.write(folder / "a.gguf", "llama", made_up_pieces(size))
    return partial(load, folder / "a.gguf")


def gguf_merges(folder, size):
    pieces = made_up_pieces(size)
    merges = [" ".join(pair) for pair in gguf_files.merges_of(pieces)]
    pieces += [(f"<0x{byte:02X}>", 0, 6) for byte in range(256)]
    gguf_files.write(folder / "a.gguf", "gemma4", pieces, token_merges=merges)
    return partial(load, folder / "a.gguf")


def json_to_model(folder, size):
    gguf_scores(folder, size)().save(folder / "tokenizer.json")
    return partial(spfast.convert, folder / "tokenizer.json", folder / "a.model", to="model", force=True)


def snapshot(folder, size):
    unpickle, arguments = gguf_scores(folder, size)().__reduce__()
    return partial(unpickle, *arguments)


def added_tokens(folder, size):
    shutil.copyfile(BPE, folder / "tokenizer.model")
    first = load(BPE).vocab_size
    tokens = {first + number: {"content": f"<added_{number}>", "special": True} for number in range(size)}
    config = {"tokenizer_class": "LlamaTokenizer", "added_tokens_decoder": tokens}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return partial(spfast.convert, folder, folder / "converted", force=True)


def models_in_folder(folder, size):
    gguf_scores(folder, 32_000)().save(folder)
    for number in range(size):
        shutil.copyfile(BPE, folder / f"{number}.model")
    return partial(load, folder)


def rules(folder, size):
    rng = random.Random(0)
    lines = (" ".join(f"{rng.randrange(0x4E00, 0x4F00):X}" for _ in range(3)) + "\t41" for _ in range(size))
    (folder / "rules.tsv").write_text("\n".join(lines))
    return partial(spm.SentencePieceNormalizer, rule_tsv=folder / "rules.tsv")


def training(model_type, folder, size):
    (folder / "corpus.txt").write_text(made_up_text(size))
    return partial(spfast.train, folder / "corpus.txt", 2000, model_type, threads=1)


def sampling(model, _folder, size):
    return partial(load(model).sample_flat, [made_up_text(size)], 0.1, seed=0, threads=1)


def nbest(_folder, size):
    return partial(load(UNIGRAM).nbest, made_up_text(size), 8)


def windows(_folder, size):
    options = {"max_length": 128, "stride": 32, "truncation": True, "return_overflowing_tokens": True}
    return partial(load(BPE), made_up_text(size), **options)


CASES = {
    "GGUF with scores": (gguf_scores, 32_000, "pieces"),
    "GGUF with merges": (gguf_merges, 32_000, "pieces"),
    "A model from a tokenizer.json": (json_to_model, 32_000, "pieces"),
    "A snapshot": (snapshot, 32_000, "pieces"),
    "Converting a folder": (added_tokens, 5000, "added tokens"),
    "Loading a folder": (models_in_folder, 25, "models"),
    "A table of rules": (rules, 20_000, "rules"),
    "Training BPE": (partial(training, "bpe"), 2_000_000, "bytes"),
    "Training Unigram": (partial(training, "unigram"), 2_000_000, "bytes"),
    "BPE dropout": (partial(sampling, BPE), 1_000_000, "bytes"),
    "Sampling Unigram": (partial(sampling, UNIGRAM), 1_000_000, "bytes"),
    "The 8 best paths": (nbest, 100_000, "bytes"),
    "Overflowing windows": (windows, 1_000_000, "bytes"),
}


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measure(call):
    warnings.simplefilter("ignore", spfast.SpfastWarning)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, started = megabytes("VmRSS"), time.process_time()
    call()
    return time.process_time() - started, megabytes("VmHWM") - before


def fastest(make_call, size):
    pool = multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1)
    with pool, tempfile.TemporaryDirectory() as folder:
        call = make_call(Path(folder), size)
        return min(pool.apply(measure, [call]) for _ in range(3))


def main():
    print("| Case | Usual size | ms | Times as long | MB | Times as much |\n|---|---|--:|--:|--:|--:|")
    for name, (make_call, size, unit) in CASES.items():
        (seconds, memory), (more_seconds, more_memory) = (
            fastest(make_call, size),
            fastest(make_call, size * 10),
        )
        times = f"{seconds * 1000:.0f} | {more_seconds / seconds:.1f}×"
        print(
            f"| {name} | {size:,} {unit} | {times} | {memory:.0f} | {more_memory / memory:.1f}× |", flush=True
        )


if __name__ == "__main__":
    main()
