"""Times `tokenizers` on the file that spfast writes for a model, beside a published file for that model.

usage: json_speed.py --pair MODEL TOKENIZER_JSON [--pair ...] TEXT...

It needs the spfast program (SPFAST_CLI, or on the PATH) and runs the `tokenizers` of its own interpreter.
A ratio of 1.00 is equal speed, and a higher one means that spfast's file is the faster.
"""

import argparse
import os
import statistics
import subprocess
import time
from pathlib import Path

import tokenizers

DOCUMENT_SIZE = 4096


def seconds(file, documents):
    """One pass with a fresh tokenizer, so that no cache has seen the text."""
    tokenizer = tokenizers.Tokenizer.from_str(file)
    if hasattr(tokenizer, "compile"):
        tokenizer = tokenizer.compile()
    start = time.thread_time()
    for document in documents:
        tokenizer.encode(document, add_special_tokens=False)
    return time.thread_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pair", nargs=2, action="append", required=True, metavar=("MODEL", "JSON"))
    parser.add_argument("--size", type=int, default=1_000_000, help="bytes of each text (default 1000000)")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("texts", nargs="+", type=Path)
    options = parser.parse_args()
    print(f"tokenizers {tokenizers.__version__}, one thread, median of {options.runs}\n")
    print("| Model | Text | Published, MB/s | spfast's, MB/s | Ratio |\n|---|---|--:|--:|--:|")
    for model, published in options.pair:
        command = [os.environ.get("SPFAST_CLI", "spfast"), "convert", model, "-o", "-"]
        files = Path(published).read_text("utf-8"), subprocess.check_output(command).decode()
        for path in options.texts:
            data = path.read_bytes()
            starts = range(0, len(data), DOCUMENT_SIZE * max(1, len(data) // options.size))
            documents = [data[at : at + DOCUMENT_SIZE].decode(errors="ignore") for at in starts]
            megabytes = sum(len(document.encode()) for document in documents) / 1e6
            runs = [[seconds(file, documents) for file in files] for _ in range(options.runs)]
            theirs, ours = (megabytes / statistics.median(times) for times in zip(*runs))
            print(f"| {Path(model).stem} | {path.stem} | {theirs:.1f} | {ours:.1f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
