"""The tokenizer's class: loading and saving. Its other methods come from one module each."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NoReturn

from transformers import PreTrainedTokenizerBase

from .. import _hub
from .._errors import UnsupportedError
from .._native import AnyPath
from . import _writing
from ._classes import conventions_of
from ._decoding import Decoding
from ._encoding import Encoding
from ._reading import Source, read_source

# They choose between classes, or the code of one, or tell transformers who calls.
_WITHOUT_EFFECT = (
    "use_fast",
    "trust_remote_code",
    "code_revision",
    "config",
    "from_slow",
    "mistral_format",
    "proxies",
    "_commit_hash",
    "_from_auto",
    "_from_pipeline",
)


class SpfastTokenizer(Encoding, Decoding):
    """A fast tokenizer of transformers, with spfast in place of `tokenizers`. See from_pretrained."""

    def __init__(self, source: Source) -> None:
        self._class_name = source.class_name
        self._conventions = conventions_of(source.class_name)
        self._published = self._folder = source.folder
        self._added = source.folder.tokens
        self._added_ids = {token["content"]: id for id, token in self._added.items()}
        self._is_target = False
        settings = source.settings
        self._add_bos_token = settings.get("add_bos_token", False)
        self._add_eos_token = settings.get("add_eos_token", False)
        self.add_prefix_space = settings.get("add_prefix_space", False)
        if self._conventions.languages:
            self.src_lang, self.tgt_lang = settings["src_lang"], settings["tgt_lang"]
        # Not the direct base's, which builds a tokenizers.Tokenizer.
        PreTrainedTokenizerBase.__init__(self, **settings)
        self.backend = "tokenizers"
        self._pad_token_type_id = source.folder.engine._input_defaults().pad_type_id
        self.add_tokens([token for token in self.all_special_tokens if token not in self._added_ids], True)
        if source.sets_ends:
            self.update_post_processor()

    @classmethod
    def from_pretrained(
        cls,
        pretrained_model_name_or_path: AnyPath,
        *,
        revision: str | None = None,
        subfolder: str | None = None,
        gguf_file: str | None = None,
        tokenizer_type: str | None = None,
        **options: Any,
    ) -> SpfastTokenizer:
        """Takes a name on the Hub, a folder or a tokenizer's file, and the keywords of transformers."""
        hub_options = _hub.take_options(options)
        path = _hub.locate(pretrained_model_name_or_path, revision, subfolder, gguf_file, **hub_options)
        overrides = {key: value for key, value in options.items() if key not in _WITHOUT_EFFECT}
        source = read_source(Path(path), tokenizer_type, overrides)
        source.settings["name_or_path"] = str(pretrained_model_name_or_path)
        return cls(source)

    def _save_pretrained(
        self,
        save_directory: AnyPath,
        file_names: tuple[str, ...],
        legacy_format: bool | None = None,
        filename_prefix: str | None = None,
    ) -> tuple[str, ...]:
        files, keys = _writing.saved_form(self._folder, self._class_name)
        _writing.update_config(Path(file_names[0]), keys)
        return file_names + _writing.write_files(files, Path(save_directory), filename_prefix)

    def save_vocabulary(self, save_directory: AnyPath, filename_prefix: str | None = None) -> tuple[str, ...]:
        files, _ = _writing.saved_form(self._folder, self._class_name)
        return _writing.write_files(files, Path(save_directory), filename_prefix)

    @property
    def backend_tokenizer(self) -> Any:
        """A tokenizers.Tokenizer for code that reads one. Editing this conversion changes nothing."""
        return self._folder.backend

    @property
    def decoder(self) -> Any:
        return self.backend_tokenizer.decoder

    def train_new_from_iterator(self, *_arguments: Any, **_options: Any) -> NoReturn:
        raise UnsupportedError("this is the trainer of `tokenizers`; use transformers.AutoTokenizer for it")


class AutoTokenizer:
    """In place of transformers.AutoTokenizer."""

    from_pretrained = SpfastTokenizer.from_pretrained
