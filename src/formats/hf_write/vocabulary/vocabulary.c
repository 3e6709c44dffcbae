/* The vocabulary and the added tokens. `tokenizers` takes an added token's id from the vocabulary, or else
 * gives it the next free one, whatever the file says; so the vocabulary has no gaps. */
#include "formats/hf_write/steps/writer.h"
#include "formats/json/encodings.h"
#include "formats/json/tree.h"
#include "formats/json/writer.h"

static const spf_token *listed_token(const spf_spec *spec, size_t id) {
  int32_t index = spec->id_sources[id].token;
  const spf_token *token = index < 0 ? NULL : spf_token_at(spec, (size_t)index);
  return token && token->match != SPF_MATCH_NEVER && spf_find_id(spec, token->text) == token->id ? token
                                                                                                 : NULL;
}

void spf_hide_entry(spf_writer *self, size_t id) {
  spf_vocab_entry *entry = &self->entries[id];
  spf_buffer name = spf_writer_buffer(self);
  spf_buffer_format(&name, SPF_MARK_HIDDEN "%zu" SPF_MARK_HIDDEN, id);
  spf_buffer_append_text(&name, entry->name);
  spf_text kept = spf_arena_copy(&self->arena, spf_buffer_text(&name));
  if (kept.data) *entry = (spf_vocab_entry){kept, -1, true};
  if (!kept.data) self->out->failed = true;
  spf_writer_release(self, &name);
}

/* Whether `tokenizers` would find the entry in text, with no way to stop it but another name. */
static bool needs_hiding(const spf_writer *self, size_t id) {
  const spf_spec *spec = self->spec;
  spf_id_source source = spec->id_sources[id];
  spf_text name = self->entries[id].name;
  if (!self->is_exact || source.token >= 0 || source.piece == spec->unknown_piece) return false;
  return name.size == spf_utf8_size(name.data[0]) || spec->algorithm == SPFAST_WORD;
}

static bool is_found_in_text(int type) {
  return type == SPFAST_TOKEN_NORMAL || type == SPFAST_TOKEN_USER_DEFINED;
}

/* `is_shadowed` marks the pieces that some token spells too, which spares the others a look-up. */
static bool owns_name(const spf_writer *self, size_t id, const bool *is_shadowed) {
  spf_id_source source = self->spec->id_sources[id];
  if (source.token < 0 && !is_shadowed[source.piece]) return true;
  return spf_find_id(self->spec, self->entries[id].name) == (spfast_id)id;
}

static void name_entry(spf_writer *self, size_t id, const bool *is_shadowed) {
  const spf_spec *spec = self->spec;
  spf_id_source source = spec->id_sources[id];
  spf_vocab_entry *entry = &self->entries[id];
  *entry = (spf_vocab_entry){spf_id_text(spec, (spfast_id)id), -1, false};
  int type = source.piece < 0 ? 0 : spf_piece_at(spec, source.piece)->type;
  bool has_name = entry->name.size > 0 && owns_name(self, id, is_shadowed);
  if (has_name && is_found_in_text(type) &&
      (source.token < 0 || spf_text_equal(entry->name, spf_piece_text(spec, source.piece)))) {
    entry->piece = source.piece;
    self->piece_types[source.piece] = (uint8_t)type;
  } else if (!has_name || (type != SPFAST_TOKEN_BYTE && needs_hiding(self, id))) {
    spf_hide_entry(self, id);
  }
}

static void warn_of_lost_pieces(spf_writer *self) {
  const spf_spec *spec = self->spec;
  spfast_id unknown_id = spf_piece_id(spec, spec->unknown_piece);
  spf_text missing = {0}, displaced = {0};
  for (int32_t piece = spf_piece_count(spec) - 1; piece >= 0; piece--) {
    if (self->piece_types[piece] || !is_found_in_text(spf_piece_at(spec, piece)->type)) continue;
    *(spf_piece_id(spec, piece) == unknown_id ? &missing : &displaced) = spf_piece_text(spec, piece);
  }
  if (missing.size)
    spf_warn(self, "pieces that have no id of their own are split up instead of becoming the unknown token",
             missing);
  if (displaced.size)
    spf_warn(self, "a piece whose id or spelling went to another token is no longer found in text",
             displaced);
}

bool spf_plan_vocabulary(spf_writer *self) {
  const spf_spec *spec = self->spec;
  size_t count = spec->id_count, piece_count = (size_t)spf_piece_count(spec);
  while (spec->id_sources[count - 1].piece < 0 && listed_token(spec, count - 1)) count--;
  self->entry_count = count;
  self->entries = spf_writer_allocate(self, count, sizeof *self->entries);
  self->piece_types = spf_writer_allocate(self, piece_count, 1);
  bool *is_shadowed = spf_writer_allocate(self, piece_count, sizeof *is_shadowed);
  if (!self->entries || !self->piece_types || !is_shadowed) return false;
  for (size_t i = 0; i < spf_token_count(spec); i++) {
    int32_t piece = spf_find_piece(spec, spf_token_at(spec, i)->text);
    if (piece >= 0) is_shadowed[piece] = true;
  }
  for (size_t id = 0; id < count; id++) name_entry(self, id, is_shadowed);
  warn_of_lost_pieces(self);

  size_t user_count = 0;
  for (size_t piece = 0; piece < piece_count; piece++)
    user_count += self->piece_types[piece] == SPFAST_TOKEN_USER_DEFINED;
  self->user_pieces = spf_writer_allocate(self, user_count, sizeof *self->user_pieces);
  for (size_t piece = 0; self->user_pieces && piece < piece_count; piece++)
    if (self->piece_types[piece] == SPFAST_TOKEN_USER_DEFINED)
      self->user_pieces[self->user_count++] = spf_piece_text(spec, (int32_t)piece);
  return !self->out->failed;
}

static const char *boolean(bool value) {
  return value ? "true" : "false";
}

static void write_token(spf_writer *self, const spf_token *token, bool is_normalized) {
  spf_buffer_format(self->out, "\n    {\"id\": %d, \"content\": ", token->id);
  spf_json_append_string(self->out, token->text);
  spf_buffer_format(
      self->out,
      ", \"single_word\": %s, \"lstrip\": %s, \"rstrip\": %s, \"normalized\": %s, \"special\": %s},",
      boolean(token->single_word), boolean(token->lstrip), boolean(token->rstrip), boolean(is_normalized),
      boolean(token->special));
}

void spf_write_added_tokens(spf_writer *self) {
  const spf_spec *spec = self->spec;
  /* Without a Split, that is the only way to keep them whole. */
  bool lists_user_pieces =
      !self->is_exact && (spec->algorithm == SPFAST_BPE || spec->algorithm == SPFAST_CHAR);
  /* A normalized token would have to be preceded by the prefix. */
  bool is_normalized = self->prefixing != SPF_PREFIX_BY_NORMALIZER;
  spf_text unlisted = {0};
  for (size_t id = 0; id < spec->id_count; id++) {
    const spf_token *token = listed_token(spec, id);
    int32_t piece = id < self->entry_count ? self->entries[id].piece : -1;
    if (token) {
      write_token(self, token, false);
    } else if (lists_user_pieces && piece >= 0 && self->piece_types[piece] == SPFAST_TOKEN_USER_DEFINED) {
      write_token(self, &(spf_token){.text = self->entries[id].name, .id = (spfast_id)id}, is_normalized);
      if (!unlisted.size) unlisted = self->entries[id].name;
    }
  }
  if (unlisted.size && self->prefixing != SPF_NO_PREFIX)
    spf_warn(self, "the standard style makes user-defined pieces added tokens, which moves the dummy prefix",
             unlisted);
}

static float unigram_score(const spf_writer *self, const spf_vocab_entry *entry) {
  if (entry->piece < 0) return (float)self->reserved_score;
  const spf_piece *piece = spf_piece_at(self->spec, entry->piece);
  return piece->type == SPFAST_TOKEN_NORMAL ? piece->score : (float)(0.1 * (piece->size - 1));
}

spf_digest spf_write_vocabulary(spf_writer *self) {
  bool has_scores = self->spec->algorithm == SPFAST_UNIGRAM;
  spf_digest digest = 0;
  spf_put(self, has_scores ? "[" : "{");
  for (size_t id = 0; id < self->entry_count; id++) {
    const spf_vocab_entry *entry = &self->entries[id];
    float score = has_scores ? unigram_score(self, entry) : 0;
    digest += spf_digest_entry(entry->name, id, score);
    if (has_scores) {
      spf_put(self, "\n[");
      spf_json_append_string(self->out, entry->name);
      spf_put(self, ",");
      spf_append_float(self->out, score, SPF_DOUBLE_DIGITS);
      spf_put(self, "],");
    } else {
      spf_put(self, "\n");
      spf_json_append_string(self->out, entry->name);
      spf_put(self, ":");
      spf_append_integer(self->out, (int64_t)id);
      spf_put(self, ",");
    }
  }
  spf_end_list(self, has_scores ? "\n    ]" : "\n    }");
  return digest;
}
