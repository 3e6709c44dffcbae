#include "engine/fast/cache.h"

enum {
  SPILL_PER_ENTRY = 2, /* int32_t */
  BYTES_PER_ENTRY = sizeof(spf_cache_entry) + SPILL_PER_ENTRY * sizeof(int32_t),
  GROWTH = 4,
  FEWEST_ENTRIES = 128,
  TEXT_PER_ENTRY = 32, /* bytes of ordinary text for which one more entry is in order */
  SWEEPS_PER_CYCLE = 4
};

_Static_assert(sizeof(spf_cache_entry) / GROWTH <= SPILL_PER_ENTRY * sizeof(int32_t),
               "while it grows, the old entries take no more memory than the spill will");

/* An entry's state is its word's tolerance and count of pieces, or one of these, which count none. */
enum { EMPTY = 0, BEING_FILLED = SPF_STATE_COUNT_MASK + 1, SPILLED = 2 * BEING_FILLED };

/* What a spilled entry holds in place of pieces. In the spill, the pieces are followed by the part of the
 * word that is not in the key. */
typedef struct spilled {
  uint32_t offset;
  uint16_t count, word_size;
  spf_tolerance tolerance;
} spilled;

_Static_assert(sizeof(spilled) == SPF_PACKED_SIZE, "it takes their place");

void spf_cache_init(spf_cache *cache, const spfast_allocator *allocator, size_t most_bytes,
                    uint32_t piece_limit) {
  uint32_t piece_size = (uint32_t)spf_max((spf_log2_above(piece_limit) + 7) / 8, 2);
  *cache = (spf_cache){allocator, spf_min(most_bytes, (size_t)1 << 30), .table.piece_size = piece_size};
  for (size_t at = 0; at < sizeof cache->table.unpacking; at++) {
    size_t byte = at % sizeof(int32_t);
    size_t from = at / sizeof(int32_t) * piece_size + byte;
    cache->table.unpacking[at] = byte < piece_size && from < SPF_PACKED_SIZE ? (uint8_t)from : 0xFF;
  }
}

static void free_spill(spf_cache *cache) {
  spf_release(cache->allocator, cache->spill);
  cache->spill = NULL;
  cache->spill_used = 0;
}

void spf_cache_free(spf_cache *cache) {
  spf_pages_free(&cache->pages, cache->allocator);
  free_spill(cache);
  cache->table.entries = NULL;
  cache->table.count = 0;
  cache->words_added = 0;
}

static size_t spill_capacity(const spf_cache *cache) {
  return cache->spill ? cache->table.count * SPILL_PER_ENTRY : 0;
}

/* ---- Finding and adding words ---- */

static bool fits_key(spf_text word) {
  return word.size < SPF_KEY_SIZE;
}

/* Many long words start alike, so theirs is by the whole text. */
static uint32_t home_of_word(const spf_cache *cache, const spf_words *words, size_t index) {
  spf_text word = spf_word_at(words, index);
  if (fits_key(word)) return words->homes[index];
  return spf_home_at_hash(cache->table.count, (uint32_t)(spf_hash(word.data, word.size, SPF_GOLDEN) >> 32));
}

static spf_text past_key(spf_text word) {
  return spf_text_slice(word, spf_min(word.size, SPF_KEY_SIZE), word.size);
}

/* In these two, the entry has the word's key. */

static bool read_spilled(const spf_cache *cache, const spf_cache_entry *entry, spf_text word,
                         spf_cached *found) {
  spilled record;
  memcpy(&record, entry->packed, sizeof record);
  const int32_t *pieces = cache->spill + record.offset;
  spf_text rest = past_key(word);
  if (record.word_size != word.size || memcmp(pieces + record.count, rest.data, rest.size) != 0) return false;
  memcpy(found->pieces, pieces, record.count * sizeof *pieces);
  found->count = record.count;
  found->tolerance = record.tolerance;
  return true;
}

static void read_packed(const spf_cache *cache, const spf_cache_entry *entry, uint32_t state,
                        spf_cached *found) {
  found->count = state & SPF_STATE_COUNT_MASK;
  found->tolerance = state & ~(uint32_t)SPF_STATE_COUNT_MASK;
  for (size_t i = 0; i < found->count; i++) found->pieces[i] = spf_packed_piece(&cache->table, entry, i);
}

bool spf_cache_find(const spf_cache *cache, const spf_words *words, size_t index, spf_cached *found,
                    spf_cache_entry **vacancy) {
  *vacancy = NULL;
  spf_text word = spf_word_at(words, index);
  if (!cache->table.entries || word.size > SPF_LONGEST_CACHED_WORD) return false;
  spf_cache_entry *entry = spf_entry_at(&cache->table, home_of_word(cache, words, index));
  for (int probe = 0; probe < SPF_PROBES; probe++, entry++) {
    uint32_t state = atomic_load_explicit(&entry->state, memory_order_acquire);
    if (state == EMPTY) {
      *vacancy = entry;
      return false;
    }
    if (state == BEING_FILLED || memcmp(&entry->key, &words->keys[index], sizeof entry->key) != 0) continue;
    if (state != SPILLED) read_packed(cache, entry, state, found);
    if (state != SPILLED || read_spilled(cache, entry, word, found)) return true;
  }
  return false;
}

/* In these two, `packed` has room for an int32_t more. They return the entry's state; EMPTY if there is no
 * room. */

static uint32_t pack(const spf_cache *cache, spf_cached cached, uint8_t *packed) {
  for (size_t i = 0; i < cached.count; i++)
    memcpy(packed + i * cache->table.piece_size, &cached.pieces[i], sizeof *cached.pieces);
  return cached.tolerance | (uint32_t)cached.count;
}

static uint32_t spill(spf_cache *cache, spf_text word, spf_cached cached, uint8_t *packed) {
  spf_text rest = past_key(word);
  size_t needed = cached.count + (rest.size + 3) / 4;
  size_t offset = atomic_fetch_add(&cache->spill_used, needed);
  if (offset + needed > spill_capacity(cache)) return EMPTY;
  memcpy(cache->spill + offset, cached.pieces, cached.count * sizeof *cached.pieces);
  memcpy(cache->spill + offset + cached.count, rest.data, rest.size);
  spilled record = {(uint32_t)offset, (uint16_t)cached.count, (uint16_t)word.size, cached.tolerance};
  memcpy(packed, &record, sizeof record);
  return SPILLED;
}

static bool claim(const spf_cache *cache, spf_cache_entry *entry) {
  uint32_t expected = EMPTY;
  return !cache->is_shared || atomic_compare_exchange_strong(&entry->state, &expected, BEING_FILLED);
}

void spf_cache_fill(spf_cache *cache, spf_cache_entry *vacancy, const spf_words *words, size_t index,
                    spf_cached cached) {
  spf_text word = spf_word_at(words, index);
  uint8_t packed[SPF_PACKED_SIZE + sizeof(int32_t)] = {0};
  bool fits = fits_key(word) && cached.count * cache->table.piece_size <= SPF_PACKED_SIZE;
  uint32_t state = fits ? pack(cache, cached, packed) : spill(cache, word, cached, packed);
  if (state == EMPTY || !claim(cache, vacancy)) return;
  vacancy->key = words->keys[index];
  memcpy(vacancy->packed, packed, sizeof vacancy->packed);
  atomic_store_explicit(&vacancy->state, state, memory_order_release);
}

void spf_cache_count_added(spf_cache *cache, size_t words) {
  if (words > 0) atomic_fetch_add_explicit(&cache->words_added, words, memory_order_relaxed);
}

/* ---- Making room, while no other thread looks. Spilled words are rare ones, and are forgotten. ---- */

static uint32_t state_of(spf_cache_entry *entry) {
  return atomic_load_explicit(&entry->state, memory_order_relaxed);
}

static bool is_packed(spf_cache_entry *entry) {
  return state_of(entry) & SPF_STATE_COUNT_MASK;
}

/* Returns how many it moved. */
static size_t move_entries(const spf_cache_table *from, const spf_cache_table *to) {
  size_t moved = 0;
  for (size_t i = 0; from->entries && i < from->count + SPF_PROBES; i++) {
    spf_cache_entry *entry = from->entries + i;
    if (!is_packed(entry)) continue;
    spf_cache_entry *place = spf_entry_at(to, spf_home_of(to->count, &entry->key));
    const spf_cache_entry *last = place + SPF_PROBES - 1;
    while (place < last && state_of(place) != EMPTY) place++;
    memcpy(place, entry, sizeof *entry);
    moved++;
  }
  return moved;
}

static spfast_status grow(spf_cache *cache, size_t count) {
  free_spill(cache);
  spf_pages pages;
  size_t size = (count + SPF_PROBES) * sizeof(spf_cache_entry);
  if (!spf_pages_allocate(&pages, cache->allocator, size)) {
    spf_cache_free(cache);
    return SPFAST_ERROR_MEMORY;
  }
  /* A page that is read before it is written is mapped twice, and the second time stops all our threads. */
  spf_pages_touch(pages.data, size);
  spf_cache_table old = cache->table;
  cache->table.entries = pages.data;
  cache->table.count = (uint32_t)count;
  cache->words_added = move_entries(&old, &cache->table);
  spf_pages_free(&cache->pages, cache->allocator);
  cache->pages = pages;
  cache->spill = spf_allocate(cache->allocator, count * SPILL_PER_ENTRY, sizeof *cache->spill);
  return cache->spill ? SPFAST_OK : SPFAST_ERROR_MEMORY;
}

/* One part after the other loses all its words, so that none stays for ever only because it came early. */
static void sweep(spf_cache *cache) {
  const spf_cache_table *table = &cache->table;
  size_t kept = 0;
  for (size_t i = 0; i < table->count + SPF_PROBES; i++) {
    spf_cache_entry *entry = table->entries + i;
    bool may_stay = i % 2 == 0 && (i / 2 + cache->sweeps) % SWEEPS_PER_CYCLE != 0;
    if (may_stay && is_packed(entry) && spf_entry_at(table, spf_home_of(table->count, &entry->key)) == entry)
      kept++;
    else
      atomic_store_explicit(&entry->state, EMPTY, memory_order_relaxed);
  }
  cache->sweeps++;
  cache->words_added = kept;
  cache->spill_used = 0;
}

spfast_status spf_cache_prepare(spf_cache *cache, size_t text_size) {
  const size_t spare_entries = 2 * (SPF_PROBES + 2); /* in an old table and a new; two align each */
  if (cache->is_shared || cache->most_bytes / BYTES_PER_ENTRY <= spare_entries) return SPFAST_OK;
  size_t count = cache->table.count;
  size_t most = cache->most_bytes / BYTES_PER_ENTRY - spare_entries;
  bool is_crowded = cache->words_added > count / 3 || cache->spill_used > spill_capacity(cache);
  size_t wanted = spf_max(text_size / TEXT_PER_ENTRY, is_crowded ? count + 1 : FEWEST_ENTRIES);
  if (count < spf_min(wanted, most)) {
    size_t grown = most;
    while (grown / GROWTH >= wanted) grown /= GROWTH;
    return grow(cache, grown);
  }
  if (cache->words_added > count / 4 * 3 || cache->spill_used > spill_capacity(cache) * 4) sweep(cache);
  return SPFAST_OK;
}
