/* The kinds of character that the families' text steps tell apart, for the engine and the writer alike. */
#ifndef SPF_SPEC_CHARACTERS_H
#define SPF_SPEC_CHARACTERS_H

#include "base/memory.h"

enum { SPF_BAD_BYTE = -1 };

/* The size of the character at `at`. An invalid byte counts as one, SPF_BAD_BYTE, which is of no kind. */
static inline size_t spf_character_at(spf_text text, size_t at, int32_t *code_point) {
  *code_point = (uint8_t)text.data[at];
  if (*code_point < 0x80) return 1;
  size_t size = spf_utf8_next(spf_text_slice(text, at, text.size), code_point);
  if (size == 0) *code_point = SPF_BAD_BYTE;
  return spf_max(size, 1);
}

/* The same for the last character of a text that is not empty. */
size_t spf_last_character(spf_text text, int32_t *code_point);

/* As Python's str.isspace: Unicode white space, and the separators U+001C to U+001F. */
static inline bool spf_is_python_space(int32_t c) {
  if (c < 0x85) return (c >= '\t' && c <= '\r') || (c >= 0x1C && c <= ' ');
  return c == 0x85 || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 ||
         c == 0x2029 || c == 0x202F || c == 0x205F || c == 0x3000;
}

/* Unicode's White_Space. */
static inline bool spf_is_white_space(int32_t c) {
  return spf_is_python_space(c) && (c < 0x1C || c > 0x1F);
}

static inline bool spf_is_ascii_punctuation(int32_t c) {
  return (c >= '!' && c <= '/') || (c >= ':' && c <= '@') || (c >= '[' && c <= '`') || (c >= '{' && c <= '~');
}

/* The above, and Unicode's punctuation categories. */
bool spf_is_punctuation_mark(int32_t c);
/* Of a combining class other than zero. */
bool spf_is_combining(int32_t c);
/* What SPF_STEP_CLEAN_NFC deletes, and what it turns into a space. */
bool spf_is_non_printing(int32_t c);
bool spf_is_odd_space(int32_t c);

size_t spf_leading_space_size(spf_text text);
size_t spf_trailing_space_size(spf_text text);
/* The place of the first U+2581 at or after `from`, else the text's size. */
size_t spf_find_space_mark(spf_text text, size_t from);
/* A copy with U+2581 for each space. Its `data` is NULL on failure. */
spf_text spf_with_space_marks(spf_arena *arena, spf_text text);

bool spf_is_language_tag(spf_text text);
/* For valid UTF-8. */
bool spf_ends_in_digit_and_comma(spf_text piece);

#endif
