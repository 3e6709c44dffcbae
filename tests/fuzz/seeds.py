"""Writes the fuzzers' first inputs into DIRECTORY/TARGET. They are small, since a fuzzer learns little from
changing one byte of a large vocabulary.

usage: seeds.py DIRECTORY SPFAST_CLI
       seeds.py                         writes again what the C tests load: tests/fuzz/sources, and the
                                        first inputs in tests/fuzz/kept
"""

import json
import pickletools
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/python"))

import tiny_files as tiny  # noqa: E402

CLASSES = [
    "Llama",
    "CodeLlama",
    "T5",
    "Albert",
    "XLMRoberta",
    "MBart50",
    "Pegasus",
    "Marian",
    "ChatGLM",
    "Other",
]
TEXTS = [
    "The quick  brown fox,\r\njumps 12,345 times...   ",
    "<s> e\u0301 Vie\u0323\u0302t ｶﾞ \u1112\u1161\u11ab 日本語</s>▁▁x\0😀",
    " ``It's'' [l] cab [r] [N] n <0x41> <unk> <extra_id_0> " + "ab" * 60,
]


def models():
    with_map = tiny.field(2, tiny.character_map())
    odd = [
        ("<u>", 0, tiny.USER_DEFINED),
        ("a▁b", -1, tiny.NORMAL),
        ("ca", -2, tiny.UNUSED),
        ("▁▁", -3, tiny.NORMAL),
    ]
    for algorithm in (tiny.UNIGRAM, tiny.BPE, tiny.WORD, tiny.CHAR):
        yield tiny.model(algorithm=algorithm)
        yield tiny.model(tiny.CONTROLS + odd + tiny.WORDS, algorithm, normalizer=with_map) + tiny.field(
            5, with_map
        )
        yield tiny.model(
            algorithm=algorithm, trainer=tiny.field(24, 1) + tiny.field(44, "?"), normalizer=tiny.field(4, 0)
        )
    yield tiny.model(tiny.CONTROLS + tiny.BYTES + tiny.WORDS, tiny.BPE, True, normalizer=tiny.field(3, 0))
    yield tiny.model(normalizer=tiny.field(5, 1)) + tiny.field(
        4, tiny.field(1, tiny.field(1, "a") + tiny.field(2, "▁a"))
    )


def ggufs():
    """The first has an oddity of every kind."""
    odd = [
        ("  ", -1000, tiny.USER_DEFINED),
        ("<x>", -1000, tiny.USER_DEFINED),
        ("<|end|>", 0, tiny.USER_DEFINED),
    ]
    odd += [("[PAD1]", 0, tiny.UNKNOWN), ("", 0, tiny.UNUSED), ("<fim_pad>", 0, tiny.CONTROL)]
    pieces = tiny.CONTROLS + tiny.WORDS + odd
    merges = ["b c", "a b", "a bc", "▁ ab", "▁ t", "1 2"]
    chat = [("tokenizer.chat_template", "{{ x }}"), ("tokenizer.chat_template.tool_use", "\n")]
    roles = {"bos_token_id": 1, "eos_token_id": 2, "unknown_token_id": 0, "seperator_token_id": 2}
    yield tiny.gguf(pieces, [*chat, ("general.name", "Phi3")], model="gemma4", merges=merges, **roles)
    yield tiny.gguf(pieces, chat[:1], add_bos_token=False, eot_token_id=5, x=[[1], [2.0]])
    yield tiny.gguf(tiny.CONTROLS + tiny.BYTES + pieces[3:], add_space_prefix=False, token_type=None)
    flags = dict.fromkeys(
        ["remove_extra_whitespaces", "add_space_prefix", "add_bos_token", "add_sep_token"], True
    )
    yield tiny.gguf(pieces, model="t5", precompiled_charsmap=tiny.character_map(), **roles, **flags)


def folders():
    token = {"content": "<new>", "lstrip": True, "normalized": False, "special": True}
    vocab = {text: number for number, (text, _, _) in enumerate(reversed(tiny.CONTROLS + tiny.WORDS))}
    for name in CLASSES:
        config = {
            "tokenizer_class": f"{name}Tokenizer",
            "add_bos_token": True,
            "legacy": False,
            "extra_ids": 2,
        }
        config.update(model_max_length=16, padding_side="left", chat_template="{{ x }}", pad_token="</s>")
        listed = {**config, "added_tokens_decoder": {str(len(vocab)): token}}
        specials = {"bos_token": "<s>", "mask_token": token, "additional_special_tokens": ["<x>"]}
        for files in (
            [listed, None, None, None, vocab],
            [config, specials, {"<x>": 99}, {"model_type": "t5"}, vocab],
        ):
            parts = [json.dumps(file).encode() if file else b"" for file in files]
            yield b"\n====\n".join([*parts, b"", tiny.model()])


def texts():
    return [bytes([i % 20, i // 20 * i, i * 37 % 256]) + TEXTS[i % 3].encode() for i in range(40)]


def write(directory, inputs):
    directory.mkdir(parents=True)
    for number, contents in enumerate(inputs):
        (directory / str(number)).write_bytes(contents)


def write_sources():
    sources, made = ROOT / "tests/fuzz/sources", list(models())
    (sources / "folder").mkdir(parents=True, exist_ok=True)
    (sources / "unigram.model").write_bytes(made[1])
    for name, contents in zip(("merges", "scores"), ggufs()):
        (sources / f"{name}.gguf").write_bytes(contents)
    (sources / "bpe.model").write_bytes(made[4])
    for name in ("albert", "digits", "llama_flags", "seamless", "t5_old"):
        (sources / f"{name}.json").write_bytes(
            json.dumps(tiny.shapes()[name], ensure_ascii=False).encode() + b"\n"
        )
    (sources / "folder/spiece.model").write_bytes(made[0])
    (sources / "folder/tokenizer_config.json").write_text(
        '{"tokenizer_class": "T5Tokenizer", "extra_ids": 2}\n'
    )
    (sources / "folder/special_tokens_map.json").write_text('{"pad_token": {"content": "<pad>"}}\n')
    # In each, the JSON is used in place of a model that disagrees with it.
    for name in ("generic_json", "stale_json"):
        (sources / name).mkdir(exist_ok=True)
        (sources / name / "spiece.model").write_bytes(made[0])
        (sources / name / "tokenizer.json").write_bytes((sources / "t5_old.json").read_bytes())
    (sources / "stale_json/tokenizer_config.json").write_text(
        '{"tokenizer_class": "T5Tokenizer", "extra_ids": 2, "image_token": "<image>"}\n'
    )


def snapshots():
    """The one argument of each stored pickle that is bytes."""
    for path in sorted(ROOT.glob("fixtures/version2/*.pickle")):
        yield next(value for _, value, _ in pickletools.genops(path.read_bytes()) if isinstance(value, bytes))


def write_kept():
    """For each target an input that loads and, where there is such a thing, one that is refused."""
    model = list(models())[-2]
    file = json.dumps(tiny.shapes()["digits"], ensure_ascii=False).encode()
    folder = next(folders())
    inputs = {
        "model/byte-fallback": model,
        "model/cut-short": model[:100],
        "json/with-bom": b"\xef\xbb\xbf" + file,
        "json/cut-short": file[:100],
        "gguf/t5": list(ggufs())[-1],
        "gguf/cut-short": next(ggufs())[:100],
        "snapshot/unigram": list(snapshots())[-1],
        "snapshot/cut-short": next(snapshots())[:100],
        "folder/llama": folder,
        "folder/no-model": folder.rpartition(b"\n====\n")[0],
        **{f"text/hard-{number}": text for number, text in enumerate(texts()[20:23])},
    }
    for name, contents in inputs.items():
        path = ROOT / "tests/fuzz/kept" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)


def main(directory, cli):
    shutil.rmtree(directory, ignore_errors=True)
    fixtures = [path.read_bytes() for path in sorted(ROOT.glob("fixtures/*.model"))]
    write(directory / "model", [*models(), *(model for model in fixtures if len(model) < 16384)])
    files = [json.dumps(file, ensure_ascii=False).encode() for file in tiny.shapes().values()]
    for path in sorted((directory / "model").iterdir()):
        files.append(
            subprocess.run([cli, "convert", path, "-o", "-"], capture_output=True, check=True).stdout
        )
    write(directory / "json", files)
    write(directory / "gguf", ggufs())
    write(directory / "folder", [*folders(), b"\n====\n" * 5 + files[0]])
    write(directory / "snapshot", snapshots())
    write(directory / "text", texts())


if __name__ == "__main__":
    if len(sys.argv) > 1:
        main(Path(sys.argv[1]), sys.argv[2])
    else:
        write_sources()
        write_kept()
