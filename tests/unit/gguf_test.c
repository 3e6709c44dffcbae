/* A GGUF file of 40 GB, which also a 32-bit build must load. tests/python/test_gguf.py checks the ids. */
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64 // NOLINT(bugprone-reserved-identifier)

#include "check.h"

#if defined(_WIN32) || defined(__wasi__)
int main(void) {
  puts("skipped: it needs sparse files");
  return 0;
}
#else

#include <unistd.h>

#include "base/file.h"

/* Takes what spfast_load_file gave for tests/fuzz/sources/merges.gguf. */
static void check_and_free(spfast_tokenizer *tokenizer) {
  spfast_id end = spfast_token_to_id(tokenizer, "<|end|>", 7);
  CHECK(spfast_ends_generation(tokenizer, end) && spfast_end_of_generation_id(tokenizer, 1) == end);
  CHECK(!spfast_ends_generation(tokenizer, 1) && !spfast_ends_generation(tokenizer, SPFAST_NO_ID));
  CHECK(strcmp(spfast_chat_template(tokenizer, NULL).data, "{{ x }}") == 0);
  CHECK(strcmp(spfast_chat_template_name(tokenizer, 1), "tool_use") == 0);
  CHECK(!spfast_chat_template(tokenizer, "rag").data && !spfast_chat_template_name(tokenizer, 2));
  spfast_free(tokenizer);
}

/* The tensors are never read, so no allocation comes near their size. */
static void *allocate_little(void *context, size_t size) {
  (void)context;
  CHECK(size < 1 << 22);
  return malloc(size);
}

static void release(void *context, void *memory) {
  (void)context;
  free(memory);
}

int main(void) {
  const spfast_allocator allocator = {allocate_little, release};
  const spfast_load_options options = {sizeof options, &allocator};
  spf_buffer keys = {&allocator};
  CHECK_OK(spf_read_file("tests/fuzz/sources/merges.gguf", &keys, NULL));
  char path[] = "/tmp/spfast-XXXXXX";
  int file = mkstemp(path);
  CHECK(file >= 0 && spf_write_all(file, spf_buffer_text(&keys)) && ftruncate(file, (off_t)40 << 30) == 0);
  spfast_tokenizer *tokenizer, *other;
  spfast_status status = spfast_load_file(path, &options, &tokenizer, NULL);
  /* Its size is a multiple of 4 GB, which must not pass for an empty file. */
  CHECK(pwrite(file, "x", 1, 0) == 1);
  spfast_status other_status = spfast_load_file(path, &options, &other, NULL);
  CHECK(close(file) == 0 && unlink(path) == 0);
  CHECK(status == SPFAST_OK && other_status == SPFAST_ERROR_LIMIT);
  check_and_free(tokenizer);
  spf_buffer_free(&keys);
  return 0;
}

#endif
