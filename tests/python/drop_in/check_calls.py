"""Encoding, alignment and decoding give what the original tokenizer gives."""

import itertools
import pickle

import pytest
import sentencepiece
import transformers
from comparing import CHAT, TEMPLATE, TEXTS, agree, facts, load_both, ours, plain, shared, stand_in

QUESTIONS = ["Who jumps?", "Where does the fox run?"]
CONTEXTS = [TEXTS[1] * 3, "It runs home. The café is naïve, and closed on Sundays."]
WORDS = [["Hello", "wonderful", "world", "!"], ["Tokenizers", "split"]]
NO_TOKENS = [["▁the", "▁qqzz", "▁a"], ["▁qqzz", "s"], ["▁a", "qq▁▁zz▁the", "▁"], ["</s>", "▁qqzz"]]


@pytest.fixture(params=["llama2", "t5-small"])
def pair(request, data, hub_folder):
    if request.param == "t5-small":
        return shared(hub_folder("google-t5/t5-small"))
    both = shared(data / "folders/llama2")
    for tokenizer in both:
        tokenizer.pad_token = tokenizer.eos_token
    return both


def test_it_is_a_fast_tokenizer_with_the_same_settings(pair):
    assert isinstance(pair[0], transformers.PreTrainedTokenizerFast)
    agree(pair, facts)
    agree(pair, lambda t: (t.is_fast, t.get_vocab(), t.get_added_vocab(), t.all_special_tokens))
    agree(pair, lambda t: t.convert_tokens_to_ids(["▁the", "no such token", "</s>"]))
    agree(pair, lambda t: [t.convert_ids_to_tokens([2, 1, 500, 10**6], skips) for skips in (False, True)])
    agree(pair, lambda t: t.backend_tokenizer.encode(TEXTS[1]).ids)


def test_the_usual_arguments(pair):
    inputs = [(TEXTS[1],), (TEXTS[1], TEXTS[0]), (TEXTS[0], ""), ("",), (TEXTS,), (TEXTS, TEXTS[::-1])]
    inputs.append((list(zip(TEXTS, TEXTS[::-1])),))
    everything = ("token_type_ids", "special_tokens_mask", "offsets_mapping", "length")
    choices = [
        {},
        {"add_special_tokens": False, "return_attention_mask": False},
        {"max_length": 9},
        {"padding": True, "pad_to_multiple_of": 8, "return_tensors": "np"},
        {"padding": "max_length", "max_length": 12, "truncation": True, "return_tensors": "pt"},
        {"padding": "longest", "padding_side": "left", "truncation": True},
        {"padding": True, "padding_side": "right", **{f"return_{name}": True for name in everything}},
    ]
    for texts, options in itertools.product(inputs, choices):
        agree(pair, lambda t: t(*texts, **options))  # noqa: B023
    agree(pair, lambda t: t.encode(TEXTS[1], TEXTS[0], truncation=True, max_length=9, return_tensors="pt"))
    agree(pair, lambda t: [t.tokenize(TEXTS[1]), t.tokenize("a", "b", add_special_tokens=True)])
    agree(pair, lambda t: t(TEXTS, text_target=TEXTS[::-1], padding=True))


def test_text_is_cut_as_sentencepiece_cuts_it(data):
    text = "  two spaces,\ta tab and </s>"
    reference = sentencepiece.SentencePieceProcessor(str(data / "folders/llama2/tokenizer.model"))
    tokenizer, _ = shared(data / "folders/llama2")
    assert tokenizer(text, split_special_tokens=True).input_ids == reference.encode(text, add_bos=True)


def alignment(batch, row):
    tokens, places = range(len(batch.tokens(row))), range(70)
    found = [batch.tokens(row), batch.word_ids(row), batch.sequence_ids(row), batch[row].offsets]
    for look_up in (batch.token_to_chars, batch.token_to_word, batch.token_to_sequence):
        found.append([look_up(row, token) for token in tokens])
    for sequence in range(batch.n_sequences):
        for look_up in (batch.char_to_token, batch.char_to_word, batch.word_to_tokens):
            found.append([look_up(row, place, sequence) for place in places])
        found.append([batch[row].word_to_chars(word, sequence) for word in places])
    return found


def alignments(batch):
    return [batch, [alignment(batch, row) for row in range(len(batch.encodings))]]


def test_alignment(pair):
    agree(pair, lambda t: alignments(t([*TEXTS, "a 🦙 b"], padding=True)))
    agree(pair, lambda t: alignments(t(QUESTIONS[1], CONTEXTS[1])))
    agree(pair, lambda t: alignments(t(WORDS, is_split_into_words=True, padding=True)))
    agree(pair, lambda t: alignments(t(*WORDS, is_split_into_words=True)))
    agree(pair, lambda t: pickle.loads(pickle.dumps(t(QUESTIONS, CONTEXTS))).word_ids(1))


@pytest.mark.parametrize("tensors", [None, "pt"])
def test_question_answering_windows(pair, tensors):
    windows = {"truncation": "only_second", "max_length": 32, "stride": 8, "return_overflowing_tokens": True}
    options = {**windows, "padding": "max_length", "return_offsets_mapping": True, "return_tensors": tensors}
    _, rows = agree(pair, lambda t: alignments(t(QUESTIONS, CONTEXTS, **options)))
    assert len(rows) > 4


def test_decoding(pair):
    ids = pair[1]([*TEXTS, "a 🦙 , b</s>c <unk> d"], padding=True, return_tensors="pt").input_ids
    for skips, cleans in itertools.product((False, True), (None, False, True)):
        options = {"skip_special_tokens": skips, "clean_up_tokenization_spaces": cleans}
        agree(pair, lambda t: [t.batch_decode(ids, **options), t.decode(ids[-1].numpy(), **options)])  # noqa: B023
    agree(pair, lambda t: [t.decode(500), t.decode([]), t.decode([500, len(t) + 5, 600])])
    agree(pair, lambda t: t.convert_tokens_to_string(t.tokenize(TEXTS[1], add_special_tokens=True)))
    agree(pair, lambda t: list(map(t.convert_tokens_to_string, NO_TOKENS)))


@pytest.mark.parametrize("options", [{}, {"legacy": True}, {"add_prefix_space": False}])
def test_chat_templates(data, options):
    both = load_both(data / "folders/mistral", pad_token="<unk>", **options)
    agree(both, lambda t: t.apply_chat_template(CHAT, tokenize=False))
    agree(both, lambda t: t.apply_chat_template([CHAT, CHAT[:1]], padding=True, return_tensors="pt"))
    marked = agree(
        both, lambda t: t.apply_chat_template(CHAT, chat_template=TEMPLATE, return_assistant_tokens_mask=True)
    )
    assert 0 < sum(marked["assistant_masks"]) < 8
    hostile = [{"role": "user", "content": "Stop</s> here"}]
    safe = agree(both, lambda t: t.apply_chat_template(hostile, sanitize_control_tokens=True))
    assert both[0].eos_token_id not in safe["input_ids"]


def test_marian_has_two_models(data):
    both = load_both(data / "folders/marian_fr_en")
    agree(both, facts)
    batch = agree(both, lambda t: t(["Où est le chat ?", "Bonjour"], text_target=TEXTS[:2], padding=True))
    assert batch["labels"] != plain(both[0](TEXTS[:2], padding=True).input_ids)
    for skips in (False, True):
        agree(both, lambda t: t.batch_decode(batch["labels"], skip_special_tokens=skips))  # noqa: B023
    agree(both, lambda t: list(map(t.convert_tokens_to_string, NO_TOKENS)))


@pytest.mark.parametrize(
    ("class_name", "languages"),
    [
        ("MBart", ["ro_RO", "ja_XX"]),
        ("MBart50", ["fr_XX", "de_DE"]),
        ("Nllb", ["fra_Latn", "deu_Latn"]),
        ("SeamlessM4T", ["fra", "eng"]),
        ("M2M100", ["fr", "de"]),
    ],
)
def test_languages(tmp_path, class_name, languages):
    listed = {"extra_special_tokens": list(languages)} if class_name == "Nllb" else {}
    both = load_both(stand_in(tmp_path, class_name), src_lang=languages[0], tgt_lang=languages[1], **listed)

    def frames(tokenizer, **options):
        """Only what is round the text, since the model is not one of this class."""
        batch = tokenizer("", text_target="", **options)
        return [tokenizer.convert_ids_to_tokens(batch[key]) for key in ("input_ids", "labels")]

    first = agree(both, frames)
    agree(both, lambda t: [frames(t, src_lang=languages[1], tgt_lang=languages[0]), frames(t)])
    for tokenizer in both:
        tokenizer.tgt_lang, tokenizer.src_lang = languages
    second = agree(both, frames)
    assert first != second
    both[0].save_pretrained(tmp_path / "saved")
    assert frames(ours(tmp_path / "saved")) == second
    if hasattr(both[1], "lang_code_to_id"):
        agree(both, lambda t: t.lang_code_to_id)
    both[0].src_lang = "xx_YY"
    with pytest.raises(ValueError, match='no language "xx_YY"'):
        both[0]("a")
