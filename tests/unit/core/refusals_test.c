/* The core build loads models and GGUF files, and says by name what else it cannot do. */
#include <string.h>

#include "../check.h"

static spfast_error error;

static bool is_refused(spfast_status status, const char *what) {
  return status == SPFAST_ERROR_UNSUPPORTED && strstr(error.message, "core build") &&
         strstr(error.message, what);
}

int main(void) {
  spfast_tokenizer *tokenizer;
  spfast_load_options as_llama = {.struct_size = sizeof as_llama, .family = "llama"};
  CHECK(is_refused(spfast_load_file("tests/fuzz/sources/folder", NULL, &tokenizer, &error), "folder"));
  CHECK(is_refused(spfast_load_file("tests/fuzz/sources/albert.json", NULL, &tokenizer, &error),
                   "tokenizer.json"));
  CHECK(is_refused(spfast_load_file(FIXTURES[0], &as_llama, &tokenizer, &error), "family"));

  spfast_free(load_path("tests/fuzz/sources/merges.gguf", NULL));
  tokenizer = load_path("tests/fuzz/sources/scores.gguf", NULL);
  spfast_conversion *conversion;
  size_t size;
  CHECK(is_refused(spfast_convert(tokenizer, NULL, &conversion, &error), "convert"));
  CHECK(is_refused(spfast_describe(tokenizer, false, NULL, 0, &size, &error), "describe"));
  CHECK(is_refused(spfast_arrow_texts(NULL, NULL, 0, NULL, 0, &size, &error), "Arrow"));
  CHECK(is_refused(spfast_snapshot(tokenizer, NULL, 0, &size, &error), "snapshot"));
  CHECK(is_refused(spfast_list_rules(tokenizer, NULL, 0, &size, &error), "rules"));
  CHECK(is_refused(spfast_compile_named_rules("nfkc", NULL, NULL, 0, &size, &error), "rules"));
  spfast_free(tokenizer);
  return 0;
}
