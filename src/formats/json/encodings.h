/* How the writer spells strings and numbers: the same on every platform and in every locale. */
#ifndef SPF_FORMATS_JSON_ENCODINGS_H
#define SPF_FORMATS_JSON_ENCODINGS_H

#include "base/buffer.h"

/* With `has_short_escapes`, a line feed is \n rather than \u000a, and so on. */
void spf_append_quoted(spf_buffer *out, spf_text text, bool has_short_escapes);
/* With its quotes. */
void spf_append_base64(spf_buffer *out, spf_text bytes);
void spf_append_integer(spf_buffer *out, int64_t value);
/* Both take finite values. The first cuts the fraction after `digit_count` significant digits. */
void spf_append_float(spf_buffer *out, float value, int digit_count);
void spf_append_double(spf_buffer *out, double value);

#endif
