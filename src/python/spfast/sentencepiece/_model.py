"""A loaded model, and the errors of loading and using one."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import lru_cache, partial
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


def _find_id(tokenizer: Tokenizer, piece: AnyText) -> int | None:
    id = tokenizer.token_to_id(piece)
    # sentencepiece 0.2.3 does not find the NUL piece that it sets aside under byte fallback.
    is_set_aside = id is not None and piece in ("\0", b"\0") and tokenizer.id_type(id) == TokenType.UNUSED
    return None if is_set_aside else id


class Model:
    """A tokenizer, with look-ups that remember their answers: callers make them once for each token."""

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
        remembered = lru_cache(self.size)
        self.find_id = remembered(partial(_find_id, tokenizer))
        self.piece: Callable[[int], Any] = remembered(tokenizer.id_to_token)
        self.type = remembered(tokenizer.id_type)


class NoModel:
    """What a processor holds until it has loaded a model."""

    data = b""
    size = 0
    unk_id = bos_id = eos_id = pad_id = -1

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):  # Python's own questions, as when copying
            raise AttributeError(name)
        raise RuntimeError("no model is loaded; call load() first")
