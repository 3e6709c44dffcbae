/* Normalizer steps for the rules that must be spelled out, and the user-defined pieces that the character
 * map must not touch. Each costs a pass or two over the text, so they share steps where they can. */
#ifndef SPF_FORMATS_HF_WRITE_CHARMAP_EXCEPTIONS_H
#define SPF_FORMATS_HF_WRITE_CHARMAP_EXCEPTIONS_H

#include "formats/hf_write/charmap/compose.h"
#include "formats/hf_write/steps/writer.h"

/* Before the map, in a text that has its marks. Leaves in the list of spf_exception what the next function
 * needs. */
void spf_take_out_exceptions(spf_writer *self, spf_buffer *list);
/* After the map. */
void spf_put_back_exceptions(spf_writer *self, const spf_buffer *list);

#endif
