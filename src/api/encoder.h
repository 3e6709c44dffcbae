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
  uint64_t last_seed; /* that we made up for a sample without one */
  bool repeats_seed;  /* because that sample did not fit */
};

/* Ends every call that encodes, and gives back the memory that `text_size` bytes have blown up. Returns
 * `status`. */
spfast_status spf_end_call(spfast_encoder *encoder, size_t text_size, spfast_status status);

/* The caller's. `pieces` and `spans` may be NULL. */
typedef struct spf_result_arrays {
  spfast_id *ids;
  spfast_text *pieces;
  spfast_span *spans;
  size_t capacity;
  size_t *count;
} spf_result_arrays;

static inline spf_sink spf_sink_for(spfast_encoder *encoder, spf_result_arrays out) {
  if (!out.spans && !out.pieces) return spf_sink_into(out.ids, out.capacity, &encoder->results[0].ids);
  return spf_sink_start(&encoder->results[0], out.spans ? SPF_SPANS : SPF_PIECES);
}

/* In place of spf_end_call: first fills the arrays from the sink, unless `status` is a failure. */
spfast_status spf_hand_over(spfast_encoder *encoder, const spf_sink *sink, spf_result_arrays out,
                            size_t text_size, spfast_status status, spfast_error *error);

/* All of a batch call after its checks for NULL. It gives `batch` the encoder's memory. */
spfast_status spf_run_batch(spfast_encoder *encoder, spf_batch *batch, spfast_error *error);

#endif
