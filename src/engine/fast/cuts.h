/* Safe cuts: a place in normalized text that no piece can span. */
#ifndef SPF_ENGINE_FAST_CUTS_H
#define SPF_ENGINE_FAST_CUTS_H

#include "engine/model/vocabulary.h"
#include "simd/tables.h"

spfast_status spf_joins_build(spf_joins *joins, const spf_vocabulary *vocabulary, spf_arena *arena);

/* In padded text. */
static inline bool spf_is_cut_at(const spf_joins *joins, const char *place) {
  return spf_may_cut(joins, place[-1], place[0]) && !spf_is_joined(joins, place);
}

/* Whether two valid characters, side by side, have a cut between them. */
bool spf_is_cut(const spf_joins *joins, spf_text before, spf_text after);

#endif
