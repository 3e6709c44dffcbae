"""Loads a source both ways, and turns what a tokenizer gives into plain values."""

import copy
import functools

import transformers
from conftest import FIXTURES
from stand_ins import STAND_INS

import spfast.transformers

# Plain enough that transformers cuts them as SentencePiece does.
TEXTS = [
    "Hello world",
    "The quick brown fox jumps over the lazy dog, and then it runs far away into the forest.",
    "a",
    "Where is the cat?",
]
CHAT = [
    {"role": "user", "content": "What is the capital of France?"},
    {"role": "assistant", "content": "It is Paris."},
    {"role": "user", "content": "And of Spain?"},
]
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}{% if m.role == 'user' %}[INST] {{ m.content }} [/INST]{% else %}"
    "{% generation %}{{ m.content + eos_token }}{% endgeneration %}{% endif %}{% endfor %}"
)

ours = spfast.transformers.AutoTokenizer.from_pretrained
theirs = transformers.AutoTokenizer.from_pretrained


def load_both(source, **options):
    return ours(source, **copy.deepcopy(options)), theirs(source, **options)


@functools.cache
def shared(source):
    """For tests that change neither."""
    return load_both(source)


def stand_in(tmp_path, class_name):
    found = next(found for found in STAND_INS if found.class_name == class_name)
    return found.write(tmp_path / class_name, FIXTURES)


def plain(value):
    if hasattr(value, "keys"):
        return {key: plain(value[key]) for key in value}
    if hasattr(value, "dtype"):
        return str(value.dtype), tuple(value.shape), plain(value.tolist())
    return [plain(item) for item in value] if isinstance(value, list) else value


def agree(pair, use):
    """Gives the result, which is the same for both."""
    found, expected = (plain(use(tokenizer)) for tokenizer in pair)
    assert found == expected
    return found


def facts(tokenizer):
    return {
        "sizes": (len(tokenizer), tokenizer.vocab_size, tokenizer.model_max_length),
        "named": tokenizer.special_tokens_map,
        "ids": sorted(tokenizer.all_special_ids),
        "input": (tokenizer.padding_side, tokenizer.truncation_side, sorted(tokenizer.model_input_names)),
        "template": [tokenizer.num_special_tokens_to_add(), tokenizer.chat_template],
    }
