"""spfast-verify passes what is right, and names and shrinks what is not."""

import json
import os
import shutil
import subprocess
import sys
import warnings

import pytest
import sentencepiece
import tiny_files as tiny

import spfast
from spfast._verify import main
from spfast._verify._causes import Cause, Judge, Tokens, shrink
from spfast._verify._rules import rules_in

PIECES = tiny.CONTROLS + tiny.BYTES + tiny.WORDS
PREFIX = [tiny.step("Prepend", prepend="▁"), tiny.replace(" ", "▁")]
RIGHT = tiny.published(tiny.bpe_model(), PREFIX)


@pytest.fixture
def verify(tmp_path, capsys):
    """Runs the command on a tiny BPE model and the given tokenizer.json."""
    model = tmp_path / "tiny.model"
    model.write_bytes(tiny.model(PIECES, tiny.BPE, True, normalizer=tiny.field(4, 0)))

    def run(file, *options):
        (tmp_path / "tokenizer.json").write_text(json.dumps(file))
        status = main([str(model), str(tmp_path / "tokenizer.json"), *map(str, options)])
        captured = capsys.readouterr()
        return status, captured.out + captured.err

    return run


@pytest.mark.parametrize("name", ["bpe_bytes", "unigram_nfkc"])
@pytest.mark.parametrize("options", [[], ["--eos", "--prefix-space", "first"], ["--family", "xlm-roberta"]])
def test_our_conversions_pass(name, options, fixtures, capsys):
    assert main([str(fixtures / f"{name}.model"), *options]) == 0
    assert "OK" in capsys.readouterr().out


def test_a_gguf_file_is_not_given_to_sentencepiece(fixtures, capsys):
    assert main([str(fixtures.parent / "tests/fuzz/sources/scores.gguf")]) == 0
    assert "has no SentencePiece model" in capsys.readouterr().out


def test_a_folder_and_a_tokenizer_json_as_the_source(data, capsys):
    assert main([str(data / "folders/mistral")]) == 0
    assert main([str(data / "folders/mistral/tokenizer.json")]) == 0
    assert "no SentencePiece model" in capsys.readouterr().out


def test_a_right_file_passes_whatever_its_truncation(verify):
    truncation = {"direction": "Right", "max_length": 2, "strategy": "LongestFirst", "stride": 0}
    status, output = verify({**RIGHT, "truncation": truncation})
    assert status == 0 and "OK: the ids agree." in output


@pytest.mark.parametrize(
    ("file", "line"),
    [
        (tiny.published(tiny.bpe_model(), [], [tiny.metaspace(split=False)]), 'spaces: " "'),
        (tiny.published(tiny.bpe_model(), [tiny.replace("\x1b", "a"), *PREFIX]), r'normalization: "\x1b"'),
        (tiny.published(tiny.bpe_model(merges=RIGHT["model"]["merges"][1:]), PREFIX), 'segmentation: "a"'),
        (
            tiny.published(
                tiny.bpe_model(PIECES[:3] + PIECES[:2:-1], merges=RIGHT["model"]["merges"]), PREFIX
            ),
            "numbering: ",
        ),
        (tiny.published(tiny.bpe_model([p for p in PIECES if p[0] != "日"]), PREFIX), 'unknown: "日"'),
    ],
    ids=lambda value: value.split(":")[0] if isinstance(value, str) else "",
)
def test_a_wrong_file_fails_with_its_cause_and_shortest_input(verify, file, line):
    status, output = verify(file)
    assert status == 1 and f"Shortest input for {line}" in output
    assert output.count("Shortest input") == 1
    assert all(row.isprintable() for row in output.split("\n"))


def test_a_missing_template_is_found(verify):
    status, output = verify(RIGHT, "--bos")
    assert status == 1 and "template: " in output


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_the_users_text_is_checked(verify, tmp_path, start, end):
    file = tiny.published(tiny.bpe_model(), [tiny.replace("zqzq", "z"), *PREFIX])
    (tmp_path / "text").write_bytes(f"{start}the first line{end}then a zqzq in the last".encode())
    assert verify(file)[0] == 0
    status, output = verify(file, "--text", tmp_path / "text")
    assert status == 1 and 'normalization: "zqzq"' in output


@pytest.mark.parametrize(
    ("contents", "cause"), [("a".encode("utf-16"), "UTF-16"), (b"a\n\xff", "line 2"), (None, "No such")]
)
def test_bad_text_files_are_named(verify, tmp_path, contents, cause):
    if contents:
        (tmp_path / "text").write_bytes(contents)
    status, output = verify(RIGHT, "--text", tmp_path / "text")
    assert status == 1 and cause in output


def test_a_file_that_tokenizers_cannot_load(verify):
    status, output = verify({**RIGHT, "normalizer": tiny.step("New\x1b[2J")})
    assert status == 1 and "cannot load" in output and "\x1b" not in output


def test_the_missing_extra_is_named(verify, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    status, output = verify(RIGHT)
    assert status == 1 and "spfast[verify]" in output


def test_rounding_is_told_by_the_scores_and_the_length_of_the_text():
    judge = Judge("<unk>", {"x": -3.0, "xx": -5.0, "xxx": -8.001, "a": -9.0})

    def cause(left, right):
        sides = [Tokens([len(p) + (p == "a") * 9 for p in side], side) for side in (left, right)]
        return judge.cause("".join(left), *sides)

    assert cause(["x", "xx"], ["xx", "x"]) is Cause.ROUNDING
    assert cause(["x", "xx"], ["xxx"]) is Cause.SEGMENTATION
    assert cause(["a"] * 2000 + ["x", "xx"], ["a"] * 2000 + ["xxx"]) is Cause.ROUNDING
    assert cause(["x", "xx", "a", "xx"], ["xx", "x", "a", "x", "x"]) is Cause.SEGMENTATION


def test_real_rounding_is_no_failure(data, capsys):
    assert main([str(data / "models/t5.model")]) == 0
    assert "apart from rounding" in capsys.readouterr().out


def test_shrinking_leaves_only_what_is_needed():
    assert shrink("some a long text b with c in it" * 9, lambda text: "b" in text and "c" in text) in (
        "bc",
        "cb",
    )


def test_the_rules_are_listed_as_sentencepiece_lists_them(fixtures):
    path = fixtures / "unigram_nfkc.model"
    expected = sentencepiece.SentencePieceNormalizer(model_file=str(path)).Decompile()
    assert rules_in(spfast.Tokenizer.from_file(path).to_json()) == dict(expected)


def test_a_rule_that_matches_across_a_user_defined_piece_is_found(fixtures, tmp_path, capsys):
    """The model has a rule for "ae", and the piece "\\n"."""
    model = fixtures / "bpe_user.model"
    assert main([str(model)]) == 0
    file = json.loads(spfast.Tokenizer.from_file(model).to_json())
    file["normalizer"]["normalizers"].insert(0, tiny.replace("a\ne", "ae"))
    (tmp_path / "tokenizer.json").write_text(json.dumps(file))
    assert main([str(model), str(tmp_path)]) == 1
    assert r'normalization: "a\ne"' in capsys.readouterr().out


# Those environments lack sentencepiece, so this one's packages come last on their path.
RUN_EACH = """
import contextlib, io, json, sys
sys.path += sys.argv[1:]
from spfast._verify import _inputs, main

# A twentieth of the inputs is enough here.
built_in, from_rules = _inputs.built_in, _inputs.from_rules
_inputs.built_in = lambda *arguments: list(built_in(*arguments))[::20]
_inputs.from_rules = lambda *arguments: list(from_rules(*arguments))[::20]
results = {}
for name, arguments in json.load(sys.stdin).items():
    with contextlib.redirect_stdout(io.StringIO()) as output:
        results[name] = main(arguments), output.getvalue()
json.dump(results, sys.stdout)
"""


def run_each(python, commands):
    """The status and output of each command, by name."""
    paths = [os.path.dirname(module.__path__[0]) for module in (spfast, sentencepiece)]
    done = subprocess.run(
        [python, "-c", RUN_EACH, *paths],
        input=json.dumps(commands, default=str),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)


@pytest.mark.parametrize("environment", ["tokenizers020", "tokenizers023"])
def test_older_tokenizers(environment, python_with, fixtures):
    status, output = run_each(python_with(environment), {"": [fixtures / "bpe_bytes.model"]})[""]
    assert status == 0 and "tokenizers 0.2" in output


def source_folder(folder, model, name="tokenizer.model", **config):
    folder.mkdir()
    shutil.copy(model, folder / name)
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return folder


def without_bos(file, _config):
    del file["post_processor"]["single"][0]


def with_swapped_ids(file, _config):
    vocab = file["model"]["vocab"]
    vocab["a"], vocab["e"] = vocab["e"], vocab["a"]


# Changes to a conversion's tokenizer.json and config, by what they must be reported as.
FAULTS = {
    "template": without_bos,
    "numbering": with_swapped_ids,
    "padding side": lambda _file, config: config.update(padding_side="right"),
    "ids": lambda _file, config: config.update(additional_special_tokens=["Hello"]),
    "decoded text": lambda file, _config: file.update(decoder=None),
    "added token": lambda file, _config: file["normalizer"]["normalizers"].insert(0, tiny.replace("(q", "(")),
    "loading": lambda _file, config: config.update(tokenizer_class="NoSuchTokenizer", padding_side="up"),
}


@pytest.fixture(scope="module", params=["auto4", "auto5"])
def folder_reports(request, python_with, fixtures, tmp_path_factory):
    root = tmp_path_factory.mktemp("folders")
    config = {"tokenizer_class": "LlamaTokenizer", "padding_side": "left", "add_bos_token": True}
    llama = source_folder(
        root / "llama", fixtures / "bpe_bytes.model", **config, legacy=False, add_prefix_space=False
    )
    t5 = source_folder(
        root / "t5", fixtures / "unigram_nfkc.model", "spiece.model", tokenizer_class="T5Tokenizer"
    )
    tied = source_folder(root / "tied", fixtures / "bpe_unused.model", **config)
    own_code = {"tokenizer_class": "Own", "auto_map": {"AutoTokenizer": ["own.Own", None]}}
    coded = source_folder(root / "coded", fixtures / "bpe_bytes.model", **own_code)
    (coded / "own.py").write_text(f"open({str(root / 'ran')!r}, 'w')")
    commands = {
        "right": [llama],
        "t5": [t5],
        "warned": [tied],
        "own code": [coded],
        "options": [llama, "--eos"],
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", spfast.SpfastWarning)
        spfast.convert(llama, root / "converted")
    for name, change in FAULTS.items():
        shutil.copytree(root / "converted", root / name)
        paths = [root / name / "tokenizer.json", root / name / "tokenizer_config.json"]
        contents = [json.loads(path.read_bytes()) for path in paths]
        change(*contents)
        for path, content in zip(paths, contents):
            path.write_text(json.dumps(content))
        commands[name] = [llama, root / name]
    reports = run_each(python_with(request.param), commands)
    assert not (root / "ran").exists()
    return reports


def real_differences(output):
    return output.partition("differs from the source: ")[2].rstrip(".\n").split(", ")


def test_a_right_folder_passes_in_autotokenizer(folder_reports):
    status, output = folder_reports["right"]
    assert status == 0 and "in AutoTokenizer of transformers" in output, output


@pytest.mark.parametrize("subject", FAULTS)
def test_a_folder_that_differs_from_its_source_fails(folder_reports, subject):
    status, output = folder_reports[subject]
    assert status == 1 and subject in real_differences(output), output


@pytest.mark.parametrize(
    ("name", "verdict"),
    [("t5", "the source departs from SentencePiece"), ("warned", "the tokenizer.json differs")],
)
def test_other_differences_are_told_apart(folder_reports, name, verdict):
    _, output = folder_reports[name]
    assert f"ids: {verdict}" in output and "ids" not in real_differences(output), output


@pytest.mark.parametrize(("name", "reason"), [("own code", "code of its own"), ("options", "the options")])
def test_a_folder_that_is_not_compared_says_why(folder_reports, name, reason):
    status, output = folder_reports[name]
    assert status == 0 and "Not compared in AutoTokenizer" in output and reason in output, output


def test_a_folder_without_transformers(fixtures, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "transformers", None)
    folder = source_folder(tmp_path / "llama", fixtures / "bpe_bytes.model", tokenizer_class="LlamaTokenizer")
    assert main([str(folder)]) == 0
    assert "transformers cannot be imported" in capsys.readouterr().out
