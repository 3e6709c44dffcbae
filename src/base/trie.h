/* A double-array trie over bytes. */
#ifndef SPF_BASE_TRIE_H
#define SPF_BASE_TRIE_H

#include "base/buffer.h"
#include "base/pages.h"

/* A node's child by a byte is unit (base ^ byte), if that unit carries the byte. */
typedef struct spf_trie_unit {
  uint32_t base_and_byte; /* the byte in the low eight bits */
  int32_t value;          /* -1 unless a key ends here */
} spf_trie_unit;

enum { SPF_TRIE_BASE_SHIFT = 8, SPF_TRIE_FREE_BYTE = 0xFF /* which UTF-8 never has */ };

typedef struct spf_trie {
  spf_trie_unit *units; /* NULL if there are no keys */
  spf_pages pages;
} spf_trie;

typedef struct spf_trie_key {
  const char *data;
  uint32_t size;
  int32_t value;
} spf_trie_key;

/* `text` is valid UTF-8, and is left out if empty. `value` is not negative. */
static inline void spf_trie_add_key(spf_buffer *keys, spf_text text, int32_t value) {
  spf_trie_key key = {text.data, (uint32_t)text.size, value};
  if (text.size > 0) spf_buffer_append(keys, &key, sizeof key);
}

/* Frees `keys`, whose texts are not needed afterwards. Of equal keys, the lowest value stays. Free the trie
 * even after a failure. */
spfast_status spf_trie_build(spf_trie *trie, spf_buffer *keys);
void spf_trie_free(spf_trie *trie, const spfast_allocator *allocator);

/* Moves `node` on by one byte; false if no key goes that way. Start from units[0]. */
static inline bool spf_trie_step(const spf_trie_unit *units, spf_trie_unit *node, uint8_t byte) {
  *node = units[(node->base_and_byte >> SPF_TRIE_BASE_SHIFT) ^ byte];
  return (uint8_t)node->base_and_byte == byte && byte != SPF_TRIE_FREE_BYTE;
}

/* The size of the longest key that starts `text`, among the `most` shortest such keys; 0 if none does. */
static inline size_t spf_trie_longest(const spf_trie *trie, spf_text text, size_t most, int32_t *value) {
  if (!trie->units) return 0;
  spf_trie_unit node = trie->units[0];
  size_t size = 0;
  for (size_t at = 0; at < text.size && most > 0; at++) {
    if (!spf_trie_step(trie->units, &node, (uint8_t)text.data[at])) break;
    if (node.value < 0) continue;
    *value = node.value;
    size = at + 1;
    most--;
  }
  return size;
}

#endif
