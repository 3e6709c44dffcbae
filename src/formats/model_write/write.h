/* Writes a spec as a SentencePiece model. */
#ifndef SPF_FORMATS_MODEL_WRITE_WRITE_H
#define SPF_FORMATS_MODEL_WRITE_WRITE_H

#include "spec/spec.h"

/* After spf_spec_finish. The model has a piece for each id, and `warnings` a line for each thing that it
 * cannot hold. The spec's extras go in as they are, so an unchanged model gives its own bytes. */
spfast_status spf_write_model(const spf_spec *spec, spf_buffer *out, spf_buffer *warnings,
                              spfast_error *error);

#endif
