"""Passes that are long enough to compare: short work is repeated, and the contestants take turns."""

import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from statistics import mean

from session import PeerError, pinned


@dataclass(eq=False)
class Contestant:
    record: dict
    work: Callable  # does the job once, with a fresh tokenizer; gives digests if `check` is set
    is_slow: bool = False  # so it does the job only once in all
    digests: list | None = None


def fresh(process, source, method, **arguments):
    """The work of a worker that loads `source` anew before each call of `method`."""

    def work(check):
        process.call("load", **source)
        return process.call(method, **arguments, check=check)

    return work


def time_command(command, threads):
    with pinned(threads):
        started = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return {"seconds": time.perf_counter() - started}


def take_turn(contestant):
    answer = contestant.work(check=contestant.digests is None)
    digests, seconds = answer.pop("digests"), answer.pop("seconds")
    if contestant.digests is None:
        contestant.digests = digests
    contestant.record.update(answer)
    return seconds


def time_pass(session, contestants):
    """The turn is always of the one that has had the least time, so that all meet the same noise."""
    times = {contestant: [] for contestant in contestants}
    waiting = list(contestants)
    while waiting:
        contestant = min(waiting, key=lambda one: sum(times[one]))
        record = contestant.record
        try:
            times[contestant].append(take_turn(contestant))
        except PeerError as error:
            session.fail(record["peer"], record["model"], f"failed to encode: {error}")
            record["seconds"].clear()
            waiting.remove(contestant)
            continue
        if contestant.is_slow or sum(times[contestant]) >= session.options.pass_seconds:
            record["seconds"].append(mean(times[contestant]))
            waiting.remove(contestant)


def time_passes(session, contestants, runs):
    for _ in range(runs):
        time_pass(session, contestants)
        contestants = [one for one in contestants if one.record["seconds"] and not one.is_slow]


def compare(record, digests, expected):
    """A peer that was given only the start of a text has fewer digests."""
    is_prefix = record.get("bytes", 0) < record.get("total_bytes", 0)
    expected = expected[: len(digests)] if is_prefix else expected
    record["checked"] = len(expected)
    record["differing"] = sum(a != b for a, b in zip_longest(digests, expected))


def check_ids(contestants, expected):
    for contestant in contestants:
        if contestant.digests is not None:
            compare(contestant.record, contestant.digests, expected)
