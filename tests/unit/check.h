/* What every C test needs: checks that stop at the first failure, and seeded random numbers. Tests run in
 * the project's root. */
#ifndef SPF_TESTS_CHECK_H
#define SPF_TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include "spfast.h"

#define CHECK(condition)                                                                                     \
  do {                                                                                                       \
    if (condition) break;                                                                                    \
    (void)fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                            \
    abort();                                                                                                 \
  } while (0)

#define CHECK_OK(call) CHECK((call) == SPFAST_OK)

static const char *const FIXTURES[] = {"fixtures/bpe_bytes.model",
                                       "fixtures/bpe_unused.model",
                                       "fixtures/bpe_user.model",
                                       "fixtures/bpe_phrases.model",
                                       "fixtures/bpe_tied_unescaped.model",
                                       "fixtures/unigram_nfkc.model",
                                       "fixtures/unigram_folded.model",
                                       "fixtures/unigram_bytes.model",
                                       "fixtures/unigram_suffix.model",
                                       "fixtures/word.model",
                                       "fixtures/char.model"};
enum { FIXTURE_COUNT = sizeof FIXTURES / sizeof *FIXTURES };

static inline spfast_tokenizer *load_path(const char *path, const spfast_load_options *options) {
  spfast_tokenizer *tokenizer;
  spfast_error error;
  if (spfast_load_file(path, options, &tokenizer, &error) != SPFAST_OK)
    (void)fprintf(stderr, "%s\n", error.message);
  CHECK(tokenizer != NULL);
  return tokenizer;
}

static inline spfast_tokenizer *load_fixture(size_t index, const spfast_load_options *options) {
  return load_path(FIXTURES[index], options);
}

/* From 0 to one less than `bound`. */
static inline size_t random_below(uint64_t *state, size_t bound) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (size_t)((*state >> 33) % bound);
}

#endif
