/* Safe cuts: a place in normalized text that no piece can span. */
#ifndef SPF_ENGINE_JOINS_H
#define SPF_ENGINE_JOINS_H

#include "engine/vocabulary.h"
#include "simd/tables.h"

spfast_status spf_joins_build(spf_joins *joins, const spf_vocabulary *vocabulary, spf_arena *arena);

/* Whether two valid characters, side by side, have a cut between them. */
bool spf_is_cut(const spf_joins *joins, spf_text before, spf_text after);

#endif
