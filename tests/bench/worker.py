"""One peer in one process. Each line of standard input calls a method of Worker, and one line answers it."""

import gc
import json
import os
import re
import sys
import time
import zlib
from functools import lru_cache
from pathlib import Path

import calls
import fresh_memory
import inputs
import numpy as np
from engines import ENGINES, split_flat


def timed(function, *arguments, **options):
    gc.collect()
    gc.disable()
    started = time.perf_counter()
    result = function(*arguments, **options)
    seconds = time.perf_counter() - started
    gc.enable()
    return seconds, result


def timed_with_collections(function):
    """For calls that make many objects, whose users pay for the garbage collector too."""
    gc.collect()
    started = time.perf_counter()
    result = function()
    return time.perf_counter() - started, result


def memory(field):
    return int(re.search(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())[1]) * 1024


@lru_cache(maxsize=4)
def cut_text(path, limit, size):
    pieces = inputs.cut(inputs.read_text(path, limit), size)
    return pieces, [piece.decode() for piece in pieces]


@lru_cache(maxsize=1)
def lines_of(path, limit):
    lines = map(str.strip, inputs.read_text(path, limit).decode().splitlines())
    return list(filter(None, lines))


read_corpus = lru_cache(maxsize=1)(inputs.read_corpus)


class Worker:
    def __init__(self, engine):
        self.engine = engine
        self.tokenizer = self.model_ids = None

    def digests(self, sequences):
        """One number for each sequence of ids, in the model's own numbering."""
        arrays = (np.asarray(ids).astype(np.int32) for ids in sequences)
        if self.model_ids is not None:
            arrays = (self.model_ids.take(ids, mode="clip") for ids in arrays)
        return [zlib.crc32(ids) for ids in arrays]

    def load(self, path, numbering=None):
        self.tokenizer = None
        self.tokenizer = self.engine.load(path)
        self.model_ids = np.fromfile(numbering, np.int32) if numbering else None

    def encode(self, text, limit, count=None, check=False):
        as_bytes, as_strings = cut_text(text, limit, inputs.DOCUMENT_SIZE)
        documents = (as_bytes if self.engine.takes_bytes else as_strings)[:count]
        seconds, batch = timed(self.engine.encode, self.tokenizer, documents)
        return {
            "seconds": seconds,
            "bytes": sum(map(len, as_bytes[:count])),
            "total_bytes": sum(map(len, as_bytes)),
            "digests": self.digests(self.engine.split(batch)) if check else None,
        }

    def encode_corpus(self, text, step=1, check=False):
        documents = read_corpus(text, step)
        size = sum(map(len, documents))
        fresh_memory.warm_up(3 * size)
        seconds, batch = timed(self.engine.encode, self.tokenizer, documents)
        return {
            "seconds": seconds,
            "bytes": size,
            "digests": self.digests(self.engine.split(batch)) if check else None,
        }

    def digests_of_file(self, path, width):
        """Of what `spfast encode` wrote as u16 or u32."""
        return self.digests(split_flat(np.fromfile(path, f"<u{width}"), np.fromfile(f"{path}.idx", "<u8")))

    def encode_lines(self, text, limit, form, check=False):
        lines = lines_of(text, limit)
        encode = self.engine.encode_lists if form == "lists" else self.engine.encode
        seconds, batch = timed_with_collections(lambda: encode(self.tokenizer, lines))
        digests = self.digests(batch if form == "lists" else self.engine.split(batch)) if check else None
        return {"seconds": seconds, "bytes": len("".join(lines).encode()), "digests": digests}

    def prompts(self, text, limit, check=False):
        prompts = cut_text(text, limit, inputs.PROMPT_SIZE)[1]
        encode, tokenizer = self.engine.encode_one, self.tokenizer
        seconds, results = timed(lambda: [encode(tokenizer, prompt) for prompt in prompts])
        return {"seconds": seconds / len(prompts), "digests": self.digests(results) if check else None}

    def algorithm(self):
        return self.tokenizer.describe()["algorithm"]

    def vocabulary_size(self):
        return self.tokenizer.vocab_size

    def sample(self, text, limit, size, step, checked_step):
        """Draws differ, so the digests are of the text that they decode to."""
        documents = cut_text(text, limit, size)[0][::step]
        seconds, batch = timed(self.engine.sample, self.tokenizer, documents)
        checked = [ids.tolist() for ids in self.engine.split(batch)[:: checked_step // step]]
        texts = self.engine.decode(self.tokenizer, checked)
        digests = [zlib.crc32(text.encode()) for text in texts]
        return {"seconds": seconds, "bytes": sum(map(len, documents)), "digests": digests}

    def nbest(self, text, limit):
        prompts = cut_text(text, limit, inputs.PROMPT_SIZE)[0]
        seconds, lists = timed(lambda: [self.engine.nbest(self.tokenizer, prompt) for prompt in prompts])
        digests = [self.digests(paths) for paths in lists]
        return {"seconds": seconds, "bytes": sum(map(len, prompts)), "digests": digests}

    def prepare_decoding(self, text, limit):
        documents = cut_text(text, limit, inputs.DOCUMENT_SIZE)[0]
        arrays = [
            np.array(ids, np.int32)
            for ids in self.engine.split(self.engine.encode(self.tokenizer, documents))
        ]
        self.sequences = {"arrays": arrays, "lists": [ids.tolist() for ids in arrays]}

    def decode(self, form):
        seconds, texts = timed(self.engine.decode, self.tokenizer, self.sequences[form])
        texts = [text.encode() for text in texts]
        return {"seconds": seconds, "bytes": sum(map(len, texts)), "digests": list(map(zlib.crc32, texts))}

    def short_call(self, name, library, path, text, limit):
        kind, ours, theirs, to_our_form = calls.CALLS[name]
        items = calls.short_lines(text, limit) if kind == "lines" else calls.items_of(kind, text, limit, path)
        tokenizer, call = calls.load(library, path), ours if library == calls.NATIVE else theirs
        seconds, results = timed_with_collections(lambda: call(tokenizer, items))
        results = results if library == calls.NATIVE else to_our_form(results)
        return {"seconds": seconds / len(items), "digests": calls.digests(results)}

    def disputed_lines(self, path, text, limit):
        return calls.disputed_lines(path, calls.short_lines(text, limit))

    def model_input(self, library, folder, text, limit, tensors, left_out):
        lines = [line for line in calls.short_lines(text, limit) if line not in left_out]
        call = calls.load_folder(library, folder)
        batches = [lines[at : at + calls.BATCH_SIZE] for at in range(0, len(lines), calls.BATCH_SIZE)]
        digests = []
        seconds = 0
        for batch in batches:  # each result is dropped before the next call, as in a training loop
            started = time.perf_counter()
            result = call(batch, return_tensors=tensors)
            seconds += time.perf_counter() - started
            columns = np.array([result["input_ids"], result["attention_mask"]], np.int64)
            digests.append(zlib.crc32(columns))
            del result
        return {"seconds": seconds / len(lines), "digests": digests}

    def start(self, path):
        """The first thing that a process does."""

        def load_and_encode():
            self.tokenizer = self.engine.load(path)
            return self.engine.encode_one(
                self.tokenizer, "The quick brown fox jumps over the lazy dog, twice."
            )

        before = memory("VmRSS")
        seconds, ids = timed(load_and_encode)
        sizes = {"memory": memory("VmRSS") - before, "peak": memory("VmHWM") - before}
        return {"seconds": seconds, **sizes, "digests": self.digests([ids])}

    def hard(self, kind, size, **options):
        text = inputs.HARD_TEXTS[kind](size)
        seconds, batch = timed(self.engine.encode, self.tokenizer, [text], **options)
        return {
            "seconds": seconds,
            "peak": memory("VmHWM"),
            "digests": self.digests(self.engine.split(batch)),
        }

    def convert(self, source, output, **options):
        return {"seconds": timed(self.engine.convert, source, output, **options)[0]}

    def derive(self, what, **arguments):
        import derived

        return getattr(derived, what)(**arguments)


def main():
    peer, threads, envs = sys.argv[1:]
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # some peers print
    worker = None
    for line in sys.stdin:
        method, arguments = json.loads(line)
        try:
            worker = worker or Worker(ENGINES[peer](int(threads), envs))
            answer = {"result": getattr(worker, method)(**arguments)}
        except KeyboardInterrupt:
            return
        except BaseException as error:  # a panic in Rust is no Exception
            answer = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(answer), file=answers)


if __name__ == "__main__":
    main()
