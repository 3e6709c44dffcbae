/* Gives back a tokenizer.json that another converter wrote. */
#ifndef SPF_FORMATS_HF_WRITE_ORIGINAL_H
#define SPF_FORMATS_HF_WRITE_ORIGINAL_H

#include "formats/hf_write/steps/writer.h"

/* The file stays as it was, but for the templates and tokens that the caller's options or the folder's config
 * changed. In a folder, a file of Llama 2's shape also gets steps that find added tokens: see spaces.h. */
void spf_write_original(spf_writer *self, bool is_lone_file, spf_buffer *out);

#endif
