/* Follows what a user, or transformers, did to the added tokens of a file of ours. */
#ifndef SPF_FORMATS_STORED_ADDED_TOKENS_H
#define SPF_FORMATS_STORED_ADDED_TOKENS_H

#include "formats/json/tree.h"
#include "spec/spec.h"

/* Adds the tokens from `id_count` up to a spec that was read from the block. With `old_ones_changed`, it also
 * follows the changes to those below. */
spfast_status spf_follow_added_tokens(spf_spec *spec, const cJSON *root, int32_t id_count,
                                      bool old_ones_changed, spfast_error *error);

#endif
