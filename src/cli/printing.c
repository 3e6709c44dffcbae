#include "printing.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "digits and binary ids are stored as little-endian words"
#endif

/* The four digits of each number, one to a byte, the first in the lowest. */
static uint32_t digits_of[10000];

void printing_prepare(void) {
  for (uint32_t n = 0; n < 10000; n++)
    digits_of[n] = n / 1000 | n / 100 % 10 << 8 | n / 10 % 10 << 16 | n % 10 << 24;
}

/* No branch depends on an id: all eight digits are looked up, and the leading zeros are shifted out. */
void print_ids(bytes *out, const spfast_id *ids, size_t count, char separator) {
  char *at = bytes_reserve(out, 9 * count);
  for (size_t i = 0; i < count; i++) {
    uint32_t id = (uint32_t)ids[i];
    uint64_t digits = digits_of[id / 10000] | (uint64_t)digits_of[id % 10000] << 32;
    unsigned zeros = (unsigned)__builtin_ctzll(digits | 1ULL << 56) / 8;
    digits = (digits | 0x3030303030303030U) >> 8 * zeros;
    memcpy(at, &digits, 8);
    at += 8 - zeros;
    *at++ = separator;
  }
  out->size = (size_t)(at - out->data);
}

void print_binary(bytes *out, const spfast_id *ids, size_t count, id_format format) {
  if (format == FORMAT_U32) {
    bytes_append(out, ids, count * sizeof *ids);
    return;
  }
  uint16_t *narrow = bytes_reserve(out, count * sizeof *narrow);
  for (size_t i = 0; i < count; i++) narrow[i] = (uint16_t)ids[i];
  out->size += count * sizeof *narrow;
}

void print_pieces(bytes *out, const spfast_text *pieces, size_t count, escaping style) {
  for (size_t i = 0; i < count; i++) {
    if (i > 0) bytes_append_string(out, " ");
    bytes_append_escaped(out, pieces[i], style);
  }
  bytes_append_string(out, "\n");
}

void print_json(bytes *out, const spfast_id *ids, const spfast_text *pieces, size_t count) {
  bytes_append_string(out, "{\"ids\":[");
  print_ids(out, ids, count, ',');
  out->size -= count > 0;
  bytes_append_string(out, "],\"pieces\":[");
  for (size_t i = 0; i < count; i++) {
    bytes_append_string(out, i > 0 ? ",\"" : "\"");
    bytes_append_escaped(out, pieces[i], ESCAPE_JSON);
    bytes_append_string(out, "\"");
  }
  bytes_append_string(out, "]}\n");
}
