/* The keys of tokenizer_config.json that do not change the ids of a text. */
#ifndef SPF_FORMATS_FAMILY_SETTINGS_H
#define SPF_FORMATS_FAMILY_SETTINGS_H

#include "formats/family/setup.h"

/* Reads what the config says of model input, and keeps all that a converted folder carries over.
 * `additional` holds spf_text and, unless it is NULL, replaces the config's additional special tokens.
 * `is_generic` says that the folder's class is none of a family, and runs its tokenizer.json as written. */
spfast_status spf_read_settings(const spf_setup *setup, const spf_buffer *additional, bool is_generic);
/* False for a key that the spec holds in another form, or that would make transformers load something else.
 */
bool spf_is_carried_key(const char *key);

#endif
