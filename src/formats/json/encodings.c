#include "formats/json/encodings.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void spf_append_quoted(spf_buffer *out, spf_text text, bool has_short_escapes) {
  static const char digits[] = "0123456789abcdef";
  static const char letters[' '] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f', ['\r'] = 'r'};
  char *next = spf_buffer_reserve(out, text.size * strlen("\\u0000") + 2);
  if (!next) return;
  *next++ = '"';
  for (size_t at = 0; at < text.size; at++) {
    uint8_t byte = (uint8_t)text.data[at];
    if (byte >= ' ') {
      if (byte == '"' || byte == '\\') *next++ = '\\';
      *next++ = (char)byte;
    } else if (has_short_escapes && letters[byte]) {
      *next++ = '\\';
      *next++ = letters[byte];
    } else {
      const char escape[] = {'\\', 'u', '0', '0', digits[byte >> 4], digits[byte & 15]};
      memcpy(next, escape, sizeof escape);
      next += sizeof escape;
    }
  }
  *next++ = '"';
  out->size = (size_t)(next - out->data);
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

/* Writes `value` so that it ends at `end`, with leading zeros up to `width`, and returns where it starts. */
static char *write_digits(char *end, uint64_t value, int width) {
  for (; value > 0 || width > 0; value /= 10, width--) *--end = (char)('0' + value % 10);
  return end;
}

void spf_append_integer(spf_buffer *out, int64_t value) {
  char digits[20], *end = digits + sizeof digits;
  char *first = write_digits(end, value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 1);
  if (value < 0) *--first = '-';
  spf_buffer_append(out, first, (size_t)(end - first));
}

/* A long number is held as limbs of nine digits, lowest first. The longest, 2^24 * 5^149, has 112 digits. */
enum { LIMB_DIGITS = 9, LIMB = 1000000000, MOST_LIMBS = 14 };

/* As write_digits, for mantissa * base^power. */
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
  for (size_t i = 0; i < count; i++) end = write_digits(end, limbs[i], i + 1 < count ? LIMB_DIGITS : 0);
  return end;
}

/* For mantissa / 2^shift, where 64 bits are enough. Nearly every score is of this kind. */
static void append_fraction(spf_buffer *out, uint64_t mantissa, unsigned shift, int digit_count) {
  size_t start = out->size;
  spf_append_integer(out, (int64_t)(mantissa >> shift));
  digit_count -= (int)(out->size - start);
  char *next = spf_buffer_reserve(out, shift + 1);
  if (!next) return;
  *next++ = '.';
  uint64_t mask = ((uint64_t)1 << shift) - 1;
  for (uint64_t rest = mantissa & mask; digit_count > 0 && rest > 0; digit_count--, rest &= mask) {
    rest *= 10;
    *next++ = (char)('0' + (rest >> shift));
  }
  out->size = (size_t)(next - out->data);
}

void spf_append_float(spf_buffer *out, float value, int digit_count) {
  if (signbit(value)) spf_buffer_append_string(out, "-");
  int exponent;
  uint32_t mantissa = (uint32_t)(frexpf(fabsf(value), &exponent) * (1 << FLT_MANT_DIG));
  for (exponent -= FLT_MANT_DIG; exponent < 0 && mantissa % 2 == 0; exponent++) mantissa /= 2;
  if (exponent < 0 && exponent > -FLT_MANT_DIG && mantissa >> -exponent) {
    append_fraction(out, mantissa, (unsigned)-exponent, digit_count);
    return;
  }
  /* To divide by 2^n, multiply by 5^n and move the point by n places. */
  size_t decimals = exponent < 0 ? (size_t)-exponent : 0;
  char digits[MOST_LIMBS * LIMB_DIGITS + 32], *end = digits + sizeof digits, *point = end - decimals;
  char *first = write_product(end, mantissa, decimals ? 5 : 2, abs(exponent));
  if (decimals && end - first > digit_count) end = first + digit_count;
  while (first >= point) *--first = '0';
  spf_buffer_append(out, first, (size_t)(point - first));
  spf_buffer_append_string(out, ".");
  spf_buffer_append_text(out, decimals ? (spf_text){point, (size_t)(end - point)} : SPF_LITERAL("0"));
}

void spf_append_double(spf_buffer *out, double value) {
  char text[64];
  (void)snprintf(text, sizeof text, "%.15g", value);
  if (strtod(text, NULL) != value) (void)snprintf(text, sizeof text, "%.17g", value);
  /* The locale's decimal point, which may have several bytes, becomes a full stop. */
  size_t point = strspn(text, "0123456789+-e");
  spf_buffer_append(out, text, point);
  if (text[point]) spf_buffer_format(out, ".%s", strpbrk(text + point, "0123456789"));
}
