"""Cross builds. Those that an emulator can run must give the bytes that the build in build/ gives."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from building import (
    CONSUMER,
    ENVS,
    MODEL,
    ROOT,
    SYMBOLS,
    attempt,
    cross_build,
    defined_symbols,
    exported_symbols,
    run,
    stripped_size,
)
from check_wheel import machine_type

NATIVE = ROOT / "build" / "spfast"
QEMU = ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")
QUICK = {"CMAKE_BUILD_TYPE": "Debug", "CMAKE_C_FLAGS_DEBUG": "-O1"}
DATA = os.environ.get("SPFAST_TEST_DATA")
REAL_MODELS = ["llama2", "t5", "xlnet", "nmt_suffix", "wagahai"]
TEXT = "".join(
    [
        (ROOT / "src" / "spfast.h").read_text("utf-8"),
        (ROOT / "LICENSE").read_text("utf-8"),
        "吾輩は猫である。ﾊﾝｶｸ e\u0301 한글 🦙 ▁ \0 \x1a......  \t\r\n" * 20,
    ]
).encode()


def run_c_tests(folder, env=()):
    data = {"SPFAST_TEST_DATA": DATA} if DATA else {}
    command = ("ctest", "--test-dir", folder, "--output-on-failure", "--no-tests=error", "-j", os.cpu_count())
    run(*command, env={**dict(env), **data})


def check_same_output(command, model, text, env=()):
    for arguments in (("convert", model, "-o", "-"), ("encode", model, "--whole", "--threads", "2")):
        expected = run(NATIVE, *arguments, input=text)
        assert expected
        assert run(*command, *arguments, input=text, env=env) == expected


@pytest.fixture(scope="module")
def arm64():
    return cross_build("arm64", "linux-arm64")


def test_arm64_c_tests(arm64):
    assert b"neon" in run(*QEMU, arm64 / "spfast", "--version")
    run_c_tests(arm64)


def test_arm64_library(arm64, tmp_path):
    assert exported_symbols(arm64 / "libspfast.so") == SYMBOLS
    assert stripped_size(arm64 / "libspfast.so", tmp_path, "aarch64-linux-gnu-strip") < 1_200_000


@pytest.mark.parametrize("model", sorted((ROOT / "fixtures").glob("*.model")), ids=lambda path: path.stem)
def test_arm64_output_on_fixtures(arm64, model):
    check_same_output((*QEMU, arm64 / "spfast"), model, TEXT)


@pytest.mark.skipif(not DATA, reason="needs the real models; set SPFAST_TEST_DATA")
@pytest.mark.parametrize("name", REAL_MODELS)
@pytest.mark.extended
def test_arm64_output_on_real_models(arm64, name):
    novels = b"".join(path.read_bytes() for path in sorted(Path(DATA, "text").glob("*.txt")))
    check_same_output((*QEMU, arm64 / "spfast"), Path(DATA, "models", f"{name}.model"), TEXT + novels)


def test_arm64_library_is_refused_by_name(arm64):
    env = {"SPFAST_LIBRARY": arm64 / "libspfast.so", "PYTHONPATH": ROOT / "src" / "python"}
    message = attempt(sys.executable, "-c", "import spfast", env=env).stderr.decode()
    assert re.search("ImportError: .* built for arm64, but this Python runs on x86_64", message)


@pytest.fixture(scope="module")
def x86():
    return cross_build("x86", "linux-x86", **QUICK)


def test_32_bit_c_tests(x86):
    run_c_tests(x86)


def test_32_bit_output(x86):
    loader = ("/usr/i686-linux-gnu/lib/ld-linux.so.2", "--library-path", "/usr/i686-linux-gnu/lib")
    check_same_output((*loader, x86 / "spfast"), MODEL.with_stem("unigram_nfkc"), TEXT)


def test_a_host_keeps_its_own_dependencies(x86, tmp_path):
    """Each of the host's copies has one function that answers as no real one does."""
    library = x86 / "libspfast.a"
    names = {name for name in defined_symbols(library) if not name.startswith(("spf_", "__x86.get_pc_thunk"))}
    assert names == set(SYMBOLS)
    compile_ = ("i686-linux-gnu-gcc", "-static", "-w", f"-I{ROOT}/src")
    run(*compile_, "-c", CONSUMER / "own_dependencies.c", cwd=tmp_path)
    run("ar", "rcs", "libown.a", "own_dependencies.o", cwd=tmp_path)
    for order in ([library, "libown.a"], ["libown.a", library], [library, "own_dependencies.o"]):
        run(*compile_, CONSUMER / "host.c", *order, "-lm", "-o", "host", cwd=tmp_path)
        run(tmp_path / "host", MODEL, ROOT / "tests/fuzz/sources/albert.json")


def test_webassembly_c_tests():
    folder = cross_build("wasm", "wasm32-wasi", CMAKE_BUILD_TYPE="None")
    assert [path.name for path in folder.glob("libspfast*")] == ["libspfast.a"]
    run_c_tests(folder)


@pytest.mark.extended
def test_clang_cl_compiles():
    folder = cross_build("clang-cl", "windows-clang-cl", "spfast_static", CMAKE_BUILD_TYPE="None")
    assert b"spfast_encode" in (folder / "spfast_static.lib").read_bytes()


@pytest.fixture(scope="module")
def windows():
    return cross_build("windows", "windows-x86_64", **QUICK)


@pytest.fixture(scope="module")
def wine():
    """Wine's environment. Without the overrides it would offer to download .NET and a browser."""
    env = {"WINEPREFIX": ENVS / "wine", "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
    env["LC_ALL"] = "C.UTF-8"
    # Its services keep the streams of the first program open, so that one is not captured.
    run("sh", "-c", 'mkdir -p "$WINEPREFIX" && (wineserver -p600 && wine wineboot) >/dev/null 2>&1', env=env)
    yield env
    run("wineserver", "--kill", env=env)


@pytest.mark.extended
def test_windows_library(windows):
    listing = run("x86_64-w64-mingw32-objdump", "-p", windows / "spfast.dll").decode()
    assert re.findall(r"^\t\[ *\d+\] (\w+)$", listing, re.MULTILINE) == SYMBOLS
    assert set(re.findall(r"DLL Name: (\S+)", listing)) == {"KERNEL32.dll", "msvcrt.dll"}


@pytest.mark.extended
def test_windows_c_tests(windows, wine):
    run_c_tests(windows, wine)


@pytest.mark.parametrize("name", ["bpe_bytes", "unigram_nfkc"])
@pytest.mark.extended
def test_windows_output(windows, wine, name):
    check_same_output(("wine", windows / "spfast.exe"), MODEL.with_stem(name), TEXT, wine)


@pytest.mark.extended
def test_windows_paths_and_overwriting(windows, wine, tmp_path):
    (tmp_path / "模型é").mkdir()
    shutil.copy(MODEL, tmp_path / "模型é" / "tokenizer.model")
    command = ("wine", windows / "spfast.exe", "convert", "模型é", "-o", "出力🦙")
    run(*command, env=wine, cwd=tmp_path)
    written = tmp_path / "出力🦙" / "tokenizer.json"
    written.write_text("old")
    assert attempt(*command, env=wine, cwd=tmp_path).returncode == 1
    run(*command, "--force", env=wine, cwd=tmp_path)
    run(NATIVE, "convert", "模型é", "-o", "native", cwd=tmp_path)
    assert written.read_bytes() == (tmp_path / "native" / "tokenizer.json").read_bytes()


@pytest.mark.extended
def test_windows_encodes_to_files_and_not_into_its_input(windows, wine, tmp_path):
    (tmp_path / "in").write_bytes(TEXT)
    (tmp_path / "out.idx").write_bytes(b"old")
    command = ("wine", windows / "spfast.exe", "encode", MODEL, "in", "--format", "u32")
    run(*command, "-o", "out", "--force", env=wine, cwd=tmp_path)
    assert (tmp_path / "out").read_bytes() == run(NATIVE, *command[2:], cwd=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out", "out.idx"]
    # Wine can identify a redirected file only if its own shell opened it.
    shutil.copy(windows / "spfast.exe", tmp_path)
    shutil.copy(MODEL, tmp_path / "model")
    done = attempt("wine", "cmd", "/c", "spfast.exe encode model in >> in", env=wine, cwd=tmp_path)
    assert b"is also the output" in done.stderr and (tmp_path / "in").read_bytes() == TEXT


def zig_build(target, *targets):
    (zig,) = (ENVS / "tools").glob("lib/*/site-packages/ziglang/zig")
    settings = {"ZIG": zig, "ZIG_TARGET": target, "CMAKE_BUILD_TYPE": "None", "SPFAST_BUILD_TESTS": "OFF"}
    return cross_build(target, "apple-zig", *targets, **settings)


@pytest.mark.parametrize(("target", "architecture"), [("aarch64-macos", "arm64"), ("x86_64-macos", "x86_64")])
@pytest.mark.extended
def test_macos_links(target, architecture):
    folder = zig_build(target)
    for name in ("spfast", "libspfast.dylib"):
        assert machine_type((folder / name).read_bytes()) == ("macosx", architecture)


@pytest.mark.extended
def test_ios_compiles():
    objects = list(zig_build("aarch64-ios", "spfast_static").glob("CMakeFiles/spfast_*/**/*.o"))
    built_for_ios = re.compile(rb"\x32\0\0\0.\0\0\0\x02\0\0\0")  # LC_BUILD_VERSION, its size, PLATFORM_IOS
    assert objects
    for path in objects:
        assert machine_type(path.read_bytes())[1] == "arm64"
        assert built_for_ios.search(path.read_bytes())
