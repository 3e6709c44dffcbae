"""The arguments of PreTrainedTokenizerBase: the config, over the defaults of the class and the family."""

from __future__ import annotations

from typing import Any

from .._inputs import _SIDES
from ._classes import (
    conventions_of,
    input_defaults,
)
from ._folder import Folder

_ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")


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


def settings_for(folder: Folder, config: dict[str, Any], class_name: str) -> dict[str, Any]:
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
