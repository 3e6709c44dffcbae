/* What a family does in transformers, and a tokenizer.json cannot. */
#ifndef SPF_FORMATS_HF_WRITE_FAMILY_WARNINGS_H
#define SPF_FORMATS_HF_WRITE_FAMILY_WARNINGS_H

#include "spec/spec.h"

/* Adds a line to `warnings` for each such thing that applies to the spec. */
void spf_warn_of_family(const spf_spec *spec, spf_buffer *warnings);

#endif
