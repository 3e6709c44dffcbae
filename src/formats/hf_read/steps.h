/* What the steps of all parts have in common. A step is an object with a "type", and `part` is the key of the
 * file that it is under, such as "normalizer". */
#ifndef SPF_FORMATS_HF_READ_STEPS_H
#define SPF_FORMATS_HF_READ_STEPS_H

#include "formats/json/tree.h"
#include "spec/spec.h"

typedef struct spf_steps {
  const cJSON *items[SPF_MAX_NORMALIZERS];
  size_t count, limit;
} spf_steps;

/* The steps of root[part], with each Sequence replaced by those under its `list_key`. */
spfast_status spf_list_steps(const cJSON *root, const char *part, const char *list_key, spf_steps *steps,
                             spfast_error *error);
/* Fails with the step's name. `detail` may be "", or else says which use of the step is meant. */
spfast_status spf_refuse_step(const char *part, const cJSON *step, const char *detail, spfast_error *error);
/* The pattern of a step as it is written, in a {"String": ...} or a {"Regex": ...}; NULL if it has none. */
const cJSON *spf_step_pattern(const cJSON *step, spf_syntax *syntax);
/* Copies a step's string into the spec. */
spfast_status spf_step_text(spf_spec *spec, const char *part, const cJSON *step, const cJSON *string,
                            spf_text *text, spfast_error *error);
/* Copies a step's pattern into the spec, and compiles it. */
spfast_status spf_import_pattern(spf_spec *spec, const char *part, const cJSON *step, spf_pattern *pattern,
                                 spfast_error *error);
/* Where a Metaspace step adds its prefix, in any of its spellings. It must have that replacement. */
spfast_status spf_metaspace_mode(const char *part, const cJSON *step, const char *replacement,
                                 spfast_prefix_space *mode, spfast_error *error);

static inline bool spf_step_is(const cJSON *step, const char *type) {
  return spf_member_is(step, "type", type);
}

/* Decodes a character map into the spec's arena. `bytes` is empty if `string` is NULL or "". */
spfast_status spf_import_base64(spf_spec *spec, const cJSON *string, spf_text *bytes, spfast_error *error);

#endif
