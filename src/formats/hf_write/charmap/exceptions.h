/* Normalizer steps for the rules that must be spelled out, and the user-defined pieces that the character
 * map must not touch. Each costs a pass or two over the text, so they share steps where they can. */
#ifndef SPF_FORMATS_HF_WRITE_CHARMAP_EXCEPTIONS_H
#define SPF_FORMATS_HF_WRITE_CHARMAP_EXCEPTIONS_H

#include "formats/hf_write/charmap/survey.h"
#include "formats/hf_write/steps/writer.h"

/* The steps before the map, for a text that has its markers. `list` holds spf_exception, and is left sorted
 * and cut down to those that were written. */
void spf_take_out_exceptions(spf_writer *self, spf_buffer *list);
/* The steps after the map, for that same list. */
void spf_put_back_exceptions(spf_writer *self, const spf_buffer *list);

#endif
