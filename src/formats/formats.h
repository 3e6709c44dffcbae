/* Readers that fill a spec, and writers that read one. A reader takes a spec fresh from spf_spec_init and
 * leaves it ready for spf_spec_finish. */
#ifndef SPF_FORMATS_FORMATS_H
#define SPF_FORMATS_FORMATS_H

#include "spec/spec.h"

/* Any source, told by its content, with the options' family, language, template and prefix mode applied. */
spfast_status spf_read_path(spf_spec *spec, const char *path, const spfast_load_options *options,
                            spfast_error *error);
spfast_status spf_read_bytes(spf_spec *spec, spf_text bytes, const spfast_load_options *options,
                             spfast_error *error);
/* Applies the options to a spec that a reader of one file, or of arrays, has filled. */
spfast_status spf_apply_options(spf_spec *spec, const spfast_load_options *options, spfast_error *error);

/* A .model file. It sets the roles but adds no tokens. */
spfast_status spf_read_model(spf_spec *spec, spf_text bytes, spfast_error *error);

#endif
