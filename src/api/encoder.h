/* What an encoder holds. */
#ifndef SPF_API_ENCODER_H
#define SPF_API_ENCODER_H

#include "api/objects.h"
#include "engine/fast/worker.h"
#include "engine/pipeline/batch.h"

struct spfast_encoder {
  const spfast_tokenizer *tokenizer;
  spf_cache cache;
  spf_run run;
  spf_batch batch;
  size_t threads;
  bool is_inside_document; /* between calls of spfast_encode_part */
  spf_carry carry;
  spf_buffer overflow; /* ids that the caller has no room for */
  spf_buffer pair[2];  /* the ids of each text of a model input */
  spf_trace trace;
};

#endif
