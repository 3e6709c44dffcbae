#include "formats/hf_write/charmap/nfc.h"

#include <utf8proc.h>

#include "formats/hf_write/steps/texts.h"

static int combining_class(int32_t code_point) {
  return code_point < 0x300 ? 0 : utf8proc_get_property(code_point)->combining_class;
}

enum { MOST_PARTS = 8 }; /* of a canonical decomposition */

static utf8proc_ssize_t decompose(int32_t code_point, int32_t parts[MOST_PARTS]) {
  return utf8proc_decompose_char(code_point, parts, MOST_PARTS, UTF8PROC_COMPOSE, NULL);
}

/* Whether NFC moves `next` before `last`, or before a mark that `last` is composed with. */
static bool is_reordered(int32_t last, int32_t next) {
  int class = combining_class(next);
  if (class == 0 || last < 0xC0) return false;
  int32_t parts[MOST_PARTS];
  return combining_class(parts[decompose(last, parts) - 1]) > class;
}

/* 0 if there is none. */
static int32_t composite_of(int32_t first, int32_t second) {
  int32_t pair[2] = {first, second};
  if (second < 0x300 || utf8proc_normalize_utf32(pair, 2, UTF8PROC_COMPOSE | UTF8PROC_STABLE) != 1) return 0;
  return pair[0];
}

/* `tokenizers` 0.20 composes by Unicode 9, and later releases may know more. */
static bool is_newer_than_unicode_9(int32_t composite) {
  return composite > 0xFFFF &&
         (composite < 0x1109A || composite > 0x115BB || (composite >= 0x11380 && composite < 0x11400));
}

/* Whether NFC composes `next` with a letter further back, across the marks at the end. */
static bool composes_across_marks(const spf_composition *self, int32_t next) {
  int32_t last = self->count - 1, letter = last;
  while (letter > 0 && combining_class(self->code_points[letter]) > 0) letter--;
  return letter < last && combining_class(self->code_points[last]) < combining_class(next) &&
         composite_of(self->code_points[letter], next);
}

/* Composes neighbours in the order given, and gives up on a text where NFC would do anything else. */
bool spf_compose(spf_composition *self, spf_text text) {
  bool stays_apart = true;
  for (size_t at = 0; at < text.size && self->count != SPF_UNPREDICTABLE;
       at += spf_utf8_size(text.data[at])) {
    int32_t next = spf_code_point_at(text, at);
    int32_t last = self->count ? self->code_points[self->count - 1] : 0;
    int32_t composite = composite_of(last, next);
    stays_apart &= !composite;
    if (composite && !is_newer_than_unicode_9(composite))
      self->code_points[self->count - 1] = composite;
    else if (composite || (size_t)self->count == SPF_COUNT(self->code_points) || is_reordered(last, next) ||
             composes_across_marks(self, next))
      self->count = SPF_UNPREDICTABLE;
    else
      self->code_points[self->count++] = next;
  }
  return stays_apart;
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
  int32_t parts[MOST_PARTS];
  utf8proc_ssize_t count = decompose(code_point, parts);
  return utf8proc_normalize_utf32(parts, count, UTF8PROC_COMPOSE | UTF8PROC_STABLE) == 1 &&
         parts[0] == code_point;
}

bool spf_is_composed(spf_text text) {
  int32_t starter = 0, last = 0;
  for (size_t at = 0; at < text.size; at += spf_utf8_size(text.data[at])) {
    int32_t next = spf_code_point_at(text, at);
    int class = combining_class(next), last_class = combining_class(last);
    bool is_blocked = last_class > 0 && last_class >= class;
    if (!is_stable(next) || is_reordered(last, next) || (!is_blocked && composite_of(starter, next)))
      return false;
    if (class == 0) starter = next;
    last = next;
  }
  return true;
}

bool spf_map_allows_nfc(const spf_charmap *map) {
  /* These ranges hold every such character. */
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
