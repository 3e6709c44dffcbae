/* The decoder, which also holds the block. */
#ifndef SPF_FORMATS_HF_WRITE_DECODER_H
#define SPF_FORMATS_HF_WRITE_DECODER_H

#include "formats/hf_write/vocabulary/vocabulary.h"

/* `block` is JSON, or NULL to leave it out. Where it goes depends on whether any step has a regex, these
 * decoders included, so a call with a block must follow one without. */
void spf_write_decoder(spf_writer *self, const spf_file_vocab *vocab, const spf_buffer *block,
                       spf_json_writer *file);

#endif
