"""Where the offsets of spfast may differ from sentencepiece's, as docs/sentencepiece.md says."""

import functools

from sentencepiece.sentencepiece_model_pb2 import ModelProto


@functools.cache
def _unprotected_pieces(path):
    model = ModelProto.FromString(path.read_bytes())
    if model.normalizer_spec.precompiled_charsmap or model.normalizer_spec.remove_extra_whitespaces:
        return []
    return [one.piece.encode() for one in model.pieces if one.type == one.USER_DEFINED and len(one.piece) > 1]


def offsets_must_agree(path, text):
    """False if the text holds a user-defined piece whose characters have their own offsets in spfast."""
    data = text if isinstance(text, bytes) else text.encode()
    return not any(piece in data for piece in _unprotected_pieces(path))
