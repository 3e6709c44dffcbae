/* The file starts with its signature, a 32-bit version, and 64-bit counts of its tensors and its keys. A key
 * is a string, a 32-bit type and a value. A string is a 64-bit size and its bytes; an array is a 32-bit type,
 * a 64-bit count and its items. Numbers are little-endian. */
#include "formats/gguf/keys.h"

#include "base/bits.h"
#include "base/limits.h"

typedef enum value_type {
  TYPE_UINT8,
  TYPE_INT8,
  TYPE_UINT16,
  TYPE_INT16,
  TYPE_UINT32,
  TYPE_INT32,
  TYPE_FLOAT32,
  TYPE_BOOL,
  TYPE_STRING,
  TYPE_ARRAY,
  TYPE_UINT64,
  TYPE_INT64,
  TYPE_FLOAT64,
  TYPE_COUNT
} value_type;

/* For a string and an array, that of an empty one. */
static const uint8_t value_sizes[TYPE_COUNT] = {1, 1, 2, 2, 4, 4, 4, 1, 8, 12, 8, 8, 8};

/* Sets of types. */
enum {
  TEXTS = 1 << TYPE_STRING,
  BYTES = 1 << TYPE_UINT8 | 1 << TYPE_INT8,
  INTEGERS_32 = 1 << TYPE_UINT32 | 1 << TYPE_INT32,
  INTEGERS = INTEGERS_32 | 1 << TYPE_UINT64 | 1 << TYPE_INT64,
  SCORES = 1 << TYPE_FLOAT32 | 1 << TYPE_INT32
};

/* Places are offsets, since the bytes move while the file is read. */
typedef struct spf_gguf_key {
  size_t name_at;
  size_t value_at; /* of an array's first item */
  size_t count;    /* of an array's items */
  value_type type; /* of an array's items */
  bool is_array;
} gguf_key;

/* ---- Finding the keys ---- */

typedef struct scanner {
  spf_gguf_keys *keys;
  size_t at;
} scanner;

/* Passes `count` items of `size` bytes. A file is read only as far as that. */
static spfast_status skip(scanner *self, uint64_t count, size_t size) {
  spf_gguf_keys *keys = self->keys;
  if (count > SPF_MAX_FILE_SIZE || self->at + count * size > SPF_MAX_FILE_SIZE)
    return spf_fail(keys->error, SPFAST_ERROR_LIMIT,
                    "the GGUF value at byte %zu would end past the limit of %zu MB for the keys; if the file "
                    "is damaged, download it again",
                    self->at, SPF_MAX_FILE_SIZE >> 20);
  self->at += (size_t)count * size;
  if (self->at > keys->bytes.size && keys->file) {
    SPF_TRY(spf_file_read_until(keys->file, self->at, keys->error));
    keys->bytes = spf_buffer_text(keys->file->contents);
  }
  if (self->at <= keys->bytes.size) return SPFAST_OK;
  return spf_fail(keys->error, SPFAST_ERROR_INVALID,
                  "the GGUF file is cut (truncated) or damaged: it ends inside its keys, after %zu bytes; "
                  "download it again",
                  keys->bytes.size);
}

static spfast_status scan32(scanner *self, uint32_t *number) {
  SPF_TRY(skip(self, 1, sizeof *number));
  *number = spf_load32(self->keys->bytes.data + self->at - sizeof *number);
  return SPFAST_OK;
}

static spfast_status scan64(scanner *self, uint64_t *number) {
  SPF_TRY(skip(self, 1, sizeof *number));
  *number = spf_load64(self->keys->bytes.data + self->at - sizeof *number);
  return SPFAST_OK;
}

static spfast_status scan_type(scanner *self, value_type *type) {
  uint32_t number;
  SPF_TRY(scan32(self, &number));
  if (number >= TYPE_COUNT)
    return spf_fail(self->keys->error, SPFAST_ERROR_INVALID,
                    "the GGUF file is damaged: it has the unknown type %u before byte %zu; download it again",
                    (unsigned)number, self->at);
  *type = (value_type)number;
  return SPFAST_OK;
}

static spfast_status skip_string(scanner *self) {
  uint64_t size;
  SPF_TRY(scan64(self, &size));
  return skip(self, size, 1);
}

/* Takes a key whose type is set. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as SPF_MAX_GGUF_DEPTH
static spfast_status scan_value(scanner *self, gguf_key *key, size_t depth) {
  uint64_t count = 1;
  key->is_array = key->type == TYPE_ARRAY;
  if (key->is_array) {
    if (depth == SPF_MAX_GGUF_DEPTH)
      return spf_fail(self->keys->error, SPFAST_ERROR_LIMIT,
                      "the GGUF file's arrays are nested past the limit of %zu levels", SPF_MAX_GGUF_DEPTH);
    SPF_TRY(scan_type(self, &key->type));
    SPF_TRY(scan64(self, &count));
  }
  key->value_at = self->at;
  SPF_TRY(skip(self, count, value_sizes[key->type]));
  key->count = (size_t)count;
  if (key->type != TYPE_STRING && key->type != TYPE_ARRAY) return SPFAST_OK;
  /* There is room for so many empty items, so they are worth measuring one by one. */
  self->at = key->value_at;
  for (size_t i = 0; i < key->count; i++)
    SPF_TRY(key->type == TYPE_STRING ? skip_string(self)
                                     : scan_value(self, &(gguf_key){.type = TYPE_ARRAY}, depth + 1));
  return SPFAST_OK;
}

static spfast_status check_version(uint32_t version, spfast_error *error) {
  if (version == 2 || version == 3) return SPFAST_OK;
  if (version != 0 && (version & UINT16_MAX) == 0)
    return spf_fail(error, SPFAST_ERROR_UNSUPPORTED,
                    "this GGUF file is big-endian; pass the little-endian one that it was made from");
  return spf_fail(error, SPFAST_ERROR_UNSUPPORTED,
                  "this GGUF file has version %u, and spfast reads versions 2 and 3; %s", (unsigned)version,
                  version < 2 ? "convert the model again" : "update spfast");
}

spfast_status spf_gguf_read_keys(spf_gguf_keys *self) {
  scanner scan = {self, strlen(SPF_GGUF_SIGNATURE)};
  uint32_t version;
  uint64_t tensor_count, key_count;
  SPF_TRY(scan32(&scan, &version));
  SPF_TRY(check_version(version, self->error));
  SPF_TRY(scan64(&scan, &tensor_count));
  SPF_TRY(scan64(&scan, &key_count));
  if (key_count > SPF_MAX_GGUF_KEYS)
    return spf_fail(self->error, SPFAST_ERROR_LIMIT, "the GGUF file has more than the limit of %zu keys",
                    SPF_MAX_GGUF_KEYS);
  self->count = (size_t)key_count;
  self->keys = spf_arena_allocate(self->arena, self->count, sizeof *self->keys);
  if (!self->keys) return spf_out_of_memory(self->error);
  for (gguf_key *key = self->keys; key < self->keys + self->count; key++) {
    key->name_at = scan.at;
    SPF_TRY(skip_string(&scan));
    SPF_TRY(scan_type(&scan, &key->type));
    SPF_TRY(scan_value(&scan, key, 0));
  }
  return SPFAST_OK;
}

/* ---- Their values ---- */

static spf_text string_at(const char *bytes) {
  return (spf_text){bytes + sizeof(uint64_t), (size_t)spf_load64(bytes)};
}

static const char *value_of(const spf_gguf_keys *self, const gguf_key *key) {
  return self->bytes.data + key->value_at;
}

spf_text spf_gguf_key_name(const spf_gguf_keys *self, size_t index) {
  return string_at(self->bytes.data + self->keys[index].name_at);
}

static spfast_status bad_key(const spf_gguf_keys *self, spf_text name, const char *fault) {
  return spf_fail(self->error, SPFAST_ERROR_INVALID, "the GGUF key %s %s; convert the model again",
                  spf_quote(name).text, fault);
}

static spfast_status check_type(const spf_gguf_keys *self, size_t index, bool is_array, unsigned types) {
  const gguf_key *key = &self->keys[index];
  if (key->is_array == is_array && (types >> key->type) & 1) return SPFAST_OK;
  return bad_key(self, spf_gguf_key_name(self, index), "has the wrong type");
}

/* `*found` is NULL if the key is absent. */
static spfast_status find(const spf_gguf_keys *self, const char *name, bool is_array, unsigned types,
                          const gguf_key **found) {
  spf_text wanted = spf_text_of(name);
  *found = NULL;
  for (size_t i = 0; i < self->count; i++) {
    if (!spf_text_equal(spf_gguf_key_name(self, i), wanted)) continue;
    if (*found) return bad_key(self, wanted, "is listed twice");
    SPF_TRY(check_type(self, i, is_array, types));
    *found = &self->keys[i];
  }
  return SPFAST_OK;
}

spfast_status spf_gguf_text(const spf_gguf_keys *self, const char *name, spf_text *text) {
  const gguf_key *key;
  SPF_TRY(find(self, name, false, TEXTS, &key));
  if (key) *text = string_at(value_of(self, key));
  return SPFAST_OK;
}

spfast_status spf_gguf_text_at(const spf_gguf_keys *self, size_t index, spf_text *text) {
  SPF_TRY(check_type(self, index, false, TEXTS));
  *text = string_at(value_of(self, &self->keys[index]));
  return SPFAST_OK;
}

spfast_status spf_gguf_flag(const spf_gguf_keys *self, const char *name, bool *flag) {
  const gguf_key *key;
  SPF_TRY(find(self, name, false, 1 << TYPE_BOOL, &key));
  if (key) *flag = *value_of(self, key) != 0;
  return SPFAST_OK;
}

spfast_status spf_gguf_integer(const spf_gguf_keys *self, const char *name, int64_t *integer) {
  const gguf_key *key;
  SPF_TRY(find(self, name, false, INTEGERS, &key));
  if (!key) return SPFAST_OK;
  const char *value = value_of(self, key);
  *integer =
      value_sizes[key->type] == sizeof(uint32_t) ? (int32_t)spf_load32(value) : (int64_t)spf_load64(value);
  return SPFAST_OK;
}

spfast_status spf_gguf_bytes(const spf_gguf_keys *self, const char *name, spf_text *bytes) {
  const gguf_key *key;
  SPF_TRY(find(self, name, true, BYTES, &key));
  if (key) *bytes = (spf_text){value_of(self, key), key->count};
  return SPFAST_OK;
}

spfast_status spf_gguf_texts(const spf_gguf_keys *self, const char *name, const spf_text **texts,
                             size_t *count) {
  const gguf_key *key;
  SPF_TRY(find(self, name, true, TEXTS, &key));
  if (!key) return SPFAST_OK;
  if (key->count > SPF_MAX_IDS)
    return spf_fail(self->error, SPFAST_ERROR_LIMIT,
                    "the GGUF key \"%s\" has %zu items, over the limit of %zu", name, key->count,
                    SPF_MAX_IDS);
  spf_text *items = spf_arena_allocate(self->arena, key->count, sizeof *items);
  if (!items) return spf_out_of_memory(self->error);
  const char *next = value_of(self, key);
  for (size_t i = 0; i < key->count; i++) {
    items[i] = string_at(next);
    next = items[i].data + items[i].size;
  }
  *texts = items;
  *count = key->count;
  return SPFAST_OK;
}

/* Copies `count` items of four bytes. */
static spfast_status copy_numbers(const spf_gguf_keys *self, const char *name, unsigned types, void *numbers,
                                  size_t count, const gguf_key **key) {
  SPF_TRY(find(self, name, true, types, key));
  if (!*key) return SPFAST_OK;
  if ((*key)->count < count) return bad_key(self, spf_text_of(name), "has fewer items than there are tokens");
  memcpy(numbers, value_of(self, *key), count * sizeof(uint32_t));
  return SPFAST_OK;
}

spfast_status spf_gguf_floats(const spf_gguf_keys *self, const char *name, float *floats, size_t count,
                              bool *is_there) {
  const gguf_key *key;
  SPF_TRY(copy_numbers(self, name, SCORES, floats, count, &key));
  *is_there = key != NULL;
  for (size_t i = 0; key && key->type == TYPE_INT32 && i < count; i++)
    floats[i] = (float)(int32_t)spf_load32(&floats[i]);
  return SPFAST_OK;
}

spfast_status spf_gguf_integers(const spf_gguf_keys *self, const char *name, int32_t *integers, size_t count,
                                bool *is_there) {
  const gguf_key *key;
  SPF_TRY(copy_numbers(self, name, INTEGERS_32, integers, count, &key));
  *is_there = key != NULL;
  return SPFAST_OK;
}
