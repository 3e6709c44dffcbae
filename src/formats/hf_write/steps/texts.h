/* Small questions about texts that are valid UTF-8. */
#ifndef SPF_FORMATS_HF_WRITE_STEPS_TEXTS_H
#define SPF_FORMATS_HF_WRITE_STEPS_TEXTS_H

#include "base/text.h"
#include "spec/markers.h"

static inline spf_text spf_one_character(spf_text text, size_t at) {
  return (spf_text){text.data + at, spf_utf8_size(text.data[at])};
}

static inline bool spf_is_one_character(spf_text text) {
  return text.size == spf_utf8_size(text.data[0]);
}

static inline int32_t spf_code_point_at(spf_text text, size_t at) {
  int32_t code_point = (uint8_t)text.data[at];
  if (code_point >= 0x80) spf_utf8_next(spf_one_character(text, at), &code_point);
  return code_point;
}

/* Whether `text` can start after the first character of `other` and before its end. */
static inline bool spf_may_start_inside(spf_text text, spf_text other) {
  for (size_t at = 1; at < other.size; at++)
    if (other.data[at] == text.data[0] &&
        memcmp(other.data + at, text.data, spf_min(other.size - at, text.size)) == 0)
      return true;
  return false;
}

static inline bool spf_has_marker_character(spf_text text) {
  for (size_t at = 0; at < text.size; at += spf_utf8_size(text.data[at])) {
    if ((uint8_t)text.data[at] < (uint8_t)SPF_MARKER_LEAD[0]) continue;
    int32_t code_point = spf_code_point_at(text, at);
    if (code_point == SPF_START_CHARACTER) return true;
    if (code_point >= SPF_LOWEST_MARKER && code_point <= SPF_HIGHEST_MARKER) return true;
  }
  return false;
}

#endif
