/* The kernel for arm64. */
#include "simd/kernel.h"

#ifdef __aarch64__
#include <arm_neon.h>

#define KERNEL SPF_INLINE

typedef uint8x16x4_t block;

enum { GROUP = 4, HAS_VECTORS = true };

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

KERNEL uint64_t set_bits(block bytes, const spf_ascii_set *set) {
  for (int i = 0; i < 4; i++) {
    /* A byte above ASCII keeps its top bit, so the look-up gives it no rows. */
    uint8x16_t rows = vqtbl1q_u8(load(set), vandq_u8(bytes.val[i], vdupq_n_u8(0x8F)));
    bytes.val[i] = vtstq_u8(rows, vqtbl1q_u8(bit_of_each_byte(), vshrq_n_u8(bytes.val[i], 4)));
  }
  return pack_bits(bytes);
}

KERNEL uint32_t *list_bits(const spf_cut_table *table, uint64_t bits, uint32_t first, uint32_t *list) {
  uint64_t counts = vget_lane_u64(vreinterpret_u64_u8(vcnt_u8(vcreate_u8(bits))), 0);
  for (int i = 0; i < 8; i++, bits >>= 8, counts >>= 8, first += 8) {
    uint16x8_t places = vmovl_u8(vld1_u8(table->bit_places[bits & 0xFF]));
    vst1q_u32(list, vaddw_u16(vdupq_n_u32(first), vget_low_u16(places)));
    vst1q_u32(list + 4, vaddw_high_u16(vdupq_n_u32(first), places));
    list += counts & 0xFF;
  }
  return list;
}

/* Makes the key of word `index`, and returns its parts times the factors. */
KERNEL uint32x4_t make_key(const char *text, const uint32_t *ends, uint32x4_t sizes, int index,
                           spf_key *keys) {
  const uint8x16_t places = load("\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17");
  uint8x16_t size = vqtbl1q_u8(vreinterpretq_u8_u32(sizes), vdupq_n_u8((uint8_t)(4 * index)));
  uint32x4_t key = vreinterpretq_u32_u8(vorrq_u8(load(text + ends[index - 1]), vcgeq_u8(places, size)));
  vst1q_u32(keys[index].parts, key);
  return vmulq_u32(key, vld1q_u32(spf_hash_factors.parts));
}

/* spf_home_at_hash for each. */
KERNEL uint32x4_t homes_at_hashes(uint32_t entry_count, uint32x4_t hashes) {
  uint32x4_t low = vreinterpretq_u32_u64(vmull_n_u32(vget_low_u32(hashes), entry_count / 2));
  uint32x4_t high = vreinterpretq_u32_u64(vmull_high_n_u32(hashes, entry_count / 2));
  return vshlq_n_u32(vuzp2q_u32(low, high), SPF_LOG_PAIR_SIZE);
}

KERNEL void locate_group(const char *text, const uint32_t *ends, uint32_t entry_count, spf_key *keys,
                         uint32_t *homes) {
  uint32x4_t sizes = vminq_u32(vsubq_u32(vld1q_u32(ends), vld1q_u32(ends - 1)), vdupq_n_u32(SPF_KEY_SIZE));
  uint32x4_t first = vpaddq_u32(make_key(text, ends, sizes, 0, keys), make_key(text, ends, sizes, 1, keys));
  uint32x4_t second = vpaddq_u32(make_key(text, ends, sizes, 2, keys), make_key(text, ends, sizes, 3, keys));
  vst1q_u32(homes, homes_at_hashes(entry_count, vpaddq_u32(first, second)));
}

KERNEL bool key_equals(const spf_key *a, const spf_key *b) {
  return vmaxvq_u32(vreinterpretq_u32_u8(veorq_u8(load(a), load(b)))) == 0;
}

KERNEL void unpack(const spf_cache_table *table, const spf_cache_entry *entry, size_t count,
                   int32_t *pieces) {
  (void)count;
  uint8x16_t packed = load(entry);
  vst1q_u8((uint8_t *)pieces, vqtbl1q_u8(packed, load(table->unpacking)));
  vst1q_u8((uint8_t *)pieces + 16, vqtbl1q_u8(packed, load(table->unpacking + 16)));
}

#include "simd/loops.h"

const spf_kernel spf_kernel_neon = {"neon", copy_plain, find_words, locate_words, copy_cached};
#endif
