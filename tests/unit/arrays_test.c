/* The edges of spfast_load_arrays and spfast_get_arrays. tests/python/test_runtime.py checks their ids. */
#include <math.h>
#include <string.h>

#include "check.h"

enum { COUNT = 6 };

typedef struct vocabulary {
  spfast_text pieces[COUNT];
  float scores[COUNT];
  int32_t types[COUNT];
  spfast_arrays arrays;
} vocabulary;

/* Id 2 is a gap. */
static void fill(vocabulary *self) {
  *self = (vocabulary){{{"<s>", 3}, {"a", 1}, {NULL, 0}, {"<unk>", 5}, {"b", 1}, {"ab", 2}},
                       {0, -2, 0, 0, -2, -1},
                       {SPFAST_TOKEN_CONTROL, SPFAST_TOKEN_NORMAL, SPFAST_TOKEN_UNUSED, SPFAST_TOKEN_UNKNOWN,
                        SPFAST_TOKEN_NORMAL, SPFAST_TOKEN_NORMAL},
                       {sizeof self->arrays, COUNT, self->pieces, self->scores, self->types,
                        .algorithm = SPFAST_BPE, .bos_id = 0, .eos_id = SPFAST_NO_ID, .pad_id = SPFAST_NO_ID,
                        .add_bos = true}};
}

static spfast_tokenizer *load_small(void) {
  vocabulary given;
  fill(&given);
  spfast_tokenizer *tokenizer;
  CHECK_OK(spfast_load_arrays(&given.arrays, NULL, &tokenizer, NULL));
  return tokenizer;
}

static void test_ids_keep_their_places(void) {
  spfast_tokenizer *tokenizer = load_small();
  spfast_encoder *encoder;
  spfast_id ids[8], expected[] = {0, 5, 4, 3, 1};
  size_t count;
  CHECK_OK(spfast_encoder_new(tokenizer, NULL, &encoder, NULL));
  CHECK_OK(spfast_encode(encoder, "abb?a", 5, SPFAST_ADD_SPECIAL, ids, 8, &count, NULL));
  CHECK(count == 5 && memcmp(ids, expected, sizeof expected) == 0);
  CHECK(spfast_special_id(tokenizer, SPFAST_ROLE_UNK) == 3);
  spfast_encoder_free(encoder);
  spfast_free(tokenizer);
}

static void test_arrays_come_back(void) {
  spfast_tokenizer *tokenizer = load_small();
  vocabulary given, got = {.arrays = {sizeof got.arrays}};
  fill(&given);
  CHECK(spfast_get_arrays(tokenizer, NULL, NULL, NULL, 0, &got.arrays, NULL) == SPFAST_ERROR_SHORT_BUFFER);
  CHECK(got.arrays.count == COUNT && got.arrays.algorithm == SPFAST_BPE);
  CHECK(got.arrays.add_bos && !got.arrays.add_eos && !got.arrays.add_dummy_prefix);
  CHECK_OK(spfast_get_arrays(tokenizer, got.pieces, got.scores, got.types, COUNT, &got.arrays, NULL));
  for (size_t id = 0; id < COUNT; id++) {
    size_t size = given.pieces[id].size;
    CHECK(got.pieces[id].size == size && got.scores[id] == given.scores[id] &&
          got.types[id] == given.types[id]);
    CHECK(size == 0 || memcmp(got.pieces[id].data, given.pieces[id].data, size) == 0);
  }
  got.arrays.struct_size = 0;
  CHECK(spfast_get_arrays(tokenizer, NULL, NULL, NULL, 0, &got.arrays, NULL) == SPFAST_ERROR_ARGUMENT);
  spfast_free(tokenizer);
}

static void test_arrays_become_a_model(void) {
  spfast_tokenizer *tokenizer = load_small(), *copy;
  spfast_convert_options options = {sizeof options, .strict = true, .format = SPFAST_FORMAT_MODEL};
  spfast_conversion *conversion;
  CHECK_OK(spfast_convert(tokenizer, &options, &conversion, NULL));
  CHECK(spfast_conversion_json(conversion).size == 0);
  spfast_text model = spfast_conversion_model(conversion);
  CHECK_OK(spfast_load_memory(model.data, model.size, NULL, &copy, NULL));
  vocabulary given;
  fill(&given);
  CHECK(spfast_vocab_size(copy) == COUNT && spfast_special_id(copy, SPFAST_ROLE_BOS) == 0);
  for (spfast_id id = 0; id < COUNT; id++) {
    CHECK((int32_t)spfast_id_type(copy, id) == given.types[id]);
    if (given.pieces[id].size == 0) continue;
    CHECK(spfast_token_to_id(copy, given.pieces[id].data, given.pieces[id].size) == id &&
          spfast_id_score(copy, id) == given.scores[id]);
  }
  spfast_conversion_free(conversion);
  spfast_free(copy);
  spfast_free(tokenizer);
}

/* The struct of version 0.1.0 ended where `flags` starts, and its padding may hold anything. */
static void test_the_smaller_struct_works(void) {
  const size_t fields_end = offsetof(spfast_arrays, whitespace_as_suffix) + 1;
  vocabulary given;
  fill(&given);
  given.arrays.struct_size = offsetof(spfast_arrays, flags);
  CHECK(given.arrays.struct_size == (sizeof(void *) == 8 ? 112 : 68));
  memset((char *)&given.arrays + fields_end, 0xFF, sizeof given.arrays - fields_end);
  spfast_tokenizer *tokenizer;
  CHECK_OK(spfast_load_arrays(&given.arrays, NULL, &tokenizer, NULL));
  CHECK_OK(spfast_get_arrays(tokenizer, given.pieces, given.scores, given.types, COUNT, &given.arrays, NULL));
  CHECK(given.arrays.merge_count == SIZE_MAX && spfast_special_id(tokenizer, SPFAST_ROLE_UNK) == 3);
  spfast_free(tokenizer);
}

/* Leaves `given` sound again for the next fault. */
static bool is_refused(vocabulary *given, const char *cause) {
  spfast_tokenizer *tokenizer;
  spfast_error error;
  spfast_status status = spfast_load_arrays(&given->arrays, NULL, &tokenizer, &error);
  fill(given);
  return status != SPFAST_OK && !tokenizer && strstr(error.message, cause);
}

static void test_faults_are_named(void) {
  vocabulary given;
  fill(&given);
  CHECK((given.arrays.struct_size = 8, is_refused(&given, "struct_size")));
  CHECK((given.arrays.scores = NULL, is_refused(&given, "scores")));
  CHECK((given.arrays.count = 0, is_refused(&given, "no pieces")));
  CHECK((given.arrays.count = SIZE_MAX, is_refused(&given, "limit")));
  CHECK((given.arrays.algorithm = 0, is_refused(&given, "model type")));
  CHECK((given.arrays.eos_id = COUNT, is_refused(&given, "eos_id")));
  CHECK((given.arrays.character_map = (spfast_text){"junk!", 5}, is_refused(&given, "character map")));
  CHECK((given.arrays.unknown_surface.size = 1, is_refused(&given, "unknown_surface")));
  CHECK((given.pieces[1].data = NULL, is_refused(&given, "piece 1")));
  CHECK((given.pieces[4].data = "a", is_refused(&given, "duplicate")));
  CHECK((given.scores[1] = NAN, is_refused(&given, "finite")));
  CHECK((given.types[1] = 7, is_refused(&given, "type 7")));
  CHECK((given.types[3] = SPFAST_TOKEN_NORMAL, is_refused(&given, "no unknown piece")));
  CHECK((given.arrays.has_unk_id = true, given.arrays.unk_id = COUNT, is_refused(&given, "unk_id")));
  CHECK((given.arrays.flags = (const uint8_t[COUNT]){0, 64}, is_refused(&given, "flags")));
  CHECK((given.arrays.merge_count = 1, is_refused(&given, "merge_count")));
  CHECK((given.arrays.chat_template_count = 1, is_refused(&given, "chat_templates")));
  const spfast_named_text oversized = {{"a", 1}, {"", (128 << 20) + 1}};
  given.arrays.chat_template_count = 1;
  CHECK((given.arrays.chat_templates = &oversized, is_refused(&given, "limit of 128 MB")));
  CHECK((given.arrays.reserved[2] = 1, is_refused(&given, "reserved")));
}

int main(void) {
  test_ids_keep_their_places();
  test_arrays_come_back();
  test_arrays_become_a_model();
  test_the_smaller_struct_works();
  test_faults_are_named();
  return 0;
}
