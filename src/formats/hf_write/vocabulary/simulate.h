/* Plain BPE on a short text, to see where SentencePiece and the written merges disagree. */
#ifndef SPF_FORMATS_HF_WRITE_VOCABULARY_SIMULATE_H
#define SPF_FORMATS_HF_WRITE_VOCABULARY_SIMULATE_H

#include "base/sort.h"
#include "formats/hf_write/vocabulary/vocabulary.h"

/* One merge: the normal piece that it makes, and the size of its left half. */
typedef struct spf_piece_merge {
  int32_t piece;
  uint16_t left_size;
  bool is_run; /* the piece repeats one character */
} spf_piece_merge;

static inline bool spf_repeats_one_character(spf_text text) {
  size_t size = spf_utf8_size(text.data[0]);
  return text.data[0] == text.data[size] && memcmp(text.data, text.data + size, text.size - size) == 0;
}

/* `text` is the piece's, and has at least two characters. */
static inline spf_piece_merge spf_piece_merge_of(int32_t piece, spf_text text, size_t left_size) {
  return (spf_piece_merge){piece, (uint16_t)left_size, spf_repeats_one_character(text)};
}

/* Lower for a piece that is merged sooner. SentencePiece compares the bits of scores, so 0 comes before -0.
 */
static inline uint32_t spf_merge_order(const spf_spec *spec, int32_t piece) {
  return spf_descending_key(spf_piece_at(spec, piece)->score);
}

/* The file's order among merges of one score. SentencePiece takes the leftmost, which in a run of one
 * character is the one with the longest left half. For other pieces no order is right, and the model's own
 * is wrong least often. */
static inline int spf_compare_tied(spf_piece_merge a, spf_piece_merge b) {
  if (a.is_run != b.is_run) return b.is_run - a.is_run;
  bool goes_by_size = a.piece == b.piece || (a.is_run && a.left_size != b.left_size);
  return goes_by_size ? b.left_size - a.left_size : a.piece - b.piece;
}

/* The parts that a text is in, while it is being merged and afterwards. */
typedef struct spf_symbols {
  size_t count;
  uint16_t ends[SPF_MAX_PIECE_SIZE];
} spf_symbols;

/* `text` is valid, not empty and at most SPF_MAX_PIECE_SIZE bytes. Ties go by the file's order if
 * `is_ranked`, else to the left. */
void spf_simulate_merges(const spf_file_vocab *vocab, spf_text text, bool is_ranked, spf_symbols *symbols);

#endif
