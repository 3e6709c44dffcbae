/* A family's text steps as normalizers of a tokenizer.json. */
#ifndef SPF_FORMATS_HF_WRITE_FAMILY_STEPS_H
#define SPF_FORMATS_HF_WRITE_FAMILY_STEPS_H

#include "spec/spec.h"

/* Appends normalizers, each followed by a comma, that run on each stretch before the character map. Adds a
 * line to `warnings` for each rule of the family that the file cannot express. Both styles get the same. */
void spf_export_steps(const spf_spec *spec, spfast_style style, spf_buffer *json, spf_buffer *warnings);

#endif
