#include "train/merger.h"

enum { LOOKAHEAD = 8 };

/* The pair of a symbol with `partner`; it is stale unless that is the newest symbol. */
typedef struct known_pair {
  uint32_t partner, pair;
} known_pair;

typedef struct neighbour {
  known_pair on_left, on_right;
} neighbour;

typedef struct arrival {
  uint32_t position, pair;
} arrival;

/* ---- New pairs ---- */

SPF_INLINE void put_pair(spf_merger *self, uint32_t position, uint32_t pair, uint64_t weight) {
  self->pair_at[position] = pair;
  spf_pair_at(&self->pairs, pair)->count += weight;
  spf_pair_at(&self->pairs, pair)->position_count++;
}

/* Gives each pair from `first` on its range of the list, and queues it. A range is filled from its end. */
static bool make_room_for_positions(spf_merger *self, uint32_t first) {
  size_t end = SPF_ITEM_COUNT(uint32_t, self->positions);
  for (uint32_t number = first; number < spf_pair_count(&self->pairs); number++) {
    spf_pair *pair = spf_pair_at(&self->pairs, number);
    end += pair->position_count;
    pair->first_position = (uint32_t)end;
    spf_queue_pair(&self->pairs, number);
  }
  size_t size = spf_bytes_for(end, sizeof(uint32_t));
  if (!spf_buffer_reserve(&self->positions, size - self->positions.size)) return false;
  self->positions.size = size;
  return !spf_pairs_failed(&self->pairs);
}

SPF_INLINE void list_position(spf_merger *self, uint32_t position, uint32_t pair) {
  if (pair == 0) return;
  uint32_t *first = &spf_pair_at(&self->pairs, pair)->first_position;
  *first -= 1;
  SPF_ITEMS(uint32_t, self->positions)[*first] = position;
}

/* `known` counts a pair of letters as its number plus one. */
static bool find_first_pairs(spf_merger *self, spf_count_table *known) {
  for (uint32_t at = 0; at + 1 < self->corpus->size; at++) {
    const uint32_t *two = self->symbol_at + at;
    if (!two[0] || !two[1]) continue;
    spf_counted *entry = spf_table_enter(known, (spf_text){(const char *)two, 2 * sizeof *two});
    if (!entry) return false;
    if (!entry->count) entry->count = spf_add_pair(&self->pairs, self->grammar, two[0], two[1]) + 1;
    put_pair(self, at, (uint32_t)entry->count - 1, spf_weight_at(self->corpus, at));
  }
  return true;
}

bool spf_merger_init(spf_merger *self, spf_corpus *corpus, const spf_alphabet *alphabet,
                     const spf_grammar *grammar) {
  const spf_buffer empty = {.allocator = alphabet->allocator};
  *self = (spf_merger){.grammar = grammar,
                       .corpus = corpus,
                       .pairs = spf_pairs_empty(empty.allocator),
                       .symbol_at = (uint32_t *)corpus->characters,
                       .positions = empty,
                       .neighbours = empty,
                       .arrivals = empty,
                       .spellings = {empty},
                       .merge_counts = empty};
  for (size_t at = 0; at < corpus->size; at++)
    self->symbol_at[at] = corpus->characters[at] < SPF_END ? alphabet->numbers[corpus->characters[at]] : 0;
  for (size_t i = 0; i < alphabet->size; i++)
    spf_add_symbol(&self->pairs, &alphabet->letters[i].character, 1);
  for (size_t i = 0; i <= alphabet->size; i++)
    spf_buffer_append(&self->neighbours, &(neighbour){0}, sizeof(neighbour));
  self->pair_at = spf_allocate_zeroed(empty.allocator, corpus->size, sizeof *self->pair_at);
  if (!self->pair_at || self->neighbours.failed || spf_pairs_failed(&self->pairs)) return false;
  spf_count_table known = {empty};
  bool are_found = find_first_pairs(self, &known);
  spf_table_free(&known);
  if (!are_found || !make_room_for_positions(self, 1)) return false;
  for (uint32_t at = (uint32_t)corpus->size; at-- > 0;) list_position(self, at, self->pair_at[at]);
  return true;
}

/* ---- One merge ---- */

/* Replaces the pair that starts at `position` by that of the symbols now there, one of them `newest`. */
SPF_INLINE void renew_pair(spf_merger *self, uint32_t position, uint32_t left, uint32_t right,
                           uint32_t newest, uint64_t weight) {
  spf_pair_at(&self->pairs, self->pair_at[position])->count -= weight;
  self->pair_at[position] = 0;
  if (!left || !right) return;
  neighbour *neighbours = SPF_ITEMS(neighbour, self->neighbours);
  known_pair *known = right == newest ? &neighbours[left].on_left : &neighbours[right].on_right;
  if (known->partner != newest)
    *known = (known_pair){newest, spf_add_pair(&self->pairs, self->grammar, left, right)};
  put_pair(self, position, known->pair, weight);
  spf_buffer_append(&self->arrivals, &(arrival){position, known->pair}, sizeof(arrival));
}

SPF_INLINE void merge_at(spf_merger *self, uint32_t start, uint32_t middle, uint32_t end, uint32_t symbol) {
  uint64_t weight = spf_weight_at(self->corpus, start);
  spf_pair_at(&self->pairs, self->pair_at[middle])->count -= weight;
  self->pair_at[middle] = 0;
  self->symbol_at[start] = symbol;
  self->symbol_at[end - 1] = symbol;
  uint32_t before = self->symbol_at[start - 1];
  renew_pair(self, start - spf_symbol_at(&self->pairs, before).length, before, symbol, symbol, weight);
  renew_pair(self, start, symbol, self->symbol_at[end], symbol, weight);
}

/* From left to right, so that of overlapping occurrences the first is merged. */
static bool merge_everywhere(spf_merger *self, uint32_t number, spf_pair pair, uint32_t symbol) {
  const uint32_t *positions = SPF_ITEMS(uint32_t, self->positions) + pair.first_position;
  uint32_t left_length = spf_symbol_at(&self->pairs, pair.left).length;
  uint32_t length = spf_symbol_at(&self->pairs, symbol).length;
  uint32_t first_new_pair = spf_pair_count(&self->pairs);
  spf_buffer_clear(&self->arrivals);
  for (size_t i = 0; i < (size_t)pair.position_count + LOOKAHEAD; i++) {
    if (i < pair.position_count) {
      SPF_PREFETCH(self->pair_at + positions[i]);
      SPF_PREFETCH(self->symbol_at + positions[i]);
      SPF_PREFETCH(self->corpus->weights + positions[i]);
    }
    if (i < LOOKAHEAD) continue;
    uint32_t start = positions[i - LOOKAHEAD];
    if (self->pair_at[start] == number) merge_at(self, start, start + left_length, start + length, symbol);
  }
  if (self->arrivals.failed || !make_room_for_positions(self, first_new_pair)) return false;
  const arrival *arrivals = SPF_ITEMS(arrival, self->arrivals);
  for (size_t i = SPF_ITEM_COUNT(arrival, self->arrivals); i-- > 0;)
    list_position(self, arrivals[i].position, arrivals[i].pair);
  return true;
}

/* A pair that spells an earlier piece is dropped, and its symbols stay apart. */
static bool merge_unless_known(spf_merger *self, uint32_t number) {
  spf_pair pair = *spf_pair_at(&self->pairs, number);
  spf_pair_at(&self->pairs, number)->position_count = 0;
  int32_t characters[SPF_MOST_PIECE_CHARACTERS];
  size_t length = spf_spell_pair(&self->pairs, number, characters);
  spf_counted *spelling = spf_table_enter(&self->spellings, spf_bytes_of_characters(characters, length));
  if (!spelling) return false;
  spelling->count++;
  if (spelling->count > 1) return true;
  uint32_t symbol = spf_add_symbol(&self->pairs, characters, length);
  spf_buffer_append(&self->neighbours, &(neighbour){0}, sizeof(neighbour));
  spf_buffer_append(&self->merge_counts, &pair.count, sizeof pair.count);
  if (spf_pairs_failed(&self->pairs) || self->neighbours.failed || self->merge_counts.failed) return false;
  return merge_everywhere(self, number, pair, symbol);
}

bool spf_merge_until(spf_merger *self, size_t merge_count) {
  while (spf_merges_made(self) < merge_count) {
    uint32_t best = spf_take_best_pair(&self->pairs);
    if (best == 0) break;
    if (!merge_unless_known(self, best)) return false;
  }
  return !spf_pairs_failed(&self->pairs);
}

void spf_learn_merges(spf_learned *learned, const spf_merger *self, size_t count) {
  for (size_t merge = 0; merge < count; merge++) {
    spf_symbol symbol = spf_merged_symbol(self, merge);
    spf_learn_in_order(learned, spf_spelling_of(&self->pairs, symbol), symbol.length);
  }
}

void spf_merger_free(spf_merger *self) {
  spf_release(self->positions.allocator, self->pair_at);
  spf_pairs_free(&self->pairs);
  spf_buffer_free(&self->positions);
  spf_buffer_free(&self->neighbours);
  spf_buffer_free(&self->arrivals);
  spf_table_free(&self->spellings);
  spf_buffer_free(&self->merge_counts);
  *self = (spf_merger){0};
}
