"""What `tokenizers` of any version makes of a tokenizer.json. As a script it serves another environment."""

import json
import subprocess
import sys

import tokenizers


def load(text):
    tokenizer = tokenizers.Tokenizer.from_str(text)
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def ids_of(text, inputs):
    tokenizer = load(text)
    return [list(tokenizer.encode(one).ids) for one in inputs]


def ids_in(python, jobs):
    """The same in another environment, for a list of (text, inputs)."""
    request = json.dumps(jobs)
    return json.loads(
        subprocess.run(
            [python, __file__], input=request, stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    )


if __name__ == "__main__":
    json.dump([ids_of(*job) for job in json.load(sys.stdin)], sys.stdout)
