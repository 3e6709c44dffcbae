#include "engine/model/dropout.h"

/* A record is a branch, which holds the number of a node, or 0 until that is known. A node is these two
 * counts, the pieces, and a branch for each toss. */
enum { TOSS_COUNT, PIECE_COUNT, PIECES };

#define WORDS_AHEAD ((size_t)6) /* between asking for memory and reading it */

/* Returns the number of the first of `count` new zeros; 0 if memory ran out. */
static uint32_t add_zeros(spf_buffer *records, size_t count) {
  void *added = spf_buffer_reserve(records, spf_bytes_for(count + SPF_DROPOUT_SLACK, sizeof(uint32_t)));
  if (!added) return 0;
  memset(added, 0, (count + SPF_DROPOUT_SLACK) * sizeof(uint32_t));
  uint32_t first = (uint32_t)SPF_ITEM_COUNT(uint32_t, *records);
  records->size += count * sizeof(uint32_t);
  return first;
}

uint32_t spf_dropout_keep(spf_buffer *records) {
  return add_zeros(records, 1);
}

/* Merges the word with the coins as they were at its `start`. The tree ended at `branch`, and grows there if
 * no more heads fall. */
static spf_sized_piece *merge_and_learn(const spf_dropout *dropout, spf_text word, const spf_coins *start,
                                        uint32_t branch, spf_sized_piece *out) {
  spf_coins *coins = dropout->coins;
  uint32_t known_tosses = coins->tosses, known_heads = coins->heads;
  *coins = *start;
  size_t count = spf_is_short_bpe(dropout->table, word)
                     ? spf_bpe_short(dropout->table, word, coins, out)
                     : spf_bpe_long(dropout->table, word, coins, dropout->scratch, out);
  if (count == 0) return NULL;
  if (branch == 0 || coins->heads != known_heads) return out + count;
  uint32_t tosses = coins->tosses - known_tosses;
  uint32_t node = add_zeros(dropout->records, PIECES + count + tosses);
  if (node == 0) return NULL;
  uint32_t *records = SPF_ITEMS(uint32_t, *dropout->records);
  records[branch] = node;
  records[node + TOSS_COUNT] = tosses;
  records[node + PIECE_COUNT] = (uint32_t)count;
  memcpy(records + node + PIECES, out, count * sizeof *out);
  return out + count;
}

static inline spf_sized_piece *copy_pieces(const uint32_t *node, spf_sized_piece *out) {
  size_t count = node[PIECE_COUNT];
  memcpy(out, node + PIECES, SPF_DROPOUT_SLACK * sizeof *out);
  if (SPF_UNLIKELY(count > SPF_DROPOUT_SLACK)) memcpy(out, node + PIECES, count * sizeof *out);
  return out + count;
}

static spf_sized_piece *walk_tree(const spf_dropout *dropout, spf_text word, uint32_t record,
                                  spf_sized_piece *out) {
  const uint32_t *records = SPF_ITEMS(const uint32_t, *dropout->records);
  spf_coins start = *dropout->coins;
  uint32_t branch = record;
  while (branch != 0 && records[branch] != 0) {
    const uint32_t *node = records + records[branch];
    size_t tails = spf_toss_until_head(dropout->coins, node[TOSS_COUNT]);
    if (tails == node[TOSS_COUNT]) return copy_pieces(node, out);
    branch = records[branch] + (uint32_t)(PIECES + node[PIECE_COUNT] + tails);
  }
  return merge_and_learn(dropout, word, &start, branch, out);
}

spf_sized_piece *spf_dropout_draw(const spf_dropout *dropout, const spf_words *words,
                                  const uint32_t *word_records, spf_sized_piece *out) {
  spf_coins *coins = dropout->coins;
  for (size_t i = 0; out && i < words->count; i++) {
    const uint32_t *records = SPF_ITEMS(const uint32_t, *dropout->records);
    SPF_PREFETCH(records + word_records[spf_min(i + 2 * WORDS_AHEAD, words->count - 1)]);
    SPF_PREFETCH(records + records[word_records[spf_min(i + WORDS_AHEAD, words->count - 1)]]);
    uint32_t root = records[word_records[i]];
    /* Most words lose no merge. */
    if (root != 0 && spf_has_tails_ready(coins, records[root + TOSS_COUNT])) {
      spf_take_coins(coins, records[root + TOSS_COUNT]);
      out = copy_pieces(records + root, out);
    } else {
      out = walk_tree(dropout, spf_word_at(words, i), word_records[i], out);
    }
  }
  return out;
}
