"""Runs a tokenizer.json in any release of `tokenizers`: in this process, or as a script in another one."""

import json
import subprocess
import sys


def load(text):
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_str(text)
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def run(text, inputs, add_special_tokens=False):
    """The ids of each input, and what they decode to."""
    tokenizer = load(text)
    ids = [list(tokenizer.encode(item, add_special_tokens=add_special_tokens).ids) for item in inputs]
    return ids, [tokenizer.decode(sequence) for sequence in ids]


def run_in(python, *arguments):
    """The same under the interpreter `python`; None means this one."""
    if python is None:
        return run(*arguments)
    done = subprocess.run([python, __file__], input=json.dumps(arguments), text=True, capture_output=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)


if __name__ == "__main__":
    json.dump(run(*json.load(sys.stdin)), sys.stdout)
