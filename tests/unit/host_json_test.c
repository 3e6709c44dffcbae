/* A program that uses cJSON itself shares its global state with us. Loading and converting must neither use
 * nor change it.
 */
#include <cJSON.h>
#include <string.h>

#include "check.h"

static const char *const SOURCES[] = {"tests/fuzz/sources/albert.json", "tests/fuzz/sources/llama_flags.json",
                                      "tests/fuzz/sources/folder"};
enum { SOURCE_COUNT = sizeof SOURCES / sizeof *SOURCES };

static size_t hook_calls;

static void *counting_hook(size_t size) {
  hook_calls++;
  return malloc(size);
}

/* It does not set errno. */
static void *failing_hook(size_t size) {
  (void)size;
  return NULL;
}

static void load_and_convert(void) {
  for (size_t i = 0; i < SOURCE_COUNT; i++) {
    spfast_tokenizer *tokenizer;
    CHECK_OK(spfast_load_file(SOURCES[i], NULL, &tokenizer, NULL));
    spfast_conversion *conversion;
    CHECK_OK(spfast_convert(tokenizer, NULL, &conversion, NULL));
    spfast_conversion_free(conversion);
    spfast_free(tokenizer);
  }
}

static void test_hooks_are_not_called(void) {
  cJSON_InitHooks(&(cJSON_Hooks){counting_hook, free});
  load_and_convert();
  CHECK(hook_calls == 0);
  cJSON_Delete(cJSON_CreateNull());
  CHECK(hook_calls == 1);
}

static void test_a_failing_hook_does_no_harm(void) {
  cJSON_InitHooks(&(cJSON_Hooks){failing_hook, free});
  load_and_convert();
}

static void test_the_error_pointer_stays(void) {
  static const char hosts[] = "[1, ?]";
  static const char ours[] = "{\"model\": ?}";
  cJSON_InitHooks(NULL);
  CHECK(cJSON_Parse(hosts) == NULL);
  load_and_convert();
  spfast_tokenizer *tokenizer;
  CHECK(spfast_load_memory(ours, strlen(ours), NULL, &tokenizer, NULL) == SPFAST_ERROR_INVALID);
  CHECK(cJSON_GetErrorPtr() == strchr(hosts, '?'));
}

int main(void) {
  test_hooks_are_not_called();
  test_a_failing_hook_does_no_harm();
  test_the_error_pointer_stays();
  return 0;
}
