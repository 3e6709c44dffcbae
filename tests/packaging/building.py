"""What the tests that build the project share. They need Debian and what `.ci/run install` brings."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ENVS = Path(os.environ.get("SPFAST_ENVS", ROOT / ".venvs"))
CONSUMER = ROOT / "tests" / "packaging" / "consumer"
MODEL = ROOT / "fixtures" / "bpe_bytes.model"
SYMBOLS = (ROOT / "cmake" / "symbols.txt").read_text().split()
FROM_SOURCE = {
    "SPFAST_DEPENDENCIES": "source",
    **{
        f"FETCHCONTENT_SOURCE_DIR_SPFAST_{name.upper()}": ENVS / "sources" / name
        for name in ("protobuf_c", "cjson", "utf8proc")
    },
}


def attempt(*command, env=(), cwd=None, input=b""):
    """Runs a command as a user would: nothing points it at the checkout, and git stays off the network."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("SPFAST_", "PYTHON"))}
    clean.update(GIT_ALLOW_PROTOCOL="file", CMAKE_GENERATOR="Ninja")
    clean.update({name: str(value) for name, value in dict(env).items()})
    return subprocess.run(
        [str(word) for word in command], env=clean, cwd=cwd, input=input, capture_output=True
    )


def run(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, (result.stdout[-6000:] + result.stderr[-6000:]).decode(errors="replace")
    return result.stdout


def definitions(settings, prefix="-D"):
    return [f"{prefix}{name}={value}" for name, value in settings.items()]


def build(name, *targets, **settings):
    """Builds in a folder of the checkout, so that a second run is quick."""
    folder = ROOT / f"build-{name}"
    run("cmake", "-S", ROOT, "-B", folder, *definitions(settings))
    run("cmake", "--build", folder, *(f"--target={target}" for target in targets))
    return folder


def cross_build(name, toolchain, *targets, **settings):
    toolchain_file = ROOT / "cmake" / "toolchains" / f"{toolchain}.cmake"
    return build(name, *targets, CMAKE_TOOLCHAIN_FILE=toolchain_file, **FROM_SOURCE, **settings)


def defined_symbols(path):
    listing = run("nm", "--extern-only", "--defined-only", "--format=just-symbols", path)
    return set(listing.decode().split())


def dynamic_entries(path, kind):
    return re.findall(rf"\({kind}\).*\[(.+)\]", run("readelf", "--dynamic", path).decode())


def exported_symbols(path):
    listing = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", path)
    return sorted(listing.decode().split())


def stripped_size(path, folder, strip="strip"):
    run(strip, "-o", folder / "stripped", path)
    return (folder / "stripped").stat().st_size
