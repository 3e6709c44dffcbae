/* A tokenizer from arrays and back, the way GGUF holds it. Entry i describes id i. */
#ifndef SPF_FORMATS_ARRAYS_ARRAYS_H
#define SPF_FORMATS_ARRAYS_ARRAYS_H

#include "spec/spec.h"

/* Takes a spec fresh from spf_spec_init and leaves it ready for spf_spec_finish. */
spfast_status spf_read_arrays(spf_spec *spec, const spfast_arrays *arrays, const spfast_load_options *options,
                              spfast_error *error);

/* Sets all of `arrays` but its pieces, scores and types. Refuses a spec whose ids arrays would not give. */
spfast_status spf_write_array_settings(const spf_spec *spec, spfast_arrays *arrays, spfast_error *error);
/* Those three, for such a spec. Each has room for every id. */
void spf_write_array_entries(const spf_spec *spec, spfast_text *pieces, float *scores, int32_t *types);

#endif
