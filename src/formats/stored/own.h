/* Reads a tokenizer.json that spfast wrote back as the tokenizer it came from. */
#ifndef SPF_FORMATS_STORED_OWN_H
#define SPF_FORMATS_STORED_OWN_H

#include "formats/hf_read/tables.h"
#include "spec/spec.h"

/* Fills a fresh spec from any tokenizer.json: from its block if it has one that still describes it, and
 * otherwise as hf_read does. `tables` were read from `json`. */
spfast_status spf_read_own_json(spf_spec *spec, const spf_tables *tables, spf_text json, spfast_error *error);

#endif
