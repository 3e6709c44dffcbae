"""Each method of spfast.sentencepiece's processor gives what sentencepiece's gives, on every model."""

import random

import pytest
import sentencepiece
from conftest import FIXTURE_MODELS, REAL_MODELS
from conventions import assert_same, offsets_must_agree
from hard_inputs import FRAGMENTS, hard_bytes, hard_id_sequences, hard_texts
from sentencepiece.sentencepiece_model_pb2 import ModelProto, TrainerSpec

import spfast.sentencepiece as spm

LISTS = (int, str, bytes, "numpy")
ALIGNED = ("offset_mapping", "proto", "serialized_proto")
SWITCHES = ("add_bos", "add_eos", "reverse", "emit_unk_piece")
NUL_PIECE = b"\x0a\x01\x00\x15"  # its tag, size and text, and the next tag


class Pair:
    """Both processors for a model, and inputs that suit it."""

    def __init__(self, path):
        self.path, self.proto = path, ModelProto.FromString(path.read_bytes())
        self.has_nul_piece = NUL_PIECE in path.read_bytes()
        self.ours = spm.SentencePieceProcessor(str(path))
        self.theirs = sentencepiece.SentencePieceProcessor(model_proto=self._accepted())
        size = len(self.theirs)
        self.ids = sorted({*range(min(size, 400)), *range(0, size, 1 + size // 100), size - 1})
        self.pieces = self.theirs.id_to_piece(self.ids)
        texts = hard_texts(self.pieces, 30) + hard_bytes(self.pieces, 0)[::4]
        self.texts = self.share([text for text in texts if len(text) < 200])
        self.aligned_texts = [text for text in self.texts if offsets_must_agree(path, text)]

    def share(self, inputs):
        """Successive models take turns, so each input still meets many."""
        models, turns = (FIXTURE_MODELS, 2) if self.path in FIXTURE_MODELS else (REAL_MODELS, 3)
        return inputs[models.index(self.path) % turns :: turns]

    def _accepted(self):
        """0.2.3 refuses a NUL piece unless the model has byte fallback. It is respelled in both."""
        if not self.has_nul_piece or self.proto.trainer_spec.byte_fallback:
            return self.path.read_bytes()
        for piece in self.proto.pieces:
            piece.piece = piece.piece.replace("\0", "\ue000")
        self.ours.load(model_proto=self.proto)
        return self.proto.SerializeToString()

    def check(self, method, *arguments, **keywords):
        assert_same(self.ours, self.theirs, method, *arguments, **keywords)


def check_lookups(pair):
    for method in ("vocab_size", "piece_size", "get_piece_size", "__len__"):
        pair.check(method)
    if not pair.has_nul_piece:  # sentencepiece marks that as unused in the model that it gives back
        pair.check("serialized_model_proto")
    for role in ("unk", "bos", "eos", "pad"):
        pair.check(f"{role}_id")
    for method in ("id_to_piece", "get_score", "is_unknown", "is_control", "is_unused", "is_byte"):
        for ids in (pair.ids, 0, pair.ids[-1], -1, len(pair.theirs), [0, len(pair.theirs)]):
            pair.check(method, ids)
    pair.check("piece_to_id", [*pair.pieces, *FRAGMENTS, "", b"\xff"])
    pair.check("__getitem__", pair.pieces[-1])


def check_encoding(pair):
    rng = random.Random(0)
    for return_type in LISTS:
        pair.check("encode", pair.texts, return_type=return_type)
    for text in pair.texts:
        switches = {name: rng.random() < 0.3 for name in SWITCHES}
        pair.check("encode", text, out_type=rng.choice(LISTS), **switches)
    for return_type in LISTS:
        pair.check(
            "encode", pair.texts[::9], return_type=return_type, add_eos=True, reverse=True, num_threads=2
        )
    pair.check("parallel_encode", "the quick fox " * 50, chunk_len=200, return_type=str)


def check_offsets(pair):
    pair.check("normalize", pair.texts)
    for text in pair.aligned_texts:
        if pair.theirs.normalize(text) or not text.strip():
            pair.check("normalize", text, with_offsets=True)
        pair.check("encode", text, return_type="serialized_proto")
        pair.check("encode", text, return_type="offset_mapping")
    valid = [text for text in pair.aligned_texts[::9] if isinstance(text, str)]
    pair.check("encode", valid, return_type="proto")
    pair.check("encode", valid, return_type="offset_mapping", return_bytes=True)
    pair.check("encode", list(map(str.encode, valid)), return_type="offset_mapping", return_bytes=False)


def check_decoding(pair):
    rng = random.Random(0)
    spaces = pair.theirs.piece_to_id(["▁", "▁▁", "<0x20>", "<0xE2>", "<0x96>", "<0x81>"])
    id_rows = pair.share(hard_id_sequences(len(pair.theirs), 40, spaces)) + pair.theirs.encode(
        pair.texts[::5]
    )
    piece_rows = [
        [rng.choice((piece, piece, piece, "▁🦙x", "")) for piece in pair.theirs.id_to_piece(ids)]
        for ids in id_rows
    ]
    byte_rows = [list(map(str.encode, row)) for row in piece_rows]
    # sentencepiece's places are those before the denormalizer, in a text that it does not return.
    aligned = () if pair.proto.denormalizer_spec.precompiled_charsmap else ALIGNED
    for rows in (id_rows, piece_rows, byte_rows):
        for return_type in (str, bytes, *aligned):
            pair.check("decode", rows[:5] if return_type == "proto" else rows, return_type=return_type)
        for row in rows:
            pair.check("decode", row)


def check_sampling(pair):
    """With the largest alpha a Unigram sample is the best path, and BPE merges nothing."""
    is_unigram = pair.proto.trainer_spec.model_type == TrainerSpec.UNIGRAM
    texts = [text for text in pair.aligned_texts[::4] if len(text) < 30]
    for return_type in LISTS:
        pair.check("nbest_encode", texts, nbest_size=3, return_type=return_type)
    if is_unigram:
        texts = [text for text in texts if has_one_best_path(pair, text)]
        for text in texts:
            check_nbest_message(pair, text)
    assert texts
    sampling = {"enable_sampling": True, "alpha": 1e4 if is_unigram else 1}
    for return_type in (*LISTS, "serialized_proto"):
        pair.check("encode", texts[-1], return_type=return_type, **sampling)
        pair.check("encode", texts, return_type=return_type, **sampling)


def has_one_best_path(pair, text):
    if isinstance(text, bytes):
        return False
    best, *others = pair.theirs.nbest_encode_as_proto(text, 2).nbests
    return all(best.score - other.score > 0.01 for other in others)


def check_nbest_message(pair, text):
    ours, theirs = (side.nbest_encode_as_proto(text, 3) for side in (pair.ours, pair.theirs))
    for our_path, their_path in zip(ours.nbests, theirs.nbests, strict=True):
        assert our_path.score == pytest.approx(their_path.score, rel=1e-5, abs=1e-5)
        our_path.score = their_path.score
    assert ours.SerializeToString() == theirs.SerializeToString(), text


def test_processor(any_model):
    pair = Pair(any_model)
    for check in (check_lookups, check_encoding, check_offsets, check_decoding, check_sampling):
        check(pair)
