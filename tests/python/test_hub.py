"""Tokenizer.from_pretrained: local paths, and which files it asks the Hub for."""

import shutil
import sys
from pathlib import Path

import huggingface_hub
import pytest
import sentencepiece
from cli_support import MODEL, oracle
from huggingface_hub.utils import filter_repo_objects

import spfast

TEXT = "Hello  world, 2024"
NEVER_WANTED = ["model.safetensors", "model.safetensors.index.json", "tokenization_x.py", "onnx/spiece.model"]


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Puts a repository in place of the Hub. Gives the list of the names that get downloaded from it."""
    downloaded = []

    def start(names):
        def snapshot_download(_name, revision, allow_patterns, ignore_patterns):
            for name in filter_repo_objects(
                names, allow_patterns=allow_patterns, ignore_patterns=ignore_patterns
            ):
                path = tmp_path / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(b"{}" if name.endswith((".json", ".jinja")) else MODEL.read_bytes())
                downloaded.append(name)
            return tmp_path

        monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot_download)
        return downloaded

    return start


def test_local_paths_need_no_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    monkeypatch.chdir(tmp_path)
    Path("owner/name/inner").mkdir(parents=True)
    shutil.copy(MODEL, "owner/name/inner/tokenizer.model")
    for tokenizer in (
        spfast.Tokenizer.from_pretrained(MODEL, bos=True),
        spfast.Tokenizer.from_pretrained("owner/name", "v2", "inner", family="llama", token="unused"),
    ):
        assert tokenizer.encode(TEXT, add_special_tokens=True) == oracle().encode(TEXT, add_bos=True)
    with pytest.raises(spfast.NotFoundError, match=r"pip install 'spfast\[hub\]'"):
        spfast.Tokenizer.from_pretrained("owner/other")
    for path in ("./gone", "gone.model", "a/b/c", tmp_path / "gone"):
        with pytest.raises(spfast.NotFoundError, match="No such file"):
            spfast.Tokenizer.from_pretrained(path)


@pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")
@pytest.mark.parametrize("subfolder", [None, "tokenizer_2", "a[1]/b/"])
@pytest.mark.parametrize("model", ["spiece.model", "own_name.spm", "tokenizer.model.v3"])
def test_only_tokenizer_files_are_downloaded(serve, subfolder, model):
    prefix = f"{subfolder.rstrip('/')}/" if subfolder else ""
    wanted = [model, "tokenizer_config.json", "chat_template.jinja", "additional_chat_templates/rag.jinja"]
    downloaded = serve([prefix + name for name in wanted + NEVER_WANTED] + ["other/tokenizer.model"])
    tokenizer = spfast.Tokenizer.from_pretrained("owner/name", subfolder=subfolder)
    assert tokenizer.encode(TEXT) == oracle().encode(TEXT)
    assert set(downloaded) == {prefix + name for name in wanted}


def test_weights_named_like_a_model_stay_there(serve):
    downloaded = serve(["word2vec.model"])
    with pytest.raises(spfast.NotFoundError, match="no tokenizer files in the top folder"):
        spfast.Tokenizer.from_pretrained("owner/name")
    assert downloaded == []


def test_a_model_that_is_not_cached(tmp_path):
    with pytest.raises(spfast.NotFoundError, match="'owner/name', and the Hugging Face Hub did not give it"):
        spfast.Tokenizer.from_pretrained("owner/name", cache_dir=tmp_path, local_files_only=True)


def test_t5_small_from_the_hub(data, tmp_path):
    tokenizer = spfast.Tokenizer.from_pretrained("google-t5/t5-small", "main", cache_dir=tmp_path)
    (folder,) = tmp_path.glob("*/snapshots/*")
    names = sorted(path.name for path in folder.iterdir())
    assert names == ["config.json", "spiece.model", "tokenizer.json", "tokenizer_config.json"]
    reference = sentencepiece.SentencePieceProcessor(str(folder / "spiece.model"))
    assert tokenizer(TEXT)["input_ids"] == reference.encode(TEXT, add_eos=True)
    cached = spfast.Tokenizer.from_pretrained("google-t5/t5-small", cache_dir=tmp_path, local_files_only=True)
    assert cached.encode(TEXT) == reference.encode(TEXT)
