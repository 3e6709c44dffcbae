/* A list ranks pairs, while SentencePiece ranks the joined pieces. The first can be said as the second:
 *
 * When two symbols stand side by side, no merge has yet crossed their outer ends, so they are what merging
 * makes of their joined text alone. Of all the pairs that spell a piece, only one can therefore ever meet:
 * the last two symbols when the piece's own text is merged. That pair's rank is the piece's score. */
#ifndef SPF_SPEC_RANKING_H
#define SPF_SPEC_RANKING_H

#include "spec/spec.h"

enum { SPF_UNLISTED = 0 };

typedef struct spf_ranking {
  const spf_spec *spec;
  /* At a piece's offset plus the size of a left half: the priority of that merge, which is highest for the
   * first in the list. */
  uint32_t *priorities;
} spf_ranking;

/* After spf_spec_check_model. It refuses a vocabulary that would take too long. */
spfast_status spf_ranking_init(spf_ranking *self, const spf_spec *spec, size_t merge_count, spf_arena *arena,
                               spfast_error *error);
/* A pair that is entered twice keeps its first priority. One that makes no normal piece is ignored. */
void spf_ranking_enter(const spf_ranking *self, spf_text joined, size_t left_size, uint32_t priority);

/* Merges the text of a normal piece until two symbols are left, and gives the priority of that pair. False,
 * and SPF_UNLISTED, if it never comes to that. */
bool spf_find_last_pair(const spf_ranking *self, int32_t piece, uint32_t *priority);

#endif
