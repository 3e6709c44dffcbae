"""SentencePieceNormalizer: a character map and the rules for spaces, without a vocabulary."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeVar

from .._errors import Error
from .._native import AnyPath, AnyText
from ._character_map import compile_named_rules, compile_rule_file, compile_rules, list_rules
from ._message import Message, optional
from ._missing import ExplainsMissingNames
from ._model import Model, message_bytes, read_file, translated
from .sentencepiece_model_pb2 import DecodeError, ModelProto, NormalizerSpec

_Message = TypeVar("_Message", bound=Message)


class _ModelWithoutPieces(Message):
    """Reading a model as this saves making a message for each piece."""

    normalizer_spec: NormalizerSpec = optional(3, NormalizerSpec)


def _normalized_text(model: Model, text: Any, with_offsets: bool | None) -> Any:
    if not with_offsets:
        return model.tokenizer.normalize(text)
    result, offsets = model.tokenizer.normalize_with_offsets(text)
    if not result and offsets == [len(text)]:  # sentencepiece does not follow a blank text to its end
        offsets = [0] if isinstance(text, str) else []
    return result, offsets


def normalized(model: Model, input: Any, with_offsets: bool | None) -> Any:
    try:
        if isinstance(input, list):
            return [_normalized_text(model, text, with_offsets) for text in input]
        return _normalized_text(model, input, with_offsets)
    except Error as error:
        raise translated(error) from None


def _parsed(message: type[_Message], source: Any) -> _Message:
    try:
        return message.FromString(message_bytes(source))
    except DecodeError as error:
        raise RuntimeError(str(error)) from None


def _model_with(spec: NormalizerSpec) -> Model:
    """The smallest model that runs the spec."""
    pieces = [{"piece": "<unk>", "type": ModelProto.SentencePiece.UNKNOWN}, {"piece": "a"}]
    return Model(ModelProto(pieces=pieces, trainer_spec={}, normalizer_spec=spec).SerializeToString())


class SentencePieceNormalizer(ExplainsMissingNames):
    """Takes its rules from the first source that is given. A switch left at None follows that source."""

    def __init__(
        self,
        model_file: AnyPath | None = None,
        model_proto: Any = None,
        normalizer_spec: Any = None,
        rule_tsv: AnyPath | None = None,
        rule_name: str | None = None,
        norm_map: Iterable[tuple[AnyText, AnyText]] | None = None,
        add_dummy_prefix: bool | None = None,
        escape_whitespaces: bool | None = None,
        remove_extra_whitespaces: bool | None = None,
    ) -> None:
        spec = NormalizerSpec()
        if model_file or model_proto:
            model = read_file(model_file) if model_file else model_proto
            spec.CopyFrom(_parsed(_ModelWithoutPieces, model).normalizer_spec)
        elif normalizer_spec:
            spec = _parsed(NormalizerSpec, normalizer_spec)
        elif rule_tsv:
            spec.name, spec.normalization_rule_tsv = "user_defined", str(rule_tsv)
            spec.precompiled_charsmap = compile_rule_file(rule_tsv)
        elif rule_name:
            spec.name, spec.precompiled_charsmap = rule_name, compile_named_rules(rule_name)
        elif norm_map:
            spec.precompiled_charsmap = compile_rules(norm_map)
        else:
            raise ValueError(
                "give one of model_file, model_proto, normalizer_spec, rule_tsv, rule_name and norm_map"
            )
        switches = NormalizerSpec(
            add_dummy_prefix=add_dummy_prefix,
            escape_whitespaces=escape_whitespaces,
            remove_extra_whitespaces=remove_extra_whitespaces,
        )
        spec.MergeFrom(switches)
        self._normalizer_spec = spec
        self._normalizer = _model_with(spec)

    def Normalize(self, input: Any, with_offsets: bool | None = None) -> Any:
        """The normalized text, or each of a list; `with_offsets` adds its origins."""
        return normalized(self._normalizer, input, with_offsets)

    def Decompile(self) -> list[tuple[str, str]]:
        """Each rule's source and result, in the order of the sources."""
        if not self._normalizer_spec.precompiled_charsmap:
            raise RuntimeError("this normalizer has no character map")
        return list_rules(self._normalizer)

    def serialized_normalizer_spec(self) -> bytes:
        return self._normalizer_spec.SerializeToString()

    def serialized_model_proto(self) -> bytes:
        return ModelProto(normalizer_spec=self._normalizer_spec).SerializeToString()

    def __getstate__(self) -> bytes:
        return self.serialized_model_proto()

    def __setstate__(self, state: bytes) -> None:
        SentencePieceNormalizer.__init__(self, model_proto=state)

    normalize = Normalize
    decompile = Decompile
