/* Turns a list of merges, as Gemma 4 has, into scores that give the same pieces for any text. */
#ifndef SPF_FORMATS_GGUF_MERGES_H
#define SPF_FORMATS_GGUF_MERGES_H

#include "spec/spec.h"

/* After spf_spec_check_model. Each merge is "left right", and the best is first. A normal piece that the
 * merges cannot make, but scores would, becomes a token that text never gives. */
spfast_status spf_score_by_merges(spf_spec *spec, const spf_text *merges, size_t count, spfast_error *error);

#endif
