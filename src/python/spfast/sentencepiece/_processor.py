"""SentencePieceProcessor: loading and pickling. Its other methods come from one module each."""

from __future__ import annotations

from typing import Any, TypeVar, cast

from .._native import AnyPath
from ._base import chosen_type
from ._decoding import Decoding
from ._encoding import Encoding
from ._model import Model, NoModel, message_bytes, read_file
from ._normalizer import normalized
from ._vocabulary import Vocabulary

_Processor = TypeVar("_Processor", bound="SentencePieceProcessor")


def _without_model(options: dict[str, Any]) -> dict[str, Any]:
    if "model_file" in options or "model_proto" in options:
        raise ValueError("the model is the first argument; do not also give model_file or model_proto")
    return options


class SentencePieceProcessor(Encoding, Decoding, Vocabulary):
    """A SentencePiece model. The options after the model are the defaults of the calls that encode."""

    def __init__(
        self,
        model_file: AnyPath | None = None,
        model_proto: Any = None,
        out_type: Any = None,
        add_bos: bool = False,
        add_eos: bool = False,
        reverse: bool = False,
        emit_unk_piece: bool = False,
        enable_sampling: bool = False,
        nbest_size: int = -1,
        alpha: float = 0.1,
        num_threads: int = -1,
        return_type: Any = None,
    ) -> None:
        self._processor = cast(Model, NoModel())
        self._return_type = chosen_type(return_type, out_type, int)
        self._add_bos, self._add_eos = add_bos, add_eos
        self._reverse, self._emit_unk_piece = reverse, emit_unk_piece
        self._enable_sampling, self._nbest_size, self._alpha = enable_sampling, nbest_size, alpha
        self._num_threads = num_threads
        if model_file or model_proto:
            self.Load(model_file=model_file, model_proto=model_proto)

    @classmethod
    def from_file(cls: type[_Processor], model_file: AnyPath, **kwargs: Any) -> _Processor:
        made = cls(**_without_model(kwargs))
        made.LoadFromFile(model_file)
        return made

    @classmethod
    def from_proto(cls: type[_Processor], model_proto: Any, **kwargs: Any) -> _Processor:
        made = cls(**_without_model(kwargs))
        made.LoadFromSerializedProto(model_proto)
        return made

    def Load(self, model_file: AnyPath | None = None, model_proto: Any = None) -> bool:
        if bool(model_file) == bool(model_proto):
            raise ValueError("give exactly one of model_file and model_proto")
        return self.LoadFromFile(model_file) if model_file else self.LoadFromSerializedProto(model_proto)

    def LoadFromFile(self, filename: AnyPath) -> bool:
        data = read_file(filename)
        try:
            self._processor = Model(data)
        except RuntimeError as error:
            raise RuntimeError(f"{filename}: {error}") from None
        return True

    def LoadFromSerializedProto(self, serialized: Any) -> bool:
        self._processor = Model(message_bytes(serialized))
        return True

    def serialized_model_proto(self) -> bytes:
        return self._processor.data

    def Normalize(self, input: Any, with_offsets: bool | None = None) -> Any:
        """The text, or each of a list, as it is divided into pieces; `with_offsets` adds its origins."""
        return normalized(self._processor, input, with_offsets)

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: value for name, value in vars(self).items() if name != "_processor"}
        return {**attributes, "model_proto": self.serialized_model_proto()}

    def __setstate__(self, state: dict[str, Any] | bytes) -> None:
        """Also takes the states of sentencepiece, whose older releases store the bare model."""
        attributes = dict(state) if isinstance(state, dict) else {"model_proto": state}
        data = attributes.pop("model_proto")
        SentencePieceProcessor.__init__(self)
        if data:
            self.LoadFromSerializedProto(data)
        vars(self).update(attributes)

    load = Load
    load_from_file = LoadFromFile
    load_from_serialized_proto = LoadFromSerializedProto
    normalize = Normalize
