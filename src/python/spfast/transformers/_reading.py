"""Reads a source into a Folder whose engine follows transformers 5, and into the base class's arguments."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from transformers import PreTrainedTokenizerBase

from .._errors import InvalidError, LimitError, UnsupportedError
from .._hub import OTHER_MODEL_FILES, VOCABULARY_FILES
from .._inputs import _SIDES
from .._tokenizer import Tokenizer
from ._classes import (
    GENERIC,
    WITH_OTHER_INPUTS,
    choose_class,
    class_of_model_type,
    conventions_of,
    input_defaults,
)
from ._folder import CONFIG, JSON, MODEL_CONFIG, Folder

ADDED_TOKENS = "added_tokens.json"
END_KEYS = ("add_bos_token", "add_eos_token")

_SPECIAL_MAP = "special_tokens_map.json"
_ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
_LLAMA_LIKE = ("LlamaTokenizer", "CodeLlamaTokenizer", "GemmaTokenizer")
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


@dataclass
class Source:
    folder: Folder
    class_name: str
    settings: dict[str, Any]  # the arguments of PreTrainedTokenizerBase
    sets_ends: bool  # the caller asked for a BOS or an EOS, or for none


def read_source(path: Path, tokenizer_type: str | None, overrides: dict[str, Any]) -> Source:
    if path.is_dir():
        files, config = _read_folder(path)
        class_name = choose_class(config, _read_object(path / MODEL_CONFIG), JSON in files)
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
    return Source(folder, class_name, _settings(folder, config, class_name), sets_ends)


# ---- Files ----


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise InvalidError(f"{path} is a broken link or not a regular file; get the file again")
    if path.stat().st_size > _MAX_FILE_SIZE:
        raise LimitError(f"{path} is over the limit of {_MAX_FILE_SIZE >> 20} MB for a tokenizer file")
    return path.read_bytes()


def _read_object(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    contents = _read(path)
    try:
        tree = json.loads(contents)
    except (ValueError, RecursionError) as error:
        raise InvalidError(f"{path} is not JSON: {error}; get the file again") from None
    if not isinstance(tree, dict):
        raise InvalidError(f"{path} must hold a JSON object")
    return tree


def _read_folder(path: Path) -> tuple[dict[str, bytes], dict[str, Any]]:
    """The files that hold the vocabulary, and one config in place of all that have settings."""
    patterns = [*VOCABULARY_FILES, ADDED_TOKENS, MODEL_CONFIG]
    if not any((path / name).exists() for name in VOCABULARY_FILES if not name.endswith(".json")):
        patterns += OTHER_MODEL_FILES
    found = sorted(file for file in path.iterdir() if any(map(file.match, patterns)))
    config = _read_object(path / CONFIG)
    if "added_tokens_decoder" not in config:
        config.update(_read_object(path / _SPECIAL_MAP))
    templates = {file.stem: file for file in sorted(path.glob("additional_chat_templates/*.jinja"))}
    if (path / "chat_template.jinja").exists():
        templates["default"] = path / "chat_template.jinja"
    if templates:
        config["chat_template"] = [
            {"name": name, "template": file.read_text("utf-8-sig")} for name, file in templates.items()
        ]
    kept = {
        key: value for key, value in config.items() if key not in _STALE_KEYS and not key.endswith("_file")
    }
    return {file.name: _read(file) for file in found}, kept


def _override(config: dict[str, Any], overrides: dict[str, Any]) -> None:
    lists = ("additional_special_tokens", "extra_special_tokens")
    if any(isinstance(overrides.get(key), list) for key in lists):
        for key in lists:
            if isinstance(config.get(key), list):
                del config[key]
    config.update(overrides)


# ---- The engine ----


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


# ---- The base class's arguments ----


def _content(token: Any) -> Any:
    return token["content"] if isinstance(token, dict) and "content" in token else token


def _family_defaults(folder: Folder) -> dict[str, Any]:
    engine = folder.engine
    defaults = engine._input_defaults()
    is_taken = {
        "input_ids": True,
        "token_type_ids": defaults.takes_type_ids,
        "attention_mask": defaults.takes_attention_mask,
    }
    ids = {role: getattr(engine, f"{role}_id") for role in _ROLES}
    return {
        "model_input_names": [name for name in is_taken if is_taken[name]],
        "model_max_length": defaults.max_length or None,
        "padding_side": "left" if defaults.padding_side == _SIDES["left"] else "right",
        "truncation_side": "left" if defaults.truncation_side == _SIDES["left"] else "right",
        "chat_template": engine.chat_templates or None,
        **{f"{role}_token": engine.id_to_token(id) for role, id in ids.items() if id is not None},
    }


def _settings(folder: Folder, config: dict[str, Any], class_name: str) -> dict[str, Any]:
    conventions = conventions_of(class_name)
    settings = _family_defaults(folder) | input_defaults(class_name) | dict(conventions.default_tokens)
    for key, value in config.items():
        if key.endswith("_token"):
            settings[key] = None if value == "" else _content(value)
        elif value is not None:
            settings[key] = value
    for key in ("tokenizer_class", "added_tokens_decoder"):
        settings.pop(key, None)

    listed = settings.pop("additional_special_tokens", None)
    extra = settings.pop("extra_special_tokens", None)
    if isinstance(extra, dict):
        settings.update({name: _content(token) for name, token in extra.items()})
    elif extra:
        listed = extra
    if listed is None and conventions.lists_own_specials:
        named = {token for key, token in settings.items() if key.endswith("_token")}
        listed = [t["content"] for t in folder.tokens.values() if t["special"] and t["content"] not in named]
        if class_name == "T5Tokenizer":
            listed.reverse()  # the ids of the sentinels count down
    if listed:
        settings["extra_special_tokens"] = [_content(token) for token in listed]

    templates: Any = settings["chat_template"]
    if isinstance(templates, list):
        templates = {entry["name"]: entry["template"] for entry in templates}
    is_one = isinstance(templates, dict) and list(templates) == ["default"]
    settings["chat_template"] = templates["default"] if is_one else templates
    if conventions.languages:
        settings.setdefault("src_lang", conventions.languages.source)
        settings.setdefault("tgt_lang", conventions.languages.target)
    return settings
