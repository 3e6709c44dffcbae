/* The readers of each part of a tokenizer.json. `root` is the whole file's tree. */
#ifndef SPF_FORMATS_HF_READ_PARTS_H
#define SPF_FORMATS_HF_READ_PARTS_H

#include "formats/hf_read/steps.h"
#include "formats/hf_read/tables.h"

/* "normalizer", "piece_normalizer" and "pre_tokenizer". */
spfast_status spf_import_pipeline(spf_spec *spec, const cJSON *root, spfast_error *error);
/* "model" and "added_tokens". It calls spf_spec_check_model. */
spfast_status spf_import_vocabulary(spf_spec *spec, const spf_tables *tables, spfast_error *error);
/* Once the pieces are checked. */
spfast_status spf_import_merges(spf_spec *spec, const spf_tables *tables, spfast_error *error);
/* Replaces both templates. */
spfast_status spf_import_post_processor(spf_spec *spec, const cJSON *root, spfast_error *error);
spfast_status spf_import_decoder(spf_spec *spec, const cJSON *root, spfast_error *error);

/* "truncation" and "padding", which apply only when the caller asks for them. */
void spf_import_input_defaults(spf_spec *spec, const cJSON *root);

/* One item of "added_tokens", with the id that the file gives it. The text may be borrowed from the tree. */
spfast_status spf_import_token(spf_spec *spec, const cJSON *item, spf_token *token, spfast_error *error);
/* Only its flags, which a config spells in the same way. */
spf_token spf_token_flags(const cJSON *item);

#endif
