/* Among merges of one score SentencePiece takes the leftmost, but a tokenizer.json gives each its own rank.
 * This looks for a text on which that matters. */
#ifndef SPF_FORMATS_HF_WRITE_VOCABULARY_TIES_H
#define SPF_FORMATS_HF_WRITE_VOCABULARY_TIES_H

#include "formats/hf_write/vocabulary/simulate.h"

/* Warns if the order of `count` merges of one score can change a result, and returns whether it did.
 * `budget` is the work left for all such checks. */
bool spf_warn_of_ties(const spf_file_vocab *vocab, const spf_piece_merge *merges, size_t count,
                      bool is_one_piece, size_t *budget);

#endif
