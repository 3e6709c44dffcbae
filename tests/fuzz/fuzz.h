/* What the fuzz targets share: checks that must hold for any tokenizer that loads, on any text. */
#ifndef SPF_TESTS_FUZZ_H
#define SPF_TESTS_FUZZ_H

#include <stdio.h>
#include <stdlib.h>

#include "api/encoder.h"

/* The test that replays kept inputs names each target's function itself. */
#ifndef FUZZ_TARGET
#define FUZZ_TARGET(name)                                                                                    \
  static void fuzz_##name(spf_text input);                                                                   \
  int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);                                              \
  int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {                                             \
    fuzz_##name((spf_text){(const char *)data, size});                                                       \
    return 0;                                                                                                \
  }                                                                                                          \
  static void fuzz_##name(spf_text input)
#endif

#define MUST(condition)                                                                                      \
  do {                                                                                                       \
    if (!(condition)) {                                                                                      \
      fprintf(stderr, "%s:%d: %s does not hold\n", __FILE__, __LINE__, #condition);                          \
      abort();                                                                                               \
    }                                                                                                        \
  } while (0)

/* Of exactly the size asked, so that the sanitizer sees one byte too many. */
static inline void *exactly(size_t count, size_t size) {
  void *memory = malloc(spf_max(count * size, 1));
  MUST(memory);
  return memory;
}

static inline bool is_utf8(const char *text, size_t size) {
  return spf_utf8_valid_size((spf_text){text, size}) == size;
}

static inline void check_refusal(spfast_status status, const spfast_error *error) {
  MUST(status != SPFAST_OK && status != SPFAST_ERROR_MEMORY && status == error->status && error->message[0]);
  MUST(is_utf8(error->message, strlen(error->message)));
  for (const char *at = error->message; *at; at++) MUST((uint8_t)*at >= ' ' && *at != 0x7F);
}

static inline void check_decoding(const spfast_tokenizer *tokenizer, const spfast_id *ids, size_t count,
                                  uint32_t flags) {
  size_t size, at = 0, step;
  spfast_status status = spfast_decode(tokenizer, ids, count, flags, NULL, 0, &size, NULL);
  MUST(status == SPFAST_OK || status == SPFAST_ERROR_SHORT_BUFFER);
  char *whole = exactly(size, 1), *joined = exactly(size, 1);
  MUST(spfast_decode(tokenizer, ids, count, flags, whole, size, &step, NULL) == SPFAST_OK && step == size);
  spfast_decoder *decoder;
  MUST(spfast_decoder_new(tokenizer, flags, &decoder, NULL) == SPFAST_OK);
  for (size_t i = 0; i <= count; i++, at += step) {
    status = i < count ? spfast_decoder_step(decoder, ids + i, 1, joined + at, size - at, &step, NULL)
                       : spfast_decoder_flush(decoder, joined + at, size - at, &step, NULL);
    MUST(status == SPFAST_OK && is_utf8(joined + at, step));
  }
  MUST(at == size && memcmp(whole, joined, size) == 0);
  spfast_decoder_free(decoder);
  free(whole);
  free(joined);
}

static inline spfast_id *encoded(spfast_encoder *encoder, spf_text text, uint32_t flags, size_t *count) {
  spfast_status status = spfast_encode(encoder, text.data, text.size, flags, NULL, 0, count, NULL);
  MUST(status == SPFAST_OK || status == SPFAST_ERROR_SHORT_BUFFER);
  spfast_id *ids = exactly(*count, sizeof *ids);
  size_t again;
  MUST(spfast_encode(encoder, text.data, text.size, flags, ids, *count, &again, NULL) == SPFAST_OK &&
       again == *count);
  return ids;
}

/* The fast path against the plain one, which offsets take. */
static inline void check_encoding(spfast_encoder *encoder, spf_text text, uint32_t flags) {
  const spfast_tokenizer *tokenizer = encoder->tokenizer;
  size_t count, plain_count;
  spfast_id *ids = encoded(encoder, text, flags, &count), *plain = exactly(count, sizeof *plain);
  spfast_span *spans = exactly(count, sizeof *spans);
  MUST(count <= spfast_max_ids(tokenizer, text.size));
  MUST(spfast_encode_offsets(encoder, text.data, text.size, flags, plain, spans, count, &plain_count, NULL) ==
       SPFAST_OK);
  MUST(plain_count == count && memcmp(ids, plain, count * sizeof *ids) == 0);
  for (size_t i = 0; i < count; i++) {
    MUST((size_t)ids[i] < spfast_vocab_size(tokenizer));
    MUST(spans[i].begin <= spans[i].end && spans[i].end <= text.size);
  }
  check_decoding(tokenizer, ids, count, flags & SPFAST_PARSE_SPECIAL ? SPFAST_KEEP_SPECIAL : 0);
  free(ids);
  free(plain);
  free(spans);
}

static inline spfast_encoder *new_encoder(const spfast_tokenizer *tokenizer) {
  spfast_encoder_options options = {.struct_size = sizeof options, .cache_bytes = 16384};
  spfast_encoder *encoder;
  MUST(spfast_encoder_new(tokenizer, &options, &encoder, NULL) == SPFAST_OK);
  return encoder;
}

/* Hard text, then some of the tokenizer's own spellings glued together. */
static inline spf_text sample_for(const spfast_tokenizer *tokenizer, spf_buffer *sample) {
  spf_buffer_append_text(
      sample, SPF_LITERAL("  The ab abc\r\n<s>e\xCC\x81 \xEF\xBC\xA1\xE6\x97\xA5\0\xFF 12, </s> "));
  size_t count = spfast_vocab_size(tokenizer);
  for (size_t i = 0; i < 24 && sample->size < 512; i++)
    spf_buffer_append_text(sample, spfast_id_to_token(tokenizer, (spfast_id)(count - 1 - i * 7 % count)));
  MUST(!sample->failed);
  return spf_buffer_text(sample);
}

/* Our own file must load, and give the same ids again. */
static inline void check_conversion(spfast_encoder *encoder, spf_text text, spfast_style style) {
  spfast_convert_options options = {.struct_size = sizeof options, .style = style};
  spfast_conversion *conversion;
  spfast_error error;
  spfast_status status = spfast_convert(encoder->tokenizer, &options, &conversion, &error);
  if (status != SPFAST_OK) {
    check_refusal(status, &error);
    return;
  }
  spf_text json = spfast_conversion_json(conversion);
  spfast_tokenizer *copy;
  status = spfast_load_memory(json.data, json.size, NULL, &copy, &error);
  if (status != SPFAST_OK) fprintf(stderr, "%s\n", error.message);
  MUST(status == SPFAST_OK);
  spfast_encoder *copy_encoder = new_encoder(copy);
  size_t count, copy_count;
  spfast_id *ids = encoded(encoder, text, SPFAST_ADD_SPECIAL | SPFAST_PARSE_SPECIAL, &count);
  spfast_id *copy_ids = encoded(copy_encoder, text, SPFAST_ADD_SPECIAL | SPFAST_PARSE_SPECIAL, &copy_count);
  MUST(count == copy_count && memcmp(ids, copy_ids, count * sizeof *ids) == 0);
  free(ids);
  free(copy_ids);
  spfast_encoder_free(copy_encoder);
  spfast_free(copy);
  spfast_conversion_free(conversion);
}

/* A written model must load, with a piece for each id. */
static inline void check_model(const spfast_tokenizer *tokenizer) {
  spfast_convert_options options = {.struct_size = sizeof options, .format = SPFAST_FORMAT_MODEL};
  spfast_conversion *conversion;
  spfast_error error;
  spfast_status status = spfast_convert(tokenizer, &options, &conversion, &error);
  if (status != SPFAST_OK) {
    check_refusal(status, &error);
    return;
  }
  spf_text model = spfast_conversion_model(conversion);
  spfast_tokenizer *copy;
  status = spfast_load_memory(model.data, model.size, NULL, &copy, &error);
  if (status != SPFAST_OK) fprintf(stderr, "%s\n", error.message);
  MUST(status == SPFAST_OK && spfast_vocab_size(copy) == spfast_vocab_size(tokenizer));
  spfast_free(copy);
  spfast_conversion_free(conversion);
}

static inline spf_text snapshot_of(const spfast_tokenizer *tokenizer) {
  size_t size;
  MUST(spfast_snapshot(tokenizer, NULL, 0, &size, NULL) == SPFAST_ERROR_SHORT_BUFFER);
  char *data = exactly(size, 1);
  MUST(spfast_snapshot(tokenizer, data, size, &size, NULL) == SPFAST_OK);
  return (spf_text){data, size};
}

/* Whatever loads has a snapshot that loads, and that gives the same snapshot again. */
static inline void check_snapshot(const spfast_tokenizer *tokenizer) {
  spf_text snapshot = snapshot_of(tokenizer);
  spfast_tokenizer *copy;
  MUST(spfast_load_snapshot(snapshot.data, snapshot.size, NULL, &copy, NULL) == SPFAST_OK);
  spf_text again = snapshot_of(copy);
  MUST(spf_text_equal(snapshot, again));
  free((void *)snapshot.data);
  free((void *)again.data);
  spfast_free(copy);
}

/* Only the steps of a tokenizer.json may refuse a text. */
static inline bool is_refused(spfast_encoder *encoder, spf_text text, uint32_t flags) {
  size_t count;
  spfast_status status = spfast_encode(encoder, text.data, text.size, flags, NULL, 0, &count, NULL);
  return encoder->tokenizer->spec.runs_hf_steps &&
         (status == SPFAST_ERROR_INVALID || status == SPFAST_ERROR_UNSUPPORTED);
}

/* Takes what a load function gave. `choice` varies what is done with it. */
static inline void check_loaded(spfast_status status, spfast_tokenizer *tokenizer, const spfast_error *error,
                                size_t choice) {
  if (status != SPFAST_OK) {
    check_refusal(status, error);
    return;
  }
  size_t size;
  MUST(spfast_describe(tokenizer, choice % 2, NULL, 0, &size, NULL) == SPFAST_ERROR_SHORT_BUFFER);
  spfast_encoder *encoder = new_encoder(tokenizer);
  spf_buffer sample = {.allocator = &tokenizer->spec.allocator};
  spf_text text = sample_for(tokenizer, &sample);
  check_snapshot(tokenizer);
  if (!is_refused(encoder, text, 0) && !is_refused(encoder, text, SPFAST_PARSE_SPECIAL)) {
    check_encoding(encoder, text, 0);
    check_encoding(encoder, text, SPFAST_ADD_SPECIAL | SPFAST_PARSE_SPECIAL);
    check_conversion(encoder, text, choice % 4 ? SPFAST_STYLE_EXACT : SPFAST_STYLE_STANDARD);
  }
  check_model(tokenizer);
  spf_buffer_free(&sample);
  spfast_encoder_free(encoder);
  spfast_free(tokenizer);
}

static inline void check_file(spf_text bytes) {
  spfast_tokenizer *tokenizer = NULL;
  spfast_error error;
  spfast_status status = spfast_load_memory(bytes.data, bytes.size, NULL, &tokenizer, &error);
  check_loaded(status, tokenizer, &error, bytes.size);
}

#endif
