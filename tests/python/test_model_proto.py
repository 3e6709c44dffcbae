"""spfast's ModelProto, held to the one that protobuf generates for sentencepiece."""

import copy
import pickle
import random
import subprocess
import sys

import numpy
import pytest
from google.protobuf.message import DecodeError
from sentencepiece import sentencepiece_model_pb2 as theirs

from spfast.sentencepiece import sentencepiece_model_pb2 as ours

CLASSES = {
    "model": lambda module: module.ModelProto,
    "piece": lambda module: module.ModelProto.SentencePiece,
    "trainer": lambda module: module.TrainerSpec,
    "normalizer": lambda module: module.NormalizerSpec,
}
VALUES = [
    *(0, 1, 3, 6, 7, -1, 300, 2**31 - 1, 2**31, -(2**31), 2**64 - 1, 2**64, True, False, None, [1]),
    *(0.1, -0.0, 2.0, 1e-46, 1e39, -1e39, 123456.789, float("inf"), float("nan")),
    *("", "BPE", "CONTROL", "1", "▁é\0\n\"'\\\x7f😀", "x" * 200, "\ud800", b"ab", b"\xff"),
    *(numpy.float32(0.1), numpy.float64(0.3), numpy.int64(2), numpy.True_, numpy.str_("a")),
]

# Each runs on a small model `m` of the module `pb`, with `Piece` and two of its pieces at hand.
USES = """
m.pieces.append(new); new.piece = "changed after the copy"
m.pieces.add().piece = "x"
m.pieces.add(piece="x", score=-3, type="USER_DEFINED").score = 2
m.pieces.add(nothing=1)
m.pieces.extend(Piece(piece="x" * size, score=1) for size in range(135)); m.CopyFrom(copy.copy(m))
m.pieces.insert(1, new); m.pieces.insert(-1, new); m.pieces.insert(99, new)
m.pieces.extend([new, first]); m.pieces.extend(p for p in [new])
m.pieces.MergeFrom(copy.deepcopy(m).pieces)
m.pieces.append("text")
m.pieces.append(pb.TrainerSpec())
m.pieces.remove(first)
m.pieces.remove(new)
result = m.pieces.pop().piece, m.pieces.pop(0).piece
del m.pieces[1]
del m.pieces[1:]
del m.pieces[::2]
del m.pieces[9]
kept = m.pieces[1:]; del m.pieces[:]; m.pieces.extend(kept)
kept = list(m.pieces); m.ClearField("pieces"); m.pieces.extend(kept[::-1])
m.pieces.clear()
m.pieces.sort(key=lambda p: p.score); first.score = 5
m.pieces.sort(key=lambda p: p.piece, reverse=True)
m.pieces.reverse()
m.pieces[0] = new
m.pieces[-1].CopyFrom(new)
m.pieces = []
result = [p.piece for p in reversed(m.pieces)], first in m.pieces, new in m.pieces, bool(m.pieces)
result = m.pieces == list(m.pieces), m.pieces == copy.deepcopy(m.pieces), m.pieces != [], repr(m.pieces)
m.trainer_spec = pb.TrainerSpec()
m.trainer_spec.nothing = 1
m.trainer_spec.input.append("a"); m.trainer_spec.input.extend(["c", "b"]); m.trainer_spec.input.sort()
m.trainer_spec.input[:] = ["a", "b"]; m.trainer_spec.input[0] = "c"
m.trainer_spec.input.append("c"); result = m.trainer_spec.input == ["c"]
m.trainer_spec.input.append(1)
m.trainer_spec.input.add()
m.ClearField("trainer_spec"); m.trainer_spec.control_symbols.append("a")
m.ClearField("trainer_spec"); m.trainer_spec.control_symbols.extend([])
m.ClearField("trainer_spec"); result = list(m.trainer_spec.input), m.HasField("trainer_spec")
result = m.denormalizer_spec.add_dummy_prefix, m.HasField("denormalizer_spec"), "trainer_spec" in m
m.denormalizer_spec.add_dummy_prefix = True
m.denormalizer_spec.SetInParent()
m.denormalizer_spec.Clear()
m.denormalizer_spec.ClearField("name")
m.denormalizer_spec.CopyFrom(pb.NormalizerSpec())
m.denormalizer_spec.MergeFrom(m.normalizer_spec)
m.normalizer_spec.MergeFrom(pb.NormalizerSpec(add_dummy_prefix=False))
m.normalizer_spec.CopyFrom(pb.NormalizerSpec(add_dummy_prefix=False))
m.normalizer_spec.CopyFrom(m.trainer_spec)
held = m.normalizer_spec; m.ClearField("normalizer_spec"); held.name = "gone"; result = held.name
held = m.denormalizer_spec; m.MergeFromString(b"\\x2a\\x02\\x18\\x00"); result = held.add_dummy_prefix
first.ClearField("score"); result = first.score, first.HasField("score"), first.HasField("piece")
m.HasField("pieces")
m.HasField("nothing")
m.ClearField("nothing")
m.Clear()
m.CopyFrom(m)
m.MergeFrom(copy.copy(m))
m.DiscardUnknownFields()
result = m.ParseFromString(bytearray(b"\\x12\\x00")), m.MergeFromString(memoryview(b"\\x1a\\x00"))
m.ParseFromString("text")
result = m.ByteSize(), m.IsInitialized(), m.SerializePartialToString()
result = m.SerializeToString(deterministic=True)
result = [(field.name, field.number) for field, _ in m.ListFields() + m.trainer_spec.ListFields()]
result = m == copy.deepcopy(m), m == pb.ModelProto(), m != 1, Piece(score=0) == Piece(), first == new
hash(m)
m = pb.ModelProto(pieces=[new, {"piece": "a"}], trainer_spec={"input": ["a"]}, normalizer_spec=None)
m = pb.ModelProto(trainer_spec=m.trainer_spec, denormalizer_spec=pb.NormalizerSpec())
m = pb.ModelProto(first)
result = Piece.BYTE, Piece.Type.UNUSED, first.CONTROL, first.Type.NORMAL, m.SentencePiece().USER_DEFINED
result = Piece.Type.Name(4), Piece.Type.Value("BYTE")
result = Piece.Type.keys(), Piece.Type.values(), Piece.Type.items()
result = pb.TrainerSpec.BPE, pb.TrainerSpec.ModelType.CHAR, m.trainer_spec.ModelType.Name(m.trainer_spec.WORD)
result = Piece.SCORE_FIELD_NUMBER, Piece.DESCRIPTOR.full_name, Piece.DESCRIPTOR.fields_by_name["type"].number
Piece.Type.Name(9)
Piece.Type.Value("nothing")
Piece.Type.NOTHING
""".strip().splitlines()

UNKNOWN_FIELDS = b"\xc0\x0c\x05" + b"\xca\x0c\x02hi" + b"\x4d1234" + b"\x4912345678" + b"\x53\x08\x01\x54"


def small_model():
    model = theirs.ModelProto(trainer_spec={"model_type": "BPE", "pad_id": -1}, normalizer_spec={"name": "n"})
    model.pieces.add(piece="<unk>", score=0, type="UNKNOWN")
    model.pieces.add(piece="▁b", score=-2.5).MergeFromString(UNKNOWN_FIELDS)
    model.pieces.add(piece="a", score=-1)
    model.trainer_spec.MergeFromString(UNKNOWN_FIELDS)
    return UNKNOWN_FIELDS + model.SerializeToString()


def outcome(action, *arguments):
    """What the action gives, or the kind of error that a caller would catch."""
    try:
        return action(*arguments)
    except (DecodeError, ours.DecodeError):
        return DecodeError
    except OverflowError:  # protobuf's word for a few of the numbers that are out of range
        return ValueError
    except (TypeError, ValueError, AttributeError, IndexError) as error:
        return next(kind for kind in type(error).__mro__ if not issubclass(kind, UnicodeError))


def contents(message):
    """Every field by the real schema, with its presence."""
    real = next(get(theirs) for get in CLASSES.values() if get(theirs).__name__ == type(message).__name__)
    for field in real.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        show = (lambda inner: list(contents(inner))) if field.message_type else repr
        yield [show(item) for item in value] if field.is_repeated else (show(value), field.name in message)


@pytest.mark.parametrize("name", CLASSES)
def test_every_field_has_its_number_and_default(name):
    mine, real = CLASSES[name](ours), CLASSES[name](theirs)
    numbers = [{field.name: field.number for field in kind.DESCRIPTOR.fields} for kind in (mine, real)]
    assert numbers[0] == numbers[1]
    assert list(contents(mine())) == list(contents(real()))


@pytest.mark.parametrize("name", CLASSES)
def test_every_field_takes_refuses_and_shows_the_same_values(name):
    def assign(module, field, value):
        message = CLASSES[name](module)()
        setattr(message, field, value)
        return repr(getattr(message, field)), message.SerializeToString(), str(message)

    for field in CLASSES[name](theirs).DESCRIPTOR.fields_by_name:
        for value in VALUES:
            assert outcome(assign, ours, field, value) == outcome(assign, theirs, field, value), (
                field,
                value,
            )


@pytest.mark.parametrize("use", USES, ids=range(len(USES)))
def test_a_use_has_the_same_effect(use):
    def run(module):
        model, piece = module.ModelProto.FromString(small_model()), module.ModelProto.SentencePiece
        names = {"pb": module, "m": model, "Piece": piece, "copy": copy}
        names |= {"first": model.pieces[0], "new": piece(piece="new", score=0.1)}
        exec(use, names)
        return names.get("result"), names["m"].SerializeToString(), list(contents(names["m"]))

    assert outcome(run, ours) == outcome(run, theirs), use


def test_a_model_is_read_and_written_alike(any_model):
    whole = theirs.ModelProto.FromString(any_model.read_bytes())
    del whole.pieces[3000:-3000]  # the middle of a large model is more of the same
    mine, real = (module.ModelProto.FromString(whole.SerializeToString()) for module in (ours, theirs))
    assert mine.SerializeToString() == real.SerializeToString()
    for model in (mine, real):
        del model.pieces[300:-300]
    assert list(contents(mine)) == list(contents(real))
    assert str(mine) == str(real)


def test_damaged_bytes_are_read_or_refused_alike():
    def read(module, data):
        model = module.ModelProto.FromString(data)
        return model.SerializeToString(), list(contents(model))

    chance, refused = random.Random(1), 0
    for _ in range(2000):
        data = bytearray(small_model())
        at = chance.randrange(len(data))
        data[at : at + chance.choice([0, 1, 1, 1, 999])] = [chance.randrange(chance.choice([32, 256]))]
        expected = outcome(read, theirs, bytes(data))
        assert outcome(read, ours, bytes(data)) == expected, data
        refused += expected is DecodeError
    assert 200 < refused < 1800


def test_messages_pickle():
    model = ours.ModelProto.FromString(small_model())
    for message in (model, model.pieces[1], model.trainer_spec):
        restored = pickle.loads(pickle.dumps(message))
        assert type(restored) is type(message)
        assert restored.SerializeToString() == message.SerializeToString()


def test_protobuf_is_not_imported():
    script = f"import sys, {ours.__name__}; sys.exit('google.protobuf' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
