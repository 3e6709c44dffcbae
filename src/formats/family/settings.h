/* The keys of tokenizer_config.json that do not change the ids of a text. */
#ifndef SPF_FORMATS_FAMILY_SETTINGS_H
#define SPF_FORMATS_FAMILY_SETTINGS_H

#include "formats/family/config.h"

/* Reads what the config says of model input, and keeps all that a converted folder carries over.
 * `additional` holds spf_text and, unless it is NULL, replaces the config's additional special tokens. */
spfast_status spf_read_settings(spf_spec *spec, const spf_config *config, const spf_buffer *additional,
                                spfast_error *error);
/* False for a key that the spec holds in another form, or that would make transformers load something else.
 */
bool spf_is_carried_key(const char *key);

#endif
