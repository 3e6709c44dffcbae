/* Reads any source, with the caller's options applied. Like every reader, these take a spec fresh from
 * spf_spec_init and leave it ready for spf_spec_finish. */
#ifndef SPF_FORMATS_FORMATS_H
#define SPF_FORMATS_FORMATS_H

#include "formats/family/options.h"

spfast_status spf_read_path(spf_spec *spec, const char *path, const spfast_load_options *options,
                            spfast_error *error);
spfast_status spf_read_bytes(spf_spec *spec, spf_text bytes, const spfast_load_options *options,
                             spfast_error *error);

#endif
