/* Many texts into one array of ids, on one thread or several that share a cache. */
#ifndef SPF_ENGINE_PIPELINE_BATCH_H
#define SPF_ENGINE_PIPELINE_BATCH_H

#include "base/thread.h"
#include "engine/fast/cache.h"
#include "engine/pipeline/pipeline.h"

/* Starts as zeros. */
typedef struct spf_batch {
  struct spf_batch_lane *lanes[SPF_MAX_THREADS];
} spf_batch;

typedef struct spf_batch_job {
  spf_run *run; /* the calling thread's */
  spf_cache *cache;
  spf_buffer *overflow;
  size_t threads;
  const spf_text *texts;
  size_t text_count;
  uint32_t flags;
  spfast_id *ids;
  size_t capacity;
  uint64_t *starts; /* complete even if the ids do not fit */
} spf_batch_job;

spfast_status spf_batch_encode(spf_batch *batch, const spf_batch_job *job);
void spf_batch_free(spf_batch *batch, const spfast_allocator *allocator);

#endif
