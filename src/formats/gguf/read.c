#include "formats/gguf/read.h"

#include "formats/gguf/conventions.h"

#define CHAT_TEMPLATE_KEY "tokenizer.chat_template"

/* A value of "tokenizer.ggml.model", with what llama.cpp assumes where the other keys are absent. */
typedef struct model_kind {
  const char *name;
  spfast_arrays defaults;
  bool has_merges;
} model_kind;

static const model_kind model_kinds[] = {{"llama",
                                          {.algorithm = SPFAST_BPE,
                                           .unk_id = 0,
                                           .bos_id = 1,
                                           .eos_id = 2,
                                           .pad_id = SPFAST_NO_ID,
                                           .add_bos = true,
                                           .add_dummy_prefix = true}},
                                         {"t5",
                                          {.algorithm = SPFAST_UNIGRAM,
                                           .unk_id = 2,
                                           .bos_id = SPFAST_NO_ID,
                                           .eos_id = 1,
                                           .pad_id = 0,
                                           .add_eos = true}},
                                         {"gemma4",
                                          {.algorithm = SPFAST_BPE,
                                           .unk_id = SPFAST_NO_ID,
                                           .bos_id = SPFAST_NO_ID,
                                           .eos_id = SPFAST_NO_ID,
                                           .pad_id = SPFAST_NO_ID,
                                           .add_bos = true},
                                          .has_merges = true}};

static spfast_status refuse_kind(spf_text name, spfast_error *error) {
  static const struct {
    const char *name, *kind;
  } others[] = {{"gpt2", "byte-level BPE"}, {"bert", "WordPiece"}, {"rwkv", "RWKV's greedy byte matching"}};
  const char *kind = "of another kind";
  for (size_t i = 0; i < SPF_COUNT(others); i++)
    if (spf_text_equal(name, spf_text_of(others[i].name))) kind = others[i].kind;
  return spf_fail(error, SPFAST_ERROR_UNSUPPORTED,
                  "the GGUF file's vocabulary is %s, which is %s; spfast runs only the SentencePiece kinds, "
                  "\"llama\", \"t5\" and \"gemma4\", so use llama.cpp or tokenizers for this one",
                  spf_quote(name).text, kind);
}

static spfast_status read_kind(const spf_gguf_keys *keys, const model_kind **kind) {
  spf_text name = SPF_LITERAL("none");
  SPF_TRY(spf_gguf_text(keys, SPF_GGUF_KEY("model"), &name));
  if (spf_text_equal(name, SPF_LITERAL("none")) || spf_text_equal(name, SPF_LITERAL("no_vocab")))
    return spf_fail(keys->error, SPFAST_ERROR_INVALID,
                    "the GGUF file has no vocabulary; pass the language model itself, not an adapter or a "
                    "projector, and of a split model the first part");
  for (size_t i = 0; i < SPF_COUNT(model_kinds); i++) {
    *kind = &model_kinds[i];
    if (spf_text_equal(name, spf_text_of(model_kinds[i].name))) return SPFAST_OK;
  }
  return refuse_kind(name, keys->error);
}

static spfast_status read_list(const spf_gguf_keys *keys, const char *key, const spf_text **texts,
                               size_t *count) {
  SPF_TRY(spf_gguf_texts(keys, key, texts, count));
  if (*texts) return SPFAST_OK;
  return spf_fail(keys->error, SPFAST_ERROR_INVALID,
                  "the GGUF file lacks the key \"%s\"; convert the model again", key);
}

static void warn_of_absent_key(const spf_gguf_vocabulary *self, const char *key) {
  spf_messages_add(&self->spec->warnings,
                   "the GGUF file lacks the key \"%s\", so ids may not be the model's own", key);
}

static spfast_status read_pieces(spf_gguf_vocabulary *self, const model_kind *kind) {
  const spf_gguf_keys *keys = &self->keys;
  spfast_arrays *arrays = self->arrays;
  SPF_TRY(read_list(keys, SPF_GGUF_KEY("tokens"), &arrays->pieces, &arrays->count));
  if (kind->has_merges)
    SPF_TRY(read_list(keys, SPF_GGUF_KEY("merges"), &arrays->merges, &arrays->merge_count));
  float *scores = spf_arena_allocate(keys->arena, arrays->count, sizeof *scores);
  self->types = spf_arena_allocate(keys->arena, arrays->count, sizeof *self->types);
  self->flags = spf_arena_allocate(keys->arena, arrays->count, sizeof *self->flags);
  if (!scores || !self->types || !self->flags) return spf_out_of_memory(keys->error);
  arrays->scores = scores;
  arrays->types = self->types;
  arrays->flags = self->flags;
  bool has_scores, has_types;
  SPF_TRY(spf_gguf_floats(keys, SPF_GGUF_KEY("scores"), scores, arrays->count, &has_scores));
  SPF_TRY(spf_gguf_integers(keys, SPF_GGUF_KEY("token_type"), self->types, arrays->count, &has_types));
  if (!has_scores && !kind->has_merges) warn_of_absent_key(self, SPF_GGUF_KEY("scores"));
  if (!has_types) warn_of_absent_key(self, SPF_GGUF_KEY("token_type"));
  for (size_t id = 0; id < arrays->count; id++)
    if (self->types[id] == SPFAST_TOKEN_INVALID) self->types[id] = SPFAST_TOKEN_NORMAL;
  return SPFAST_OK;
}

/* llama.cpp's BPE finds the byte pieces by their spellings, so some files do not give them their type. */
static void type_byte_pieces(spf_gguf_vocabulary *self) {
  const spfast_arrays *arrays = self->arrays;
  size_t count = 0;
  for (size_t id = 0; id < arrays->count; id++) count += spf_byte_of_spelling(arrays->pieces[id]) >= 0;
  for (size_t id = 0; count == 256 && id < arrays->count; id++)
    if (spf_byte_of_spelling(arrays->pieces[id]) >= 0) self->types[id] = SPFAST_TOKEN_BYTE;
}

static bool has_type(const spf_gguf_vocabulary *self, spfast_token_type type) {
  for (size_t id = 0; id < self->arrays->count; id++)
    if (self->types[id] == (int32_t)type) return true;
  return false;
}

/* `id` comes with its default, which a tiny vocabulary may lack. */
static spfast_status read_role(const spf_gguf_vocabulary *self, const char *key, spfast_id *id) {
  if ((size_t)*id >= self->arrays->count) *id = SPFAST_NO_ID;
  return spf_gguf_id(self, key, id);
}

static spfast_status read_roles(const spf_gguf_vocabulary *self) {
  spfast_arrays *arrays = self->arrays;
  /* The default is the last resort: the types tell better, and with byte pieces no text is unknown. */
  if (has_type(self, SPFAST_TOKEN_UNKNOWN) || has_type(self, SPFAST_TOKEN_BYTE))
    arrays->unk_id = SPFAST_NO_ID;
  SPF_TRY(read_role(self, SPF_GGUF_KEY("unknown_token_id"), &arrays->unk_id));
  arrays->has_unk_id = arrays->unk_id != SPFAST_NO_ID;
  SPF_TRY(read_role(self, SPF_GGUF_KEY("bos_token_id"), &arrays->bos_id));
  SPF_TRY(read_role(self, SPF_GGUF_KEY("eos_token_id"), &arrays->eos_id));
  SPF_TRY(read_role(self, SPF_GGUF_KEY("padding_token_id"), &arrays->pad_id));
  SPF_TRY(read_role(self, SPF_GGUF_KEY("seperator_token_id") /* so spelled */,
                    &self->spec->roles[SPFAST_ROLE_SEP]));
  return read_role(self, SPF_GGUF_KEY("mask_token_id"), &self->spec->roles[SPFAST_ROLE_MASK]);
}

static void drop_if_absent(const spf_gguf_vocabulary *self, const char *name, spfast_id id, bool *is_added) {
  if (!*is_added || id != SPFAST_NO_ID) return;
  spf_messages_add(&self->spec->warnings, "the GGUF file has no %s token, so its template adds none", name);
  *is_added = false;
}

static spfast_status read_template(const spf_gguf_vocabulary *self, const model_kind *kind) {
  spfast_arrays *arrays = self->arrays;
  bool add_sep = false;
  /* Gemma 4 needs its BOS, though its first files said otherwise. */
  if (!kind->has_merges) SPF_TRY(spf_gguf_flag(&self->keys, SPF_GGUF_KEY("add_bos_token"), &arrays->add_bos));
  SPF_TRY(spf_gguf_flag(&self->keys, SPF_GGUF_KEY("add_eos_token"), &arrays->add_eos));
  SPF_TRY(spf_gguf_flag(&self->keys, SPF_GGUF_KEY("add_sep_token"), &add_sep));
  drop_if_absent(self, "BOS", arrays->bos_id, &arrays->add_bos);
  drop_if_absent(self, "EOS", arrays->eos_id, &arrays->add_eos);
  spfast_id bos = arrays->bos_id, eos = arrays->eos_id, sep = self->spec->roles[SPFAST_ROLE_SEP];
  if (!arrays->add_bos || !arrays->add_eos || !add_sep || sep == SPFAST_NO_ID) return SPFAST_OK;
  /* That of XLM-RoBERTa, on which rerankers are built. */
  self->spec->family.single = (spf_template){{{bos}, {SPF_SLOT_FIRST}, {eos}}, 3};
  self->spec->family.pair =
      (spf_template){{{bos}, {SPF_SLOT_FIRST}, {eos}, {sep}, {SPF_SLOT_SECOND}, {eos}}, 6};
  return SPFAST_OK;
}

static spfast_status read_normalizer(const spf_gguf_keys *keys, spfast_arrays *arrays) {
  SPF_TRY(spf_gguf_flag(keys, SPF_GGUF_KEY("add_space_prefix"), &arrays->add_dummy_prefix));
  SPF_TRY(spf_gguf_flag(keys, SPF_GGUF_KEY("remove_extra_whitespaces"), &arrays->remove_extra_whitespace));
  return spf_gguf_bytes(keys, SPF_GGUF_KEY("precompiled_charsmap"), &arrays->character_map);
}

/* The default one is under the key itself, and any other under the key, a dot and its name. */
static spfast_status read_chat_templates(const spf_gguf_keys *keys, spfast_arrays *arrays) {
  const spf_text prefix = SPF_LITERAL(CHAT_TEMPLATE_KEY ".");
  spfast_named_text *templates = spf_arena_allocate(keys->arena, keys->count, sizeof *templates);
  if (!templates) return spf_out_of_memory(keys->error);
  arrays->chat_templates = templates;
  for (size_t i = 0; i < keys->count; i++) {
    spf_text key = spf_gguf_key_name(keys, i);
    bool is_default = spf_text_equal(key, SPF_LITERAL(CHAT_TEMPLATE_KEY));
    if (!is_default && !spf_text_starts_with(key, prefix)) continue;
    spfast_named_text *template = &templates[arrays->chat_template_count];
    template->name =
        is_default ? SPF_LITERAL(SPF_DEFAULT_CHAT_TEMPLATE) : spf_text_slice(key, prefix.size, key.size);
    SPF_TRY(spf_gguf_text_at(keys, i, &template->text));
    arrays->chat_template_count++;
  }
  return SPFAST_OK;
}

spfast_status spf_read_gguf(spf_spec *spec, spf_text bytes, spf_file *file, spfast_arrays *arrays,
                            spfast_error *error) {
  spf_gguf_vocabulary self = {{bytes, file, &spec->scratch, error}, spec, arrays};
  const model_kind *kind;
  SPF_TRY(spf_gguf_read_keys(&self.keys));
  SPF_TRY(read_kind(&self.keys, &kind));
  *arrays = kind->defaults;
  spec->family.reason = SPF_LITERAL("a GGUF file says all for itself");
  SPF_TRY(read_pieces(&self, kind));
  if (arrays->algorithm == SPFAST_BPE) type_byte_pieces(&self);
  SPF_TRY(read_roles(&self));
  SPF_TRY(read_template(&self, kind));
  SPF_TRY(read_normalizer(&self.keys, arrays));
  SPF_TRY(read_chat_templates(&self.keys, arrays));
  return spf_apply_gguf_conventions(&self);
}
