/* The pieces that an algorithm has learned, in the order of their ids. */
#ifndef SPF_TRAIN_LEARNED_H
#define SPF_TRAIN_LEARNED_H

#include "base/buffer.h"

typedef struct spf_learned_piece {
  size_t start, size;
  float score;
} spf_learned_piece;

/* A failed allocation shows in either buffer. */
typedef struct spf_learned {
  spf_buffer pieces, text;
} spf_learned;

static inline size_t spf_learned_count(const spf_learned *self) {
  return SPF_ITEM_COUNT(spf_learned_piece, self->pieces);
}

static inline void spf_learn(spf_learned *self, const int32_t *characters, size_t length, float score) {
  size_t start = self->text.size;
  for (size_t i = 0; i < length; i++) spf_buffer_append_character(&self->text, characters[i]);
  spf_learned_piece piece = {start, self->text.size - start, score};
  spf_buffer_append(&self->pieces, &piece, sizeof piece);
}

/* BPE's scores only give the order: 0, -1, -2 and so on. */
static inline void spf_learn_in_order(spf_learned *self, const int32_t *characters, size_t length) {
  spf_learn(self, characters, length, -(float)spf_learned_count(self));
}

#endif
