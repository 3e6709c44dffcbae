"""Collators, models, pipelines and datasets take the tokenizer in place of the original."""

import datasets
import pytest
import torch
import transformers
from comparing import CHAT, TEXTS, agree, load_both, ours, shared
from datasets.fingerprint import Hasher

T5 = "google-t5/t5-small"
TINY = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}


@pytest.fixture
def t5(hub_folder):
    return shared(hub_folder(T5))


@pytest.fixture(scope="module")
def translator(data):
    return transformers.AutoModelForSeq2SeqLM.from_pretrained(T5)


def test_t5_small_translates_and_streams(t5, translator):
    def translate(tokenizer):
        streamer = transformers.TextIteratorStreamer(tokenizer, skip_special_tokens=True)
        inputs = tokenizer("translate English to German: The house is wonderful.", return_tensors="pt")
        ids = translator.generate(**inputs.to("cpu"), streamer=streamer, max_new_tokens=20)
        return [tokenizer.decode(ids[0], skip_special_tokens=True), list(streamer), tokenizer.decode(ids[0])]

    text, streamed, _ = agree((ours(T5), t5[1]), translate)
    assert text == "".join(streamed) == "Das Haus ist wunderbar."


def test_seq2seq_collator(t5, translator):
    def collate(tokenizer):
        rows = [tokenizer(text, text_target=target) for text, target in zip(TEXTS, TEXTS[::-1])]
        return transformers.DataCollatorForSeq2Seq(tokenizer, translator, pad_to_multiple_of=8)(rows)

    assert set(agree(t5, collate)) == {"input_ids", "attention_mask", "labels", "decoder_input_ids"}


@pytest.mark.parametrize("options", [None, {"mlm": False}, {"mlm_probability": 0.5}])
def test_other_collators(t5, options):
    def collate(tokenizer):
        torch.manual_seed(0)
        rows = [tokenizer(text) for text in TEXTS]
        if options is None:
            return transformers.DataCollatorWithPadding(tokenizer)(rows)
        tokenizer.mask_token = "<extra_id_0>"
        try:
            return transformers.DataCollatorForLanguageModeling(tokenizer, **options)(rows)
        finally:
            tokenizer.mask_token = None

    agree(t5, collate)


def test_generation_pipeline(data):
    both = load_both(data / "folders/mistral", pad_token="</s>")
    torch.manual_seed(0)
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=32000, **TINY)).eval()

    def generate(tokenizer):
        run = transformers.pipeline(
            "text-generation", model, tokenizer=tokenizer, max_new_tokens=6, do_sample=False
        )
        return [run(TEXTS, batch_size=2), run(CHAT)]

    agree(both, generate)


@pytest.mark.filterwarnings("ignore:Tokenizer does not support real words")
@pytest.mark.parametrize(
    ("task", "head", "options"),
    [
        ("text-classification", "SequenceClassification", {}),
        ("token-classification", "TokenClassification", {"aggregation_strategy": "first"}),
    ],
)
def test_classification_pipelines(t5, task, head, options):
    torch.manual_seed(0)
    model = getattr(transformers, f"BertFor{head}")(transformers.BertConfig(vocab_size=32100, **TINY)).eval()
    assert agree(t5, lambda t: transformers.pipeline(task, model, tokenizer=t, **options)(TEXTS))


def test_datasets(hub_folder, t5):
    tokenizer = ours(hub_folder(T5))
    fingerprint = Hasher.hash(tokenizer)
    rows = datasets.Dataset.from_dict({"text": TEXTS * 5})
    mapped = rows.map(
        lambda batch: tokenizer(batch["text"], padding="max_length", max_length=32), batched=True, num_proc=2
    )
    assert list(mapped["input_ids"]) == t5[1](TEXTS * 5, padding="max_length", max_length=32).input_ids
    tokenizer(TEXTS, text_target=TEXTS, truncation=True).word_ids()
    tokenizer.decode([5], clean_up_tokenization_spaces=True)
    assert Hasher.hash(tokenizer) == Hasher.hash(ours(hub_folder(T5))) == fingerprint
    tokenizer.add_tokens("plugh")
    assert Hasher.hash(tokenizer) != fingerprint
