#include "formats/family/families.h"

#include "formats/family/languages.h"

/* clang-format off */
#define OPTIONAL_ENDS {"bos? A eos?", "bos? A eos? bos?:1 B:1 eos?:1", .wraps_each_text = true}
#define EOS_AFTER_EACH {"A eos", "A eos B eos"}
#define EOS_LAST {"A eos", "A B eos"}
#define BERT {"cls A sep", "cls A sep B:1 sep:1"}
#define ROBERTA {"cls A sep", "cls A sep sep B sep"}
#define LANGUAGE_FIRST {"L A eos", "L A B eos", .has_language = true}
#define LANGUAGE_LAST {"A eos L", "A B eos L", .has_language = true}

#define ROBERTA_ROLES "<unk> <s> </s> <pad> </s> <s> <mask>"
#define BERT_ROLES "[UNK] [CLS] [SEP] [PAD] [SEP] [CLS] [MASK]"
#define MADE_UP_WORDS "<madeupword0> <madeupword1> <madeupword2> <madeupword3> <madeupword4> <madeupword5> <madeupword6>"
#define FAIRSEQ .model_file = "sentencepiece.bpe.model", .offset = 1, .first_tokens = "<s> <pad> </s> <unk>"
#define ALBERT_STEPS (SPF_STEP_COLLAPSE_SPACE | SPF_STEP_QUOTES | SPF_STEP_DIGIT_COMMA)
#define ALBERT_SWITCHES (SPF_STEP_COLLAPSE_SPACE | SPF_STEP_STRIP_ACCENTS | SPF_STEP_LOWER_CASE)

const spf_family spf_plain_family = {.name = "", .templates = OPTIONAL_ENDS};

static const spf_family families[] = {
  {.name = "llama", .model_file = "tokenizer.model", .roles = "<unk> <s> </s>", .templates = OPTIONAL_ENDS,
   .aliases = "mistral mixtral phi3 phimoe yi open-llama llava llava-next llava-next-video vipllava video-llava "
              "idefics idefics2 jamba jetmoe persimmon chameleon zamba zamba2 diffllama",
   .switchable_steps = SPF_STEP_MANUAL_PREFIX, .traits = SPF_ADDS_BOS | SPF_READS_PREFIX_KEY | SPF_FAST_PADS_LEFT},
  {.name = "code-llama", .model_file = "tokenizer.model", .roles = "<unk> <s> </s>", .templates = OPTIONAL_ENDS,
   .additional = SPF_SPACE_MARK "<PRE> " SPF_SPACE_MARK "<MID> " SPF_SPACE_MARK "<SUF> " SPF_SPACE_MARK "<EOT>",
   .steps = SPF_STEP_MANUAL_PREFIX, .traits = SPF_ADDS_BOS | SPF_ALWAYS_ADDITIONAL | SPF_FAST_PADS_LEFT},
  {.name = "gemma", .model_file = "tokenizer.model",
   .aliases = "gemma2 gemma3 gemma3-text gemma3n gemma3n-text recurrent-gemma diffusion-gemma shieldgemma2 t5gemma zaya",
   .roles = "<unk> <bos> <eos> <pad>", .templates = OPTIONAL_ENDS, .traits = SPF_ADDS_BOS | SPF_FAST_PADS_LEFT},
  {.name = "t5", .aliases = "mt5 umt5 longt5 switch-transformers musicgen musicgen-melody pix2struct",
   .model_file = "spiece.model", .roles = "<unk> - </s> <pad>", .templates = EOS_AFTER_EACH,
   .switchable_steps = SPF_STEP_MANUAL_PREFIX, .traits = SPF_SENTINELS | SPF_NO_SECOND_EOS | SPF_READS_PREFIX_KEY},
  {.name = "udop", .model_file = "spiece.model", .roles = "<unk> - </s> <pad> </s>", .templates = EOS_AFTER_EACH,
   .switchable_steps = SPF_STEP_MANUAL_PREFIX, .traits = SPF_NO_SECOND_EOS | SPF_READS_PREFIX_KEY},
  {.name = "albert", .aliases = "nystromformer yoso", .model_file = "spiece.model",
   .roles = "<unk> [CLS] [SEP] <pad> [SEP] [CLS] [MASK]", .templates = BERT,
   .steps = ALBERT_STEPS | SPF_STEP_STRIP_ACCENTS | SPF_STEP_LOWER_CASE, .switchable_steps = ALBERT_SWITCHES,
   .traits = SPF_TYPE_IDS | SPF_MASK_STRIPS_LEFT},
  {.name = "xlnet", .model_file = "spiece.model", .roles = "<unk> <s> </s> <pad> <sep> <cls> <mask>",
   .additional = "<eop> <eod>", .templates = {"A sep cls:2", "A sep B:1 sep:1 cls:2"},
   .steps = ALBERT_STEPS | SPF_STEP_STRIP_ACCENTS, .switchable_steps = ALBERT_SWITCHES,
   .traits = SPF_TYPE_IDS | SPF_MASK_STRIPS_LEFT | SPF_PADS_LEFT, .pad_type_id = 3},
  {.name = "xlm-roberta", FAIRSEQ, .roles = ROBERTA_ROLES,
   .aliases = "xlm-r xlm-roberta-xl xmod kosmos-2 gte jina-embeddings-v3 metaclip-2 trocr layoutxlm",
   .last_tokens = "<mask>", .templates = ROBERTA, .traits = SPF_MASK_STRIPS_LEFT},
  {.name = "mluke", FAIRSEQ, .roles = ROBERTA_ROLES, .last_tokens = "<mask>", .additional = "<ent> <ent2>",
   .templates = ROBERTA, .traits = SPF_MASK_STRIPS_LEFT | SPF_ALWAYS_ADDITIONAL},
  {.name = "camembert", .model_file = "sentencepiece.bpe.model", .roles = ROBERTA_ROLES, .offset = 4,
   .first_tokens = "<s>NOTUSED <pad> </s>NOTUSED <unk> <unk>NOTUSED", .templates = ROBERTA,
   .traits = SPF_MASK_STRIPS_LEFT | SPF_FIRST_TOKENS_WIN},
  {.name = "barthez", .model_file = "sentencepiece.bpe.model", .roles = ROBERTA_ROLES, .templates = ROBERTA,
   .traits = SPF_MASK_STRIPS_LEFT},
  {.name = "mbart", FAIRSEQ, .roles = ROBERTA_ROLES, .last_tokens = "<mask>",
   .languages = {SPF_MBART_CODES, .source = "en_XX"}, .templates = LANGUAGE_LAST, .traits = SPF_MASK_STRIPS_LEFT},
  {.name = "mbart-50", FAIRSEQ, .roles = "<unk> - </s> <pad> </s> <s> <mask>", .last_tokens = "<mask>",
   .languages = {SPF_MBART50_CODES, .source = "en_XX"}, .templates = LANGUAGE_FIRST, .traits = SPF_MASK_STRIPS_LEFT},
  {.name = "nllb", .aliases = "nllb-moe", FAIRSEQ, .roles = ROBERTA_ROLES,
   .languages = {SPF_NLLB_CODES, .source = "eng_Latn"}, .templates = LANGUAGE_FIRST,
   .variant = {"legacy_behaviour", .templates = LANGUAGE_LAST}, .traits = SPF_MASK_STRIPS_LEFT | SPF_CODES_ARE_ADDITIONAL},
  {.name = "seamless-m4t", .aliases = "seamless-m4t-v2", .model_file = "sentencepiece.bpe.model",
   .roles = "<unk> <s> </s> <pad> </s> <s>", .offset = 1, .first_tokens = "<pad> <unk> <s> </s>",
   .languages = {NULL, "__", "__", "eng", "fra"}, .templates = LANGUAGE_FIRST,
   .target_templates = {"eos L A eos", "eos L A B eos", .has_language = true}, .steps = SPF_STEP_MANUAL_PREFIX,
   .traits = SPF_READS_PREFIX_KEY},
  {.name = "pegasus", .aliases = "pegasus-x bigbird-pegasus", .model_file = "spiece.model",
   .roles = "<unk> - </s> <pad> - - <mask_2>", .offset = 103, .first_tokens = "<pad> </s>", .templates = EOS_LAST,
   .traits = SPF_RESERVED_IDS | SPF_FIRST_TOKENS_WIN},
  {.name = "big-bird", .model_file = "spiece.model", .roles = "<unk> <s> </s> <pad> [SEP] [CLS] [MASK]",
   .templates = BERT, .traits = SPF_MASK_STRIPS_LEFT},
  {.name = "reformer", .model_file = "spiece.model", .roles = "<unk> - </s>"},
  {.name = "rembert", .model_file = "sentencepiece.model", .roles = BERT_ROLES, .templates = BERT,
   .switchable_steps = SPF_STEP_LOWER_CASE, .traits = SPF_TYPE_IDS | SPF_MASK_STRIPS_LEFT},
  {.name = "fnet", .model_file = "spiece.model", .roles = "<unk> - - <pad> [SEP] [CLS] [MASK]", .templates = BERT,
   .steps = ALBERT_STEPS, .switchable_steps = ALBERT_SWITCHES, .traits = SPF_TYPE_IDS | SPF_NO_MASK | SPF_MASK_STRIPS_LEFT},
  {.name = "deberta-v2", .aliases = "deberta-v3", .model_file = "spm.model", .roles = BERT_ROLES, .templates = BERT,
   .switchable_steps = SPF_STEP_LOWER_CASE | SPF_STEP_SPLIT_PUNCTUATION, .traits = SPF_TYPE_IDS},
  {.name = "xglm", FAIRSEQ, .roles = "<unk> <s> </s> <pad> </s> <s>", .templates = {"sep A", "sep A sep sep B"},
   .last_tokens = MADE_UP_WORDS, .additional = MADE_UP_WORDS, .traits = SPF_ALWAYS_ADDITIONAL},
  {.name = "bert-generation", .model_file = "spiece.model", .roles = "<unk> <s> </s> <pad> <::::>"},
  {.name = "siglip", .model_file = "spiece.model", .roles = "<unk> - </s> </s>", .templates = EOS_AFTER_EACH,
   .steps = SPF_STEP_LOWER_CASE | SPF_STEP_DROP_PUNCTUATION | SPF_STEP_MANUAL_PREFIX,
   .switchable_steps = SPF_STEP_LOWER_CASE, .traits = SPF_NO_SECOND_EOS | SPF_ROLES_STRIP, .max_length = 64},
  {.name = "plbart", FAIRSEQ, .roles = ROBERTA_ROLES, .last_tokens = "<mask>", .languages = {"java python en_XX", "__", "__"},
   .variant = {"language_codes", "multi", .languages = {"java python en_XX javascript php ruby go", "__", "__", "en_XX"}},
   .templates = LANGUAGE_LAST, .traits = SPF_MASK_STRIPS_LEFT},
  {.name = "gpt-sw3", .model_file = "spiece.model", .roles = "<unk> <s> <|endoftext|> <pad>",
   .steps = SPF_STEP_CLEAN_NFC, .switchable_steps = SPF_STEP_LOWER_CASE},
  {.name = "marian", .model_file = "source.spm", .target_model_file = "target.spm", .roles = "<unk> - </s> <pad>",
   .languages = {NULL, ">>", "<<"}, .templates = LANGUAGE_FIRST, .target_templates = EOS_LAST,
   .steps = SPF_STEP_LANGUAGE_TAG | SPF_STEP_LOOK_UP_UNKNOWN, .traits = SPF_OWN_VOCABULARY, .max_length = 512},
  {.name = "m2m-100", .model_file = "sentencepiece.bpe.model", .roles = "<unk> <s> </s> <pad> </s>",
   .languages = {SPF_M2M100_CODES, "__", "__", "en"}, .templates = LANGUAGE_FIRST,
   .variant = {"language_codes", "wmt21", .languages = {"en ha is ja cs ru zh de", "__", "__", "en"}},
   .steps = SPF_STEP_LOOK_UP_UNKNOWN, .traits = SPF_OWN_VOCABULARY | SPF_CODES_NOT_PARSED},
  {.name = "speech2text", .aliases = "speech-to-text", .model_file = "sentencepiece.bpe.model",
   .roles = "<unk> <s> </s> <pad>", .templates = EOS_LAST,
   .variant = {"lang_codes", "mustc", LANGUAGE_FIRST, {"pt fr ru nl ro it es de", "<lang:", ">", .target = "pt"}},
   .steps = SPF_STEP_LOOK_UP_UNKNOWN, .switchable_steps = SPF_STEP_LOWER_CASE,
   .traits = SPF_OWN_VOCABULARY | SPF_CODES_ARE_ADDITIONAL | SPF_ALWAYS_ADDITIONAL | SPF_CODES_ARE_PIECES},
  {.name = "speecht5", .model_file = "spm_char.model", .roles = "<unk> <s> </s> <pad>", .templates = EOS_LAST,
   .traits = SPF_MAY_SPELL_NUMBERS},
  {.name = "chatglm3", .aliases = "chatglm chatglm2", .model_file = "tokenizer.model", .roles = "<unk> - </s> <unk>",
   .last_tokens = "[MASK] [gMASK] [sMASK] sop eop <|system|> <|user|> <|assistant|> <|observation|>",
   /* Not "sop" and "eop", which would then be found inside ordinary words. */
   .additional = "[MASK] [gMASK] [sMASK] <|system|> <|user|> <|assistant|> <|observation|>",
   .templates = {"[gMASK] sop A", "[gMASK] sop A B eos"}, .traits = SPF_PADS_LEFT | SPF_ALWAYS_ADDITIONAL},
  {.name = "internlm2", .aliases = "internlm", .model_file = "tokenizer.model", .roles = "<unk> <s> </s> </s>",
   .templates = {"bos? A eos?", "bos? A B eos?"}, .traits = SPF_ADDS_BOS},
};

const spf_unsupported spf_first_chatglm = {
  .why = "this is the first ChatGLM, which is not supported because it rewrites white space and has ids for images"};

static const spf_unsupported unsupported[] = {
  {"bartpho", "BARTpho is not supported because it takes its ids from dict.txt"},
  {"bert-japanese", "BertJapanese is not supported because it first cuts words with a Japanese dictionary"},
  {"cpm", "CPM is not supported because it first cuts words with jieba"},
  {"ergo lasr lasr-ctc lasr-encoder siglip2 tipsv2 videoprism",
   "it is supported only with the tokenizer.json that transformers saves for it", .runs_from_json = true},
};
/* clang-format on */

const spf_family *spf_family_at(size_t index) {
  return index < SPF_COUNT(families) ? &families[index] : NULL;
}

bool spf_next_word(const char **list, spf_text *word) {
  if (!*list || !**list) return false;
  *word = (spf_text){*list, strcspn(*list, " ")};
  *list += word->size;
  *list += strspn(*list, " ");
  return true;
}

bool spf_has_word(const char *list, spf_text word) {
  for (spf_text listed; spf_next_word(&list, &listed);)
    if (spf_text_equal(listed, word)) return true;
  return false;
}

spf_text spf_family_role(const spf_family *family, int role) {
  const char *roles = family->roles;
  spf_text word;
  for (int i = 0; spf_next_word(&roles, &word); i++)
    if (i == role && !spf_text_equal(word, SPF_LITERAL("-"))) return word;
  return SPF_LITERAL("");
}

/* Takes the next character that counts off a name, in lower case; -1 at the end. */
static int next_letter(spf_text *name) {
  while (name->size > 0) {
    uint8_t letter = (uint8_t)name->data[0];
    *name = spf_text_slice(*name, 1, name->size);
    if (letter != '-' && letter != '_') return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  }
  return -1;
}

static bool is_same_name(spf_text a, spf_text b) {
  for (int letter = next_letter(&a); letter == next_letter(&b); letter = next_letter(&a))
    if (letter < 0) return true;
  return false;
}

/* A class may be named in full. */
static bool has_name(const char *names, spf_text name) {
  if (spf_text_ends_with(name, SPF_LITERAL("Fast"))) name.size -= strlen("Fast");
  if (spf_text_ends_with(name, SPF_LITERAL("Tokenizer"))) name.size -= strlen("Tokenizer");
  for (spf_text word; spf_next_word(&names, &word);)
    if (is_same_name(name, word)) return true;
  return false;
}

const spf_family *spf_family_find(spf_text name) {
  for (size_t i = 0; i < SPF_COUNT(families); i++)
    if (has_name(families[i].name, name) || has_name(families[i].aliases, name)) return &families[i];
  return NULL;
}

const spf_unsupported *spf_unsupported_find(spf_text name) {
  for (size_t i = 0; i < SPF_COUNT(unsupported); i++)
    if (has_name(unsupported[i].names, name)) return &unsupported[i];
  return NULL;
}
