"""Finds a source on this machine, or downloads its tokenizer files from the Hugging Face Hub."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence
from typing import Any

from ._errors import FileError, NotFoundError
from ._native import AnyPath

VOCABULARY_FILES = (
    "tokenizer.json",
    "vocab.json",
    "target_vocab.json",
    "tokenizer.model",
    "spiece.model",
    "sentencepiece.model",
    "sentencepiece.bpe.model",
    "spm.model",
    "spm_char.model",
    "ice_text.model",
    "source.spm",
    "target.spm",
)
OTHER_MODEL_FILES = ("*.model", "*.model.v*", "*.spm")
_CONFIG_FILES = (
    "config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "chat_template.jinja",
    "additional_chat_templates/*.jinja",
)
_OPTIONS = ("cache_dir", "token", "force_download", "local_files_only")


def take_options(options: dict[str, Any]) -> dict[str, Any]:
    """Removes the options that are huggingface_hub's, and returns them."""
    return {name: options.pop(name) for name in _OPTIONS if name in options}


def locate(
    name_or_path: AnyPath,
    revision: str | None,
    subfolder: str | None,
    file: str | None = None,
    **options: Any,
) -> str:
    """The local path of the source, or of that one `file` of it."""
    root = os.fsdecode(name_or_path)
    parts = [part for part in f"{subfolder or ''}/{file or ''}".split("/") if part not in ("", ".")]
    if os.path.exists(root) or not _is_hub_name(root):
        return os.path.join(root, *parts)
    inside = glob.escape("/".join(parts))
    if file:
        return os.path.join(_download(root, revision, options, [inside]), *parts)
    prefix = inside and f"{inside}/"
    patterns = [prefix + name for name in (*_CONFIG_FILES, *VOCABULARY_FILES)]
    folder = os.path.join(_download(root, revision, options, patterns), *parts)
    names = set(os.listdir(folder)) if os.path.isdir(folder) else set()
    # Weights may end in ".model" too, so other names count only beside a tokenizer's config.
    if "tokenizer_config.json" in names and not any(name.endswith((".model", ".spm")) for name in names):
        # With the config again, since huggingface_hub warns if nothing matches.
        patterns = [prefix + pattern for pattern in ("tokenizer_config.json", *OTHER_MODEL_FILES)]
        _download(root, revision, options, patterns, ignored=[f"{prefix}*/*"])
    elif not names:
        place = f"the subfolder {subfolder!r}" if parts else "the top folder"
        raise NotFoundError(f"{root!r} has no tokenizer files in {place}; check the name and `subfolder`")
    return folder


def _is_hub_name(name: str) -> bool:
    is_file_name = name.endswith((".model", ".spm", ".json", ".gguf"))
    return not is_file_name and re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name, re.ASCII) is not None


def _download(
    name: str, revision: str | None, options: dict[str, Any], patterns: list[str], ignored: Sequence[str] = ()
) -> str:
    try:
        from huggingface_hub import errors, snapshot_download
    except ImportError as error:
        raise NotFoundError(
            f"there is no file or folder {name!r}; to download it from the Hugging Face Hub, install "
            "huggingface_hub: pip install 'spfast[hub]'"
        ) from error
    try:
        return str(
            snapshot_download(
                name, revision=revision, allow_patterns=patterns, ignore_patterns=list(ignored), **options
            )
        )
    except (OSError, errors.HFValidationError) as error:
        absent = (FileNotFoundError, errors.RepositoryNotFoundError, errors.RevisionNotFoundError)
        kind = NotFoundError if isinstance(error, absent) else FileError
        raise kind(
            f"there is no file or folder {name!r}, and the Hugging Face Hub did not give it: {error}"
        ) from error
