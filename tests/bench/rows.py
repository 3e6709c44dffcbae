"""The measurements. Each function takes one model; every pass goes round all the peers before the next."""

from itertools import product

import calls
import inputs
from engines import BUILDS, ENGINES
from passes import Contestant, check_ids, compare, fresh, time_passes
from session import PeerError, Process

PROBE_DOCUMENTS = 32
SLOW_PEER_SECONDS = 0.3
PROMPT_BYTES, DECODE_BYTES, CONVERTED_BYTES = 200_000, 1_000_000, 100_000
HARD_SIZES = (1_000_000, 10_000_000)
NBEST_BYTES = 100_000
SAMPLED_BY_PEER = 20  # it is given one document in so many
LOADS_PER_RUN, CONVERSIONS_PER_RUN = 5, 3  # they are too brief for one to tell much


def add_pass(record, answer, expected=None):
    record["seconds"].append(answer.pop("seconds"))
    digests = answer.pop("digests", None)
    record.update(answer)
    if digests is not None and expected is not None:
        compare(record, digests, expected)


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
                session.fail(process.peer, model.name, f"failed to encode: {error}")
        working = list(answers)
    return answers


def choose_counts(session, model, peers, text):
    """How many documents each peer gets. One that may be the fastest gets None, which is all."""
    arguments = {"text": text, "limit": session.options.limit, "count": PROBE_DOCUMENTS}
    processes = [session.process(peer) for peer in peers if peer not in BUILDS]
    probes = fresh_passes(session, model, processes, "encode", lambda _: arguments)
    speeds = {process.peer: probe["bytes"] / probe["seconds"] for process, probe in probes.items()}
    counts = dict.fromkeys(session.clis)
    for peer, speed in speeds.items():
        may_be_fastest = ENGINES[peer].caches_words or speed > max(speeds.values()) * 0.7
        count = max(PROBE_DOCUMENTS, int(speed * SLOW_PEER_SECONDS / inputs.DOCUMENT_SIZE))
        counts[peer] = None if may_be_fastest else count
    return counts


def encode_text(session, model, name, text):
    """Two threads get one pass, and only the peers that may be the fastest."""
    arguments = {"text": text, "limit": session.options.limit}
    expected = session.expected(model, "encode", **arguments, check=True)
    counts = choose_counts(session, model, session.peers_for(model), text)

    def contestant(peer, threads):
        labels = {"text": name, "threads": threads, "file": session.files[peer, model.name]}
        process, source = session.process(peer, threads), session.source(peer, model)
        work = fresh(process, source, "encode", **arguments, count=counts[peer])
        return Contestant(session.record("encode", model, peer, **labels), work, counts[peer] is not None)

    for threads in session.threads:
        peers = [peer for peer in session.peers_for(model) if threads == 1 or counts[peer] is None]
        contestants = [contestant(peer, threads) for peer in peers]
        time_passes(session, contestants, session.options.runs if threads == 1 else 1)
        check_ids(contestants, expected)


def encode(session, model):
    for name, text in session.texts.items():
        encode_text(session, model, name, text)


def lines(session, model):
    name, text = next(iter(session.texts.items()))
    arguments = {"text": text, "limit": session.options.limit}
    expected = session.expected(model, "encode_lines", **arguments, form="lists", check=True)
    contestants = [
        Contestant(
            session.record("lines", model, peer, text=name, form=form),
            fresh(session.process(peer), {"path": model.path}, "encode_lines", **arguments, form=form),
            is_slow=peer not in BUILDS,
        )
        for form in ("arrays", "lists")
        for peer in (*session.clis, "sentencepiece")
    ]
    time_passes(session, contestants, runs=1)
    check_ids(contestants, expected)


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


def cold_starts(session, model, row, peers, path, runs, expected=None):
    records = [session.record(row, model, peer) for peer in peers]
    for _ in range(runs):
        for record in records:
            with Process(session.options, record["peer"], max(session.threads)) as process:
                try:
                    add_pass(record, process.call("start", path=path), expected)
                except PeerError as error:
                    session.fail(process.peer, model.name, f"would not load: {error}")


def load(session, model):
    expected = session.oracle.call("start", path=model.path)["digests"]
    peers, runs = (*session.clis, "sentencepiece"), session.options.runs * LOADS_PER_RUN
    cold_starts(session, model, "load", peers, model.path, runs, expected)


def load_json(session, model):
    peers = [peer for peer in ("spfast", "tokenizers-0.23", "tokenizers-1.0") if peer in session.versions]
    path = model.published or session.standard_json(model)
    cold_starts(session, model, "json", peers, path, session.options.runs)


def check_conversion(session, model, record, path):
    if "tokenizers-0.23" not in session.versions:
        return
    arguments = {"text": next(iter(session.texts.values())), "limit": session.limit(CONVERTED_BYTES)}
    reader = session.process("tokenizers-0.23")
    reader.call("load", path=path, numbering=session.derive("numbering", model, tokenizer_json=path))
    digests = reader.call("encode", **arguments, check=True)["digests"]
    compare(record, digests, session.expected(model, "encode", **arguments, check=True))


def convert(session, model):
    """transformers needs a folder that names the class, so its one time stands beside both of spfast's."""
    folder, threads = session.derive("folder", model), max(session.threads)
    output = session.options.work / "converted" / model.name
    output.mkdir(parents=True, exist_ok=True)
    forms = {"folder": {"source": folder}}
    if algorithm_of(session, model) == "bpe":
        forms["bare"] = {"source": model.path, "family": "llama"}
    peers = (*session.clis, "transformers")
    records = {
        (form, peer): session.record("convert", model, peer, form=form) for form in forms for peer in peers
    }
    has_peer = "transformers" in session.versions
    for run in range(session.options.runs * CONVERSIONS_PER_RUN + 1):  # the first pays for lazy imports
        answers = {
            (form, peer): session.process(peer, threads).call(
                "convert", **forms[form], output=output / f"{peer}-{form}"
            )
            for form, peer in product(forms, session.clis)
        }
        try:
            if has_peer:
                process = session.process("transformers", threads)
                answer = process.call("convert", source=folder, output=output / "transformers")
                answers.update({(form, "transformers"): dict(answer) for form in forms})
        except PeerError as error:
            session.fail("transformers", model.name, f"would not convert: {error}")
            has_peer = False
        for key, answer in answers.items() if run else ():
            add_pass(records[key], answer)
    for form in forms:
        check_conversion(session, model, records[form, "spfast"], output / f"spfast-{form}/tokenizer.json")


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
    "lines": lines,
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
ROWS_OF_MAIN_MODELS = ("lines", "sample", "nbest", "calls", "inputs")
