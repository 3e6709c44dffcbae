/* BPE dropout on words: each merge whose turn comes is dropped for good if a coin shows heads.
 *
 * The pieces depend only on where the heads fell. So a word's record is a tree that grows with use: a node
 * has the pieces that come out if no more heads fall, and a branch for each toss that could still show one.
 */
#ifndef SPF_ENGINE_MODEL_DROPOUT_H
#define SPF_ENGINE_MODEL_DROPOUT_H

#include "engine/model/bpe.h"

enum { SPF_DROPOUT_SLACK = 8 }; /* pieces past the last that a draw may overwrite */

typedef struct spf_dropout {
  const spf_piece_table *table;
  spf_coins *coins;
  spf_buffer *records; /* uint32_t; starts with a 0, so that no record has that number */
  spf_buffer *scratch;
} spf_dropout;

/* Returns the number of a new word's record; 0 if memory ran out. */
uint32_t spf_dropout_keep(spf_buffer *records);

/* `word_records` has each word's record, or 0 if it has none. Returns the end of the pieces; NULL if memory
 * ran out. */
spf_sized_piece *spf_dropout_draw(const spf_dropout *dropout, const spf_words *words,
                                  const uint32_t *word_records, spf_sized_piece *out);

#endif
