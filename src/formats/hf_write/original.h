/* Gives back a tokenizer.json that another converter wrote. */
#ifndef SPF_FORMATS_HF_WRITE_ORIGINAL_H
#define SPF_FORMATS_HF_WRITE_ORIGINAL_H

#include "spec/spec.h"

/* The file stays as it was, unless the caller's options changed its templates. */
void spf_write_original(const spf_spec *spec, spf_buffer *out, spf_buffer *warnings);

#endif
