/* The word cache: a word's pieces, by its normalized text.
 *
 * It starts small and grows with use. At its limit it keeps the words that were first to reach their home,
 * which are mostly the common ones, and forgets the rest. */
#ifndef SPF_ENGINE_FAST_CACHE_H
#define SPF_ENGINE_FAST_CACHE_H

#include "base/pages.h"
#include "engine/model/unigram.h"

enum { SPF_LONGEST_CACHED_WORD = 256 };

typedef struct spf_cache {
  const spfast_allocator *allocator;
  size_t most_bytes;
  spf_pages pages;
  spf_cache_table table; /* no entries until first used, and never if the cache is off */
  int32_t *spill;        /* words and pieces too long for an entry */
  _Atomic size_t spill_used, words_added;
  size_t sweeps;
  bool is_shared; /* several threads use it now, so it must stay in place */
} spf_cache;

/* Every piece is below `piece_limit`. */
void spf_cache_init(spf_cache *cache, const spfast_allocator *allocator, size_t most_bytes,
                    uint32_t piece_limit);
/* Leaves it empty, and fit for more use. */
void spf_cache_free(spf_cache *cache);

/* Grows the cache, or makes room in it, as `text_size` more bytes call for. Does nothing while it is shared.
 */
spfast_status spf_cache_prepare(spf_cache *cache, size_t text_size);

typedef struct spf_cached {
  int32_t *pieces;
  size_t count;
  spf_tolerance tolerance; /* 0 unless the model is Unigram */
} spf_cached;

/* Whether word number `index` is there; if so its pieces are written to `found->pieces`. If not, `*vacancy`
 * is an entry for it, or NULL. */
bool spf_cache_find(const spf_cache *cache, const spf_words *words, size_t index, spf_cached *found,
                    spf_cache_entry **vacancy);
void spf_cache_fill(spf_cache *cache, spf_cache_entry *vacancy, const spf_words *words, size_t index,
                    spf_cached cached);
/* Apart from spf_cache_fill, since threads contend for the sum. */
void spf_cache_count_added(spf_cache *cache, size_t words);

#endif
