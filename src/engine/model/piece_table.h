/* Finds a piece by its text mostly in one look and without a branch: the inner step of BPE. SentencePiece
 * merges strings, not pairs of pieces, so this needs no list of merges and costs little to build. */
#ifndef SPF_ENGINE_MODEL_PIECE_TABLE_H
#define SPF_ENGINE_MODEL_PIECE_TABLE_H

#include "base/pages.h"
#include "engine/model/vocabulary.h"

enum { SPF_BUCKET_SIZE = 4, SPF_TAG_BITS = 7, SPF_TAG_MASK = (1 << SPF_TAG_BITS) - 1, SPF_SHORT_KEY = 8 };

#define SPF_BUCKET_OVERFLOWED 0x80000000U /* in its tags */

/* A piece's priority in the high half, never 0 and higher for a better score, and its number in the low. */
typedef uint64_t spf_ranked;

typedef struct spf_slot {
  uint64_t key;
  spf_ranked value;
} spf_slot;

/* For a source that ranks pairs: one way to make a piece. */
typedef struct spf_merge_rank {
  uint32_t left_size, priority;
} spf_merge_rank;

typedef struct spf_piece_table {
  const spf_vocabulary *vocabulary;
  spf_pages pages;
  spf_slot *slots; /* SPF_BUCKET_SIZE to a bucket; slots[-1] is empty */
  /* For each bucket, a byte of each slot's hash. Half of all joined texts are no piece, and the tags, being
   * small enough to stay in the processor's cache, tell that without the bucket. */
  uint32_t *tags;
  size_t mask;
  unsigned shift;
  uint64_t seed;
  bool has_unused;
  uint32_t *rank_starts; /* by piece; NULL unless the source ranks pairs */
  spf_merge_rank *ranks;
} spf_piece_table;

spfast_status spf_piece_table_build(spf_piece_table *table, const spf_vocabulary *vocabulary,
                                    spf_arena *arena);

static inline spf_ranked spf_ranked_of(uint32_t priority, int32_t piece) {
  return (spf_ranked)priority << 32 | (uint32_t)piece;
}

static inline uint32_t spf_ranked_priority(spf_ranked ranked) {
  return (uint32_t)(ranked >> 32);
}

static inline int32_t spf_ranked_piece(spf_ranked ranked) {
  return (int32_t)(ranked % SPF_MAX_IDS);
}

/* Up to eight bytes are their own key, complemented so that none is 0. Reads eight. */
SPF_INLINE uint64_t spf_short_key(const char *text, size_t size) {
  static const uint64_t masks[] = {0,
                                   UINT64_MAX >> 56,
                                   UINT64_MAX >> 48,
                                   UINT64_MAX >> 40,
                                   UINT64_MAX >> 32,
                                   UINT64_MAX >> 24,
                                   UINT64_MAX >> 16,
                                   UINT64_MAX >> 8,
                                   UINT64_MAX};
  return ~spf_load64(text) & masks[size];
}

/* The key's bucket, then SPF_TAG_BITS of tag. */
SPF_INLINE size_t spf_key_hash(const spf_piece_table *table, uint64_t key) {
  return (size_t)((key * table->seed) >> table->shift);
}

/* The top bit of each byte whose tag is the hash's. */
SPF_INLINE uint32_t spf_matching_tags(uint32_t tags, size_t hash) {
  uint32_t difference = (tags & 0x7F7F7F7FU) ^ (uint32_t)(hash & SPF_TAG_MASK) * 0x01010101U;
  return ~(difference + 0x7F7F7F7FU) & 0x80808080U;
}

/* Asks for what spf_piece_find would read, for a size up to SPF_SHORT_KEY. */
SPF_INLINE void spf_piece_prefetch(const spf_piece_table *table, const char *text, size_t size) {
  size_t bucket = spf_key_hash(table, spf_short_key(text, size)) >> SPF_TAG_BITS;
  SPF_PREFETCH(table->tags + bucket);
  SPF_PREFETCH(table->slots + bucket * SPF_BUCKET_SIZE);
}

/* The whole search, for what one look at one slot cannot settle. */
spf_ranked spf_piece_search(const spf_piece_table *table, const char *text, size_t size);

/* 0 if no reachable piece has this text, which is padded. */
SPF_INLINE spf_ranked spf_piece_find(const spf_piece_table *table, const char *text, size_t size) {
  if (size > SPF_SHORT_KEY) return spf_piece_search(table, text, size);
  uint64_t key = spf_short_key(text, size);
  size_t hash = spf_key_hash(table, key);
  size_t bucket = hash >> SPF_TAG_BITS;
  SPF_PREFETCH(table->slots + bucket * SPF_BUCKET_SIZE); /* so that its wait and the tags' overlap */
  uint32_t tags = table->tags[bucket];
  uint32_t matches = spf_matching_tags(tags, hash);
  /* The first slot whose tag matches; with none, the empty slot before the table. */
  size_t first = bucket * SPF_BUCKET_SIZE + spf_lowest_bit(matches | 1ULL << 32) / 8;
  const spf_slot *slot = &table->slots[(ptrdiff_t)(first | -(size_t)(matches == 0))];
  uint32_t doubt = (matches | (tags & SPF_BUCKET_OVERFLOWED)) & -(uint32_t)(slot->key != key);
  return SPF_UNLIKELY(doubt) ? spf_piece_search(table, text, size) : slot->value;
}

spf_ranked spf_rank_merge(const spf_piece_table *table, int32_t piece, size_t left_size);

/* What merging text[0 .. left_size) with the rest gives; 0 if they do not merge. */
SPF_INLINE spf_ranked spf_merge_find(const spf_piece_table *table, const char *text, size_t left_size,
                                     size_t size) {
  spf_ranked found = spf_piece_find(table, text, size);
  return SPF_UNLIKELY(table->ranks) && found ? spf_rank_merge(table, spf_ranked_piece(found), left_size)
                                             : found;
}

#endif
