/* Describes a tokenizer, for a person or as a JSON object. */
#ifndef SPF_FORMATS_REPORT_H
#define SPF_FORMATS_REPORT_H

#include "spec/spec.h"

/* `conversion_warnings` is a list as by spf_messages_add. A failed allocation marks `out` as failed. */
void spf_write_report(const spf_spec *spec, const spf_buffer *conversion_warnings, bool as_json,
                      spf_buffer *out);

#endif
