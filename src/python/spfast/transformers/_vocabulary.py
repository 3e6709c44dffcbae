"""Look-ups, and the edits of the vocabulary and the template."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from tokenizers import AddedToken
from transformers import TokenizersBackend

from .._errors import LimitError
from .._tokenizer import Tokenizer
from ._classes import Conventions
from ._folder import TOKEN_FLAGS, Folder, Token

_LANGUAGE_REACH = 256
_MAX_TOKEN_SIZE = 2048  # the engine would refuse more only when it is next needed


class Vocabulary(TokenizersBackend):  # type: ignore[misc]
    """Look-ups ask `_published` and `_added`, so that adding tokens one by one loads no engine for each."""

    _conventions: Conventions
    _published: Folder  # as it was loaded
    _folder: Folder  # with all edits
    _added: dict[int, Token]
    _added_ids: dict[str, int]

    def __len__(self) -> int:
        return max(self._published.engine.vocab_size, max(self._folder.new_tokens, default=0) + 1)

    @property
    def vocab_size(self) -> int:
        return self._published.model_vocab_size

    def get_vocab(self) -> dict[str, int]:
        spell = self._published.engine.id_to_token
        return {token: id for id in range(len(self)) if (token := spell(id)) is not None} | self._added_ids

    @property
    def added_tokens_decoder(self) -> dict[int, AddedToken]:
        return {id: AddedToken(**self._added[id]) for id in sorted(self._added)}

    _added_tokens_decoder = added_tokens_decoder

    def _lowers_case(self) -> bool:
        return bool(self._published.config.get("do_lower_case", self._conventions.lowers_case))

    def _find_id(self, token: str) -> int | None:
        id = self._added_ids.get(token)
        return self._published.engine.token_to_id(token) if id is None else id

    def _convert_token_to_id_with_added_voc(self, token: str) -> int | None:
        id = self._find_id(token)
        if id is None and self._lowers_case():
            id = self._added_ids.get(token.lower())
        return self._find_id(self.unk_token) if id is None and self.unk_token else id

    def _convert_id_to_token(self, index: int) -> str | None:
        added = self._added.get(index)
        return added["content"] if added else self._output_engine(self._published).id_to_token(index)

    def convert_ids_to_tokens(self, ids: int | Iterable[int], skip_special_tokens: bool = False) -> Any:
        if not isinstance(ids, Iterable) or getattr(ids, "ndim", 1) == 0:
            return self._convert_id_to_token(operator.index(ids))  # type: ignore[arg-type]
        skipped = set(self.all_special_ids) if skip_special_tokens else ()
        return [self._convert_id_to_token(id) for id in map(int, ids) if id not in skipped]

    @staticmethod
    def _output_engine(folder: Folder) -> Tokenizer:
        """The side whose ids a model generates."""
        return folder.engine_for(None, target=bool(folder.config.get("separate_vocabs")))

    # ---- Edits ----

    def _add_tokens(self, new_tokens: list[str | AddedToken], special_tokens: bool = False) -> int:
        """A repeated token does not count. A piece that becomes a token does, in a fast class."""
        tokens = [_as_token(token, special_tokens, self._lowers_case()) for token in new_tokens]
        changed: dict[int, Token] = {}
        added, ids, next_id = dict(self._added), dict(self._added_ids), len(self)
        count = 0
        for token in tokens:
            id = ids.get(token["content"], self._published.engine.token_to_id(token["content"]))
            if not token["content"] or (id is not None and added.get(id) == token):
                continue
            count += id is None or not self._conventions.calls_sentencepiece
            if id is None:
                id = next_id
                next_id += 1
            added[id] = changed[id] = token
            ids[token["content"]] = id
        self._added, self._added_ids = added, ids  # a shallow copy of the tokenizer keeps the old ones
        if self._conventions.calls_sentencepiece:
            named = set(self.all_special_tokens)
            specials = (token["content"] for token in changed.values() if token["special"])
            self.extra_special_tokens += [token for token in specials if token not in named]
        if changed:
            self._edit({}, new_tokens={**self._folder.new_tokens, **changed})
        return count

    def update_post_processor(self) -> None:
        if not self._conventions.has_optional_ends:
            return
        is_added = {"bos": self.add_bos_token, "eos": self.add_eos_token}
        tokens = {role: getattr(self, f"{role}_token") for role in is_added if is_added[role]}
        ends = {role: (token, self.convert_tokens_to_ids(token)) for role, token in tokens.items() if token}
        keys: dict[str, Any] = {f"add_{role}_token": role in ends for role in is_added}
        keys.update({f"{role}_token": self._convert_id_to_token(id) for role, (_, id) in ends.items()})
        self._edit(keys, new_ends=ends)

    def _edit(self, keys: dict[str, Any], **changes: Any) -> None:
        config = {**self._folder.config, **keys, "added_tokens_decoder": self._added}
        self._folder = replace(self._folder, config=config, **changes)

    # ---- What some classes add ----

    @property
    def lang_code_to_id(self) -> dict[str, int]:
        languages = self._conventions.languages
        if not languages:
            return {}
        matches = ((re.fullmatch(languages.pattern, token), id) for token, id in self._language_candidates())
        return {match[1]: id for match, id in matches if match}

    def _language_candidates(self) -> list[tuple[str, int]]:
        """A family puts its languages after the pieces, and a scan of all those would take long."""
        ids = sorted({*self._added, *range(self._published.engine.vocab_size)[-_LANGUAGE_REACH:]})
        return [(self._convert_id_to_token(id) or "", id) for id in ids]

    def get_lang_id(self, lang: str) -> int:
        return self.lang_code_to_id[lang]

    def get_lang_token(self, lang: str) -> str | None:
        return self._convert_id_to_token(self.get_lang_id(lang))

    def get_sentinel_tokens(self) -> list[str]:
        return [token for token in self.extra_special_tokens if re.fullmatch(r"<extra_id_\d+>", token)]

    def get_sentinel_token_ids(self) -> list[int]:
        return list(self.convert_tokens_to_ids(self.get_sentinel_tokens()))


def _as_token(token: str | AddedToken, is_special: bool, lowers_case: bool) -> Token:
    if isinstance(token, str):
        token = AddedToken(token, special=is_special)
    elif not isinstance(token, AddedToken):
        raise TypeError(f"a token must be str or AddedToken, not {type(token).__name__}")
    if len(token.content.encode()) > _MAX_TOKEN_SIZE:
        raise LimitError(f"the token {token.content[:40]!r}... is over the limit of {_MAX_TOKEN_SIZE} bytes")
    flags = {flag: getattr(token, flag) for flag in TOKEN_FLAGS}
    flags["special"] |= is_special
    # The engine finds a token as it is spelled, in text that it has lower-cased.
    is_lowered = lowers_case and token.normalized and not flags["special"]
    return {"content": token.content.lower() if is_lowered else token.content, **flags}
