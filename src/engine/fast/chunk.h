/* The fast path on one chunk of a stretch. Normalizing and looking up know nothing of earlier chunks, so
 * threads can do them side by side; the commit is cheap and runs in order. */
#ifndef SPF_ENGINE_FAST_CHUNK_H
#define SPF_ENGINE_FAST_CHUNK_H

#include "engine/fast/cache.h"
#include "engine/fast/cuts.h"
#include "engine/model/emit.h"

typedef struct spf_chunk {
  spf_normalized normalized;
  spf_buffer ends, keys, homes, notes, pieces;
  spf_text rest; /* of the normalized text: not yet looked up */
  spf_words words;
  spf_word_output found; /* piece numbers; each unknown character has its own */
  uint32_t flags;
} spf_chunk;

spf_chunk spf_chunk_empty(const spfast_allocator *allocator);
void spf_chunk_shrink(spf_chunk *chunk, size_t kept);

spfast_status spf_chunk_normalize(spf_chunk *chunk, const spf_fast_model *fast, spf_text raw, uint32_t flags);

/* Cuts the normalized text into words. Where raw text has no boundary, a chunk is large: then this leaves a
 * `rest` for after the commit. */
spfast_status spf_chunk_cut(spf_chunk *chunk, const spf_fast_model *fast, spf_text *taken);

/* Cuts, and takes each word's pieces from the cache or the algorithm. */
spfast_status spf_chunk_look_up(spf_chunk *chunk, const spf_fast_model *fast, spf_cache *cache,
                                spf_scratch *scratch);

/* Redoes the words that Unigram's running score puts in doubt, and emits all the pieces. */
spfast_status spf_chunk_commit(const spf_chunk *chunk, spf_scratch *scratch, spf_emitter *emitter);

#endif
