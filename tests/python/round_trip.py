"""Does to folders what people do after they load one, in the transformers of this interpreter.

usage: round_trip.py PACKAGES < JOBS

PACKAGES is a folder with sentencepiece and protobuf, which a source without a tokenizer.json needs. JOBS is a
JSON list of [source, converted, where to save]. The output has what `do_job` gives for each.
"""

import json
import sys

TEXTS = [
    "Hello, world",
    "one two",
    " a leading space",
    "runs   of  spaces ",
    "two\nlines\tand a tab",
    "Caf\u00e9 cafe\u0301 \ufb01ne \uff21",
    "\u65e5\u672c\u8a9e \u05e9\u05dc\u05d5\u05dd \U0001f999",
    "next\x85line",
    "one</s>two",
]
NEW_TOKENS = ["{", "}", "<new>", "zzyzx road"]
NEW_SPECIAL_TOKENS = ["<|tool|>", "\t\t"]
WITH_NEW_TOKENS = [
    "one two",
    "f(x){y}",
    "{x}",
    "a<new>b",
    "a <new> b",
    "on zzyzx road",
    "<|tool|>call",
    "a <|tool|> b",
    "a\t\tb",
]
NEW_WHITE_SPACE = ["\n"]
WITH_NEW_WHITE_SPACE = ["one", "one\ntwo", "one two\nthree"]
BATCH = ["one", "one two three four"]
CHAT = [{"role": "user", "content": "one"}, {"role": "assistant", "content": "two"}]


def ids_of(tokenizer, texts):
    """None stands for a panic, which is no Exception."""
    ids = {}
    for text in texts:
        try:
            ids[text] = tokenizer(text, add_special_tokens=False)["input_ids"]
        except BaseException as failure:
            if type(failure).__name__ != "PanicException":
                raise
            ids[text] = None
    return ids


def around(tokenizer, *texts):
    """What the template adds, with "text" for each run of the texts' own ids."""
    inputs = tokenizer(*texts, return_special_tokens_mask=True)
    items = [i if added else "text" for i, added in zip(inputs["input_ids"], inputs["special_tokens_mask"])]
    return [item for at, item in enumerate(items) if item != "text" or items[at - 1 : at] != ["text"]]


def settings_of(tokenizer):
    roles = ("unk", "bos", "eos", "pad", "sep", "cls", "mask")
    templates = tokenizer.chat_template or {}
    names = list(templates) if isinstance(templates, dict) else [None]
    return {
        "size": len(tokenizer),
        "roles": {role: getattr(tokenizer, f"{role}_token_id") for role in roles},
        "special ids": sorted(set(tokenizer.all_special_ids)),
        "sides": [tokenizer.padding_side, tokenizer.truncation_side],
        "length": min(tokenizer.model_max_length, 2**31),
        "inputs": sorted(tokenizer.model_input_names),
        "template": around(tokenizer, "one"),
        "pair template": around(tokenizer, "one", "two"),
        "chats": [tokenizer.apply_chat_template(CHAT, chat_template=name, tokenize=False) for name in names],
    }


def padding_of(tokenizer):
    """The pad ids before and after the short text."""
    short = tokenizer(BATCH[0])["input_ids"]
    inputs = tokenizer(BATCH, padding=True, return_attention_mask=True)
    padded, start = inputs["input_ids"][0], inputs["attention_mask"][0].index(1)
    assert padded[start : start + len(short)] == short
    return {"padding": [sorted(set(padded[:start])), sorted(set(padded[start + len(short) :]))]}


def first_look(tokenizer):
    plain = tokenizer("one two", add_special_tokens=False, return_offsets_mapping=tokenizer.is_fast)
    seen = {"decoded": tokenizer.decode(plain["input_ids"])}
    if tokenizer.is_fast:
        seen["offsets"] = plain["offset_mapping"]
    return seen


def last_look(tokenizer):
    texts = [*WITH_NEW_TOKENS, *WITH_NEW_WHITE_SPACE]
    return {"ids": ids_of(tokenizer, texts), **settings_of(tokenizer), **padding_of(tokenizer)}


def follow(tokenizer):
    steps = {"load": {"ids": ids_of(tokenizer, TEXTS), **settings_of(tokenizer), **first_look(tokenizer)}}

    tokenizer.add_tokens(NEW_TOKENS)
    tokenizer.add_special_tokens({"additional_special_tokens": NEW_SPECIAL_TOKENS})
    new_ids = tokenizer.convert_tokens_to_ids(NEW_TOKENS + NEW_SPECIAL_TOKENS)
    steps["add tokens"] = {"ids": ids_of(tokenizer, WITH_NEW_TOKENS), "new ids": new_ids}

    tokenizer.add_special_tokens({"pad_token": "<|padding|>"})
    steps["pad"] = padding_of(tokenizer)

    tokenizer.add_tokens(NEW_WHITE_SPACE)
    new_ids = tokenizer.convert_tokens_to_ids(NEW_WHITE_SPACE)
    steps["add white space"] = {"ids": ids_of(tokenizer, WITH_NEW_WHITE_SPACE), "new ids": new_ids}
    return steps


def load_source(source):
    try:
        return AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    except (TypeError, ValueError):
        return None


def spellings(tokenizer, runs):
    """Of each id that the runs gave. The source spells them, so that an id which has moved shows."""
    rows = [ids for steps in runs for seen in steps.values() for ids in seen.get("ids", {}).values()]
    found = {number: tokenizer.convert_ids_to_tokens(number) for ids in rows for number in ids or []}
    # tokenizers 0.23 would spell an added token as it is normalized.
    return found | {number: token.content for number, token in tokenizer.added_tokens_decoder.items()}


def do_job(source, converted, saved):
    original, tokenizer = load_source(source), AutoTokenizer.from_pretrained(converted)
    theirs, ours = None if original is None else follow(original), follow(tokenizer)
    before_saving = last_look(tokenizer)
    tokenizer.save_pretrained(saved)
    return {
        "source": theirs,
        "converted": ours,
        "before saving": before_saving,
        "loaded again": last_look(AutoTokenizer.from_pretrained(saved)),
        "spellings": spellings(tokenizer if original is None else original, [ours, theirs or {}]),
    }


if __name__ == "__main__":
    sys.path.append(sys.argv[1])
    answers, sys.stdout = sys.stdout, sys.stderr
    from transformers import AutoTokenizer

    json.dump([do_job(*job) for job in json.load(sys.stdin)], answers)
