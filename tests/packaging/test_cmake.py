"""The C library as an outside project meets it. It starts from the build that `make` leaves in build/."""

import re
import shlex

import pytest
import sentencepiece
from building import (
    CONSUMER,
    MODEL,
    ROOT,
    SYMBOLS,
    attempt,
    defined_symbols,
    dynamic_entries,
    exported_symbols,
    run,
    stripped_size,
)

TEXT = "Hello world, 你好"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installed tree that has since been moved."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", ROOT / "build", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def check_program(*command, **options):
    expected = sentencepiece.SentencePieceProcessor(str(MODEL)).encode(TEXT)
    assert [int(word) for word in run(*command, TEXT, **options).split()] == expected


def test_installed_command(prefix):
    check_program(prefix / "bin" / "spfast", "encode", MODEL, "--text")


def test_shared_library(prefix, tmp_path):
    library = prefix / "lib" / "libspfast.so"
    assert dynamic_entries(library, "SONAME") == ["libspfast.so.0"]
    assert exported_symbols(library) == SYMBOLS
    assert not [name for name in dynamic_entries(library, "NEEDED") if "++" in name]
    assert stripped_size(library, tmp_path) < 1_000_000


def test_static_library_keeps_to_its_prefixes(prefix):
    names = defined_symbols(prefix / "lib/libspfast.a")
    assert {name for name in names if not name.startswith("spf_")} == set(SYMBOLS)


def test_the_package_holds_no_absolute_path(prefix):
    files = [*prefix.glob("lib/cmake/spfast/*"), prefix / "lib/pkgconfig/spfast.pc"]
    assert len(files) >= 5
    for path in files:
        assert re.findall(r"""(?:^|[\s";:=])/\w[^\s"]*""", path.read_text()) == [], path.name


@pytest.mark.parametrize("compiler", ["cc -x c -std=c11", "c++ -x c++ -std=c++11"])
@pytest.mark.parametrize("is_static", [False, True])
def test_pkg_config(prefix, tmp_path, compiler, is_static):
    query = ["pkg-config", "--cflags", "--libs", *["--static"] * is_static, "spfast"]
    flags = shlex.split(run(*query, env={"PKG_CONFIG_PATH": prefix / "lib" / "pkgconfig"}).decode())
    if is_static:
        flags[flags.index("-lspfast")] = "-l:libspfast.a"
    strict = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
    run(*compiler.split(), *strict, CONSUMER / "main.c", *flags, "-o", tmp_path / "main")
    check_program(tmp_path / "main", MODEL, env={} if is_static else {"LD_LIBRARY_PATH": prefix / "lib"})


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_host_may_compile_with_fast_math(prefix, tmp_path, compiler):
    """The files that add scores take the place of the library's own."""
    sources = [ROOT / "src/engine/model/unigram.c", ROOT / "src/engine/fast/commit.c"]
    run(compiler, "-O2", "-ffast-math", "-Werror", f"-I{ROOT}/src", "-c", *sources, cwd=tmp_path)
    libraries = shlex.split(run("pkg-config", "--libs", "libprotobuf-c", "libcjson", "libutf8proc").decode())
    for test in ("expected_ids_test", "fast_path_test"):
        inputs = [ROOT / f"tests/unit/{test}.c", *tmp_path.glob("*.o"), prefix / "lib/libspfast.a"]
        headers = shlex.split(run("pkg-config", "--cflags", "libcjson").decode())
        run("cc", f"-I{ROOT}/src", *headers, *inputs, *libraries, "-lm", "-o", tmp_path / test)
        run(tmp_path / test, cwd=ROOT)


@pytest.mark.parametrize(
    "way", ["find_package", pytest.param("add_subdirectory", marks=pytest.mark.extended)]
)
def test_cmake_project(prefix, tmp_path, way):
    setting = f"-DCMAKE_PREFIX_PATH={prefix}" if way == "find_package" else f"-DSPFAST_CHECKOUT={ROOT}"
    run("cmake", "-S", CONSUMER, "-B", tmp_path, setting)
    run("cmake", "--build", tmp_path)
    for program in ("c_shared", "c_static", "cpp_shared", "cpp_static"):
        check_program(tmp_path / program, MODEL)


@pytest.mark.parametrize("mode", ["auto", "system"])
def test_missing_dependencies_are_named(tmp_path, mode):
    nothing = {"PKG_CONFIG_LIBDIR": tmp_path, "PKG_CONFIG_PATH": tmp_path}
    result = attempt("cmake", "-S", ROOT, "-B", tmp_path, f"-DSPFAST_DEPENDENCIES={mode}", env=nothing)
    assert result.returncode != 0
    assert b"libprotobuf-c-dev libcjson-dev libutf8proc-dev" in result.stderr


def test_generated_code_is_fresh(tmp_path):
    run("make", "-C", ROOT, "proto", f"PROTO_OUT={tmp_path}")
    for name in ("model.pb-c.c", "model.pb-c.h"):
        assert (tmp_path / name).read_text() == (ROOT / "proto" / name).read_text(), "run `make proto`"
