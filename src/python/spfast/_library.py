"""Finds and opens the shared library."""

from __future__ import annotations

import ctypes
import os
import struct
import sys

_FILE_NAME = {"darwin": "libspfast.dylib", "win32": "spfast.dll"}.get(sys.platform, "libspfast.so")

_ELF_MACHINES = {3: "x86", 40: "arm32", 62: "x86_64", 183: "arm64"}
_MACH_O_MACHINES = {0x01000007: "x86_64", 0x0100000C: "arm64"}
_PE_MACHINES = {0x014C: "x86", 0x8664: "x86_64", 0xAA64: "arm64"}


def _architecture_of(path: str) -> str | None:
    """What an ELF, Mach-O or PE file was built for."""
    try:
        with open(path, "rb") as file:
            head = file.read(4096)
        if head.startswith(b"\x7fELF"):
            return _ELF_MACHINES.get(struct.unpack_from("<H", head, 18)[0])
        if head.startswith(b"\xcf\xfa\xed\xfe"):
            return _MACH_O_MACHINES.get(struct.unpack_from("<I", head, 4)[0])
        if head.startswith(b"MZ"):
            signature_at = struct.unpack_from("<I", head, 60)[0]
            return _PE_MACHINES.get(struct.unpack_from("<H", head, signature_at + 4)[0])
    except (OSError, struct.error):
        pass
    return None


def _explain(path: str, cause: OSError) -> str:
    # An emulated Python differs from its machine. One for two architectures has no single header to read.
    import platform

    ours, pythons = _architecture_of(path), _architecture_of(sys.executable) or platform.machine()
    if ours and ours != pythons:
        return f"{path} is built for {ours}, but this Python runs on {pythons}; install spfast for {pythons}"
    return f"cannot load {path}: {cause}; reinstall spfast, or set SPFAST_LIBRARY to the library's path"


def _open(path: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(path)
    except OSError as cause:
        raise ImportError(_explain(path, cause), name="spfast", path=path) from None


library = _open(os.environ.get("SPFAST_LIBRARY") or os.path.join(os.path.dirname(__file__), _FILE_NAME))
