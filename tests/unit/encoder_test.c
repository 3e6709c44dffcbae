/* Threads, batches, parts and short buffers all give the ids of one plain call. */
#include <pthread.h>

#include "random_text.h"

enum { TEXT_SIZE = 300000, CAPACITY = 4 * TEXT_SIZE, MOST_TEXTS = 600, CALLERS = 6 };

typedef struct sample {
  spfast_tokenizer *tokenizer;
  char *text;
  uint32_t flags;
  spfast_id *expected;
  size_t count;
} sample;

static spfast_encoder *new_encoder(const sample *self, size_t cache_bytes, size_t threads) {
  spfast_encoder_options options = {sizeof options, cache_bytes, threads};
  spfast_encoder *encoder;
  CHECK_OK(spfast_encoder_new(self->tokenizer, &options, &encoder, NULL));
  return encoder;
}

static spfast_id *new_ids(size_t count) {
  spfast_id *ids = malloc(count * sizeof *ids);
  CHECK(ids != NULL);
  return ids;
}

static void check_whole(const sample *self, size_t cache_bytes, size_t threads) {
  spfast_encoder *encoder = new_encoder(self, cache_bytes, threads);
  spfast_id *ids = new_ids(self->count);
  size_t count;
  CHECK(spfast_encode(encoder, self->text, TEXT_SIZE, self->flags, ids, self->count / 2, &count, NULL) ==
        SPFAST_ERROR_SHORT_BUFFER);
  CHECK(count == self->count);
  CHECK_OK(spfast_encode(encoder, self->text, TEXT_SIZE, self->flags, ids, count, &count, NULL));
  CHECK(count == self->count && memcmp(ids, self->expected, count * sizeof *ids) == 0);
  free(ids);
  spfast_encoder_free(encoder);
}

static void check_parts(const sample *self, uint64_t *random) {
  spfast_encoder *encoder = new_encoder(self, 0, 1);
  spfast_id *ids = new_ids(self->count);
  size_t done = 0, total = 0, parts = 0;
  for (size_t read = 0; read < TEXT_SIZE;) {
    read += random_below(random, 400);
    if (read > TEXT_SIZE) read = TEXT_SIZE;
    size_t consumed, count;
    spfast_status status = spfast_encode_part(encoder, self->text + done, read - done, read == TEXT_SIZE,
                                              self->flags, &consumed, NULL, 0, &count, NULL);
    if (status == SPFAST_ERROR_SHORT_BUFFER)
      status = spfast_encode_part(encoder, self->text + done, read - done, read == TEXT_SIZE, self->flags,
                                  &consumed, ids + total, self->count - total, &count, NULL);
    CHECK_OK(status);
    done += consumed;
    total += count;
    parts += consumed > 0;
  }
  CHECK(done == TEXT_SIZE && parts > 100);
  CHECK(total == self->count && memcmp(ids, self->expected, total * sizeof *ids) == 0);
  free(ids);
  spfast_encoder_free(encoder);
}

static void check_batch(const sample *self, uint64_t *random) {
  spfast_text texts[MOST_TEXTS] = {{0}};
  for (size_t i = 1; i < MOST_TEXTS; i++)
    texts[i] = (spfast_text){self->text + i * 400, random_below(random, 800)};
  texts[MOST_TEXTS - 9] = (spfast_text){self->text, TEXT_SIZE};
  spfast_encoder *batcher = new_encoder(self, 0, 3), *single = new_encoder(self, 0, 1);
  uint64_t starts[MOST_TEXTS + 1];
  CHECK(spfast_encode_batch(batcher, texts, MOST_TEXTS, self->flags, NULL, 0, starts, NULL) ==
        SPFAST_ERROR_SHORT_BUFFER);
  size_t needed = (size_t)starts[MOST_TEXTS], count;
  spfast_id *ids = new_ids(needed), *alone = new_ids(CAPACITY);
  CHECK_OK(spfast_encode_batch(batcher, texts, MOST_TEXTS, self->flags, ids, needed, starts, NULL));
  for (size_t i = 0; i < MOST_TEXTS; i++) {
    CHECK_OK(spfast_encode(single, texts[i].data, texts[i].size, self->flags, alone, CAPACITY, &count, NULL));
    CHECK(count == starts[i + 1] - starts[i] && memcmp(ids + starts[i], alone, count * sizeof *ids) == 0);
  }
  free(ids);
  free(alone);
  spfast_encoder_free(batcher);
  spfast_encoder_free(single);
}

static void *encode_as_a_caller(void *self) {
  check_whole(self, 0, 1);
  return NULL;
}

static void check_shared_tokenizer(sample *self) {
  pthread_t callers[CALLERS];
  for (size_t i = 0; i < CALLERS; i++)
    CHECK(pthread_create(&callers[i], NULL, encode_as_a_caller, self) == 0);
  for (size_t i = 0; i < CALLERS; i++) CHECK(pthread_join(callers[i], NULL) == 0);
}

int main(void) {
  for (size_t fixture = 0; fixture < FIXTURE_COUNT; fixture++) {
    uint64_t random = fixture;
    spfast_load_options options = {.struct_size = sizeof options, .add_eos = true};
    sample self = {.tokenizer = load_fixture(fixture, &options), .expected = new_ids(CAPACITY)};
    self.text = random_text(self.tokenizer, &random, TEXT_SIZE);
    self.flags = fixture % 2 ? SPFAST_ADD_SPECIAL : SPFAST_ADD_SPECIAL | SPFAST_PARSE_SPECIAL;
    spfast_encoder *encoder = new_encoder(&self, 0, 1);
    CHECK_OK(
        spfast_encode(encoder, self.text, TEXT_SIZE, self.flags, self.expected, CAPACITY, &self.count, NULL));
    spfast_encoder_free(encoder);
    check_whole(&self, fixture % 4 == 1 ? 50000 : 0, 4);
    check_parts(&self, &random);
    if (fixture % 5 == 0) check_batch(&self, &random);
    if (fixture == 5) check_shared_tokenizer(&self);
    free(self.text);
    free(self.expected);
    spfast_free(self.tokenizer);
  }
  return 0;
}
