"""Look-ups between ids and tokens."""

from __future__ import annotations

import ctypes
import itertools
import operator

from . import _errors, _hints
from ._base import TokenizerBase
from ._native import AnyText, Pointer, Size, Status, Text, bind, lines, read_bytes

_UNK, _BOS, _EOS, _PAD, _SEP, _CLS, _MASK = range(7)

_vocab_size = bind("vocab_size", Size, Pointer)
_special_id = bind("special_id", ctypes.c_int32, Pointer, ctypes.c_int)
_end_of_generation_id = bind("end_of_generation_id", ctypes.c_int32, Pointer, Size)
_chat_template = bind("chat_template", Text, Pointer, ctypes.c_char_p)
_chat_template_name = bind("chat_template_name", ctypes.c_char_p, Pointer, Size)
_describe = bind("describe", Status, Pointer, ctypes.c_bool, Pointer, Size, Pointer, Pointer)


def _id_or_none(id: int) -> int | None:
    return id if id >= 0 else None


_token_types: dict[int, _hints.TokenType] = {}  # filled by the first call that needs them


class Vocabulary(TokenizerBase):
    def __init__(self, *arguments: _hints.Any, **options: _hints.Any) -> None:
        super().__init__(*arguments, **options)
        self.__size: int = _vocab_size(self._handle)
        self._special_ids = [_id_or_none(_special_id(self._handle, role)) for role in range(_MASK + 1)]

    @property
    def vocab_size(self) -> int:
        """Ids run from 0 to one less than this."""
        return self.__size

    def __len__(self) -> int:
        return self.__size

    def id_to_token(self, id: int) -> str | None:
        """The stored spelling, such as "▁the" or "<0x0A>"; None if no token has the id."""
        spelling: str | None = self._binding.id_to_token(id) or self._binding.id_to_token(operator.index(id))
        return spelling

    def id_to_bytes(self, id: int) -> bytes:
        """What the id stands for: "▁" as a space, a byte piece as its byte, nothing for a control token."""
        surface: bytes | None = self._binding.id_to_bytes(id)
        return self.id_to_bytes(self._checked(id)) if surface is None else surface

    def id_score(self, id: int) -> float:
        """The score of a piece; 0 for an id that is not one of the model's pieces."""
        score: float | None = self._binding.id_score(id)
        return self.id_score(self._checked(id)) if score is None else score

    def id_type(self, id: int) -> _hints.TokenType:
        number = self._binding.id_type(id) or self._binding.id_type(self._checked(id))
        if number not in _token_types:
            from ._token_type import TokenType

            _token_types[number] = TokenType(number)
        return _token_types[number]

    def _checked(self, id: int) -> int:
        """As an int, which alone the binding takes."""
        if not 0 <= operator.index(id) < self.__size:
            raise _errors.IdError(
                f"the id {id} is out of range: this tokenizer has the ids 0 to {self.__size - 1}"
            )
        return operator.index(id)

    def token_to_id(self, token: AnyText) -> int | None:
        """None if there is no such token."""
        id: int | None = self._binding.token_to_id(token)
        return id

    @property
    def unk_id(self) -> int | None:
        return self._special_ids[_UNK]

    @property
    def bos_id(self) -> int | None:
        return self._special_ids[_BOS]

    @property
    def eos_id(self) -> int | None:
        return self._special_ids[_EOS]

    @property
    def pad_id(self) -> int | None:
        return self._special_ids[_PAD]

    @property
    def sep_id(self) -> int | None:
        return self._special_ids[_SEP]

    @property
    def cls_id(self) -> int | None:
        return self._special_ids[_CLS]

    @property
    def mask_id(self) -> int | None:
        return self._special_ids[_MASK]

    @property
    def end_of_generation_ids(self) -> list[int]:
        """The ids at which generation stops: EOS, and the ends of a turn that a GGUF file has."""
        ids = (_end_of_generation_id(self._handle, index) for index in itertools.count())
        return list(itertools.takewhile(lambda id: id >= 0, ids))

    @property
    def chat_templates(self) -> dict[str, str]:
        """The Jinja source of each chat template, by name."""
        names = lines(_chat_template_name, self._handle)
        return {name: _chat_template(self._handle, name.encode()).copy().decode() for name in names}

    @property
    def chat_template(self) -> str | None:
        """The one named "default", if there is one."""
        return self.chat_templates.get("default")

    def describe(self) -> dict[str, _hints.Any]:
        """What `spfast inspect --json` prints: sizes, special ids, family, templates and warnings."""
        import json

        report: dict[str, _hints.Any] = json.loads(
            read_bytes(_describe, self._handle, True, capacity=1 << 16)
        )
        return report
