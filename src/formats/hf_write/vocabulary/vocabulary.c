#include "formats/hf_write/vocabulary/vocabulary.h"

#include "spec/characters.h"

/* The token that added_tokens lists for the id, or NULL. */
static const spf_token *listed_token(const spf_spec *spec, size_t id) {
  int32_t index = spec->id_sources[id].token;
  if (index < 0) return NULL;
  const spf_token *token = spf_token_at(spec, (size_t)index);
  return token->match != SPF_MATCH_NEVER && spf_find_id(spec, token->text) == token->id ? token : NULL;
}

void spf_hide_entry(spf_file_vocab *self, size_t id) {
  spf_buffer name = spf_writer_buffer(self->writer);
  spf_buffer_format(&name, SPF_MARKER_HIDDEN "%zu" SPF_MARKER_HIDDEN, id);
  spf_buffer_append_text(&name, self->names[id]);
  spf_text kept = spf_arena_copy(&self->writer->arena, spf_buffer_text(&name));
  spf_writer_release(self->writer, &name);
  self->writer->failed |= !kept.data;
  if (!kept.data) return;
  self->names[id] = kept;
  self->is_hidden[id] = true;
}

/* Whether `tokenizers` would find the entry in text, with no way to stop it but another name. */
static bool needs_hiding(const spf_file_vocab *self, size_t id) {
  spf_id_source source = self->spec->id_sources[id];
  if (!self->writer->is_exact || source.token >= 0 || source.piece == self->spec->unknown_piece) return false;
  return spf_is_one_character(self->names[id]) || self->spec->algorithm == SPFAST_WORD;
}

/* `is_shadowed` marks the pieces that some token spells too, which spares the others a look-up. */
static bool owns_name(const spf_file_vocab *self, size_t id, const bool *is_shadowed) {
  spf_id_source source = self->spec->id_sources[id];
  if (source.token < 0 && !is_shadowed[source.piece] && !self->has_twins) return true;
  return spf_find_id(self->spec, self->names[id]) == (spfast_id)id;
}

static void name_entry(spf_file_vocab *self, size_t id, const bool *is_shadowed) {
  const spf_spec *spec = self->spec;
  spf_id_source source = spec->id_sources[id];
  spf_text name = spf_id_text(spec, (spfast_id)id);
  self->names[id] = name;
  self->pieces[id] = -1;
  int type = source.piece < 0 ? 0 : spf_piece_at(spec, source.piece)->type;
  bool has_name = name.size > 0 && owns_name(self, id, is_shadowed);
  if (has_name && spf_is_found_in_text(type) &&
      (source.token < 0 || spf_text_equal(name, spf_piece_text(spec, source.piece)))) {
    self->pieces[id] = source.piece;
    self->piece_types[source.piece] = (uint8_t)type;
    self->user_count += type == SPFAST_TOKEN_USER_DEFINED;
    if (self->writer->replaces_next_line && spf_text_equal(name, SPF_LITERAL(SPF_NEXT_LINE))) {
      self->names[id] = SPF_LITERAL(SPF_NEXT_LINE_STAND_IN);
      self->has_stand_in = true;
    }
  } else if (!has_name || (type != SPFAST_TOKEN_BYTE && needs_hiding(self, id))) {
    spf_hide_entry(self, id);
  }
}

static void warn_of_lost_pieces(const spf_file_vocab *self) {
  const spf_spec *spec = self->spec;
  spf_text missing = {0}, displaced = {0};
  for (int32_t piece = spf_piece_count(spec) - 1; piece >= 0; piece--) {
    if (self->piece_types[piece] || !spf_is_found_in_text(spf_piece_at(spec, piece)->type)) continue;
    if (spf_piece_id(spec, piece) == spf_unknown_id(spec))
      missing = spf_piece_text(spec, piece);
    else
      displaced = spf_piece_text(spec, piece);
  }
  if (missing.size)
    spf_warn(self->writer,
             "pieces that have no id of their own are split up instead of becoming the unknown token",
             missing);
  if (displaced.size)
    spf_warn(self->writer, "a piece whose id or spelling went to another token is no longer found in text",
             displaced);
}

bool spf_plan_vocab(spf_file_vocab *self, spf_writer *writer) {
  const spf_spec *spec = writer->spec;
  size_t count = spec->id_count, piece_count = (size_t)spf_piece_count(spec);
  while (spec->id_sources[count - 1].piece < 0 && listed_token(spec, count - 1)) count--;
  *self = (spf_file_vocab){writer, spec, .count = count};
  self->names = spf_writer_allocate(writer, count, sizeof *self->names);
  self->pieces = spf_writer_allocate(writer, count, sizeof *self->pieces);
  self->is_hidden = spf_writer_allocate(writer, count, sizeof *self->is_hidden);
  self->piece_types = spf_writer_allocate(writer, piece_count, sizeof *self->piece_types);
  bool *is_shadowed = spf_writer_allocate(writer, piece_count, sizeof *is_shadowed);
  if (writer->failed) return false;
  for (size_t i = 0; i < spf_token_count(spec); i++) {
    int32_t piece = spf_find_piece(spec, spf_token_at(spec, i)->text);
    if (piece >= 0) is_shadowed[piece] = true;
  }
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++)
    self->has_twins |= spf_piece_at(spec, piece)->has_twin;
  for (size_t id = 0; id < count; id++) name_entry(self, id, is_shadowed);
  warn_of_lost_pieces(self);

  self->user_pieces = spf_writer_allocate(writer, self->user_count, sizeof *self->user_pieces);
  if (writer->failed) return false;
  for (size_t piece = 0, listed = 0; piece < piece_count; piece++)
    if (self->piece_types[piece] == SPFAST_TOKEN_USER_DEFINED)
      self->user_pieces[listed++] = spf_piece_text(spec, (int32_t)piece);
  return true;
}

void spf_write_added_token(spf_json_writer *file, const spf_token *token, bool is_normalized) {
  spf_json_open_object(file, NULL, SPF_JSON_SPACED);
  spf_json_put_integer(file, "id", token->id);
  spf_json_put_text(file, "content", token->text);
  spf_json_put_bool(file, "single_word", token->single_word);
  spf_json_put_bool(file, "lstrip", token->lstrip);
  spf_json_put_bool(file, "rstrip", token->rstrip);
  spf_json_put_bool(file, "normalized", is_normalized);
  spf_json_put_bool(file, "special", token->special);
  spf_json_close(file);
}

/* A user-defined piece with a plain space is never found once spaces are escaped. */
static bool is_matched_user_piece(const spf_file_vocab *self, size_t id) {
  int32_t piece = id < self->count ? self->pieces[id] : -1;
  if (piece < 0 || self->piece_types[piece] != SPFAST_TOKEN_USER_DEFINED) return false;
  return !self->spec->normalizer.escape_whitespace ||
         !memchr(self->names[id].data, ' ', self->names[id].size);
}

static bool is_changed_by_map(const spf_spec *spec, spf_text text) {
  spf_text result;
  for (size_t at = 0; at < text.size; at += spf_utf8_size(text.data[at]))
    if (spf_charmap_match(&spec->normalizer.map, spf_text_slice(text, at, text.size), &result)) return true;
  return false;
}

/* Whether the Strip step may take something from the text. A token that it empties makes `tokenizers` panic.
 */
static bool may_be_stripped(const spf_writer *writer, spf_text text) {
  if (writer->trimming != SPF_TRIM_BY_NORMALIZER) return false;
  int32_t last;
  spf_last_character(text, &last);
  return spf_is_python_space(spf_code_point_at(text, 0)) || spf_is_python_space(last);
}

void spf_write_added_tokens(const spf_file_vocab *self, spf_json_writer *file) {
  const spf_spec *spec = self->spec;
  /* The standard style has no Split, so only an added token can keep a user-defined piece whole. */
  bool lists_user_pieces =
      !self->writer->is_exact && (spec->algorithm == SPFAST_BPE || spec->algorithm == SPFAST_CHAR);
  /* A normalizer that adds the prefix, or doubles a leading space, would do that to a normalized token too.
   */
  bool doubles_space = spec->prefix_space == SPFAST_PREFIX_EVERY && self->writer->trimming == SPF_NO_TRIMMING;
  bool is_normalized = self->writer->prefixing != SPF_PREFIX_BY_NORMALIZER && !doubles_space;
  spf_text first_piece = {0};
  spf_json_open_array(file, "added_tokens", SPF_JSON_INDENTED);
  for (size_t id = 0; id < spec->id_count; id++) {
    const spf_token *token = listed_token(spec, id);
    if (token) {
      spf_write_added_token(file, token, false);
    } else if (lists_user_pieces && is_matched_user_piece(self, id)) {
      spf_text name = self->names[id];
      bool is_changed = is_changed_by_map(spec, name) || may_be_stripped(self->writer, name);
      spf_write_added_token(file, &(spf_token){.text = name, .id = (spfast_id)id},
                            is_normalized && !is_changed);
      if (!first_piece.size) first_piece = name;
    }
  }
  spf_json_close(file);
  if (first_piece.size && self->writer->prefixing != SPF_NO_PREFIX)
    spf_warn(self->writer,
             "the standard style makes user-defined pieces added tokens, which moves the dummy prefix",
             first_piece);
  else if (first_piece.size && self->writer->trimming == SPF_TRIM_BY_SPLIT)
    spf_warn(self->writer, "the standard style makes user-defined pieces added tokens, and trims around them",
             first_piece);
}

/* A user-defined piece gets the score that SentencePiece gives it while encoding. */
static float score_of(const spf_file_vocab *self, size_t id) {
  if (self->spec->algorithm != SPFAST_UNIGRAM) return 0;
  if (self->pieces[id] < 0) return (float)self->reserved_score;
  const spf_piece *piece = spf_piece_at(self->spec, self->pieces[id]);
  return piece->type == SPFAST_TOKEN_NORMAL ? piece->score : (float)(0.1 * (piece->size - 1));
}

spf_digest spf_digest_vocab(const spf_file_vocab *self) {
  spf_digest digest = 0;
  for (size_t id = 0; id < self->count; id++)
    digest += spf_digest_entry(self->names[id], id, score_of(self, id));
  return digest;
}

void spf_write_vocab(const spf_file_vocab *self, spf_json_writer *file) {
  if (self->spec->algorithm == SPFAST_UNIGRAM) {
    spf_json_open_array(file, "vocab", SPF_JSON_UNINDENTED);
    for (size_t id = 0; id < self->count; id++) {
      spf_json_open_array(file, NULL, SPF_JSON_COMPACT);
      spf_json_put_text(file, NULL, self->names[id]);
      spf_json_put_float(file, NULL, score_of(self, id), SPF_DOUBLE_DIGITS);
      spf_json_close(file);
    }
  } else {
    spf_json_open_object(file, "vocab", SPF_JSON_UNINDENTED);
    for (size_t id = 0; id < self->count; id++) {
      spf_json_put_key(file, self->names[id]);
      spf_json_put_integer(file, NULL, (int64_t)id);
    }
  }
  spf_json_close(file);
}
