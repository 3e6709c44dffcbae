/* A whole text in, ids out: tokens are matched, the stretches between them go to the model, and the
 * template goes round the result. */
#ifndef SPF_ENGINE_PIPELINE_PIPELINE_H
#define SPF_ENGINE_PIPELINE_PIPELINE_H

#include "engine/hf/hf.h"
#include "engine/pipeline/family_steps.h"
#include "engine/pipeline/rewrites.h"

/* Immutable. */
typedef struct spf_pipeline {
  const spf_spec *spec;
  spf_model *model;
  spf_published *published; /* if not NULL, it encodes the body of a text */
  spf_token_matcher tokens;
  spf_rewrites digit_commas, unparsed_specials;
  uint32_t whole_text_steps; /* those that can change this model's ids */
  spfast_id space_id;        /* of a lone U+2581, or SPFAST_NO_ID */
  bool *is_prefixed;         /* by id, from spf_family_spec.prefixed_ids; NULL if none is */
} spf_pipeline;

/* One thread's state. */
typedef struct spf_run {
  const spf_pipeline *pipeline;
  spf_worker *worker;
  spf_published_run *published;
  spf_stepper stepper;
  spf_trace unknowns; /* for SPF_STEP_LOOK_UP_UNKNOWN */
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
/* Appends the same ids, with their spans in `text`. Not for a document in parts. */
spfast_status spf_trace_text(spf_run *run, spf_text text, uint32_t flags, spf_trace *trace);

/* Whether a template's item is left out, after a text whose last id is `last` (SPFAST_NO_ID if it has none).
 */
static inline bool spf_is_second_eos(const spf_spec *spec, spfast_id item, spfast_id last) {
  return spec->family.no_second_eos && item == last && item == spec->roles[SPFAST_ROLE_EOS];
}

/* The last place where a document that starts with `text` may be divided; 0 if there is none. */
size_t spf_pipeline_last_division(const spf_pipeline *pipeline, spf_text text, uint32_t flags);

/* See spfast_max_ids. */
size_t spf_pipeline_max_ids(const spf_pipeline *pipeline, size_t text_size);

#endif
