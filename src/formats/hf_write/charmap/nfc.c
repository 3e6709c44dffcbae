#include "formats/hf_write/charmap/nfc.h"

#include <utf8proc.h>

#include "formats/hf_write/steps/texts.h"

static int combining_class(int32_t code_point) {
  return code_point < 0x300 ? 0 : utf8proc_get_property(code_point)->combining_class;
}

/* 0 if there is none in Unicode 9, which is what `tokenizers` 0.20 composes by. */
static int32_t composite_of(int32_t first, int32_t second) {
  int32_t pair[2] = {first, second};
  if (second < 0x300 || utf8proc_normalize_utf32(pair, 2, UTF8PROC_COMPOSE | UTF8PROC_STABLE) != 1) return 0;
  bool is_newer = pair[0] > 0xFFFF &&
                  (pair[0] < 0x1109A || pair[0] > 0x115BB || (pair[0] >= 0x11380 && pair[0] < 0x11400));
  return is_newer ? 0 : pair[0];
}

/* Composes in the order given, and gives up on a text that NFC would reorder first. */
void spf_compose(spf_composition *self, spf_text text) {
  for (size_t at = 0; at < text.size && self->count != SPF_UNPREDICTABLE;
       at += spf_utf8_size(text.data[at])) {
    int32_t code_point = spf_code_point_at(text, at);
    int32_t last = self->count ? self->code_points[self->count - 1] : 0;
    int32_t composite = composite_of(last, code_point);
    int class = combining_class(code_point);
    if (composite)
      self->code_points[self->count - 1] = composite;
    else if ((size_t)self->count == SPF_COUNT(self->code_points) ||
             (class > 0 && combining_class(last) > class))
      self->count = SPF_UNPREDICTABLE;
    else
      self->code_points[self->count++] = code_point;
  }
}

bool spf_composition_spells(const spf_composition *self, spf_text text) {
  size_t at = 0;
  for (int32_t i = 0; i < self->count; i++) {
    if (at == text.size || spf_code_point_at(text, at) != self->code_points[i]) return false;
    at += spf_utf8_size(text.data[at]);
  }
  return self->count != SPF_UNPREDICTABLE && at == text.size;
}

/* Whether NFC leaves the character alone. */
static bool is_stable(int32_t code_point) {
  if (code_point < 0x340 || utf8proc_get_property(code_point)->decomp_seqindex == UINT16_MAX ||
      utf8proc_get_property(code_point)->decomp_type)
    return true;
  int32_t parts[8];
  utf8proc_ssize_t count =
      utf8proc_decompose_char(code_point, parts, SPF_COUNT(parts), UTF8PROC_COMPOSE, NULL);
  return utf8proc_normalize_utf32(parts, count, UTF8PROC_COMPOSE | UTF8PROC_STABLE) == 1 &&
         parts[0] == code_point;
}

bool spf_is_composed(spf_text text) {
  int32_t starter = 0;
  int last_class = 0;
  for (size_t at = 0; at < text.size; at += spf_utf8_size(text.data[at])) {
    int32_t code_point = spf_code_point_at(text, at);
    int class = combining_class(code_point);
    bool is_blocked = last_class > 0 && last_class >= class;
    if (!is_stable(code_point) || (class > 0 && last_class > class) ||
        (!is_blocked && composite_of(starter, code_point)))
      return false;
    if (class == 0) starter = code_point;
    last_class = class;
  }
  return true;
}

bool spf_map_allows_nfc(const spf_charmap *map) {
  static const int32_t unstable[][2] = {
      {0x340, 0x387},   {0x958, 0xB5D},   {0xF43, 0xFB9},   {0x1F71, 0x2001},   {0x2126, 0x212B},
      {0x2329, 0x232A}, {0x2ADC, 0x2ADC}, {0xF900, 0xFB4E}, {0x1D15E, 0x1D1C0}, {0x2F800, 0x2FA1D}};
  for (size_t i = 0; i < SPF_COUNT(unstable); i++)
    for (int32_t code_point = unstable[i][0]; code_point <= unstable[i][1]; code_point++) {
      char bytes[4];
      spf_text text = {bytes, spf_utf8_put(code_point, bytes)}, result;
      if (!spf_charmap_match(map, text, &result) && !is_stable(code_point)) return false;
    }
  return true;
}

bool spf_is_unicode_mark(int32_t code_point) {
  utf8proc_category_t category = utf8proc_category(code_point);
  return category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
}
