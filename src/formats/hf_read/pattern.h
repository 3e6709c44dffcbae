#ifndef SPF_FORMATS_HF_READ_PATTERN_H
#define SPF_FORMATS_HF_READ_PATTERN_H

#include "formats/hf_read/steps.h"

/* From a step's {"String": ...} or {"Regex": ...}. */
spfast_status spf_import_pattern(spf_spec *spec, const char *part, const cJSON *step, spf_pattern *pattern,
                                 spfast_error *error);
/* A pattern of one atom. */
spfast_status spf_import_atom(spf_spec *spec, spf_atom atom, spf_pattern *pattern, spfast_error *error);

#endif
