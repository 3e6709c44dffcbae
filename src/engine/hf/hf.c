/* The tables of a published pipeline, and its added tokens. */
#include "engine/hf/run.h"

spf_published_run *spf_published_run_new(const spf_published *published, spf_worker *worker) {
  spf_buffer empty = {.allocator = &published->spec->allocator};
  spf_published_run *run = spf_allocate(empty.allocator, 1, sizeof *run);
  if (!run) return NULL;
  *run = (spf_published_run){.published = published,
                             .spec = published->spec,
                             .worker = worker,
                             .edited = {{empty, empty}, {empty, empty}},
                             .marked = {empty, empty},
                             .code_points = empty};
  return run;
}

void spf_published_run_free(spf_published_run *run) {
  if (!run) return;
  spf_stage_free(&run->edited[0]);
  spf_stage_free(&run->edited[1]);
  spf_stage_free(&run->marked);
  spf_buffer_free(&run->code_points);
  spf_release(&run->spec->allocator, run);
}

typedef struct builder {
  spf_published *published;
  spf_published_run *run;
  spf_arena spellings;
  spf_buffer raw, normalized, spelled, hints; /* spf_trie_key */
  spf_text refused;
} builder;

static void add_key(spf_buffer *keys, spf_text text, size_t value) {
  spf_trie_key key = {text.data, (uint32_t)text.size, (int32_t)value};
  if (text.size) spf_buffer_append(keys, &key, sizeof key);
}

/* The token's first part that no spelling of spaces can change, or else a space in either spelling. */
static void add_hint(builder *self, spf_text text) {
  size_t begin = 0;
  while (spf_mark_size(text, begin)) begin += spf_mark_size(text, begin);
  add_key(&self->hints, spf_text_slice(text, begin, spf_next_mark(text, begin)), 0);
  if (begin < text.size) return;
  add_key(&self->hints, SPF_LITERAL(" "), 0);
  add_key(&self->hints, SPF_LITERAL(SPF_SPACE_MARK), 0);
}

/* A normalized token is looked for as the normalizers spell it, prefix and all. */
static spfast_status add_token(builder *self, size_t index) {
  const spf_spec *spec = self->published->spec;
  const spf_token *token = spf_token_at(spec, index);
  spf_passage passage = {.mapped.text = token->text};
  if (token->normalized) {
    if (self->published->needed_edits == 0) add_hint(self, token->text);
    SPF_TRY(spf_run_edits(self->run, spec->hf.normalizer_count, &passage));
    spf_text text = passage.mapped.text;
    /* `tokenizers` finds an empty token between any two characters. */
    if (text.size == 0 || text.size > SPF_MAX_PIECE_SIZE || spf_utf8_valid_size(text) != text.size) {
      self->refused = token->text;
      return SPFAST_ERROR_UNSUPPORTED;
    }
    passage.mapped.text = spf_arena_copy(&self->spellings, text);
    if (!passage.mapped.text.data) return SPFAST_ERROR_MEMORY;
  }
  add_key(token->normalized ? &self->normalized : &self->raw, passage.mapped.text, index);
  return SPFAST_OK;
}

/* Unigram in `tokenizers` knows no piece types, so it takes a byte or special piece from its spelling, and
 * at the score of 0 that converters give them it always prefers to. */
static void add_spelled_pieces(builder *self, bool with_special) {
  const spf_spec *spec = self->published->spec;
  for (int32_t number = 0; spec->algorithm == SPFAST_UNIGRAM && number < spf_piece_count(spec); number++) {
    const spf_piece *piece = spf_piece_at(spec, number);
    if (piece->type == SPFAST_TOKEN_NORMAL || piece->score < 0) continue;
    spf_id_source source = spec->id_sources[spf_piece_id(spec, number)];
    bool is_special = source.token >= 0 && spf_token_at(spec, (size_t)source.token)->special;
    if (source.piece == number && (with_special || !is_special))
      add_key(&self->spelled, spf_piece_text(spec, number), (size_t)number);
  }
}

static spfast_status build_set(spf_token_set *set, spf_buffer *keys) {
  if (keys->failed) return SPFAST_ERROR_MEMORY;
  size_t count = SPF_ITEM_COUNT(spf_trie_key, *keys);
  spf_buffer_clear(keys);
  return spf_token_set_build(set, keys->allocator, SPF_ITEMS(spf_trie_key, *keys), count);
}

static spfast_status build_sets(builder *self, bool with_special) {
  const spf_spec *spec = self->published->spec;
  spf_published_sets *sets = &self->published->sets[with_special];
  for (size_t i = 0; i < spf_token_count(spec); i++)
    if (spf_token_at(spec, i)->match >= (with_special ? SPF_MATCH_WHEN_PARSED : SPF_MATCH_ALWAYS))
      SPF_TRY(add_token(self, i));
  add_spelled_pieces(self, with_special);
  SPF_TRY(build_set(&sets->raw, &self->raw));
  SPF_TRY(build_set(&sets->normalized, &self->normalized));
  SPF_TRY(build_set(&sets->hints, &self->hints));
  return build_set(&sets->spelled, &self->spelled);
}

spfast_status spf_published_new(const spf_spec *spec, spf_published **published, spfast_error *error) {
  *published = spf_allocate_zeroed(&spec->allocator, 1, sizeof **published);
  if (!*published) return spf_out_of_memory(error);
  (*published)->spec = spec;
  spf_plan_edits(*published);
  spf_plan_splits(*published);
  spf_buffer empty = {.allocator = &spec->allocator};
  builder self = {*published,
                  spf_published_run_new(*published, NULL),
                  {.allocator = empty.allocator},
                  empty,
                  empty,
                  empty,
                  empty};
  spfast_status status = self.run ? build_sets(&self, false) : SPFAST_ERROR_MEMORY;
  if (status == SPFAST_OK) status = build_sets(&self, true);
  spf_published_run_free(self.run);
  spf_arena_free(&self.spellings);
  spf_buffer_free(&self.raw);
  spf_buffer_free(&self.normalized);
  spf_buffer_free(&self.spelled);
  spf_buffer_free(&self.hints);
  if (status == SPFAST_ERROR_UNSUPPORTED)
    return spf_fail(error, status,
                    "the normalizers leave the added token %s empty, too long or not UTF-8; set its "
                    "\"normalized\" to false",
                    spf_quote(self.refused).text);
  return status == SPFAST_OK ? SPFAST_OK : spf_out_of_memory(error);
}

void spf_published_free(spf_published *published) {
  if (!published) return;
  const spfast_allocator *allocator = &published->spec->allocator;
  for (size_t i = 0; i < SPF_COUNT(published->sets); i++) {
    spf_token_set_free(&published->sets[i].raw, allocator);
    spf_token_set_free(&published->sets[i].normalized, allocator);
    spf_token_set_free(&published->sets[i].spelled, allocator);
    spf_token_set_free(&published->sets[i].hints, allocator);
  }
  spf_release(allocator, published);
}

size_t spf_published_ids_per_byte(const spf_published *published) {
  /* At worst each byte is a word with a prefix, and both fall back to three byte pieces. */
  size_t words = published->spec->hf.pre_tokenizer_count ? 2 : 1;
  return published->spec->hf.growth * words * (published->spec->byte_fallback ? 3 : 1);
}

typedef spfast_status (*passage_encoder)(spf_published_run *run, spf_passage passage);

static spfast_status encode_around_tokens(spf_published_run *run, const spf_token_set *set,
                                          spf_passage passage, passage_encoder encode_between) {
  spf_text text = passage.mapped.text;
  size_t at = 0; /* past the last token, and the white space that it took */
  spfast_span found = {0};
  for (int32_t index; (index = spf_token_find(set, text, found.end, &found)) >= 0;) {
    const spf_token *token = spf_token_at(run->spec, (size_t)index);
    if (token->single_word && spf_touches_word(text, found)) continue;
    spfast_span span = {spf_max(found.begin, at), spf_max(found.end, at)};
    if (token->lstrip)
      span.begin = at + spf_white_space_start(spf_text_slice(text, at, span.begin), span.begin - at);
    if (token->rstrip) span.end = spf_white_space_end(text, span.end);
    if (token->lstrip && span.begin == span.end) continue; /* white space that the last token took */
    SPF_TRY(encode_between(run, spf_passage_slice(&passage, at, span.begin)));
    SPF_TRY(spf_put_id(run, token->id, -1, &passage.mapped, span));
    at = span.end;
  }
  return encode_between(run, spf_passage_slice(&passage, at, text.size));
}

static spfast_status encode_normalized(spf_published_run *run, spf_passage passage) {
  return spf_run_splits(run, 0, passage);
}

static spfast_status encode_stretch(spf_published_run *run, spf_passage passage) {
  const spf_published_sets *sets = run->sets;
  spfast_span hint;
  if (!sets->normalized.trie.units ||
      (sets->hints.trie.units && spf_token_find(&sets->hints, passage.mapped.text, 0, &hint) < 0)) {
    SPF_TRY(spf_run_edits(run, run->published->needed_edits, &passage));
    return encode_normalized(run, passage);
  }
  SPF_TRY(spf_run_edits(run, run->spec->hf.normalizer_count, &passage));
  return encode_around_tokens(run, &sets->normalized, passage, encode_normalized);
}

static spfast_status encode_text(spf_published_run *run, spf_text text, uint32_t flags) {
  run->parses_special = flags & SPFAST_PARSE_SPECIAL;
  run->sets = &run->published->sets[run->parses_special];
  spf_passage passage = {.mapped.text = text,
                         .place = flags & SPFAST_CONTINUATION ? SPF_PLACE_CONTINUED : SPF_PLACE_FIRST};
  return encode_around_tokens(run, &run->sets->raw, passage, encode_stretch);
}

spfast_status spf_published_encode(spf_published_run *run, spf_text text, uint32_t flags, spf_ids *ids) {
  run->ids = ids;
  run->trace = NULL;
  return encode_text(run, text, flags);
}

spfast_status spf_published_trace(spf_published_run *run, spf_text text, uint32_t flags, spf_trace *trace) {
  run->trace = trace;
  return encode_text(run, text, flags);
}
