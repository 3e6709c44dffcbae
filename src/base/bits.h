/* Unaligned loads, bit scans and hashing. */
#ifndef SPF_BASE_BITS_H
#define SPF_BASE_BITS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

#define SPF_GOLDEN 0x9E3779B97F4A7C15U
#define SPF_EACH_BYTE(byte) (0x0101010101010101U * (uint64_t)(uint8_t)(byte))

SPF_INLINE uint64_t spf_load64(const void *bytes) {
  uint64_t value;
  memcpy(&value, bytes, sizeof value);
  return value;
}

SPF_INLINE uint32_t spf_load32(const void *bytes) {
  uint32_t value;
  memcpy(&value, bytes, sizeof value);
  return value;
}

/* In both, `bits` is not zero. */
#ifdef SPF_VISUAL_CPP
SPF_INLINE unsigned spf_lowest_bit(uint64_t bits) {
  unsigned long index;
  _BitScanForward64(&index, bits);
  return index;
}

SPF_INLINE unsigned spf_highest_bit(uint64_t bits) {
  unsigned long index;
  _BitScanReverse64(&index, bits);
  return index;
}
#else
SPF_INLINE unsigned spf_lowest_bit(uint64_t bits) {
  return (unsigned)__builtin_ctzll(bits);
}

SPF_INLINE unsigned spf_highest_bit(uint64_t bits) {
  return 63 - (unsigned)__builtin_clzll(bits);
}
#endif

SPF_INLINE bool spf_is_ascii(const char eight_bytes[8]) {
  return !(spf_load64(eight_bytes) & SPF_EACH_BYTE(0x80));
}

/* The top bit of each of eight bytes that is from `first` to `last`, which are ASCII. */
SPF_INLINE uint64_t spf_bytes_in_range(uint64_t bytes, char first, char last) {
  uint64_t ascii = bytes & SPF_EACH_BYTE(0x7F);
  uint64_t from_first = ascii + SPF_EACH_BYTE(0x80 - first);
  uint64_t past_last = ascii + SPF_EACH_BYTE(0x7F - last);
  return from_first & ~past_last & ~bytes & SPF_EACH_BYTE(0x80);
}

/* The same for ASCII letters. */
SPF_INLINE uint64_t spf_letter_bytes(uint64_t bytes) {
  return spf_bytes_in_range(bytes | SPF_EACH_BYTE('a' - 'A'), 'a', 'z');
}

/* The lowest `count` bits, for a count below 64. */
SPF_INLINE uint64_t spf_low_bits(size_t count) {
  return ((uint64_t)1 << count) - 1;
}

/* The exponent of the first power of two that is at least `value`. */
SPF_INLINE unsigned spf_log2_above(uint64_t value) {
  return value <= 1 ? 0 : spf_highest_bit(value - 1) + 1;
}

SPF_INLINE uint64_t spf_mix(uint64_t value) {
  value *= SPF_GOLDEN;
  return value ^ (value >> 32);
}

/* Every one of 1 to 8 bytes, and no byte beyond them, in a number. */
SPF_INLINE uint64_t spf_pack_short(const char *data, size_t size) {
  if (size >= 4) return spf_load32(data) | (uint64_t)spf_load32(data + size - 4) << 32;
  return (uint8_t)data[0] | (uint32_t)(uint8_t)data[size / 2] << 8 | (uint32_t)(uint8_t)data[size - 1] << 16;
}

/* Use the high bits. A table that a stranger fills takes its seed from spf_hash_seed. */
SPF_INLINE uint64_t spf_hash(const char *data, size_t size, uint64_t seed) {
  uint64_t hash = seed + size * SPF_GOLDEN;
  if (size > 8) {
    for (size_t at = 0; at + 8 < size; at += 8) hash = spf_mix(spf_mix(hash ^ spf_load64(data + at)) + seed);
    hash ^= spf_load64(data + size - 8);
  } else if (size > 0) {
    hash ^= spf_pack_short(data, size);
  }
  return spf_mix(hash) * SPF_GOLDEN;
}

/* Address randomization keeps the author of a model from knowing which pieces collide. */
SPF_INLINE uint64_t spf_hash_seed(const void *table) {
  return spf_mix(spf_mix((uint64_t)(uintptr_t)table));
}

#endif
