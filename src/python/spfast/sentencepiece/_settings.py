"""Threads, and the settings that sentencepiece keeps for a whole process."""

from __future__ import annotations

import operator
import random

from .._base import thread_count

_MOST_THREADS = 1024

_seeds: random.Random | None = None


class ThreadPool:
    """Only a number of threads: spfast starts them for each call."""

    def __init__(self, num_threads: int) -> None:
        self._count = threads_for(num_threads, None)

    def num_threads(self) -> int:
        return self._count


def threads_for(num_threads: int, pool: ThreadPool | None) -> int:
    if not isinstance(num_threads, int):
        raise TypeError(f"num_threads must be an int, not {type(num_threads).__name__}")
    if pool is not None:
        return pool.num_threads()
    return thread_count(None) if num_threads < 0 else min(max(num_threads, 1), _MOST_THREADS)


def SetRandomGeneratorSeed(seed: int) -> None:
    """The calls that sample after this one give the same results in every run."""
    global _seeds
    _seeds = random.Random(operator.index(seed))


def next_seed() -> int | None:
    # Of Python's draws, only random() is promised to be the same in every version.
    return None if _seeds is None else int(_seeds.random() * 2**53)


def SetMinLogLevel(level: int) -> None:
    """Has no effect: spfast writes no log."""


def SetNBestTimeout(timeout_ms: int) -> None:
    """Has no effect: spfast never gives up on an n-best list."""


def SetDataDir(data_dir: str) -> None:
    """Has no effect: spfast reads no data files."""


set_random_generator_seed = SetRandomGeneratorSeed
set_min_log_level = SetMinLogLevel
set_nbest_timeout = SetNBestTimeout
set_data_dir = SetDataDir
