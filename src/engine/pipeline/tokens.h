/* Finds the spellings of added and special tokens in a text, in one pass however many there are. */
#ifndef SPF_ENGINE_PIPELINE_TOKENS_H
#define SPF_ENGINE_PIPELINE_TOKENS_H

#include "base/trie.h"
#include "spec/spec.h"

typedef struct spf_token_set {
  spf_trie trie;
  bool starts[256]; /* first bytes */
  int only_start;   /* the first byte, if all keys share it; else -1 */
} spf_token_set;

/* Reorders `keys`, which are not needed afterwards. */
spfast_status spf_token_set_build(spf_token_set *set, const spfast_allocator *allocator, spf_trie_key *keys,
                                  size_t count);
void spf_token_set_free(spf_token_set *set, const spfast_allocator *allocator);

/* The value of the leftmost, then longest, key that starts at or after `from`, or -1. */
int32_t spf_token_find(const spf_token_set *set, spf_text text, size_t from, spfast_span *span);

/* Sets whose values are indexes of the spec's tokens. */
typedef struct spf_token_matcher {
  spf_token_set always, when_parsed; /* the second includes the first */
  spf_token_set openers; /* special tokens spelled with U+2581 first, which a manual prefix completes */
  size_t longest;
  bool has_single_word;
  bool sees_spaces; /* some token holds or strips a space */
} spf_token_matcher;

spfast_status spf_token_matcher_build(spf_token_matcher *matcher, const spf_spec *spec);
void spf_token_matcher_free(spf_token_matcher *matcher, const spf_spec *spec);

/* Walks a text as stretches and the tokens between them. Start as {spec, set, text}. */
typedef struct spf_splitter {
  const spf_spec *spec;
  const spf_token_set *set;
  spf_text text;
  size_t at, search_from;
  bool is_done;
} spf_splitter;

typedef struct spf_segment {
  spfast_span stretch;    /* perhaps empty; without the white space that a token strips */
  const spf_token *token; /* what follows it, or NULL */
  spfast_span spelling;
} spf_segment;

/* Sets `is_done` with the last segment, which has no token. */
spf_segment spf_split_next(spf_splitter *splitter);

#endif
