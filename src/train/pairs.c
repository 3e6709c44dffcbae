#include "train/pairs.h"

typedef struct queued_pair {
  uint64_t count;
  uint32_t pair, length;
} queued_pair;

spf_pairs spf_pairs_empty(const spfast_allocator *allocator) {
  const spf_buffer empty = {.allocator = allocator};
  spf_pairs self = {empty, empty, empty, empty, UINT64_MAX};
  spf_add_symbol(&self, &(int32_t){0}, 1); /* NUL, which no piece holds */
  spf_buffer_append(&self.pairs, &(spf_pair){0}, sizeof(spf_pair));
  return self;
}

bool spf_pairs_failed(const spf_pairs *self) {
  return self->symbols.failed || self->spellings.failed || self->pairs.failed || self->heap.failed;
}

void spf_pairs_free(spf_pairs *self) {
  spf_buffer_free(&self->symbols);
  spf_buffer_free(&self->spellings);
  spf_buffer_free(&self->pairs);
  spf_buffer_free(&self->heap);
}

uint32_t spf_add_symbol(spf_pairs *self, const int32_t *characters, size_t length) {
  uint32_t number = (uint32_t)SPF_ITEM_COUNT(spf_symbol, self->symbols);
  spf_symbol symbol = {(uint32_t)SPF_ITEM_COUNT(int32_t, self->spellings), (uint32_t)length};
  spf_buffer_append(&self->symbols, &symbol, sizeof symbol);
  spf_buffer_append_text(&self->spellings, spf_bytes_of_characters(characters, length));
  return number;
}

static size_t join(const spf_pairs *self, spf_symbol left, spf_symbol right, int32_t *characters) {
  for (size_t i = 0; i < left.length; i++) characters[i] = spf_spelling_of(self, left)[i];
  for (size_t i = 0; i < right.length; i++) characters[left.length + i] = spf_spelling_of(self, right)[i];
  return left.length + right.length;
}

uint32_t spf_add_pair(spf_pairs *self, const spf_grammar *grammar, uint32_t left, uint32_t right) {
  int32_t characters[2 * SPF_MOST_PIECE_CHARACTERS];
  size_t length = join(self, spf_symbol_at(self, left), spf_symbol_at(self, right), characters);
  if (!spf_is_valid_piece(grammar, characters, length)) return 0;
  uint32_t number = spf_pair_count(self);
  spf_buffer_append(&self->pairs, &(spf_pair){0, left, right}, sizeof(spf_pair));
  return self->pairs.failed ? 0 : number;
}

size_t spf_spell_pair(const spf_pairs *self, uint32_t pair, int32_t characters[SPF_MOST_PIECE_CHARACTERS]) {
  const spf_pair *both = spf_pair_at(self, pair);
  return join(self, spf_symbol_at(self, both->left), spf_symbol_at(self, both->right), characters);
}

/* ---- The queue ---- */

static int32_t character_of_pair(const spf_pairs *self, uint32_t pair, size_t at) {
  spf_symbol left = spf_symbol_at(self, spf_pair_at(self, pair)->left);
  if (at < left.length) return spf_spelling_of(self, left)[at];
  return spf_spelling_of(self, spf_symbol_at(self, spf_pair_at(self, pair)->right))[at - left.length];
}

SPF_INLINE bool is_better(const spf_pairs *self, queued_pair a, queued_pair b) {
  if (a.count != b.count) return a.count > b.count;
  if (a.length != b.length) return a.length < b.length;
  for (size_t at = 0; at < a.length; at++) {
    int32_t order = character_of_pair(self, a.pair, at) - character_of_pair(self, b.pair, at);
    if (order) return order < 0;
  }
  return spf_pair_at(self, a.pair)->left < spf_pair_at(self, b.pair)->left;
}

static void push(spf_pairs *self, queued_pair entry) {
  size_t at = SPF_ITEM_COUNT(queued_pair, self->heap);
  spf_buffer_append(&self->heap, &entry, sizeof entry);
  if (self->heap.failed) return;
  queued_pair *heap = SPF_ITEMS(queued_pair, self->heap);
  for (; at > 0 && is_better(self, entry, heap[(at - 1) / 2]); at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = entry;
}

static queued_pair pop(spf_pairs *self) {
  queued_pair *heap = SPF_ITEMS(queued_pair, self->heap);
  self->heap.size -= sizeof *heap;
  size_t count = SPF_ITEM_COUNT(queued_pair, self->heap), at = 0;
  queued_pair top = heap[0], last = heap[count];
  for (size_t child = 1; child < count; child = 2 * at + 1) {
    if (child + 1 < count && is_better(self, heap[child + 1], heap[child])) child++;
    if (!is_better(self, heap[child], last)) break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = last;
  return top;
}

void spf_queue_pair(spf_pairs *self, uint32_t pair) {
  const spf_pair *both = spf_pair_at(self, pair);
  if (both->count < self->floor || both->position_count == 0) return;
  uint32_t length = spf_symbol_at(self, both->left).length + spf_symbol_at(self, both->right).length;
  push(self, (queued_pair){both->count, pair, length});
}

static void lower_floor(spf_pairs *self) {
  uint64_t highest = 0;
  for (uint32_t pair = 1; pair < spf_pair_count(self); pair++)
    if (spf_pair_at(self, pair)->position_count && spf_pair_at(self, pair)->count > highest)
      highest = spf_pair_at(self, pair)->count;
  self->floor = highest - highest / 2;
  for (uint32_t pair = 1; pair < spf_pair_count(self); pair++) spf_queue_pair(self, pair);
}

uint32_t spf_take_best_pair(spf_pairs *self) {
  for (;;) {
    if (self->heap.size == 0) lower_floor(self);
    if (self->heap.size == 0 || self->heap.failed) return 0;
    queued_pair top = pop(self);
    if (top.count == spf_pair_at(self, top.pair)->count) return top.pair;
    spf_queue_pair(self, top.pair);
  }
}
