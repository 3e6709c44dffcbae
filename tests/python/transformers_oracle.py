"""Asks transformers about a folder, in an environment of its own: a line of JSON each way."""

import json
import subprocess
import sys
import traceback
from importlib.metadata import version

# SeamlessM4T pads unless it is told not to.
UNPADDED = {"padding": False, "pad_to_multiple_of": None}


class Oracle:
    """The asking side, for the tests."""

    def __init__(self, python):
        self.process = subprocess.Popen(
            [python, "-I", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )

    def ask(self, **question):
        self.process.stdin.write(json.dumps(question, default=str).encode() + b"\n")
        self.process.stdin.flush()
        answer = json.loads(self.process.stdout.readline())
        assert "failure" not in answer, answer["failure"]
        return answer

    def load(self, folder, slow=False, **options):
        """Gives the special ids and tokens. Later calls are about this tokenizer."""
        return self.ask(folder=folder, options={"use_fast": not slow, **options})

    def __call__(self, *arguments, **options):
        return self.ask(arguments=arguments, options=options)

    def tokenize(self, text):
        return self.ask(tokenize=text)["pieces"]

    def chat(self, messages, template=None):
        return self.ask(chat=messages, template=template)["text"]

    def retrain(self, texts, vocab_size):
        self.ask(retrain=texts, vocab_size=vocab_size)

    def save(self, folder):
        self.ask(save=folder)

    def classes_of_model_types(self):
        return self.ask(model_types=True)

    def close(self):
        self.process.communicate()


def facts(tokenizer):
    roles = ("unk", "bos", "eos", "pad", "sep", "cls", "mask")
    return {
        "class": type(tokenizer).__name__,
        "version": version("transformers"),
        "roles": {f"{role}_id": getattr(tokenizer, f"{role}_token_id") for role in roles},
        "tokens": {token.content: id_ for id_, token in tokenizer.added_tokens_decoder.items()},
        "named": sorted(tokenizer.all_special_tokens),
        "settings": [tokenizer.padding_side, min(tokenizer.model_max_length, 2**31), tokenizer.chat_template],
        "inputs": sorted(tokenizer.model_input_names),
    }


def call_with_box(tokenizer, *texts, **options):
    """For a class that takes words with their boxes on a page. The last text is its one word."""
    if len(texts) == 2 and not tokenizer.tokenize(texts[1]):
        # The call would forget the second text.
        ids = tokenizer.build_inputs_with_special_tokens(
            tokenizer.convert_tokens_to_ids(tokenizer.tokenize(texts[0])), []
        )
        return {"input_ids": ids, "attention_mask": [1] * len(ids)}
    answer = tokenizer(*texts[:-1], [texts[-1]], boxes=[[0, 0, 0, 0]], **options)
    return {key: value for key, value in answer.items() if key != "bbox"}


def call(tokenizer, *arguments, **options):
    if hasattr(tokenizer, "entity_vocab") and arguments[0] and isinstance(arguments[0][0], list):
        arguments = [list(side) for side in zip(*arguments[0])]  # mLUKE takes pairs only as two lists
    if not hasattr(tokenizer, "pad_token_box"):
        return dict(tokenizer(*arguments, **options))
    if isinstance(arguments[0], str):
        return call_with_box(tokenizer, *arguments, **options)
    rows = ([row] if isinstance(row, str) else row for row in arguments[0])
    answers = [call_with_box(tokenizer, *row, **options) for row in rows]
    return {key: [answer[key] for answer in answers] for key in answers[0]}


def classes_of_model_types():
    from transformers.models.auto.tokenization_auto import TOKENIZER_MAPPING_NAMES

    return dict(TOKENIZER_MAPPING_NAMES)


def serve():
    from transformers import AutoTokenizer

    answers, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        question = json.loads(line)
        try:
            if "folder" in question:
                tokenizer = AutoTokenizer.from_pretrained(question["folder"], **question["options"])
                answer = facts(tokenizer)
            elif "tokenize" in question:
                answer = {"pieces": tokenizer.tokenize(question["tokenize"])}
            elif "chat" in question:
                options = {"chat_template": question["template"], "tokenize": False}
                answer = {"text": tokenizer.apply_chat_template(question["chat"], **options)}
            elif "methods" in question:
                kind = type(tokenizer)
                answer = {
                    "names": [name for name in dir(kind) if name[0] != "_" and callable(getattr(kind, name))]
                }
            elif "retrain" in question:
                texts, size = question["retrain"], question["vocab_size"]
                tokenizer = tokenizer.train_new_from_iterator(texts, size, show_progress=False)
                answer = {}
            elif "model_types" in question:
                answer = classes_of_model_types()
            elif "save" in question:
                answer = {"files": tokenizer.save_pretrained(question["save"])}
            else:
                answer = call(tokenizer, *question["arguments"], **question["options"])
        except Exception:
            answer = {"failure": traceback.format_exc()}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve()
