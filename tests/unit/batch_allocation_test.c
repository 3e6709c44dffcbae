/* Each allocation fails in turn while a batch is shared among threads. */
#include "failing_jobs.h"

enum { TEXT_COUNT = 600 /* enough text to be worth a second thread */, ROOM = 1 << 18 };

static spfast_text texts[TEXT_COUNT];
static spfast_id ids[ROOM];
static uint64_t starts[TEXT_COUNT + 1];

static void start(job *self) {
  spfast_load_options options = {.struct_size = sizeof options, .allocator = &allocator};
  spfast_encoder_options two_threads = {sizeof two_threads, .threads = 2};
  TRY_TWICE(spfast_load_file(self->path, &options, &self->tokenizer, &self->error));
  TRY_TWICE(spfast_encoder_new(self->tokenizer, &two_threads, &self->encoder, &self->error));
}

static void encode_details(job *self) {
  static spfast_span spans[ROOM];
  start(self);
  TRY_TWICE(spfast_encode_batch_details(self->encoder, texts, TEXT_COUNT, 0, ids, NULL, spans, ROOM, starts,
                                        &self->error));
  digest(self, spans, (size_t)starts[TEXT_COUNT] * sizeof *spans);
}

static void sample(job *self) {
  spfast_sample_options options = {sizeof options, 0.2, .has_seed = true};
  start(self);
  TRY_TWICE(
      spfast_sample_batch(self->encoder, texts, TEXT_COUNT, 0, &options, ids, ROOM, starts, &self->error));
  digest(self, ids, (size_t)starts[TEXT_COUNT] * sizeof *ids);
}

static void add_inputs(job *self) {
  static spfast_input added[TEXT_COUNT];
  static int64_t values[ROOM];
  for (size_t i = 0; i < TEXT_COUNT; i++) added[i] = (spfast_input){&texts[i]};
  start(self);
  spfast_inputs *inputs;
  TRY_TWICE(spfast_inputs_new(self->tokenizer, 0, NULL, &inputs, &self->error));
  TRY_TWICE(spfast_inputs_add(inputs, self->encoder, added, TEXT_COUNT, &self->error));
  size_t count;
  CHECK_OK(spfast_inputs_write(inputs, SPFAST_COLUMN_IDS, 0, TEXT_COUNT, values, ROOM, &count, NULL));
  digest(self, values, count * sizeof *values);
  spfast_inputs_free(inputs);
}

int main(void) {
  static char text[200];
  /* Mostly spaces, which are quick to encode. */
  static const char words[] = "the fox, 12 of them";
  memset(text, ' ', sizeof text);
  memcpy(text, words, sizeof words - 1);
  for (size_t i = 0; i < TEXT_COUNT; i++) texts[i] = (spfast_text){text + i % 12, sizeof text - i % 12};
  fail_each(encode_details, (job){.path = "tests/fuzz/sources/unigram.model"});
  fail_each(sample, (job){.path = "tests/fuzz/sources/bpe.model"});
  fail_each(add_inputs, (job){.path = "tests/fuzz/sources/t5_old.json"});
  return 0;
}
