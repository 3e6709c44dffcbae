/* Fails each allocation in turn. Every call must then report it or give the right result
 * anyway, and nothing may leak. */
#include <string.h>

#include "api/objects.h"
#include "check.h"
#include "failing_allocator.h"

enum { ROOM = 1 << 16 };

typedef struct job {
  const char *path, *family;
  spfast_tokenizer *tokenizer, *copy;
  spfast_conversion *conversion;
  spfast_encoder *encoder;
  spfast_decoder *decoder;
  uint64_t digest; /* of every result */
  spfast_error error;
} job;

static void digest(job *self, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    self->digest = self->digest * 1099511628211U + ((const uint8_t *)bytes)[i] + 1;
}

/* Only one allocation fails, so a second try must work: a failure may spoil nothing. */
#define TRY_TWICE(call)                                                                                      \
  do {                                                                                                       \
    spfast_status status = (call);                                                                           \
    if (status == SPFAST_OK) break;                                                                          \
    if (status != SPFAST_ERROR_MEMORY)                                                                       \
      (void)fprintf(stderr, "%s, allocation %ld: %s\n", self->path, doomed, self->error.message);            \
    CHECK(status == SPFAST_ERROR_MEMORY && strstr(self->error.message, "memory"));                           \
    CHECK_OK(call);                                                                                          \
  } while (0)

static void use_encoder(job *self) {
  static const char text[] =
      "  The quick ``brown'' fox<s> e\xCC\x81\xEF\xBC\xA1 12, \xE6\x97\xA5\xFF [l] </s>\n"
      "abababababababababababababababababababababababababababababababababababababababab";
  static spfast_id ids[ROOM];
  static spfast_span spans[ROOM];
  static spfast_text pieces[ROOM];
  static char decoded[ROOM];
  const spfast_text texts[] = {{text, sizeof text - 1}, {text, 20}};
  const uint32_t flags = SPFAST_ADD_SPECIAL | SPFAST_PARSE_SPECIAL;
  spfast_error *error = &self->error;
  size_t count, size;
  uint64_t starts[3];
  TRY_TWICE(spfast_encoder_new(self->tokenizer, NULL, &self->encoder, error));
  TRY_TWICE(spfast_encode(self->encoder, text, texts->size, flags, ids, ROOM, &count, error));
  digest(self, ids, count * sizeof *ids);
  TRY_TWICE(spfast_encode_batch(self->encoder, texts, 2, 0, ids, ROOM, starts, error));
  digest(self, ids, (size_t)starts[2] * sizeof *ids);
  const spfast_segment segments[] = {{texts[0], true}, {texts[0], false}};
  TRY_TWICE(spfast_encode_segments(self->encoder, segments, 2, 0, ids, ROOM, &count, error));
  digest(self, ids, count * sizeof *ids);
  TRY_TWICE(spfast_encode_offsets(self->encoder, text, texts->size, flags, ids, spans, ROOM, &count, error));
  digest(self, spans, count * sizeof *spans);
  TRY_TWICE(spfast_encode_pieces(self->encoder, text, texts->size, flags, ids, pieces, ROOM, &count, error));
  for (size_t i = 0; i < count; i++) digest(self, pieces[i].data, pieces[i].size);
  TRY_TWICE(spfast_encode_input(self->encoder, texts, texts + 1, flags, NULL, ids, NULL, NULL, ROOM, &count,
                                error));
  digest(self, ids, count * sizeof *ids);
  TRY_TWICE(spfast_decode(self->tokenizer, ids, count, 0, decoded, ROOM, &size, error));
  digest(self, decoded, size);
  TRY_TWICE(spfast_decoder_new(self->tokenizer, 0, &self->decoder, error));
  TRY_TWICE(spfast_decoder_step(self->decoder, ids, count, decoded, ROOM, &size, error));
  digest(self, decoded, size);
  TRY_TWICE(spfast_describe(self->tokenizer, true, decoded, ROOM, &size, error));
  digest(self, decoded, size);
}

static void fill_batches(job *self) {
  static const char text[] =
      "  The quick fox<s> 12, \xE6\x97\xA5 the fox, the fox, the fox, the fox, the fox, the fox";
  static spfast_id ids[ROOM];
  static spfast_text pieces[ROOM];
  static int64_t values[ROOM];
  const spfast_text texts[] = {{text, 20}, {text, sizeof text - 1}};
  spfast_error *error = &self->error;
  uint64_t starts[3];
  TRY_TWICE(spfast_encode_batch_details(self->encoder, texts, 2, 0, ids, pieces, NULL, ROOM, starts, error));
  for (size_t i = 0; i < starts[2]; i++) digest(self, pieces[i].data, pieces[i].size);
  spfast_input_options each = {sizeof each, 12, .truncation = SPFAST_TRUNCATE_LONGEST_FIRST};
  spfast_inputs_options options = {sizeof options, &each, .keeps_overflow = true, .keeps_offsets = true};
  const spfast_input added[] = {{texts}, {texts, texts + 1}};
  spfast_inputs *inputs;
  TRY_TWICE(spfast_inputs_new(self->tokenizer, SPFAST_ADD_SPECIAL, &options, &inputs, error));
  TRY_TWICE(spfast_inputs_add(inputs, self->encoder, added, 1, error));
  TRY_TWICE(spfast_inputs_add(inputs, self->encoder, added, 2, error));
  for (int column = SPFAST_COLUMN_IDS; column <= SPFAST_COLUMN_OFFSETS; column++) {
    size_t count, rows = spfast_inputs_row_count(inputs);
    CHECK_OK(spfast_inputs_write(inputs, (spfast_column)column, 0, rows, values, ROOM, &count, error));
    digest(self, values, count * sizeof *values);
  }
  spfast_inputs_free(inputs);
}

static void sample(job *self) {
  static const char text[] =
      "The quick fox<s> 12, \xE6\x97\xA5 the fox, the fox, the fox "
      "abababababababababababababababababababababababababababababababababababababababab";
  static spfast_id ids[ROOM];
  static spfast_span spans[ROOM];
  const spfast_text texts[] = {{text, 20}, {text, sizeof text - 1}};
  spfast_error *error = &self->error;
  size_t count;
  uint64_t starts[5];
  double scores[4];
  for (size_t nbest_size = 0; nbest_size <= 3; nbest_size += 3) {
    spfast_sample_options options = {sizeof options, 0.2, nbest_size, .has_seed = true};
    TRY_TWICE(spfast_sample_batch(self->encoder, texts, 2, 0, &options, ids, ROOM, starts, error));
    digest(self, ids, (size_t)starts[2] * sizeof *ids);
    TRY_TWICE(spfast_sample(self->encoder, text, texts[1].size, SPFAST_PARSE_SPECIAL, &options, ids, NULL,
                            spans, ROOM, &count, error));
    digest(self, spans, count * sizeof *spans);
  }
  if (self->tokenizer->spec.algorithm != SPFAST_UNIGRAM) return;
  TRY_TWICE(spfast_nbest(self->encoder, text, texts[1].size, 0, 4, ids, NULL, spans, ROOM, starts, scores,
                         &count, error));
  digest(self, ids, (size_t)starts[count] * sizeof *ids);
  digest(self, scores, count * sizeof *scores);
}

static void normalize(job *self) {
  static const char text[] = "  The ``e\xCC\x81\xEF\xBC\xA1'' \xFF ";
  static char normalized[ROOM];
  static size_t origins[ROOM + 1];
  size_t size;
  if (strstr(self->path, "json")) return; /* another converter's file has no normalized text */
  TRY_TWICE(spfast_normalize(self->tokenizer, text, sizeof text - 1, normalized, origins, ROOM, &size,
                             &self->error));
  digest(self, normalized, size);
  digest(self, origins, (size + 1) * sizeof *origins);
  TRY_TWICE(spfast_list_rules(self->tokenizer, normalized, ROOM, &size, &self->error));
  digest(self, normalized, size);
}

static void compile_rules(job *self) {
  static const spfast_rule rules[] = {{{"ab", 2}, {"c", 1}}, {{"a", 1}, {NULL, 0}}, {{"bb", 2}, {"c", 1}}};
  static char map[ROOM];
  size_t size;
  TRY_TWICE(spfast_compile_rules(rules, 3, &allocator, map, ROOM, &size, &self->error));
  digest(self, map, size);
}

static void load(job *self) {
  spfast_load_options options = {
      .struct_size = sizeof options, .allocator = &allocator, .family = self->family, .pad_token = "a"};
  TRY_TWICE(spfast_load_file(self->path, &options, &self->tokenizer, &self->error));
  for (size_t i = 0; spfast_load_warning(self->tokenizer, i); i++) digest(self, "!", 1);
}

static void convert_and_load_back(job *self) {
  spfast_load_options options = {.struct_size = sizeof options, .allocator = &allocator};
  TRY_TWICE(spfast_convert(self->tokenizer, NULL, &self->conversion, &self->error));
  spfast_text json = spfast_conversion_json(self->conversion);
  digest(self, json.data, json.size);
  for (size_t i = 0; spfast_conversion_warning(self->conversion, i); i++) digest(self, "!", 1);
  TRY_TWICE(spfast_load_memory(json.data, json.size, &options, &self->copy, &self->error));
}

static void convert_to(job *self, spfast_format format) {
  spfast_convert_options options = {.struct_size = sizeof options, .format = format};
  spfast_conversion *conversion;
  TRY_TWICE(spfast_convert(self->tokenizer, &options, &conversion, &self->error));
  spfast_text contents = format == SPFAST_FORMAT_MODEL ? spfast_conversion_model(conversion)
                                                       : spfast_conversion_json(conversion);
  digest(self, contents.data, contents.size);
  for (size_t i = 0; spfast_conversion_warning(conversion, i); i++) digest(self, "!", 1);
  spfast_conversion_free(conversion);
}

static void snapshot_and_load_back(job *self) {
  static char data[ROOM * 8];
  size_t size;
  spfast_tokenizer *copy;
  TRY_TWICE(spfast_snapshot(self->tokenizer, data, sizeof data, &size, &self->error));
  digest(self, data, size);
  TRY_TWICE(spfast_load_snapshot(data, size, &allocator, &copy, &self->error));
  spfast_free(copy);
}

static uint64_t run(const char *path, const char *family, long to_fail) {
  job self = {.path = path, .family = family};
  made = 0;
  doomed = to_fail;
  load(&self);
  use_encoder(&self);
  fill_batches(&self);
  sample(&self);
  normalize(&self);
  compile_rules(&self);
  convert_and_load_back(&self);
  convert_to(&self, SPFAST_FORMAT_MODEL);
  convert_to(&self, SPFAST_FORMAT_FOLDER);
  snapshot_and_load_back(&self);
  spfast_decoder_free(self.decoder);
  spfast_encoder_free(self.encoder);
  spfast_conversion_free(self.conversion);
  spfast_free(self.copy);
  spfast_free(self.tokenizer);
  if (live != 0) (void)fprintf(stderr, "%s leaks when allocation %ld fails\n", path, to_fail);
  CHECK(live == 0);
  return self.digest;
}

static void fail_each(const char *path, const char *family) {
  uint64_t expected = run(path, family, -1);
  long count = made;
  CHECK(count > 10);
  for (long i = 0; i < count; i++) {
    bool is_same = run(path, family, i) == expected;
    if (!is_same) (void)fprintf(stderr, "%s gives other results when allocation %ld fails\n", path, i);
    CHECK(is_same);
  }
  printf("%s: %ld allocations\n", path, count);
}

/* With arguments, tries those sources instead. */
int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) fail_each(argv[i], NULL);
  if (argc > 1) return 0;
  fail_each("tests/fuzz/sources/bpe.model", "llama");
  fail_each("tests/fuzz/sources/unigram.model", NULL);
  fail_each("tests/fuzz/sources/albert.json", NULL);
  fail_each("tests/fuzz/sources/llama_flags.json", NULL);
  fail_each("tests/fuzz/sources/merges.gguf", NULL);
  fail_each("tests/fuzz/sources/scores.gguf", NULL);
  fail_each("tests/fuzz/sources/folder", NULL);
  fail_each("tests/fuzz/sources/stale_json", NULL);
  fail_each("tests/fuzz/sources/generic_json", NULL);
  return 0;
}
