/* Conversion from C: every allocation failing in turn, the way back, and the printing of scores and trees. */
#include <math.h>
#include <string.h>

#include "check.h"
#include "formats/json/encodings.h"
#include "formats/json/writer.h"

typedef struct ledger {
  size_t calls, failing_call, live;
} ledger;

static void *allocate(void *context, size_t size) {
  ledger *books = context;
  void *memory = ++books->calls == books->failing_call ? NULL : malloc(size);
  books->live += memory != NULL;
  return memory;
}

static void release(void *context, void *memory) {
  ((ledger *)context)->live--;
  free(memory);
}

static bool is_same(spfast_text a, spfast_text b) {
  return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

/* A conversion either fails for want of memory or is the whole file, and leaks nothing. */
static void fail_each_allocation(const spfast_tokenizer *tokenizer, ledger *books, spfast_text expected) {
  for (size_t call = 1, live = books->live;; call++) {
    spfast_conversion *conversion;
    books->failing_call = books->calls + call;
    spfast_status status = spfast_convert(tokenizer, NULL, &conversion, NULL);
    CHECK(status == SPFAST_OK ? is_same(spfast_conversion_json(conversion), expected)
                              : status == SPFAST_ERROR_MEMORY);
    spfast_conversion_free(conversion);
    CHECK(books->live == live);
    if (books->calls < books->failing_call) break;
  }
  books->failing_call = 0;
}

static void fail_each_allocation_in_loading(spfast_text json, const spfast_load_options *options,
                                            ledger *books) {
  for (size_t call = 1, live = books->live;; call++) {
    spfast_tokenizer *tokenizer;
    books->failing_call = books->calls + call;
    spfast_status status = spfast_load_memory(json.data, json.size, options, &tokenizer, NULL);
    CHECK(status == SPFAST_OK ? !spfast_load_warning(tokenizer, 0) : status == SPFAST_ERROR_MEMORY);
    spfast_free(tokenizer);
    CHECK(books->live == live);
    if (books->calls < books->failing_call) break;
  }
  books->failing_call = 0;
}

static void test_fixture(size_t index) {
  ledger books = {0};
  spfast_allocator allocator = {allocate, release, &books};
  spfast_load_options options = {sizeof options, .allocator = &allocator};
  spfast_tokenizer *original = load_fixture(index, &options), *again;
  spfast_conversion *first, *second;
  CHECK_OK(spfast_convert(original, NULL, &first, NULL));
  spfast_text json = spfast_conversion_json(first);
  CHECK_OK(spfast_load_memory(json.data, json.size, &options, &again, NULL));
  CHECK_OK(spfast_convert(again, NULL, &second, NULL));
  CHECK(is_same(json, spfast_conversion_json(second)));
  for (spfast_id id = 0; (size_t)id < spfast_vocab_size(original); id++)
    CHECK(spfast_id_score(original, id) == spfast_id_score(again, id) &&
          spfast_id_type(original, id) == spfast_id_type(again, id));
  spfast_conversion_free(second);
  /* That map has hundreds of steps, and no code of its own. */
  if (!strstr(FIXTURES[index], "folded")) {
    fail_each_allocation(original, &books, json);
    fail_each_allocation_in_loading(json, &options, &books);
  }

  spfast_convert_options strict = {sizeof strict, .strict = true};
  spfast_status expected = spfast_conversion_warning(first, 0) ? SPFAST_ERROR_INEXACT : SPFAST_OK;
  CHECK(spfast_convert(original, &strict, &second, NULL) == expected &&
        (expected == SPFAST_OK) == (second != NULL));
  spfast_conversion_free(second);
  spfast_conversion_free(first);
  spfast_free(again);
  spfast_free(original);
  CHECK(books.live == 0);
}

static void test_scores_come_back(void) {
  spfast_allocator standard = {0};
  spf_buffer text = {.allocator = &standard};
  uint64_t seed = 1;
  for (uint32_t i = 0; i < 20000; i++) {
    /* Every exponent, with the least and the greatest mantissa and then random ones. */
    uint32_t mantissa = i < 512    ? 0
                        : i < 1024 ? 0x7FFFFF
                                   : (uint32_t)random_below(&seed, 1 << 23),
             bits = i << 23 | mantissa;
    float value;
    memcpy(&value, &bits, sizeof value);
    if (!isfinite(value)) continue;
    spf_buffer_clear(&text);
    spf_append_float(&text, value, SPF_DOUBLE_DIGITS);
    CHECK(strtod(spf_buffer_string(&text), NULL) == (double)value);
    spf_buffer_clear(&text);
    spf_append_float(&text, value, SPF_FLOAT_DIGITS);
    CHECK((float)strtod(spf_buffer_string(&text), NULL) == value);
  }
  spf_buffer_free(&text);
}

/* The expected text is what Python's json.dumps gives, but that a whole number loses its ".0". */
static void test_a_tree_is_copied(void) {
  static const char source[] = "{\"a\\n\\u0000\": [1.0, -0.25, 1e30, 0.1, 4294967296, true, null],\n"
                               " \"b\": {}, \"c\": [[], \"\\\"\\t\\u0001\\/\"]}";
  static const char expected[] = "{\"a\\n\\u0000\":[1,-0.25,1e+30,0.1,4294967296,true,null],"
                                 "\"b\":{},\"c\":[[],\"\\\"\\t\\u0001/\"]}";
  spfast_allocator standard = {0};
  spf_buffer text = {.allocator = &standard};
  spf_arena arena = {.allocator = &standard};
  cJSON *tree;
  CHECK_OK(spf_json_parse(&arena, SPF_LITERAL(source), &tree, NULL));
  spf_json_put_tree(&(spf_json_writer){.out = &text}, NULL, tree);
  CHECK(is_same(spf_buffer_text(&text), SPF_LITERAL(expected)));
  spf_arena_free(&arena);
  spf_buffer_free(&text);
}

int main(void) {
  for (size_t i = 0; i < FIXTURE_COUNT; i++) test_fixture(i);
  test_scores_come_back();
  test_a_tree_is_copied();
  return 0;
}
