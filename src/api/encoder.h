/* What an encoder holds. */
#ifndef SPF_API_ENCODER_H
#define SPF_API_ENCODER_H

#include "api/objects.h"
#include "engine/pipeline/batch.h"

#define SPF_ENCODE_FLAGS ((uint32_t)(SPFAST_ADD_SPECIAL | SPFAST_PARSE_SPECIAL | SPFAST_CONTINUATION))

struct spfast_encoder {
  const spfast_tokenizer *tokenizer;
  spf_cache cache;
  spf_text_encoder texts;
  spf_buffer batch_memory;
  spf_buffer prompt, untrusted; /* segments joined, and an spfast_span for each untrusted one */
  spf_sink_storage results[2];  /* the second is for the second text of a pair */
  bool is_inside_document;      /* between calls of spfast_encode_part */
  spf_stretch_state document_state;
};

/* Sets `count`, and copies the sink's ids to the caller's array unless they are there. */
spfast_status spf_hand_over_ids(const spf_sink *sink, spfast_id *ids, size_t capacity, size_t *count,
                                spfast_error *error);

/* Ends every call that encodes, and gives back the memory that `text_size` bytes have blown up. Returns
 * `status`. */
spfast_status spf_end_call(spfast_encoder *encoder, size_t text_size, spfast_status status);

#endif
