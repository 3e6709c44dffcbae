/* A hash table from text to a number, with the texts kept by the owner. */
#ifndef SPF_BASE_INDEX_H
#define SPF_BASE_INDEX_H

#include "base/bits.h"
#include "base/limits.h"
#include "base/memory.h"

typedef spf_text (*spf_key_of)(const void *owner, int32_t number);

/* A slot holds the number plus one, under a few bits of the hash that spare most comparisons. */
typedef struct spf_index {
  uint32_t *slots;
  uint64_t seed;
  unsigned bits;
} spf_index;

#define SPF_INDEX_NUMBER_MASK ((uint32_t)(SPF_MAX_IDS * 2 - 1))

/* For at most `count` numbers, each below SPF_MAX_IDS. */
static inline bool spf_index_init(spf_index *index, spf_arena *arena, size_t count) {
  index->bits = spf_log2_above(count * 2 + 2);
  index->slots = spf_arena_allocate(arena, (size_t)1 << index->bits, sizeof *index->slots);
  index->seed = spf_hash_seed(index->slots);
  return index->slots != NULL;
}

/* Most keys are too short to be worth a call of memcmp. */
SPF_INLINE bool spf_keys_equal(spf_text a, spf_text b) {
  if (a.size != b.size || a.size == 0 || a.size > 8) return spf_text_equal(a, b);
  return spf_pack_short(a.data, a.size) == spf_pack_short(b.data, b.size);
}

/* The number of `key`. If it is absent: -1, and `new_number` is entered unless that is -1 too. */
SPF_INLINE int32_t spf_index_enter(const spf_index *index, spf_key_of key_of, const void *owner, spf_text key,
                                   int32_t new_number) {
  if (!index->slots) return -1;
  uint64_t hash = spf_hash(key.data, key.size, index->seed);
  uint32_t tag = (uint32_t)hash & ~SPF_INDEX_NUMBER_MASK;
  size_t mask = ((size_t)1 << index->bits) - 1, at = (size_t)(hash >> (64 - index->bits));
  for (; index->slots[at]; at = (at + 1) & mask) {
    uint32_t entry = index->slots[at] ^ tag;
    if (entry <= SPF_INDEX_NUMBER_MASK && spf_keys_equal(key_of(owner, (int32_t)entry - 1), key))
      return (int32_t)entry - 1;
  }
  if (new_number >= 0) index->slots[at] = tag | (uint32_t)(new_number + 1);
  return -1;
}

#endif
