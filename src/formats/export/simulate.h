/* Plain BPE on a short text, to see where SentencePiece and the written merges part ways. */
#ifndef SPF_FORMATS_EXPORT_SIMULATE_H
#define SPF_FORMATS_EXPORT_SIMULATE_H

#include "formats/export/writer.h"

/* A normal piece and the size of its left half. */
typedef struct spf_cleft {
  int32_t piece;
  uint32_t left_size;
} spf_cleft;

/* The file's order among merges of one score. SentencePiece takes the leftmost, which a long left half
 * tends to be. */
static inline int spf_compare_tied(spf_cleft a, spf_cleft b) {
  return a.left_size != b.left_size ? (int)b.left_size - (int)a.left_size : a.piece - b.piece;
}

typedef struct spf_segments {
  size_t count;
  uint16_t ends[SPF_MAX_PIECE_SIZE];
} spf_segments;

/* `text` is valid, not empty and at most SPF_MAX_PIECE_SIZE bytes. Ties go by the file's order if
 * `is_ranked`, else to the left. */
void spf_simulate_merges(const spf_writer *self, spf_text text, bool is_ranked, spf_segments *segments);

/* Warns if the order of `count` merges of one score can change a result, and returns whether it did.
 * `budget` is the work left for all such checks. */
bool spf_warn_of_ties(spf_writer *self, const spf_cleft *merges, size_t count, size_t *budget);

#endif
