"""Builds small models and tokenizer.json files, sound or not, with the standard library alone."""

import base64
import itertools
import struct

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
UNIGRAM, BPE, WORD, CHAR = range(1, 5)

CONTROLS = [("<unk>", 0, UNKNOWN), ("<s>", 0, CONTROL), ("</s>", 0, CONTROL)]
BYTES = [(f"<0x{byte:02X}>", 0, BYTE) for byte in range(256)]
SPELLINGS = ["▁a", "ab", "▁ab", "bc", "abc", "he", "▁t", "▁the", "12", "2,", *'▁abcehst12,.<>/"é日']
WORDS = [(text, -1 - rank / 4, NORMAL) for rank, text in enumerate(SPELLINGS)]
RULES = {"\n": " ", "\t": " ", "▁": " ", "\x01": "", "Ａ": "a", "e\u0301": "é", "＜": "<", "´": " \u0301"}


def varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    value = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(value)) + value


def piece(text, score=0, kind=NORMAL):
    return field(1, field(1, text) + b"\x15" + struct.pack("<f", score) + field(3, kind))


def model(pieces=CONTROLS + WORDS, algorithm=UNIGRAM, byte_fallback=False, trainer=b"", normalizer=b""):
    settings = field(3, algorithm) + field(16, 1) + field(35, byte_fallback) + trainer
    return b"".join(piece(*p) for p in pieces) + field(2, settings) + field(3, field(1, "tiny") + normalizer)


def character_map(rules=RULES):
    """A double array in which the child of a node by a byte is at (the node's base ^ byte)."""
    trie, results = {}, b""
    for source, result in rules.items():
        node = trie
        for byte in source.encode():
            node = node.setdefault(byte, {})
        node[0] = len(results)
        results += result.encode() + b"\0"
    units, bases, pending = {0: 0}, {0}, [(0, trie)]
    while pending:
        index, node = pending.pop()
        base = next(b for b in itertools.count() if b not in bases and not any(b ^ k in units for k in node))
        bases.add(base)
        units[index] |= (index ^ base) << 10 | (0 in node) << 8
        for byte, child in node.items():
            units[base ^ byte] = byte or 1 << 31 | child
            if byte:
                pending.append((base ^ byte, child))
    count = max(*units, *bases) // 256 * 256 + 256
    return struct.pack(f"<{count + 1}I", count * 4, *(units.get(i, 1 << 31) for i in range(count))) + results


def step(kind, **settings):
    return {"type": kind, **settings}


def replace(pattern, content, kind="String"):
    return step("Replace", pattern={kind: pattern}, content=content)


def metaspace(scheme="always", split=True):
    return step("Metaspace", replacement="▁", prepend_scheme=scheme, split=split)


def precompiled(rules=RULES):
    return step("Precompiled", precompiled_charsmap=base64.b64encode(character_map(rules)).decode())


def added(content, number=0, **flags):
    names = ("single_word", "lstrip", "rstrip", "normalized", "special")
    return {"id": number, "content": content, **dict.fromkeys(names, False), **flags}


def bpe_model(pieces=CONTROLS + BYTES + WORDS, **settings):
    words = [text for text, _, kind in pieces if kind == NORMAL]
    merges = [[w[:i], w[i:]] for w in words for i in range(1, len(w)) if w[:i] in words and w[i:] in words]
    vocab = {text: number for number, (text, _, _) in enumerate(pieces)}
    defaults = {"unk_token": "<unk>", "fuse_unk": True, "byte_fallback": "<0x00>" in vocab}
    return step("BPE", **{**defaults, "vocab": vocab, "merges": merges, **settings})


def unigram_model(pieces=CONTROLS + WORDS, **settings):
    return step("Unigram", **{"unk_id": 0, "vocab": [[text, score] for text, score, _ in pieces], **settings})


def published(model, normalizers=(), pre_tokenizers=(), decoders=None, tokens=(), **parts):
    """A tokenizer.json as a dictionary. The added `tokens` get the ids that `tokenizers` gives them."""
    vocab = (
        model["vocab"]
        if isinstance(model["vocab"], dict)
        else {p[0]: i for i, p in enumerate(model["vocab"])}
    )
    free = itertools.count(len(model["vocab"]))
    tokens = {t["content"]: t for t in [*(added(text, special=True) for text, _, _ in CONTROLS), *tokens]}
    return {
        "version": "1.0",
        "added_tokens": [
            {**t, "id": vocab[text] if text in vocab else next(free)} for text, t in tokens.items()
        ],
        "normalizer": step("Sequence", normalizers=list(normalizers)) if normalizers else None,
        "pre_tokenizer": step("Sequence", pretokenizers=list(pre_tokenizers)) if pre_tokenizers else None,
        "post_processor": None,
        "decoder": step("Sequence", decoders=decoders or [metaspace()]),
        "model": model,
        **parts,
    }


def template(single, pair):
    def items(names):
        kinds = ["Sequence" if name in ("A", "B") else "SpecialToken" for name in names]
        second = names.index("B") if "B" in names else len(names)
        return [
            {kind: {"id": name, "type_id": int(i >= second)}}
            for i, (kind, name) in enumerate(zip(kinds, names))
        ]

    ids = {text: {"id": text, "ids": [i], "tokens": [text]} for i, (text, _, _) in enumerate(CONTROLS)}
    return step("TemplateProcessing", single=items(single), pair=items(pair), special_tokens=ids)


def shapes():
    """The pipelines that converters have written, and each setting that the reader knows, by name."""
    bpe, unigram, words, marks = bpe_model(), unigram_model(), step("WhitespaceSplit"), replace(" ", "▁")
    prefix = [step("Prepend", prepend="▁"), marks]
    gemma = [replace("▁", " "), step("ByteFallback"), step("Fuse")]
    llama = [*gemma, step("Strip", content=" ", start=1, stop=0)]
    right = step("Strip", strip_left=False, strip_right=True)
    runs = replace(" {2,}", " ", "Regex")
    old_metaspace = step("Metaspace", replacement="▁", str_rep="▁", add_prefix_space=True)
    flagged = [
        added("[l]", lstrip=True),
        added("[r]", rstrip=True, special=True),
        added("cab", single_word=True),
        added("[N] n", normalized=True),
        added("[b]", normalized=True, lstrip=True, rstrip=True, special=True),
    ]
    special_words = [added(text, special=True) for text in ("▁ab", "▁▁", "2")]
    special_words.append(added("\n", lstrip=True, rstrip=True))
    bos = template(["<s>", "A"], ["<s>", "A", "<s>", "B"])
    eos = template(["A", "</s>"], ["A", "</s>", "B", "</s>"])
    spanning = [*CONTROLS, ("▁a▁", -0.5, NORMAL), ("▁▁", -0.75, NORMAL), ("c▁", -0.9, NORMAL), *WORDS]
    no_tab_byte = [("\t", 0, NORMAL) if p[0] == "<0x09>" else p for p in CONTROLS + BYTES + WORDS]
    quotes = [replace("``", '"'), replace("''", '"'), step("NFKD"), step("StripAccents"), step("Lowercase")]
    seamless = [(r"[\n\r\t]", " "), (r" +▁", "▁"), (r"^▁+$", ""), (r" {2,}", "▁")]

    def split(pattern, behavior, kind="String"):
        return step("Split", pattern={kind: pattern}, behavior=behavior, invert=False)

    files = {
        "llama": published(bpe, prefix, [], llama, post_processor=bos),
        "llama_flags": published(
            bpe, prefix, [], llama, [added("<s>", special=True, normalized=True), *flagged]
        ),
        "llama_first": published(bpe_model(unk_token=None), [], [metaspace("first", False)], llama, flagged),
        "llama_never": published(bpe, [], [metaspace("never", False)], gemma),
        "gemma": published(bpe_model(no_tab_byte), [marks], [split(" ", "MergedWithPrevious")], gemma),
        "whole_words": published(bpe_model(merges=[], ignore_merges=True), [], [metaspace()], llama),
        "spelled_merges": published(
            {**bpe, "merges": [" ".join(m) for m in bpe["merges"] + bpe["merges"][:2]]}, prefix
        ),
        "nllb": published(bpe_model(spanning), [precompiled(), runs], [metaspace()], post_processor=eos),
        "t5_old": published(
            unigram, [precompiled()], [words, old_metaspace], [old_metaspace], post_processor=eos
        ),
        "t5_flags": published(
            unigram, [precompiled(), right, replace(" {2,}", "▁", "Regex")], [metaspace()], tokens=flagged
        ),
        "t5_first": published(
            unigram, [precompiled(), right, runs], [metaspace("first")], [metaspace("first")]
        ),
        "spanning": published(unigram_model(spanning), [], [words, metaspace()]),
        "unsplit": published(unigram_model(spanning), [], [metaspace(split=False)], [metaspace("never")]),
        "unigram_bytes": published(
            unigram_model(CONTROLS + BYTES + WORDS, byte_fallback=True), prefix, [], llama
        ),
        "special_words": published(bpe_model(spanning), prefix, [], llama, special_words),
        "special_scored": published(unigram_model(spanning), [], [metaspace()], tokens=special_words),
        "twins": published(unigram_model(CONTROLS + WORDS + WORDS[:2]), [], [metaspace()]),
        "albert": published(unigram, [*quotes, precompiled(), runs], [metaspace()], tokens=flagged),
        "barthez": published(
            unigram, [replace(r"\s{2,}|[\n\r\t]", " ", "Regex"), step("NFC"), right], [metaspace()]
        ),
        "big_bird": published(
            unigram, [replace(r"\A +| +\z", "", "Regex"), step("NFD"), runs], [metaspace()]
        ),
        "seamless": published(
            bpe, [step("NFKC"), *(replace(*r, "Regex") for r in seamless)], [metaspace("first")]
        ),
        "deberta": published(
            unigram,
            [step("Strip", strip_left=True, strip_right=True), runs],
            [step("Punctuation", behavior="Isolated"), metaspace()],
            post_processor=step("BertProcessing", cls=["<s>", 1], sep=["</s>", 2]),
        ),
        "digits": published(
            bpe,
            pre_tokenizers=[metaspace(), step("Digits", individual_digits=True)],
            post_processor=step(
                "RobertaProcessing",
                cls=["<s>", 1],
                sep=["</s>", 2],
                trim_offsets=False,
                add_prefix_space=False,
            ),
        ),
    }
    regex = "(?:a|ab|abc|b|c|he|the|12)(?=[^\\d\\s])|(?<!\\p{L})(?:e,|\\x2E)+|[s-t]{1,2}$"
    files["regexes"] = published(bpe, [step("Nmt")], [metaspace(), split(regex, "Isolated", "Regex")], llama)
    for behavior in ("Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"):
        files[f"split_{behavior}"] = published(bpe, prefix, [split("[b2]", behavior, "Regex")], llama)
    return files


def gguf_value(value):
    """The type and the bytes of a value. A pair is those already."""
    if isinstance(value, tuple):
        return value
    if isinstance(value, str):
        text = value.encode(errors="surrogateescape")
        return 8, struct.pack("<Q", len(text)) + text
    if isinstance(value, bytes):
        return 9, struct.pack("<IQ", 0, len(value)) + value
    if isinstance(value, list):
        items = [gguf_value(item) for item in value]
        return 9, struct.pack("<IQ", items[0][0], len(items)) + b"".join(item for _, item in items)
    kind, layout = {bool: (7, "<?"), int: (5, "<i"), float: (6, "<f")}[type(value)]
    return kind, struct.pack(layout, value)


def gguf(pieces=CONTROLS + WORDS, others=(), **keys):
    """`keys` are those under tokenizer.ggml, and None leaves one out. `others` are whole keys and values."""
    texts, scores, types = map(list, zip(*pieces))
    keys = {
        "model": "llama",
        "tokens": texts,
        "scores": list(map(float, scores)),
        "token_type": types,
        **keys,
    }
    items = [*((f"tokenizer.ggml.{key}", value) for key, value in keys.items() if value is not None), *others]
    contents = b"GGUF" + struct.pack("<IQQ", 3, 0, len(items))
    for key, value in items:
        kind, data = gguf_value(value)
        contents += gguf_value(key)[1] + struct.pack("<I", kind) + data
    return contents
