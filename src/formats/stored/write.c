#include "formats/json/writer.h"
#include "formats/stored/format.h"

#include <math.h>

#include "formats/hf_write/steps/writer.h"
#include "formats/json/encodings.h"
#include "formats/json/tree.h"

const spf_switch spf_block_switches[] = {
    {"add_dummy_prefix", offsetof(spf_spec, normalizer.add_dummy_prefix)},
    {"remove_extra_whitespace", offsetof(spf_spec, normalizer.remove_extra_whitespace)},
    {"escape_whitespace", offsetof(spf_spec, normalizer.escape_whitespace)},
    {"whitespace_as_suffix", offsetof(spf_spec, whitespace_as_suffix)},
    {"byte_fallback", offsetof(spf_spec, byte_fallback)},
    {"keeps_leading_space", offsetof(spf_spec, keeps_leading_space)},
    {"denormalizer_prefix", offsetof(spf_spec, denormalizer.add_dummy_prefix)},
    {"denormalizer_trims", offsetof(spf_spec, denormalizer.remove_extra_whitespace)},
    {"denormalizer_escapes", offsetof(spf_spec, denormalizer.escape_whitespace)},
    {"no_second_eos", offsetof(spf_spec, family.no_second_eos)},
    {"splits_special", offsetof(spf_spec, family.splits_special)},
    {"pads_left", offsetof(spf_spec, family.pads_left)},
    {"truncates_left", offsetof(spf_spec, family.truncates_left)},
    {"gives_type_ids", offsetof(spf_spec, family.gives_type_ids)},
    {"gives_no_mask", offsetof(spf_spec, family.gives_no_mask)},
    {NULL, 0}};

static void put_key(spf_writer *self, const char *key) {
  spf_buffer_format(self->out, "\"%s\":", key);
}

static void put_number(spf_writer *self, const char *key, long long value) {
  put_key(self, key);
  spf_buffer_format(self->out, "%lld,", value);
}

static void put_text(spf_writer *self, const char *key, spf_text text) {
  put_key(self, key);
  spf_json_append_string(self->out, text);
  spf_put(self, ",");
}

static void put_ids(spf_writer *self, const char *key, const spfast_id *ids, size_t count) {
  put_key(self, key);
  spf_put(self, "[");
  for (size_t i = 0; i < count; i++) spf_buffer_format(self->out, "%d,", ids[i]);
  spf_end_list(self, "],");
}

static void put_template(spf_writer *self, const char *key, const spf_template *template) {
  put_key(self, key);
  spf_put(self, "[");
  for (size_t i = 0; i < template->count; i++)
    spf_buffer_format(self->out, "[%d,%d],", template->items[i].id, template->items[i].type_id);
  spf_end_list(self, "],");
}

static bool is_in_vocabulary(const spf_writer *self, spfast_id id, spf_text text) {
  return (size_t)id < self->entry_count && spf_text_equal(self->entries[id].name, text);
}

static void end_run(spf_writer *self, spfast_id id, spf_text text) {
  if (!is_in_vocabulary(self, id, text)) {
    spf_put(self, ",");
    spf_json_append_string(self->out, text);
  }
  spf_put(self, "],");
}

static bool shows_piece(const spf_writer *self, int32_t piece) {
  return is_in_vocabulary(self, spf_piece_id(self->spec, piece), spf_piece_text(self->spec, piece));
}

static bool shows_score(const spf_writer *self, int32_t piece) {
  return self->spec->algorithm == SPFAST_UNIGRAM && self->piece_types[piece] == SPFAST_TOKEN_NORMAL;
}

static bool follows(const spf_writer *self, int32_t first, int32_t piece) {
  const spf_spec *spec = self->spec;
  return piece < spf_piece_count(spec) && shows_piece(self, first) && shows_piece(self, piece) &&
         spf_piece_at(spec, first)->type == spf_piece_at(spec, piece)->type &&
         spf_piece_id(spec, piece) - spf_piece_id(spec, first) == piece - first &&
         shows_score(self, first) == shows_score(self, piece);
}

/* How many pieces from `first` on have one score, or one that falls by 1 each time; at most `most`. */
static int32_t count_regular(const spf_writer *self, int32_t first, bool descends, int32_t most) {
  int32_t count = 1;
  for (; count < most && follows(self, first, first + count); count++) {
    float score = spf_piece_at(self->spec, first + count)->score;
    float expected = spf_run_score(spf_piece_at(self->spec, first)->score, descends, (size_t)count);
    if (!shows_score(self, first) && (score != expected || !signbit(score) != !signbit(expected))) break;
  }
  return count;
}

static bool starts_regular_run(const spf_writer *self, int32_t first) {
  enum { WORTH_A_RUN = 4 };
  return shows_score(self, first) || count_regular(self, first, false, WORTH_A_RUN) == WORTH_A_RUN ||
         count_regular(self, first, true, WORTH_A_RUN) == WORTH_A_RUN;
}

/* Writes [first id, count, type, scores, step] and returns the count. */
static int32_t put_piece_run(spf_writer *self, int32_t first) {
  const spf_spec *spec = self->spec;
  bool is_regular = starts_regular_run(self, first),
       descends = is_regular && count_regular(self, first, false, 2) == 1;
  int32_t count = is_regular ? count_regular(self, first, descends, INT32_MAX) : 1;
  while (!is_regular && follows(self, first, first + count) && !starts_regular_run(self, first + count))
    count++;
  bool is_list = !is_regular && count > 1;
  spf_buffer_format(self->out, "[%d,%d,%d,%s", spf_piece_id(spec, first), count,
                    spf_piece_at(spec, first)->type, is_list ? "[" : "");
  if (shows_score(self, first)) spf_put(self, "null");
  for (int32_t i = 0; !shows_score(self, first) && i < (is_list ? count : 1); i++) {
    if (i > 0) spf_put(self, ",");
    spf_append_float(self->out, spf_piece_at(spec, first + i)->score, SPF_FLOAT_DIGITS);
  }
  spf_put(self, is_list ? "],0" : descends && count > 1 ? ",-1" : ",0");
  end_run(self, spf_piece_id(spec, first), spf_piece_text(spec, first));
  return count;
}

static void put_pieces(spf_writer *self) {
  put_key(self, "pieces");
  spf_put(self, "[");
  for (int32_t first = 0; first < spf_piece_count(self->spec);) first += put_piece_run(self, first);
  spf_end_list(self, "],");
}

static int flags_of(const spf_token *token) {
  return (int)token->match | (token->special ? SPF_BLOCK_SPECIAL : 0) |
         (token->lstrip ? SPF_BLOCK_LSTRIP : 0) | (token->rstrip ? SPF_BLOCK_RSTRIP : 0) |
         (token->single_word ? SPF_BLOCK_SINGLE_WORD : 0) | (token->normalized ? SPF_BLOCK_NORMALIZED : 0);
}

/* Runs of [first id, count, flags]. */
static void put_tokens(spf_writer *self) {
  const spf_token *tokens = SPF_ITEMS(const spf_token, self->spec->tokens);
  size_t count = spf_token_count(self->spec);
  put_key(self, "tokens");
  spf_put(self, "[");
  for (size_t begin = 0, end; begin < count; begin = end) {
    const spf_token *first = &tokens[begin];
    end = begin + 1;
    while (end < count && tokens[end].id == tokens[end - 1].id + 1 &&
           flags_of(&tokens[end]) == flags_of(first) && is_in_vocabulary(self, first->id, first->text) &&
           is_in_vocabulary(self, tokens[end].id, tokens[end].text))
      end++;
    spf_buffer_format(self->out, "[%d,%zu,%d", first->id, end - begin, flags_of(first));
    end_run(self, first->id, first->text);
  }
  spf_end_list(self, "],");
}

static void put_family(spf_writer *self) {
  const spf_family_spec *family = &self->spec->family;
  put_template(self, "single", &family->single);
  put_template(self, "pair", &family->pair);
  if (family->name.size) put_text(self, "family", family->name);
  if (family->reason.size) put_text(self, "reason", family->reason);
  if (family->steps) put_number(self, "steps", family->steps);
  if (family->prefixed_count) put_ids(self, "prefixed_ids", family->prefixed_ids, family->prefixed_count);
  if (family->pad_type_id) put_number(self, "pad_type_id", family->pad_type_id);
  if (family->max_length) put_number(self, "max_length", (long long)family->max_length);
  if (family->settings.size) put_text(self, "settings", family->settings);
}

void spf_write_block(spf_writer *self, const spf_digests *digests) {
  const spf_spec *spec = self->spec;
  spf_put(self, "{");
  put_number(self, "version", SPF_BLOCK_VERSION);
  put_number(self, "algorithm", spec->algorithm);
  put_number(self, "prefix_space", spec->prefix_space);
  put_number(self, "id_count", (long long)spec->id_count);
  put_key(self, "switches");
  spf_put(self, "[");
  for (const spf_switch *item = spf_block_switches; item->name; item++)
    if (*(const bool *)((const char *)spec + item->offset))
      spf_buffer_format(self->out, "\"%s\",", item->name);
  spf_end_list(self, "],");
  put_text(self, "unknown_surface", spec->unknown_surface);
  if (spec->denormalizer.map_bytes.size) {
    put_key(self, "denormalizer");
    spf_append_base64(self->out, spec->denormalizer.map_bytes);
    spf_put(self, ",");
  }
  put_ids(self, "roles", spec->roles, SPF_ROLE_COUNT);
  put_family(self);
  put_pieces(self);
  put_tokens(self);
  put_key(self, "digests");
  spf_put(self, "{");
  put_number(self, "pipeline", digests->pipeline);
  put_number(self, "added_tokens", digests->added_tokens);
  put_number(self, "post_processor", digests->post_processor);
  put_number(self, "vocab", digests->vocab);
  put_number(self, "merges", digests->merges);
  spf_end_list(self, "}}");
}
