"""Runs the scripts of docs/recipes.md. Those for a corpus get two local processes."""

import json
import os
import re
import shutil
import subprocess

import pyarrow.parquet
import pytest
from cli_support import MODEL, ROOT, oracle, prose
from training_support import made_up_lines, pieces_of, their_model


def recipe(title):
    page = (ROOT / "docs/recipes.md").read_text("utf-8")
    return re.search(rf"## {title}\n.*?```python\n(.*?)```", page, re.S)[1]


def test_a_vocabulary_is_edited_as_with_protobuf(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copyfile(MODEL, "tokenizer.model")
    shutil.copyfile(ROOT / "fixtures/bpe_phrases.model", "other.model")
    script = recipe("Extend, merge or trim a vocabulary")
    exec(script, {})
    exec(
        script.replace("from spfast.sentencepiece", "from sentencepiece").replace("edited.", "expected."), {}
    )
    assert (tmp_path / "edited.model").read_bytes() == (tmp_path / "expected.model").read_bytes()
    edited = oracle(tmp_path / "edited.model")
    assert edited.encode("a<tool>")[-1] + 1 == edited.pad_id() == edited.vocab_size() - 1


def run_on_corpus(title, texts, python_with, tmp_path):
    (tmp_path / "recipe.py").write_text(recipe(title))
    (tmp_path / "corpus.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    settings = {
        "PYTHONPATH": str(ROOT / "src/python"),
        "HF_HOME": str(tmp_path / "hf"),
        "HF_HUB_OFFLINE": "1",
    }
    subprocess.run(
        [python_with("recipes"), "recipe.py"],
        cwd=tmp_path,
        env={**os.environ, **settings},
        check=True,
        timeout=300,
    )


@pytest.mark.parametrize("title", ["Hugging Face Datasets", "Dask"])
def test_recipe_gives_the_ids_of_sentencepiece(title, python_with, tmp_path):
    shutil.copyfile(MODEL, tmp_path / "tokenizer.model")
    texts = [prose(1000, seed) for seed in range(1500)]  # more than one partition
    run_on_corpus(title, texts, python_with, tmp_path)
    tokenized = pyarrow.parquet.read_table(sorted(tmp_path.glob("tokenized/*")))
    assert tokenized["input_ids"].to_pylist() == oracle().encode(texts)


def test_counts_from_dask_give_the_pieces_of_sentencepiece(python_with, tmp_path):
    texts = made_up_lines(12_000)  # more than one partition
    run_on_corpus("Counting on Dask", texts, python_with, tmp_path)
    expected = their_model(texts, vocab_size=1000, model_type="bpe")
    assert pieces_of((tmp_path / "trained.model").read_bytes()) == pieces_of(expected)
