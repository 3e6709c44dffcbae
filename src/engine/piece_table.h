/* Finds a piece by its text in one cache line and without a branch: the inner step of BPE. SentencePiece
 * merges strings, not pairs of pieces, so this needs no list of merges and costs little to build. */
#ifndef SPF_ENGINE_PIECE_TABLE_H
#define SPF_ENGINE_PIECE_TABLE_H

#include "base/pages.h"
#include "engine/vocabulary.h"

enum { SPF_BUCKET_SIZE = 4, SPF_FILTER_BITS = 32 /* for each bucket */ };

/* A piece's priority in the high half, never 0 and higher for a better score, and its number in the low. */
typedef uint64_t spf_ranked;

#define SPF_BUCKET_OVERFLOWED ((spf_ranked)1 << 31) /* in a bucket's last value */

typedef struct spf_bucket {
  uint64_t keys[SPF_BUCKET_SIZE];
  spf_ranked values[SPF_BUCKET_SIZE];
} spf_bucket;

/* For a source that ranks pairs: one way to make a piece. */
typedef struct spf_piece_split {
  uint32_t left_size, priority;
} spf_piece_split;

typedef struct spf_piece_table {
  const spf_vocabulary *vocabulary;
  spf_pages pages;
  spf_bucket *buckets; /* buckets[-1] is empty */
  /* Half of all joined texts are no piece. The filter is small enough to stay in the processor's cache, and
   * sends those to a bucket that does too. */
  uint32_t *filter;
  size_t mask;
  unsigned shift;
  uint64_t seed;
  bool has_unused;
  uint32_t *split_starts; /* by piece; NULL unless the source ranks pairs */
  spf_piece_split *splits;
} spf_piece_table;

spfast_status spf_piece_table_build(spf_piece_table *table, const spf_vocabulary *vocabulary,
                                    spf_arena *arena);
void spf_piece_table_free(spf_piece_table *table);

static inline int32_t spf_ranked_piece(spf_ranked ranked) {
  return (int32_t)(ranked % SPF_MAX_IDS);
}

/* Up to eight bytes are their own key, complemented so that none is 0. Longer text has a hash whose low
 * byte is 0, which no complemented UTF-8 has. */
SPF_INLINE uint64_t spf_piece_key(const spf_piece_table *table, const char *text, size_t size) {
  if (size <= 8) return ~spf_load64(text) & (UINT64_MAX >> (64 - 8 * size));
  return (spf_hash(text, size, table->seed) | 0x100) & ~(uint64_t)0xFF;
}

/* The key's bit in the filter. Its high bits are its home bucket. */
SPF_INLINE size_t spf_filter_bit(const spf_piece_table *table, uint64_t key) {
  return (size_t)((key * table->seed) >> table->shift);
}

/* The whole search, for what one look at the home bucket cannot settle. */
spf_ranked spf_piece_search(const spf_piece_table *table, const char *text, size_t size, uint64_t key);

/* 0 if no reachable piece has this text. Reads eight bytes at least. */
SPF_INLINE spf_ranked spf_piece_find(const spf_piece_table *table, const char *text, size_t size) {
  uint64_t key = spf_piece_key(table, text, size);
  size_t bit = spf_filter_bit(table, key), home = bit / SPF_FILTER_BITS;
  size_t may_be_there = (table->filter[home] >> (bit % SPF_FILTER_BITS)) & 1;
  const spf_bucket *bucket = &table->buckets[(ptrdiff_t)(home | (may_be_there - 1))];
  spf_ranked found = 0;
  for (int i = 0; i < SPF_BUCKET_SIZE; i++) found |= bucket->values[i] & -(uint64_t)(bucket->keys[i] == key);
  bool is_elsewhere = (found == 0) & ((bucket->values[SPF_BUCKET_SIZE - 1] & SPF_BUCKET_OVERFLOWED) != 0);
  if (SPF_UNLIKELY(is_elsewhere | ((found != 0) & (size > 8))))
    return spf_piece_search(table, text, size, key);
  return found & ~SPF_BUCKET_OVERFLOWED;
}

spf_ranked spf_rank_split(const spf_piece_table *table, int32_t piece, size_t left_size);

/* What merging text[0 .. left_size) with the rest gives; 0 if they do not merge. */
SPF_INLINE spf_ranked spf_merge_find(const spf_piece_table *table, const char *text, size_t left_size,
                                     size_t size) {
  spf_ranked found = spf_piece_find(table, text, size);
  return SPF_UNLIKELY(table->splits) && found ? spf_rank_split(table, spf_ranked_piece(found), left_size)
                                              : found;
}

#endif
