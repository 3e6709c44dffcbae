#include "formats/hf_write/steps/regex.h"

#include <stdlib.h>

#include "formats/hf_write/steps/texts.h"

/* Control characters, and those in `by_number`, are written in hexadecimal. */
static void append_ascii(spf_buffer *regex, char byte, const char *by_number) {
  if (byte < ' ' || byte == 0x7F || strchr(by_number, byte)) {
    spf_buffer_format(regex, "\\x%02X", (unsigned)byte);
    return;
  }
  if (strchr("\\.+*?()|[]{}^$", byte)) spf_buffer_append_string(regex, "\\");
  spf_buffer_append(regex, &byte, 1);
}

void spf_regex_literal(spf_buffer *regex, spf_text text) {
  for (size_t at = 0; at < text.size; at++)
    if ((uint8_t)text.data[at] < 0x80)
      append_ascii(regex, text.data[at], "");
    else
      spf_buffer_append(regex, text.data + at, 1);
}

static void append_member(spf_buffer *regex, int32_t code_point) {
  if (code_point < 0x80)
    append_ascii(regex, (char)code_point, "-&~:");
  else
    spf_buffer_append_character(regex, code_point);
}

static int compare_code_points(const void *a, const void *b) {
  return *(const int32_t *)a - *(const int32_t *)b;
}

void spf_regex_set(spf_buffer *regex, int32_t *code_points, size_t count) {
  if (count > 1) qsort(code_points, count, sizeof *code_points, compare_code_points);
  for (size_t i = 0; i < count;) {
    int32_t first = code_points[i], last = first;
    for (; i < count && code_points[i] <= last + 1; i++) last = code_points[i];
    append_member(regex, first);
    if (last > first + 1) spf_buffer_append_string(regex, "-");
    if (last > first) append_member(regex, last);
  }
}

static int longest_first(const void *a, const void *b) {
  return spf_text_compare(*(const spf_text *)b, *(const spf_text *)a);
}

/* The bytes, up to a whole character, that both texts start with. */
static size_t shared_size(spf_text a, spf_text b) {
  size_t size = 0;
  while (size < a.size && size < b.size && a.data[size] == b.data[size]) size++;
  while (size > 0 && size < a.size && spf_utf8_is_trail(a.data[size])) size--;
  return size;
}

/* Texts that go on alike after `skip` bytes share a branch, so a backtracking engine reads that part once. */
static void append_branches(spf_buffer *regex, const spf_text *texts, size_t count, size_t skip, int levels) {
  spf_buffer_append_string(regex, "(?:");
  for (size_t begin = 0, end; begin < count; begin = end) {
    spf_text first = texts[begin];
    end = begin + 1;
    while (levels > 0 && end < count && shared_size(first, texts[end]) > skip) end++;
    size_t shared = shared_size(first, texts[end - 1]);
    if (begin > 0) spf_buffer_append_string(regex, "|");
    spf_regex_literal(regex, spf_text_slice(first, skip, shared));
    if (end - begin > 1) append_branches(regex, texts + begin, end - begin, shared, levels - 1);
  }
  spf_buffer_append_string(regex, ")");
}

void spf_regex_any_of(spf_buffer *regex, spf_text *texts, size_t count) {
  enum { MOST_LEVELS = 8 }; /* regex parsers limit nesting */
  if (count > 1) qsort(texts, count, sizeof *texts, longest_first);
  append_branches(regex, texts, count, 0, MOST_LEVELS);
}
