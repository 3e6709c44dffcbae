/* BPE's symbols and pairs of them, and the queue that gives the best pair. */
#ifndef SPF_TRAIN_PAIRS_H
#define SPF_TRAIN_PAIRS_H

#include "train/grammar.h"

/* A letter or a merged piece. Symbol 0 is a word's end. */
typedef struct spf_symbol {
  uint32_t start, length; /* in `spellings` */
} spf_symbol;

/* Two symbols that have stood side by side and would make a valid piece. Pair 0 is none. */
typedef struct spf_pair {
  uint64_t count;
  uint32_t left, right;
  /* The positions where it once started, as a range of a list. The range is empty after it has had its turn.
   */
  uint32_t first_position, position_count;
} spf_pair;

typedef struct spf_pairs {
  spf_buffer symbols;   /* spf_symbol */
  spf_buffer spellings; /* int32_t */
  spf_buffer pairs;     /* spf_pair */
  /* A heap of the pairs that counted at least `floor` when last seen. Counts only fall, so an entry is
   * checked when it comes to the top. Most pairs stay below the floor to the end, and cost no time. */
  spf_buffer heap;
  uint64_t floor;
} spf_pairs;

static inline spf_symbol spf_symbol_at(const spf_pairs *self, uint32_t symbol) {
  return SPF_ITEMS(spf_symbol, self->symbols)[symbol];
}

static inline const int32_t *spf_spelling_of(const spf_pairs *self, spf_symbol symbol) {
  return SPF_ITEMS(int32_t, self->spellings) + symbol.start;
}

static inline spf_pair *spf_pair_at(const spf_pairs *self, uint32_t pair) {
  return SPF_ITEMS(spf_pair, self->pairs) + pair;
}

static inline uint32_t spf_pair_count(const spf_pairs *self) {
  return (uint32_t)SPF_ITEM_COUNT(spf_pair, self->pairs);
}

/* A failed allocation shows in spf_pairs_failed. */
spf_pairs spf_pairs_empty(const spfast_allocator *allocator);
bool spf_pairs_failed(const spf_pairs *self);
void spf_pairs_free(spf_pairs *self);

uint32_t spf_add_symbol(spf_pairs *self, const int32_t *characters, size_t length);
/* Gives 0 if the two make no valid piece. */
uint32_t spf_add_pair(spf_pairs *self, const spf_grammar *grammar, uint32_t left, uint32_t right);
/* Gives the length. */
size_t spf_spell_pair(const spf_pairs *self, uint32_t pair, int32_t characters[SPF_MOST_PIECE_CHARACTERS]);

/* For a new pair, once its count is complete. */
void spf_queue_pair(spf_pairs *self, uint32_t pair);
/* The pair with the highest count, then the fewest characters, then the lowest bytes; 0 if none is left. As
 * in SentencePiece, a pair whose count has fallen to 0 still has its turn. */
uint32_t spf_take_best_pair(spf_pairs *self);

#endif
