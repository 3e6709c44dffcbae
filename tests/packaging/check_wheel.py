"""Usage: check_wheel.py WHEEL... Fails unless each is py3-none and typed, with binaries that fit its tag."""

import struct
import sys
import zipfile
from pathlib import Path

TAG_ENDINGS = {"x86_64": ("x86_64", "amd64"), "arm64": ("aarch64", "arm64")}


def machine_type(binary):
    """The system and architecture in a binary's header, or None for any other file."""
    if binary.startswith(b"\x7fELF"):
        return "linux", {62: "x86_64", 183: "arm64"}.get(struct.unpack_from("<H", binary, 18)[0])
    if binary.startswith(b"\xcf\xfa\xed\xfe"):
        return "macosx", {7: "x86_64", 12: "arm64"}.get(binary[4])
    if binary.startswith(b"MZ"):
        machine = struct.unpack_from("<H", binary, struct.unpack_from("<I", binary, 60)[0] + 4)[0]
        return "win", {0x8664: "x86_64", 0xAA64: "arm64"}.get(machine)
    return None


def faults(wheel):
    python, abi, platform = Path(wheel).stem.split("-")[-3:]
    with zipfile.ZipFile(wheel) as archive:
        types = {name: machine_type(archive.read(name)) for name in archive.namelist()}
    binaries = {name: kind for name, kind in types.items() if kind}
    if (python, abi) != ("py3", "none"):
        yield f"the wheel is tied to {python}-{abi}"
    if "spfast/py.typed" not in types:
        yield "py.typed is missing"
    if len(binaries) != 2:
        yield f"expected the library and the command, found {sorted(binaries)}"
    for name, (system, architecture) in binaries.items():
        if system not in platform or not platform.endswith(TAG_ENDINGS.get(architecture, ())):
            yield f"{name} is for {system} {architecture}, but the tag is {platform}"


if __name__ == "__main__":
    found = [f"{wheel}: {fault}" for wheel in sys.argv[1:] for fault in faults(wheel)]
    sys.exit(__doc__ if len(sys.argv) < 2 else "\n".join(found) or 0)
