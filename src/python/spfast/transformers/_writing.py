"""Saves the source's own files with the edits, so that either library loads what it loaded before."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from ._classes import GENERIC, conventions_of, is_in_transformers
from ._files import ADDED_TOKENS
from ._folder import JSON, MODEL_CONFIG, Folder
from ._reading import END_KEYS


def saved_form(folder: Folder, class_name: str) -> tuple[dict[str, bytes], dict[str, Any]]:
    """The files of the vocabulary, and the keys of the config that the base class does not know."""
    is_converted = _is_saved_as_conversion(folder, class_name)
    if is_converted:
        folder = _with_tokens_as_spelled(folder)
    keys = {key: folder.config[key] for key in END_KEYS if key in folder.config}
    keys["added_tokens_decoder"] = folder.tokens
    keys["tokenizer_class"] = GENERIC if is_converted else class_name
    if is_converted:
        return {JSON: folder.engine._json_bytes()}, keys
    files = {name: data for name, data in folder.files.items() if name not in (MODEL_CONFIG, ADDED_TOKENS)}
    if JSON in files:
        files[JSON] = folder.json_with(folder.tokens)
    return files, keys


def _is_saved_as_conversion(folder: Folder, class_name: str) -> bool:
    """With a conversion, transformers needs neither sentencepiece nor code from the folder."""
    conventions = conventions_of(class_name)
    needs_class = conventions.languages or conventions.calls_sentencepiece
    return not is_in_transformers(class_name) or (JSON not in folder.files and not needs_class)


def _with_tokens_as_spelled(folder: Folder) -> Folder:
    """A model finds its tokens before normalizing, so its conversion must too."""
    if JSON in folder.files:
        return folder
    tokens = {id: {**token, "normalized": False} for id, token in folder.tokens.items()}
    return replace(folder, config={**folder.config, "added_tokens_decoder": tokens})


def write_files(files: dict[str, bytes], directory: Path, prefix: str | None) -> tuple[str, ...]:
    paths = {directory / (f"{prefix}-{name}" if prefix else name): data for name, data in files.items()}
    for path, data in paths.items():
        path.write_bytes(data)
    return tuple(map(str, paths))


def update_config(path: Path, keys: dict[str, Any]) -> None:
    config = json.loads(path.read_bytes()) | keys
    path.write_text(json.dumps(config, indent=2, sort_keys=True, ensure_ascii=False) + "\n", "utf-8")
