/* Sets a tokenizer up from its family and its config: text steps, ids, templates and settings. */
#ifndef SPF_FORMATS_FAMILY_SETUP_H
#define SPF_FORMATS_FAMILY_SETUP_H

#include "formats/family/config.h"
#include "formats/family/families.h"

typedef struct spf_setup {
  spf_spec *spec;
  const spf_family *family;
  const spf_config *config;
  const spfast_load_options *options;
  spfast_error *error;
} spf_setup;

/* For a spec that holds only a model. With `adds_control_tokens`, its control pieces become special tokens,
 * beside those that the family and the config name. */
spfast_status spf_apply_family(const spf_setup *setup, bool adds_control_tokens);
/* Only the family's defaults for padding, truncation and the names of the inputs. */
void spf_apply_input_defaults(spf_spec *spec, const spf_family *family);

#endif
