/* What stretch.h keeps opaque. */
#ifndef SPF_ENGINE_FAST_WORKER_H
#define SPF_ENGINE_FAST_WORKER_H

#include "base/thread.h"
#include "engine/fast/chunk.h"

/* What one thread needs to encode chunks. */
typedef struct spf_lane {
  spf_scratch scratch;
  spf_chunk chunks[SPF_SLOTS_PER_THREAD];
  char apart[64]; /* keeps the next lane off this one's cache lines */
} spf_lane;

struct spf_worker {
  const spf_model *model;
  spf_cache *cache;
  size_t threads;
  spf_lane *lanes;
  size_t lane_count; /* at least 1 */
  spf_buffer origins;
  spf_carry carry;
};

/* Makes sure that there are `count` lanes. */
spfast_status spf_worker_add_lanes(spf_worker *worker, size_t count);

#endif
