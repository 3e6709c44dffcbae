/* Structs from a caller that was compiled against an older or a newer header. */
#include <string.h>

#include "check.h"

enum { ROOM = 1000, NEWER_BY = 16 };

/* Any of the public structs, with room for a newer header's fields. */
typedef union any_struct {
  size_t struct_size;
  spfast_arrays arrays;
  spfast_load_options load;
  spfast_encoder_options encoder;
  spfast_input_options input;
  spfast_convert_options convert;
  spfast_input_defaults defaults;
  char bytes[sizeof(spfast_arrays) + NEWER_BY];
} any_struct;

static spfast_tokenizer *tokenizer;
static spfast_error error;

static spfast_status get_arrays(spfast_arrays *arrays) {
  static spfast_text pieces[ROOM];
  static float scores[ROOM];
  static int32_t types[ROOM];
  return spfast_get_arrays(tokenizer, pieces, scores, types, ROOM, arrays, &error);
}

static spfast_status use_arrays(const any_struct *given) {
  spfast_tokenizer *loaded;
  spfast_status status = spfast_load_arrays(&given->arrays, NULL, &loaded, &error);
  spfast_free(loaded);
  return status;
}

static spfast_status use_load(const any_struct *given) {
  spfast_tokenizer *loaded;
  spfast_status status = spfast_load_file(FIXTURES[0], &given->load, &loaded, &error);
  spfast_free(loaded);
  return status;
}

static spfast_status use_encoder(const any_struct *given) {
  spfast_encoder *encoder;
  spfast_status status = spfast_encoder_new(tokenizer, &given->encoder, &encoder, &error);
  spfast_encoder_free(encoder);
  return status;
}

static spfast_status use_input(const any_struct *given) {
  spfast_encoder *encoder;
  spfast_id ids[ROOM];
  size_t count;
  CHECK_OK(spfast_encoder_new(tokenizer, NULL, &encoder, NULL));
  spfast_status status = spfast_encode_input(encoder, &(spfast_text){"a", 1}, NULL, 0, &given->input, ids,
                                             NULL, NULL, ROOM, &count, &error);
  spfast_encoder_free(encoder);
  return status;
}

static spfast_status use_convert(const any_struct *given) {
  spfast_conversion *conversion;
  spfast_status status = spfast_convert(tokenizer, &given->convert, &conversion, &error);
  spfast_conversion_free(conversion);
  return status;
}

#define END_OF(type, field) (offsetof(type, field) + sizeof(((type *)NULL)->field))

/* `fields_end` names the last field of version 0.1.0 for good, so that a field put in its padding fails. */
static const struct {
  spfast_status (*use)(const any_struct *given);
  size_t smallest, fields_end, size;
} structs[] = {
    {use_arrays, END_OF(spfast_arrays, pad_id), END_OF(spfast_arrays, whitespace_as_suffix),
     sizeof(spfast_arrays)},
    {use_load, sizeof(size_t), END_OF(spfast_load_options, target), sizeof(spfast_load_options)},
    {use_encoder, sizeof(size_t), END_OF(spfast_encoder_options, threads), sizeof(spfast_encoder_options)},
    {use_input, sizeof(size_t), END_OF(spfast_input_options, padding_side), sizeof(spfast_input_options)},
    {use_convert, sizeof(size_t), END_OF(spfast_convert_options, reserved), sizeof(spfast_convert_options)},
};

/* A sound struct of `struct_size` bytes, with garbage in its tail padding and after its end. */
static any_struct make(size_t kind, size_t struct_size) {
  any_struct made;
  memset(&made, 0, sizeof made);
  made.struct_size = structs[kind].size;
  if (structs[kind].use == use_arrays) CHECK_OK(get_arrays(&made.arrays));
  for (size_t at = structs[kind].fields_end; at % sizeof(size_t) != 0; at++) made.bytes[at] = -1;
  memset(made.bytes + struct_size, -1, sizeof made - struct_size);
  made.struct_size = struct_size;
  return made;
}

static void test_struct_from_the_caller(size_t kind) {
  size_t size = structs[kind].size;
  any_struct older = make(kind, structs[kind].smallest);
  any_struct same = make(kind, size);
  any_struct newer = make(kind, size + NEWER_BY);
  CHECK_OK(structs[kind].use(&older));
  CHECK_OK(structs[kind].use(&same));
  CHECK_OK(structs[kind].use(&newer));
  for (size_t at = size; at < size + NEWER_BY; at += NEWER_BY - 1) {
    any_struct unknown = newer;
    unknown.bytes[at] = 1;
    CHECK(structs[kind].use(&unknown) == SPFAST_ERROR_ARGUMENT && strstr(error.message, "unknown"));
  }
  same.struct_size = 0;
  CHECK(structs[kind].use(&same) == SPFAST_ERROR_ARGUMENT && strstr(error.message, "struct_size"));
  same.struct_size = SIZE_MAX;
  CHECK(structs[kind].use(&same) == SPFAST_ERROR_ARGUMENT && strstr(error.message, "struct_size"));
}

static any_struct garbage_of_size(size_t struct_size) {
  any_struct made;
  memset(&made, 1, sizeof made);
  made.struct_size = struct_size;
  return made;
}

static void test_structs_for_the_caller(void) {
  size_t size = END_OF(spfast_arrays, pad_id);
  any_struct older = garbage_of_size(size);
  CHECK_OK(get_arrays(&older.arrays));
  CHECK(older.struct_size == size && older.arrays.pad_id == SPFAST_NO_ID && older.bytes[size] == 1);

  any_struct newer = garbage_of_size(sizeof newer);
  CHECK_OK(get_arrays(&newer.arrays));
  CHECK(newer.struct_size == sizeof newer && newer.bytes[sizeof newer - 1] == 0);

  size = END_OF(spfast_input_defaults, max_length);
  older = garbage_of_size(size);
  CHECK_OK(spfast_get_input_defaults(tokenizer, &older.defaults, &error));
  CHECK(older.struct_size == size && older.defaults.max_length == 0 && older.bytes[size] == 1);

  newer = garbage_of_size(sizeof newer);
  CHECK_OK(spfast_get_input_defaults(tokenizer, &newer.defaults, &error));
  CHECK(newer.struct_size == sizeof newer && newer.bytes[sizeof newer - 1] == 0);
}

int main(void) {
  tokenizer = load_fixture(0, NULL);
  for (size_t kind = 0; kind < sizeof structs / sizeof *structs; kind++) test_struct_from_the_caller(kind);
  test_structs_for_the_caller();
  spfast_free(tokenizer);
  return 0;
}
