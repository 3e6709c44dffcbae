"""Which class transformers would load for a folder, and what that class does beyond its family's rules."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import transformers
from transformers.models.auto import tokenization_auto

GENERIC = "PreTrainedTokenizerFast"
WITH_OTHER_INPUTS = {"LayoutXLMTokenizer": "boxes", "UdopTokenizer": "boxes", "MLukeTokenizer": "entities"}
_GENERIC_NAMES = ("PreTrainedTokenizer", "TokenizersBackend", "PythonBackend", "MistralCommonBackend")


@dataclass(frozen=True)
class Languages:
    """`pattern` matches a language's token, and its group is the code."""

    pattern: str
    source: str | None
    target: str | None = None
    is_always_target: bool = False
    are_set_by_a_call: bool = False  # its src_lang and tgt_lang, which then stay


@dataclass(frozen=True)
class Conventions:
    has_optional_ends: bool = False  # add_bos_token and add_eos_token make its template
    default_tokens: tuple[tuple[str, str], ...] = ()  # by key, beyond the family's
    lists_own_specials: bool = False  # by default they are its extra_special_tokens
    ignores_legacy: bool = False
    lowers_case: bool = False  # the default of do_lower_case
    languages: Languages | None = None
    # For a class that calls sentencepiece. transformers forgets its model type where that is not installed.
    model_type: str | None = None
    after_special: str | None = None  # it decodes the text between special tokens alone, and adds this
    replaces_marks: bool = False  # it then turns each "▁" that is left into a space
    has_target_model: bool = False

    @property
    def calls_sentencepiece(self) -> bool:
        return self.model_type is not None


_MBART = Conventions(lists_own_specials=True, languages=Languages(r"([a-z]{2}_[A-Z]{2})", "en_XX"))
_CONVENTIONS = {
    GENERIC: Conventions(has_optional_ends=True),
    "LlamaTokenizer": Conventions(has_optional_ends=True),
    "CodeLlamaTokenizer": Conventions(
        has_optional_ends=True,
        default_tokens=(
            ("prefix_token", "▁<PRE>"),
            ("middle_token", "▁<MID>"),
            ("suffix_token", "▁<SUF>"),
            ("eot_token", "▁<EOT>"),
            ("fill_token", "<FILL_ME>"),
        ),
    ),
    "GemmaTokenizer": Conventions(has_optional_ends=True, default_tokens=(("mask_token", "<mask>"),)),
    "T5Tokenizer": Conventions(lists_own_specials=True, ignores_legacy=True),
    "AlbertTokenizer": Conventions(lowers_case=True),
    "PegasusTokenizer": Conventions(lists_own_specials=True),
    "XGLMTokenizer": Conventions(lists_own_specials=True),
    "XLNetTokenizer": Conventions(lists_own_specials=True),
    "MBartTokenizer": _MBART,
    "MBart50Tokenizer": _MBART,
    "NllbTokenizer": Conventions(
        lists_own_specials=True, languages=Languages(r"([a-z]{3}_[A-Z][a-z]{3})", "eng_Latn")
    ),
    "SeamlessM4TTokenizer": Conventions(
        languages=Languages(r"__(\w+)__", "eng", "fra", are_set_by_a_call=True)
    ),
    "PLBartTokenizer": Conventions(
        lists_own_specials=True, languages=Languages(r"(__\w+__)", None), model_type="plbart"
    ),
    "M2M100Tokenizer": Conventions(
        lists_own_specials=True,
        languages=Languages(r"__(\w+)__", "en"),
        model_type="m2m_100",
        after_special="",
    ),
    "Speech2TextTokenizer": Conventions(
        languages=Languages(r"<lang:(\w+)>", None, is_always_target=True),
        model_type="speech_to_text",
        after_special=" ",
    ),
    "MarianTokenizer": Conventions(
        model_type="marian", after_special=" ", replaces_marks=True, has_target_model=True
    ),
    "BertGenerationTokenizer": Conventions(model_type="bert-generation"),
    "GPTSw3Tokenizer": Conventions(model_type="gpt-sw3"),
    "SiglipTokenizer": Conventions(model_type="siglip", lowers_case=True),
    "SpeechT5Tokenizer": Conventions(model_type="speecht5"),
}


def conventions_of(name: str) -> Conventions:
    return _CONVENTIONS.get(name) or Conventions(has_optional_ends=not is_in_transformers(name))


def is_in_transformers(name: str) -> bool:
    return name == GENERIC or (name.endswith("Tokenizer") and hasattr(transformers, name))


def input_defaults(name: str) -> dict[str, Any]:
    """What a class that runs on `tokenizers` says of model input. The others follow their family."""
    if name == GENERIC or not is_in_transformers(name) or conventions_of(name).calls_sentencepiece:
        return {}
    original = getattr(transformers, name)
    return {"padding_side": original.padding_side, "model_input_names": original.model_input_names}


def class_of_model_type(model_type: str | None) -> str | None:
    for name, conventions in _CONVENTIONS.items():
        if model_type and conventions.model_type == model_type:
            return name
    return _plain_name(tokenization_auto.TOKENIZER_MAPPING_NAMES.get(model_type))


def choose_class(config: dict[str, Any], model_config: dict[str, Any], has_json: bool) -> str:
    """As AutoTokenizer chooses. The name is empty if nothing says."""
    model_type = model_config.get("model_type")
    named = _plain_name(config.get("tokenizer_class") or model_config.get("tokenizer_class"))
    registered = class_of_model_type(model_type)
    if registered == GENERIC and has_json:
        return GENERIC
    is_misnamed = model_type in getattr(tokenization_auto, "MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS", ())
    if registered not in (None, GENERIC) and (is_misnamed or not named):
        return registered or ""
    return named or ""


def _plain_name(name: object) -> str | None:
    if not isinstance(name, str):
        return None
    name = name.removesuffix("Fast")
    return GENERIC if name in _GENERIC_NAMES else name
