"""After install(), code that imports sentencepiece runs on spfast. Each test starts a Python of its own."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import sentencepiece
from cli_support import MODEL, oracle
from hard_inputs import hard_texts

import spfast

REAL_PACKAGES = Path(sentencepiece.__file__).parents[1]


def run(python, *arguments, stdin=b""):
    environment = {**os.environ, "PYTHONPATH": str(Path(spfast.__file__).parents[1]), "HF_HUB_OFFLINE": "1"}
    return subprocess.run([python, *arguments], input=stdin, capture_output=True, env=environment)


def printed(python, *arguments, stdin=b""):
    done = run(python, *arguments, stdin=stdin)
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    return json.loads(done.stdout)


def test_importing_installs_nothing():
    script = "import json, sys, spfast.sentencepiece; print(json.dumps(list(sys.modules)))"
    assert not {"sentencepiece", "google", "numpy"} & set(printed(sys.executable, "-c", script))


def test_refused_once_the_real_module_is_imported():
    done = run(sys.executable, "-c", "import sentencepiece, spfast.sentencepiece as spm; spm.install()")
    assert b"RuntimeError: the real sentencepiece is already imported" in done.stderr


FINDS_IT = """
import importlib.metadata, importlib.util, json, pickle, sys
import spfast.sentencepiece as spm
spm.install()
spm.install()
import sentencepiece.sentencepiece_model_pb2
from sentencepiece import sentencepiece_pb2
assert sentencepiece is spm and importlib.util.find_spec("sentencepiece")
assert "sentencepiece" in importlib.metadata.distribution("SentencePiece").read_text("top_level.txt")
processor = pickle.load(sys.stdin.buffer)
assert type(processor) is spm.SentencePieceProcessor
assert isinstance(processor.encode_as_proto("a"), sentencepiece_pb2.SentencePieceText)
model = sentencepiece.sentencepiece_model_pb2.ModelProto.FromString(processor.serialized_model_proto())
version = importlib.metadata.version("sentencepiece")
print(json.dumps([version, len(model.pieces), processor.encode("the fox")]))
"""


@pytest.mark.parametrize("options", [[], ["-S"]], ids=["beside the real one", "alone"])
def test_every_way_to_look_for_it_finds_it(options):
    reference = oracle()
    expected = [sentencepiece.__version__, len(reference), reference.encode("the fox")]
    assert printed(sys.executable, *options, "-c", FINDS_IT, stdin=pickle.dumps(reference)) == expected


def test_callers_without_sentencepiece_or_protobuf(python_with, data, tmp_path, monkeypatch):
    # Compiling the callers' source is much of a run's time, so the second run gets the first one's bytecode.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path))
    llama, open_llama, t5 = (data / f"models/{name}.model" for name in ("llama2", "open_llama_v2", "t5"))
    task = {
        "texts": hard_texts(["▁Hello", "▁world", "<extra_id_0>", "[INST]", "ing"], 20),
        "transformers": [("LlamaTokenizer", llama), ("LlamaTokenizer", open_llama), ("T5Tokenizer", t5)],
        "stored": llama,
        "mistral": ["v1", "v7"],
        "gguf": [llama, MODEL.with_stem("bpe_unused")],
    }
    command = (python_with("standin"), Path(__file__).with_name("callers.py"))
    ours, theirs = (
        printed(*command, provider, json.dumps(task, default=str)) for provider in ("stand-in", REAL_PACKAGES)
    )
    assert (ours["module"], theirs["module"]) == ("spfast.sentencepiece", "sentencepiece")
    assert [name for name, results in theirs["results"].items() if ours["results"][name] != results] == []
