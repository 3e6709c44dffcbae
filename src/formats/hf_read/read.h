/* Reads a tokenizer.json as `tokenizers` would run it. That is for files from other converters, and for ours
 * once they have been edited. */
#ifndef SPF_FORMATS_HF_READ_READ_H
#define SPF_FORMATS_HF_READ_READ_H

#include "formats/hf_read/tables.h"
#include "spec/spec.h"

/* Fills the whole spec: pieces, tokens, roles, templates and prefix mode. `tables` were read from `json`. */
spfast_status spf_read_hf_json(spf_spec *spec, const spf_tables *tables, spf_text json, spfast_error *error);

#endif
