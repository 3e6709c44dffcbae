/* Finds the matches of a pattern, as a backtracking regex engine does. */
#ifndef SPF_ENGINE_HF_SEARCH_H
#define SPF_ENGINE_HF_SEARCH_H

#include "spec/pattern.h"

typedef struct spf_search {
  const spf_pattern *pattern;
  spf_text text;
  bool is_continuation; /* the text has no start for \A and ^ to match */
  size_t from;
  size_t last_end;     /* of the last match */
  spf_buffer *choices; /* scratch memory, free for other use between two matches */
  int64_t budget;      /* steps left */
  /* For each repeat, the last run of its characters from nowhere in which the rest matched. With these, the
   * patterns that converters write read no run twice. */
  spfast_span failed_runs[SPF_MAX_REPEATS];
} spf_search;

void spf_search_start(spf_search *search, const spf_pattern *pattern, spf_text text, bool is_continuation,
                      spf_buffer *scratch);
/* A match may be empty, but not where the last one ended. */
bool spf_search_next(spf_search *search, spfast_span *match);

/* After the last match: SPFAST_ERROR_UNSUPPORTED if the search gave up, to keep its time and memory linear.
 */
static inline spfast_status spf_search_status(const spf_search *search) {
  if (search->budget >= 0) return SPFAST_OK;
  return search->choices->failed ? SPFAST_ERROR_MEMORY : SPFAST_ERROR_UNSUPPORTED;
}

#endif
