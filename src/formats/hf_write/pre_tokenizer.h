/* The pre-tokenizer: spaces and the prefix, then the places where the model may not join text. */
#ifndef SPF_FORMATS_HF_WRITE_PRE_TOKENIZER_H
#define SPF_FORMATS_HF_WRITE_PRE_TOKENIZER_H

#include "formats/hf_write/vocabulary/guards.h"

void spf_put_pre_tokenizers(spf_writer *self, const spf_file_vocab *vocab, spf_guards *guards);

#endif
