"""The folders on which each family is tested: its class and a config, round a model that stands in for the
published one. After a change here, run `make expected`."""

import json
import random
import shutil
from dataclasses import dataclass, field

from conftest import FIXTURES
from hard_inputs import FRAGMENTS


@dataclass
class Layout:
    """The documented rules of a family whose class is not in transformers."""

    tokens: dict  # the id of each token that is found in text
    single: list  # ids, with "A" and "B" for the texts
    pair: list


@dataclass
class StandIn:
    family: str
    class_name: str  # without "Tokenizer"
    files: dict  # the name of each file in the folder, and the file to copy there
    config: dict = field(default_factory=dict)
    environment: str = "slow"  # in tests/requirements; its transformers has the class
    layout: Layout | None = None  # takes the place of transformers

    def __str__(self):
        model = next(iter(self.files.values()))
        return "-".join((self.family, model.split("/")[-1].removesuffix(".model"), *self.config))

    @property
    def config_json(self):
        return json.dumps({"tokenizer_class": f"{self.class_name}Tokenizer", **self.config})

    @property
    def has_target_side(self):
        return "tgt_lang" in self.config or "target.spm" in self.files

    def write(self, folder, origin=FIXTURES):
        folder.mkdir()
        for name, source in self.files.items():
            shutil.copyfile(origin / source, folder / name)
        (folder / "tokenizer_config.json").write_text(self.config_json)
        return folder


def listed(first_id, *tokens):
    """An added_tokens_decoder. Each token is its text, then the flags that are set."""
    flags = dict.fromkeys(("lstrip", "rstrip", "single_word", "normalized", "special"), False)
    return {
        str(first_id + i): {**flags, "content": content, **dict.fromkeys(set_flags, True)}
        for i, (content, *set_flags) in enumerate(tokens)
    }


BPE, UNIGRAM, T5 = "bpe_bytes.model", "unigram_folded.model", "unigram_nfkc.model"
# expected_ids.py makes these, the first two from UNIGRAM.
EXTENDED, VOCABULARY, ENTITIES = "expected/extended.model", "expected/vocab.json", "expected/entities.json"
LLAMA, SPIECE, FAIRSEQ = "tokenizer.model", "spiece.model", "sentencepiece.bpe.model"
WITH_VOCABULARY = {FAIRSEQ: UNIGRAM, "vocab.json": VOCABULARY}

CHAT = listed(900, ("<|user|>", "special", "rstrip"), ("<|end|>", "special"), ("plugh", "normalized"))
GAP = listed(905, ("<gap>", "lstrip"), ("<x>", "special"))
PLUGH = listed(600, ("plugh", "normalized"))
SEAMLESS_CODES = {"additional_special_tokens": ["__eng__", "__fra__", "__deu__"]}

# fmt: off
# Nine tokens follow the 900 pieces of BPE. The fourth and fifth, "sop" and "eop", are never found in text.
CHATGLM3 = Layout(
    tokens={"<unk>": 0, "</s>": 2, "[MASK]": 900, "[gMASK]": 901, "[sMASK]": 902,
            "<|system|>": 905, "<|user|>": 906, "<|assistant|>": 907, "<|observation|>": 908},
    single=[901, 903, "A"],
    pair=[901, 903, "A", "B", 2],
)
# A listed token renames piece 4 of bpe_user.model.
INTERNLM2 = Layout(
    tokens={"<unk>": 0, "<s>": 1, "</s>": 2, "<|im_end|>": 4}, single=[1, "A"], pair=[1, "A", "B"]
)

STAND_INS = [
    StandIn("llama", "Llama", {LLAMA: BPE}, {"add_eos_token": True, "pad_token": "<pad>"}),
    StandIn("llama", "Llama", {LLAMA: BPE}, {"legacy": False}),
    StandIn("llama", "Llama", {LLAMA: BPE},
            {"legacy": False, "add_prefix_space": False, "add_bos_token": False}),
    StandIn("llama", "Llama", {LLAMA: BPE},
            {"legacy": False, "added_tokens_decoder": CHAT, "eos_token": "<|end|>"}),
    StandIn("llama", "Llama", {LLAMA: BPE}, {"added_tokens_decoder": GAP}),
    StandIn("code-llama", "CodeLlama", {LLAMA: BPE}),
    StandIn("gemma", "Gemma", {LLAMA: BPE}),
    StandIn("t5", "T5", {SPIECE: T5}, {"extra_ids": 7}),
    StandIn("t5", "T5", {SPIECE: T5}, {"extra_ids": 7, "additional_special_tokens": ["<new>"]}),
    StandIn("t5", "T5", {SPIECE: T5}, {"extra_ids": 3, "legacy": False}),
    StandIn("t5", "T5", {SPIECE: T5}, {"extra_ids": 0, "legacy": False, "add_prefix_space": False}),
    StandIn("udop", "Udop", {SPIECE: T5}, {"additional_special_tokens": ["<loc_0>"]}),
    StandIn("albert", "Albert", {SPIECE: T5}, {"added_tokens_decoder": PLUGH}),
    StandIn("albert", "Albert", {SPIECE: EXTENDED}),
    StandIn("xlnet", "XLNet", {SPIECE: T5},
            {"remove_space": False, "do_lower_case": True, "keep_accents": True}),
    StandIn("xlnet", "XLNet", {SPIECE: EXTENDED}),
    StandIn("xlm-roberta", "XLMRoberta", {FAIRSEQ: UNIGRAM}),
    StandIn("xlm-roberta", "LayoutXLM", {FAIRSEQ: UNIGRAM}, {"pad_token_label": -100}),
    StandIn("mluke", "MLuke", {FAIRSEQ: UNIGRAM, "entity_vocab.json": ENTITIES},
            {"entity_unk_token": "[UNK]"}),
    StandIn("camembert", "Camembert", {FAIRSEQ: UNIGRAM}),
    StandIn("barthez", "Barthez", {FAIRSEQ: UNIGRAM}),
    StandIn("mbart", "MBart", {FAIRSEQ: UNIGRAM}, {"tgt_lang": "ro_RO"}),
    StandIn("mbart-50", "MBart50", {FAIRSEQ: UNIGRAM}, {"src_lang": "sl_SI", "tgt_lang": "ja_XX"}),
    StandIn("nllb", "Nllb", {FAIRSEQ: UNIGRAM}, {"tgt_lang": "zul_Latn"}),
    StandIn("nllb", "Nllb", {FAIRSEQ: UNIGRAM}, {"legacy_behaviour": True, "src_lang": "fra_Latn"}),
    StandIn("seamless-m4t", "SeamlessM4T", {FAIRSEQ: UNIGRAM}, {**SEAMLESS_CODES, "tgt_lang": "deu"}),
    StandIn("pegasus", "Pegasus", {SPIECE: T5}),
    StandIn("big-bird", "BigBird", {SPIECE: UNIGRAM}),
    StandIn("reformer", "Reformer", {SPIECE: UNIGRAM}),
    StandIn("rembert", "RemBert", {"sentencepiece.model": T5}, {"do_lower_case": True}),
    StandIn("fnet", "FNet", {SPIECE: T5}),
    StandIn("deberta-v2", "DebertaV2", {"spm.model": T5}, {"split_by_punct": True, "do_lower_case": True}),
    StandIn("xglm", "XGLM", {FAIRSEQ: UNIGRAM}),
    StandIn("bert-generation", "BertGeneration", {SPIECE: UNIGRAM}),
    StandIn("siglip", "Siglip", {SPIECE: EXTENDED}),
    StandIn("plbart", "PLBart", {FAIRSEQ: UNIGRAM}),
    StandIn("plbart", "PLBart", {FAIRSEQ: UNIGRAM},
            {"language_codes": "multi", "src_lang": "go", "tgt_lang": "python"}),
    StandIn("gpt-sw3", "GPTSw3", {SPIECE: BPE}),
    StandIn("marian", "Marian",
            {"source.spm": UNIGRAM, "target.spm": "bpe_unused.model", "vocab.json": VOCABULARY}),
    StandIn("m2m-100", "M2M100", WITH_VOCABULARY, {"tgt_lang": "zu"}),
    StandIn("m2m-100", "M2M100", WITH_VOCABULARY,
            {"language_codes": "wmt21", "additional_special_tokens": ["__en__"]}),
    StandIn("speech2text", "Speech2Text", WITH_VOCABULARY, {"do_lower_case": True}),
    StandIn("speech2text", "Speech2Text", {**WITH_VOCABULARY, FAIRSEQ: EXTENDED}, {"lang_codes": "mustc"}),
    StandIn("speecht5", "SpeechT5", {"spm_char.model": "char.model"}),
    StandIn("chatglm3", "ChatGLM", {LLAMA: BPE}, layout=CHATGLM3),
    StandIn("internlm2", "InternLM2", {LLAMA: "bpe_user.model"},
            {"added_tokens_decoder": listed(4, ("<|im_end|>", "special"))}, layout=INTERNLM2),
]

# These take their files from the real models, so no ids are committed for them.
ON_REAL_MODELS = [
    StandIn("llama", "Llama", {LLAMA: "yi.model"}, {"legacy": False}),
    StandIn("gemma", "Gemma", {LLAMA: "keras_gemma.model"}),
    StandIn("albert", "Albert", {SPIECE: "albert.model"}),
    StandIn("xlnet", "XLNet", {SPIECE: "xlnet.model"}),
    StandIn("pegasus", "Pegasus", {SPIECE: "pegasus.model"},
            {"offset": 0, "mask_token_sent": None, "mask_token": "[MASK]"}),
    StandIn("big-bird", "BigBird", {SPIECE: "bigbird.model"}),
    StandIn("deberta-v2", "DebertaV2", {"spm.model": "deberta_v3.model"}),
    StandIn("siglip", "Siglip", {SPIECE: "t5.model"}),
]

# Between them they meet every step that a family can have.
WORDS = [
    "Hello", "hello world", "the text", " ", " ", " ", "``Hi''", "'''", "2010,", "a 1,000, b5,", "x.y",
    "Élan", "ℌ", "PLUGH", "<PRE>", "<UNK>", ">>fra<<", ">>", "<<", "\x1c", "\u00ad", "\u2009",
    "हिन्दी", "ж", "Ж", "«", "ʘ", "sop",
]
# fmt: on


def texts_with(tokens, count, ends=7):
    """The words, the first and last `ends` tokens in several places, and `count` mixtures."""
    rng = random.Random(0)
    tokens = sorted(tokens, key=tokens.get)
    tokens = list(dict.fromkeys(tokens[:ends] + tokens[-ends:]))

    def part():
        return rng.choice(rng.choice((tokens, WORDS, WORDS, FRAGMENTS)))

    mixed = ("".join(part() for _ in range(rng.choice((1, 2, 3, 4, 6, 12)))) for _ in range(count))
    framed = (frame.format(token) for token in tokens for frame in ("{}Hi", " {}", "Hi {} Hi", "Hi{}\nHi"))
    return list(dict.fromkeys(["", *WORDS, *framed, *mixed]))
