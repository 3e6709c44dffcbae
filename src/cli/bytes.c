#include "bytes.h"

#include <stdio.h>
#include <stdlib.h>

#include "report.h"

void *bytes_reserve(bytes *buffer, size_t more) {
  if (!buffer->data || more > buffer->capacity - buffer->size) {
    if (more > SIZE_MAX / 4 - buffer->size) fail_for_memory();
    buffer->capacity = buffer->size * 2 + more + 64;
    buffer->data = allocated(realloc(buffer->data, buffer->capacity));
  }
  return buffer->data + buffer->size;
}

void bytes_append(bytes *buffer, const void *data, size_t size) {
  if (size == 0) return;
  memcpy(bytes_reserve(buffer, size), data, size);
  buffer->size += size;
}

void bytes_drop_front(bytes *buffer, size_t size) {
  if (size == 0) return;
  buffer->size -= size;
  memmove(buffer->data, buffer->data + size, buffer->size);
}

void bytes_free(bytes *buffer) {
  free(buffer->data);
  *buffer = (bytes){0};
}

size_t next_character(spfast_text text, uint32_t *code_point) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const uint8_t *data = (const uint8_t *)text.data;
  *code_point = data[0];
  if (data[0] < 0x80) return 1;
  size_t size = 2U + (data[0] >= 0xE0) + (data[0] >= 0xF0);
  if (data[0] < 0xC0 || data[0] > 0xF4 || size > text.size) return 0;
  uint32_t value = data[0] & (0x7FU >> size);
  for (size_t i = 1; i < size; i++) {
    if ((data[i] & 0xC0) != 0x80) return 0;
    value = value << 6 | (data[i] & 0x3FU);
  }
  if (value < smallest[size] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF)) return 0;
  *code_point = value;
  return size;
}

/* C0 and C1 controls, line separators, and the marks that reorder text. */
static bool is_control(uint32_t c) {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

static bool needs_escape(uint32_t c, bool is_valid, escaping style) {
  if (style == ESCAPE_LINE_FEEDS) return c == '\n';
  if (style == ESCAPE_PROSE && (c == '\n' || c == '\t')) return false;
  return !is_valid || is_control(c) || (style == ESCAPE_JSON && (c == '"' || c == '\\'));
}

static void append_escape(bytes *buffer, uint32_t c, bool is_valid, escaping style) {
  char escape[16];
  if (c == '\n' || c == '\r' || c == '\t')
    snprintf(escape, sizeof escape, "\\%c", c == '\n' ? 'n' : c == '\r' ? 'r' : 't');
  else if (c == '"' || c == '\\')
    snprintf(escape, sizeof escape, "\\%c", (char)c);
  else if (style == ESCAPE_JSON || (is_valid && c >= 0x80))
    snprintf(escape, sizeof escape, "\\u%04x", is_valid ? (unsigned)c : 0xFFFDU);
  else
    snprintf(escape, sizeof escape, "\\x%02x", (unsigned)c);
  bytes_append_string(buffer, escape);
}

void bytes_append_escaped(bytes *buffer, spfast_text text, escaping style) {
  size_t copied = 0;
  for (size_t at = 0; at < text.size;) {
    uint32_t c;
    size_t size = next_character((spfast_text){text.data + at, text.size - at}, &c);
    size_t end = at + (size ? size : 1);
    if (needs_escape(c, size > 0, style)) {
      bytes_append(buffer, text.data + copied, at - copied);
      append_escape(buffer, c, size > 0, style);
      copied = end;
    }
    at = end;
  }
  if (copied < text.size) bytes_append(buffer, text.data + copied, text.size - copied);
}
