#include "engine/hf/spaces.h"

#include <utf8proc.h>

size_t spf_white_space_end(spf_text text, size_t at) {
  for (size_t size; at < text.size; at += size) {
    int32_t c;
    size = spf_character_at(text, at, &c);
    if (!spf_is_white_space(c)) break;
  }
  return at;
}

size_t spf_white_space_start(spf_text text, size_t at) {
  for (size_t size; at > 0; at -= size) {
    int32_t c;
    size = spf_last_character(spf_text_slice(text, 0, at), &c);
    if (!spf_is_white_space(c)) break;
  }
  return at;
}

/* As \w. The ranges are the joiners, and the enclosed letters that count as alphabetic. */
static bool is_word(int32_t c) {
  utf8proc_category_t category = utf8proc_category(c);
  return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NL) ||
         category == UTF8PROC_CATEGORY_PC || c == 0x200C || c == 0x200D || (c >= 0x24B6 && c <= 0x24E9) ||
         (c >= 0x1F130 && c <= 0x1F189 && (c - 0x1F130) % 32 < 26);
}

bool spf_touches_word(spf_text text, spfast_span span) {
  int32_t before = SPF_BAD_BYTE, after = SPF_BAD_BYTE;
  if (span.begin > 0) spf_last_character(spf_text_slice(text, 0, span.begin), &before);
  if (span.end < text.size) spf_character_at(text, span.end, &after);
  return is_word(before) || is_word(after);
}
