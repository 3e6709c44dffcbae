/* A whole text in, ids out: tokens are matched, the stretches between them go to the model, and the
 * template goes round the result. */
#ifndef SPF_ENGINE_PIPELINE_H
#define SPF_ENGINE_PIPELINE_H

#include "engine/stretch.h"
#include "engine/tokens.h"

/* Immutable. */
typedef struct spf_pipeline {
  const spf_spec *spec;
  spf_model *model;
  spf_token_matcher tokens;
} spf_pipeline;

/* One thread's state. */
typedef struct spf_run {
  const spf_pipeline *pipeline;
  spf_worker *worker;
} spf_run;

/* Free it even after a failure. */
spfast_status spf_pipeline_build(spf_pipeline *pipeline, const spf_spec *spec, spfast_error *error);
void spf_pipeline_free(spf_pipeline *pipeline);

spfast_status spf_run_init(spf_run *run, const spf_pipeline *pipeline, spf_cache *cache);
/* Also takes an all-zero run, or one whose spf_run_init failed. */
void spf_run_free(spf_run *run);

/* Beside the public flags, for a document in parts that spf_pipeline_last_division divided. */
enum { SPF_PART_RESUMES = 1 << 16, SPF_PART_UNFINISHED = 1 << 17 };

/* Appends the ids of one text. */
spfast_status spf_encode_text(spf_run *run, spf_text text, uint32_t flags, spf_ids *ids);

/* The last place where a document that starts with `text` may be divided; 0 if there is none. */
size_t spf_pipeline_last_division(const spf_pipeline *pipeline, spf_text text, uint32_t flags);

/* See spfast_max_ids. */
size_t spf_pipeline_max_ids(const spf_pipeline *pipeline, size_t text_size);

#endif
