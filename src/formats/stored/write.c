#include "formats/stored/write.h"

#include <math.h>

#include "formats/json/writer.h"
#include "formats/stored/chat_templates.h"
#include "formats/stored/format.h"

typedef struct block_writer {
  const spf_spec *spec;
  spf_written_vocab vocab;
  spf_json_writer *json;
} block_writer;

static void put_numbers(spf_json_writer *json, const char *key, const int32_t *numbers, size_t count) {
  spf_json_open_array(json, key, SPF_JSON_COMPACT);
  for (size_t i = 0; i < count; i++) spf_json_put_integer(json, NULL, numbers[i]);
  spf_json_close(json);
}

static void put_template(spf_json_writer *json, const char *key, const spf_template *template) {
  spf_json_open_array(json, key, SPF_JSON_COMPACT);
  for (size_t i = 0; i < template->count; i++)
    put_numbers(json, NULL, (int32_t[]){template->items[i].id, template->items[i].type_id}, 2);
  spf_json_close(json);
}

static bool vocab_has(const block_writer *self, spfast_id id, spf_text text) {
  return (size_t)id < self->vocab.count && spf_text_equal(self->vocab.names[id], text);
}

static bool vocab_has_piece(const block_writer *self, int32_t piece) {
  return vocab_has(self, spf_piece_id(self->spec, piece), spf_piece_text(self->spec, piece));
}

static bool vocab_has_score(const block_writer *self, int32_t piece) {
  return self->spec->algorithm == SPFAST_UNIGRAM && self->vocab.piece_types[piece] == SPFAST_TOKEN_NORMAL &&
         vocab_has_piece(self, piece);
}

/* `kind` is the pieces' type, or the tokens' flags. */
static void open_run(const block_writer *self, spfast_id id, int32_t count, int kind) {
  spf_json_open_array(self->json, NULL, SPF_JSON_COMPACT);
  spf_json_put_integer(self->json, NULL, id);
  spf_json_put_integer(self->json, NULL, count);
  spf_json_put_integer(self->json, NULL, kind);
}

static void close_run(const block_writer *self, spfast_id id, spf_text text) {
  if (!vocab_has(self, id, text)) spf_json_put_text(self->json, NULL, text);
  spf_json_close(self->json);
}

/* Whether `piece` can be in the run that starts with `first`, whatever its score. */
static bool fits_run(const block_writer *self, int32_t first, int32_t piece) {
  const spf_spec *spec = self->spec;
  return piece < spf_piece_count(spec) && vocab_has_piece(self, first) && vocab_has_piece(self, piece) &&
         spf_piece_at(spec, first)->type == spf_piece_at(spec, piece)->type &&
         spf_piece_id(spec, piece) - spf_piece_id(spec, first) == piece - first &&
         vocab_has_score(self, first) == vocab_has_score(self, piece);
}

/* How many pieces from `first` on need no list of scores, up to `most`. Their scores are in the vocabulary,
 * or are all the same, or with `descends` fall by 1 each time. */
static int32_t count_predictable(const block_writer *self, int32_t first, bool descends, int32_t most) {
  int32_t count = 1;
  for (; count < most && fits_run(self, first, first + count); count++) {
    float score = spf_piece_at(self->spec, first + count)->score;
    float expected = spf_run_score(spf_piece_at(self->spec, first)->score, descends, (size_t)count);
    bool is_expected = score == expected && !signbit(score) == !signbit(expected);
    if (!is_expected && !vocab_has_score(self, first)) break;
  }
  return count;
}

static bool starts_predictable_run(const block_writer *self, int32_t first) {
  enum { WORTH_A_RUN = 4 };
  return vocab_has_score(self, first) || count_predictable(self, first, false, WORTH_A_RUN) == WORTH_A_RUN ||
         count_predictable(self, first, true, WORTH_A_RUN) == WORTH_A_RUN;
}

/* Writes the run that starts with `first`, and returns its count. */
static int32_t put_piece_run(const block_writer *self, int32_t first) {
  const spf_piece *pieces = spf_piece_at(self->spec, first);
  bool is_predictable = starts_predictable_run(self, first);
  bool descends = is_predictable && count_predictable(self, first, false, 2) == 1;
  int32_t count = is_predictable ? count_predictable(self, first, descends, INT32_MAX) : 1;
  while (!is_predictable && fits_run(self, first, first + count) &&
         !starts_predictable_run(self, first + count))
    count++;
  open_run(self, spf_piece_id(self->spec, first), count, pieces[0].type);
  if (vocab_has_score(self, first)) {
    spf_json_put_null(self->json, NULL);
  } else if (is_predictable || count == 1) {
    spf_json_put_float(self->json, NULL, pieces[0].score, SPF_FLOAT_DIGITS);
  } else {
    spf_json_open_array(self->json, NULL, SPF_JSON_COMPACT);
    for (int32_t i = 0; i < count; i++)
      spf_json_put_float(self->json, NULL, pieces[i].score, SPF_FLOAT_DIGITS);
    spf_json_close(self->json);
  }
  spf_json_put_integer(self->json, NULL, descends && count > 1 ? -1 : 0);
  close_run(self, spf_piece_id(self->spec, first), spf_piece_text(self->spec, first));
  return count;
}

static int flags_of(const spf_token *token) {
  return (int)token->match | (token->special ? SPF_BLOCK_SPECIAL : 0) |
         (token->lstrip ? SPF_BLOCK_LSTRIP : 0) | (token->rstrip ? SPF_BLOCK_RSTRIP : 0) |
         (token->single_word ? SPF_BLOCK_SINGLE_WORD : 0) | (token->normalized ? SPF_BLOCK_NORMALIZED : 0);
}

/* Writes the run that starts with the token at `index`, and returns its count. */
static size_t put_token_run(const block_writer *self, size_t index) {
  const spf_token *tokens = spf_token_at(self->spec, index);
  size_t most = vocab_has(self, tokens[0].id, tokens[0].text) ? spf_token_count(self->spec) - index : 1;
  size_t count = 1;
  while (count < most && tokens[count].id == tokens[count - 1].id + 1 &&
         flags_of(&tokens[count]) == flags_of(&tokens[0]) &&
         vocab_has(self, tokens[count].id, tokens[count].text))
    count++;
  open_run(self, tokens[0].id, (int32_t)count, flags_of(&tokens[0]));
  close_run(self, tokens[0].id, tokens[0].text);
  return count;
}

static void put_family(spf_json_writer *json, const spf_family_spec *family) {
  put_template(json, "single", &family->single);
  put_template(json, "pair", &family->pair);
  if (family->name.size) spf_json_put_text(json, "family", family->name);
  if (family->reason.size) spf_json_put_text(json, "reason", family->reason);
  if (family->steps) spf_json_put_integer(json, "steps", family->steps);
  if (family->prefixed_count) put_numbers(json, "prefixed_ids", family->prefixed_ids, family->prefixed_count);
  if (family->pad_type_id) spf_json_put_integer(json, "pad_type_id", family->pad_type_id);
  if (family->max_length) spf_json_put_integer(json, "max_length", (int64_t)family->max_length);
}

static void put_settings(spf_json_writer *json, const spf_spec *spec) {
  spf_buffer scratch = {.allocator = &spec->allocator};
  spf_text settings = spf_settings_to_store(spec, &scratch);
  if (settings.size) spf_json_put_text(json, "settings", settings);
  json->out->failed |= scratch.failed;
  spf_buffer_free(&scratch);
}

void spf_write_block(spf_buffer *out, const spf_spec *spec, spf_written_vocab vocab,
                     const spf_digests *digests) {
  spf_json_writer *json = &(spf_json_writer){.out = out};
  block_writer self = {spec, vocab, json};
  spf_json_open_object(json, NULL, SPF_JSON_COMPACT);
  spf_json_put_integer(json, "version", SPF_BLOCK_VERSION);
  spf_json_put_integer(json, SPF_BLOCK_REVISION_KEY, SPF_BLOCK_REVISION);
  spf_json_put_integer(json, "algorithm", spec->algorithm);
  spf_json_put_integer(json, "prefix_space", spec->prefix_space);
  spf_json_put_integer(json, "id_count", (int64_t)spec->id_count);
  spf_json_open_array(json, "switches", SPF_JSON_COMPACT);
  for (size_t i = 0; i < SPF_COUNT(spf_block_switches); i++) {
    const bool *is_on = (const bool *)((const char *)spec + spf_block_switches[i].offset);
    if (*is_on) spf_json_put_string(json, NULL, spf_block_switches[i].name);
  }
  spf_json_close(json);
  spf_json_put_text(json, "unknown_surface", spec->unknown_surface);
  if (spec->denormalizer.map_bytes.size)
    spf_json_put_base64(json, "denormalizer", spec->denormalizer.map_bytes);
  put_numbers(json, "roles", spec->roles, SPF_ROLE_COUNT);
  size_t eos_count = spec->roles[SPFAST_ROLE_EOS] == SPFAST_NO_ID ? 0 : 1;
  if (spec->end_count > eos_count) put_numbers(json, "end_ids", spec->end_ids, spec->end_count);
  put_family(json, &spec->family);
  put_settings(json, spec);

  spf_json_open_array(json, "pieces", SPF_JSON_COMPACT);
  for (int32_t first = 0; first < spf_piece_count(spec);) first += put_piece_run(&self, first);
  spf_json_close(json);
  spf_json_open_array(json, "tokens", SPF_JSON_COMPACT);
  for (size_t first = 0; first < spf_token_count(spec);) first += put_token_run(&self, first);
  spf_json_close(json);

  spf_json_open_object(json, "digests", SPF_JSON_COMPACT);
  spf_json_put_integer(json, "pipeline", digests->pipeline);
  spf_json_put_integer(json, "added_tokens", digests->added_tokens);
  spf_json_put_integer(json, "post_processor", digests->post_processor);
  spf_json_put_integer(json, "vocab", digests->vocab);
  spf_json_put_integer(json, "merges", digests->merges);
  spf_json_close(json);
  spf_json_close(json);
}
