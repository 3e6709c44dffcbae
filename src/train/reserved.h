/* The pieces that are not learned: the unknown one, BOS, EOS, padding, the listed symbols and the bytes. */
#ifndef SPF_TRAIN_RESERVED_H
#define SPF_TRAIN_RESERVED_H

#include "train/flags.h"
#include "train/table.h"

typedef struct spf_reserved_piece {
  spf_text text;
  spfast_token_type type;
  size_t id;
} spf_reserved_piece;

typedef struct spf_reserved {
  spf_buffer pieces;         /* spf_reserved_piece, in the order of their ids */
  spf_count_table spellings; /* of all of them */
} spf_reserved;

/* Free it even after a failure. The texts live in `flags` and `arena`. */
spfast_status spf_reserve_pieces(spf_reserved *self, const spf_train_flags *flags, spf_arena *arena,
                                 spfast_error *error);
void spf_reserved_free(spf_reserved *self);

static inline size_t spf_reserved_count(const spf_reserved *self) {
  return SPF_ITEM_COUNT(spf_reserved_piece, self->pieces);
}

static inline spf_reserved_piece *spf_reserved_at(const spf_reserved *self, size_t index) {
  return SPF_ITEMS(spf_reserved_piece, self->pieces) + index;
}

#endif
