#include "engine/model/bpe.h"

enum { GROUP = 4, LONGEST_CHARACTER = 4 };

/* A merge carries its place, counted from the right, between the ranked piece's priority and its number. So
 * of equal merges the leftmost is highest. */
enum { PLACE_SHIFT = 24, LAST_PLACE = 63 };

_Static_assert(SPF_MAX_IDS <= 1 << PLACE_SHIFT && (int)SPF_SHORT_WORD <= (int)LAST_PLACE,
               "the three parts stay apart");

/* Each array is by the place where a symbol starts. */
typedef struct short_word {
  spf_ranked merges[SPF_SHORT_WORD + GROUP]; /* with the next symbol; highest for the one to do first */
  spf_ranked symbols[SPF_SHORT_WORD];        /* 0 for a character as it came */
  uint8_t next[SPF_SHORT_WORD + 1], previous[SPF_SHORT_WORD + 1];
} short_word;

SPF_INLINE spf_ranked merge_of(const spf_piece_table *table, const char *text, size_t left, size_t right,
                               size_t end) {
  spf_ranked place = (spf_ranked)(LAST_PLACE - left) << PLACE_SHIFT;
  return spf_merge_find(table, text + left, right - left, end - left) | place;
}

static inline spf_ranked higher(spf_ranked a, spf_ranked b) {
  return a > b ? a : b;
}

static inline spf_ranked best_merge(const spf_ranked *merges, size_t count) {
  spf_ranked best = 0;
  for (const spf_ranked *group = merges; group < merges + count; group += GROUP)
    best = higher(best, higher(higher(group[0], group[1]), higher(group[2], group[3])));
  return best;
}

/* For text with no user-defined piece in it. Returns the end of the pieces. */
SPF_INLINE spf_sized_piece *merge_symbols(const spf_piece_table *table, const char *text, size_t size,
                                          spf_coins *coins, spf_sized_piece *out) {
  /* Each merge waits for the last, and mostly for memory. So we ask early for what later ones are likely to
   * look up: the word's longer starts, and short runs everywhere. */
  for (size_t start_size = 5; start_size <= SPF_SHORT_KEY; start_size++)
    spf_piece_prefetch(table, text, start_size);
  short_word word;
  for (size_t at = 0, before = 0, end; at < size; before = at, at = end) {
    end = at + ((uint8_t)text[at] < 0x80 ? 1 : spf_utf8_size(text[at]));
    memset(word.merges + at, 0, LONGEST_CHARACTER * sizeof *word.merges);
    word.symbols[at] = 0;
    word.next[at] = (uint8_t)end;
    word.previous[at] = (uint8_t)before;
    spf_piece_prefetch(table, text + at, 3);
    spf_piece_prefetch(table, text + at, 4);
    if (at > 0) word.merges[before] = merge_of(table, text, before, at, end);
  }
  memset(word.merges + size, 0, GROUP * sizeof *word.merges);

  for (;;) {
    spf_ranked best = best_merge(word.merges, size - 1);
    if (spf_ranked_priority(best) == 0) break;
    size_t left = LAST_PLACE - (size_t)((best >> PLACE_SHIFT) & LAST_PLACE);
    if (coins && spf_toss_is_head(coins)) {
      word.merges[left] = 0;
      continue;
    }
    size_t right = word.next[left];
    size_t end = word.next[right];
    word.symbols[left] = best;
    word.next[left] = (uint8_t)end;
    word.previous[end] = (uint8_t)left;
    word.merges[right] = 0;
    word.merges[left] = end < size ? merge_of(table, text, left, end, word.next[end]) : 0;
    if (left > 0) word.merges[word.previous[left]] = merge_of(table, text, word.previous[left], left, end);
  }

  for (size_t at = 0; at < size; at = word.next[at])
    *out++ = word.symbols[at] ? spf_sized_piece_of(spf_ranked_piece(word.symbols[at]), word.next[at] - at)
                              : spf_final_piece(table, text + at, word.next[at] - at);
  return out;
}

/* Compiled twice, so that plain encoding does not pay for the coins. */
static spf_sized_piece *merge_run(const spf_piece_table *table, const char *text, size_t size,
                                  spf_coins *coins, spf_sized_piece *out) {
  return coins ? merge_symbols(table, text, size, coins, out) : merge_symbols(table, text, size, NULL, out);
}

size_t spf_bpe_short(const spf_piece_table *table, spf_text text, spf_coins *coins, spf_sized_piece *pieces) {
  spf_sized_piece *out = pieces;
  size_t begin = 0;
  /* A user-defined piece never merges, so what lies on either side of it is a word by itself. */
  for (size_t at = 0; table->vocabulary->user_pieces.units && at < text.size; at++) {
    int32_t piece;
    size_t size = spf_user_piece_at(table->vocabulary, spf_text_slice(text, at, text.size), &piece);
    if (size == 0) continue;
    if (at > begin) out = merge_run(table, text.data + begin, at - begin, coins, out);
    *out++ = spf_sized_piece_of(piece, size);
    begin = at + size;
    at = begin - 1;
  }
  if (begin < text.size) out = merge_run(table, text.data + begin, text.size - begin, coins, out);
  return (size_t)(out - pieces);
}
