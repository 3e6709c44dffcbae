/* The fast path on one chunk of a stretch, in two steps. The first knows nothing of earlier chunks, so
 * threads can take it side by side; the second is cheap and runs in order. */
#ifndef SPF_ENGINE_FAST_CHUNK_H
#define SPF_ENGINE_FAST_CHUNK_H

#include "engine/fast/cache.h"
#include "engine/model/model.h"

typedef struct spf_chunk {
  spf_buffer text, ends, hashes, notes, pieces;
  spf_text rest; /* normalized, and not yet encoded */
  spf_words words;
  spf_word_output output; /* piece numbers; each unknown character has its own */
  uint32_t flags;
} spf_chunk;

/* What one chunk hands to the next. */
typedef struct spf_carry {
  float score; /* Unigram's running score */
  bool after_unknown;
  uint32_t flags; /* those that hold for the whole stretch */
} spf_carry;

void spf_chunk_init(spf_chunk *chunk, const spfast_allocator *allocator);
void spf_chunk_free(spf_chunk *chunk);

spfast_status spf_chunk_normalize(spf_chunk *chunk, const spf_model *model, spf_text text, uint32_t flags);

/* Cuts the normalized text into words, and takes each word's pieces from the cache or the algorithm. Where
 * raw text allowed no division, a chunk is large: then this leaves a `rest` for after the commit. */
spfast_status spf_chunk_encode(spf_chunk *chunk, const spf_model *model, spf_cache *cache,
                               spf_scratch *scratch);

/* Redoes the words that the running score puts in doubt, fuses unknowns, and appends the ids. */
spfast_status spf_chunk_commit(const spf_chunk *chunk, const spf_model *model, spf_scratch *scratch,
                               spf_carry *carry, spf_ids *ids);

/* Turns the `count` segments of `word` in `scratch` into piece numbers, with byte fallback. Returns how many.
 */
size_t spf_list_pieces(const spf_model *model, spf_text word, const spf_scratch *scratch, size_t count,
                       int32_t *pieces);

static inline size_t spf_most_pieces(const spf_model *model, size_t text_size) {
  return text_size * (model->spec->byte_fallback ? 3 : 1);
}

static inline spf_text spf_word_at(const spf_words *words, size_t index) {
  size_t begin = words->ends[(ptrdiff_t)index - 1];
  return (spf_text){words->text + begin, words->ends[index] - begin};
}

#endif
