#include "engine/bpe.h"

enum { PLACE_SHIFT = 24 }; /* between a ranked piece's priority and its number */

typedef struct short_word {
  const spf_piece_table *table;
  const char *text;
  uint64_t starts; /* a bit where each symbol starts, and one at the end */
  uint64_t frozen; /* the symbols that never merge: user-defined pieces, and the end */
} short_word;

static inline unsigned next_start(const short_word *word, unsigned at) {
  return at + 1 + spf_lowest_bit(word->starts >> at >> 1);
}

/* The merge of the symbol at `left` with the next, as a number that is highest for the one to do first. */
SPF_INLINE spf_ranked merge_at(const short_word *word, unsigned left) {
  unsigned right = next_start(word, left);
  if (((word->frozen >> left) | (word->frozen >> right)) & 1) return 0;
  spf_ranked found =
      spf_merge_find(word->table, word->text + left, right - left, next_start(word, right) - left);
  return found | (spf_ranked)(63 - left) << PLACE_SHIFT;
}

size_t spf_bpe_short(const spf_piece_table *table, spf_text text, spf_piece_segment *segments) {
  short_word word = {table, text.data, (uint64_t)1 << text.size, (uint64_t)1 << text.size};
  spf_ranked merges[SPF_SHORT_WORD + 1];
  int32_t pieces[SPF_SHORT_WORD + 1];
  for (size_t at = 0; at < text.size;) {
    pieces[at] = -1;
    size_t size = spf_user_piece_at(table->vocabulary, spf_text_slice(text, at, text.size), &pieces[at]);
    word.starts |= (uint64_t)1 << at;
    word.frozen |= (uint64_t)(size > 0) << at;
    at += size ? size : spf_utf8_size(text.data[at]);
  }
  for (unsigned at = 0; at < text.size; at++) merges[at] = (word.starts >> at) & 1 ? merge_at(&word, at) : 0;

  for (;;) {
    spf_ranked best = 0;
    for (size_t at = 0; at < text.size; at++) best = merges[at] > best ? merges[at] : best;
    if (best >> 32 == 0) break;
    unsigned left = 63 - (unsigned)(best >> PLACE_SHIFT & 63), right = next_start(&word, left);
    word.starts ^= (uint64_t)1 << right;
    pieces[left] = spf_ranked_piece(best);
    merges[right] = 0;
    merges[left] = merge_at(&word, left);
    if (left == 0) continue;
    unsigned before = 63 - (unsigned)__builtin_clzll(word.starts & (((uint64_t)1 << left) - 1));
    merges[before] = merge_at(&word, before);
  }

  size_t count = 0;
  for (unsigned at = 0, end; at < text.size; at = end) {
    end = next_start(&word, at);
    segments[count++] = pieces[at] >= 0 ? spf_segment_of(pieces[at], end - at)
                                        : spf_whole_segment(table, text.data + at, end - at);
  }
  return count;
}
