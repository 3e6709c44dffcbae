#include "formats/family/layout.h"

#include "formats/family/additional.h"
#include "formats/family/fixed_ids.h"
#include "spec/characters.h"

/* ---- The vocabulary ---- */

/* Reads an object that maps spellings to ids. */
static spfast_status read_id_map(spf_id_layout *self, const cJSON *object, const char *file,
                                 spf_token_match match) {
  spf_spec *spec = self->setup->spec;
  spfast_error *error = self->setup->error;
  const cJSON *item;
  cJSON_ArrayForEach(item, object) {
    spf_token token = {spf_json_text(&spec->scratch, item->string), .match = match,
                       .normalized = match == SPF_MATCH_ALWAYS};
    if (!token.text.data) return spf_out_of_memory(error);
    if (!spf_json_int(item, &token.id)) return spf_bad_key(file, item->string, "a whole number", error);
    /* A tokenizer.json can only treat a language tag as an added token. */
    if ((spec->family.steps & SPF_STEP_LANGUAGE_TAG) && spf_is_language_tag(token.text))
      token.match = SPF_MATCH_ALWAYS;
    SPF_TRY(spf_within(file, spf_token_table_set(&self->tokens, token, file), error));
  }
  return SPFAST_OK;
}

/* Makes the spec's `piece_ids`, with each id `offset` above the piece's number. */
static spfast_status shift_pieces(spf_spec *spec, int32_t offset, spfast_error *error) {
  spec->piece_ids = spf_arena_allocate(&spec->arena, (size_t)spf_piece_count(spec), sizeof *spec->piece_ids);
  if (!spec->piece_ids) return spf_out_of_memory(error);
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) spec->piece_ids[piece] = piece + offset;
  return SPFAST_OK;
}

static spfast_status number_pieces(spf_id_layout *self) {
  const spf_setup *setup = self->setup;
  const spf_config *config = setup->config;
  spf_spec *spec = setup->spec;
  if (setup->family->traits & SPF_RESERVED_IDS)
    SPF_TRY(spf_config_count(config, "offset", &self->offset, setup->error));
  self->vocabulary_end = spf_piece_count(spec) + self->offset;
  if (self->offset || config->vocabulary) SPF_TRY(shift_pieces(spec, self->offset, setup->error));
  if (!config->vocabulary) return SPFAST_OK;
  SPF_TRY(read_id_map(self, config->vocabulary, config->vocabulary_file, SPF_MATCH_NEVER));
  self->vocabulary_end = (spfast_id)SPF_ITEM_COUNT(spf_token_row, self->tokens.rows);
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
    const spf_token_row *row = spf_token_table_find(&self->tokens, spf_piece_text(spec, piece));
    spec->piece_ids[piece] = row ? row->token.id : SPFAST_NO_ID;
  }
  return SPFAST_OK;
}

/* ---- The ids that the files list ---- */

/* `list` is under `key` in `file`. If it is keyed, the keys are the ids; else each item has an "id". */
static spfast_status read_token_list(spf_id_layout *self, const cJSON *list, const char *file,
                                     const char *key, bool is_keyed) {
  spfast_error *error = self->setup->error;
  if (!list || cJSON_IsNull(list)) return SPFAST_OK;
  if (is_keyed ? !cJSON_IsObject(list) : !cJSON_IsArray(list))
    return spf_bad_key(file, key, is_keyed ? "an object" : "a list", error);
  for (const cJSON *item = list->child; item; item = item->next) {
    spf_config_token listed;
    SPF_TRY(spf_read_config_token(&self->setup->spec->scratch, item, file, key, &listed, error));
    spfast_id *id = &listed.token.id;
    bool has_id =
        is_keyed ? spf_read_decimal_id(item->string, id) : spf_json_int(spf_json_get(item, "id"), id);
    if (!has_id) return spf_bad_key(file, key, "made of tokens with whole numbers as ids", error);
    spfast_status status = spf_token_table_set(&self->tokens, listed.token, file);
    SPF_TRY(spf_within(file, spf_within(key, status, error), error));
  }
  return SPFAST_OK;
}

static spfast_status read_listed_tokens(spf_id_layout *self) {
  const spf_config *config = self->setup->config;
  SPF_TRY(read_token_list(self, config->listed_tokens, SPF_CONFIG_FILE, SPF_LISTED_TOKENS_KEY, true));
  SPF_TRY(read_id_map(self, config->added_tokens, SPF_ADDED_TOKENS_FILE, SPF_MATCH_ALWAYS));
  return read_token_list(self, config->json_tokens, SPF_JSON_FILE, "added_tokens", false);
}

/* ---- The special tokens that are named without an id ---- */

/* A token that the files list with an id keeps its flags, unless `overrules_flags`. */
static spfast_status declare_special(spf_id_layout *self, spf_token token, bool overrules_flags,
                                     spfast_id *id) {
  *id = SPFAST_NO_ID;
  if (token.text.size == 0) return SPFAST_OK;
  spf_token_row *row;
  SPF_TRY(spf_token_table_find_or_add(&self->tokens, token.text, &row));
  *id = row->token.id;
  token.id = row->token.id;
  if (!row->is_declared && (overrules_flags || row->token.match == SPF_MATCH_NEVER)) row->token = token;
  row->is_declared = true;
  row->token.special = true;
  row->token.normalized = false;
  row->token.match = SPF_MATCH_WHEN_PARSED;
  return SPFAST_OK;
}

static spf_text default_role(const spf_setup *setup, int role) {
  spfast_id piece = setup->spec->roles[role];
  if (!setup->family->roles && piece >= 0) return spf_piece_text(setup->spec, piece);
  return spf_family_role(setup->family, role);
}

static spfast_status declare_role(spf_id_layout *self, int role) {
  const spf_setup *setup = self->setup;
  spf_config_token given;
  SPF_TRY(spf_config_special_token(setup->config, &setup->spec->scratch, spf_role_keys[role], &given,
                                   setup->error));
  /* Null or "" switches off a role that is optional; for the others it reads as if the key were absent. */
  bool is_optional = role == SPFAST_ROLE_PAD || role == SPFAST_ROLE_MASK;
  bool uses_default = !given.file || (given.token.text.size == 0 && !is_optional);
  spf_token token = uses_default ? (spf_token){.text = default_role(setup, role)} : given.token;
  if (uses_default || !given.has_flags) {
    uint32_t traits = setup->family->traits;
    token.rstrip = traits & SPF_ROLES_STRIP;
    token.lstrip = token.rstrip || (role == SPFAST_ROLE_MASK && (traits & SPF_MASK_STRIPS_LEFT));
  }
  return declare_special(self, token, uses_default && token.lstrip, &setup->spec->roles[role]);
}

static spfast_status declare_specials(spf_id_layout *self, spf_buffer *without_role) {
  for (int i = 0; i < SPF_ROLE_COUNT; i++) SPF_TRY(declare_role(self, spf_numbering_of_roles[i]));
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_config_token, self->additional); i++) {
    spf_config_token given = SPF_ITEMS(spf_config_token, self->additional)[i];
    const spf_token_row *row = spf_token_table_find(&self->tokens, given.token.text);
    if (given.token.text.size == 0 || (row && row->is_declared)) continue;
    if (!given.has_own_key) spf_buffer_append(without_role, &given.token.text, sizeof(spf_text));
    spfast_id id;
    SPF_TRY(declare_special(self, given.token, given.has_flags, &id));
  }
  return self->additional.failed || without_role->failed ? spf_out_of_memory(self->setup->error) : SPFAST_OK;
}

/* ---- Into the spec ---- */

/* It goes to the pieces that vocab.json lacks, and to piece 0 where the pieces are shifted. */
static spfast_status give_unknown_id(spf_id_layout *self) {
  const spf_setup *setup = self->setup;
  spf_spec *spec = setup->spec;
  spfast_id unknown = spec->roles[SPFAST_ROLE_UNK];
  if (self->offset && !(setup->family->traits & SPF_RESERVED_IDS) && unknown >= 0)
    spec->piece_ids[0] = unknown;
  if (!setup->config->vocabulary) return SPFAST_OK;
  if (unknown < 0 || !spf_token_table_at(&self->tokens, unknown)->file)
    return spf_fail(setup->error, SPFAST_ERROR_INVALID,
                    "\"%s\" lacks the unknown token; add it, or correct \"unk_token\" in " SPF_CONFIG_FILE,
                    setup->config->vocabulary_file);
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++)
    if (spec->piece_ids[piece] < 0 || piece == spec->unknown_piece) spec->piece_ids[piece] = unknown;
  return SPFAST_OK;
}

/* A piece takes the id of the token with its spelling. */
static spfast_status renumber_pieces(spf_id_layout *self) {
  spf_spec *spec = self->setup->spec;
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_token_row, self->tokens.rows); i++) {
    const spf_token_row *row = SPF_ITEMS(spf_token_row, self->tokens.rows) + i;
    if (row->token.id < 0 || row->is_duplicate) continue;
    int32_t piece = spf_find_piece(spec, row->token.text);
    if (piece < 0 || piece == spec->unknown_piece) continue;
    if (!spec->piece_ids && row->token.id != piece) SPF_TRY(shift_pieces(spec, 0, self->setup->error));
    if (spec->piece_ids) spec->piece_ids[piece] = row->token.id;
    /* A line of vocab.json says nothing that its piece does not. */
    if (row->token.match == SPF_MATCH_NEVER && !row->token.special)
      spf_token_table_remove(&self->tokens, row->token.id);
  }
  return SPFAST_OK;
}

static spfast_status list_prefixed_ids(spf_id_layout *self) {
  spf_spec *spec = self->setup->spec;
  size_t count = SPF_ITEM_COUNT(spf_token_row, self->tokens.rows);
  spfast_id *prefixed = spf_arena_allocate(&spec->arena, count, sizeof *prefixed);
  if (!prefixed) return spf_out_of_memory(self->setup->error);
  spec->family.prefixed_ids = prefixed;
  for (spfast_id id = 0; id < spf_token_table_id_count(&self->tokens); id++) {
    spf_token_row *row = spf_token_table_at(&self->tokens, id);
    if (!row) continue;
    /* U+2581 in the text is a space by the time that tokens are matched. */
    if (spf_find_space_mark(row->token.text, 0) < row->token.text.size) row->token.match = SPF_MATCH_NEVER;
    if (row->token.match != SPF_MATCH_NEVER && !row->is_declared)
      prefixed[spec->family.prefixed_count++] = id;
  }
  return SPFAST_OK;
}

static spfast_status lay_out(spf_id_layout *self, spf_buffer *without_role) {
  const spf_setup *setup = self->setup;
  uint32_t traits = setup->family->traits;
  SPF_TRY(spf_read_additional(setup, &self->additional, &self->has_additional_list));
  SPF_TRY(number_pieces(self));
  if (traits & SPF_SENTINELS) SPF_TRY(spf_add_sentinels(self));
  SPF_TRY(spf_add_first_tokens(self));
  SPF_TRY(spf_add_last_tokens(self));
  SPF_TRY(read_listed_tokens(self));
  if (traits & SPF_FIRST_TOKENS_WIN) SPF_TRY(spf_add_first_tokens(self));
  if (traits & SPF_RESERVED_IDS) SPF_TRY(spf_add_reserved_tokens(self));
  SPF_TRY(declare_specials(self, without_role));
  SPF_TRY(give_unknown_id(self));
  SPF_TRY(renumber_pieces(self));
  if (setup->spec->family.steps & SPF_STEP_MANUAL_PREFIX) SPF_TRY(list_prefixed_ids(self));
  return spf_token_table_add_to_spec(&self->tokens);
}

spfast_status spf_lay_out_ids(const spf_setup *setup, spf_buffer *additional) {
  spf_id_layout self = {.setup = setup,
                        .tokens = spf_token_table_new(setup->spec, setup->error),
                        .offset = setup->family->offset,
                        .additional.allocator = &setup->spec->allocator};
  spfast_status status = lay_out(&self, additional);
  spf_token_table_free(&self.tokens);
  spf_buffer_free(&self.additional);
  return status;
}
