/* The kernel for x86_64 with AVX2 and BMI2. */
#include "simd/kernel.h"

#ifdef SPF_X86_64
#include <immintrin.h>
#if defined(_MSC_VER) && defined(__clang__)
/* clang-cl leaves these out unless the whole file is compiled for them. They depend on each other in this
 * order. */
// clang-format off
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
// clang-format on
#endif

#define KERNEL SPF_INLINE SPF_TARGET("avx2,bmi,bmi2,popcnt")

typedef struct block {
  __m256i low, high;
} block;

enum { GROUP = 8, HAS_VECTORS = true };

KERNEL __m256i load(const void *bytes) {
  return _mm256_loadu_si256(bytes);
}

KERNEL __m128i load_half(const void *bytes) {
  return _mm_loadu_si128(bytes);
}

KERNEL __m256i in_both_halves(const void *bytes) {
  return _mm256_broadcastsi128_si256(load_half(bytes));
}

KERNEL uint64_t top_bits(__m256i low, __m256i high) {
  return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

KERNEL block load_block(const char *bytes) {
  return (block){load(bytes), load(bytes + 32)};
}

KERNEL uint64_t equal_bits(block bytes, char byte) {
  __m256i wanted = _mm256_set1_epi8(byte);
  return top_bits(_mm256_cmpeq_epi8(bytes.low, wanted), _mm256_cmpeq_epi8(bytes.high, wanted));
}

KERNEL uint64_t at_least_bits(block bytes, uint8_t byte) {
  __m256i excess = _mm256_set1_epi8((char)(byte - 0x80));
  return top_bits(_mm256_subs_epu8(bytes.low, excess), _mm256_subs_epu8(bytes.high, excess));
}

/* Moves the letters to the bottom of the signed range, where one comparison finds them. */
KERNEL __m256i letters_in(__m256i bytes) {
  __m256i moved = _mm256_add_epi8(_mm256_or_si256(bytes, _mm256_set1_epi8(32)), _mm256_set1_epi8(128 - 'a'));
  return _mm256_cmpgt_epi8(_mm256_set1_epi8(-128 + 26), moved);
}

KERNEL uint64_t letter_bits(block bytes) {
  return top_bits(letters_in(bytes.low), letters_in(bytes.high));
}

KERNEL __m256i outside_set(__m256i bytes, __m256i set) {
  __m256i rows = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(15));
  __m256i row_bits = _mm256_shuffle_epi8(_mm256_set1_epi64x((long long)0x8040201008040201U), rows);
  return _mm256_cmpeq_epi8(_mm256_and_si256(_mm256_shuffle_epi8(set, bytes), row_bits),
                           _mm256_setzero_si256());
}

KERNEL uint64_t set_bits(block bytes, const spf_ascii_set *set) {
  __m256i both = in_both_halves(set);
  return ~top_bits(outside_set(bytes.low, both), outside_set(bytes.high, both));
}

KERNEL uint32_t *list_bits(const spf_cut_table *table, uint64_t bits, uint32_t first, uint32_t *list) {
  __m256i firsts = _mm256_set1_epi32((int)first);
  for (int i = 0; i < 8; i++, bits >>= 8) {
    __m256i places = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)table->bit_places[bits & 0xFF]));
    _mm256_storeu_si256((void *)list, _mm256_add_epi32(firsts, places));
    list += _mm_popcnt_u64(bits & 0xFF);
    firsts = _mm256_add_epi32(firsts, _mm256_set1_epi32(8));
  }
  return list;
}

/* Makes the keys of word `index` and of the fourth after it, and returns their parts times the factors. */
KERNEL __m256i make_keys(const char *text, const uint32_t *ends, __m256i sizes, int index, spf_key *keys) {
  const __m256i sizes_that_reach = in_both_halves("\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17\20");
  __m256i words = _mm256_inserti128_si256(_mm256_castsi128_si256(load_half(text + ends[index - 1])),
                                          load_half(text + ends[index + 3]), 1);
  __m256i size = _mm256_shuffle_epi8(sizes, _mm256_set1_epi8((char)(4 * index)));
  __m256i both = _mm256_or_si256(words, _mm256_cmpgt_epi8(sizes_that_reach, size));
  _mm_storeu_si128((void *)(keys + index), _mm256_castsi256_si128(both));
  _mm_storeu_si128((void *)(keys + index + 4), _mm256_extracti128_si256(both, 1));
  return _mm256_mullo_epi32(both, in_both_halves(&spf_hash_factors));
}

/* spf_home_at_hash for each. */
KERNEL __m256i homes_at_hashes(uint32_t entry_count, __m256i hashes) {
  __m256i pair_count = _mm256_set1_epi32((int)(entry_count / 2));
  __m256i even = _mm256_srli_epi64(_mm256_mul_epu32(hashes, pair_count), 32);
  __m256i odd = _mm256_mul_epu32(_mm256_srli_epi64(hashes, 32), pair_count);
  return _mm256_slli_epi32(_mm256_blend_epi32(even, odd, 0xAA), SPF_LOG_PAIR_SIZE);
}

KERNEL void locate_group(const char *text, const uint32_t *ends, uint32_t entry_count, spf_key *keys,
                         uint32_t *homes) {
  __m256i sizes =
      _mm256_min_epu32(_mm256_sub_epi32(load(ends), load(ends - 1)), _mm256_set1_epi32(SPF_KEY_SIZE));
  __m256i first =
      _mm256_hadd_epi32(make_keys(text, ends, sizes, 0, keys), make_keys(text, ends, sizes, 1, keys));
  __m256i second =
      _mm256_hadd_epi32(make_keys(text, ends, sizes, 2, keys), make_keys(text, ends, sizes, 3, keys));
  _mm256_storeu_si256((void *)homes, homes_at_hashes(entry_count, _mm256_hadd_epi32(first, second)));
}

KERNEL bool key_equals(const spf_key *a, const spf_key *b) {
  __m128i difference = _mm_xor_si128(load_half(a), load_half(b));
  return _mm_testz_si128(difference, difference);
}

KERNEL void unpack(const spf_cache_table *table, const spf_cache_entry *entry, size_t count,
                   int32_t *pieces) {
  (void)count;
  __m256i twice = in_both_halves(entry);
  _mm256_storeu_si256((void *)pieces, _mm256_shuffle_epi8(twice, load(table->unpacking)));
}

#include "simd/loops.h"

const spf_kernel spf_kernel_avx2 = {"avx2", copy_plain, find_words, locate_words, copy_cached};
#endif
