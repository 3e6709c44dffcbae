/* The fast path gives the plain path's ids, pieces and spans: for each kernel, with the cache on, tiny and
 * off. */
#include "plain_path.h"
#include "random_text.h"

static void check_text(spfast_encoder *const encoders[3], spf_text text, uint32_t flags) {
  spf_sink plain;
  CHECK(encode_plainly(encoders[0], text, flags, &plain));
  CHECK(plain.count <= spfast_max_ids(encoders[0]->tokenizer, text.size));
  for (size_t i = 0; i < 3; i++) CHECK(fast_path_agrees(encoders[i], text, flags, SPF_IDS, &plain));
  CHECK(fast_path_agrees(encoders[0], text, flags, SPF_PIECES, &plain));
  CHECK(fast_path_agrees(encoders[0], text, flags, SPF_SPANS, &plain));
}

static void check_model(size_t fixture, const spf_kernel *kernel) {
  spfast_tokenizer *tokenizer = load_fixture(fixture, NULL);
  tokenizer->pipeline.fast.kernel = kernel;
  const size_t cache_bytes[] = {0, 2000, SPFAST_NO_CACHE};
  spfast_encoder *encoders[3];
  for (size_t i = 0; i < 3; i++) {
    spfast_encoder_options options = {sizeof options, cache_bytes[i], 1};
    CHECK_OK(spfast_encoder_new(tokenizer, &options, &encoders[i], NULL));
  }
  const uint32_t flags[] = {SPF_DUMMY_PREFIX, SPF_DUMMY_PREFIX, 0, SPF_KEEP_LEADING,
                            SPF_VERBATIM | SPF_DUMMY_PREFIX};
  uint64_t random = fixture;
  for (size_t round = 0; round <= 400; round++) {
    /* The first is long enough for several chunks, and for Unigram's running score to be recentred. */
    size_t size = round == 0 ? 100000 : random_below(&random, round % 8 ? 140 : 1200);
    char *text = random_text(tokenizer, &random, size);
    check_text(encoders, (spf_text){text, size}, flags[round % SPF_COUNT(flags)]);
    free(text);
  }
  /* Text of triggers alone has no boundary before it is normalized. */
  size_t size = 90000;
  char *triggers = malloc(size);
  CHECK(triggers != NULL);
  const char *const parts[] = {"\xFF..", "\x80to", SPF_SPACE_MARK};
  for (size_t at = 0; at < size; at += 3) memcpy(triggers + at, parts[random_below(&random, 3)], 3);
  check_text(encoders, (spf_text){triggers, size}, SPF_DUMMY_PREFIX);
  free(triggers);
  CHECK(encoders[0]->cache.words_added > 0 && encoders[1]->cache.sweeps > 0 &&
        !encoders[2]->cache.table.entries);
  for (size_t i = 0; i < 3; i++) spfast_encoder_free(encoders[i]);
  spfast_free(tokenizer);
}

int main(void) {
  const char *const names[] = {"portable", "avx2", "avx512", "neon"};
  CHECK(spf_kernel_named("portable") && !spf_kernel_named("no such kernel"));
  for (size_t i = 0; i < SPF_COUNT(names); i++) {
    const spf_kernel *kernel = spf_kernel_named(names[i]);
    for (size_t fixture = 0; kernel && fixture < FIXTURE_COUNT; fixture++) check_model(fixture, kernel);
    printf("%s: %s\n", names[i], kernel ? "checked" : "not on this machine");
  }
  return 0;
}
