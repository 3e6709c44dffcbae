/* Writes a spec as a tokenizer.json. */
#ifndef SPF_FORMATS_HF_WRITE_WRITE_H
#define SPF_FORMATS_HF_WRITE_WRITE_H

#include "spec/spec.h"

/* Writes the file for a finished spec into `json`, which is empty. Adds a line to `warnings` for each cause
 * of ids that would differ in `tokenizers`. A lone file, which goes into no folder, may keep a more
 * conventional shape: see spaces.h. */
spfast_status spf_export_json(const spf_spec *spec, spfast_style style, bool is_lone_file, spf_buffer *json,
                              spf_buffer *warnings, spfast_error *error);

#endif
