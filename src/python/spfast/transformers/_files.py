"""Reads the files of a tokenizer's folder."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from .._errors import InvalidError, LimitError
from .._hub import OTHER_MODEL_FILES, VOCABULARY_FILES
from ._folder import CONFIG, MODEL_CONFIG

ADDED_TOKENS = "added_tokens.json"

_SPECIAL_MAP = "special_tokens_map.json"
_MAX_FILE_SIZE = 128 << 20
# Keys of a config that say where it was loaded from, or how.
_STALE_KEYS = (
    "auto_map",
    "is_local",
    "local_files_only",
    "name_or_path",
    "init_inputs",
    "from_slow",
    "vocab",
)


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise InvalidError(f"{path} is a broken link or not a regular file; get the file again")
    if path.stat().st_size > _MAX_FILE_SIZE:
        raise LimitError(f"{path} is over the limit of {_MAX_FILE_SIZE >> 20} MB for a tokenizer file")
    return path.read_bytes()


def _read_text(path: Path) -> str:
    try:
        text = _read(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidError(f"{path} is not UTF-8; save it as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_object(path: Path) -> dict[str, Any]:
    if not os.path.lexists(path):
        return {}
    contents = _read(path)
    try:
        tree = json.loads(contents)
    except (ValueError, RecursionError) as error:
        raise InvalidError(f"{path} is not JSON: {error}; get the file again") from None
    if not isinstance(tree, dict):
        raise InvalidError(f"{path} must hold a JSON object")
    return tree


def read_folder(path: Path) -> tuple[dict[str, bytes], dict[str, Any]]:
    """The files that hold the vocabulary, and one config in place of all that have settings."""
    patterns = [*VOCABULARY_FILES, ADDED_TOKENS, MODEL_CONFIG]
    if not any((path / name).exists() for name in VOCABULARY_FILES if not name.endswith(".json")):
        patterns += OTHER_MODEL_FILES
    found = sorted(file for file in path.iterdir() if any(map(file.match, patterns)))
    config = read_object(path / CONFIG)
    if "added_tokens_decoder" not in config:
        config.update(read_object(path / _SPECIAL_MAP))
    templates = {file.stem: file for file in sorted(path.glob("additional_chat_templates/[!.]*.jinja"))}
    if os.path.lexists(path / "chat_template.jinja"):
        templates["default"] = path / "chat_template.jinja"
    if templates:
        config["chat_template"] = [
            {"name": name, "template": _read_text(file)} for name, file in templates.items()
        ]
    kept = {
        key: value for key, value in config.items() if key not in _STALE_KEYS and not key.endswith("_file")
    }
    return {file.name: _read(file) for file in found}, kept
