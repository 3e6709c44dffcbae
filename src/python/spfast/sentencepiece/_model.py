"""A loaded model, and the errors of loading and using one."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NoReturn

from .._errors import Error, IdError, OutOfMemoryError
from .._native import AnyPath, AnyText
from .._token_type import TokenType
from .._tokenizer import Tokenizer

_LARGEST_FILE = 128 << 20  # the library's limit
# spfast would load these too, but they are no model, and their added tokens would change the ids.
_OTHER_SOURCE = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"|GGUF')


def translated(error: Error) -> Exception:
    """The exception that sentencepiece raises in its place."""
    if isinstance(error, OutOfMemoryError):
        return error
    return IndexError(str(error)) if isinstance(error, IdError) else RuntimeError(str(error))


def read_file(path: AnyPath) -> bytes:
    try:
        with open(os.fspath(path), "rb") as file:
            data = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise RuntimeError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > _LARGEST_FILE:
        raise RuntimeError(f"{path} is over the limit of {_LARGEST_FILE >> 20} MB")
    return data


def message_bytes(message: Any) -> bytes:
    """Takes bytes, or a message of ours or of Python protobuf."""
    data = message.SerializeToString() if hasattr(message, "SerializeToString") else message
    if not isinstance(data, bytes):
        raise TypeError(f"expected bytes or a message, not {type(message).__name__}")
    return data


def _id_finder(tokenizer: Tokenizer) -> Callable[[AnyText], int | None]:
    find: Callable[[AnyText], int | None] = tokenizer._binding.token_to_id
    # sentencepiece 0.2.3 does not find the NUL piece that it sets aside under byte fallback.
    nul = find("\0")
    if nul is None or tokenizer.id_type(nul) != TokenType.UNUSED:
        return find
    return lambda piece: None if (id := find(piece)) == nul else id


class Model:
    """A tokenizer, with look-ups that go straight to C: callers make them once for each token."""

    def __init__(self, data: bytes) -> None:
        if _OTHER_SOURCE.match(data):
            raise RuntimeError(
                "this is not a SentencePiece model; load it with spfast.Tokenizer, whose to_model() gives one"
            )
        try:
            tokenizer = Tokenizer.from_bytes(data)
        except Error as error:
            raise translated(error) from None
        self.data, self.tokenizer, self.size = data, tokenizer, len(tokenizer)
        roles = (tokenizer.unk_id, tokenizer.bos_id, tokenizer.eos_id, tokenizer.pad_id)
        self.unk_id, self.bos_id, self.eos_id, self.pad_id = (-1 if id is None else id for id in roles)
        self.find_id = _id_finder(tokenizer)
        self.found_ids: dict[Any, int] = {}  # a str knows its hash, so this is quicker still
        # Each gives None for anything but an int that is an id.
        binding = tokenizer._binding
        self.piece, self.type, self.score = binding.id_to_token, binding.id_type, binding.id_score


class NoModel:
    """What a processor holds until it has loaded a model."""

    data = b""
    size = 0
    found_ids: Mapping[Any, int] = MappingProxyType({})
    unk_id = bos_id = eos_id = pad_id = -1
    piece = type = score = staticmethod(lambda _id: None)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):  # Python's own questions, as when copying
            raise AttributeError(name)
        raise RuntimeError("no model is loaded; call load() first")
