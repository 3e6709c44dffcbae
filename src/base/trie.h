/* A double-array trie over bytes. */
#ifndef SPF_BASE_TRIE_H
#define SPF_BASE_TRIE_H

#include "base/memory.h"

/* A node's child by a byte is unit (base ^ byte), if that unit carries the byte. */
typedef struct spf_trie_unit {
  uint32_t base_and_byte;
  int32_t value; /* -1 unless a key ends here */
} spf_trie_unit;

typedef struct spf_trie {
  spf_trie_unit *units; /* NULL if there are no keys */
} spf_trie;

typedef struct spf_trie_key {
  const char *data; /* valid UTF-8, not empty */
  uint32_t size;
  int32_t value; /* not negative */
} spf_trie_key;

/* Reorders `keys`, which are not needed afterwards. Of equal keys, the lowest value stays. */
spfast_status spf_trie_build(spf_trie *trie, const spfast_allocator *allocator, spf_trie_key *keys,
                             size_t count);
void spf_trie_free(spf_trie *trie, const spfast_allocator *allocator);

/* Moves `node` on by one byte; false if no key goes that way. Start from units[0]. */
static inline bool spf_trie_step(const spf_trie_unit *units, spf_trie_unit *node, uint8_t byte) {
  *node = units[(node->base_and_byte >> 8) ^ byte];
  return (uint8_t)node->base_and_byte == byte && byte != 0xFF; /* 0xFF marks a free unit */
}

/* The size of the longest key that starts `text`, among the `most` shortest such keys; 0 if none does. */
static inline size_t spf_trie_longest(const spf_trie *trie, spf_text text, size_t most, int32_t *value) {
  if (!trie->units) return 0;
  spf_trie_unit node = trie->units[0];
  size_t size = 0;
  for (size_t at = 0; at < text.size && most > 0 && spf_trie_step(trie->units, &node, (uint8_t)text.data[at]);
       at++) {
    if (node.value < 0) continue;
    *value = node.value;
    size = at + 1;
    most--;
  }
  return size;
}

#endif
