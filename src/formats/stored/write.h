/* Writes the block. */
#ifndef SPF_FORMATS_STORED_WRITE_H
#define SPF_FORMATS_STORED_WRITE_H

#include "formats/stored/digest.h"
#include "spec/spec.h"

/* What the file's model.vocab says already, so that the block need not repeat it. */
typedef struct spf_written_vocab {
  const spf_text *names; /* by id */
  size_t count;
  const uint8_t *piece_types; /* by piece: SPFAST_TOKEN_NORMAL if a Unigram vocabulary has its score */
} spf_written_vocab;

/* Appends one JSON object, with no white space. */
void spf_write_block(spf_buffer *out, const spf_spec *spec, spf_written_vocab vocab,
                     const spf_digests *digests);

#endif
