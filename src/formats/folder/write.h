/* Writes a folder that AutoTokenizer loads without sentencepiece. */
#ifndef SPF_FORMATS_FOLDER_WRITE_H
#define SPF_FORMATS_FOLDER_WRITE_H

#include "spec/spec.h"

/* Writes `tokenizer_json`, which was made from `spec`, and its tokenizer_config.json: both or neither. */
spfast_status spf_write_folder(const spf_spec *spec, spf_text tokenizer_json, const char *folder,
                               bool overwrite, spfast_error *error);
/* Adds a line to `warnings` for each result that the family's class gives, and the folder's generic class
 * cannot. */
void spf_warn_of_folder(const spf_spec *spec, spf_buffer *warnings);

#endif
