/* Many texts into one array of ids or one sink, on one thread or several that share a cache. */
#ifndef SPF_ENGINE_PIPELINE_BATCH_H
#define SPF_ENGINE_PIPELINE_BATCH_H

#include "engine/pipeline/encode.h"

typedef struct spf_batch {
  spf_text_encoder *encoder; /* the calling thread's */
  spf_buffer *thread_memory; /* kept from one batch to the next */
  spf_buffer *overflow;
  const spf_text *texts;
  size_t text_count;
  uint32_t flags;
  const spfast_sample_options *sampling; /* as spf_sample_text takes them, or NULL */
  const size_t *needed;                  /* for each text, as spf_encode_start takes it; or NULL */
  spf_sink *sink;                        /* unless NULL, the results are appended here and not put in `ids` */
  spfast_id *ids;
  size_t capacity;
  uint64_t *starts; /* complete even if the ids do not fit */
} spf_batch;

spfast_status spf_batch_encode(const spf_batch *batch);
void spf_batch_memory_shrink(spf_buffer *memory, size_t kept);

#endif
