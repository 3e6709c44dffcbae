/* A family's text steps as normalizers of a tokenizer.json. */
#ifndef SPF_FORMATS_HF_WRITE_FAMILY_STEPS_H
#define SPF_FORMATS_HF_WRITE_FAMILY_STEPS_H

#include "formats/hf_write/steps/writer.h"

/* They run on each stretch before the character map, and are the same in both styles. */
void spf_put_family_steps(spf_writer *self);

#endif
