"""no_bos and no_eos, which take a token out of the template."""

import json
import pickle

import pytest
from cli_support import MODEL, failure, id_lines, oracle, output

import spfast

A, B = oracle().encode(["one", "two"])
BOS, EOS = oracle().bos_id(), oracle().eos_id()


@pytest.mark.parametrize("name", ["tokenizer.json", "folder"])
@pytest.mark.parametrize(
    ("options", "start", "end"),
    [
        ({"no_bos": True}, [], [EOS]),
        ({"no_eos": True}, [BOS], []),
        ({"no_bos": True, "no_eos": True}, [], []),
    ],
    ids=str,
)
def test_the_token_is_gone_from_every_copy(options, start, end, name, oracle_in, tmp_path):
    source, saved = tmp_path / name, tmp_path / f"saved-{name}"
    spfast.convert(MODEL, source, family="llama", eos=True)
    tok = spfast.Tokenizer.from_file(source, **options)
    tok.save(saved)
    pair = start + A + end + start + B + end
    for copy in (tok, pickle.loads(pickle.dumps(tok)), spfast.Tokenizer.from_file(saved)):
        assert copy.encode("one", add_special_tokens=True) == start + A + end
        assert copy("one", "two")["input_ids"] == pair
        assert (copy.bos_id, copy.eos_id) == (BOS, EOS)
    if saved.is_dir():
        auto = oracle_in("auto5")
        auto.load(saved)
        assert auto("one", "two")["input_ids"] == pair


def test_one_token_that_is_both_is_told_by_its_place(tmp_path):
    (tmp_path / "tokenizer.model").write_bytes(MODEL.read_bytes())
    config = {"tokenizer_class": "LlamaTokenizer", "bos_token": "</s>", "add_eos_token": True}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    assert spfast.Tokenizer.from_file(tmp_path, no_bos=True)("one", "two")["input_ids"] == [*A, EOS, *B, EOS]
    assert spfast.Tokenizer.from_file(tmp_path, no_eos=True)("one", "two")["input_ids"] == [EOS, *A, EOS, *B]


@pytest.mark.parametrize(
    "source", ["folders/llama2", "folders/t5_flux", "published/t5_small.json", "gguf/*phi*.gguf"]
)
def test_published_sources(source, data):
    tok = spfast.Tokenizer.from_file(next(data.glob(source)), no_bos=True, no_eos=True)
    assert tok.encode("one", add_special_tokens=True) == tok.encode("one")


def test_the_command():
    arguments = ["encode", MODEL, "--text", "one", "--add-special"]
    assert output(*arguments, "--family", "llama", "--no-bos") == id_lines(["one"])
    assert output(*arguments, "--no-bos", "--no-eos") == id_lines(["one"])
    swapped = output(*arguments, "--family", "llama", "--no-bos", "--eos")
    assert list(map(int, swapped.split())) == [*A, EOS]


@pytest.mark.parametrize("token", ["bos", "eos"])
def test_adding_and_taking_out_conflict(token):
    assert f"--no-{token}" in failure("inspect", MODEL, f"--{token}", f"--no-{token}", status=2)
    with pytest.raises(spfast.InvalidError, match=f"both add {token.upper()}"):
        spfast.Tokenizer.from_bytes(MODEL.read_bytes(), **{token: True, f"no_{token}": True})
