"""The files that peers prefer, made from a model without spfast. Runs in sentencepiece's worker."""

import json
import shutil
from pathlib import Path

import numpy as np
import sentencepiece
from sentencepiece.sentencepiece_model_pb2 import ModelProto, TrainerSpec


def read(model):
    return ModelProto.FromString(Path(model).read_bytes())


def download(repository):
    from huggingface_hub import snapshot_download

    return snapshot_download(repository, allow_patterns=["*.model", "*token*.json", "config.json"])


def flatbuffer(model, output):
    sentencepiece.convert_to_flatbuffer(model_file=model, output_file=output)


def gguf(model, output):
    from gguf import GGUFWriter

    proto = read(model)
    writer = GGUFWriter(output, "llama")
    writer.add_tokenizer_model("llama" if proto.trainer_spec.model_type == TrainerSpec.BPE else "t5")
    writer.add_token_list([piece.piece for piece in proto.pieces])
    writer.add_token_scores([piece.score for piece in proto.pieces])
    writer.add_token_types([piece.type for piece in proto.pieces])
    writer.add_unk_token_id(proto.trainer_spec.unk_id)
    writer.add_add_space_prefix(proto.normalizer_spec.add_dummy_prefix)
    writer.add_remove_extra_whitespaces(proto.normalizer_spec.remove_extra_whitespaces)
    if proto.normalizer_spec.precompiled_charsmap:
        writer.add_precompiled_charsmap(proto.normalizer_spec.precompiled_charsmap)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()


def folder(model, output):
    """What transformers converts: the model, and the usual class for its algorithm."""
    is_bpe = read(model).trainer_spec.model_type == TrainerSpec.BPE
    name, class_name = ("tokenizer.model", "LlamaTokenizer") if is_bpe else ("spiece.model", "T5Tokenizer")
    Path(output).mkdir()
    shutil.copyfile(model, Path(output, name))
    Path(output, "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": class_name}))


def numbering(model, tokenizer_json, output):
    """The model's id for each id of a tokenizer.json, which may be shifted. The last is for all others."""
    ids = {piece.piece: index for index, piece in enumerate(read(model).pieces)}
    vocabulary = json.loads(Path(tokenizer_json).read_bytes())["model"]["vocab"]
    if isinstance(vocabulary, list):
        vocabulary = {piece: index for index, (piece, _) in enumerate(vocabulary)}
    table = np.full(max(vocabulary.values()) + 2, -1, np.int32)
    for piece, index in vocabulary.items():
        table[index] = ids.get(piece, -1)
    table.tofile(output)
