/* A word of megabytes is merged a window at a time, so that the work stays in the processor's cache.
 *
 * Two results may be joined if the last piece of one and the first of the other, merged alone, stay apart:
 * a merge across them in the whole text would have been the best one in that pair too. */
#include "engine/model/bpe.h"

/* The end of a window is done again with the next, since text beyond it may change those pieces. */
enum { WINDOW = 32768, OVERLAP = SPF_MAX_PIECE_SIZE };

/* `pair` is room for pieces. */
static bool stay_apart(const spf_piece_table *table, const char *place, spf_sized_piece left,
                       spf_sized_piece right, spf_buffer *scratch, spf_sized_piece *pair) {
  spf_text both = {place - spf_size_of(left), spf_size_of(left) + spf_size_of(right)};
  return spf_bpe_long(table, both, NULL, scratch, pair) == 2 && pair[0] == left;
}

size_t spf_bpe_windows(const spf_piece_table *table, spf_text text, spf_buffer *scratch,
                       spf_sized_piece *pieces) {
  if (text.size <= WINDOW || table->has_unused) return spf_bpe_long(table, text, NULL, scratch, pieces);
  spf_sized_piece pair[2 * SPF_MAX_PIECE_SIZE];
  size_t count = 0;
  for (size_t at = 0; at < text.size;) {
    size_t end = spf_min(at + WINDOW, text.size);
    while (end < text.size && spf_utf8_is_trail(text.data[end])) end--;
    if (spf_bpe_long(table, spf_text_slice(text, at, end), NULL, scratch, pieces + count) == 0) return 0;
    if (count > 0 && !stay_apart(table, text.data + at, pieces[count - 1], pieces[count], scratch, pair))
      return spf_bpe_long(table, text, NULL, scratch, pieces);
    size_t settled = end < text.size ? end - OVERLAP : end;
    for (; at < settled; count++) at += spf_size_of(pieces[count]);
  }
  return count;
}
