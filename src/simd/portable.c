/* The kernel for any processor: eight bytes at a time in an integer. */
#include "simd/kernel.h"

#define KERNEL SPF_INLINE

typedef const char *block;

/* Packs the top bit of each byte, and puts the eight at `place`. */
KERNEL uint64_t top_bits(uint64_t bytes, unsigned place) {
  return ((bytes & SPF_EACH_BYTE(0x80)) * 0x0002040810204081U) >> 56 << place;
}

/* Sets the top bit of each byte whose other bits are at least `least`. */
KERNEL uint64_t low_bits_from(uint64_t bytes, unsigned least) {
  return (bytes & SPF_EACH_BYTE(0x7F)) + SPF_EACH_BYTE(0x80 - least);
}

KERNEL block load_block(const char *bytes) {
  return bytes;
}

KERNEL uint64_t equal_bits(block bytes, char byte) {
  uint64_t bits = 0;
  for (unsigned at = 0; at < 64; at += 8) {
    uint64_t difference = spf_load64(bytes + at) ^ SPF_EACH_BYTE(byte);
    bits |= top_bits(~(low_bits_from(difference, 1) | difference), at);
  }
  return bits;
}

KERNEL uint64_t at_least_bits(block bytes, uint8_t byte) {
  uint64_t bits = 0;
  for (unsigned at = 0; at < 64; at += 8)
    bits |= top_bits(spf_load64(bytes + at) & low_bits_from(spf_load64(bytes + at), byte & 0x7F), at);
  return bits;
}

KERNEL uint64_t letter_bits(block bytes) {
  uint64_t bits = 0;
  for (unsigned at = 0; at < 64; at += 8) {
    uint64_t lower = spf_load64(bytes + at) | SPF_EACH_BYTE(32);
    bits |= top_bits(~lower & low_bits_from(lower, 'a') & ~low_bits_from(lower, 'z' + 1), at);
  }
  return bits;
}

KERNEL uint64_t set_bits(block bytes, const uint8_t set[16]) {
  uint64_t bits = 0;
  for (unsigned at = 0; at < 64; at++)
    bits |= (uint64_t)((set[bytes[at] & 15] >> ((uint8_t)bytes[at] >> 4)) & 1) << at;
  return bits;
}

KERNEL bool key_equals(const char *key, const char *word, const char *filler) {
  uint64_t difference = 0;
  for (size_t at = 0; at < SPF_KEY_SIZE; at += 8)
    difference |= spf_load64(key + at) ^ (spf_load64(word + at) | spf_load64(filler + at));
  return difference == 0;
}

#include "simd/loops.h"

const spf_kernel spf_kernel_portable = {"portable", copy_plain, find_words, copy_cached};
