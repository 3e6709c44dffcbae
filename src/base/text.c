#include "base/text.h"

#include <utf8proc.h>

#include "base/bits.h"

size_t spf_utf8_next(spf_text text, int32_t *code_point) {
  if (text.size == 0) return 0;
  utf8proc_ssize_t size =
      utf8proc_iterate((const uint8_t *)text.data, (utf8proc_ssize_t)spf_min(text.size, 4), code_point);
  return size > 0 ? (size_t)size : 0;
}

size_t spf_utf8_take(spf_text text, spf_text *character) {
  size_t size = (uint8_t)text.data[0] < 0x80 ? 1 : spf_utf8_next(text, &(int32_t){0});
  *character = size ? spf_text_slice(text, 0, size) : SPF_LITERAL(SPF_REPLACEMENT);
  return spf_max(size, 1);
}

size_t spf_utf8_valid_size(spf_text text) {
  size_t at = 0;
  while (at < text.size) {
    if (text.size - at >= 8) {
      uint64_t high_bits = spf_load64(text.data + at) & 0x8080808080808080U;
      size_t ascii_size = high_bits ? spf_lowest_bit(high_bits) / 8 : 8;
      at += ascii_size;
      if (ascii_size == 8) continue;
    }
    int32_t code_point;
    size_t size = spf_utf8_next(spf_text_slice(text, at, text.size), &code_point);
    if (size == 0) break;
    at += size;
  }
  return at;
}
