/* Unigram: the path of pieces with the best score, summed in float32 as SentencePiece 0.2.3 sums it.
 *
 * The sum runs from the start of the stretch, so rounding can make a word's best path depend on what came
 * before. A word's *tolerance* says how large that running score may be with the path still certain. */
#ifndef SPF_ENGINE_MODEL_UNIGRAM_H
#define SPF_ENGINE_MODEL_UNIGRAM_H

#include "engine/model/vocabulary.h"

#define SPF_USER_SCORE_STEP 0.1 /* a user-defined piece scores this for each byte after its first */

typedef struct spf_unigram {
  spf_trie trie;
  float *scores; /* by piece; the bytes of an unknown character add up to the unknown score */
  int32_t unknown_piece;
} spf_unigram;

spfast_status spf_unigram_build(spf_unigram *unigram, const spf_vocabulary *vocabulary, spf_arena *arena);

typedef struct spf_path {
  float score;  /* the running score: before the word going in, after it coming out */
  float margin; /* the least by which the path beat another */
  float reach;  /* the largest magnitude of any sum on the way, on this path or another */
} spf_path;

/* Writes at most one piece per byte of `word`, which is not empty. Returns how many, 0 if memory ran out. */
size_t spf_viterbi(const spf_unigram *unigram, spf_text word, spf_buffer *scratch, spf_path *path,
                   spf_sized_piece *pieces);

/* From the top: 17 bits of limit, 12 of drift, and 3 left free for the cache. 0 means never certain. */
typedef uint32_t spf_tolerance;

enum { SPF_LIMIT_SHIFT = 15, SPF_DRIFT_SHIFT = 3, SPF_MOST_DRIFT = 0xFFF };

/* From a path that started at 0. */
spf_tolerance spf_tolerance_of(spf_path path, size_t word_size, size_t piece_count);

/* The path is certain while the running score's magnitude is below this. */
static inline uint32_t spf_tolerance_limit(spf_tolerance tolerance) {
  return tolerance >> SPF_LIMIT_SHIFT;
}

/* The word moves the running score by no more than this. */
static inline uint32_t spf_tolerance_drift(spf_tolerance tolerance) {
  return (tolerance >> SPF_DRIFT_SHIFT) & SPF_MOST_DRIFT;
}

#endif
