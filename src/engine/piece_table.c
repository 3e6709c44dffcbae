#include "engine/piece_table.h"

/* Orders as SentencePiece compares scores: by their bits, so -0 is below 0. */
static uint32_t priority_of(float score) {
  uint32_t bits = spf_load32(&score);
  return bits >> 31 ? ~bits : bits | 0x80000000U;
}

static void insert(spf_piece_table *table, spf_text text, spf_ranked value) {
  uint64_t key = spf_piece_key(table, text.data, text.size);
  size_t bit = spf_filter_bit(table, key);
  table->filter[bit / SPF_FILTER_BITS] |= 1U << (bit % SPF_FILTER_BITS);
  for (size_t at = bit / SPF_FILTER_BITS;; at = (at + 1) & table->mask) {
    spf_bucket *bucket = &table->buckets[at];
    size_t used = 0;
    for (int i = 0; i < SPF_BUCKET_SIZE; i++) used += bucket->keys[i] != 0;
    if (used < SPF_BUCKET_SIZE) {
      bucket->keys[used] = key;
      bucket->values[used] = value;
      return;
    }
    bucket->values[SPF_BUCKET_SIZE - 1] |= SPF_BUCKET_OVERFLOWED;
  }
}

spf_ranked spf_piece_search(const spf_piece_table *table, const char *text, size_t size, uint64_t key) {
  for (size_t at = spf_filter_bit(table, key) / SPF_FILTER_BITS;; at = (at + 1) & table->mask) {
    const spf_bucket *bucket = &table->buckets[at];
    for (int i = 0; i < SPF_BUCKET_SIZE; i++) {
      if (bucket->keys[i] != key) continue;
      spf_text piece = spf_vocabulary_text(table->vocabulary, spf_ranked_piece(bucket->values[i]));
      if (spf_text_equal(piece, (spf_text){text, size})) return bucket->values[i] & ~SPF_BUCKET_OVERFLOWED;
    }
    if (!(bucket->values[SPF_BUCKET_SIZE - 1] & SPF_BUCKET_OVERFLOWED)) return 0;
  }
}

/* Lists each piece's merges, the later first: of two equal merges, `tokenizers` keeps the later. */
static spfast_status list_splits(spf_piece_table *table, spf_arena *arena) {
  const spf_vocabulary *vocabulary = table->vocabulary;
  const spf_spec *spec = vocabulary->spec;
  uint32_t *starts = table->split_starts =
      spf_arena_allocate(arena, (size_t)vocabulary->count + 1, sizeof *starts);
  table->splits = spf_arena_allocate(arena, spec->merge_count, sizeof *table->splits);
  if (!starts || !table->splits) return SPFAST_ERROR_MEMORY;
  for (size_t i = 0; i < spec->merge_count; i++) starts[spec->merges[i].joined]++;
  for (int32_t piece = 0; piece < vocabulary->count; piece++) starts[piece + 1] += starts[piece];
  for (size_t i = 0; i < spec->merge_count; i++)
    table->splits[--starts[spec->merges[i].joined]] =
        (spf_piece_split){vocabulary->places[spec->merges[i].left].size, UINT32_MAX - (uint32_t)i};
  return SPFAST_OK;
}

spf_ranked spf_rank_split(const spf_piece_table *table, int32_t piece, size_t left_size) {
  for (uint32_t i = table->split_starts[piece]; i < table->split_starts[piece + 1]; i++)
    if (table->splits[i].left_size == left_size)
      return (spf_ranked)table->splits[i].priority << 32 | (uint32_t)piece;
  return 0;
}

spfast_status spf_piece_table_build(spf_piece_table *table, const spf_vocabulary *vocabulary,
                                    spf_arena *arena) {
  const spf_spec *spec = vocabulary->spec;
  unsigned log_buckets = spf_log2_above((size_t)vocabulary->count * 2 / 5 + 2);
  *table = (spf_piece_table){
      .vocabulary = vocabulary, .mask = ((size_t)1 << log_buckets) - 1, .shift = 64 - log_buckets - spf_log2_above(SPF_FILTER_BITS)};
  if (!spf_pages_allocate(&table->pages, &spec->allocator, sizeof(spf_bucket) + ((sizeof(spf_bucket) + sizeof *table->filter) << log_buckets)))
    return SPFAST_ERROR_MEMORY;
  table->buckets = (spf_bucket *)table->pages.data + 1;
  table->filter = (uint32_t *)(table->buckets + table->mask + 1);
  table->seed = spf_hash_seed(table->buckets) | 1;
  for (int32_t piece = 0; piece < vocabulary->count; piece++) {
    if (!vocabulary->places[piece].is_reachable) continue;
    spf_text text = spf_vocabulary_text(vocabulary, piece);
    bool is_unused = vocabulary->places[piece].type == SPFAST_TOKEN_UNUSED;
    /* SentencePiece leaves an unused NUL out altogether, so it splits no other piece. */
    if (is_unused && text.size == 1 && text.data[0] == '\0') continue;
    table->has_unused |= is_unused;
    insert(table, text, (spf_ranked)priority_of(spf_piece_at(spec, piece)->score) << 32 | (uint32_t)piece);
  }
  return spec->merges ? list_splits(table, arena) : SPFAST_OK;
}

void spf_piece_table_free(spf_piece_table *table) {
  if (table->vocabulary) spf_pages_free(&table->pages, &table->vocabulary->spec->allocator);
}
