/* Finds any of a set of strings in a text, in one pass however many there are. */
#ifndef SPF_BASE_MATCHER_H
#define SPF_BASE_MATCHER_H

#include "base/trie.h"

typedef struct spf_matcher {
  spf_trie trie;
  bool starts[256]; /* first bytes */
  int only_start;   /* the first byte, if all keys share it; else -1 */
} spf_matcher;

/* As spf_trie_build. */
spfast_status spf_matcher_build(spf_matcher *matcher, spf_buffer *keys);
void spf_matcher_free(spf_matcher *matcher, const spfast_allocator *allocator);

static inline bool spf_matcher_is_empty(const spf_matcher *matcher) {
  return !matcher->trie.units;
}

/* The value of the leftmost, then longest, key that starts at or after `from`; -1 if there is none, and then
 * `span` is left alone. */
int32_t spf_matcher_find(const spf_matcher *matcher, spf_text text, size_t from, spfast_span *span);

#endif
