/* A seed gives the same draws on every platform, for each kernel, cache and number of threads. The Python
 * tests hold the draws to exact probabilities; the digests here only record them, and change with the method.
 */
#include <inttypes.h>

#include "api/encoder.h"
#include "random_text.h"

enum { TEXT_COUNT = 200, LONG_TEXT_SIZE = 40000, ROOM = 1 << 19, NBEST = 6 };

static const struct {
  const char *path;
  size_t nbest_size;
  uint64_t digest;
} cases[] = {{"fixtures/bpe_bytes.model", 0, 0xE3E83B8947D74E90U},
             {"fixtures/bpe_unused.model", 0, 0xCB6985B34F93F98EU},
             {"fixtures/bpe_phrases.model", 0, 0xBDAE4176490FC3DAU},
             {"fixtures/unigram_nfkc.model", 0, 0x2A2D896A126FDE28U},
             {"fixtures/unigram_bytes.model", 0, 0x5CEFFB9132B67995U},
             {"fixtures/unigram_nfkc.model", NBEST, 0x1BFDB7B31FCAA9E4U}};

static spfast_text texts[TEXT_COUNT];
static spfast_id ids[ROOM], other_ids[ROOM];
static spfast_text pieces[ROOM];
static spfast_span spans[ROOM];
static uint64_t starts[TEXT_COUNT + 1];

static spfast_encoder *new_encoder(const spfast_tokenizer *tokenizer, size_t cache_bytes, size_t threads) {
  spfast_encoder_options options = {sizeof options, cache_bytes, threads};
  spfast_encoder *encoder;
  CHECK_OK(spfast_encoder_new(tokenizer, &options, &encoder, NULL));
  return encoder;
}

static uint64_t digest_of_batch(spfast_encoder *encoder, const spfast_sample_options *options) {
  CHECK_OK(spfast_sample_batch(encoder, texts, TEXT_COUNT, 0, options, ids, ROOM, starts, NULL));
  uint64_t digest = 0;
  for (size_t i = 0; i < starts[TEXT_COUNT]; i++) digest = digest * 1099511628211U + (uint64_t)ids[i] + 1;
  return digest;
}

/* After a batch: each text alone, on its stream and with pieces and spans, gets the same ids. */
static void check_streams(spfast_encoder *encoder, spfast_sample_options options) {
  for (size_t i = 0; i < TEXT_COUNT; i++, options.stream++) {
    size_t count;
    CHECK_OK(spfast_sample(encoder, texts[i].data, texts[i].size, 0, &options, other_ids, pieces,
                           i % 2 ? spans : NULL, ROOM, &count, NULL));
    CHECK(count == starts[i + 1] - starts[i] && memcmp(other_ids, ids + starts[i], count * sizeof *ids) == 0);
  }
}

static void check_case(size_t index) {
  spfast_tokenizer *tokenizer = load_path(cases[index].path, NULL);
  uint64_t random = index;
  for (size_t i = 0; i < TEXT_COUNT; i++) {
    size_t size = i % 100 == 1 ? LONG_TEXT_SIZE : random_below(&random, 500);
    texts[i] = (spfast_text){random_text(tokenizer, &random, size), size};
  }
  spfast_sample_options options = {sizeof options, 0.15, cases[index].nbest_size, 2024, 7, true};
  const size_t cache_bytes[] = {0, 8000, SPFAST_NO_CACHE};
  for (size_t i = 0; i < SPF_COUNT(cache_bytes); i++) {
    if (i == 1) tokenizer->pipeline.fast.kernel = spf_kernel_named("portable");
    spfast_encoder *encoder = new_encoder(tokenizer, cache_bytes[i], 3 - i);
    uint64_t digest = digest_of_batch(encoder, &options);
    if (digest != cases[index].digest) (void)fprintf(stderr, "case %zu gives %#" PRIx64 "\n", index, digest);
    CHECK(digest == cases[index].digest);
    if (i == 0) check_streams(encoder, options);
    spfast_encoder_free(encoder);
  }
  for (size_t i = 0; i < TEXT_COUNT; i++) free((char *)texts[i].data);
  spfast_free(tokenizer);
}

static const char sentence[] = "that was the text of a model with a piece in it";

static void check_short_buffer_repeats_the_draw(spfast_encoder *encoder) {
  spfast_sample_options options = {sizeof options, 0.1};
  size_t needed, count, first_needed = 0;
  bool differs = false;
  for (int i = 0; i < 100; i++) {
    CHECK(spfast_sample(encoder, sentence, sizeof sentence - 1, 0, &options, NULL, NULL, NULL, 0, &needed,
                        NULL) == SPFAST_ERROR_SHORT_BUFFER);
    CHECK_OK(spfast_sample(encoder, sentence, sizeof sentence - 1, 0, &options, ids, NULL, NULL, needed,
                           &count, NULL));
    CHECK(count == needed);
    if (i == 0) first_needed = needed;
    differs |= needed != first_needed;
  }
  CHECK(differs);
}

/* Each path's spans cover the text from end to end. */
static void check_nbest(spfast_encoder *encoder) {
  size_t size = sizeof sentence - 1, found;
  double scores[NBEST];
  CHECK(spfast_nbest(encoder, sentence, size, 0, NBEST, NULL, NULL, NULL, 0, starts, scores, &found, NULL) ==
        SPFAST_ERROR_SHORT_BUFFER);
  size_t needed = (size_t)starts[found];
  CHECK_OK(spfast_nbest(encoder, sentence, size, 0, NBEST, ids, pieces, spans, needed, starts, scores, &found,
                        NULL));
  CHECK(found == NBEST && starts[found] == needed);
  for (size_t rank = 0; rank < found; rank++) {
    size_t at = 0;
    for (size_t i = (size_t)starts[rank]; i < starts[rank + 1]; i++) {
      CHECK(spans[i].begin == at &&
            spf_text_equal(pieces[i], spfast_id_to_token(encoder->tokenizer, ids[i])));
      at = spans[i].end;
    }
    CHECK(at == size);
  }
  CHECK(spfast_nbest(encoder, sentence, size, 0, 0, ids, NULL, NULL, ROOM, starts, scores, &found, NULL) ==
        SPFAST_ERROR_ARGUMENT);
  spfast_sample_options options = {sizeof options, .nbest_size = SPFAST_MAX_NBEST + 1};
  CHECK(spfast_sample(encoder, sentence, size, 0, &options, ids, NULL, NULL, ROOM, &found, NULL) ==
        SPFAST_ERROR_ARGUMENT);
}

int main(void) {
  for (size_t i = 0; i < SPF_COUNT(cases); i++) check_case(i);
  spfast_tokenizer *tokenizer = load_path("fixtures/unigram_nfkc.model", NULL);
  spfast_encoder *encoder = new_encoder(tokenizer, 0, 1);
  check_short_buffer_repeats_the_draw(encoder);
  check_nbest(encoder);
  spfast_encoder_free(encoder);
  spfast_free(tokenizer);
  return 0;
}
