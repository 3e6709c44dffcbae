/* The rows of an Arrow column as texts that point into it. */
#include "api/arrow.h"

#include "api/objects.h"

typedef enum layout { NOT_TEXT, ALL_NULL, OFFSETS_32, OFFSETS_64, VIEWS } layout;

/* Every layout of text has three buffers. Views have their data buffers before the last, which holds their
 * sizes. */
enum { VALIDITY = 0, ROWS = 1, DATA = 2, FEWEST_BUFFERS = 3 };

/* A short text takes the place of all but the size. */
typedef struct view {
  int32_t size, prefix, buffer, offset;
} view;

enum { LONGEST_INLINE_TEXT = 12 };

/* A format is matched by its start, since parameters may follow. */
static const struct {
  const char *format, *name;
  layout kind;
} types[] = {{"u", "string", OFFSETS_32},
             {"z", "binary", OFFSETS_32},
             {"U", "large_string", OFFSETS_64},
             {"Z", "large_binary", OFFSETS_64},
             {"vu", "string_view", VIEWS},
             {"vz", "binary_view", VIEWS},
             {"n", "null", ALL_NULL},
             {"b", "bool"},
             {"c", "int8"},
             {"C", "uint8"},
             {"s", "int16"},
             {"S", "uint16"},
             {"i", "int32"},
             {"I", "uint32"},
             {"l", "int64"},
             {"L", "uint64"},
             {"e", "float16"},
             {"f", "float32"},
             {"g", "float64"},
             {"d:", "decimal"},
             {"w:", "fixed_size_binary"},
             {"td", "date"},
             {"tt", "time"},
             {"ts", "timestamp"},
             {"tD", "duration"},
             {"ti", "interval"},
             {"+l", "list"},
             {"+L", "large_list"},
             {"+v", "list_view"},
             {"+w", "fixed_size_list"},
             {"+s", "struct (a table)"},
             {"+m", "map"},
             {"+u", "union"},
             {"+r", "run_end_encoded"}};

static spfast_status refuse_type(const char *name, spfast_error *error) {
  return spf_fail(error, SPFAST_ERROR_UNSUPPORTED,
                  "the Arrow type %s is not text; pass one column of type string or binary, or cast to that",
                  name);
}

static spfast_status find_layout(const struct ArrowSchema *schema, layout *kind, spfast_error *error) {
  if (schema->dictionary) return refuse_type("dictionary", error);
  for (size_t i = 0; i < SPF_COUNT(types); i++) {
    if (!spf_text_starts_with(spf_text_of(schema->format), spf_text_of(types[i].format))) continue;
    *kind = types[i].kind;
    return *kind == NOT_TEXT ? refuse_type(types[i].name, error) : SPFAST_OK;
  }
  return refuse_type(spf_quote_string(schema->format).text, error);
}

static bool is_null(const struct ArrowArray *chunk, size_t row) {
  const uint8_t *validity = chunk->buffers[VALIDITY];
  return chunk->null_count != 0 && validity && !(validity[row / 8] >> row % 8 & 1);
}

/* Buffers need not be aligned. */
static int64_t number_at(const void *buffer, size_t index, bool is_wide) {
  if (is_wide) return (int64_t)spf_load64((const char *)buffer + index * sizeof(int64_t));
  return (int32_t)spf_load32((const char *)buffer + index * sizeof(int32_t));
}

/* This and the next give NULL data for a row that lies outside its buffer. */
static spf_text text_between_offsets(const struct ArrowArray *chunk, size_t row, bool is_wide) {
  const char *data = chunk->buffers[DATA];
  int64_t begin = number_at(chunk->buffers[ROWS], row, is_wide);
  int64_t end = number_at(chunk->buffers[ROWS], row + 1, is_wide);
  if (begin == end) return SPF_LITERAL("");
  if (begin < 0 || end < begin || !data) return (spf_text){0};
  return (spf_text){data + begin, (size_t)(end - begin)};
}

static spf_text text_of_view(const struct ArrowArray *chunk, size_t row) {
  const char *stored = (const char *)chunk->buffers[ROWS] + row * sizeof(view);
  view found;
  memcpy(&found, stored, sizeof found);
  if (found.size < 0) return (spf_text){0};
  if (found.size <= LONGEST_INLINE_TEXT) return (spf_text){stored + sizeof found.size, (size_t)found.size};
  if (found.buffer < 0 || found.buffer >= chunk->n_buffers - FEWEST_BUFFERS) return (spf_text){0};
  int64_t buffer_size = number_at(chunk->buffers[chunk->n_buffers - 1], (size_t)found.buffer, true);
  if (found.offset < 0 || (int64_t)found.offset + found.size > buffer_size) return (spf_text){0};
  return (spf_text){(const char *)chunk->buffers[DATA + found.buffer] + found.offset, (size_t)found.size};
}

/* Fills texts[first] onward. */
static spfast_status read_chunk(const struct ArrowArray *chunk, layout kind, spfast_text *texts, size_t first,
                                spfast_error *error) {
  for (size_t i = 0; i < (size_t)chunk->length; i++) {
    size_t row = (size_t)chunk->offset + i;
    if (kind == ALL_NULL || is_null(chunk, row))
      return spf_fail(error, SPFAST_ERROR_INVALID,
                      "row %zu of the Arrow column is null; drop or fill its nulls first", first + i);
    texts[first + i] =
        kind == VIEWS ? text_of_view(chunk, row) : text_between_offsets(chunk, row, kind == OFFSETS_64);
    if (!texts[first + i].data)
      return spf_fail(error, SPFAST_ERROR_INVALID,
                      "the Arrow column is damaged: row %zu lies outside its buffer", first + i);
  }
  return SPFAST_OK;
}

spfast_status spfast_arrow_texts(const struct ArrowSchema *schema, const struct ArrowArray *const *chunks,
                                 size_t chunk_count, spfast_text *texts, size_t capacity, size_t *count,
                                 spfast_error *error) {
  SPF_REQUIRE(count != NULL);
  *count = 0;
  SPF_REQUIRE(schema && schema->release && schema->format);
  SPF_REQUIRE((chunks || chunk_count == 0) && (texts || capacity == 0));
  layout kind = NOT_TEXT;
  SPF_TRY(find_layout(schema, &kind, error));
  for (size_t i = 0; i < chunk_count; i++) {
    const struct ArrowArray *chunk = chunks[i];
    SPF_REQUIRE(chunk && chunk->release && chunk->length >= 0 && chunk->offset >= 0);
    bool needs_buffers = chunk->length > 0 && kind != ALL_NULL;
    SPF_REQUIRE(!needs_buffers ||
                (chunk->n_buffers >= FEWEST_BUFFERS && chunk->buffers && chunk->buffers[ROWS]));
    SPF_REQUIRE((uint64_t)chunk->length <= SIZE_MAX - *count);
    *count += (size_t)chunk->length;
  }
  SPF_TRY(spf_check_room(*count, capacity, error));
  size_t first = 0;
  for (size_t i = 0; i < chunk_count; i++) {
    SPF_TRY(read_chunk(chunks[i], kind, texts, first, error));
    first += (size_t)chunks[i]->length;
  }
  return SPFAST_OK;
}
