/* Saves a spec whole, and restores it. See layout.h. */
#ifndef SPF_FORMATS_SNAPSHOT_SNAPSHOT_H
#define SPF_FORMATS_SNAPSHOT_SNAPSHOT_H

#include "spec/spec.h"

/* Of a finished spec. `out` is empty. */
spfast_status spf_write_snapshot(const spf_spec *spec, spf_buffer *out, spfast_error *error);
/* Fills a fresh spec, and leaves it ready for spf_spec_finish. The bytes may come from a stranger. */
spfast_status spf_read_snapshot(spf_spec *spec, spf_text bytes, spfast_error *error);

#endif
