"""Times `tokenizers` on what spfast writes, as a lone file and in a folder, beside another tokenizer.json.

usage: json_speed.py [--pair SOURCE TOKENIZER_JSON]... [--baseline PROGRAM --source SOURCE...] TEXT...

The other file is a published one, or what another build of the spfast program writes for the same source.
The script needs the spfast program (SPFAST_CLI, or on the PATH) and runs the `tokenizers` of its own
interpreter. A ratio of 1.00 is equal speed, and a higher one means that spfast's file is the faster.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import tokenizers

DOCUMENT_SIZE = 4096


def converted(program, source):
    """The lone file, and the one in the folder."""
    with tempfile.TemporaryDirectory() as folder:
        lone = Path(folder, "lone.json")
        for out in (lone, folder):
            subprocess.run([program, "convert", source, "-o", out], check=True, capture_output=True)
        return lone.read_text("utf-8"), Path(folder, "tokenizer.json").read_text("utf-8")


def run(file, documents):
    """The seconds and the ids of one pass with a fresh tokenizer, so that no cache has seen the text."""
    tokenizer = tokenizers.Tokenizer.from_str(file)
    if hasattr(tokenizer, "compile"):
        tokenizer = tokenizer.compile()
    start = time.thread_time()
    encodings = [tokenizer.encode(document, add_special_tokens=False) for document in documents]
    return time.thread_time() - start, [list(encoding.ids) for encoding in encodings]


def print_rows(source, others, options):
    ours = converted(os.environ.get("SPFAST_CLI", "spfast"), source)
    files = list(dict.fromkeys([*others, *ours]))
    for path in options.texts:
        data = path.read_bytes()
        starts = range(0, len(data), DOCUMENT_SIZE * max(1, len(data) // options.size))
        documents = [data[at : at + DOCUMENT_SIZE].decode(errors="ignore") for at in starts]
        megabytes = sum(len(document.encode()) for document in documents) / 1e6
        times, ids = {file: [] for file in files}, {}
        for file in files * options.runs:
            seconds, ids[file] = run(file, documents)
            times[file].append(seconds)
        speed = {file: megabytes / statistics.median(times[file]) for file in files}
        ratios = [f"{speed[file] / speed[other]:.2f}" for file, other in zip(ours, others)]
        differing = max(
            sum(a != b for a, b in zip(ids[file], ids[other])) for file, other in zip(ours, others)
        )
        cells = [Path(source).stem, path.stem, f"{speed[others[0]]:.1f}", *ratios, differing]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pair", nargs=2, action="append", default=[], metavar=("SOURCE", "JSON"))
    parser.add_argument("--baseline", metavar="PROGRAM", help="another build, such as the last release")
    parser.add_argument("--source", action="append", default=[], help="to convert with both builds")
    parser.add_argument("--size", type=int, default=1_000_000, help="bytes of each text (default 1000000)")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("texts", nargs="+", type=Path)
    options = parser.parse_args()
    if bool(options.baseline) != bool(options.source) or not (options.pair or options.source):
        parser.error("give --pair, or --baseline with --source")
    print(f"tokenizers {tokenizers.__version__}, one thread, median of {options.runs}\n")
    print("| Source | Text | The other file, MB/s | Lone file | Folder | Documents with other ids |")
    print("|---|---|--:|--:|--:|--:|")
    for source, published in options.pair:
        print_rows(source, [Path(published).read_text("utf-8")] * 2, options)
    for source in options.source:
        print_rows(source, converted(options.baseline, source), options)


if __name__ == "__main__":
    main()
