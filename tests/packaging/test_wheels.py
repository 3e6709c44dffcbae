"""Each way to install the Python package, into a clean environment outside the checkout."""

import json
import shutil
import sys
import zipfile

import check_wheel
import pytest
import sentencepiece
from building import (
    ENVS,
    FROM_SOURCE,
    MODEL,
    ROOT,
    SYMBOLS,
    attempt,
    definitions,
    dynamic_entries,
    exported_symbols,
    run,
    stripped_size,
)

OLDEST_PYTHON = ENVS / "conda" / "bin" / "python3.9"
UNOPTIMIZED = "--config-settings=cmake.build-type=Debug"  # only to be quick
TEXT = "It is a truth universally acknowledged, 你好"


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """An sdist, and the self-contained wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    settings = definitions(FROM_SOURCE, "-Ccmake.define.")
    run(ENVS / "tools" / "bin" / "python", "-m", "build", "--no-isolation", "-o", folder, *settings, ROOT)
    return folder


@pytest.fixture
def wheel(dist):
    (path,) = dist.glob("*.whl")
    return path


def install_and_convert(python, folder, *what):
    run(python, "-m", "venv", "--without-pip", folder / "env")
    scripts = folder / "env" / "bin"
    run(python, "-m", "pip", "--python", scripts / "python", "install", *what, cwd=folder)
    run(scripts / "spfast", "convert", MODEL, cwd=folder)
    assert (folder / "tokenizer.json").read_bytes() == run(ROOT / "build/spfast", "convert", MODEL, "-o", "-")
    program = "import spfast, sys; print(spfast.Tokenizer.from_file('tokenizer.json').encode(sys.argv[1]))"
    ids = json.loads(run(scripts / "python", "-c", program, TEXT, cwd=folder))
    assert ids == sentencepiece.SentencePieceProcessor(str(MODEL)).encode(TEXT)
    assert b"[verify]" in attempt(scripts / "spfast-verify", MODEL).stderr  # it names the missing extra


def test_binaries_fit_the_tag(wheel, tmp_path):
    assert list(check_wheel.faults(wheel)) == []
    mislabelled = shutil.copy(wheel, tmp_path / "spfast-0-py3-none-macosx_11_0_arm64.whl")
    assert len(list(check_wheel.faults(mislabelled))) == 2


def test_wheel_is_self_contained(wheel, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    library = tmp_path / "spfast" / "libspfast.so"
    for binary in (library, *tmp_path.glob("*.data/scripts/spfast")):
        needed = {name.split(".")[0] for name in dynamic_entries(binary, "NEEDED")}
        assert {name for name in needed if not name.startswith("ld-linux")} <= {"libc", "libm", "libpthread"}
    assert exported_symbols(library) == SYMBOLS
    assert stripped_size(library, tmp_path) < 1_200_000
    licenses = {path.stem for path in tmp_path.glob("*.dist-info/licenses/*")}
    assert licenses == {"LICENSE", "protobuf_c", "cjson", "utf8proc"}


def test_install_wheel_on_the_oldest_python(wheel, tmp_path):
    install_and_convert(OLDEST_PYTHON, tmp_path, "--no-index", wheel)


@pytest.mark.extended
def test_install_sdist(dist, tmp_path):
    install_and_convert(sys.executable, tmp_path, "--no-cache-dir", UNOPTIMIZED, *dist.glob("*.tar.gz"))


@pytest.mark.extended
def test_install_from_git(tmp_path):
    install_and_convert(sys.executable, tmp_path, UNOPTIMIZED, f"git+{ROOT.as_uri()}")
