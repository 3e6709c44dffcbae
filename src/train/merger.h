/* BPE training: joins the commonest pair of neighbours, again and again.
 *
 * Every pair that a merge makes has the new symbol in it. So a pair gets all its positions at once, and only
 * loses them later; each position notes the pair that starts there, and a merge needs no hash table. */
#ifndef SPF_TRAIN_MERGER_H
#define SPF_TRAIN_MERGER_H

#include "train/corpus.h"
#include "train/learned.h"
#include "train/pairs.h"

typedef struct spf_merger {
  const spf_grammar *grammar;
  const spf_corpus *corpus;
  spf_pairs pairs;
  uint32_t *symbol_at; /* for the first and the last position of each symbol */
  uint32_t *pair_at;
  spf_buffer positions;  /* uint32_t: those of each pair, ascending */
  spf_buffer neighbours; /* for each symbol, its pairs with the newest one */
  spf_buffer arrivals;   /* where the current merge has made a pair */
  spf_count_table spellings;
  spf_buffer merge_counts; /* uint64_t; the symbol of a merge comes that far after the letters */
} spf_merger;

/* These give false if memory ran out. The merger takes over the corpus's characters. Free it even after a
 * failure. */
bool spf_merger_init(spf_merger *self, spf_corpus *corpus, const spf_alphabet *alphabet,
                     const spf_grammar *grammar);
/* Stops early if no pair is left. */
bool spf_merge_until(spf_merger *self, size_t merge_count);
void spf_merger_free(spf_merger *self);

static inline size_t spf_merges_made(const spf_merger *self) {
  return SPF_ITEM_COUNT(uint64_t, self->merge_counts);
}

static inline spf_symbol spf_merged_symbol(const spf_merger *self, size_t merge) {
  size_t first = SPF_ITEM_COUNT(spf_symbol, self->pairs.symbols) - spf_merges_made(self);
  return spf_symbol_at(&self->pairs, (uint32_t)(first + merge));
}

/* Learns the first `count` merges. */
void spf_learn_merges(spf_learned *learned, const spf_merger *self, size_t count);

#endif
