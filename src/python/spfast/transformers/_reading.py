"""Reads a source into a Folder whose engine follows transformers 5."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from transformers import PreTrainedTokenizerBase

from .._errors import InvalidError, UnsupportedError
from .._tokenizer import Tokenizer
from ._classes import (
    GENERIC,
    WITH_OTHER_INPUTS,
    choose_class,
    class_of_model_type,
    conventions_of,
)
from ._files import read_folder, read_object
from ._folder import JSON, MODEL_CONFIG, Folder
from ._settings import settings_for

END_KEYS = ("add_bos_token", "add_eos_token")

_LLAMA_LIKE = ("LlamaTokenizer", "CodeLlamaTokenizer", "GemmaTokenizer")


@dataclass
class Source:
    folder: Folder
    class_name: str
    settings: dict[str, Any]  # the arguments of PreTrainedTokenizerBase
    sets_ends: bool  # the caller asked for a BOS or an EOS, or for none


def read_source(path: Path, tokenizer_type: str | None, overrides: dict[str, Any]) -> Source:
    if path.is_dir():
        files, config = read_folder(path)
        class_name = choose_class(config, read_object(path / MODEL_CONFIG), JSON in files)
    else:
        files = {JSON: Tokenizer.from_file(path, tokenizer_type)._json_bytes()}
        config, class_name, tokenizer_type = {}, GENERIC, None
    if tokenizer_type:
        class_name = class_of_model_type(tokenizer_type) or ""
        if not class_name:
            raise InvalidError(f"transformers has no tokenizer_type {tokenizer_type!r}; name a model type")
    if class_name in WITH_OTHER_INPUTS:
        raise UnsupportedError(
            f"{class_name} also takes {WITH_OTHER_INPUTS[class_name]}, which spfast does not; use "
            "transformers.AutoTokenizer, or spfast.Tokenizer for the ids of text alone"
        )
    if JSON in files:
        for key in END_KEYS:  # there the file's template decides
            config.pop(key, None)
    _override(config, PreTrainedTokenizerBase.convert_added_tokens(overrides, save=True))
    folder = _load(files, config, class_name)
    sets_ends = any(key in overrides for key in END_KEYS)
    return Source(folder, class_name, settings_for(folder, config, class_name), sets_ends)


def _override(config: dict[str, Any], overrides: dict[str, Any]) -> None:
    lists = ("additional_special_tokens", "extra_special_tokens")
    if any(isinstance(overrides.get(key), list) for key in lists):
        for key in lists:
            if isinstance(config.get(key), list):
                del config[key]
    config.update(overrides)


def _load(files: dict[str, bytes], config: dict[str, Any], class_name: str) -> Folder:
    conventions = conventions_of(class_name)
    ours = {key: value for key, value in config.items() if key != "chat_template" and _is_json(value)}
    if class_name:
        ours["tokenizer_class"] = class_name
    if conventions.languages:
        ours["src_lang"] = ours.get("src_lang") or conventions.languages.source
    if conventions.ignores_legacy or class_name == "LlamaTokenizer":
        ours.pop("legacy", None)
    if class_name in _LLAMA_LIKE and JSON in files:
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # the engine says what is wrong
            tree = json.loads(files[JSON])
            ours.update(_ends_in_json(tree))
            if _move_prefix(tree, config):
                files = {**files, JSON: json.dumps(tree, ensure_ascii=False).encode()}
    elif class_name in _LLAMA_LIKE:
        ours["add_bos_token"] = bool(config.get("add_bos_token", class_name == "CodeLlamaTokenizer"))
    folder = Folder(files, ours)
    try:
        engine = folder.engine
    except UnsupportedError as error:
        raise UnsupportedError(
            f"spfast runs only SentencePiece tokenizers, so use transformers.AutoTokenizer: {error}"
        ) from None
    if class_name != "LlamaTokenizer":
        return folder
    if config.get("add_prefix_space") is False:
        return replace(folder, prefix_space="never")
    has_prefix = engine.encode_pieces("a")[0].startswith("▁")
    if config.get("legacy") is False or (has_prefix and not config.get("legacy")):
        return replace(folder, prefix_space="first")
    return folder


def _is_json(value: object) -> bool:
    """Callers pass on keywords of all kinds, such as a dtype."""
    try:
        json.dumps(value)
    except TypeError:
        return False
    return True


def _ends_in_json(tree: dict[str, Any]) -> dict[str, Any]:
    """The keys of a config that give the family the file's template."""
    items = (tree.get("post_processor") or {}).get("single") or [{}]
    keys = {}
    for role, item in ("bos", items[0]), ("eos", items[-1]):
        keys[f"add_{role}_token"] = "SpecialToken" in item
        if "SpecialToken" in item:
            keys[f"{role}_token"] = item["SpecialToken"]["id"]
    return keys


def _move_prefix(tree: dict[str, Any], config: dict[str, Any]) -> bool:
    """Older files add the prefix in the normalizer, which also puts it before tokens. The class does not."""
    steps = (tree.get("normalizer") or {}).get("normalizers") or ()
    if [step["type"] for step in steps] != ["Prepend", "Replace"] or tree.get("pre_tokenizer"):
        return False
    scheme = "always" if config.get("legacy") else "first"
    tree["normalizer"] = None
    tree["pre_tokenizer"] = {
        "type": "Metaspace",
        "replacement": "▁",
        "prepend_scheme": scheme,
        "split": False,
    }
    return True
