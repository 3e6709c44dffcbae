"""Compares a call with sentencepiece's, apart from the differences that docs/sentencepiece.md lists."""

import functools

from sentencepiece.sentencepiece_model_pb2 import ModelProto


@functools.cache
def _unprotected_pieces(path):
    model = ModelProto.FromString(path.read_bytes())
    if model.normalizer_spec.precompiled_charsmap or model.normalizer_spec.remove_extra_whitespaces:
        return []
    return [one.piece.encode() for one in model.pieces if one.type == one.USER_DEFINED and len(one.piece) > 1]


def offsets_must_agree(path, text):
    """False if the text holds a user-defined piece whose characters have their own offsets in spfast."""
    data = text if isinstance(text, bytes) else text.encode()
    return not any(piece in data for piece in _unprotected_pieces(path))


def _comparable(value):
    """Keeps the types apart, which == does not: True is not 1, and an array is not a list."""
    if type(value) is list and set(map(type, value)) <= {bool, bytes, float, int, str, tuple}:
        return "plain list", repr(value)  # for speed
    if hasattr(value, "SerializeToString"):
        return type(value).__name__, value.SerializeToString()
    if hasattr(value, "dtype"):
        return str(value.dtype), value.flags.writeable, value.tolist()
    if isinstance(value, dict):
        return "dict", _comparable(list(value.items()))
    if isinstance(value, (list, tuple)):
        return type(value).__name__, [_comparable(item) for item in value]
    return type(value).__name__, value


def outcome(function, *arguments, **keywords):
    """What a call gives, or which built-in exception it raises."""
    try:
        return _comparable(function(*arguments, **keywords))
    except (IndexError, RuntimeError, TypeError, ValueError) as error:
        kinds = (IndexError, NotImplementedError, RuntimeError, TypeError, ValueError)
        return "raises", next(kind for kind in kinds if isinstance(error, kind))


def assert_same(ours, theirs, method, *arguments, **keywords):
    got, expected = (outcome(getattr(side, method), *arguments, **keywords) for side in (ours, theirs))
    while got != expected and got[0] == expected[0] == "list" and len(got[1]) == len(expected[1]):
        got, expected = next(items for items in zip(got[1], expected[1]) if items[0] != items[1])
    assert got == expected, f"{method}{arguments!r:.300} {keywords}: {got!r:.600}, not {expected!r:.600}"
