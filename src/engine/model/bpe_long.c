/* A heap of pairs jumps about in memory and fills with stale entries. A tree of maxima over the places of
 * the text does neither, and merges of one priority sweep it from left to right. */
#include "engine/model/bpe.h"

enum {
  FAN_OUT = 16,
  MOST_LEVELS = 9,
  FROZEN = 0x8000,       /* in a symbol's size */
  MOST_SPLIT_DEPTH = 100 /* SentencePiece gives an unused piece that lies deeper as it is */
};

typedef struct symbol {
  uint16_t size, previous_size;
} symbol;

typedef struct long_word {
  const spf_piece_table *table;
  spf_text text;
  symbol *symbols;               /* by the place where each starts */
  uint32_t *levels[MOST_LEVELS]; /* level 0 has the priority of each symbol's merge with the next */
  size_t level_count;
  uint32_t *merge_times; /* with unused pieces: when the boundary at each place went, from 1 */
} long_word;

static size_t round_up(size_t count) {
  return (count + FAN_OUT - 1) / FAN_OUT * FAN_OUT;
}

static bool lay_out(long_word *word, spf_buffer *scratch) {
  size_t size = word->text.size;
  size_t total = size * (word->table->has_unused ? 2 : 1); /* the symbols and merge times come first */
  size_t starts[MOST_LEVELS];
  for (size_t width = size;; width = round_up(width) / FAN_OUT) {
    starts[word->level_count++] = total;
    total += round_up(width);
    if (width == 1) break;
  }
  uint32_t *memory = spf_buffer_scratch(scratch, spf_bytes_for(total, sizeof *memory));
  if (!memory) return false;
  memset(memory, 0, total * sizeof *memory);
  word->symbols = (symbol *)(void *)memory;
  word->merge_times = word->table->has_unused ? memory + size : NULL;
  for (size_t level = 0; level < word->level_count; level++) word->levels[level] = memory + starts[level];
  return true;
}

static inline void set_priority(long_word *word, size_t at, uint32_t priority) {
  for (size_t level = 0; word->levels[level][at] != priority; at /= FAN_OUT) {
    uint32_t *group = word->levels[level] + at / FAN_OUT * FAN_OUT;
    uint32_t old = group[at % FAN_OUT];
    group[at % FAN_OUT] = priority;
    level++;
    if (level == word->level_count) return;
    uint32_t highest = word->levels[level][at / FAN_OUT];
    if (priority >= highest) continue;
    if (old < highest) return;
    for (size_t i = 0; i < FAN_OUT; i++) priority = group[i] > priority ? group[i] : priority;
  }
}

static size_t leftmost_with(const long_word *word, uint32_t priority) {
  size_t at = 0;
  for (size_t level = word->level_count - 1; level > 0; level--) {
    at *= FAN_OUT;
    while (word->levels[level - 1][at] != priority) at++;
  }
  return at;
}

static void rank_merge(long_word *word, size_t left) {
  size_t left_size = word->symbols[left].size, right = left + left_size;
  spf_ranked found = 0;
  if (!(left_size & FROZEN) && right < word->text.size && !(word->symbols[right].size & FROZEN))
    found =
        spf_merge_find(word->table, word->text.data + left, left_size, left_size + word->symbols[right].size);
  set_priority(word, left, spf_ranked_priority(found));
}

static void list_symbols(long_word *word) {
  for (size_t at = 0, previous_size = 0; at < word->text.size; at += previous_size) {
    int32_t piece;
    size_t user_size =
        spf_user_piece_at(word->table->vocabulary, spf_text_slice(word->text, at, word->text.size), &piece);
    size_t size = user_size ? user_size : spf_utf8_size(word->text.data[at]);
    word->symbols[at] = (symbol){(uint16_t)(size | (user_size ? FROZEN : 0)), (uint16_t)previous_size};
    if (at > 0) rank_merge(word, at - previous_size);
    previous_size = size;
  }
}

static void merge_all(long_word *word, spf_coins *coins) {
  const uint32_t *highest = word->levels[word->level_count - 1];
  for (uint32_t time = 1; *highest != 0; time++) {
    size_t left = leftmost_with(word, *highest);
    if (coins && spf_toss_is_head(coins)) {
      set_priority(word, left, 0);
      continue;
    }
    size_t right = left + word->symbols[left].size;
    size_t end = right + word->symbols[right].size;
    word->symbols[left].size = (uint16_t)(end - left);
    if (end < word->text.size) word->symbols[end].previous_size = (uint16_t)(end - left);
    if (word->merge_times) word->merge_times[right] = time;
    set_priority(word, right, 0);
    rank_merge(word, left);
    if (left > 0) rank_merge(word, left - word->symbols[left].previous_size);
  }
}

/* An unused piece is split again where its last merge was. */
static spf_sized_piece *write_symbol(const long_word *word, size_t begin, size_t end, int depth,
                                     spf_sized_piece *out) {
  const spf_vocabulary *vocabulary = word->table->vocabulary;
  *out = spf_final_piece(word->table, word->text.data + begin, end - begin);
  if (!word->merge_times || depth > MOST_SPLIT_DEPTH ||
      vocabulary->pieces[spf_piece_of(*out)].type != SPFAST_TOKEN_UNUSED)
    return out + 1;
  size_t split = begin + 1;
  for (size_t at = split; at < end; at++)
    if (word->merge_times[at] > word->merge_times[split]) split = at;
  if (split == end || word->merge_times[split] == 0) {
    *out = spf_sized_piece_of(vocabulary->unknown, end - begin);
    return out + 1;
  }
  out = write_symbol(word, begin, split, depth + 1, out);
  return write_symbol(word, split, end, depth + 1, out);
}

size_t spf_bpe_long(const spf_piece_table *table, spf_text text, spf_coins *coins, spf_buffer *scratch,
                    spf_sized_piece *pieces) {
  long_word word = {.table = table, .text = text};
  if (!lay_out(&word, scratch)) return 0;
  list_symbols(&word);
  merge_all(&word, coins);
  spf_sized_piece *out = pieces;
  for (size_t at = 0, end; at < text.size; at = end) {
    end = at + (word.symbols[at].size & (FROZEN - 1));
    out = write_symbol(&word, at, end, 0, out);
  }
  return (size_t)(out - pieces);
}
