/* "model" and "added_tokens" become pieces and tokens. The format has no piece types, so they are
 * worked out: a special token's piece is a control piece, unless the model can make it from text. */
#include "formats/hf_read/parts.h"
#include "spec/markers.h"

/* In place of a type, for an entry that is no piece. */
enum {
  UNREACHABLE = SPFAST_TOKEN_INVALID, /* it is empty, or another entry has its spelling */
  NAMED_BY_TOKEN = 0xFF               /* the same, but an added token has its id */
};

enum { ASCII_COUNT = 0x80 };

typedef struct reader {
  spf_spec *spec;
  spfast_error *error;
  const cJSON *model;
  const spf_entry *entries;
  size_t count;
  spf_index spellings; /* of the entries; the last of two alike counts */
  uint8_t *types;      /* of each entry */
  int32_t unknown;     /* an entry, or -1 */
  spfast_id *piece_ids;
} reader;

static inline spf_text entry_key(const void *entries, int32_t index) {
  return ((const spf_entry *)entries)[index].text;
}

static int32_t find_entry(const reader *self, spf_text text) {
  return spf_index_enter(&self->spellings, entry_key, self->entries, text, -1);
}

static spfast_status index_entries(reader *self) {
  self->types = spf_arena_allocate(&self->spec->scratch, self->count + 1, 1);
  if (!self->types || !spf_index_init(&self->spellings, &self->spec->scratch, self->count))
    return spf_out_of_memory(self->error);
  for (int32_t i = (int32_t)self->count - 1; i >= 0; i--) {
    spf_text text = self->entries[i].text;
    int32_t later = spf_index_enter(&self->spellings, entry_key, self->entries, text, i);
    self->types[i] = later < 0 && text.size > 0 ? SPFAST_TOKEN_NORMAL : UNREACHABLE;
  }
  return SPFAST_OK;
}

static spfast_status read_bpe_settings(reader *self) {
  static const char *const affixes[] = {"continuing_subword_prefix", "end_of_word_suffix"};
  const cJSON *model = self->model;
  const cJSON *dropout = spf_json_get(model, "dropout");
  if (dropout && cJSON_GetNumberValue(dropout) != 0)
    return spf_refuse_step("model", model, "with dropout", self->error);
  for (size_t i = 0; i < SPF_COUNT(affixes); i++)
    if (spf_json_get(model, affixes[i]) && !spf_member_is(model, affixes[i], ""))
      return spf_refuse_step("model", model, "with a subword prefix or suffix", self->error);
  self->spec->hf.ignores_merges = spf_member_is_true(model, "ignore_merges");
  self->spec->hf.splits_unknown = !spf_member_is_true(model, "fuse_unk");
  return SPFAST_OK;
}

static spfast_status find_unknown(reader *self) {
  const cJSON *setting =
      spf_json_get(self->model, self->spec->algorithm == SPFAST_UNIGRAM ? "unk_id" : "unk_token");
  const char *name = cJSON_GetStringValue(setting);
  if (self->spec->algorithm == SPFAST_UNIGRAM) {
    spf_json_int(setting, &self->unknown);
  } else if (name || self->spec->byte_fallback) {
    /* Under byte fallback nothing is unknown, so converters may leave the name out. */
    spf_text text = spf_json_text(&self->spec->scratch, name ? name : "<unk>");
    if (!text.data) return spf_out_of_memory(self->error);
    self->unknown = find_entry(self, text);
  }
  bool is_listed = self->unknown >= 0 && (size_t)self->unknown < self->count;
  int32_t last_alike = is_listed ? find_entry(self, self->entries[self->unknown].text) : -1;
  if (last_alike >= 0 && self->types[last_alike] == SPFAST_TOKEN_NORMAL) {
    self->types[last_alike] = UNREACHABLE;
    self->types[self->unknown] = SPFAST_TOKEN_UNKNOWN;
    self->spec->unknown_surface = spf_arena_copy(&self->spec->arena, self->entries[self->unknown].text);
    return self->spec->unknown_surface.data ? SPFAST_OK : spf_out_of_memory(self->error);
  }
  /* Unigram names some entry even if all that is unknown becomes bytes, and fails without one. */
  bool has_bytes = self->spec->byte_fallback && (is_listed || self->spec->algorithm == SPFAST_BPE);
  self->unknown = -1;
  self->spec->hf.lacks_unknown = !has_bytes;
  if (has_bytes || (!setting && !self->spec->byte_fallback && self->spec->algorithm != SPFAST_WORD))
    return SPFAST_OK;
  return spf_refuse_step("model", self->model, "without an unknown token in its vocabulary", self->error);
}

static spf_text byte_spelling(unsigned byte, char room[6]) {
  static const char digits[] = "0123456789ABCDEF";
  const char spelling[] = {'<', '0', 'x', digits[byte >> 4], digits[byte & 15], '>'};
  return (spf_text){memcpy(room, spelling, sizeof spelling), sizeof spelling};
}

/* Converters set byte_fallback without any byte pieces, and put a tab in place of Gemma's <0x09>. */
static spfast_status find_byte_pieces(reader *self) {
  if (!spf_member_is_true(self->model, "byte_fallback")) return SPFAST_OK;
  bool lacks_one = false;
  for (unsigned byte = 0; byte < 256; byte++) {
    char room[6];
    int32_t entry = find_entry(self, byte_spelling(byte, room));
    if (entry >= 0) {
      self->types[entry] = SPFAST_TOKEN_BYTE;
      self->spec->byte_fallback = true;
    } else if (byte >= ASCII_COUNT || find_entry(self, (spf_text){&(char){(char)byte}, 1}) < 0) {
      lacks_one = true;
    }
  }
  if (!self->spec->byte_fallback || !lacks_one) return SPFAST_OK;
  return spf_refuse_step("model", self->model, "with only some of the byte pieces", self->error);
}

static spfast_status read_settings(reader *self) {
  if (self->spec->algorithm == SPFAST_WORD) {
    self->spec->hf.ignores_merges = true;
    self->spec->hf.splits_unknown = true;
  } else {
    SPF_TRY(find_byte_pieces(self));
  }
  if (self->spec->algorithm == SPFAST_BPE) SPF_TRY(read_bpe_settings(self));
  return find_unknown(self);
}

spf_token spf_token_flags(const cJSON *item) {
  bool special = spf_member_is_true(item, "special");
  return (spf_token){.id = SPFAST_NO_ID,
                     .match = special ? SPF_MATCH_WHEN_PARSED : SPF_MATCH_ALWAYS,
                     .special = special,
                     .lstrip = spf_member_is_true(item, "lstrip"),
                     .rstrip = spf_member_is_true(item, "rstrip"),
                     .single_word = spf_member_is_true(item, "single_word"),
                     .normalized = spf_member_is_true(item, "normalized")};
}

spfast_status spf_import_token(spf_spec *spec, const cJSON *item, spf_token *token, spfast_error *error) {
  const char *content = cJSON_GetStringValue(spf_json_get(item, "content"));
  *token = spf_token_flags(item);
  if (!content || !spf_json_int(spf_json_get(item, "id"), &token->id))
    return spf_fail(error, SPFAST_ERROR_INVALID,
                    "an item of added_tokens lacks its content or id; fix the file");
  token->text = spf_json_text(&spec->scratch, content);
  return token->text.data ? SPFAST_OK : spf_out_of_memory(error);
}

/* `tokenizers` ignores the ids in the list: a token has its piece's id, or else the next one free. */
static spfast_status read_tokens(reader *self, const cJSON *list) {
  spf_spec *spec = self->spec;
  if (list && !cJSON_IsArray(list))
    return spf_fail(self->error, SPFAST_ERROR_INVALID, "added_tokens is not a list; fix the file");
  spf_index seen;
  if (!spf_index_init(&seen, &self->spec->scratch, spf_min((size_t)cJSON_GetArraySize(list), SPF_MAX_TOKENS)))
    return spf_out_of_memory(self->error);
  spfast_id next_id = (spfast_id)self->count;
  bool has_warned = false;
  for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
    spf_token token;
    SPF_TRY(spf_import_token(spec, item, &token, self->error));
    if (token.text.size == 0) continue;
    int32_t twin = spf_index_enter(&seen, spf_token_key, spec, token.text, (int32_t)spf_token_count(spec));
    if (twin >= 0) {
      spf_token *first = SPF_ITEMS(spf_token, spec->tokens) + twin;
      token.id = first->id;
      token.text = first->text;
      *first = token;
      continue;
    }
    int32_t entry = find_entry(self, token.text);
    spfast_id listed_id = token.id;
    token.id = entry >= 0 ? self->entries[entry].id : next_id;
    if (entry < 0) next_id++;
    if (token.id != listed_id && !has_warned)
      spf_messages_add(&spec->warnings,
                       "added_tokens lists %s as id %d, but tokenizers makes it %d, and so does spfast",
                       spf_quote(token.text).text, listed_id, token.id);
    has_warned |= token.id != listed_id;
    SPF_TRY(spf_spec_add_token(spec, token, self->error));
  }
  return SPFAST_OK;
}

static void retype_entries_of_tokens(reader *self) {
  for (size_t i = 0; i < spf_token_count(self->spec); i++) {
    const spf_token *token = spf_token_at(self->spec, i);
    int32_t entry = find_entry(self, token->text);
    if (entry < 0) continue;
    if (self->types[entry] == UNREACHABLE) self->types[entry] = NAMED_BY_TOKEN;
    /* Converters give control pieces the score 0. A merge may yet prove one ordinary. */
    bool is_ordinary =
        self->entries[entry].score < 0 || spf_utf8_size(token->text.data[0]) == token->text.size;
    if (self->types[entry] == SPFAST_TOKEN_NORMAL && token->special && !is_ordinary)
      self->types[entry] = SPFAST_TOKEN_CONTROL;
  }
}

static spfast_status add_piece(reader *self, spf_entry entry, int32_t type) {
  self->piece_ids[spf_piece_count(self->spec)] = entry.id;
  return spf_spec_add_piece(self->spec, entry.text, entry.score, type, self->error);
}

/* Our own files put an id between two markers before the name of an entry that text must not give. */
static spf_text without_hiding(spf_text name) {
  spf_text rest = name;
  if (!spf_take_spelling(&rest, SPF_MARKER_HIDDEN)) return name;
  while (rest.size > 0 && rest.data[0] >= '0' && rest.data[0] <= '9')
    rest = spf_text_slice(rest, 1, rest.size);
  return spf_take_spelling(&rest, SPF_MARKER_HIDDEN) ? rest : name;
}

/* Pieces that the engine needs, but no text gives. They borrow the id of another piece. */
static spfast_status add_stand_ins(reader *self) {
  spf_spec *spec = self->spec;
  spfast_id id = self->unknown >= 0 ? self->entries[self->unknown].id : self->piece_ids[0];
  if (spec->hf.lacks_unknown)
    return add_piece(self, (spf_entry){SPF_LITERAL(SPF_MARKER_UNKNOWN), .id = id}, SPFAST_TOKEN_CONTROL);
  for (unsigned byte = 0; byte < ASCII_COUNT && spec->byte_fallback; byte++) {
    char room[6];
    spf_entry entry = {.text = byte_spelling(byte, room), .id = id};
    if (find_entry(self, entry.text) < 0) SPF_TRY(add_piece(self, entry, SPFAST_TOKEN_BYTE));
  }
  return SPFAST_OK;
}

static spfast_status add_pieces(reader *self) {
  spf_spec *spec = self->spec;
  self->piece_ids = spf_arena_allocate(&spec->scratch, self->count + ASCII_COUNT, sizeof *self->piece_ids);
  if (!self->piece_ids) return spf_out_of_memory(self->error);
  for (size_t i = 0; i < self->count; i++) {
    spf_entry entry = self->entries[i];
    if (self->types[i] == NAMED_BY_TOKEN) continue;
    spf_text name = without_hiding(entry.text);
    bool is_hidden = name.size < entry.text.size;
    bool is_piece = is_hidden ? self->types[i] == SPFAST_TOKEN_UNKNOWN : self->types[i] != UNREACHABLE;
    if (is_piece) SPF_TRY(add_piece(self, entry, self->types[i]));
    if (name.size > 0 && (is_hidden || (!is_piece && spec->algorithm == SPFAST_UNIGRAM)))
      SPF_TRY(spf_spec_add_token(spec, (spf_token){.text = name, .id = entry.id}, self->error));
  }
  SPF_TRY(add_stand_ins(self));
  return spf_spec_set_piece_ids(spec, self->piece_ids, self->error);
}

static spfast_status check_ids(reader *self) {
  size_t limit = 0;
  for (size_t i = 0; i < self->count; i++) limit = spf_max(limit, (size_t)self->entries[i].id + 1);
  if (limit > SPF_MAX_IDS)
    return spf_fail(self->error, SPFAST_ERROR_LIMIT, "model.vocab has the id %zu, past the limit of %zu ids",
                    limit - 1, SPF_MAX_IDS);
  bool *is_taken = spf_arena_allocate(&self->spec->scratch, limit + 1, sizeof *is_taken);
  if (!is_taken) return spf_out_of_memory(self->error);
  for (const spf_entry *entry = self->entries; entry < self->entries + self->count; entry++) {
    if (is_taken[entry->id])
      return spf_fail(self->error, SPFAST_ERROR_INVALID,
                      "model.vocab gives %s the id %d of another piece; fix the file",
                      spf_quote(entry->text).text, entry->id);
    is_taken[entry->id] = true;
  }
  return SPFAST_OK;
}

spfast_status spf_import_vocabulary(spf_spec *spec, const spf_tables *tables, spfast_error *error) {
  reader self = {.spec = spec,
                 .error = error,
                 .model = spf_json_get(tables->root, "model"),
                 .entries = SPF_ITEMS(const spf_entry, tables->entries),
                 .count = SPF_ITEM_COUNT(spf_entry, tables->entries),
                 .unknown = -1};
  if (self.count == 0)
    return spf_fail(error, SPFAST_ERROR_INVALID, "model.vocab is empty; get the file again");
  SPF_TRY(check_ids(&self));
  SPF_TRY(index_entries(&self));
  SPF_TRY(read_settings(&self));
  SPF_TRY(read_tokens(&self, spf_json_get(tables->root, "added_tokens")));
  retype_entries_of_tokens(&self);
  SPF_TRY(add_pieces(&self));
  SPF_TRY(spf_spec_check_model(spec, error));
  spec->roles[SPFAST_ROLE_UNK] = spf_unknown_id(spec);
  return SPFAST_OK;
}
