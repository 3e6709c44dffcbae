/* What a folder's configs add to the tokens of its tokenizer.json. */
#ifndef SPF_FORMATS_FAMILY_JSON_TOKENS_H
#define SPF_FORMATS_FAMILY_JSON_TOKENS_H

#include "formats/family/setup.h"

/* For another converter's file. As in transformers, a token that only a config has takes the id of the piece
 * with its spelling, or else the next one. With `follows_class`, so does one that the family's class brings.
 * `additional` gets an spf_text for each additional special token. */
spfast_status spf_add_config_tokens(const spf_setup *setup, bool follows_class, spf_buffer *additional);
/* The roles that the config gives. */
spfast_status spf_apply_config_roles(const spf_setup *setup);
/* The family's tokens take the roles that no token has. */
void spf_apply_default_roles(spf_spec *spec, const spf_family *family);

#endif
