#include "formats/arrays/arrays.h"

#include "base/limits.h"
#include "formats/family/options.h"
#include "formats/gguf/merges.h"
#include "spec/characters.h"

enum {
  MATCHING_FLAGS = SPFAST_ADDED_TOKEN | SPFAST_STRIPS_LEFT | SPFAST_STRIPS_RIGHT | SPFAST_SINGLE_WORD,
  ALL_FLAGS = MATCHING_FLAGS | SPFAST_NOT_IN_TEXT | SPFAST_ENDS_GENERATION | SPFAST_MADE_BY_MODEL
};

typedef struct reader {
  spf_spec *spec;
  const spfast_arrays *arrays;
  spfast_error *error;
  spfast_id unknown_id; /* of the model's unknown piece, which need not have that role */
  spf_index spellings;  /* of the entries; made when it is first needed */
} reader;

static uint8_t flags_at(const spfast_arrays *arrays, size_t id) {
  return arrays->flags ? arrays->flags[id] : 0;
}

static uint8_t flags_allowed_for(int32_t type) {
  if (type == SPFAST_TOKEN_BYTE) return SPFAST_ENDS_GENERATION;
  return type == SPFAST_TOKEN_CONTROL ? ALL_FLAGS : ALL_FLAGS & ~SPFAST_MADE_BY_MODEL;
}

static spfast_status check_entries(const reader *self) {
  const spfast_arrays *arrays = self->arrays;
  if (arrays->count > SPF_MAX_IDS)
    return spf_fail(self->error, SPFAST_ERROR_LIMIT, "%zu pieces are over the limit of %zu", arrays->count,
                    SPF_MAX_IDS);
  for (size_t id = 0; id < arrays->count; id++) {
    if (arrays->pieces[id].size == 0) continue;
    if (!arrays->pieces[id].data)
      return spf_fail(self->error, SPFAST_ERROR_ARGUMENT, "piece %zu has a size but no data", id);
    if (flags_at(arrays, id) & ~flags_allowed_for(arrays->types[id]))
      return spf_fail(self->error, SPFAST_ERROR_ARGUMENT,
                      "piece %zu has flags that are unknown or not for its type", id);
    self->spec->byte_fallback |= arrays->types[id] == SPFAST_TOKEN_BYTE;
  }
  return SPFAST_OK;
}

static spfast_status check_role(const reader *self, const char *name, spfast_id id) {
  if (id == SPFAST_NO_ID || (size_t)id < self->arrays->count) return SPFAST_OK;
  return spf_fail(self->error, SPFAST_ERROR_INVALID,
                  "%s is %d, but there are %zu pieces; use SPFAST_NO_ID for none", name, id,
                  self->arrays->count);
}

/* ---- The unknown piece ---- */

/* Phi-3 gives the unknown type to its padding, and the control type to "<unk>". */
static spfast_id guess_unknown_id(const spfast_arrays *arrays) {
  spfast_id first = SPFAST_NO_ID, usual = SPFAST_NO_ID;
  size_t count = 0;
  for (size_t id = 0; id < arrays->count; id++) {
    int32_t type = arrays->types[id];
    if (arrays->pieces[id].size == 0 || !spf_is_reserved(type)) continue;
    if (spf_text_equal(arrays->pieces[id], SPF_LITERAL("<unk>"))) usual = (spfast_id)id;
    if (type != SPFAST_TOKEN_UNKNOWN) continue;
    if (count == 0) first = (spfast_id)id;
    count++;
  }
  return count > 1 && usual != SPFAST_NO_ID ? usual : first;
}

/* A config may give the unknown role to EOS or to a word. With byte pieces no text is unknown, so that piece
 * can stay what it is. */
static spfast_id choose_unknown_id(const reader *self) {
  const spfast_arrays *arrays = self->arrays;
  spfast_id named = arrays->has_unk_id ? arrays->unk_id : SPFAST_NO_ID;
  if (named == SPFAST_NO_ID || arrays->pieces[named].size == 0) return guess_unknown_id(arrays);
  int32_t type = arrays->types[named];
  bool is_spare = type == SPFAST_TOKEN_CONTROL && named != arrays->bos_id && named != arrays->eos_id;
  return type == SPFAST_TOKEN_UNKNOWN || is_spare || !self->spec->byte_fallback ? named
                                                                                : guess_unknown_id(arrays);
}

/* ---- Pieces and tokens ---- */

static spf_text spelling_key(const void *arrays, int32_t id) {
  return ((const spfast_arrays *)arrays)->pieces[id];
}

static spfast_status is_listed(reader *self, spf_text text, bool *result) {
  const spfast_arrays *arrays = self->arrays;
  if (!self->spellings.slots) {
    if (!spf_index_init(&self->spellings, &self->spec->scratch, arrays->count))
      return spf_out_of_memory(self->error);
    for (size_t id = 0; id < arrays->count; id++)
      spf_index_enter(&self->spellings, spelling_key, arrays, arrays->pieces[id], (int32_t)id);
  }
  *result = spf_index_enter(&self->spellings, spelling_key, arrays, text, -1) >= 0;
  return SPFAST_OK;
}

/* llama.cpp finds user-defined pieces in the raw text, so its converter spells their U+2581 as a space. That
 * is how Gemma keeps its indentation. Where the marks would spell another entry, this one is a token instead.
 */
static spfast_status restore_space_marks(reader *self, spf_text *text, uint8_t *flags) {
  if (self->arrays->unescaped_whitespace || self->arrays->literal_spaces) return SPFAST_OK;
  if (text->size > SPF_MAX_PIECE_SIZE || !memchr(text->data, ' ', text->size)) return SPFAST_OK;
  spf_text marked = spf_with_space_marks(&self->spec->scratch, *text);
  if (!marked.data) return spf_out_of_memory(self->error);
  bool is_taken;
  SPF_TRY(is_listed(self, marked, &is_taken));
  if (is_taken)
    *flags |= SPFAST_ADDED_TOKEN;
  else
    *text = marked;
  return SPFAST_OK;
}

static spf_token token_of(spf_text text, spfast_id id, int32_t type, uint8_t flags) {
  bool is_special = spf_is_reserved(type);
  spf_token_match match = is_special ? SPF_MATCH_WHEN_PARSED : SPF_MATCH_ALWAYS;
  return (spf_token){text,
                     id,
                     flags & SPFAST_NOT_IN_TEXT ? SPF_MATCH_NEVER : match,
                     .special = is_special,
                     .lstrip = flags & SPFAST_STRIPS_LEFT,
                     .rstrip = flags & SPFAST_STRIPS_RIGHT,
                     .single_word = flags & SPFAST_SINGLE_WORD};
}

static spfast_status add_entry(reader *self, spfast_id id) {
  spf_text text = self->arrays->pieces[id];
  int32_t type = self->arrays->types[id];
  uint8_t flags = flags_at(self->arrays, (size_t)id) & ~SPFAST_ENDS_GENERATION;
  if (type == SPFAST_TOKEN_UNKNOWN) type = SPFAST_TOKEN_CONTROL;
  if (id == self->unknown_id) type = SPFAST_TOKEN_UNKNOWN;
  if (type == SPFAST_TOKEN_USER_DEFINED && flags == 0) SPF_TRY(restore_space_marks(self, &text, &flags));
  if (flags) SPF_TRY(spf_spec_add_token(self->spec, token_of(text, id, type, flags), self->error));
  /* The model must not make the piece behind a token by merging, nor find one that is not in text. */
  if (flags && !spf_is_reserved(type))
    type = flags & SPFAST_NOT_IN_TEXT ? SPFAST_TOKEN_CONTROL : SPFAST_TOKEN_USER_DEFINED;
  if (type == SPFAST_TOKEN_CONTROL && (flags & SPFAST_MADE_BY_MODEL)) type = SPFAST_TOKEN_NORMAL;
  return spf_spec_add_piece(self->spec, text, self->arrays->scores[id], type, self->error);
}

/* An empty entry is a gap in the numbering, so the pieces after it need their ids spelled out. */
static spfast_status add_entries(reader *self) {
  spf_spec *spec = self->spec;
  const spfast_arrays *arrays = self->arrays;
  for (size_t id = 0; id < arrays->count; id++)
    if (arrays->pieces[id].size > 0) SPF_TRY(add_entry(self, (spfast_id)id));
  if ((size_t)spf_piece_count(spec) == arrays->count) return SPFAST_OK;
  spec->piece_ids = spf_arena_allocate(&spec->arena, arrays->count, sizeof *spec->piece_ids);
  if (!spec->piece_ids) return spf_out_of_memory(self->error);
  size_t piece = 0;
  for (size_t id = 0; id < arrays->count; id++) {
    if (arrays->pieces[id].size == 0) continue;
    spec->piece_ids[piece] = (spfast_id)id;
    piece++;
  }
  return SPFAST_OK;
}

static bool ends_generation(const spfast_arrays *arrays, size_t id) {
  return (flags_at(arrays, id) & SPFAST_ENDS_GENERATION) && arrays->pieces[id].size > 0;
}

static spfast_status list_end_ids(const reader *self) {
  spf_spec *spec = self->spec;
  size_t count = 0;
  for (size_t id = 0; id < self->arrays->count; id++) count += ends_generation(self->arrays, id);
  spfast_id *ids = spf_arena_allocate(&spec->arena, count, sizeof *ids);
  if (!ids) return spf_out_of_memory(self->error);
  spec->end_ids = ids;
  for (size_t id = 0; spec->end_count < count; id++)
    if (ends_generation(self->arrays, id)) ids[spec->end_count++] = (spfast_id)id;
  return SPFAST_OK;
}

/* ---- The rest ---- */

static spfast_status copy_text(spf_spec *spec, const char *name, spf_text text, spf_text *copy,
                               spfast_error *error) {
  if (!text.data && text.size)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT, "%s has a size but no data", name);
  if (text.size > SPF_MAX_FILE_SIZE)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "%s is over the limit of %zu MB", name,
                    SPF_MAX_FILE_SIZE >> 20);
  if (!text.data) return SPFAST_OK;
  *copy = spf_arena_copy(&spec->arena, text);
  return copy->data ? SPFAST_OK : spf_out_of_memory(error);
}

static spfast_status read_settings(spf_spec *spec, const spfast_arrays *arrays, spfast_error *error) {
  spec->algorithm = arrays->algorithm;
  spec->whitespace_as_suffix = arrays->whitespace_as_suffix;
  spec->normalizer = (spf_normalizer_spec){.add_dummy_prefix = arrays->add_dummy_prefix,
                                           .remove_extra_whitespace = arrays->remove_extra_whitespace,
                                           .escape_whitespace = !arrays->unescaped_whitespace};
  spec->denormalizer = (spf_normalizer_spec){0}; /* as SentencePiece's trainer writes it */
  SPF_TRY(copy_text(spec, "character_map", arrays->character_map, &spec->normalizer.map_bytes, error));
  SPF_TRY(
      copy_text(spec, "denormalizer_map", arrays->denormalizer_map, &spec->denormalizer.map_bytes, error));
  SPF_TRY(copy_text(spec, "unknown_surface", arrays->unknown_surface, &spec->unknown_surface, error));
  for (size_t i = 0; i < arrays->chat_template_count; i++)
    SPF_TRY(spf_spec_add_chat_template(spec, arrays->chat_templates[i], error));
  return SPFAST_OK;
}

static spfast_status read_model(reader *self) {
  const spfast_arrays *arrays = self->arrays;
  SPF_TRY(check_entries(self));
  if (arrays->has_unk_id) SPF_TRY(check_role(self, "unk_id", arrays->unk_id));
  self->unknown_id = choose_unknown_id(self);
  SPF_TRY(add_entries(self));
  SPF_TRY(spf_spec_check_model(self->spec, self->error));
  if (!arrays->merges) return SPFAST_OK;
  return spf_score_by_merges(self->spec, arrays->merges, arrays->merge_count, self->error);
}

static spfast_status read_roles(const reader *self) {
  const spfast_arrays *arrays = self->arrays;
  SPF_TRY(check_role(self, "bos_id", arrays->bos_id));
  SPF_TRY(check_role(self, "eos_id", arrays->eos_id));
  SPF_TRY(check_role(self, "pad_id", arrays->pad_id));
  spfast_id *roles = self->spec->roles;
  roles[SPFAST_ROLE_UNK] = arrays->has_unk_id ? arrays->unk_id : self->unknown_id;
  roles[SPFAST_ROLE_BOS] = arrays->bos_id;
  roles[SPFAST_ROLE_EOS] = arrays->eos_id;
  roles[SPFAST_ROLE_PAD] = arrays->pad_id;
  return list_end_ids(self);
}

spfast_status spf_read_arrays(spf_spec *spec, const spfast_arrays *arrays, const spfast_load_options *options,
                              spfast_error *error) {
  reader self = {spec, arrays, error};
  SPF_TRY(read_settings(spec, arrays, error));
  SPF_TRY(read_model(&self));
  SPF_TRY(read_roles(&self));
  /* With more than a bare model's pieces, a family must neither move the ids nor choose the tokens. */
  if (arrays->flags || arrays->merges || spf_token_count(spec) > 0) {
    if (!spec->family.reason.size) spec->family.reason = SPF_LITERAL("the arrays say all for themselves");
    SPF_TRY(spf_spec_add_control_tokens(spec, error));
  }
  spfast_load_options merged = *options;
  merged.add_bos |= arrays->add_bos;
  merged.add_eos |= arrays->add_eos;
  return spf_apply_options(spec, &merged, error);
}
