/* Runs a job once for each of its allocations, with that one failing. Every call must then report it or give
 * the right result anyway, and nothing may leak. */
#ifndef SPF_TESTS_FAILING_JOBS_H
#define SPF_TESTS_FAILING_JOBS_H

#include <string.h>

#include "check.h"
#include "failing_allocator.h"

/* The objects that a job leaves here are freed after it. */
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

static uint64_t run(void (*work)(job *), job self, long to_fail) {
  made = 0;
  doomed = to_fail;
  work(&self);
  spfast_decoder_free(self.decoder);
  spfast_encoder_free(self.encoder);
  spfast_conversion_free(self.conversion);
  spfast_free(self.copy);
  spfast_free(self.tokenizer);
  if (live != 0) (void)fprintf(stderr, "%s leaks when allocation %ld fails\n", self.path, to_fail);
  CHECK(live == 0);
  return self.digest;
}

static void fail_each(void (*work)(job *), job start) {
  uint64_t expected = run(work, start, -1);
  long count = made;
  CHECK(count > 10);
  for (long i = 0; i < count; i++) {
    bool is_same = run(work, start, i) == expected;
    if (!is_same) (void)fprintf(stderr, "%s gives other results when allocation %ld fails\n", start.path, i);
    CHECK(is_same);
  }
  printf("%s: %ld allocations\n", start.path, count);
}

#endif
