/* The distinct words side by side, a character at each *position*, as BPE and Unigram work on them. */
#ifndef SPF_TRAIN_CORPUS_H
#define SPF_TRAIN_CORPUS_H

#include "train/alphabet.h"

/* An *end* stands first, after each word and in the place of each rare character. It is SPF_END plus the
 * first byte of what SentencePiece has there, or plus 0 where a sentence ends. */
enum { SPF_END = SPF_CODE_POINT_COUNT };

#define SPF_LARGE_WEIGHT 0x80000000U

typedef struct spf_corpus {
  int32_t *characters;
  uint32_t *weights; /* the count of the position's word, or SPF_LARGE_WEIGHT plus its place in the next */
  spf_buffer large_weights;
  size_t size;
} spf_corpus;

/* False if memory ran out. Free it even then. */
bool spf_lay_out_corpus(spf_corpus *self, const spf_counter *counter, const spf_alphabet *alphabet);
void spf_corpus_free(spf_corpus *self);

SPF_INLINE uint64_t spf_weight_at(const spf_corpus *self, size_t position) {
  uint32_t weight = self->weights[position];
  if (weight < SPF_LARGE_WEIGHT) return weight;
  return SPF_ITEMS(uint64_t, self->large_weights)[weight - SPF_LARGE_WEIGHT];
}

#endif
