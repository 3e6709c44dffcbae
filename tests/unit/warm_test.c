/* Once warm, encoding and decoding allocate nothing, even for words never seen before. */
#include <string.h>

#include "check.h"

enum { TEXT_SIZE = 4096, CAPACITY = 1 << 16, WARM_UP_TEXTS = 40, TESTED_TEXTS = 20 };

typedef struct tally {
  size_t allocated, released;
} tally;

static void *allocate(void *context, size_t size) {
  ((tally *)context)->allocated++;
  return malloc(size);
}

static void release(void *context, void *memory) {
  ((tally *)context)->released++;
  free(memory);
}

/* Random words of at most `longest` parts. */
static size_t make_text(uint64_t *seed, char *text, size_t size, size_t longest) {
  static const char *const parts[] = {"the",  "ba",   "ko", "r", "i",  "é",   "ß",
                                      "日本", "🦙", "7",  ",", "\n", "</s>"};
  size_t used = 0;
  while (used + 8 * longest < size) {
    for (size_t left = 1 + random_below(seed, longest); left > 0; left--) {
      const char *part = parts[random_below(seed, sizeof parts / sizeof *parts)];
      memcpy(text + used, part, strlen(part));
      used += strlen(part);
    }
    text[used++] = ' ';
  }
  return used;
}

static void round_trip(const spfast_tokenizer *tokenizer, spfast_encoder *encoder, spfast_decoder *decoder,
                       spfast_text text, uint32_t flags) {
  static spfast_id ids[CAPACITY];
  static char decoded[CAPACITY];
  size_t count, size;
  CHECK_OK(spfast_encode(encoder, text.data, text.size, flags, ids, CAPACITY, &count, NULL));
  CHECK(count > 0);
  CHECK_OK(spfast_decode(tokenizer, ids, count, 0, decoded, CAPACITY, &size, NULL));
  for (size_t i = 0; i < count; i++)
    CHECK_OK(spfast_decoder_step(decoder, &ids[i], 1, decoded, CAPACITY, &size, NULL));
  CHECK_OK(spfast_decoder_flush(decoder, decoded, CAPACITY, &size, NULL));
}

static void test_fixture(size_t fixture) {
  tally calls = {0};
  spfast_allocator allocator = {allocate, release, &calls};
  spfast_load_options load = {sizeof load, &allocator};
  spfast_encoder_options small_cache = {sizeof small_cache, .cache_bytes = 1 << 17};
  spfast_tokenizer *tokenizer = load_fixture(fixture, &load);
  spfast_encoder *encoder;
  spfast_decoder *decoder;
  CHECK_OK(spfast_encoder_new(tokenizer, &small_cache, &encoder, NULL));
  CHECK_OK(spfast_decoder_new(tokenizer, 0, &decoder, NULL));

  char text[TEXT_SIZE];
  uint64_t seed = fixture;
  for (int i = 0; i < WARM_UP_TEXTS; i++) {
    spfast_text longer = {text, make_text(&seed, text, TEXT_SIZE, i % 3 ? 4 : 40)};
    round_trip(tokenizer, encoder, decoder, longer, i % 2 ? SPFAST_PARSE_SPECIAL : 0);
  }
  size_t when_warm = calls.allocated;
  for (int i = 0; i < TESTED_TEXTS; i++) {
    spfast_text fresh = {text, make_text(&seed, text, TEXT_SIZE / 2, 4)};
    round_trip(tokenizer, encoder, decoder, fresh, i % 2 ? SPFAST_PARSE_SPECIAL : 0);
  }
  if (calls.allocated != when_warm) (void)fprintf(stderr, "with %s\n", FIXTURES[fixture]);
  CHECK(when_warm > 0 && calls.allocated == when_warm);

  spfast_decoder_free(decoder);
  spfast_encoder_free(encoder);
  spfast_free(tokenizer);
  CHECK(calls.released == calls.allocated);
}

int main(void) {
  for (size_t fixture = 0; fixture < FIXTURE_COUNT; fixture++) test_fixture(fixture);
  return 0;
}
