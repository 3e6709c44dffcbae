"""The row for every model and folder of the test data, which finds those much slower than Llama 2."""

import json
import subprocess
from pathlib import Path

import inputs
import install
from passes import Contestant, compare, fresh, time_passes

CHECKED_STEP = 20  # the oracle is given one document in so many
ORACLE = Path(__file__).with_name("source_oracle.py")
ORACLE_ENVIRONMENTS = ("slow", "sentencepiece021")  # the second loads a model with a NUL in a piece


def find_sources(session):
    data = inputs.test_data("The sources row")
    patterns = ("models/*.model", "folders/*", "odd-folders/*")
    paths = {str(path.relative_to(data)): path for one in patterns for path in sorted(data.glob(one))}
    hub_names = [place for place in inputs.MODELS.values() if isinstance(place, str)]
    words = session.options.sources or [""]
    return [
        inputs.Model(name, paths.get(name) or Path(session.download(name)), None)
        for name in [*paths, *hub_names]
        if name == inputs.REFERENCE_SOURCE or any(word in name for word in words)
    ]


def expected_digests(session, paths, arguments):
    digests = {}
    for environment in ORACLE_ENVIRONMENTS:
        python = install.install_test_environment(session.options.envs, environment)
        missing = [path for path in paths if str(path) not in digests]
        request = json.dumps({"paths": missing, "step": CHECKED_STEP, **arguments}, default=str)
        with open(session.options.work / "workers.log", "a") as log:
            answer = subprocess.check_output([python, ORACLE], input=request, text=True, stderr=log)
        digests.update(json.loads(answer))
    return digests


def sources(session):
    """One pass each, but all take turns within it."""
    name, text = next(iter(session.texts.items()))
    arguments = {"text": text, "limit": session.options.limit}
    found = find_sources(session)
    contestants = [
        Contestant(
            session.record("sources", source, "spfast", text=name),
            fresh(session.process("spfast"), {"path": source.path}, "encode", **arguments),
        )
        for source in found
    ]
    time_passes(session, contestants, runs=1)
    expected = expected_digests(session, [source.path for source in found], arguments)
    reference = next(one.record for one in contestants if one.record["model"] == inputs.REFERENCE_SOURCE)
    for source, contestant in zip(found, contestants, strict=True):
        record = contestant.record
        record["share"] = reference["seconds"][0] / record["seconds"][0]
        compare(record, contestant.digests[::CHECKED_STEP], expected[str(source.path)])
