/* Small questions about texts that are valid UTF-8. */
#ifndef SPF_FORMATS_HF_WRITE_STEPS_TEXTS_H
#define SPF_FORMATS_HF_WRITE_STEPS_TEXTS_H

#include "base/text.h"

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

/* By bytes. A text comes before the longer ones that start with it. */
static inline int spf_text_compare(spf_text a, spf_text b) {
  size_t shared = spf_min(a.size, b.size);
  int order = shared ? memcmp(a.data, b.data, shared) : 0;
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

#endif
