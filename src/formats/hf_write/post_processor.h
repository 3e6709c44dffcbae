/* The post-processor, from the spec's templates. */
#ifndef SPF_FORMATS_HF_WRITE_POST_PROCESSOR_H
#define SPF_FORMATS_HF_WRITE_POST_PROCESSOR_H

#include "formats/hf_write/vocabulary/vocabulary.h"

/* Writes its value. A token is named as in `vocab` if it is there, and otherwise as in the spec. */
void spf_write_post_processor(const spf_file_vocab *vocab, spf_json_writer *file);

#endif
