/* Finds the spellings of added and special tokens in a text, in one pass however many there are. */
#ifndef SPF_ENGINE_TOKENS_H
#define SPF_ENGINE_TOKENS_H

#include "engine/trie.h"
#include "spec/spec.h"

typedef struct spf_token_set {
  spf_trie trie;
  bool starts[256]; /* first bytes */
} spf_token_set;

typedef struct spf_token_matcher {
  spf_token_set always, when_parsed; /* the second includes the first */
  size_t longest;
} spf_token_matcher;

spfast_status spf_token_matcher_build(spf_token_matcher *matcher, const spf_spec *spec);
void spf_token_matcher_free(spf_token_matcher *matcher, const spf_spec *spec);

/* The index of the leftmost, then longest, token that starts at or after `from`, or -1. */
int32_t spf_token_find(const spf_token_set *set, spf_text text, size_t from, spfast_span *span);

#endif
