/* The rule sets that SentencePiece knows by name, derived from utf8proc's Unicode data. */
#ifndef SPF_FORMATS_RULES_NAMED_H
#define SPF_FORMATS_RULES_NAMED_H

#include "base/buffer.h"

/* Fills the empty buffer `map` with their precompiled character map. "identity" leaves it empty. */
spfast_status spf_compile_named_rules(const char *name, spf_buffer *map, spfast_error *error);

#endif
