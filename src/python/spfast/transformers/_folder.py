"""A tokenizer's files in memory, with the edits that were made since, and the engines that they load as."""

from __future__ import annotations

import ctypes
import json
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any

import tokenizers

from .._errors import SpfastWarning
from .._native import Pointer, Size, Status, bind, call
from .._tokenizer import _PREFIX_SPACES, Tokenizer, _LoadOptions

JSON, CONFIG, MODEL_CONFIG = "tokenizer.json", "tokenizer_config.json", "config.json"
TOKEN_FLAGS = ("special", "lstrip", "rstrip", "single_word", "normalized")

Token = dict[str, Any]  # "content" and the flags, as the files have it

_KEPT_ENGINES = 8  # each language and side is an engine of its own

_load_files = bind("load_files", Status, Pointer, Size, Pointer, Pointer, Pointer)
_get_added_tokens = bind("get_added_tokens", Status, Pointer, Pointer, Size, Pointer, Pointer)


class _File(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("data", ctypes.c_char_p), ("size", Size))


class _AddedToken(ctypes.Structure):
    _fields_ = (
        ("id", ctypes.c_int32),
        *((flag, ctypes.c_bool) for flag in TOKEN_FLAGS),
        ("reserved", ctypes.c_uint8 * 3),
    )


def load_files(
    files: Mapping[str, bytes],
    prefix_space: str | None = None,
    language: str | None = None,
    target: bool = False,
) -> Tokenizer:
    entries = [_File(os.fsencode(name), data, len(data)) for name, data in files.items()]
    listed = (_File * len(entries))(*entries)
    options = _LoadOptions(
        ctypes.sizeof(_LoadOptions),
        language=language.encode() if language else None,
        prefix_space=_PREFIX_SPACES[prefix_space],
        target=target,
    )
    return Tokenizer._load(_load_files, (listed, len(files)), options, None)


def added_tokens(engine: Tokenizer) -> dict[int, Token]:
    count = Size()
    _get_added_tokens(engine._handle, None, 0, ctypes.byref(count), None)
    tokens = (_AddedToken * count.value)()
    call(_get_added_tokens, engine._handle, tokens, count, ctypes.byref(count))
    return {
        token.id: {
            "content": engine.id_to_token(token.id),
            **{flag: getattr(token, flag) for flag in TOKEN_FLAGS},
        }
        for token in tokens
    }


@dataclass(frozen=True, eq=False)
class Folder:
    """Like an engine it never changes: an edit makes another. It pickles without what it has loaded."""

    files: Mapping[str, bytes] = field(repr=False)  # as published, but for the config
    config: Mapping[str, Any]
    prefix_space: str | None = None
    new_tokens: Mapping[int, Token] = field(default_factory=dict)  # or with new flags
    new_ends: Mapping[str, tuple[str, int]] | None = None  # "bos" and "eos", if the template is to have them

    def __reduce__(self) -> tuple[Any, ...]:
        return Folder, tuple(getattr(self, member.name) for member in fields(self))

    def __deepcopy__(self, _memo: object) -> Folder:
        return self

    @cached_property
    def engine(self) -> Tokenizer:
        """The source side, in the config's language."""
        return load_files(self._edited_files, self.prefix_space)

    def engine_for(self, language: str | None, target: bool) -> Tokenizer:
        is_usual = not target and language in (None, self.config.get("src_lang"))
        return self.engine if is_usual else self._load_side(language, target)

    @cached_property
    def _load_side(self) -> Any:
        files, prefix_space = self._edited_files, self.prefix_space
        return lru_cache(_KEPT_ENGINES)(
            lambda language, target: load_files(files, prefix_space, language, target)
        )

    @cached_property
    def tokens(self) -> dict[int, Token]:
        return added_tokens(self.engine)

    @cached_property
    def is_bpe(self) -> bool:
        return bool(self.engine.describe()["algorithm"] == "bpe")

    @cached_property
    def backend(self) -> Any:
        return tokenizers.Tokenizer.from_buffer(self.engine._json_bytes())

    @cached_property
    def model_vocab_size(self) -> int:
        """Without the tokens that are only added."""
        if JSON in self.files:
            return len(json.loads(self.files[JSON])["model"]["vocab"])
        config = {key: value for key, value in self.config.items() if "_token" not in key}
        config["added_tokens_decoder"] = {}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", SpfastWarning)
            bare = load_files({**self.files, CONFIG: json.dumps(config).encode()})
        size = bare.vocab_size
        while bare.id_to_token(size - 1) != self.engine.id_to_token(size - 1):
            size -= 1  # a default of the family, which the config replaces
        return size

    def json_with(self, tokens: Mapping[int, Token]) -> bytes:
        """The tokenizer.json with the edits, and with those of `tokens` that it lacks."""
        tree = json.loads(self.files[JSON])
        listed = {token["id"]: token for token in tree.get("added_tokens") or ()}
        missing = {id: token for id, token in tokens.items() if id not in listed}
        if not missing and not self.new_tokens and self.new_ends is None:
            return self.files[JSON]
        listed.update({id: {"id": id, **token} for id, token in {**missing, **self.new_tokens}.items()})
        tree["added_tokens"] = [listed[id] for id in sorted(listed)]
        if self.new_ends is not None:
            tree["post_processor"] = _post_processor(self.new_ends)
        return json.dumps(tree, ensure_ascii=False).encode()

    @cached_property
    def _edited_files(self) -> dict[str, bytes]:
        files = {**self.files, CONFIG: json.dumps(self.config).encode()}
        if JSON in files and (self.new_tokens or self.new_ends is not None):
            listed = self.config.get("added_tokens_decoder", {})
            files[JSON] = self.json_with({int(id): token for id, token in listed.items()})
        return files


def _post_processor(ends: Mapping[str, tuple[str, int]]) -> dict[str, Any]:
    def around(text: str, type_id: int) -> list[dict[str, Any]]:
        items = {
            role: {"SpecialToken": {"id": token, "type_id": type_id}} for role, (token, _) in ends.items()
        }
        items["text"] = {"Sequence": {"id": text, "type_id": type_id}}
        return [items[part] for part in ("bos", "text", "eos") if part in items]

    return {
        "type": "TemplateProcessing",
        "single": around("A", 0),
        "pair": around("A", 0) + around("B", 1),
        "special_tokens": {
            token: {"id": token, "ids": [id], "tokens": [token]} for token, id in ends.values()
        },
    }
