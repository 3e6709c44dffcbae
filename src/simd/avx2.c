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

#define KERNEL SPF_INLINE SPF_TARGET("avx2,bmi,bmi2")

typedef struct block {
  __m256i low, high;
} block;

KERNEL __m256i load(const void *bytes) {
  return _mm256_loadu_si256(bytes);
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

KERNEL uint64_t set_bits(block bytes, const uint8_t set[16]) {
  __m256i both = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)set));
  return ~top_bits(outside_set(bytes.low, both), outside_set(bytes.high, both));
}

KERNEL bool key_equals(const char *key, const char *word, const char *filler) {
  return _mm256_movemask_epi8(_mm256_cmpeq_epi8(load(key), _mm256_or_si256(load(word), load(filler)))) == -1;
}

#include "simd/loops.h"

const spf_kernel spf_kernel_avx2 = {"avx2", copy_plain, find_words, copy_cached};
#endif
