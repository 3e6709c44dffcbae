/* Divides a text into stretches and the added or special tokens between them. */
#ifndef SPF_ENGINE_PIPELINE_TOKENS_H
#define SPF_ENGINE_PIPELINE_TOKENS_H

#include "engine/model/trust.h"

/* Their values are indexes of the spec's tokens. */
typedef struct spf_token_matchers {
  spf_matcher always, when_parsed; /* the second includes the first */
  /* Special tokens such as "▁<PRE>", without their U+2581: at the start of a text, a manual prefix supplies
   * it. */
  spf_matcher after_prefix;
  size_t longest;
  bool has_single_word;
  bool sees_spaces; /* some token holds or strips a space */
  bool spans_word_ends;
} spf_token_matchers;

/* `matchers` starts as zeros. Free it even after a failure. */
spfast_status spf_token_matchers_build(spf_token_matchers *matchers, const spf_spec *spec);
void spf_token_matchers_free(spf_token_matchers *matchers, const spfast_allocator *allocator);

/* Start as {spec, tokens, trust, text}. */
typedef struct spf_splitter {
  const spf_spec *spec;
  const spf_matcher *tokens;
  const spf_trust *trust;
  spf_aligned_text text;
  size_t at, search_from;
  bool is_done;
} spf_splitter;

typedef struct spf_stretch_and_token {
  spfast_span stretch;    /* perhaps empty; without the white space that a token strips */
  const spf_token *token; /* what follows it, or NULL */
  spfast_span spelling;
} spf_stretch_and_token;

/* Sets `is_done` with the last stretch, which has no token. */
spf_stretch_and_token spf_split_next(spf_splitter *splitter);

#endif
