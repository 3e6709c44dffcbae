/* Reads the block. It may come from a stranger, whatever its digests say. */
#ifndef SPF_FORMATS_STORED_READ_H
#define SPF_FORMATS_STORED_READ_H

#include "formats/hf_read/tables.h"
#include "spec/spec.h"

/* Fills a fresh spec. `tables` is the file around the block, and has been checked against its digests. */
spfast_status spf_read_block(spf_spec *spec, const spf_tables *tables, const cJSON *block,
                             spfast_error *error);
/* Only what holds whichever steps run: the roles, the family's name and its settings for model input. The
 * spec was read by hf_read, from a file with the block's vocabulary. */
spfast_status spf_read_block_settings(spf_spec *spec, const cJSON *block, spfast_error *error);

#endif
