/* A program built against the first release keeps working: its functions, constants and structs are those of
 * today's header. What is recorded here never changes. */
#include <string.h>

#include "check.h"

/* ---- Constants ---- */

#define HAS_VALUE(name, value) _Static_assert((name) == (value), #name " has another value")

HAS_VALUE(SPFAST_OK, 0);
HAS_VALUE(SPFAST_ERROR_ARGUMENT, 1);
HAS_VALUE(SPFAST_ERROR_MEMORY, 2);
HAS_VALUE(SPFAST_ERROR_NOT_FOUND, 3);
HAS_VALUE(SPFAST_ERROR_IO, 4);
HAS_VALUE(SPFAST_ERROR_EXISTS, 5);
HAS_VALUE(SPFAST_ERROR_INVALID, 6);
HAS_VALUE(SPFAST_ERROR_UNSUPPORTED, 7);
HAS_VALUE(SPFAST_ERROR_LIMIT, 8);
HAS_VALUE(SPFAST_ERROR_SHORT_BUFFER, 9);
HAS_VALUE(SPFAST_ERROR_ID, 10);
HAS_VALUE(SPFAST_ERROR_INEXACT, 11);
HAS_VALUE(SPFAST_PREFIX_DEFAULT, 0);
HAS_VALUE(SPFAST_PREFIX_EVERY, 1);
HAS_VALUE(SPFAST_PREFIX_FIRST, 2);
HAS_VALUE(SPFAST_PREFIX_NEVER, 3);
HAS_VALUE(SPFAST_TOKEN_INVALID, 0);
HAS_VALUE(SPFAST_TOKEN_NORMAL, 1);
HAS_VALUE(SPFAST_TOKEN_UNKNOWN, 2);
HAS_VALUE(SPFAST_TOKEN_CONTROL, 3);
HAS_VALUE(SPFAST_TOKEN_USER_DEFINED, 4);
HAS_VALUE(SPFAST_TOKEN_UNUSED, 5);
HAS_VALUE(SPFAST_TOKEN_BYTE, 6);
HAS_VALUE(SPFAST_ROLE_UNK, 0);
HAS_VALUE(SPFAST_ROLE_BOS, 1);
HAS_VALUE(SPFAST_ROLE_EOS, 2);
HAS_VALUE(SPFAST_ROLE_PAD, 3);
HAS_VALUE(SPFAST_ROLE_SEP, 4);
HAS_VALUE(SPFAST_ROLE_CLS, 5);
HAS_VALUE(SPFAST_ROLE_MASK, 6);
HAS_VALUE(SPFAST_UNIGRAM, 1);
HAS_VALUE(SPFAST_BPE, 2);
HAS_VALUE(SPFAST_WORD, 3);
HAS_VALUE(SPFAST_CHAR, 4);
HAS_VALUE(SPFAST_ADD_SPECIAL, 1);
HAS_VALUE(SPFAST_PARSE_SPECIAL, 2);
HAS_VALUE(SPFAST_CONTINUATION, 4);
HAS_VALUE(SPFAST_SIDE_DEFAULT, 0);
HAS_VALUE(SPFAST_SIDE_RIGHT, 1);
HAS_VALUE(SPFAST_SIDE_LEFT, 2);
HAS_VALUE(SPFAST_TRUNCATE_NONE, 0);
HAS_VALUE(SPFAST_TRUNCATE_LONGEST_FIRST, 1);
HAS_VALUE(SPFAST_TRUNCATE_ONLY_FIRST, 2);
HAS_VALUE(SPFAST_TRUNCATE_ONLY_SECOND, 3);
HAS_VALUE(SPFAST_KEEP_SPECIAL, 8);
HAS_VALUE(SPFAST_STYLE_EXACT, 0);
HAS_VALUE(SPFAST_STYLE_STANDARD, 1);
HAS_VALUE(SPFAST_NO_ID, -1);
HAS_VALUE(SPFAST_NO_CACHE, 1);

/* ---- Structs. Declaring them again makes the check hold on every platform. ---- */

#define HAS_FIELD(type, field)                                                                               \
  _Static_assert(offsetof(spfast_##type, field) == offsetof(first_##type, field) &&                          \
                     sizeof(((spfast_##type *)0)->field) == sizeof(((first_##type *)0)->field),              \
                 #type "." #field " has moved")
/* For a struct without a struct_size. */
#define HAS_SIZE(type)                                                                                       \
  _Static_assert(sizeof(spfast_##type) == sizeof(first_##type), #type " has another size")

typedef struct first_text {
  const char *data;
  size_t size;
} first_text;
HAS_FIELD(text, data);
HAS_FIELD(text, size);
HAS_SIZE(text);

typedef struct first_error {
  spfast_status status;
  char message[1020];
} first_error;
HAS_FIELD(error, status);
HAS_FIELD(error, message);
HAS_SIZE(error);

typedef struct first_allocator {
  void *(*allocate)(void *context, size_t size);
  void (*release)(void *context, void *memory);
  void *context;
} first_allocator;
HAS_FIELD(allocator, allocate);
HAS_FIELD(allocator, release);
HAS_FIELD(allocator, context);
HAS_SIZE(allocator);

typedef struct first_load_options {
  size_t struct_size;
  const spfast_allocator *allocator;
  const char *family;
  const char *language;
  spfast_prefix_space prefix_space;
  bool add_bos;
  bool add_eos;
  bool target;
} first_load_options;
HAS_FIELD(load_options, struct_size);
HAS_FIELD(load_options, allocator);
HAS_FIELD(load_options, family);
HAS_FIELD(load_options, language);
HAS_FIELD(load_options, prefix_space);
HAS_FIELD(load_options, add_bos);
HAS_FIELD(load_options, add_eos);
HAS_FIELD(load_options, target);

typedef struct first_arrays {
  size_t struct_size;
  size_t count;
  const spfast_text *pieces;
  const float *scores;
  const int32_t *types;
  spfast_text character_map;
  spfast_text unknown_surface;
  spfast_text denormalizer_map;
  spfast_algorithm algorithm;
  spfast_id bos_id, eos_id, pad_id;
  bool add_bos, add_eos;
  bool add_dummy_prefix;
  bool remove_extra_whitespace;
  bool unescaped_whitespace;
  bool whitespace_as_suffix;
} first_arrays;
HAS_FIELD(arrays, struct_size);
HAS_FIELD(arrays, count);
HAS_FIELD(arrays, pieces);
HAS_FIELD(arrays, scores);
HAS_FIELD(arrays, types);
HAS_FIELD(arrays, character_map);
HAS_FIELD(arrays, unknown_surface);
HAS_FIELD(arrays, denormalizer_map);
HAS_FIELD(arrays, algorithm);
HAS_FIELD(arrays, bos_id);
HAS_FIELD(arrays, eos_id);
HAS_FIELD(arrays, pad_id);
HAS_FIELD(arrays, add_bos);
HAS_FIELD(arrays, add_eos);
HAS_FIELD(arrays, add_dummy_prefix);
HAS_FIELD(arrays, remove_extra_whitespace);
HAS_FIELD(arrays, unescaped_whitespace);
HAS_FIELD(arrays, whitespace_as_suffix);

typedef struct first_encoder_options {
  size_t struct_size;
  size_t cache_bytes;
  size_t threads;
} first_encoder_options;
HAS_FIELD(encoder_options, struct_size);
HAS_FIELD(encoder_options, cache_bytes);
HAS_FIELD(encoder_options, threads);

typedef struct first_span {
  size_t begin, end;
} first_span;
HAS_FIELD(span, begin);
HAS_FIELD(span, end);
HAS_SIZE(span);

typedef struct first_input_options {
  size_t struct_size;
  size_t max_length;
  size_t pad_to;
  spfast_truncation truncation;
  spfast_side truncation_side;
  spfast_side padding_side;
} first_input_options;
HAS_FIELD(input_options, struct_size);
HAS_FIELD(input_options, max_length);
HAS_FIELD(input_options, pad_to);
HAS_FIELD(input_options, truncation);
HAS_FIELD(input_options, truncation_side);
HAS_FIELD(input_options, padding_side);

typedef struct first_input_defaults {
  size_t struct_size;
  size_t max_length;
  spfast_side truncation_side, padding_side;
  int32_t pad_type_id;
  bool takes_type_ids, takes_attention_mask;
  bool parses_special;
} first_input_defaults;
HAS_FIELD(input_defaults, struct_size);
HAS_FIELD(input_defaults, max_length);
HAS_FIELD(input_defaults, truncation_side);
HAS_FIELD(input_defaults, padding_side);
HAS_FIELD(input_defaults, pad_type_id);
HAS_FIELD(input_defaults, takes_type_ids);
HAS_FIELD(input_defaults, takes_attention_mask);
HAS_FIELD(input_defaults, parses_special);

typedef struct first_convert_options {
  size_t struct_size;
  spfast_style style;
  bool strict;
} first_convert_options;
HAS_FIELD(convert_options, struct_size);
HAS_FIELD(convert_options, style);
HAS_FIELD(convert_options, strict);

/* ---- Functions. A second declaration with another type does not compile. ---- */

/* NOLINTBEGIN(readability-redundant-declaration) */
typedef int32_t spfast_id;
const char *spfast_version(void);
const char *spfast_architecture(void);
const char *spfast_kernel(void);
size_t spfast_default_threads(void);
spfast_status spfast_load_file(const char *path, const spfast_load_options *options,
                               spfast_tokenizer **tokenizer, spfast_error *error);
spfast_status spfast_load_memory(const void *data, size_t size, const spfast_load_options *options,
                                 spfast_tokenizer **tokenizer, spfast_error *error);
void spfast_free(spfast_tokenizer *tokenizer);
const char *spfast_load_warning(const spfast_tokenizer *tokenizer, size_t index);
const char *spfast_family_name(size_t index);
spfast_status spfast_describe(const spfast_tokenizer *tokenizer, bool as_json, char *text, size_t capacity,
                              size_t *size, spfast_error *error);
size_t spfast_vocab_size(const spfast_tokenizer *tokenizer);
spfast_text spfast_id_to_token(const spfast_tokenizer *tokenizer, spfast_id id);
spfast_text spfast_id_to_bytes(const spfast_tokenizer *tokenizer, spfast_id id);
spfast_token_type spfast_id_type(const spfast_tokenizer *tokenizer, spfast_id id);
float spfast_id_score(const spfast_tokenizer *tokenizer, spfast_id id);
spfast_id spfast_token_to_id(const spfast_tokenizer *tokenizer, const char *text, size_t size);
spfast_id spfast_special_id(const spfast_tokenizer *tokenizer, spfast_role role);
size_t spfast_max_token_size(const spfast_tokenizer *tokenizer);
size_t spfast_max_ids(const spfast_tokenizer *tokenizer, size_t text_size);
spfast_status spfast_load_arrays(const spfast_arrays *arrays, const spfast_load_options *options,
                                 spfast_tokenizer **tokenizer, spfast_error *error);
spfast_status spfast_get_arrays(const spfast_tokenizer *tokenizer, spfast_text *pieces, float *scores,
                                int32_t *types, size_t capacity, spfast_arrays *arrays, spfast_error *error);
spfast_status spfast_encoder_new(const spfast_tokenizer *tokenizer, const spfast_encoder_options *options,
                                 spfast_encoder **encoder, spfast_error *error);
void spfast_encoder_free(spfast_encoder *encoder);
void spfast_encoder_set_threads(spfast_encoder *encoder, size_t threads);
spfast_status spfast_encode(spfast_encoder *encoder, const char *text, size_t size, uint32_t flags,
                            spfast_id *ids, size_t capacity, size_t *count, spfast_error *error);
spfast_status spfast_encode_batch(spfast_encoder *encoder, const spfast_text *texts, size_t text_count,
                                  uint32_t flags, spfast_id *ids, size_t capacity, uint64_t *starts,
                                  spfast_error *error);
spfast_status spfast_encode_part(spfast_encoder *encoder, const char *text, size_t size, bool is_last,
                                 uint32_t flags, size_t *consumed, spfast_id *ids, size_t capacity,
                                 size_t *count, spfast_error *error);
spfast_status spfast_encode_offsets(spfast_encoder *encoder, const char *text, size_t size, uint32_t flags,
                                    spfast_id *ids, spfast_span *spans, size_t capacity, size_t *count,
                                    spfast_error *error);
spfast_status spfast_encode_pieces(spfast_encoder *encoder, const char *text, size_t size, uint32_t flags,
                                   spfast_id *ids, spfast_text *pieces, size_t capacity, size_t *count,
                                   spfast_error *error);
spfast_status spfast_encode_input(spfast_encoder *encoder, const spfast_text *first,
                                  const spfast_text *second, uint32_t flags,
                                  const spfast_input_options *options, spfast_id *ids, int32_t *type_ids,
                                  int32_t *attention_mask, size_t capacity, size_t *count,
                                  spfast_error *error);
spfast_status spfast_get_input_defaults(const spfast_tokenizer *tokenizer, spfast_input_defaults *defaults,
                                        spfast_error *error);
spfast_status spfast_decode(const spfast_tokenizer *tokenizer, const spfast_id *ids, size_t count,
                            uint32_t flags, char *text, size_t capacity, size_t *size, spfast_error *error);
spfast_status spfast_decode_batch(const spfast_tokenizer *tokenizer, const spfast_id *ids,
                                  const uint64_t *starts, size_t sequence_count, uint32_t flags, char *text,
                                  size_t capacity, uint64_t *text_starts, spfast_error *error);
spfast_status spfast_decoder_new(const spfast_tokenizer *tokenizer, uint32_t flags, spfast_decoder **decoder,
                                 spfast_error *error);
void spfast_decoder_free(spfast_decoder *decoder);
spfast_status spfast_decoder_step(spfast_decoder *decoder, const spfast_id *ids, size_t count, char *text,
                                  size_t capacity, size_t *size, spfast_error *error);
spfast_status spfast_decoder_flush(spfast_decoder *decoder, char *text, size_t capacity, size_t *size,
                                   spfast_error *error);
void spfast_decoder_copy(spfast_decoder *to, const spfast_decoder *from);
spfast_status spfast_convert(const spfast_tokenizer *tokenizer, const spfast_convert_options *options,
                             spfast_conversion **conversion, spfast_error *error);
spfast_status spfast_convert_file(const char *path, const spfast_load_options *load_options,
                                  const spfast_convert_options *options, spfast_conversion **conversion,
                                  spfast_error *error);
void spfast_conversion_free(spfast_conversion *conversion);
spfast_text spfast_conversion_json(const spfast_conversion *conversion);
const char *spfast_conversion_warning(const spfast_conversion *conversion, size_t index);
const char *spfast_conversion_load_warning(const spfast_conversion *conversion, size_t index);
spfast_status spfast_conversion_save(const spfast_conversion *conversion, const char *path, bool overwrite,
                                     spfast_error *error);
/* NOLINTEND(readability-redundant-declaration) */

/* ---- Calls. What follows a short struct in memory is neither read nor written. ---- */

enum { FILLER = 0xA5 };

/* Room for today's struct, of which a program of the first release fills only the start. */
#define SHORT_STRUCT(type, name)                                                                             \
  spfast_##type name;                                                                                        \
  memset(&name, FILLER, sizeof name);                                                                        \
  memset(&name, 0, sizeof(first_##type));                                                                    \
  name.struct_size = sizeof(first_##type)

static void check_untouched(const void *memory, size_t from, size_t size) {
  for (size_t i = from; i < size; i++) CHECK(((const unsigned char *)memory)[i] == FILLER);
}

static void check_input(const spfast_tokenizer *tokenizer) {
  SHORT_STRUCT(input_defaults, defaults);
  CHECK_OK(spfast_get_input_defaults(tokenizer, &defaults, NULL));
  check_untouched(&defaults, sizeof(first_input_defaults), sizeof defaults);

  SHORT_STRUCT(encoder_options, encoder_options);
  spfast_encoder *encoder;
  CHECK_OK(spfast_encoder_new(tokenizer, &encoder_options, &encoder, NULL));
  SHORT_STRUCT(input_options, options);
  options.max_length = 2;
  options.truncation = SPFAST_TRUNCATE_LONGEST_FIRST;
  const spfast_text text = {"a b c d", 7};
  spfast_id ids[16];
  size_t count;
  CHECK_OK(spfast_encode_input(encoder, &text, NULL, SPFAST_ADD_SPECIAL, &options, ids, NULL, NULL, 16,
                               &count, NULL));
  CHECK(count == 2 && ids[0] == spfast_special_id(tokenizer, SPFAST_ROLE_BOS));
  spfast_encoder_free(encoder);
}

static void check_arrays(const spfast_tokenizer *tokenizer) {
  enum { CAPACITY = 1024 };
  static spfast_text pieces[CAPACITY];
  static float scores[CAPACITY];
  static int32_t types[CAPACITY];
  SHORT_STRUCT(arrays, arrays);
  CHECK_OK(spfast_get_arrays(tokenizer, pieces, scores, types, CAPACITY, &arrays, NULL));
  check_untouched(&arrays, sizeof(first_arrays), sizeof arrays);
  spfast_tokenizer *again;
  CHECK_OK(spfast_load_arrays(&arrays, NULL, &again, NULL));
  CHECK(spfast_vocab_size(again) == spfast_vocab_size(tokenizer));
  spfast_free(again);
}

static void check_conversion(const spfast_tokenizer *tokenizer) {
  SHORT_STRUCT(convert_options, options);
  spfast_conversion *conversion;
  CHECK_OK(spfast_convert(tokenizer, &options, &conversion, NULL));
  CHECK(spfast_conversion_json(conversion).data[0] == '{');
  spfast_conversion_free(conversion);
}

int main(void) {
  SHORT_STRUCT(load_options, options);
  options.add_bos = true;
  spfast_tokenizer *tokenizer = load_path("fixtures/bpe_bytes.model", &options);
  check_input(tokenizer);
  check_arrays(tokenizer);
  check_conversion(tokenizer);
  spfast_free(tokenizer);
  return 0;
}
