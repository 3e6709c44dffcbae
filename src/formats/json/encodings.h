/* Numbers and bytes as JSON, the same on every platform and in every locale. */
#ifndef SPF_FORMATS_JSON_ENCODINGS_H
#define SPF_FORMATS_JSON_ENCODINGS_H

#include "base/buffer.h"

void spf_append_count(spf_buffer *out, size_t value);
/* After so many significant digits, the rest cannot change what a reader of that type gets. */
enum { SPF_FLOAT_DIGITS = 9, SPF_DOUBLE_DIGITS = 18 };
/* A finite value, its fraction cut after `digit_count` significant digits. */
void spf_append_float(spf_buffer *out, float value, int digit_count);
/* A string, quotes included. */
void spf_append_base64(spf_buffer *out, spf_text bytes);

#endif
