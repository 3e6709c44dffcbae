/* Reads a tokenizer.json that spfast wrote back as the tokenizer it came from. */
#ifndef SPF_FORMATS_STORED_OWN_H
#define SPF_FORMATS_STORED_OWN_H

#include "formats/hf_read/tables.h"
#include "spec/spec.h"

/* Fills a fresh spec and sets `*is_own` if the file's block still describes it. Otherwise the file is another
 * converter's, or was edited in a way that only hf_read can follow, and the spec is as it was but for a
 * warning. */
spfast_status spf_read_own_json(spf_spec *spec, const spf_tables *tables, bool *is_own, spfast_error *error);

#endif
