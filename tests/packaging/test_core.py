"""The core build, through CMake and as the two files of `make amalgamation`."""

import re
import shutil

import pytest
import sentencepiece
from building import (
    CONSUMER,
    ENVS,
    MODEL,
    ROOT,
    SYMBOLS,
    attempt,
    build,
    defined_symbols,
    dynamic_entries,
    exported_symbols,
    run,
    stripped_size,
)

STRICT = ("-std=c11", "-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The two files, on their own."""
    run("make", "-C", ROOT, "amalgamation", env={"SPFAST_ENVS": ENVS})
    return shutil.copytree(ROOT / "build/amalgamation", tmp_path_factory.mktemp("core") / "spfast")


@pytest.fixture(scope="module")
def compiled(folder):
    done = attempt("cc", "-c", "spfast.c", cwd=folder)
    assert (done.returncode, done.stderr) == (0, b"")
    return folder / "spfast.o"


def check_tests(folder, *command):
    """`command` compiles and links, and lacks only the test."""
    for test in ("expected_ids_test.c", "core/refusals_test.c"):
        run(*command, f"-I{folder}", ROOT / "tests/unit" / test, "-o", folder / "test")
        run(folder / "test", cwd=ROOT)


def test_it_gives_the_expected_ids(folder, compiled):
    check_tests(folder, "cc", compiled)


def test_it_defines_only_our_names(compiled):
    assert {name for name in defined_symbols(compiled) if not name.startswith("spf_")} == set(SYMBOLS)


def test_a_host_keeps_its_own_dependencies(folder, compiled):
    own = CONSUMER / "own_dependencies.c"
    for order in ([compiled, own], [own, compiled]):
        run("cc", "-I.", CONSUMER / "host.c", *order, "-o", "host", cwd=folder)
        run(folder / "host", MODEL)


def test_optimized_it_is_small_and_has_no_warning(folder):
    run(
        "gcc",
        *STRICT,
        "-O2",
        "-fPIC",
        "-fvisibility=hidden",
        "-c",
        "spfast.c",
        "-o",
        "optimized.o",
        cwd=folder,
    )
    check_tests(folder, "cc", folder / "optimized.o")
    run("gcc", "-shared", "optimized.o", "-o", "core.so", cwd=folder)
    assert stripped_size(folder / "core.so", folder) < 300_000


@pytest.mark.parametrize(
    "compiler",
    [
        "clang",
        "clang -DSPFAST_NO_THREADS",
        "aarch64-linux-gnu-gcc",
        "i686-linux-gnu-gcc",
        pytest.param("x86_64-w64-mingw32-gcc-posix", marks=pytest.mark.extended),
    ],
)
def test_other_compilers_have_no_warning(folder, compiler):
    run(*compiler.split(), *STRICT, "-fsyntax-only", "spfast.c", cwd=folder)


def test_the_webassembly_example(folder):
    (script,) = re.findall(
        r"```sh\n(clang --target=wasm.*?)```", (ROOT / "docs/embedding.md").read_text("utf-8"), re.S
    )
    for name in ("examples", "fixtures"):
        (folder / name).symlink_to(ROOT / name)
    printed = run("sh", "-ec", script.replace("build/amalgamation/", ""), cwd=folder)
    assert list(map(int, printed.split())) == sentencepiece.SentencePieceProcessor(str(MODEL)).encode(
        "Hello world"
    )


def test_through_cmake():
    built = build("core", SPFAST_CORE="ON", CMAKE_BUILD_TYPE="None")
    run("ctest", "--test-dir", built, "--output-on-failure", "--no-tests=error")
    assert exported_symbols(built / "libspfast.so") == SYMBOLS
    assert not re.search("cjson|utf8proc", " ".join(dynamic_entries(built / "libspfast.so", "NEEDED")))
