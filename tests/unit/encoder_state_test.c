/* What an encoder refuses, forgets and gives back. */
#include <string.h>

#include "check.h"

enum { CAPACITY = 64, LONG_RUN = 3 << 20, KEPT_AT_MOST = 24 << 20 };

static void test_unknown_flags(spfast_encoder *encoder) {
  spfast_id ids[CAPACITY];
  spfast_span spans[CAPACITY];
  spfast_text pieces[CAPACITY];
  spfast_text text = {"a b", 3};
  size_t count;
  for (uint32_t flag = SPFAST_KEEP_SPECIAL; flag != 0; flag <<= 1) {
    CHECK(spfast_encode(encoder, text.data, text.size, flag, ids, CAPACITY, &count, NULL) ==
          SPFAST_ERROR_ARGUMENT);
    CHECK(spfast_encode_offsets(encoder, text.data, text.size, flag, ids, spans, CAPACITY, &count, NULL) ==
          SPFAST_ERROR_ARGUMENT);
    CHECK(spfast_encode_pieces(encoder, text.data, text.size, flag, ids, pieces, CAPACITY, &count, NULL) ==
          SPFAST_ERROR_ARGUMENT);
    CHECK(spfast_encode_input(encoder, &text, NULL, flag, NULL, ids, NULL, NULL, CAPACITY, &count, NULL) ==
          SPFAST_ERROR_ARGUMENT);
  }
}

static void test_abandoned_document(spfast_encoder *encoder) {
  const char *begun = "one two three four five six seven", *next = "world";
  spfast_id expected[CAPACITY], ids[CAPACITY];
  size_t expected_count, count, consumed;
  CHECK_OK(spfast_encode(encoder, next, strlen(next), SPFAST_ADD_SPECIAL, expected, CAPACITY, &expected_count,
                         NULL));
  CHECK_OK(spfast_encode_part(encoder, begun, strlen(begun), false, SPFAST_ADD_SPECIAL, &consumed, ids,
                              CAPACITY, &count, NULL));
  CHECK(consumed > 0);
  spfast_encoder_reset(encoder);
  CHECK_OK(spfast_encode_part(encoder, next, strlen(next), true, SPFAST_ADD_SPECIAL, &consumed, ids, CAPACITY,
                              &count, NULL));
  CHECK(count == expected_count && memcmp(ids, expected, count * sizeof *ids) == 0);
}

/* Each allocation starts with its size, so that `context` can hold the bytes in use. */
static void *allocate(void *context, size_t size) {
  max_align_t *memory = malloc(sizeof *memory + size);
  if (!memory) return NULL;
  memcpy(memory, &size, sizeof size);
  *(size_t *)context += size;
  return memory + 1;
}

static void release(void *context, void *given) {
  max_align_t *memory = (max_align_t *)given - 1;
  size_t size;
  memcpy(&size, memory, sizeof size);
  *(size_t *)context -= size;
  free(memory);
}

/* Advice to use huge pages would stay on the caller's memory after we had released it. */
static void check_no_huge_page_advice(void) {
#if defined(__linux__) && defined(__x86_64__) /* an emulator has such mappings of its own */
  FILE *mappings = fopen("/proc/self/smaps", "r");
  CHECK(mappings != NULL);
  char line[1024];
  while (fgets(line, sizeof line, mappings)) CHECK(!strstr(line, "VmFlags:") || !strstr(line, " hg"));
  CHECK(fclose(mappings) == 0);
#endif
}

static void test_memory_comes_back(const char *path) {
  size_t in_use = 0, count;
  spfast_allocator allocator = {allocate, release, &in_use};
  spfast_load_options options = {sizeof options, &allocator};
  spfast_tokenizer *tokenizer;
  spfast_encoder *encoder;
  CHECK_OK(spfast_load_file(path, &options, &tokenizer, NULL));
  CHECK_OK(spfast_encoder_new(tokenizer, NULL, &encoder, NULL));
  char *run = malloc(LONG_RUN);
  CHECK(run != NULL);
  memset(run, 'e', LONG_RUN);
  CHECK(spfast_encode(encoder, run, LONG_RUN, 0, NULL, 0, &count, NULL) == SPFAST_ERROR_SHORT_BUFFER);
  CHECK(in_use < KEPT_AT_MOST);
  CHECK(spfast_encode_offsets(encoder, run, LONG_RUN, 0, NULL, NULL, 0, &count, NULL) ==
        SPFAST_ERROR_SHORT_BUFFER);
  CHECK(in_use < KEPT_AT_MOST);
  check_no_huge_page_advice();
  free(run);
  spfast_encoder_free(encoder);
  spfast_free(tokenizer);
}

/* The text of unknown pieces is the encoder's, and must outlive the call however large it is. */
static void test_large_unknown_piece(spfast_encoder *encoder) {
  const size_t llama_size = sizeof "🦙" - 1, size = (size_t)5 << 20;
  char *text = malloc(size);
  CHECK(text != NULL);
  for (size_t at = 0; at < size; at += llama_size) memcpy(text + at, "🦙", llama_size);
  spfast_id ids[CAPACITY];
  spfast_text pieces[CAPACITY];
  size_t count;
  CHECK_OK(
      spfast_encode_pieces(encoder, text, size, SPFAST_CONTINUATION, ids, pieces, CAPACITY, &count, NULL));
  CHECK(count == 1 && pieces[0].size == size && memcmp(pieces[0].data, text, size) == 0);
  free(text);
}

int main(void) {
  spfast_load_options options = {.struct_size = sizeof options, .add_bos = true};
  spfast_tokenizer *tokenizer;
  spfast_encoder *encoder;
  CHECK_OK(spfast_load_file("fixtures/bpe_user.model", &options, &tokenizer, NULL));
  CHECK_OK(spfast_encoder_new(tokenizer, NULL, &encoder, NULL));
  test_unknown_flags(encoder);
  test_abandoned_document(encoder);
  test_large_unknown_piece(encoder);
  spfast_encoder_free(encoder);
  spfast_free(tokenizer);
  test_memory_comes_back("fixtures/unigram_nfkc.model");
  return 0;
}
