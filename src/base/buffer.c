#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

bool spf_buffer_grow(spf_buffer *buffer, size_t extra) {
  size_t capacity = spf_max(buffer->size + extra + 64, buffer->capacity + buffer->capacity / 2);
  bool fits = extra <= SPF_MAX_ALLOCATION - buffer->size && capacity <= SPF_MAX_ALLOCATION;
  char *data = fits ? spf_reallocate(buffer->allocator, buffer->data, buffer->size, capacity) : NULL;
  if (!data) {
    buffer->failed = true;
    return false;
  }
  buffer->data = data;
  buffer->capacity = capacity;
  return true;
}

void spf_buffer_drop_front(spf_buffer *buffer, size_t size) {
  if (size == 0) return;
  buffer->size -= size;
  memmove(buffer->data, buffer->data + size, buffer->size);
}

SPF_PRINTF(3, 0)
static void append_formatted(spf_buffer *buffer, bool keep_nul, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int size = vsnprintf(NULL, 0, format, again);
  va_end(again);
  char *room = size < 0 ? NULL : spf_buffer_reserve(buffer, (size_t)size + 1);
  if (!room) {
    buffer->failed = true;
    return;
  }
  (void)vsnprintf(room, (size_t)size + 1, format, arguments);
  buffer->size += (size_t)size + keep_nul;
}

void spf_buffer_format(spf_buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  append_formatted(buffer, false, format, arguments);
  va_end(arguments);
}

void spf_buffer_append_character(spf_buffer *buffer, int32_t code_point) {
  char bytes[4];
  spf_buffer_append(buffer, bytes, spf_utf8_put(code_point, bytes));
}

const char *spf_buffer_string(spf_buffer *buffer) {
  char *end = spf_buffer_reserve(buffer, 1);
  if (!end || buffer->failed) return NULL;
  *end = '\0';
  return buffer->data;
}

void spf_buffer_free(spf_buffer *buffer) {
  spf_release(buffer->allocator, buffer->data);
  *buffer = (spf_buffer){.allocator = buffer->allocator};
}

void spf_messages_add(spf_buffer *messages, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  append_formatted(messages, true, format, arguments);
  va_end(arguments);
}

const char *spf_messages_get(const spf_buffer *messages, size_t index) {
  size_t at = 0;
  for (; index > 0 && at < messages->size; index--) at += strlen(messages->data + at) + 1;
  return at < messages->size ? messages->data + at : NULL;
}
