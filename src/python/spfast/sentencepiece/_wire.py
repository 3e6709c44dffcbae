"""Protobuf's binary encoding, below the level of messages."""

from __future__ import annotations

VARINT, FIXED64, SIZED, GROUP_START, GROUP_END, FIXED32 = range(6)
UINT64_MASK = 2**64 - 1

_MAX_TAG = 2**32 - 1
_MAX_GROUP_DEPTH = 100
_ONE_BYTE = [bytes([value]) for value in range(0x80)]
_SHORT_SIZED_TAGS = frozenset(range(8 + SIZED, 0x80, 8))


class DecodeError(Exception):
    """The bytes are not a message."""


def varint(value: int) -> bytes:
    if 0 <= value < 0x80:
        return _ONE_BYTE[value]
    value &= UINT64_MASK
    out = bytearray()
    while value >= 0x80:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    out.append(value)
    return bytes(out)


def sized(payload: bytes) -> bytes:
    return varint(len(payload)) + payload


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    """The value at `at`, and where it ends."""
    value = 0
    for index, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value & UINT64_MASK, at + index + 1
    raise DecodeError("a number is cut or damaged")


def read_field(data: bytes, at: int, depth: int = 0) -> tuple[int, int | bytes, int]:
    """The tag of the field at `at`, its number or its bytes, and where it ends."""
    tag = data[at]
    # Nearly every field of a model is a piece, whose tag and size take a byte each.
    if tag in _SHORT_SIZED_TAGS and at + 1 < len(data) and data[at + 1] < 0x80:
        end = at + 2 + data[at + 1]
        if end <= len(data):
            return tag, data[at + 2 : end], end

    tag, at = read_varint(data, at)
    wire_type = tag & 7
    if tag >> 3 == 0 or tag > _MAX_TAG:
        raise DecodeError("a field has no valid number")
    if wire_type == VARINT:
        value, at = read_varint(data, at)
        return tag, value, at
    if wire_type == GROUP_START and depth < _MAX_GROUP_DEPTH:
        return _read_group(data, tag, at, depth)
    if wire_type == SIZED:
        size, at = read_varint(data, at)
    elif wire_type in (FIXED32, FIXED64):
        size = 4 if wire_type == FIXED32 else 8
    else:
        raise DecodeError("a field has no valid type")
    if at + size > len(data):
        raise DecodeError("a field is cut")
    return tag, data[at : at + size], at + size


def _read_group(data: bytes, tag: int, begin: int, depth: int) -> tuple[int, bytes, int]:
    at = begin
    while True:
        inner_tag, end = read_varint(data, at)
        if inner_tag == tag - GROUP_START + GROUP_END:
            return tag, data[begin:at], end
        _, _, at = read_field(data, at, depth + 1)
