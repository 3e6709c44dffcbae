/* The kernel for x86_64 with AVX-512 and its byte instructions: Ice Lake, Zen 4 and later. Earlier processors
 * with AVX-512 lack VBMI2, and would lower their clock for it anyway. */
#include "simd/kernel.h"

#ifdef SPF_X86_64
#include <immintrin.h>
#if defined(_MSC_VER) && defined(__clang__)
/* See avx2.c. */
// clang-format off
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <avx512fintrin.h>
#include <avx512bwintrin.h>
#include <avx512vbmi2intrin.h>
// clang-format on
#endif

#define KERNEL SPF_INLINE SPF_TARGET("avx2,bmi,bmi2,popcnt,avx512f,avx512bw,avx512vbmi2")

typedef __m512i block;

enum { GROUP = 16, HAS_VECTORS = true };

KERNEL __m128i load_quarter(const void *bytes) {
  return _mm_loadu_si128(bytes);
}

KERNEL __m512i in_each_quarter(const void *bytes) {
  return _mm512_broadcast_i32x4(load_quarter(bytes));
}

KERNEL block load_block(const char *bytes) {
  return _mm512_loadu_si512(bytes);
}

KERNEL uint64_t equal_bits(block bytes, char byte) {
  return _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(byte));
}

KERNEL uint64_t at_least_bits(block bytes, uint8_t byte) {
  return _mm512_cmpge_epu8_mask(bytes, _mm512_set1_epi8((char)byte));
}

KERNEL uint64_t letter_bits(block bytes) {
  __m512i small = _mm512_or_si512(bytes, _mm512_set1_epi8(32));
  return _mm512_cmplt_epu8_mask(_mm512_sub_epi8(small, _mm512_set1_epi8('a')), _mm512_set1_epi8(26));
}

KERNEL uint64_t set_bits(block bytes, const spf_ascii_set *set) {
  __m512i rows = _mm512_and_si512(_mm512_srli_epi16(bytes, 4), _mm512_set1_epi8(15));
  __m512i row_bits = _mm512_shuffle_epi8(_mm512_set1_epi64((long long)0x8040201008040201U), rows);
  return _mm512_test_epi8_mask(_mm512_shuffle_epi8(in_each_quarter(set), bytes), row_bits);
}

/* Writes the first 16 of the places. */
KERNEL void list_places(__m512i places, uint32_t first, uint32_t *list) {
  __m512i widened = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(places));
  _mm512_storeu_si512(list, _mm512_add_epi32(widened, _mm512_set1_epi32((int)first)));
}

KERNEL uint32_t *list_bits(const spf_cut_table *table, uint64_t bits, uint32_t first, uint32_t *list) {
  (void)table;
  const __m512i zero_to_63 =
      _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
                       0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
  __m512i places = _mm512_maskz_compress_epi8(bits, zero_to_63);
  list_places(places, first, list);
  list_places(_mm512_alignr_epi32(places, places, 4), first, list + 16);
  list_places(_mm512_alignr_epi32(places, places, 8), first, list + 32);
  list_places(_mm512_alignr_epi32(places, places, 12), first, list + 48);
  return list + _mm_popcnt_u64(bits);
}

/* Makes the keys of four words from `index` on, and returns their parts times the factors. */
KERNEL __m512i make_keys(const char *text, const uint32_t *ends, __m512i sizes, int index, spf_key *keys) {
  const __m512i sizes_that_reach = in_each_quarter("\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17\20");
  const __m512i quarters = _mm512_set_epi32(3, 3, 3, 3, 2, 2, 2, 2, 1, 1, 1, 1, 0, 0, 0, 0);
  __m512i words = _mm512_castsi128_si512(load_quarter(text + ends[index - 1]));
  words = _mm512_inserti32x4(words, load_quarter(text + ends[index]), 1);
  words = _mm512_inserti32x4(words, load_quarter(text + ends[index + 1]), 2);
  words = _mm512_inserti32x4(words, load_quarter(text + ends[index + 2]), 3);
  __m512i size = _mm512_permutexvar_epi32(_mm512_add_epi32(quarters, _mm512_set1_epi32(index)), sizes);
  uint64_t past_end = _mm512_cmpgt_epi8_mask(sizes_that_reach, size);
  __m512i four = _mm512_mask_set1_epi8(words, past_end, (char)0xFF);
  _mm512_storeu_si512(keys + index, four);
  return _mm512_mullo_epi32(four, in_each_quarter(&spf_hash_factors));
}

/* The sums of each two neighbours, first in `low` and then in `high`. */
KERNEL __m512i add_neighbours(__m512i low, __m512i high) {
  const __m512i even = _mm512_set_epi32(30, 28, 26, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 0);
  const __m512i odd = _mm512_add_epi32(even, _mm512_set1_epi32(1));
  return _mm512_add_epi32(_mm512_permutex2var_epi32(low, even, high),
                          _mm512_permutex2var_epi32(low, odd, high));
}

/* spf_home_at_hash for each. */
KERNEL __m512i homes_at_hashes(uint32_t entry_count, __m512i hashes) {
  __m512i pair_count = _mm512_set1_epi32((int)(entry_count / 2));
  __m512i even = _mm512_srli_epi64(_mm512_mul_epu32(hashes, pair_count), 32);
  __m512i odd = _mm512_mul_epu32(_mm512_srli_epi64(hashes, 32), pair_count);
  return _mm512_slli_epi32(_mm512_mask_blend_epi32(0xAAAA, even, odd), SPF_LOG_PAIR_SIZE);
}

KERNEL void locate_group(const char *text, const uint32_t *ends, uint32_t entry_count, spf_key *keys,
                         uint32_t *homes) {
  __m512i sizes = _mm512_sub_epi32(_mm512_loadu_si512(ends), _mm512_loadu_si512(ends - 1));
  sizes = _mm512_min_epu32(sizes, _mm512_set1_epi32(SPF_KEY_SIZE));
  sizes = _mm512_mullo_epi32(sizes, _mm512_set1_epi32(0x01010101)); /* in each of its bytes */
  __m512i first =
      add_neighbours(make_keys(text, ends, sizes, 0, keys), make_keys(text, ends, sizes, 4, keys));
  __m512i second =
      add_neighbours(make_keys(text, ends, sizes, 8, keys), make_keys(text, ends, sizes, 12, keys));
  _mm512_storeu_si512(homes, homes_at_hashes(entry_count, add_neighbours(first, second)));
}

KERNEL bool key_equals(const spf_key *a, const spf_key *b) {
  __m128i difference = _mm_xor_si128(load_quarter(a), load_quarter(b));
  return _mm_testz_si128(difference, difference);
}

KERNEL void unpack(const spf_cache_table *table, const spf_cache_entry *entry, size_t count,
                   int32_t *pieces) {
  (void)count;
  __m256i twice = _mm256_broadcastsi128_si256(load_quarter(entry));
  __m256i unpacking = _mm256_loadu_si256((const void *)table->unpacking);
  _mm256_storeu_si256((void *)pieces, _mm256_shuffle_epi8(twice, unpacking));
}

#include "simd/loops.h"

const spf_kernel spf_kernel_avx512 = {"avx512", copy_plain, find_words, locate_words, copy_cached};
#endif
