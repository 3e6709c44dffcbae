/* Gives pieces and tokens their ids as transformers does: first the vocabulary, then the family's fixed ids,
 * then the ids that the files list, and last the special tokens that are named without an id. */
#ifndef SPF_FORMATS_FAMILY_LAYOUT_H
#define SPF_FORMATS_FAMILY_LAYOUT_H

#include "formats/family/setup.h"

/* Adds the tokens and the roles to the spec. `additional` gets the spf_text of each special token that has
 * neither a role nor a key of its own. */
spfast_status spf_lay_out_ids(const spf_setup *setup, spf_buffer *additional);

#endif
