/* Takes the place of looking up and committing a chunk when its pieces are not simply the best ones.
 *
 * No piece spans a cut, so each word is drawn by itself. What a draw needs to know of a word is kept, and the
 * result never depends on whether it was. */
#ifndef SPF_ENGINE_FAST_SAMPLER_H
#define SPF_ENGINE_FAST_SAMPLER_H

#include "engine/fast/chunk.h"
#include "engine/model/nbest.h"

typedef enum spf_sampler_mode {
  SPF_SAMPLER_OFF,
  SPF_SAMPLER_DRAWS,   /* from Unigram's whole lattice, or with BPE dropout */
  SPF_SAMPLER_SURVEYS, /* adds the text to `nbest`, and gives no results */
  SPF_SAMPLER_FOLLOWS  /* gives the pieces of a path through the text that it surveyed */
} spf_sampler_mode;

typedef struct spf_sampler_position {
  spf_coins coins;
  const spf_sized_piece *path;
} spf_sampler_position;

/* One thread's. */
typedef struct spf_sampler {
  spf_sampler_mode mode;
  spf_sampler_position position, stretch_start;
  double sharpness; /* Unigram's, which the records were weighed with */
  spf_cache index;  /* a word's one "piece" is the number of its record */
  spf_buffer records;
  size_t most_record_bytes;
  spf_nbest nbest;
} spf_sampler;

spf_sampler spf_sampler_empty(const spfast_allocator *allocator);
/* The records stay unless `kept` is 0. */
void spf_sampler_shrink(spf_sampler *sampler, size_t kept);

/* Enters SPF_SAMPLER_DRAWS. What it keeps of words is bounded as `cache` is. */
void spf_sampler_start_drawing(spf_sampler *sampler, const spf_model *model, const spf_cache *cache,
                               double alpha, spf_random random);

/* Takes a chunk that is normalized. */
spfast_status spf_sample_chunk(spf_sampler *sampler, const spf_fast_model *fast, spf_chunk *chunk,
                               spf_scratch *scratch, spf_emitter *emitter);

#endif
