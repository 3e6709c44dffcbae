"""The row for long jobs: a first pass over each corpus, from Python and with the command."""

import sys
from contextlib import ExitStack
from pathlib import Path

import fresh_memory
import inputs
from engines import BUILDS
from passes import Contestant, check_ids, fresh, time_command, time_passes
from session import Process

PEERS = (*BUILDS, "gigatoken", "sentencepiece-lite")
CHECKED_STEP = 50  # sentencepiece is given one document in so many


def thread_counts(session, peer):
    return session.threads if peer == "spfast" else [count for count in session.threads if count == 1]


def command_work(session, model, corpus, peer, threads):
    """The time is that of the whole process, which writes the narrowest format that holds the ids."""
    reader = session.process("spfast")
    reader.call("load", path=model.path)
    width = 2 if reader.call("vocabulary_size") <= 2**16 else 4
    output = session.options.work / "corpus.bin"
    command = [session.clis[peer], "encode", model.path, corpus, "--jsonl", "text", "-o", output, "--force"]
    command += ["--format", f"u{8 * width}", "--threads", str(threads)]

    def work(check):
        fresh_memory.warm_up(2 * corpus.stat().st_size)
        answer = time_command(command, threads)
        answer["digests"] = reader.call("digests_of_file", path=output, width=width) if check else None
        output.unlink()
        Path(f"{output}.idx").unlink()
        return answer

    return work


def encode_corpus(session, model, name, corpus, processes):
    def record(peer, threads, caller):
        return session.record("corpora", model, peer, text=name, threads=threads, caller=caller)

    from_python = [
        Contestant(
            record(process.peer, process.threads, "Python"),
            fresh(process, session.source(process.peer, model), "encode_corpus", text=corpus),
            is_slow=process.peer not in BUILDS,
        )
        for process in processes
        if session.source(process.peer, model)
    ]
    commands = [
        Contestant(record(peer, threads, "command"), command_work(session, model, corpus, peer, threads))
        for peer in session.clis
        for threads in thread_counts(session, peer)
    ]
    time_passes(session, from_python + commands, session.options.runs)
    ours = from_python[0]
    for command in commands:
        command.record["bytes"] = ours.record["bytes"]
    # All must agree on every document, and with sentencepiece on those that it is given.
    expected = list(ours.digests)
    expected[::CHECKED_STEP] = session.expected(
        model, "encode_corpus", text=corpus, step=CHECKED_STEP, check=True
    )
    check_ids(from_python + commands, expected)


def shortened(session, corpus):
    if not session.options.limit:
        return corpus
    path = session.options.work / corpus.name.replace(".jsonl", "-start.jsonl")
    with open(corpus, "rb") as file:
        path.write_bytes(b"".join(file.readlines(session.options.limit)))
    return path


def corpora(session):
    folder = session.options.corpus_dir or session.options.work / "corpora"
    for name in session.options.corpora:
        corpus = shortened(session, inputs.find_corpus(name, folder))
        with ExitStack() as stack:  # each worker holds the corpus, so none outlives it
            processes = [
                stack.enter_context(Process(session.options, peer, threads))
                for peer in PEERS
                if peer in session.versions
                for threads in thread_counts(session, peer)
            ]
            for model in session.main_models:
                print(f"corpora: {name}, {model.name}", file=sys.stderr)
                encode_corpus(session, model, name, corpus, processes)
