/* The readers of each part of a tokenizer.json, and what they share. `root` is the whole file's tree. */
#ifndef SPF_FORMATS_HF_READ_PARTS_H
#define SPF_FORMATS_HF_READ_PARTS_H

#include "formats/hf_read/tables.h"
#include "spec/spec.h"

/* "normalizer", "piece_normalizer" and "pre_tokenizer". */
spfast_status spf_import_pipeline(spf_spec *spec, const cJSON *root, spfast_error *error);
/* After spf_spec_check_model, which opens the character map. */
spfast_status spf_import_growth(spf_spec *spec, spfast_error *error);
/* "model" and "added_tokens". It calls spf_spec_check_model. */
spfast_status spf_import_vocabulary(spf_spec *spec, const spf_tables *tables, spfast_error *error);
/* Once the pieces are checked. */
spfast_status spf_import_merges(spf_spec *spec, const spf_tables *tables, spfast_error *error);
/* Replaces both templates. */
spfast_status spf_import_post_processor(spf_spec *spec, const cJSON *root, spfast_error *error);
spfast_status spf_import_decoder(spf_spec *spec, const cJSON *root, spfast_error *error);

/* "truncation" and "padding", which apply only when the caller asks for them. */
void spf_import_input_defaults(spf_spec *spec, const cJSON *root);

/* Decodes a character map into the spec's arena. `bytes` is empty if `string` is NULL or "". */
spfast_status spf_import_base64(spf_spec *spec, const cJSON *string, spf_text *bytes, spfast_error *error);
/* One item of "added_tokens", with the id that the file gives it. The text may be borrowed from the tree. */
spfast_status spf_import_token(spf_spec *spec, const cJSON *item, spf_token *token, spfast_error *error);

/* A pattern of one atom, or from a step's {"String": ...} or {"Regex": ...}. */
spfast_status spf_import_atom(spf_spec *spec, spf_atom atom, spf_pattern *pattern, spfast_error *error);
spfast_status spf_import_pattern(spf_spec *spec, const char *part, const cJSON *step, spf_pattern *pattern,
                                 spfast_error *error);

typedef struct spf_steps {
  const cJSON *items[SPF_MAX_STEPS];
  size_t count;
} spf_steps;

/* The steps of root[part], with each Sequence replaced by those under its `list_key`. */
spfast_status spf_list_steps(const cJSON *root, const char *part, const char *list_key, spf_steps *steps,
                             spfast_error *error);
/* Fails with the step's name. `detail` may be "", or else says which use of the step is meant. */
spfast_status spf_refuse_step(const char *part, const cJSON *step, const char *detail, spfast_error *error);
/* Copies a step's short string into the spec. */
spfast_status spf_step_text(spf_spec *spec, const char *part, const cJSON *step, const cJSON *string,
                            spf_text *text, spfast_error *error);
/* Where a Metaspace step adds its prefix, in any of its spellings. */
spfast_status spf_metaspace_mode(const char *part, const cJSON *step, spfast_prefix_space *mode,
                                 spfast_error *error);

static inline bool spf_step_is(const cJSON *step, const char *type) {
  return spf_member_is(step, "type", type);
}

#endif
