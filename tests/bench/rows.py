"""The measurements. Each function takes one model; every pass goes round all the peers before the next."""

import subprocess
import time

import calls
import inputs
from engines import ENGINES
from session import PeerError, Process, pinned

PROBE_DOCUMENTS = 32
WHOLE_TEXT_SECONDS, PREFIX_SECONDS = 0.3, 0.06
LARGE_FILE_SIZE, PROMPT_BYTES, DECODE_BYTES = 100_000_000, 200_000, 1_000_000
HARD_SIZES = (1_000_000, 10_000_000)
NBEST_BYTES = 100_000
SAMPLED_BY_PEER = 20  # it is given one document in so many


def add_pass(record, answer, expected=None):
    record["seconds"].append(answer.pop("seconds"))
    digests = answer.pop("digests", None)
    if digests is not None and expected is not None:
        record["checked"] = len(digests)
        record["differing"] = sum(a != b for a, b in zip(digests, expected, strict=False))
    record.update(answer)


def fresh_passes(session, model, processes, method, arguments_of):
    """Gives every process a new tokenizer, all at once, and then times one at a time."""
    working = [process for process in processes if session.source(process.peer, model)]
    for process in working:
        process.send("load", **session.source(process.peer, model))
    for step in (Process.receive, lambda process: process.call(method, **arguments_of(process))):
        answers = {}
        for process in working:
            try:
                answers[process] = step(process)
            except PeerError as error:
                session.fail(process.peer, model, f"failed to encode: {error}")
        working = list(answers)
    return answers


def choose_counts(session, model, peers, text):
    """How many documents each peer gets. One that may be the fastest gets None, which is all."""
    arguments = {"text": text, "limit": session.options.limit, "count": PROBE_DOCUMENTS}
    probes = fresh_passes(
        session, model, [session.process(peer) for peer in peers], "encode", lambda _: arguments
    )
    speeds = {process.peer: probe["bytes"] / probe["seconds"] for process, probe in probes.items()}
    size = next(iter(probes.values()))["total_bytes"]
    fastest = max((speed for peer, speed in speeds.items() if peer != "spfast"), default=0)
    return {
        peer: None
        if ENGINES[peer].caches_words or speed > fastest * 0.7 or size / speed < WHOLE_TEXT_SECONDS
        else max(PROBE_DOCUMENTS, int(speed * PREFIX_SECONDS / inputs.DOCUMENT_SIZE))
        for peer, speed in speeds.items()
    }


def encode_text(session, model, name, text):
    arguments = {"text": text, "limit": session.options.limit}
    expected = session.expected(model, "encode", **arguments, check=True)
    counts = choose_counts(session, model, session.peers_for(model), text)
    records = {
        session.process(peer, threads): session.record(
            "encode", model, peer, text=name, threads=threads, file=session.files[peer, model.name]
        )
        for threads in session.threads
        for peer in counts
    }

    def arguments_of(process):
        return {**arguments, "count": counts[process.peer], "check": not records[process]["seconds"]}

    for _ in range(session.options.runs):
        for process, answer in fresh_passes(session, model, records, "encode", arguments_of).items():
            add_pass(records[process], answer, expected)


def encode(session, model):
    for name, text in session.texts.items():
        encode_text(session, model, name, text)


def prompts(session, model):
    name, text = next(iter(session.texts.items()))
    arguments = {"text": text, "limit": session.limit(PROMPT_BYTES), "check": True}
    expected = session.expected(model, "prompts", **arguments)
    peers = session.peers_for(model, [peer for peer, engine in ENGINES.items() if engine.encode_one])
    records = {session.process(peer): session.record("prompts", model, peer, text=name) for peer in peers}
    for _ in range(session.options.runs):
        for process, answer in fresh_passes(session, model, records, "prompts", lambda _: arguments).items():
            add_pass(records[process], answer, expected)


def decode(session, model):
    processes = [session.process(peer) for peer in ("sentencepiece", "spfast")]
    for process in processes:
        process.call("load", path=model.path)
    for name, text in session.texts.items():
        for process in processes:
            process.call("prepare_decoding", text=text, limit=session.limit(DECODE_BYTES))
        for form in ("lists", "arrays"):
            records = [
                session.record("decode", model, process.peer, text=name, form=form) for process in processes
            ]
            for _ in range(session.options.runs):
                answers = [process.call("decode", form=form) for process in processes]
                expected = answers[0]["digests"]
                for record, answer in zip(records, answers, strict=True):
                    add_pass(record, answer, expected)


def algorithm_of(session, model):
    session.process("spfast").call("load", path=model.path)
    return session.process("spfast").call("algorithm")


def against_sentencepiece(session, model, row, labels, arguments_of):
    records = {peer: session.record(row, model, peer, **labels) for peer in ("sentencepiece", "spfast")}
    for _ in range(session.options.runs):
        answers = {}
        for peer in records:
            session.process(peer).call("load", path=model.path)
            answers[peer] = session.process(peer).call(row, **arguments_of(peer))
        expected = answers["sentencepiece"]["digests"]
        for peer, answer in answers.items():
            add_pass(records[peer], answer, expected)


def sample_text(session, model, name, text, size):
    arguments = {"text": text, "limit": session.options.limit, "size": size, "checked_step": SAMPLED_BY_PEER}

    def arguments_of(peer):
        return {**arguments, "step": 1 if peer == "spfast" else SAMPLED_BY_PEER}

    against_sentencepiece(session, model, "sample", {"text": name, "size": size}, arguments_of)


def sample(session, model):
    if algorithm_of(session, model) not in ("unigram", "bpe"):
        return
    for name, text in session.texts.items():
        for size in (inputs.DOCUMENT_SIZE, inputs.PROMPT_SIZE):
            sample_text(session, model, name, text, size)


def nbest_text(session, model, name, text):
    arguments = {"text": text, "limit": session.limit(NBEST_BYTES)}
    against_sentencepiece(session, model, "nbest", {"text": name}, lambda _: arguments)


def nbest(session, model):
    if algorithm_of(session, model) != "unigram":
        return
    for name, text in session.texts.items():
        nbest_text(session, model, name, text)


def against_first(session, model, row, labels, peers, method, **arguments):
    """`peers` gives the worker of each library. The first library's results are the expected ones."""
    records = {library: session.record(row, model, library, **labels) for library in peers}
    arguments.update(text=next(iter(session.texts.values())), limit=session.options.limit)
    for _ in range(session.options.runs):
        answers = [
            session.process(peers[library]).call(method, library=library, **arguments) for library in peers
        ]
        expected = answers[0]["digests"]
        for record, answer in zip(records.values(), answers, strict=True):
            add_pass(record, answer, expected)


def short_calls(session, model):
    peers = {"sentencepiece": "sentencepiece", calls.NATIVE: "spfast", calls.STAND_IN: "spfast"}
    for name in calls.CALLS:
        against_first(
            session, model, "calls", {"call": name}, peers, "short_call", name=name, path=model.path
        )


def model_input(session, model):
    if "transformers" not in session.versions or not model.published:
        return
    peers = {"transformers": "transformers", calls.NATIVE: "spfast", "spfast.transformers": "spfast"}
    lines = {"text": next(iter(session.texts.values())), "limit": session.options.limit}
    left_out = session.process("transformers").call("disputed_lines", path=model.path, **lines)
    for form, tensors in ("lists", None), ("numpy", "np"):
        arguments = {"folder": model.path.parent, "tensors": tensors, "left_out": left_out}
        against_first(session, model, "inputs", {"form": form}, peers, "model_input", **arguments)


def time_command(command, threads):
    with pinned(threads):
        started = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return {"seconds": time.perf_counter() - started}


def large_file(session, model):
    if len(session.threads) < 2:
        return
    path, size = session.options.work / "large.txt", session.limit(LARGE_FILE_SIZE)
    text = b"\n".join(inputs.read_text(text, size) for text in session.texts.values())
    path.write_bytes(text * max(1, round(size / len(text))))
    for form, flags in (("lines", []), ("whole", ["--whole"])):
        records = [session.record("file", model, "spfast", form=form, threads=threads) for threads in (1, 2)]
        for _ in range(session.options.runs):
            for record in records:
                command = [
                    session.cli,
                    "encode",
                    model.path,
                    path,
                    *flags,
                    "--threads",
                    str(record["threads"]),
                ]
                add_pass(record, {**time_command(command, record["threads"]), "bytes": path.stat().st_size})
    path.unlink()


def cold_starts(session, model, row, peers, path):
    records = [session.record(row, model, peer) for peer in peers]
    for _ in range(session.options.runs):
        for record in records:
            with Process(session.options, record["peer"], max(session.threads)) as process:
                try:
                    add_pass(record, process.call("start", path=path))
                except PeerError as error:
                    session.fail(process.peer, model, f"would not load: {error}")


def load(session, model):
    cold_starts(session, model, "load", ("spfast", "sentencepiece"), model.path)


def load_json(session, model):
    peers = [peer for peer in ("spfast", "tokenizers-0.23", "tokenizers-1.0") if peer in session.versions]
    cold_starts(session, model, "json", peers, model.published or session.standard_json(model))


def convert(session, model):
    folder, output = session.derive("folder", model), session.options.work / "converted"
    ours, theirs = (session.record("convert", model, peer) for peer in ("spfast", "transformers"))
    has_peer = "transformers" in session.versions
    for run in range(session.options.runs + 1):  # the first pays for transformers' lazy imports
        command = [session.cli, "convert", folder, "-o", output / "spfast", "--force"]
        output.mkdir(exist_ok=True)
        answers = [(ours, time_command(command, max(session.threads)))]
        try:
            if has_peer:
                process = session.process("transformers", max(session.threads))
                answers.append(
                    (theirs, process.call("convert", folder=folder, output=output / "transformers"))
                )
        except PeerError as error:
            session.fail("transformers", model, f"would not convert: {error}")
            has_peer = False
        for record, answer in answers if run else ():
            add_pass(record, answer)


def hard(session, model):
    """One pass each, in a new process for its peak memory. sentencepiece checks the smaller size."""
    for kind in inputs.HARD_TEXTS:
        for full_size in HARD_SIZES:
            size = session.limit(HARD_SIZES[-1]) * full_size // HARD_SIZES[-1]
            is_checked = full_size == HARD_SIZES[0]
            expected = session.expected(model, "hard", kind=kind, size=size) if is_checked else None
            with Process(session.options, "spfast", 1) as process:
                process.call("load", path=model.path)
                answer = process.call("hard", kind=kind, size=size, parse_special="special" in kind)
            add_pass(session.record("hard", model, "spfast", text=kind, bytes=size), answer, expected)


ROWS = {
    "encode": encode,
    "file": large_file,
    "prompts": prompts,
    "decode": decode,
    "sample": sample,
    "nbest": nbest,
    "calls": short_calls,
    "inputs": model_input,
    "load": load,
    "json": load_json,
    "convert": convert,
    "hard": hard,
}
