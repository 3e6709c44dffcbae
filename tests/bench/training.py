"""The row for training. As a script it is one pass: training.py PEER CORPUS MODEL_TYPE THREADS PREFIX"""

import importlib
import json
import re
import subprocess
import sys
import time
from pathlib import Path

import inputs
import install
from session import pinned

VOCABULARY_SIZE = 32_000
LEAST_SHARED = 0.98  # of Unigram's pieces


def train_once(peer, corpus, model_type, threads, prefix):
    module = importlib.import_module(peer)
    flags = {"vocab_size": VOCABULARY_SIZE, "model_type": model_type, "model_prefix": prefix}
    flags.update(num_threads=threads, hard_vocab_limit=False, minloglevel=2)
    started = time.perf_counter()
    if peer == "spfast":
        module.train(corpus, force=True, **flags)
    else:
        module.SentencePieceTrainer.train(input=[corpus], **flags)
    seconds = time.perf_counter() - started
    kilobytes = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    return {"seconds": seconds, "peak": int(kilobytes) * 1024}


def write_corpus(session, path):
    """One file of plain lines, which is all that sentencepiece reads."""
    chosen = session.options.corpus
    with open(path, "wb") as corpus:
        for source in [chosen] if chosen else session.texts.values():
            with open(source, "rb") as file:
                for line in file:
                    is_row = source.suffix == ".jsonl" and line.strip()
                    corpus.write(json.loads(line)["text"].encode() + b"\n" if is_row else line)
                    if session.options.limit and file.tell() > session.options.limit:
                        break


def differs(model_type, ours, theirs):
    ours, theirs = (path.with_suffix(".vocab").read_bytes().split(b"\n") for path in (ours, theirs))
    if model_type == "bpe":
        return ours != theirs
    ours, theirs = ({line.rpartition(b"\t")[0] for line in lines} for lines in (ours, theirs))
    return len(ours & theirs) < LEAST_SHARED * len(theirs)


def train(session):
    """One pass each, in a new process for its peak memory."""
    work, threads = session.options.work, max(session.threads)
    corpus = work / "training.txt"
    write_corpus(session, corpus)
    name = session.options.corpus.stem if session.options.corpus else "joined"
    peers = [peer for peer in ("spfast", "sentencepiece") if peer in session.versions]
    for model_type in ("bpe", "unigram"):
        records = []
        for peer in peers:
            arguments = [peer, corpus, model_type, str(threads), work / f"trained-{peer}"]
            with pinned(threads), open(work / "workers.log", "a") as log:
                command = [install.python_of(session.options.envs), __file__, *arguments]
                answer = json.loads(subprocess.check_output(command, stderr=log))
            labels = {
                "text": name,
                "bytes": corpus.stat().st_size,
                "threads": threads,
                "peak": answer["peak"],
            }
            records.append(session.record("train", inputs.Model(model_type, corpus, None), peer, **labels))
            records[-1]["seconds"].append(answer["seconds"])
        if len(peers) == 2:
            records[0]["differing"] = differs(model_type, *(work / f"trained-{peer}" for peer in peers))


if __name__ == "__main__":
    print(json.dumps(train_once(*sys.argv[1:])))
