"""The C binding inside an interpreter: references, failed allocations, threads and Ctrl-C.

It needs nothing but spfast, so that every Python runs it. Usage: MODEL EXPECTED, where the second is a
JSON file of texts with sentencepiece's results.
"""

import copy
import ctypes
import gc
import json
import signal
import sys
import threading
import time
from array import array
from contextlib import suppress
from pathlib import Path

import spfast

MODEL = sys.argv[1]
EXPECTED = json.loads(Path(sys.argv[2]).read_text("utf-8"))
TEXTS, IDS, PIECES, DECODED = (EXPECTED[name] for name in ("texts", "ids", "pieces", "decoded"))
OFFSETS = [list(map(tuple, row)) for row in EXPECTED["offsets"]]

TEXT = "of the wörld, a longer text 🦙 " * 20
FEW = [TEXT, "a", TEXT.encode(), bytearray(b"of"), "é"]
WINDOWS = {"truncation": True, "max_length": 99, "padding": True, "return_overflowing_tokens": True}
GOOD_CALLS = [
    lambda tok: tok.encode(TEXT),
    lambda tok: tok.encode_pieces(TEXT),
    lambda tok: tok.encode_with_offsets(TEXT),
    lambda tok: tok.encode_batch(FEW),
    lambda tok: tok.encode_pieces_batch(FEW),
    lambda tok: tok.encode_with_offsets_batch(FEW[1:]),
    lambda tok: tok.encode_flat(FEW)[0].tolist(),
    lambda tok: tok.sample_batch(FEW, seed=1),
    lambda tok: tok.nbest("of the world", 3),
    lambda tok: dict(tok(FEW[:2], FEW[:2], return_offsets_mapping=True, return_length=True, **WINDOWS)),
    lambda tok: tok([FEW[3:], []], is_split_into_words=True).word_ids(),
    lambda tok: tok.decode([300, 400] * 9) + tok.decode(array("i", [300])),
    lambda tok: tok.decode_batch([[300], (400,), range(9)]),
    lambda tok: tok.decode_pieces(["▁the", TEXT]),
    lambda tok: (tok.id_to_token(300), tok.id_to_bytes(300), tok.id_score(300), tok.token_to_id("▁world")),
]
BAD_CALLS = [
    lambda tok: tok.encode(TEXT + "\ud800"),
    lambda tok: tok.encode_batch([*FEW, None]),
    lambda tok: tok.encode_flat([*FEW, "\ud800"]),
    lambda tok: tok(FEW, [*FEW[1:], 5]),
    lambda tok: tok(FEW, truncation="only_second", max_length=3),
    lambda tok: tok.decode_batch([[300], [300, 10**6]]),
    lambda tok: tok.decode([300, 1.5]),
    lambda tok: tok.decode_pieces([TEXT, None]),
    lambda tok: tok.id_score(-1),
]


def load():
    return spfast.Tokenizer.from_file(MODEL, pad_token="<pad>")


def check_results(tok):
    assert tok.encode_batch(TEXTS, threads=2) == list(map(tok.encode, TEXTS)) == IDS
    assert tok.encode_pieces_batch(TEXTS) == list(map(tok.encode_pieces, TEXTS)) == PIECES
    assert (
        tok.encode_with_offsets_batch(TEXTS)
        == list(map(tok.encode_with_offsets, TEXTS))
        == list(zip(IDS, OFFSETS))
    )
    assert tok(TEXTS, parse_special=False)["input_ids"] == IDS
    assert tok.decode_batch(IDS) == list(map(tok.decode, IDS)) == DECODED


def check_threads_share_a_tokenizer_and_its_arguments():
    tok, passed = load(), []
    texts, ids = TEXTS[:50], IDS[1] * 9

    def work():
        for _ in range(5):
            check_results(tok)
            for _ in range(50):
                assert all(row in IDS[:50] for row in tok.encode_batch(texts))
                tok.decode(ids)
        passed.append(True)

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads):
        texts[:] = [text.encode().decode() for text in TEXTS[:50]]  # frees the strings that were there
        ids[:] = [id + 0 for id in IDS[1] * 9]
        time.sleep(0)
    assert passed == [True] * 4


def run_all(tok):
    for call in GOOD_CALLS:
        call(tok)
    for call in BAD_CALLS:
        try:
            call(tok)
        except (spfast.Error, TypeError):
            continue
        raise AssertionError(f"line {call.__code__.co_firstlineno} raised nothing")


def counts():
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()  # it holds names, and None
    gc.collect()
    return sys.getallocatedblocks(), sys.getrefcount(TEXT), sys.getrefcount(FEW[2]), sys.getrefcount(None)


def check_nothing_leaks():
    rounds = 50
    for _ in range(3):
        run_all(load())
    before = counts()
    for _ in range(rounds):
        run_all(load())
    assert all(abs(now - then) < rounds / 2 for now, then in zip(counts(), before)), (before, counts())
    assert all(map(gc.is_tracked, load().encode_batch(FEW)))


def check_each_allocation_may_fail():
    import _testcapi

    def attempt(call, tok, doomed):
        _testcapi.set_nomemory(doomed, doomed + 1)
        try:
            return call(tok)
        finally:
            _testcapi.remove_mem_hooks()

    expected = [call(load()) for call in GOOD_CALLS]
    loaded = load()
    before, failures = counts(), 0
    for call, result in zip(GOOD_CALLS, expected):
        for doomed in [*range(120), *range(120, 600, 7)]:
            tok = copy.copy(loaded)
            tok.encode("")  # so that it has an encoder, whose ready objects are yet to be made
            try:
                assert attempt(call, tok, doomed) == result
            except (MemoryError, ctypes.ArgumentError) as error:  # ctypes wraps its own
                assert "MemoryError" in repr(error)
                failures += 1
                assert call(tok) == result
    assert failures > 300
    if sys.version_info < (3, 11):  # from then on, Python itself loses arguments when a call cannot start
        assert counts()[0] - before[0] < 100, (before, counts())


def check_other_threads_run_and_ctrl_c_stops_a_batch():
    tok, texts = load(), ["hello world " * 10_000] * 500_000  # minutes of work
    signal.signal(signal.SIGINT, signal.default_int_handler)
    short = {"truncation": True, "truncation_side": "left", "max_length": 5}
    for call in (
        lambda: tok.encode_batch(texts, 1),
        lambda: tok.encode_flat(texts[:8000], 1),
        lambda: tok(texts, **short),
    ):
        timer, results = threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]), []
        started = time.process_time()
        with suppress(KeyboardInterrupt):
            timer.start()
            results.append(call())
        assert not results and time.process_time() - started < 1
    check_results(tok)


if __name__ == "__main__":
    check_results(load())
    check_threads_share_a_tokenizer_and_its_arguments()
    check_nothing_leaks()
    has_gil = getattr(sys, "_is_gil_enabled", lambda: True)()
    if has_gil:  # free-threaded 3.14's own PyList_New frees a stray pointer when its allocation fails
        check_each_allocation_may_fail()
    check_other_threads_run_and_ctrl_c_stops_a_batch()
    print("with the GIL" if has_gil else "without the GIL")
