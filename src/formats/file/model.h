/* Reads a .model file. */
#ifndef SPF_FORMATS_FILE_MODEL_H
#define SPF_FORMATS_FILE_MODEL_H

#include "spec/spec.h"

/* It sets the roles but adds no tokens. */
spfast_status spf_read_model(spf_spec *spec, spf_text bytes, spfast_error *error);
/* Where the protobuf field at `at` ends, or 0 if it is not a whole field. */
size_t spf_model_field_end(spf_text bytes, size_t at);

#endif
