/* Rules to a precompiled character map, whose format spec/charmap.h describes. */
#ifndef SPF_FORMATS_RULES_COMPILE_H
#define SPF_FORMATS_RULES_COMPILE_H

#include "base/buffer.h"

/* Sorts `rules`, at most SPF_MAX_RULES, and fills the empty buffer `map` with a map that passes the checks
 * made at load. */
spfast_status spf_compile_rules(spfast_rule *rules, size_t count, spf_buffer *map, spfast_error *error);

#endif
