"""spfast.transformers. Its tests, in drop_in/, run in one interpreter with transformers and torch."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import spfast

HERE = Path(__file__).parent


def test_against_the_original_tokenizers(python_with):
    paths = os.pathsep.join((str(Path(spfast.__file__).parents[1]), str(HERE)))
    command = [python_with("torch"), "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    done = subprocess.run(
        [*command, "-o", "python_files=*.py", HERE / "drop_in"],
        env={**os.environ, "PYTHONPATH": paths, "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-20000:] + done.stderr[-3000:]
    if "skipped" in done.stdout:
        pytest.skip(done.stdout[-2000:])


def test_without_transformers(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(ImportError, match="needs transformers 5"):
        __import__("spfast.transformers")
