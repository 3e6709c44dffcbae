/* A growing array of bytes, or of any one type. */
#ifndef SPF_BASE_BUFFER_H
#define SPF_BASE_BUFFER_H

#include "base/error.h"
#include "base/memory.h"

/* Start as {allocator}. A failed allocation sets `failed` and loses that append, so a writer can check once
 * at its end. */
typedef struct spf_buffer {
  const spfast_allocator *allocator;
  char *data;
  size_t size, capacity;
  bool failed;
} spf_buffer;

#define SPF_ITEMS(type, buffer) ((type *)(void *)(buffer).data)
#define SPF_ITEM_COUNT(type, buffer) ((buffer).size / sizeof(type))

bool spf_buffer_grow(spf_buffer *buffer, size_t extra);

/* Room for `extra` bytes at the end, not yet counted in `size`; NULL on failure. */
static inline void *spf_buffer_reserve(spf_buffer *buffer, size_t extra) {
  if (extra >= buffer->capacity - buffer->size && !spf_buffer_grow(buffer, extra)) return NULL;
  return buffer->data + buffer->size;
}

static inline void spf_buffer_append(spf_buffer *buffer, const void *bytes, size_t size) {
  void *room = spf_buffer_reserve(buffer, size);
  if (!room || size == 0) return;
  memcpy(room, bytes, size);
  buffer->size += size;
}

static inline void spf_buffer_append_text(spf_buffer *buffer, spf_text text) {
  spf_buffer_append(buffer, text.data, text.size);
}

static inline void spf_buffer_append_string(spf_buffer *buffer, const char *string) {
  spf_buffer_append(buffer, string, strlen(string));
}

static inline spf_text spf_buffer_text(const spf_buffer *buffer) {
  return (spf_text){buffer->data ? buffer->data : "", buffer->size};
}

/* Keeps the memory. */
static inline void spf_buffer_clear(spf_buffer *buffer) {
  buffer->size = 0;
  buffer->failed = false;
}

/* Empties the buffer and gives `size` bytes of it as scratch; NULL on failure. */
static inline void *spf_buffer_scratch(spf_buffer *buffer, size_t size) {
  spf_buffer_clear(buffer);
  return spf_buffer_reserve(buffer, size);
}

/* Moves the rest of the contents to the front. */
void spf_buffer_drop_front(spf_buffer *buffer, size_t size);
void spf_buffer_format(spf_buffer *buffer, const char *format, ...) SPF_PRINTF(2, 3);
void spf_buffer_append_character(spf_buffer *buffer, int32_t code_point);
/* The contents with a NUL after them; NULL if the buffer has failed. */
const char *spf_buffer_string(spf_buffer *buffer);
void spf_buffer_free(spf_buffer *buffer);

/* A list of messages, held in a buffer as one NUL-terminated line after another. */
void spf_messages_add(spf_buffer *messages, const char *format, ...) SPF_PRINTF(2, 3);
/* NULL past the last. */
const char *spf_messages_get(const spf_buffer *messages, size_t index);

#endif
