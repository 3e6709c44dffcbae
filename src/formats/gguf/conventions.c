#include "formats/gguf/conventions.h"

#define WIDE_BAR "\xEF\xBD\x9C" /* U+FF5C */
#define DEEPSEEK_TOKEN(first, second) "<" WIDE_BAR first SPF_SPACE_MARK second WIDE_BAR ">"

/* A kind of token that a key names or, without the key, its spelling gives away. */
typedef struct token_kind {
  const char *key, *old_key;
  bool ends_generation;
  const char *spellings[10];
} token_kind;

static const token_kind kinds[] = {
    {SPF_GGUF_KEY("eot_token_id"), .ends_generation = true},
    {SPF_GGUF_KEY("eom_token_id"), .ends_generation = true},
    {SPF_GGUF_KEY("fim_pad_token_id"), .ends_generation = true,
     .spellings = {"<fim_pad>", "<fim-pad>", "<|fim_pad|>", "<PAD>", "[PAD]"}},
    {SPF_GGUF_KEY("fim_rep_token_id"), .ends_generation = true,
     .spellings = {"<reponame>", "<fim-repo>", "<|fim_repo|>", "<|repo_name|>", "<REPO>"}},
    {SPF_GGUF_KEY("fim_sep_token_id"), .ends_generation = true, .spellings = {"<|file_sep|>"}},
    {SPF_GGUF_KEY("fim_pre_token_id"), SPF_GGUF_KEY("prefix_token_id"),
     .spellings = {"<fim_prefix>", "<fim-prefix>", "<|fim_prefix|>", "<|code_prefix|>", "<|prefix|>", "<PRE>",
                   SPF_SPACE_MARK "<PRE>", DEEPSEEK_TOKEN("fim", "begin")}},
    {SPF_GGUF_KEY("fim_suf_token_id"), SPF_GGUF_KEY("suffix_token_id"),
     .spellings = {"<fim_suffix>", "<fim-suffix>", "<|fim_suffix|>", "<|code_suffix|>", "<|suffix|>", "<SUF>",
                   SPF_SPACE_MARK "<SUF>", DEEPSEEK_TOKEN("fim", "hole")}},
    {SPF_GGUF_KEY("fim_mid_token_id"), SPF_GGUF_KEY("middle_token_id"),
     .spellings = {"<fim_middle>", "<fim-middle>", "<|fim_middle|>", "<|code_middle|>", "<|middle|>", "<MID>",
                   SPF_SPACE_MARK "<MID>", DEEPSEEK_TOKEN("fim", "end")}}};

/* Each of these ends generation, whatever the keys say. */
static const char *const endings[] = {"</s>",
                                      "<eos>",
                                      "[EOS]",
                                      "<|endoftext|>",
                                      "<|end_of_text|>",
                                      "<|end|>",
                                      "<|im_end|>",
                                      "<|eot_id|>",
                                      "<|eom_id|>",
                                      "<end_of_turn>",
                                      "<turn|>",
                                      "<end_of_utterance>",
                                      "<EOT>",
                                      "_<EOT>",
                                      "[EOT]",
                                      "<|tool_response>",
                                      DEEPSEEK_TOKEN("end", "of" SPF_SPACE_MARK "sentence"),
                                      NULL};

static bool is_spelled(const spf_gguf_vocabulary *self, size_t id, const char *spelling) {
  return spf_text_equal(self->arrays->pieces[id], spf_text_of(spelling));
}

/* Something may come before the first, as in "_<EOT>". */
static bool is_in_brackets(spf_text piece, char first, char last) {
  return piece.size > 2 && piece.data[piece.size - 1] == last && memchr(piece.data, first, piece.size - 2);
}

static bool looks_like_marker(const spf_gguf_vocabulary *self, size_t id) {
  spf_text piece = self->arrays->pieces[id];
  return is_in_brackets(piece, '<', '>') || is_in_brackets(piece, '[', ']');
}

/* `spellings` ends in NULL. All look like markers, which spares nearly every piece the comparisons. */
static bool is_one_of(const spf_gguf_vocabulary *self, size_t id, const char *const *spellings) {
  if (!looks_like_marker(self, id)) return false;
  while (*spellings && !is_spelled(self, id, *spellings)) spellings++;
  return *spellings != NULL;
}

static spfast_id first_of(const spf_gguf_vocabulary *self, const char *const *spellings) {
  for (size_t id = 0; spellings[0] && id < self->arrays->count; id++)
    if (is_one_of(self, id, spellings)) return (spfast_id)id;
  return SPFAST_NO_ID;
}

/* Many files have such a token as user-defined or normal, where any text could spell it. Code Llama's prompts
 * rely on the model still making a normal one, since they spell its U+2581 as a space. */
static void make_control(spf_gguf_vocabulary *self, size_t id) {
  if (self->types[id] == SPFAST_TOKEN_NORMAL && !self->arrays->merges)
    self->flags[id] |= SPFAST_MADE_BY_MODEL;
  if (self->types[id] != SPFAST_TOKEN_UNKNOWN) self->types[id] = SPFAST_TOKEN_CONTROL;
}

/* A key may also name a word or a line end, which text needs. */
static void make_control_if_marker(spf_gguf_vocabulary *self, spfast_id id) {
  if (id < 0 || self->types[id] == SPFAST_TOKEN_BYTE) return;
  if (looks_like_marker(self, (size_t)id)) make_control(self, (size_t)id);
}

static spfast_status mark_kind(spf_gguf_vocabulary *self, const token_kind *kind) {
  spfast_id id = SPFAST_NO_ID;
  SPF_TRY(spf_gguf_id(self, kind->key, &id));
  if (kind->old_key) SPF_TRY(spf_gguf_id(self, kind->old_key, &id));
  if (id < 0) id = first_of(self, kind->spellings);
  make_control_if_marker(self, id);
  if (id >= 0 && kind->ends_generation) self->flags[id] |= SPFAST_ENDS_GENERATION;
  return SPFAST_OK;
}

static void mark_endings(spf_gguf_vocabulary *self) {
  /* In Gemma 4, "</s>" is only the HTML tag. */
  bool is_gemma4 = first_of(self, (const char *const[]){"<|tool_response>", NULL}) >= 0;
  for (size_t id = 0; id < self->arrays->count; id++) {
    if (!is_one_of(self, id, endings) || (is_gemma4 && is_spelled(self, id, "</s>"))) continue;
    make_control(self, id);
    self->flags[id] |= SPFAST_ENDS_GENERATION;
  }
}

/* llama.cpp's converter gives the user-defined type both to the model's own pieces and to a folder's added
 * tokens, but this score only to the second. They differ in that the text after a token is normalized by
 * itself, with a dummy prefix. A run of spaces is indentation, which must not get one. */
static void mark_added_tokens(spf_gguf_vocabulary *self) {
  const float added_score = -1000;
  const spfast_arrays *arrays = self->arrays;
  if (!arrays->add_dummy_prefix && !arrays->remove_extra_whitespace) return;
  for (size_t id = 0; id < arrays->count; id++)
    if (self->types[id] == SPFAST_TOKEN_USER_DEFINED && arrays->scores[id] == added_score &&
        !memchr(arrays->pieces[id].data, ' ', arrays->pieces[id].size))
      self->flags[id] |= SPFAST_ADDED_TOKEN;
}

static bool names_phi3(spf_text name) {
  enum { LOWER_CASE_BIT = 'a' - 'A' };
  for (size_t at = 0; at + strlen("phi3") <= name.size; at++) {
    const char *word = name.data + at;
    spf_text rest = spf_text_slice(name, at + strlen("phi"), name.size);
    if ((word[0] | LOWER_CASE_BIT) == 'p' && (word[1] | LOWER_CASE_BIT) == 'h' &&
        (word[2] | LOWER_CASE_BIT) == 'i' &&
        (rest.data[0] == '3' || spf_text_starts_with(rest, SPF_LITERAL("-3"))))
      return true;
  }
  return false;
}

/* No key holds the `lstrip` and `rstrip` of a folder's tokens. */
static spfast_status mark_stripping_tokens(spf_gguf_vocabulary *self) {
  spf_text name = {0}, architecture = {0};
  SPF_TRY(spf_gguf_text(&self->keys, "general.name", &name));
  SPF_TRY(spf_gguf_text(&self->keys, "general.architecture", &architecture));
  if (spf_text_equal(architecture, SPF_LITERAL("nomic-bert-moe")) ||
      spf_text_equal(architecture, SPF_LITERAL("jina-bert-v3"))) {
    spfast_id mask = first_of(self, (const char *const[]){"<mask>", NULL});
    if (mask >= 0) self->flags[mask] |= SPFAST_STRIPS_LEFT;
  } else if (names_phi3(name)) {
    for (size_t id = 0; id < self->arrays->count; id++) {
      int32_t type = self->types[id];
      bool is_token =
          type == SPFAST_TOKEN_CONTROL || type == SPFAST_TOKEN_USER_DEFINED || type == SPFAST_TOKEN_UNKNOWN;
      if (is_token && !is_one_of(self, id, (const char *const[]){"<unk>", "<s>", "<|endoftext|>", NULL}))
        self->flags[id] |= SPFAST_STRIPS_RIGHT;
    }
  }
  return SPFAST_OK;
}

spfast_status spf_apply_gguf_conventions(spf_gguf_vocabulary *self) {
  for (size_t i = 0; i < SPF_COUNT(kinds); i++) SPF_TRY(mark_kind(self, &kinds[i]));
  const spfast_id *roles = self->spec->roles;
  const spfast_id named[] = {self->arrays->bos_id, self->arrays->eos_id, self->arrays->pad_id,
                             roles[SPFAST_ROLE_SEP], roles[SPFAST_ROLE_MASK]};
  for (size_t i = 0; i < SPF_COUNT(named); i++) make_control_if_marker(self, named[i]);
  mark_endings(self);
  mark_added_tokens(self);
  return mark_stripping_tokens(self);
}
