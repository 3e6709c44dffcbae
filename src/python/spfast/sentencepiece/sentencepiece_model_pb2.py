"""The messages of a SentencePiece model, as sentencepiece 0.2.3 declares them, without protobuf."""

from __future__ import annotations

from ._kinds import BOOL, BYTES, FLOAT, INT32, STRING, UINT64, Enum
from ._message import Message, Repeated, optional, repeated
from ._piece_kind import PieceKind
from ._wire import DecodeError

__all__ = ["DecodeError", "ModelProto", "NormalizerSpec", "TrainerSpec"]


class TrainerSpec(Message):
    """The settings of the training run. Of these, encoding and decoding depend on the first group."""

    ModelType = Enum(UNIGRAM=1, BPE=2, WORD=3, CHAR=4)
    UNIGRAM, BPE, WORD, CHAR = ModelType.values()

    model_type: int = optional(3, ModelType)
    treat_whitespace_as_suffix: bool = optional(24, BOOL)
    byte_fallback: bool = optional(35, BOOL)
    unk_surface: str = optional(44, STRING, " ⁇ ")
    unk_piece: str = optional(45, STRING, "<unk>")
    bos_piece: str = optional(46, STRING, "<s>")
    eos_piece: str = optional(47, STRING, "</s>")
    pad_piece: str = optional(48, STRING, "<pad>")

    input: Repeated[str] = repeated(1, STRING)
    model_prefix: str = optional(2, STRING)
    vocab_size: int = optional(4, INT32, 8000)
    accept_language: Repeated[str] = repeated(5, STRING)
    self_test_sample_size: int = optional(6, INT32)
    input_format: str = optional(7, STRING)
    character_coverage: float = optional(10, FLOAT, 0.9995)
    input_sentence_size: int = optional(11, UINT64)
    mining_sentence_size: int = optional(12, INT32)
    training_sentence_size: int = optional(13, INT32)
    seed_sentencepiece_size: int = optional(14, INT32, 1000000)
    shrinking_factor: float = optional(15, FLOAT, 0.75)
    num_threads: int = optional(16, INT32, 16)
    num_sub_iterations: int = optional(17, INT32, 2)
    max_sentence_length: int = optional(18, INT32, 4192)
    shuffle_input_sentence: bool = optional(19, BOOL, True)
    max_sentencepiece_length: int = optional(20, INT32, 16)
    split_by_unicode_script: bool = optional(21, BOOL, True)
    split_by_whitespace: bool = optional(22, BOOL, True)
    split_by_number: bool = optional(23, BOOL, True)
    split_digits: bool = optional(25, BOOL)
    allow_whitespace_only_pieces: bool = optional(26, BOOL)
    control_symbols: Repeated[str] = repeated(30, STRING)
    user_defined_symbols: Repeated[str] = repeated(31, STRING)
    vocabulary_output_piece_score: bool = optional(32, BOOL, True)
    hard_vocab_limit: bool = optional(33, BOOL, True)
    use_all_vocab: bool = optional(34, BOOL)
    required_chars: str = optional(36, STRING)
    unk_id: int = optional(40, INT32)
    bos_id: int = optional(41, INT32, 1)
    eos_id: int = optional(42, INT32, 2)
    pad_id: int = optional(43, INT32, -1)
    train_extremely_large_corpus: bool = optional(49, BOOL)
    enable_differential_privacy: bool = optional(50, BOOL)
    differential_privacy_noise_level: float = optional(51, FLOAT)
    differential_privacy_clipping_threshold: int = optional(52, UINT64)
    pretokenization_delimiter: str = optional(53, STRING)
    seed_sentencepieces_file: str = optional(54, STRING)
    auto_character_coverage: bool = optional(55, BOOL)


class NormalizerSpec(Message):
    name: str = optional(1, STRING)
    precompiled_charsmap: bytes = optional(2, BYTES)
    add_dummy_prefix: bool = optional(3, BOOL, True)
    remove_extra_whitespaces: bool = optional(4, BOOL, True)
    escape_whitespaces: bool = optional(5, BOOL, True)
    normalization_rule_tsv: str = optional(6, STRING)


class ModelProto(Message):
    """A whole `.model` file. A piece's id is its place in `pieces`."""

    class SentencePiece(Message):
        Type = Enum(NORMAL=1, UNKNOWN=2, CONTROL=3, USER_DEFINED=4, BYTE=6, UNUSED=5)
        NORMAL, UNKNOWN, CONTROL, USER_DEFINED, BYTE, UNUSED = Type.values()

        piece: str = optional(1, STRING)
        score: float = optional(2, FLOAT)
        type: int = optional(3, Type)

    pieces: Repeated[SentencePiece] = repeated(1, PieceKind(SentencePiece))
    trainer_spec: TrainerSpec = optional(2, TrainerSpec)
    normalizer_spec: NormalizerSpec = optional(3, NormalizerSpec)
    denormalizer_spec: NormalizerSpec = optional(5, NormalizerSpec)
