/* The kernel for any processor: eight bytes at a time in an integer. */
#include "simd/kernel.h"

#define KERNEL SPF_INLINE

typedef const char *block;

enum { GROUP = 8, HAS_VECTORS = false };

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
  for (unsigned at = 0; at < 64; at += 8) bits |= top_bits(spf_letter_bytes(spf_load64(bytes + at)), at);
  return bits;
}

KERNEL uint64_t set_bits(block bytes, const spf_ascii_set *set) {
  uint64_t bits = 0;
  for (unsigned at = 0; at < 64; at++) bits |= (uint64_t)spf_ascii_set_has(set, bytes[at]) << at;
  return bits;
}

KERNEL uint32_t *list_bits(const spf_cut_table *table, uint64_t bits, uint32_t first, uint32_t *list) {
  (void)table;
  for (; bits; bits &= bits - 1) *list++ = first + spf_lowest_bit(bits);
  return list;
}

KERNEL void locate_group(const char *text, const uint32_t *ends, uint32_t entry_count, spf_key *keys,
                         uint32_t *homes) {
  static const uint64_t zeros_then_ones[] = {0, 0, UINT64_MAX, UINT64_MAX};
  for (int i = 0; i < GROUP; i++) {
    const char *word = text + ends[i - 1];
    size_t size = spf_min(ends[i] - ends[i - 1], SPF_KEY_SIZE);
    const char *filler = (const char *)zeros_then_ones + SPF_KEY_SIZE - size;
    uint64_t halves[] = {spf_load64(word) | spf_load64(filler),
                         spf_load64(word + 8) | spf_load64(filler + 8)};
    memcpy(keys + i, halves, sizeof halves);
    homes[i] = spf_home_of(entry_count, keys + i);
  }
}

KERNEL bool key_equals(const spf_key *a, const spf_key *b) {
  return memcmp(a, b, sizeof *a) == 0;
}

KERNEL void unpack(const spf_cache_table *table, const spf_cache_entry *entry, size_t count,
                   int32_t *pieces) {
  /* Any entry has room for these, and few words have more, so the second loop is foreseen. */
  const size_t usual_count = SPF_PACKED_SIZE / sizeof *pieces;
  for (size_t i = 0; i < usual_count; i++) pieces[i] = spf_packed_piece(table, entry, i);
  for (size_t i = usual_count; i < count; i++) pieces[i] = spf_packed_piece(table, entry, i);
}

#include "simd/loops.h"

const spf_kernel spf_kernel_portable = {"portable", copy_plain, find_words, locate_words, copy_cached};
