"""Where the tests find models, texts, programs and other Python environments."""

import functools
import os
import shutil
from pathlib import Path

import pytest
from transformers_oracle import Oracle

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "fixtures"
ENVS = Path(os.environ.get("SPFAST_ENVS", ROOT / ".venvs"))
DATA = Path(os.environ["SPFAST_TEST_DATA"]) if os.environ.get("SPFAST_TEST_DATA") else None

FIXTURE_MODELS = sorted(FIXTURES.glob("*.model"))
REAL_MODELS = sorted(DATA.glob("models/*.model")) if DATA else []


def missing(what):
    """Skips the test, or fails it where everything is required."""
    if os.environ.get("SPFAST_REQUIRE_ALL") == "1":
        pytest.fail(f"required, but missing: {what}")
    pytest.skip(f"NOT TESTED, missing: {what}")


def pytest_generate_tests(metafunc):
    """A test runs for each model that its argument stands for."""
    real = REAL_MODELS or [None]
    for name, models in (
        ("fixture_model", FIXTURE_MODELS),
        ("real_model", real),
        ("any_model", FIXTURE_MODELS + real),
    ):
        if name in metafunc.fixturenames:
            metafunc.parametrize(name, models, indirect=True, ids=lambda path: path.stem if path else "real")


def _model(request):
    return request.param or missing("real models (SPFAST_TEST_DATA)")


fixture_model = pytest.fixture(_model, name="fixture_model")
real_model = pytest.fixture(_model, name="real_model")
any_model = pytest.fixture(_model, name="any_model")


@pytest.fixture(scope="session")
def fixtures():
    return FIXTURES


@pytest.fixture(scope="session")
def data():
    """The folder of real models and texts."""
    return DATA if DATA and DATA.is_dir() else missing("real models and texts (SPFAST_TEST_DATA)")


@pytest.fixture(scope="session")
def cli():
    return (
        os.environ.get("SPFAST_CLI") or shutil.which("spfast") or missing("the spfast program (SPFAST_CLI)")
    )


@pytest.fixture(scope="session")
def python_with():
    """Gives the interpreter of the environment that tests/requirements/NAME.txt describes."""

    def find(name):
        python = ENVS / name / "bin/python"
        return (
            str(python) if python.exists() else missing(f"the environment {name} (.ci/install python {name})")
        )

    return find


@pytest.fixture(scope="session")
def oracle_in(python_with):
    """Gives the transformers of an environment, which is started once."""
    started = {}

    def find(name):
        if name not in started:
            started[name] = Oracle(python_with(name))
        return started[name]

    yield find
    for oracle in started.values():
        oracle.close()


@pytest.fixture(scope="session")
def hub_folder(data):
    """Gives a hub model's tokenizer files. Like `data`, it is skipped on a bare checkout."""
    from huggingface_hub import snapshot_download

    @functools.cache
    def download(name):
        patterns = ["config.json", "*token*.json", "*.model"]
        return Path(snapshot_download(name, allow_patterns=patterns, ignore_patterns=["*/*"]))

    return download
