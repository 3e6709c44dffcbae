/* The word cache: a word's pieces, by its normalized text.
 *
 * It starts small and grows with use. At its limit it is emptied, and the common words are back at once. */
#ifndef SPF_ENGINE_FAST_CACHE_H
#define SPF_ENGINE_FAST_CACHE_H

#include "base/pages.h"
#include "engine/model/unigram.h"

enum { SPF_LONGEST_CACHED_WORD = 256 };

typedef struct spf_cache {
  const spfast_allocator *allocator;
  size_t most_lines; /* 0 if the cache is off */
  spf_pages pages;
  spf_cache_table table; /* no lines until first used */
  int32_t *spill;        /* words and pieces too long for a line */
  size_t spill_capacity;
  _Atomic size_t spill_used, lines_used;
  bool is_shared; /* several threads use it now, so it must stay in place */
} spf_cache;

void spf_cache_init(spf_cache *cache, const spfast_allocator *allocator, size_t most_bytes);
void spf_cache_free(spf_cache *cache);

/* Grows or empties the cache as `text_size` more bytes call for. Does nothing while it is shared. */
spfast_status spf_cache_prepare(spf_cache *cache, size_t text_size);

typedef struct spf_cached {
  const int32_t *pieces;
  size_t count;
  spf_tolerance tolerance; /* 0 unless the model is Unigram */
} spf_cached;

/* Whether the word is there. If not, `*vacancy` is a line for it, or NULL. */
bool spf_cache_find(const spf_cache *cache, spf_text word, uint32_t hash, spf_cached *found,
                    spf_cache_line **vacancy);
/* `word` is padded, and SPF_LINE_PIECES pieces are readable. Returns whether the line was taken. The caller
 * adds those up into `lines_used`, which threads contend for. */
bool spf_cache_fill(spf_cache *cache, spf_cache_line *vacancy, spf_text word, spf_cached entry);

#endif
