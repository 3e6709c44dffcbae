"""The types of a protobuf field: which values each takes, and how it reads, writes and shows them."""

from __future__ import annotations

import operator
import re
import struct
from array import array
from typing import Any

from . import _wire

_FLOAT32 = struct.Struct("<f")
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t", '"': r"\"", "'": r"\'", "\\": r"\\"}
# What is not UTF-8 arrives here as a lone surrogate.
_NEEDS_ESCAPE = re.compile("[\0-\x1f\"'\\\\\x7f\udc80-\udcff]")


def quoted(data: bytes, encoding: str = "ascii") -> str:
    def escape(match: re.Match[str]) -> str:
        return _ESCAPES.get(match[0], f"\\{ord(match[0]) & 0xFF:03o}")

    return '"' + _NEEDS_ESCAPE.sub(escape, data.decode(encoding, "surrogateescape")) + '"'


class Kind:
    wire_type = _wire.VARINT
    default: Any = 0

    def check(self, value: Any) -> Any:
        """What a field holds once `value` is assigned to it."""
        raise NotImplementedError

    def read(self, raw: Any) -> Any:
        """The value of a number or bytes from the wire; None if it is not one of this kind's."""
        return raw

    def write(self, value: Any) -> bytes:
        return _wire.varint(value)

    def show(self, value: Any) -> str:
        return str(value)


class Integer(Kind):
    def __init__(self, lowest: int, bits: int) -> None:
        self._lowest, self._count = lowest, 1 << bits

    def check(self, value: Any) -> int:
        if isinstance(value, bool):
            raise TypeError("expected an int, not a bool")
        number: int = operator.index(value)
        if self.read(number) != number:
            raise ValueError(f"Value out of range: {number}")
        return number

    def read(self, raw: int) -> int:
        return (raw - self._lowest) % self._count + self._lowest


class Boolean(Kind):
    default = False

    def check(self, value: Any) -> bool:
        # numpy's bool is no integer.
        return bool(value if type(value).__name__ in ("bool", "bool_") else INT64.check(value))

    def read(self, raw: int) -> bool:
        return raw != 0

    def show(self, value: bool) -> str:
        return "true" if value else "false"


class Float(Kind):
    wire_type = _wire.FIXED32
    default = 0.0

    def check(self, value: Any) -> float:
        return float(array("f", (value,))[0])

    def read(self, raw: bytes) -> float:
        value: float = _FLOAT32.unpack(raw)[0]
        return value

    def write(self, value: float) -> bytes:
        return _FLOAT32.pack(value)

    def show(self, value: float) -> str:
        short = f"{value:.6g}"
        return short if self.check(float(short)) == value else f"{value:.9g}"


class Bytes(Kind):
    wire_type = _wire.SIZED
    default: Any = b""

    def check(self, value: Any) -> Any:
        if not isinstance(value, bytes):
            raise TypeError(f"expected bytes, not {type(value).__name__}")
        return bytes(value)

    def write(self, value: Any) -> bytes:
        return _wire.sized(value)

    def show(self, value: Any) -> str:
        return quoted(value)


class String(Bytes):
    """A file may hold text that is not UTF-8. That is read as bytes, and written back as it was."""

    default = ""

    def check(self, value: Any) -> str:
        if not isinstance(value, (str, bytes)):
            raise TypeError(f"expected str or bytes, not {type(value).__name__}")
        return self._encoded(value).decode()

    def read(self, raw: bytes) -> str | bytes:
        try:
            return raw.decode()
        except UnicodeDecodeError:
            return raw

    def write(self, value: str | bytes) -> bytes:
        return _wire.sized(self._encoded(value))

    def show(self, value: str | bytes) -> str:
        return quoted(self._encoded(value), "utf-8")

    @staticmethod
    def _encoded(value: str | bytes) -> bytes:
        return value.encode() if isinstance(value, str) else value


class Enum(Kind):
    """Also what callers see as the enum, such as `TrainerSpec.ModelType`. Its values are plain ints."""

    def __init__(self, **numbers: int) -> None:
        self._numbers = numbers
        self._names = {number: name for name, number in numbers.items()}
        self.default = next(iter(self._names))

    def __getattr__(self, name: str) -> int:
        if name.startswith("_") or name not in self._numbers:
            raise AttributeError(f"the enum has no value named {name!r}")
        return self._numbers[name]

    def Name(self, number: int) -> str:
        if operator.index(number) not in self._names:
            raise ValueError(f"the enum has no name for the value {number}")
        return self._names[number]

    def Value(self, name: str) -> int:
        if name not in self._numbers:
            raise ValueError(f"the enum has no value named {name!r}")
        return self._numbers[name]

    def keys(self) -> list[str]:
        return list(self._numbers)

    def values(self) -> list[int]:
        return list(self._numbers.values())

    def items(self) -> list[tuple[str, int]]:
        return list(self._numbers.items())

    def check(self, value: Any) -> int:
        return self.Value(value if isinstance(value, str) else self.Name(INT32.check(value)))

    def read(self, raw: int) -> int | None:
        number = INT32.read(raw)
        return number if number in self._names else None

    def show(self, value: int) -> str:
        return self._names[value]


INT32 = Integer(-(2**31), 32)
INT64 = Integer(-(2**63), 64)
UINT32 = Integer(0, 32)
UINT64 = Integer(0, 64)
BOOL = Boolean()
FLOAT = Float()
BYTES = Bytes()
STRING = String()
