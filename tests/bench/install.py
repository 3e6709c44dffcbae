"""Installs each peer by itself, so that one that fails costs only its own column. Each function returns the
version, which a stamp in the environment remembers; delete the environment to get newer ones."""

import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

from engines import ENGINES, Engine

NATIVE = Path(__file__).with_name("native")
ROOT = Path(__file__).resolve().parents[2]
# For deriving files and checking ids.
TOOLS = ("sentencepiece", "protobuf", "gguf", "huggingface_hub")


class InstallError(Exception):
    pass


def run(*command):
    try:
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    except FileNotFoundError:
        raise InstallError(f"{command[0]} is not installed") from None
    if done.returncode:
        raise InstallError((done.stderr or done.stdout).strip().splitlines()[-1])
    return done.stdout


def python_of(envs, environment=Engine.environment):
    return envs / environment / "bin/python"


def once(stamp, action):
    if not stamp.exists():
        print(f"Installing {stamp.stem} into {stamp.parent}", file=sys.stderr)
        stamp.write_text(action())
    return stamp.read_text()


def install_packages(envs, environment, packages):
    python = python_of(envs, environment)
    name = re.match(r"[\w-]+", packages[0])[0]

    def action():
        if not python.exists():
            run(sys.executable, "-m", "venv", envs / environment)
        run(python, "-m", "pip", "install", "--quiet", "numpy", *packages)
        return run(python, "-c", f"from importlib.metadata import version; print(version('{name}'))").strip()

    return once(envs / environment / f"{name}.version", action)


def install_tools(envs):
    return install_packages(envs, Engine.environment, TOOLS)


def install_test_environment(envs, name):
    """One of tests/requirements. Returns its interpreter."""
    run("env", f"SPFAST_ENVS={envs}", ROOT / ".ci/install", "python", name)
    return python_of(envs, name)


def create_conda(prefix, *packages):
    if not (prefix / "conda-meta").exists():
        run(
            "micromamba",
            "create",
            "--quiet",
            "--yes",
            "--prefix",
            prefix,
            "--channel",
            "conda-forge",
            *packages,
        )


def compile_binding(prefix, *arguments):
    places = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    options = ["-std=c++20", "-O3", "-DNDEBUG", "-fPIC", "-fno-semantic-interposition", "-shared", "-pthread"]
    run(os.environ.get("CXX", "c++"), *options, *places, "-o", prefix / "bench.so", *arguments)


def install_llama(prefix, envs):
    create_conda(prefix, "llama.cpp=*=cpu*")
    compile_binding(prefix, NATIVE / "llama.cc", "-lllama")
    return json.loads(next(prefix.glob("conda-meta/llama.cpp-*.json")).read_text())["version"]


def install_lite(prefix, envs):
    """The wheel can write Lite's files but not run it, so it is built from the source package, with
    Abseil and utf8_range as its own build has them."""
    version = install_tools(envs)
    create_conda(prefix, "flatbuffers", "libabseil", "libprotobuf")
    download = ["download", "--quiet", "--no-deps", "--no-binary", "sentencepiece", "--dest", prefix]
    run(python_of(envs), "-m", "pip", *download, f"sentencepiece=={version}")
    with tarfile.open(prefix / f"sentencepiece-{version}.tar.gz") as archive:
        archive.extractall(prefix, filter="data")
    lite = prefix / f"sentencepiece-{version}/sentencepiece/lite"
    run(prefix / "bin/flatc", "--cpp", "--gen-object-api", "-o", lite, lite / "sentencepiece_lite.fbs")
    sources = [NATIVE / "lite.cc", lite / "sentencepiece_lite.cc", lite / "cached_sentencepiece_lite.cc"]
    features = ["-DSENTENCEPIECE_LITE_USE_ABSL=1", "-DSENTENCEPIECE_LITE_USE_UTF8_RANGE=1"]
    compile_binding(prefix, *features, f"-I{lite}", f"-I{lite.parent}", *sources, "-lutf8_validity")
    return version


def commit_of(revision):
    return run("git", "-C", ROOT, "rev-parse", "--verify", "--short=12", f"{revision}^{{commit}}").strip()


def baseline_folder(envs, commit):
    return envs / f"bench-baseline-{commit}"


def variables_of(tree):
    """What makes a process use the build in this source tree."""
    return {
        "SPFAST_LIBRARY": str(tree / "build/libspfast.so"),
        "SPFAST_CLI": str(tree / "build/spfast"),
        "PYTHONPATH": str(tree / "src/python"),
    }


def install_baseline(envs, commit):
    tree = baseline_folder(envs, commit)

    def action():
        tree.mkdir(parents=True, exist_ok=True)
        run("git", "-C", ROOT, "archive", "--output", tree / "source.tar", commit)
        run("tar", "--extract", "--file", tree / "source.tar", "--directory", tree)
        run("cmake", "-S", tree, "-B", tree / "build", "-DSPFAST_BUILD_TESTS=OFF")
        run("cmake", "--build", tree / "build")
        return commit

    return once(tree / "baseline.version", action)


def install_peer(envs, peer):
    engine = ENGINES[peer]
    build = {"llama.cpp": install_llama, "sentencepiece-lite": install_lite}.get(peer)
    if build:
        return once(envs / engine.prefix / f"{peer}.version", lambda: build(envs / engine.prefix, envs))
    return install_packages(envs, engine.environment, engine.packages) if engine.packages else ""
