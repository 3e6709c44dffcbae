/* Borrowed byte strings, and UTF-8, for which the core build has no library. */
#ifndef SPF_BASE_TEXT_H
#define SPF_BASE_TEXT_H

#include <string.h>

#include "spfast.h"

typedef spfast_text spf_text;

#define SPF_LITERAL(string) ((spf_text){(string), sizeof(string) - 1})
#define SPF_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define SPF_SPACE_MARK "\xE2\x96\x81"  /* U+2581, a space as pieces spell it */
#define SPF_REPLACEMENT "\xEF\xBF\xBD" /* U+FFFD */

static inline size_t spf_min(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline size_t spf_max(size_t a, size_t b) {
  return a > b ? a : b;
}

static inline spf_text spf_text_of(const char *string) {
  return (spf_text){string, strlen(string)};
}

static inline spf_text spf_text_slice(spf_text text, size_t begin, size_t end) {
  return (spf_text){text.data + begin, end - begin};
}

static inline bool spf_text_starts_with(spf_text text, spf_text prefix) {
  return text.size >= prefix.size && (prefix.size == 0 || memcmp(text.data, prefix.data, prefix.size) == 0);
}

static inline bool spf_text_equal(spf_text a, spf_text b) {
  return a.size == b.size && spf_text_starts_with(a, b);
}

static inline bool spf_text_ends_with(spf_text text, spf_text suffix) {
  return text.size >= suffix.size &&
         (suffix.size == 0 || memcmp(text.data + text.size - suffix.size, suffix.data, suffix.size) == 0);
}

static inline spf_text spf_without_bom(spf_text text) {
  const spf_text bom = SPF_LITERAL("\xEF\xBB\xBF");
  return spf_text_starts_with(text, bom) ? spf_text_slice(text, bom.size, text.size) : text;
}

/* By bytes. A text comes before the longer ones that start with it. */
static inline int spf_text_compare(spf_text a, spf_text b) {
  size_t shared = spf_min(a.size, b.size);
  int order = shared ? memcmp(a.data, b.data, shared) : 0;
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Takes the text up to the first separator, and the separator, off `text`. Gives the former. */
static inline spf_text spf_take_field(spf_text *text, char separator) {
  const char *end = memchr(text->data, separator, text->size);
  spf_text field = {text->data, end ? (size_t)(end - text->data) : text->size};
  *text = spf_text_slice(*text, end ? field.size + 1 : field.size, text->size);
  return field;
}

/* Takes the first line off `text`, and gives it without its LF or CRLF. */
static inline spf_text spf_take_line(spf_text *text) {
  size_t size = text->size;
  spf_text line = spf_take_field(text, '\n');
  if (line.size < size && spf_text_ends_with(line, SPF_LITERAL("\r"))) line.size--;
  return line;
}

static inline bool spf_utf8_is_trail(char byte) {
  return ((uint8_t)byte & 0xC0) == 0x80;
}

/* The size of a character of valid text, from its first byte. */
static inline size_t spf_utf8_size(char lead) {
  uint8_t byte = (uint8_t)lead;
  return 1U + (byte >= 0xC0) + (byte >= 0xE0) + (byte >= 0xF0);
}

/* Turns places in a text into counts of characters, in time that grows with the distance between them. */
typedef struct spf_character_counter {
  const char *text;
  size_t at, count;
} spf_character_counter;

/* The characters that start before a place. */
static inline size_t spf_characters_before(spf_character_counter *counter, size_t at) {
  for (; counter->at < at; counter->at++) counter->count += !spf_utf8_is_trail(counter->text[counter->at]);
  for (; counter->at > at; counter->at--)
    counter->count -= !spf_utf8_is_trail(counter->text[counter->at - 1]);
  return counter->count;
}

/* The size of the first character, or 0 if the text is empty or starts with an invalid byte. */
size_t spf_utf8_next(spf_text text, int32_t *code_point);
/* Writes 1 to 4 bytes, and returns how many. */
size_t spf_utf8_put(int32_t code_point, char *out);
/* Sets `*character` to the first character of `text`, which is not empty, or to U+FFFD for an invalid byte.
 * Returns the bytes that it stands for. */
size_t spf_utf8_take(spf_text text, spf_text *character);
/* The size of the longest prefix that is valid UTF-8. */
size_t spf_utf8_valid_size(spf_text text);

#endif
