/* Every way to divide the corpus into Unigram's candidate pieces, and the counts over those paths.
 *
 * The candidates that start at a position are prefixes of the longest one. So a position notes only that,
 * each candidate notes its longest prefix, and the whole lattice takes four bytes for each character. Unlike
 * the engine's, it needs no trie to be rebuilt when candidates are dropped.
 *
 * Counts are summed as integers, so they depend neither on the threads nor on the order of the words. */
#ifndef SPF_TRAIN_PATHS_H
#define SPF_TRAIN_PATHS_H

#include "base/thread.h"
#include "train/corpus.h"

#define SPF_NO_CANDIDATE UINT32_MAX

/* The letters come first and always keep their numbers. A dropped letter stays as the unknown piece. */
typedef struct spf_candidate {
  float score, probability; /* the first is the logarithm of the second */
  uint32_t prefix;
  uint32_t start; /* a position at which it occurs, unless it is a letter */
  uint16_t length;
  bool is_dropped;
} spf_candidate;

typedef struct spf_paths {
  const spf_corpus *corpus;
  const spf_alphabet *alphabet;
  size_t threads;
  spf_buffer candidates;
  uint32_t *longest; /* for each position; SPF_NO_CANDIDATE at an end */
  spf_buffer tallies[SPF_MAX_THREADS], scratch[SPF_MAX_THREADS];
} spf_paths;

static inline uint32_t spf_candidate_count(const spf_paths *self) {
  return (uint32_t)SPF_ITEM_COUNT(spf_candidate, self->candidates);
}

static inline spf_candidate *spf_candidate_at(const spf_paths *self, uint32_t number) {
  return SPF_ITEMS(spf_candidate, self->candidates) + number;
}

/* It has no candidates yet. */
void spf_paths_init(spf_paths *self, const spf_corpus *corpus, const spf_alphabet *alphabet, size_t threads);
void spf_paths_free(spf_paths *self);

/* These three give false if memory ran out. */
/* How often each candidate is expected, if every path is taken with its probability. */
bool spf_count_on_all_paths(spf_paths *self, float *counts);
/* How often each is on the best path. */
bool spf_count_on_best_paths(spf_paths *self, float *counts);
/* Keeps the letters, and after them these candidates in this order. */
bool spf_keep_candidates(spf_paths *self, const uint32_t *kept, size_t count);

typedef struct spf_split {
  float score;
  size_t count;
  uint32_t parts[SPF_MOST_PIECE_CHARACTERS]; /* from the last to the first */
} spf_split;

/* The best path through a candidate that is no letter, other than the candidate itself. */
void spf_best_split(const spf_paths *self, uint32_t number, spf_split *split);

#endif
