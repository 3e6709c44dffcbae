#ifndef SPF_FORMATS_SNAPSHOT_CHECK_H
#define SPF_FORMATS_SNAPSHOT_CHECK_H

#include "spec/spec.h"

/* Takes a spec whose stored members were just read. Checks what the other readers ensure by how they fill
 * one, and sets the members that they would. */
spfast_status spf_check_snapshot(spf_spec *spec, spfast_error *error);

static inline spfast_status spf_damaged_snapshot(const char *part, spfast_error *error) {
  return spf_fail(error, SPFAST_ERROR_INVALID,
                  "the saved tokenizer is cut or damaged, in its \"%s\"; load it from its source again",
                  part);
}

#endif
