"""What the parts of a processor share: its model, and the defaults of its calls."""

from __future__ import annotations

from typing import Any

from ._missing import ExplainsMissingNames
from ._model import Model

_RETURN_TYPES = (int, str, bytes, "numpy", "offset_mapping", "proto", "serialized_proto")


class ProcessorBase(ExplainsMissingNames):
    # Named as in sentencepiece, whose pickles and subclasses rely on it.
    _processor: Model
    _return_type: Any
    _add_bos: bool
    _add_eos: bool
    _reverse: bool
    _emit_unk_piece: bool
    _enable_sampling: bool
    _nbest_size: int
    _alpha: float
    _num_threads: int


def chosen_type(return_type: Any, out_type: Any, default: Any, return_bytes: bool | None = None) -> Any:
    if return_type is None:
        return_type = default if out_type is None else out_type
    elif out_type is not None:
        raise ValueError("out_type is another name for return_type; give only one of them")
    if return_type not in _RETURN_TYPES:
        raise ValueError(f"return_type must be one of {_RETURN_TYPES}, not {return_type!r}")
    if return_bytes is not None and return_type != "offset_mapping":
        raise ValueError("return_bytes needs return_type='offset_mapping'")
    return return_type
