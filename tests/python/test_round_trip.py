"""Published folders through convert, load, add tokens, pad, save and load again, beside their sources.

A step may differ from the source's only if the source departs from sentencepiece there, if the releases of
transformers disagree about the source, or if the conversion warned of the cause.
"""

import contextlib
import json
import os
import re
import subprocess
import unicodedata
import warnings
from pathlib import Path

import round_trip
import sentencepiece
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

import spfast

RELEASES = ["auto4", "auto457", "auto5"]
HUB_MODELS = [
    "google-t5/t5-small",
    "google/flan-t5-small",
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
]
OPTIONAL_HUB_MODELS = ["albert/albert-base-v2", "google/siglip-base-patch16-224"]

FOLDERS = [
    *(f"folders/{name}" for name in ("chatglm3", "internlm2", "llama2", "llama_ja_merged", "marian_fr_en")),
    *(f"folders/{name}" for name in ("minicpm3", "mistral", "nmt_suffix", "t5_flux", "yi", "yuan2")),
    *(f"odd-folders/{name}" for name in ("hebrew_modernbert", "mbart_trimmed", "pixart_t5")),
]
# AutoTokenizer cannot load these, which lack their code or their files, or name no class. Only sentencepiece
# judges their ids.
UNLOADABLE = {
    *(
        (f"folders/{name}", release)
        for name in ("chatglm3", "internlm2", "minicpm3", "nmt_suffix")
        for release in RELEASES
    ),
    ("odd-folders/pixart_t5", "auto5"),
}
NEW_TOKENS = round_trip.NEW_TOKENS + round_trip.NEW_SPECIAL_TOKENS
TOKENS_AT = {"load": [], "add tokens": NEW_TOKENS, "add white space": NEW_TOKENS + round_trip.NEW_WHITE_SPACE}

WITH_PUNCTUATION = {("add tokens", text) for text in ("f(x){y}", "{x}", "a<new>b", "a <new> b")}
WITH_LINE_FEED = {("add white space", text) for text in ("one\ntwo", "one two\nthree")}
# For a part of a warning: each step and key that it is about. The key of ids is their text.
WARNED = {
    "drops a token's punctuation": WITH_PUNCTUATION | WITH_LINE_FEED,
    "only at the end of a word": WITH_PUNCTUATION | WITH_LINE_FEED | {("add tokens", "on zzyzx road")},
    "a line feed matches every space": {("add white space", "one two\nthree")},
    "no config names a family": {("load", "template"), ("load", "pair template")},
}


class Reference:
    """The pieces of sentencepiece itself, for each stretch between two tokens."""

    def __init__(self, source, converted):
        (path,) = [*source.glob("*.model"), *source.glob("source.spm"), *source.glob("*.joint.spm")]
        self.processor = sentencepiece.SentencePieceProcessor(str(path))
        self.is_albert = any(
            "albert" in path.read_text("utf-8").lower() for path in source.glob("*config.json")
        )
        listed = json.loads((converted / "tokenizer_config.json").read_bytes())["added_tokens_decoder"]
        self.tokens = [token["content"] for token in listed.values()]

    def pieces(self, stretch):
        if self.is_albert:
            stretch = unicodedata.normalize("NFKD", " ".join(stretch.split())).lower()
            stretch = "".join(character for character in stretch if not unicodedata.combining(character))
        return self.processor.id_to_piece(self.processor.encode(stretch))

    def spell(self, text, step):
        tokens = [token for token in self.tokens + TOKENS_AT[step] if token in text]
        parts = re.split(f"({'|'.join(map(re.escape, tokens))})", text) if tokens else [text]
        return [piece for at, part in enumerate(parts) for piece in ([part] if at % 2 else self.pieces(part))]

    def spell_as_fast_classes(self, text, step):
        """They find an added token in normalized text, and take a space after it for the prefix."""
        if step == "add white space" and "\n" not in self.processor.normalize("a\nb"):
            text = text.replace(" ", "\n")
        if step != "load" and self.processor.normalize("a") == "▁a":
            text = text.replace("<new> ", "<new>")
        return self.spell(text, step)


def convert(source, out):
    out.parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        spfast.convert(source, out)
    return [str(warning.message) for warning in caught]


def run_release(python, packages, jobs):
    done = subprocess.run(
        [python, "-I", round_trip.__file__, packages],
        input=json.dumps(jobs, default=str),
        env={**os.environ, "RUST_BACKTRACE": "0", "TOKENIZERS_PARALLELISM": "false"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)


def flattened(steps):
    """By step and key, with each text as a key for its ids."""
    values = {
        (step, key): value for step, seen in steps.items() for key, value in seen.items() if key != "ids"
    }
    return values | {
        (step, text): ids for step, seen in steps.items() for text, ids in seen.get("ids", {}).items()
    }


def unexplained(results, reference, said):
    """The differences from the source that nothing accounts for. `results` has one for each release."""
    sources = [flattened(result["source"]) for result in results.values() if result["source"]]
    warned_of = {place for part, places in WARNED.items() if part in " ".join(said) for place in places}
    has_other_model = any("disagree" in line for line in said)
    for release, result in results.items():
        theirs = flattened(result["source"] or {})

        def spell(ids, spellings=result["spellings"]):
            return ids and [spellings[str(number)] for number in ids]

        for (step, key), ours in flattened(result["converted"]).items():
            if (step, key) in theirs and theirs[step, key] == ours:
                continue
            is_explained = (step, key) in warned_of
            seen = [source[step, key] for source in sources if (step, key) in source]
            has_ids = key in result["converted"][step].get("ids", {})
            if has_ids and not has_other_model:
                right = reference.spell(key, step)
                is_right = spell(ours) in (right, reference.spell_as_fast_classes(key, step))
                is_explained |= is_right and spell(theirs.get((step, key))) != right
            elif key == "offsets":
                # Only the space before the second word is in dispute.
                is_explained |= ours == [[0, 3], [4, 7]] and [[0, 3], [3, 7]] in seen
            if not has_ids or has_other_model:
                # Some release must agree, if any can load the source.
                is_explained |= not seen or ours in seen
            if not is_explained or ours is None:
                yield release, step, key, ours, theirs.get((step, key))


def native_faults(result, saved):
    """Where spfast reads the saved folder otherwise than transformers."""
    seen = result["loaded again"]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", spfast.SpfastWarning)
        tok = spfast.Tokenizer.from_file(saved)
    ours = {text: tok(text, add_special_tokens=False)["input_ids"] for text in seen["ids"]}
    ours |= {"size": tok.vocab_size, "pad": tok.pad_id}
    theirs = seen["ids"] | {"size": seen["size"], "pad": seen["roles"]["pad"]}
    return [(key, ours[key], theirs[key]) for key in ours if ours[key] != theirs[key]]


def test_published_folders_survive_what_people_do_next(data, hub_folder, python_with, tmp_path):
    sources = {name: data / name for name in FOLDERS} | {name: hub_folder(name) for name in HUB_MODELS}
    for name in OPTIONAL_HUB_MODELS:
        with contextlib.suppress(HfHubHTTPError, LocalEntryNotFoundError):
            sources[name] = hub_folder(name)
    said = {name: convert(source, tmp_path / "converted" / name) for name, source in sources.items()}
    (packages,) = Path(python_with("slow")).parents[1].glob("lib/*/site-packages")
    results = {name: {} for name in sources}
    for release in RELEASES:
        jobs = [
            [source, tmp_path / "converted" / name, tmp_path / release / name]
            for name, source in sources.items()
        ]
        for name, result in zip(sources, run_release(python_with(release), packages, jobs), strict=True):
            results[name][release] = result

    faults = []
    for name, source in sources.items():
        reference = Reference(source, tmp_path / "converted" / name)
        faults += [(name, *fault) for fault in unexplained(results[name], reference, said[name])]
        for release, result in results[name].items():
            assert (result["source"] is None) == ((name, release) in UNLOADABLE), (name, release)
            assert result["loaded again"] == result["before saving"], (name, release)
            faults += [
                (name, release, "natively", *fault)
                for fault in native_faults(result, tmp_path / release / name)
            ]
    assert not faults, "\n".join(map(ascii, faults))

    for release in RELEASES:
        seen = {name: results[name][release]["converted"] for name in sources}
        assert seen["folders/mistral"]["load"]["sides"][0] == "left"
        assert seen["google/flan-t5-small"]["add tokens"]["ids"]["f(x){y}"][-4::3] == [32100, 32101]
        for name in ("google/flan-t5-small", "FacebookAI/xlm-roberta-base"):
            assert seen[name]["load"]["offsets"] == [[0, 3], [4, 7]]
