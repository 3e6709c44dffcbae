/* The kernel for arm64. */
#include "simd/kernel.h"

#ifdef __aarch64__
#include <arm_neon.h>

#define KERNEL SPF_INLINE

typedef uint8x16x4_t block;

KERNEL uint8x16_t load(const void *bytes) {
  return vld1q_u8(bytes);
}

KERNEL uint8x16_t bit_of_each_byte(void) {
  return vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201U));
}

/* One bit for each byte of four comparisons. */
KERNEL uint64_t pack_bits(block tests) {
  for (int i = 0; i < 4; i++) tests.val[i] = vandq_u8(tests.val[i], bit_of_each_byte());
  uint8x16_t sums = vpaddq_u8(vpaddq_u8(tests.val[0], tests.val[1]), vpaddq_u8(tests.val[2], tests.val[3]));
  return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

KERNEL block load_block(const char *bytes) {
  return (block){{load(bytes), load(bytes + 16), load(bytes + 32), load(bytes + 48)}};
}

KERNEL uint64_t equal_bits(block bytes, char byte) {
  for (int i = 0; i < 4; i++) bytes.val[i] = vceqq_u8(bytes.val[i], vdupq_n_u8((uint8_t)byte));
  return pack_bits(bytes);
}

KERNEL uint64_t at_least_bits(block bytes, uint8_t byte) {
  for (int i = 0; i < 4; i++) bytes.val[i] = vcgeq_u8(bytes.val[i], vdupq_n_u8(byte));
  return pack_bits(bytes);
}

KERNEL uint64_t letter_bits(block bytes) {
  for (int i = 0; i < 4; i++)
    bytes.val[i] =
        vcltq_u8(vsubq_u8(vorrq_u8(bytes.val[i], vdupq_n_u8(32)), vdupq_n_u8('a')), vdupq_n_u8(26));
  return pack_bits(bytes);
}

KERNEL uint64_t set_bits(block bytes, const uint8_t set[16]) {
  for (int i = 0; i < 4; i++) {
    /* A byte above ASCII keeps its top bit, so the look-up gives it no rows. */
    uint8x16_t rows = vqtbl1q_u8(load(set), vandq_u8(bytes.val[i], vdupq_n_u8(0x8F)));
    bytes.val[i] = vtstq_u8(rows, vqtbl1q_u8(bit_of_each_byte(), vshrq_n_u8(bytes.val[i], 4)));
  }
  return pack_bits(bytes);
}

KERNEL bool key_equals(const char *key, const char *word, const char *filler) {
  uint8x16_t low = veorq_u8(load(key), vorrq_u8(load(word), load(filler)));
  uint8x16_t high = veorq_u8(load(key + 16), vorrq_u8(load(word + 16), load(filler + 16)));
  return vmaxvq_u32(vreinterpretq_u32_u8(vorrq_u8(low, high))) == 0;
}

#include "simd/loops.h"

const spf_kernel spf_kernel_neon = {"neon", copy_plain, find_words, copy_cached};
#endif
