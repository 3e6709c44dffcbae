#include "engine/model/piece_table.h"

/* Orders as SentencePiece compares scores: by their bits, so -0 is below 0. */
static uint32_t priority_of(float score) {
  uint32_t bits = spf_load32(&score);
  return bits >> 31 ? ~bits : bits | 0x80000000U;
}

/* A long text's key is a hash whose low byte is 0, which no complemented UTF-8 has. */
SPF_INLINE uint64_t key_of(const spf_piece_table *table, spf_text text) {
  if (text.size <= SPF_SHORT_KEY) return spf_short_key(text.data, text.size);
  return (spf_hash(text.data, text.size, table->seed) | 0x100) & ~(uint64_t)0xFF;
}

static void insert(spf_piece_table *table, uint8_t *fills, spf_text text, spf_ranked value) {
  uint64_t key = key_of(table, text);
  size_t hash = spf_key_hash(table, key);
  size_t bucket = hash >> SPF_TAG_BITS;
  for (; fills[bucket] == SPF_BUCKET_SIZE; bucket = (bucket + 1) & table->mask)
    table->tags[bucket] |= SPF_BUCKET_OVERFLOWED;
  table->tags[bucket] |= (uint32_t)(hash & SPF_TAG_MASK) << 8 * fills[bucket];
  table->slots[bucket * SPF_BUCKET_SIZE + fills[bucket]] = (spf_slot){key, value};
  fills[bucket]++;
}

spf_ranked spf_piece_search(const spf_piece_table *table, const char *text, size_t size) {
  uint64_t key = key_of(table, (spf_text){text, size});
  size_t hash = spf_key_hash(table, key);
  for (size_t bucket = hash >> SPF_TAG_BITS;; bucket = (bucket + 1) & table->mask) {
    for (uint32_t matches = spf_matching_tags(table->tags[bucket], hash); matches; matches &= matches - 1) {
      spf_slot slot = table->slots[bucket * SPF_BUCKET_SIZE + spf_lowest_bit(matches) / 8];
      if (slot.key == key &&
          (size <= SPF_SHORT_KEY ||
           spf_text_equal(spf_vocabulary_text(table->vocabulary, spf_ranked_piece(slot.value)),
                          (spf_text){text, size})))
        return slot.value;
    }
    if (!(table->tags[bucket] & SPF_BUCKET_OVERFLOWED)) return 0;
  }
}

/* Lists each piece's merges, the later first: of two equal merges, `tokenizers` keeps the later. */
static spfast_status list_ranks(spf_piece_table *table, spf_arena *arena) {
  const spf_vocabulary *vocabulary = table->vocabulary;
  const spf_spec *spec = vocabulary->spec;
  uint32_t *starts = spf_arena_allocate(arena, (size_t)vocabulary->count + 1, sizeof *starts);
  table->rank_starts = starts;
  table->ranks = spf_arena_allocate(arena, spec->merge_count, sizeof *table->ranks);
  if (!starts || !table->ranks) return SPFAST_ERROR_MEMORY;
  for (size_t i = 0; i < spec->merge_count; i++) starts[spec->merges[i].joined]++;
  for (int32_t piece = 0; piece < vocabulary->count; piece++) starts[piece + 1] += starts[piece];
  for (size_t i = 0; i < spec->merge_count; i++) {
    spf_merge merge = spec->merges[i];
    starts[merge.joined]--;
    table->ranks[starts[merge.joined]] =
        (spf_merge_rank){vocabulary->pieces[merge.left].size, UINT32_MAX - (uint32_t)i};
  }
  return SPFAST_OK;
}

spf_ranked spf_rank_merge(const spf_piece_table *table, int32_t piece, size_t left_size) {
  for (uint32_t i = table->rank_starts[piece]; i < table->rank_starts[piece + 1]; i++)
    if (table->ranks[i].left_size == left_size) return spf_ranked_of(table->ranks[i].priority, piece);
  return 0;
}

spfast_status spf_piece_table_build(spf_piece_table *table, const spf_vocabulary *vocabulary,
                                    spf_arena *arena) {
  const spf_spec *spec = vocabulary->spec;
  unsigned log_buckets = spf_log2_above((size_t)vocabulary->count * 2 / 5 + 2);
  size_t buckets = (size_t)1 << log_buckets, bucket_bytes = SPF_BUCKET_SIZE * sizeof(spf_slot);
  *table = (spf_piece_table){
      .vocabulary = vocabulary, .mask = buckets - 1, .shift = 64 - log_buckets - SPF_TAG_BITS};
  if (!spf_pages_allocate(&table->pages, &spec->allocator,
                          bucket_bytes + buckets * (bucket_bytes + sizeof *table->tags + 1)))
    return SPFAST_ERROR_MEMORY;
  table->slots = (spf_slot *)table->pages.data + SPF_BUCKET_SIZE;
  table->tags = (uint32_t *)(table->slots + buckets * SPF_BUCKET_SIZE);
  uint8_t *fills = (uint8_t *)(table->tags + buckets);
  table->seed = spf_hash_seed(table->slots) | 1;
  for (int32_t piece = 0; piece < vocabulary->count; piece++) {
    if (!vocabulary->pieces[piece].is_reachable) continue;
    spf_text text = spf_vocabulary_text(vocabulary, piece);
    bool is_unused = vocabulary->pieces[piece].type == SPFAST_TOKEN_UNUSED;
    /* SentencePiece leaves an unused NUL out altogether, so it splits no other piece. */
    if (is_unused && text.size == 1 && text.data[0] == '\0') continue;
    table->has_unused |= is_unused;
    insert(table, fills, text, spf_ranked_of(priority_of(spf_piece_at(spec, piece)->score), piece));
  }
  return spec->merges ? list_ranks(table, arena) : SPFAST_OK;
}
