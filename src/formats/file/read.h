/* Reads one file, without options. Its content says which reader it needs. */
#ifndef SPF_FORMATS_FILE_READ_H
#define SPF_FORMATS_FILE_READ_H

#include "spec/spec.h"

/* A model or a tokenizer.json. */
spfast_status spf_read_one_file(spf_spec *spec, spf_text bytes, spfast_error *error);
/* One that spfast wrote, or one that another converter did. */
spfast_status spf_read_tokenizer_json(spf_spec *spec, spf_text bytes, spfast_error *error);

#endif
