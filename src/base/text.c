#include "base/text.h"

#include "base/bits.h"

/* The high bits of the first byte, by the size of the character. */
static const uint8_t lead_marks[] = {0, 0, 0xC0, 0xE0, 0xF0};

static size_t encoded_size(int32_t code_point) {
  return 1U + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
}

size_t spf_utf8_next(spf_text text, int32_t *code_point) {
  *code_point = -1;
  if (text.size == 0) return 0;
  size_t size = spf_utf8_size(text.data[0]);
  if (size > text.size || spf_utf8_is_trail(text.data[0])) return 0;
  int32_t value = (uint8_t)text.data[0] - lead_marks[size];
  for (size_t i = 1; i < size; i++) {
    if (!spf_utf8_is_trail(text.data[i])) return 0;
    value = value << 6 | (text.data[i] & 0x3F);
  }
  bool is_surrogate = value >= 0xD800 && value <= 0xDFFF;
  if (encoded_size(value) != size || is_surrogate || value > 0x10FFFF) return 0;
  *code_point = value;
  return size;
}

size_t spf_utf8_put(int32_t code_point, char *out) {
  size_t size = encoded_size(code_point);
  for (size_t i = size - 1; i > 0; i--) {
    out[i] = (char)(0x80 | (code_point & 0x3F));
    code_point >>= 6;
  }
  out[0] = (char)(lead_marks[size] | code_point);
  return size;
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
      uint64_t high_bits = spf_load64(text.data + at) & SPF_EACH_BYTE(0x80);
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
