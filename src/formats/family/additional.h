/* The special tokens that the files name without giving them a role. */
#ifndef SPF_FORMATS_FAMILY_ADDITIONAL_H
#define SPF_FORMATS_FAMILY_ADDITIONAL_H

#include "formats/family/setup.h"

/* Appends an spf_config_token for each, in the order in which transformers numbers new ones. `has_list` says
 * whether the files have a list of them, even an empty one. */
spfast_status spf_read_additional(const spf_setup *setup, spf_buffer *tokens, bool *has_list);

#endif
