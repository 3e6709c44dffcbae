#include "engine/fast/cache.h"

enum {
  FEWEST_LINES = 256,
  TEXT_PER_LINE = 32, /* bytes of ordinary text for which one more line is in order */
  SPILL_PER_LINE = 2, /* int32_t */
  BYTES_PER_LINE = sizeof(spf_cache_line) + SPILL_PER_LINE * sizeof(int32_t)
};

/* A line's state is its word's tolerance and count of pieces, or one of these, which count none. */
enum { EMPTY = 0, BEING_FILLED = SPF_STATE_COUNT_MASK + 1, SPILLED = 2 * BEING_FILLED };
/* What the `pieces` of a spilled line hold. In the spill, the word follows its pieces. */
enum { SPILL_OFFSET, SPILL_COUNT, SPILL_WORD_SIZE, SPILL_TOLERANCE };

void spf_cache_init(spf_cache *cache, const spfast_allocator *allocator, size_t most_bytes) {
  size_t lines = spf_min(most_bytes, (size_t)1 << 30) / BYTES_PER_LINE;
  *cache =
      (spf_cache){.allocator = allocator, .most_lines = lines > SPF_PROBES + 1 ? lines - SPF_PROBES - 1 : 0};
}

void spf_cache_free(spf_cache *cache) {
  spf_pages_free(&cache->pages, cache->allocator);
}

static spf_cached entry_of(const spf_cache *cache, const spf_cache_line *line, uint32_t state) {
  if (state != SPILLED)
    return (spf_cached){line->pieces, state & SPF_STATE_COUNT_MASK, state & ~(uint32_t)SPF_STATE_COUNT_MASK};
  return (spf_cached){cache->spill + line->pieces[SPILL_OFFSET], (size_t)line->pieces[SPILL_COUNT],
                      (uint32_t)line->pieces[SPILL_TOLERANCE]};
}

static spf_text spilled_word(const spf_cache *cache, const spf_cache_line *line) {
  return (spf_text){(const char *)(cache->spill + line->pieces[SPILL_OFFSET] + line->pieces[SPILL_COUNT]),
                    (size_t)line->pieces[SPILL_WORD_SIZE]};
}

/* A long word's key is its start. */
static void make_key(spf_text word, uint64_t key[SPF_KEY_SIZE / 8]) {
  const char *filler = spf_key_filler(spf_min(word.size, SPF_KEY_SIZE));
  for (size_t i = 0; i < SPF_KEY_SIZE / 8; i++)
    key[i] = spf_load64(word.data + 8 * i) | spf_load64(filler + 8 * i);
}

bool spf_cache_find(const spf_cache *cache, spf_text word, uint32_t hash, spf_cached *found,
                    spf_cache_line **vacancy) {
  *vacancy = NULL;
  if (!cache->table.lines || word.size > SPF_LONGEST_CACHED_WORD) return false;
  uint64_t key[SPF_KEY_SIZE / 8];
  make_key(word, key);
  spf_cache_line *line = spf_home_line(&cache->table, hash);
  for (int probe = 0; probe < SPF_PROBES; probe++, line++) {
    uint32_t state = atomic_load_explicit(&line->state, memory_order_acquire);
    if (state == EMPTY) {
      *vacancy = line;
      return false;
    }
    if (state == BEING_FILLED || memcmp(line->key, key, sizeof key) != 0) continue;
    if (state == SPILLED ? !spf_text_equal(spilled_word(cache, line), word) : word.size > SPF_KEY_SIZE)
      continue;
    *found = entry_of(cache, line, state);
    return true;
  }
  return false;
}

static bool claim(const spf_cache *cache, spf_cache_line *line) {
  uint32_t expected = EMPTY;
  return !cache->is_shared || atomic_compare_exchange_strong(&line->state, &expected, BEING_FILLED);
}

bool spf_cache_fill(spf_cache *cache, spf_cache_line *line, spf_text word, spf_cached entry) {
  uint32_t state = entry.tolerance | (uint32_t)entry.count;
  int32_t pieces[SPF_LINE_PIECES] = {0};
  if (word.size > SPF_KEY_SIZE || entry.count > SPF_LINE_PIECES) {
    size_t needed = entry.count + (word.size + 3) / 4;
    size_t offset = atomic_fetch_add(&cache->spill_used, needed);
    if (offset + needed > cache->spill_capacity) return false;
    memcpy(cache->spill + offset, entry.pieces, entry.count * sizeof *entry.pieces);
    memcpy(cache->spill + offset + entry.count, word.data, word.size);
    pieces[SPILL_OFFSET] = (int32_t)offset;
    pieces[SPILL_COUNT] = (int32_t)entry.count;
    pieces[SPILL_WORD_SIZE] = (int32_t)word.size;
    pieces[SPILL_TOLERANCE] = (int32_t)entry.tolerance;
    entry.pieces = pieces;
    state = SPILLED;
  }
  if (!claim(cache, line)) return false;
  uint64_t key[SPF_KEY_SIZE / 8];
  make_key(word, key);
  memcpy(line->key, key, sizeof key);
  memcpy(line->pieces, entry.pieces, sizeof line->pieces);
  atomic_store_explicit(&line->state, state, memory_order_release);
  return true;
}

static void move_line(spf_cache *to, const spf_cache *from, const spf_cache_line *line, uint32_t state) {
  char padded[8 + SPF_LONGEST_CACHED_WORD]; /* the hash reads eight bytes back from a word's end */
  spf_text word = {line->key, SPF_KEY_SIZE};
  const char *filler = memchr(line->key, 0xFF, SPF_KEY_SIZE);
  if (filler) word.size = (size_t)(filler - line->key);
  if (state == SPILLED) word = spilled_word(from, line);
  memset(padded, 0, 8 + SPF_KEY_SIZE);
  word.data = memcpy(padded + 8, word.data, word.size);
  spf_cached found;
  spf_cache_line *vacancy;
  spf_cache_find(to, word, spf_word_hash(word.data, word.size), &found, &vacancy);
  if (vacancy && spf_cache_fill(to, vacancy, word, entry_of(from, line, state)))
    atomic_store_explicit(&to->lines_used, to->lines_used + 1, memory_order_relaxed);
}

static spfast_status grow(spf_cache *cache, size_t count) {
  spf_cache grown = {.allocator = cache->allocator, .most_lines = cache->most_lines};
  if (!spf_pages_allocate(&grown.pages, cache->allocator, (count + SPF_PROBES) * BYTES_PER_LINE))
    return SPFAST_ERROR_MEMORY;
  grown.table = (spf_cache_table){grown.pages.data, count};
  grown.spill = (int32_t *)(grown.table.lines + count + SPF_PROBES);
  grown.spill_capacity = count * SPILL_PER_LINE;
  for (size_t i = 0; cache->table.lines && i < cache->table.count + SPF_PROBES; i++) {
    uint32_t state = cache->table.lines[i].state;
    if (state != EMPTY) move_line(&grown, cache, &cache->table.lines[i], state);
  }
  spf_cache_free(cache);
  *cache = grown;
  return SPFAST_OK;
}

spfast_status spf_cache_prepare(spf_cache *cache, size_t text_size) {
  if (cache->is_shared) return SPFAST_OK;
  size_t count = cache->table.count;
  size_t wanted = spf_max(text_size / TEXT_PER_LINE, FEWEST_LINES);
  bool is_crowded = cache->lines_used > count / 2 || cache->spill_used > cache->spill_capacity;
  if (count < cache->most_lines && (is_crowded || wanted > count * 2))
    return grow(cache, spf_min(spf_max(wanted, count * 8), cache->most_lines));
  if (cache->lines_used > count / 4 * 3 || cache->spill_used > cache->spill_capacity * 4) {
    memset(cache->table.lines, 0, (count + SPF_PROBES) * sizeof(spf_cache_line));
    cache->lines_used = 0;
    cache->spill_used = 0;
  }
  return SPFAST_OK;
}
