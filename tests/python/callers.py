"""Runs packages that call sentencepiece, and prints what they give as JSON.

Arguments: "stand-in" or a folder that holds the real sentencepiece, then a JSON object of texts and models.
"""

import importlib.metadata
import importlib.util
import json
import pickle
import shutil
import sys
import tempfile
from pathlib import Path


def transformers_results(name, model, texts, is_stored):
    import transformers

    results = {}
    for legacy in (True, False):
        tokenizer = getattr(transformers, name)(model, legacy=legacy)
        ids = tokenizer(texts)["input_ids"]
        results[f"legacy={legacy}"] = [ids, tokenizer.batch_decode(ids)]
        if legacy and is_stored:
            results["stored"] = [one(texts)["input_ids"] for one in stored_copies(tokenizer)]
    return results


def stored_copies(tokenizer):
    with tempfile.TemporaryDirectory() as folder:
        tokenizer.save_pretrained(folder)
        return type(tokenizer).from_pretrained(folder), pickle.loads(pickle.dumps(tokenizer))


def mistral_results(version, texts):
    from mistral_common.protocol.instruct.request import ChatCompletionRequest
    from mistral_common.tokens.tokenizers.base import SpecialTokenPolicy
    from mistral_common.tokens.tokenizers.mistral import MistralTokenizer

    tokenizer = getattr(MistralTokenizer, version)()
    requests = [ChatCompletionRequest(messages=[{"role": "user", "content": text}]) for text in texts if text]
    ids = [tokenizer.encode_chat_completion(request).tokens for request in requests]
    policies = (SpecialTokenPolicy.IGNORE, SpecialTokenPolicy.KEEP)
    return [ids, *([tokenizer.decode(row, policy) for row in ids] for policy in policies)]


def gguf_results(model):
    from gguf.vocab import SentencePieceVocab

    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(model, Path(folder, "tokenizer.model"))
        tokens = SentencePieceVocab(Path(folder)).all_tokens()
        return [(text.decode(), score, kind) for text, score, kind in tokens]


def main(provider, task):
    assert not importlib.util.find_spec("sentencepiece") and not importlib.util.find_spec("google")
    if provider == "stand-in":
        import spfast.sentencepiece

        spfast.sentencepiece.install()
    else:
        sys.path.append(provider)
    texts = task["texts"]
    results = {"version": importlib.metadata.version("sentencepiece")}
    for name, model in task["transformers"]:
        results[f"{name} {model}"] = transformers_results(name, model, texts, model == task["stored"])
    for version in task["mistral"]:
        results[f"mistral {version}"] = mistral_results(version, texts)
    for model in task["gguf"]:
        results[f"gguf {model}"] = gguf_results(model)
    json.dump({"module": sys.modules["sentencepiece"].__name__, "results": results}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
