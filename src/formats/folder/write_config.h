/* Writes the tokenizer_config.json of a converted folder. */
#ifndef SPF_FORMATS_FOLDER_WRITE_CONFIG_H
#define SPF_FORMATS_FOLDER_WRITE_CONFIG_H

#include "spec/spec.h"

/* `tokenizer_json` was made from `spec`. */
spfast_status spf_write_config(const spf_spec *spec, spf_text tokenizer_json, spf_buffer *out,
                               spfast_error *error);

#endif
