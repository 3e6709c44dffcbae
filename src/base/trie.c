#include "base/trie.h"

#include "base/bits.h"

enum {
  BLOCK_UNITS = 256,
  OPEN_BLOCKS = 2, /* older blocks keep their gaps, which keeps the search short */
  MOST_BLOCKS = 1 << 16,
  UNITS_PER_KEY = 4, /* enough for most vocabularies */
  FEW_KEYS = 24
};

typedef struct block_marks {
  uint64_t free_units[4];
  uint64_t used_bases[4]; /* a unit names only its byte, so no two nodes may share a base */
} block_marks;

/* The keys below one node. */
typedef struct range {
  uint32_t begin, end, depth, unit;
} range;

typedef struct builder {
  const spfast_allocator *allocator;
  spf_trie *trie;
  spf_trie_key *keys, *spare_keys;
  spf_buffer pending; /* range */
  size_t block_count, block_capacity;
  block_marks open[OPEN_BLOCKS];
} builder;

static bool has_bit(const uint64_t bits[4], unsigned bit) {
  return (bits[bit / 64] >> (bit % 64)) & 1;
}

static spfast_status make_room(builder *self, size_t block_capacity) {
  const size_t block_bytes = BLOCK_UNITS * sizeof(spf_trie_unit);
  spf_pages larger;
  if (!spf_pages_allocate(&larger, self->allocator, block_capacity * block_bytes)) return SPFAST_ERROR_MEMORY;
  if (self->block_count > 0) memcpy(larger.data, self->trie->units, self->block_count * block_bytes);
  spf_trie_free(self->trie, self->allocator);
  *self->trie = (spf_trie){larger.data, larger};
  self->block_capacity = block_capacity;
  return SPFAST_OK;
}

static spfast_status add_block(builder *self) {
  size_t block = self->block_count;
  if (block == MOST_BLOCKS) return SPFAST_ERROR_LIMIT;
  if (block == self->block_capacity) SPF_TRY(make_room(self, block + block / 2 + 1));
  memset(self->trie->units + block * BLOCK_UNITS, SPF_TRIE_FREE_BYTE, BLOCK_UNITS * sizeof(spf_trie_unit));
  self->open[block % OPEN_BLOCKS] = (block_marks){.free_units = {~0ULL, ~0ULL, ~0ULL, ~0ULL}};
  self->block_count++;
  return SPFAST_OK;
}

static void set_base(spf_trie_unit *unit, uint32_t base) {
  unit->base_and_byte = base << SPF_TRIE_BASE_SHIFT | (uint8_t)unit->base_and_byte;
}

/* Takes a base in the block at which every byte finds a free unit; -1 if there is none. */
SPF_INLINE int take_base(block_marks *marks, const uint8_t *bytes, size_t count) {
  for (unsigned word = 0; word < 4; word++)
    for (uint64_t bits = marks->free_units[word]; bits; bits &= bits - 1) {
      unsigned base = (word * 64 + spf_lowest_bit(bits)) ^ bytes[0];
      size_t fitting = 1;
      if (has_bit(marks->used_bases, base)) continue;
      while (fitting < count && has_bit(marks->free_units, base ^ bytes[fitting])) fitting++;
      if (fitting < count) continue;
      marks->used_bases[base / 64] |= 1ULL << (base % 64);
      for (size_t i = 0; i < count; i++)
        marks->free_units[(base ^ bytes[i]) / 64] &= ~(1ULL << ((base ^ bytes[i]) % 64));
      return (int)base;
    }
  return -1;
}

SPF_INLINE spfast_status find_base(builder *self, const uint8_t *bytes, size_t count, uint32_t *base) {
  for (size_t block = self->block_count - spf_min(self->block_count, OPEN_BLOCKS);; block++) {
    if (block == self->block_count) SPF_TRY(add_block(self));
    int found = take_base(&self->open[block % OPEN_BLOCKS], bytes, count);
    if (found < 0) continue;
    *base = (uint32_t)(block * BLOCK_UNITS) + (uint32_t)found;
    return SPFAST_OK;
  }
}

/* 0 for a key that ends here, else its next byte plus one. */
static unsigned label_of(const spf_trie_key *key, uint32_t depth) {
  return key->size == depth ? 0 : (uint8_t)key->data[depth] + 1U;
}

static void sort_by_label(builder *self, range node) {
  spf_trie_key *keys = self->keys + node.begin;
  size_t count = node.end - node.begin;
  if (count <= FEW_KEYS) {
    for (size_t i = 1; i < count; i++) {
      spf_trie_key key = keys[i];
      size_t at = i;
      for (; at > 0 && label_of(&keys[at - 1], node.depth) > label_of(&key, node.depth); at--)
        keys[at] = keys[at - 1];
      keys[at] = key;
    }
    return;
  }
  uint32_t starts[258] = {0};
  for (size_t i = 0; i < count; i++) starts[label_of(&keys[i], node.depth) + 1]++;
  for (size_t label = 0; label < 257; label++) starts[label + 1] += starts[label];
  for (size_t i = 0; i < count; i++) self->spare_keys[starts[label_of(&keys[i], node.depth)]++] = keys[i];
  memcpy(keys, self->spare_keys, count * sizeof *keys);
}

/* Most nodes lie on the tail of a single key. */
static spfast_status build_tail(builder *self, range node) {
  spf_trie_key key = self->keys[node.begin];
  for (; node.depth < key.size; node.depth++) {
    uint8_t byte = (uint8_t)key.data[node.depth];
    uint32_t base;
    SPF_TRY(find_base(self, &byte, 1, &base));
    set_base(&self->trie->units[node.unit], base);
    node.unit = base ^ byte;
    self->trie->units[node.unit].base_and_byte = byte;
  }
  self->trie->units[node.unit].value = key.value;
  return SPFAST_OK;
}

static spfast_status build_node(builder *self, range node) {
  if (node.end - node.begin == 1) return build_tail(self, node);
  sort_by_label(self, node);
  uint8_t bytes[256];
  uint32_t starts[257];
  uint32_t value = UINT32_MAX;
  uint32_t base = 0;
  size_t count = 0;
  for (uint32_t i = node.begin; i < node.end; i++) {
    unsigned label = label_of(&self->keys[i], node.depth);
    if (label == 0) value = (uint32_t)spf_min(value, (uint32_t)self->keys[i].value);
    if (label == 0 || (count > 0 && bytes[count - 1] == label - 1)) continue;
    starts[count] = i;
    bytes[count++] = (uint8_t)(label - 1);
  }
  starts[count] = node.end;
  if (count > 0) SPF_TRY(find_base(self, bytes, count, &base));
  spf_trie_unit *units = self->trie->units;
  set_base(&units[node.unit], base);
  units[node.unit].value = (int32_t)value;
  while (count-- > 0) {
    range child = {starts[count], starts[count + 1], node.depth + 1, base ^ bytes[count]};
    units[child.unit].base_and_byte = bytes[count];
    spf_buffer_append(&self->pending, &child, sizeof child);
  }
  return self->pending.failed ? SPFAST_ERROR_MEMORY : SPFAST_OK;
}

static spfast_status build_nodes(builder *self, size_t count) {
  self->spare_keys = spf_allocate(self->allocator, count, sizeof *self->spare_keys);
  if (!self->spare_keys) return SPFAST_ERROR_MEMORY;
  SPF_TRY(make_room(self, count * UNITS_PER_KEY / BLOCK_UNITS + 1));
  SPF_TRY(add_block(self));
  /* Unit 0 is the root, and base 0 belongs to the nodes that have no children. */
  self->open[0].free_units[0] &= ~1ULL;
  self->open[0].used_bases[0] = 1;
  SPF_TRY(build_node(self, (range){0, (uint32_t)count, 0, 0}));
  while (self->pending.size) {
    self->pending.size -= sizeof(range);
    SPF_TRY(build_node(self, SPF_ITEMS(range, self->pending)[SPF_ITEM_COUNT(range, self->pending)]));
  }
  return SPFAST_OK;
}

spfast_status spf_trie_build(spf_trie *trie, spf_buffer *keys) {
  *trie = (spf_trie){0};
  builder self = {.allocator = keys->allocator,
                  .trie = trie,
                  .keys = SPF_ITEMS(spf_trie_key, *keys),
                  .pending = {.allocator = keys->allocator}};
  spfast_status status = keys->failed ? SPFAST_ERROR_MEMORY : SPFAST_OK;
  if (status == SPFAST_OK && keys->size > 0) status = build_nodes(&self, SPF_ITEM_COUNT(spf_trie_key, *keys));
  spf_release(self.allocator, self.spare_keys);
  spf_buffer_free(&self.pending);
  spf_buffer_free(keys);
  return status;
}

void spf_trie_free(spf_trie *trie, const spfast_allocator *allocator) {
  spf_pages_free(&trie->pages, allocator);
  trie->units = NULL;
}
