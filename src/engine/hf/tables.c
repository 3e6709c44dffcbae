#include "engine/hf/steps.h"

typedef struct builder {
  spf_hf_encoder encoder; /* for its normalizers alone */
  spf_arena spellings;
  spf_buffer raw, normalized, spelled, hints; /* spf_trie_key */
  spf_text refused;
  bool spans_word_ends;
} builder;

static void add_key(builder *self, spf_buffer *keys, spf_text text, int32_t value) {
  self->spans_word_ends |= spf_may_span_word_end(text);
  spf_trie_add_key(keys, text, value);
}

/* The token's first part that no spelling of spaces can change, or else a space in either spelling. */
static void add_hint(builder *self, spf_text text) {
  size_t begin = 0;
  while (spf_mark_size(text, begin)) begin += spf_mark_size(text, begin);
  spf_trie_add_key(&self->hints, spf_text_slice(text, begin, spf_next_mark(text, begin)), 0);
  if (begin < text.size) return;
  spf_trie_add_key(&self->hints, SPF_LITERAL(" "), 0);
  spf_trie_add_key(&self->hints, SPF_LITERAL(SPF_SPACE_MARK), 0);
}

/* It is looked for as the normalizers spell it, prefix and all. */
static spfast_status add_normalized_token(builder *self, spf_text spelling, int32_t index) {
  if (self->encoder.tables->needed_normalizers == 0) add_hint(self, spelling);
  spf_hf_text part = {.aligned.text = spelling};
  spfast_status status = spf_run_normalizers(&self->encoder, self->encoder.spec->hf.normalizer_count, &part);
  if (status == SPFAST_ERROR_MEMORY) return status;
  spf_text text = status == SPFAST_OK ? part.aligned.text : SPF_LITERAL("");
  /* `tokenizers` finds an empty token between any two characters. */
  if (text.size == 0 || text.size > SPF_MAX_PIECE_SIZE || spf_utf8_valid_size(text) != text.size) {
    self->refused = spelling;
    return SPFAST_ERROR_UNSUPPORTED;
  }
  text = spf_arena_copy(&self->spellings, text);
  if (!text.data) return SPFAST_ERROR_MEMORY;
  add_key(self, &self->normalized, text, index);
  return SPFAST_OK;
}

/* Unigram in `tokenizers` knows no piece types, so it takes a byte or special piece from its spelling, and
 * at the score of 0 that converters give them it always prefers to. */
static void add_spelled_pieces(builder *self, bool with_special) {
  const spf_spec *spec = self->encoder.spec;
  for (int32_t number = 0; spec->algorithm == SPFAST_UNIGRAM && number < spf_piece_count(spec); number++) {
    const spf_piece *piece = spf_piece_at(spec, number);
    if (piece->type == SPFAST_TOKEN_NORMAL || piece->score < 0) continue;
    spf_id_source source = spec->id_sources[spf_piece_id(spec, number)];
    bool is_special = source.token >= 0 && spf_token_at(spec, (size_t)source.token)->special;
    if (source.piece == number && (with_special || !is_special))
      add_key(self, &self->spelled, spf_piece_text(spec, number), number);
  }
}

static spfast_status build_matchers(builder *self, bool with_special, spf_hf_matchers *matchers) {
  const spf_spec *spec = self->encoder.spec;
  for (size_t i = 0; i < spf_token_count(spec); i++) {
    const spf_token *token = spf_token_at(spec, i);
    if (token->match < (with_special ? SPF_MATCH_WHEN_PARSED : SPF_MATCH_ALWAYS)) continue;
    if (token->normalized)
      SPF_TRY(add_normalized_token(self, token->text, (int32_t)i));
    else
      add_key(self, &self->raw, token->text, (int32_t)i);
  }
  add_spelled_pieces(self, with_special);
  SPF_TRY(spf_matcher_build(&matchers->raw, &self->raw));
  SPF_TRY(spf_matcher_build(&matchers->normalized, &self->normalized));
  SPF_TRY(spf_matcher_build(&matchers->hints, &self->hints));
  return spf_matcher_build(&matchers->spelled, &self->spelled);
}

static bool is_plain_character(const spf_spec *spec, spf_text character) {
  spfast_id id = spf_find_id(spec, character);
  return spf_has_character(spec, character) && (id < 0 || spf_id_type(spec, id) != SPFAST_TOKEN_CONTROL);
}

/* The prefix needs a piece. So does each character of a special token that the model can make, since text
 * that may not give the token gives those. */
static spfast_status check_without_unknown(const spf_spec *spec, spfast_error *error) {
  spf_text needed = spf_has_character(spec, SPF_LITERAL(" ")) ? SPF_LITERAL("") : SPF_LITERAL(SPF_SPACE_MARK);
  for (size_t i = 0; i < spf_token_count(spec); i++) {
    int32_t piece = spec->id_sources[spf_token_at(spec, i)->id].piece;
    if (!spf_token_at(spec, i)->special || piece < 0 || spf_is_reserved(spf_piece_at(spec, piece)->type))
      continue;
    spf_text text = spf_piece_text(spec, piece);
    for (size_t at = 0; at < text.size; at += spf_utf8_size(text.data[at])) {
      spf_text character = {text.data + at, spf_utf8_size(text.data[at])};
      if (!is_plain_character(spec, character)) needed = character;
    }
  }
  if (needed.size == 0) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_UNSUPPORTED,
                  "the model has no unknown token, and no ordinary piece for %s; give it one of the two",
                  spf_quote(needed).text);
}

spfast_status spf_hf_tables_build(spf_hf_tables *tables, const spf_spec *spec, spfast_error *error) {
  if (spec->hf.lacks_unknown) SPF_TRY(check_without_unknown(spec, error));
  tables->spec = spec;
  spf_plan_normalizers(tables);
  spf_plan_pre_tokenizers(tables);
  spf_plan_word_ends(tables);
  spf_buffer empty = {.allocator = &spec->allocator};
  spf_edit_scratch scratch = spf_edit_scratch_empty(empty.allocator);
  spf_hf_encoder encoder = {tables, spec, .scratch = &scratch, .sink = &(spf_sink){.kind = SPF_IDS}};
  builder self = {encoder, {.allocator = empty.allocator}, empty, empty, empty, empty};
  spfast_status status = build_matchers(&self, false, &tables->matchers[false]);
  if (status == SPFAST_OK) status = build_matchers(&self, true, &tables->matchers[true]);
  tables->crosses_word_ends |= self.spans_word_ends;
  spf_edit_scratch_shrink(&scratch, 0);
  spf_arena_free(&self.spellings);
  spf_buffer *keys[] = {&self.raw, &self.normalized, &self.spelled, &self.hints};
  for (size_t i = 0; i < SPF_COUNT(keys); i++) spf_buffer_free(keys[i]);
  if (self.refused.data)
    return spf_fail(error, SPFAST_ERROR_UNSUPPORTED,
                    "the normalizers leave the added token %s empty, too long or not UTF-8; set its "
                    "\"normalized\" to false",
                    spf_quote(self.refused).text);
  return status == SPFAST_OK ? SPFAST_OK : spf_out_of_memory(error);
}

void spf_hf_tables_free(spf_hf_tables *tables, const spfast_allocator *allocator) {
  for (size_t i = 0; i < SPF_COUNT(tables->matchers); i++) {
    spf_matcher_free(&tables->matchers[i].raw, allocator);
    spf_matcher_free(&tables->matchers[i].normalized, allocator);
    spf_matcher_free(&tables->matchers[i].spelled, allocator);
    spf_matcher_free(&tables->matchers[i].hints, allocator);
  }
}

size_t spf_hf_ids_per_byte(const spf_spec *spec) {
  /* At worst each byte is a word with a prefix, or with the three bytes of a marker. */
  const spf_hf_steps *steps = &spec->hf;
  if (steps->pre_tokenizer_count == 0) return spf_most_pieces(spec, steps->growth);
  return spf_most_pieces(spec,
                         steps->growth * (steps->pre_tokenizers[0].kind == SPF_SPLIT_MARK_FIRST ? 4 : 2));
}
