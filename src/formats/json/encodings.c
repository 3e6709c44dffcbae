#include "formats/json/encodings.h"

#include <math.h>

void spf_append_count(spf_buffer *out, size_t value) {
  char digits[20], *end = digits + sizeof digits, *first = end;
  do *--first = (char)('0' + value % 10);
  while (value /= 10);
  spf_buffer_append(out, first, (size_t)(end - first));
}

enum {
  LIMB_DIGITS = 9,
  LIMB = 1000000000,
  MOST_LIMBS = 14 /* 2^24 * 5^149 has 112 digits */
};

/* Writes mantissa * base^power so that it ends at `end`, and returns where it starts. */
static char *write_product(char *end, uint32_t mantissa, uint32_t base, int power) {
  uint32_t limbs[MOST_LIMBS] = {mantissa};
  size_t count = 1;
  while (power > 0) {
    uint64_t factor = 1, carry = 0;
    for (; power > 0 && factor * base < LIMB; power--) factor *= base;
    for (size_t i = 0; i < count; i++, carry /= LIMB) {
      carry += limbs[i] * factor;
      limbs[i] = (uint32_t)(carry % LIMB);
    }
    if (carry) limbs[count++] = (uint32_t)carry;
  }
  for (size_t i = 0; i < count; i++)
    for (uint32_t rest = limbs[i], digit = 0; i + 1 < count ? digit < LIMB_DIGITS : rest > 0;
         digit++, rest /= 10)
      *--end = (char)('0' + rest % 10);
  return end;
}

/* For mantissa / 2^shift, where 64 bits are enough. Nearly every score is of this kind. */
static void append_fraction(spf_buffer *out, uint64_t mantissa, unsigned shift, int digit_count) {
  size_t start = out->size;
  spf_append_count(out, (size_t)(mantissa >> shift));
  digit_count -= (int)(out->size - start);
  char *next = spf_buffer_reserve(out, SPF_DOUBLE_DIGITS + 1);
  if (!next) return;
  *next++ = '.';
  for (uint64_t mask = ((uint64_t)1 << shift) - 1; digit_count > 0 && (mantissa &= mask); digit_count--) {
    mantissa *= 10;
    *next++ = (char)('0' + (mantissa >> shift));
  }
  out->size = (size_t)(next - out->data);
}

void spf_append_float(spf_buffer *out, float value, int digit_count) {
  if (signbit(value)) spf_buffer_append_string(out, "-");
  int exponent;
  uint32_t mantissa = (uint32_t)(frexpf(fabsf(value), &exponent) * 0x1p24F);
  for (exponent -= 24; exponent < 0 && mantissa % 2 == 0; exponent++) mantissa /= 2;
  if (exponent < 0 && exponent > -24 && mantissa >> -exponent) {
    append_fraction(out, mantissa, (unsigned)-exponent, digit_count);
    return;
  }
  /* Over 2^n is times 5^n over 10^n. */
  size_t decimals = exponent < 0 ? (size_t)-exponent : 0;
  char digits[MOST_LIMBS * LIMB_DIGITS + 32], *end = digits + sizeof digits, *point = end - decimals;
  char *first =
      decimals ? write_product(end, mantissa, 5, -exponent) : write_product(end, mantissa, 2, exponent);
  if (decimals && end - first > digit_count) end = first + digit_count;
  while (first >= point) *--first = '0';
  spf_buffer_append(out, first, (size_t)(point - first));
  spf_buffer_append_string(out, ".");
  spf_buffer_append_text(out, decimals ? (spf_text){point, (size_t)(end - point)} : SPF_LITERAL("0"));
}

void spf_append_base64(spf_buffer *out, spf_text bytes) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  size_t size = (bytes.size + 2) / 3 * 4 + 2;
  char *next = spf_buffer_reserve(out, size);
  if (!next) return;
  *next++ = '"';
  const uint8_t *data = (const uint8_t *)bytes.data;
  for (size_t at = 0; at < bytes.size; at += 3) {
    size_t left = bytes.size - at;
    unsigned bits =
        (unsigned)data[at] << 16 | (left > 1 ? data[at + 1] : 0U) << 8 | (left > 2 ? data[at + 2] : 0U);
    *next++ = digits[bits >> 18];
    *next++ = digits[bits >> 12 & 63];
    *next++ = (char)(left > 1 ? digits[bits >> 6 & 63] : '=');
    *next++ = (char)(left > 2 ? digits[bits & 63] : '=');
  }
  *next = '"';
  out->size += size;
}
