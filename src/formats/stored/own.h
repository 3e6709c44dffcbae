/* Reads a tokenizer.json that spfast wrote back as the tokenizer it came from. */
#ifndef SPF_FORMATS_STORED_OWN_H
#define SPF_FORMATS_STORED_OWN_H

#include "formats/hf_read/tables.h"
#include "spec/spec.h"

/* Fills a fresh spec and sets `*is_own`. Otherwise the file is another converter's, or was edited in a way
 * that only the general reader can follow, and the spec is as it was but for a warning. */
spfast_status spf_read_own_json(spf_spec *spec, const spf_tables *tables, bool *is_own, spfast_error *error);

/* unblock.c: fills the spec from the block, whose digests have been checked. */
spfast_status spf_read_block(spf_spec *spec, const spf_tables *tables, const cJSON *block,
                             spfast_error *error);

/* edits.c: takes on the added tokens from `id_count` up and, with `takes_all`, the flags of the others. */
spfast_status spf_follow_added_tokens(spf_spec *spec, const cJSON *root, int32_t id_count, bool takes_all,
                                      spfast_error *error);

#endif
