/* The normalizer: the family's steps, the character map, then spaces and the dummy prefix. */
#ifndef SPF_FORMATS_HF_WRITE_NORMALIZER_H
#define SPF_FORMATS_HF_WRITE_NORMALIZER_H

#include "formats/hf_write/vocabulary/guards.h"

void spf_put_normalizers(spf_writer *self, const spf_file_vocab *vocab, spf_guards *guards);

#endif
