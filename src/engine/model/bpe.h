/* BPE: merge the neighbours whose joined text is the best piece, leftmost first, until none do. */
#ifndef SPF_ENGINE_MODEL_BPE_H
#define SPF_ENGINE_MODEL_BPE_H

#include "engine/model/chance.h"
#include "engine/model/piece_table.h"

enum { SPF_SHORT_WORD = 62 };

static inline bool spf_is_short_bpe(const spf_piece_table *table, spf_text text) {
  return text.size <= SPF_SHORT_WORD && !table->has_unused;
}

/* Each writes at most one piece per byte of `text`, which is not empty and is padded, and returns how
 * many. Unless `coins` is NULL, each merge whose turn comes is dropped for good on a head. */

/* Where spf_is_short_bpe holds: a scan finds each merge. */
size_t spf_bpe_short(const spf_piece_table *table, spf_text text, spf_coins *coins, spf_sized_piece *pieces);

/* For any text: a tree finds each merge. Returns 0 if memory ran out. */
size_t spf_bpe_long(const spf_piece_table *table, spf_text text, spf_coins *coins, spf_buffer *scratch,
                    spf_sized_piece *pieces);

/* The same without coins for text of any size, in little memory unless its end can change its start. */
size_t spf_bpe_windows(const spf_piece_table *table, spf_text text, spf_buffer *scratch,
                       spf_sized_piece *pieces);

/* For text that merges no further: its piece, or the unknown one. */
static inline spf_sized_piece spf_final_piece(const spf_piece_table *table, const char *text, size_t size) {
  spf_ranked found = spf_piece_find(table, text, size);
  return spf_sized_piece_of(found ? spf_ranked_piece(found) : table->vocabulary->unknown, size);
}

#endif
