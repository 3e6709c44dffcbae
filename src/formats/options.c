/* Applies the caller's load options to a spec. */
#include "formats/formats.h"

spfast_status spf_apply_options(spf_spec *spec, const spfast_load_options *options, spfast_error *error) {
  if (options->prefix_space != SPFAST_PREFIX_DEFAULT) spec->prefix_space = options->prefix_space;
  return spf_spec_add_control_tokens(spec, error);
}
