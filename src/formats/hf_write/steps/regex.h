/* Patterns that Oniguruma, fancy-regex and JavaScript all read alike. */
#ifndef SPF_FORMATS_HF_WRITE_STEPS_REGEX_H
#define SPF_FORMATS_HF_WRITE_STEPS_REGEX_H

#include "base/buffer.h"

void spf_regex_literal(spf_buffer *regex, spf_text text);
/* The inside of a character class. Sorts the code points, which may repeat. */
void spf_regex_set(spf_buffer *regex, int32_t *code_points, size_t count);
/* A group that matches the longest of the texts, which may repeat. Sorts them. */
void spf_regex_any_of(spf_buffer *regex, spf_text *texts, size_t count);

#endif
