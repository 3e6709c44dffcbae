/* The way into the fast path. It divides a stretch into chunks that fit the processor's cache, and runs them
 * on one thread or several. */
#ifndef SPF_ENGINE_FAST_STRETCH_H
#define SPF_ENGINE_FAST_STRETCH_H

#include "base/thread.h"
#include "engine/fast/sampler.h"

/* For one caller at a time. */
typedef struct spf_stretch_encoder {
  const spf_fast_model *fast;
  spf_cache *cache;  /* the threads of one call share it */
  size_t threads;    /* that one large stretch may use */
  spf_errand errand; /* for the caller's thread, while those begin */
  spf_buffer thread_memory;
  spf_stretch_state state; /* after the last call, for SPF_RESUMES */
  spf_sampler sampler;
} spf_stretch_encoder;

spf_stretch_encoder spf_stretch_encoder_of(const spf_fast_model *fast, spf_cache *cache);
void spf_stretch_encoder_shrink(spf_stretch_encoder *encoder, size_t kept);

/* Beside the flags of normalize.h: this is the last stretch again, and a sampler must choose as it did. */
enum { SPF_REPEATS = 1 << 8 };

/* Appends the results of one stretch, under the flags of normalize.h. */
spfast_status spf_encode_stretch(spf_stretch_encoder *encoder, const spf_aligned_text *stretch,
                                 uint32_t flags, spf_sink *sink);

#endif
