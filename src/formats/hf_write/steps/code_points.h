/* A set of code points, with a bit for each. All zero is the empty one. */
#ifndef SPF_FORMATS_HF_WRITE_STEPS_CODE_POINTS_H
#define SPF_FORMATS_HF_WRITE_STEPS_CODE_POINTS_H

#include "formats/hf_write/steps/texts.h"

enum { SPF_CODE_POINT_COUNT = 0x110000 };

typedef struct spf_code_points {
  uint8_t bits[SPF_CODE_POINT_COUNT / 8];
} spf_code_points;

static inline void spf_add_code_point(spf_code_points *set, int32_t code_point) {
  set->bits[code_point / 8] |= (uint8_t)(1U << (code_point % 8));
}

static inline bool spf_has_code_point(const spf_code_points *set, int32_t code_point) {
  return (set->bits[code_point / 8] >> (code_point % 8)) & 1;
}

/* Both take valid UTF-8. */
static inline void spf_add_characters(spf_code_points *set, spf_text text) {
  for (size_t at = 0; at < text.size; at += spf_utf8_size(text.data[at]))
    spf_add_code_point(set, spf_code_point_at(text, at));
}

static inline bool spf_has_any_character(const spf_code_points *set, spf_text text) {
  for (size_t at = 0; at < text.size; at += spf_utf8_size(text.data[at]))
    if (spf_has_code_point(set, spf_code_point_at(text, at))) return true;
  return false;
}

#endif
