/* Numbers a folder's tokens as transformers does: the vocabulary, the family's fixed ids, the ids that the
 * files list, and last the special tokens that are only named. */
#include "formats/family/layout.h"

#include "spec/characters.h"

static spfast_status read_additional(spf_layout *self, const cJSON *object, const char *file) {
  const cJSON *list = spf_json_get(object, SPF_ADDITIONAL_KEY), *item;
  if (list && !cJSON_IsArray(list)) return spf_bad_key(self->folder, file, SPF_ADDITIONAL_KEY, "a list");
  self->has_additional |= list != NULL;
  cJSON_ArrayForEach(item, list) {
    spf_named_token named = {.sets_flags = cJSON_IsObject(item)};
    SPF_TRY(spf_read_token(self->folder, item, file, SPF_ADDITIONAL_KEY, &named.token));
    spf_buffer_append(&self->additional, &named, sizeof named);
  }
  return SPFAST_OK;
}

/* ---- The vocabulary ---- */

static spfast_status place_from(spf_layout *self, spf_token token, const char *file) {
  return spf_in_file(self->folder, file, spf_roster_place(&self->roster, token, file));
}

/* Reads an object that maps spellings to ids. */
static spfast_status read_numbering(spf_layout *self, const cJSON *object, const char *file,
                                    spf_token_match match) {
  const cJSON *item;
  cJSON_ArrayForEach(item, object) {
    spf_token token = {spf_json_text(&self->folder->arena, item->string), .match = match,
                       .normalized = match == SPF_MATCH_ALWAYS};
    if (!token.text.data) return spf_out_of_memory(self->folder->error);
    if (!spf_json_int(item, &token.id))
      return spf_bad_key(self->folder, file, item->string, "a whole number");
    /* A tokenizer.json can only treat a language tag as an added token. */
    if ((self->spec->family.steps & SPF_STEP_LANGUAGE_TAG) && spf_is_language_tag(token.text))
      token.match = SPF_MATCH_ALWAYS;
    SPF_TRY(place_from(self, token, file));
  }
  return SPFAST_OK;
}

static spfast_status number_pieces(spf_layout *self) {
  spf_spec *spec = self->spec;
  const spf_folder *folder = self->folder;
  if (self->family->traits & SPF_RESERVED_IDS) SPF_TRY(spf_config_count(folder, "offset", &self->offset));
  SPF_TRY(read_numbering(self, folder->vocabulary, folder->vocabulary_file, SPF_MATCH_NEVER));
  self->vocabulary_end = folder->vocabulary ? (spfast_id)SPF_ITEM_COUNT(spf_entry, self->roster.entries)
                                            : spf_piece_count(spec) + self->offset;
  if (!folder->vocabulary && self->offset == 0) return SPFAST_OK;
  spec->piece_ids = spf_arena_allocate(&spec->arena, (size_t)spf_piece_count(spec), sizeof *spec->piece_ids);
  if (!spec->piece_ids) return spf_out_of_memory(folder->error);
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
    const spf_entry *entry =
        folder->vocabulary ? spf_roster_find(&self->roster, spf_piece_text(spec, piece)) : NULL;
    spec->piece_ids[piece] = !folder->vocabulary ? piece + self->offset
                             : entry             ? entry->token.id
                                                 : SPFAST_NO_ID;
  }
  return SPFAST_OK;
}

/* ---- The ids that the files list ---- */

static bool read_decimal(const char *digits, spfast_id *id) {
  size_t count = strspn(digits, "0123456789");
  if (count == 0 || count > 9 || digits[count]) return false;
  for (*id = 0; *digits; digits++) *id = *id * 10 + (*digits - '0');
  return true;
}

static spfast_status place_list(spf_layout *self, const cJSON *list, const char *file, const char *key,
                                bool is_keyed) {
  if (list && !cJSON_IsNull(list) && !(is_keyed ? cJSON_IsObject(list) : cJSON_IsArray(list)))
    return spf_bad_key(self->folder, file, key, is_keyed ? "an object" : "a list");
  const cJSON *item;
  cJSON_ArrayForEach(item, list) {
    spf_token token;
    SPF_TRY(spf_read_token(self->folder, item, file, key, &token));
    if (!(is_keyed ? read_decimal(item->string, &token.id)
                   : spf_json_int(spf_json_get(item, "id"), &token.id)))
      return spf_bad_key(self->folder, file, key, "made of tokens with whole numbers as ids");
    spfast_status status = spf_roster_place(&self->roster, token, file);
    if (status != SPFAST_OK) return spf_in_file(self->folder, file, spf_in_file(self->folder, key, status));
  }
  return SPFAST_OK;
}

static spfast_status place_listed(spf_layout *self) {
  const spf_folder *folder = self->folder;
  const cJSON *decoder = spf_json_get(folder->config, "added_tokens_decoder");
  SPF_TRY(place_list(self, decoder, SPF_CONFIG_FILE, "added_tokens_decoder", true));
  SPF_TRY(read_numbering(self, folder->added_tokens, "added_tokens.json", SPF_MATCH_ALWAYS));
  return place_list(self, folder->json_tokens, SPF_JSON_FILE, "added_tokens", false);
}

/* ---- The special tokens that are named ---- */

static spfast_status name_special(spf_layout *self, spf_named_token named, spfast_id *id) {
  *id = SPFAST_NO_ID;
  if (named.token.text.size == 0) return SPFAST_OK;
  spf_entry *entry;
  SPF_TRY(spf_roster_enter(&self->roster, named.token.text, &entry));
  *id = named.token.id = entry->token.id;
  if (!entry->is_named && (named.sets_flags || entry->token.match == SPF_MATCH_NEVER))
    entry->token = named.token;
  entry->is_named = entry->token.special = true;
  entry->token.normalized = false;
  entry->token.match = SPF_MATCH_WHEN_PARSED;
  return SPFAST_OK;
}

static spf_text default_role(const spf_layout *self, int role) {
  const char *roles = self->family->roles;
  spfast_id piece = self->spec->roles[role];
  if (!roles) return piece < 0 ? SPF_LITERAL("") : spf_piece_text(self->spec, piece);
  spf_text word;
  for (int i = 0; spf_next_word(&roles, &word); i++)
    if (i == role && word.data[0] != '-') return word;
  return SPF_LITERAL("");
}

static spfast_status name_role(spf_layout *self, int role) {
  const char *file;
  const cJSON *item = spf_special_entry(self->folder, spf_role_keys[role], &file);
  spf_named_token named = {0};
  if (item) SPF_TRY(spf_read_token(self->folder, item, file, spf_role_keys[role], &named.token));
  /* Null or "" switches off a role that is optional; for the others it reads as if the key were absent. */
  if (named.token.text.size == 0 && role != SPFAST_ROLE_PAD && role != SPFAST_ROLE_MASK) item = NULL;
  if (!item) named.token = (spf_token){.text = default_role(self, role)};
  if (!cJSON_IsObject(item)) {
    uint32_t traits = self->family->traits;
    named.token.rstrip = traits & SPF_ROLES_STRIP;
    named.token.lstrip = named.token.rstrip || (role == SPFAST_ROLE_MASK && (traits & SPF_MASK_STRIPS_LEFT));
    named.sets_flags = !item && named.token.lstrip;
  }
  return name_special(self, named, &self->spec->roles[role]);
}

static spfast_status name_specials(spf_layout *self) {
  /* New tokens are numbered in this order. */
  static const int order[] = {SPFAST_ROLE_BOS, SPFAST_ROLE_EOS, SPFAST_ROLE_UNK, SPFAST_ROLE_SEP,
                              SPFAST_ROLE_PAD, SPFAST_ROLE_CLS, SPFAST_ROLE_MASK};
  for (size_t i = 0; i < SPF_COUNT(order); i++) SPF_TRY(name_role(self, order[i]));
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_named_token, self->additional); i++) {
    spf_named_token named = SPF_ITEMS(spf_named_token, self->additional)[i];
    const spf_entry *entry = spf_roster_find(&self->roster, named.token.text);
    if (named.token.text.size && !(entry && entry->is_named))
      spf_buffer_append(&self->folder->additional, &named.token.text, sizeof(spf_text));
    spfast_id id;
    SPF_TRY(name_special(self, named, &id));
  }
  return self->additional.failed || self->folder->additional.failed ? spf_out_of_memory(self->folder->error)
                                                                    : SPFAST_OK;
}

/* ---- Into the spec ---- */

static spfast_status set_piece_id(spf_layout *self, int32_t piece, spfast_id id) {
  spf_spec *spec = self->spec;
  if (spf_piece_id(spec, piece) == id) return SPFAST_OK;
  if (!spec->piece_ids) {
    spec->piece_ids =
        spf_arena_allocate(&spec->arena, (size_t)spf_piece_count(spec), sizeof *spec->piece_ids);
    if (!spec->piece_ids) return spf_out_of_memory(self->folder->error);
    for (int32_t other = 0; other < spf_piece_count(spec); other++) spec->piece_ids[other] = other;
  }
  spec->piece_ids[piece] = id;
  return SPFAST_OK;
}

/* A piece takes the id of the token with its spelling, and one that has no id takes the unknown one. */
static spfast_status renumber_pieces(spf_layout *self) {
  spf_spec *spec = self->spec;
  spfast_id unknown = spec->roles[SPFAST_ROLE_UNK];
  if (self->folder->vocabulary && (unknown < 0 || !spf_roster_at(&self->roster, unknown)->file))
    return spf_fail(self->folder->error, SPFAST_ERROR_INVALID,
                    "\"%s\" lacks the unknown token; add it, or correct \"unk_token\" in " SPF_CONFIG_FILE,
                    self->folder->vocabulary_file);
  if (self->offset && !(self->family->traits & SPF_RESERVED_IDS) && unknown >= 0)
    spec->piece_ids[0] = unknown;
  for (int32_t piece = 0; self->folder->vocabulary && piece < spf_piece_count(spec); piece++)
    if (spec->piece_ids[piece] < 0 || piece == spec->unknown_piece) spec->piece_ids[piece] = unknown;
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_entry, self->roster.entries); i++) {
    spf_entry *entry = SPF_ITEMS(spf_entry, self->roster.entries) + i;
    int32_t piece = entry->token.id < 0 || entry->is_shadowed ? -1 : spf_find_piece(spec, entry->token.text);
    if (piece < 0 || piece == spec->unknown_piece) continue;
    SPF_TRY(set_piece_id(self, piece, entry->token.id));
    /* The piece says all that a line of the vocabulary does. */
    if (entry->token.match == SPF_MATCH_NEVER && !entry->token.special)
      SPF_ITEMS(int32_t, self->roster.by_id)[entry->token.id] = 0;
  }
  return SPFAST_OK;
}

static spfast_status settle_manual_prefix(spf_layout *self) {
  size_t count = SPF_ITEM_COUNT(spf_entry, self->roster.entries);
  spfast_id *prefixed = spf_arena_allocate(&self->spec->arena, count, sizeof *prefixed);
  if (!prefixed) return spf_out_of_memory(self->folder->error);
  self->spec->family.prefixed_ids = prefixed;
  for (spfast_id id = 0; (size_t)id < SPF_ITEM_COUNT(int32_t, self->roster.by_id); id++) {
    spf_entry *entry = spf_roster_at(&self->roster, id);
    if (!entry) continue;
    /* U+2581 in the text is a space by the time that tokens are matched. */
    if (spf_find_space_mark(entry->token.text, 0) < entry->token.text.size)
      entry->token.match = SPF_MATCH_NEVER;
    if (entry->token.match != SPF_MATCH_NEVER && !entry->is_named)
      prefixed[self->spec->family.prefixed_count++] = id;
  }
  return SPFAST_OK;
}

static spfast_status lay_out(spf_layout *self) {
  const spf_folder *folder = self->folder;
  uint32_t traits = self->family->traits;
  SPF_TRY(read_additional(self, folder->config, SPF_CONFIG_FILE));
  size_t config_count = SPF_ITEM_COUNT(spf_named_token, self->additional);
  SPF_TRY(read_additional(self, folder->special_map, SPF_SPECIAL_MAP_FILE));
  SPF_TRY(number_pieces(self));
  if (traits & SPF_SENTINELS) SPF_TRY(spf_place_sentinels(self, config_count));
  SPF_TRY(spf_place_head(self));
  SPF_TRY(spf_place_codes_and_tail(self));
  SPF_TRY(place_listed(self));
  if (traits & SPF_HEAD_IS_FIXED) SPF_TRY(spf_place_head(self));
  if (traits & SPF_RESERVED_IDS) SPF_TRY(spf_place_reserved(self));
  SPF_TRY(name_specials(self));
  SPF_TRY(renumber_pieces(self));
  if (self->spec->family.steps & SPF_STEP_MANUAL_PREFIX) SPF_TRY(settle_manual_prefix(self));
  return spf_roster_commit(&self->roster);
}

spfast_status spf_lay_out_ids(spf_folder *folder) {
  spf_buffer empty = {.allocator = &folder->spec->allocator};
  spf_layout self = {.folder = folder,
                     .spec = folder->spec,
                     .family = folder->family,
                     .roster = {folder->spec, folder->error, empty, empty, .arena = &folder->arena},
                     .offset = folder->family->offset,
                     .additional = empty};
  spfast_status status = lay_out(&self);
  spf_roster_free(&self.roster);
  spf_buffer_free(&self.additional);
  return status;
}
