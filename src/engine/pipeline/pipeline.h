/* All the immutable tables for encoding, and what they tell of a text without encoding it. */
#ifndef SPF_ENGINE_PIPELINE_PIPELINE_H
#define SPF_ENGINE_PIPELINE_PIPELINE_H

#include "engine/hf/hf.h"
#include "engine/model/rewrites.h"
#include "engine/pipeline/family_steps.h"

typedef struct spf_pipeline {
  const spf_spec *spec;
  spf_model model;
  spf_fast_model fast;
  spf_rewrites unparsed_specials;
  spf_hf_tables hf; /* under spf_spec.runs_hf_steps, in place of all that follows */
  spf_token_matchers tokens;
  spf_rewrites digit_commas;
  uint32_t whole_text_steps; /* those that can change this model's ids */
  spfast_id space_id;        /* of a lone U+2581, or SPFAST_NO_ID */
  bool *is_prefixed;         /* by id, from spf_family_spec.prefixed_ids; NULL if none is */
} spf_pipeline;

/* It points into itself, so it must not move. Free it even after a failure. */
spfast_status spf_pipeline_build(spf_pipeline *pipeline, const spf_spec *spec, spfast_error *error);
/* Also takes one that is all zeros. */
void spf_pipeline_free(spf_pipeline *pipeline);

/* The tokens that a text may spell under the public `flags`. */
static inline const spf_matcher *spf_tokens_for(const spf_pipeline *pipeline, uint32_t flags) {
  return flags & SPFAST_PARSE_SPECIAL ? &pipeline->tokens.when_parsed : &pipeline->tokens.always;
}

/* The last place where a document that starts with `text` may be divided; 0 if there is none. */
size_t spf_pipeline_last_boundary(const spf_pipeline *pipeline, spf_text text, uint32_t flags);

/* The last place where such a document may be cut off, with no change to the results before it but the last;
 * 0 if there is none. Unlike at a boundary, encoding cannot resume there. */
size_t spf_pipeline_last_stop(const spf_pipeline *pipeline, spf_text text, uint32_t flags);

/* See spfast_max_ids. */
size_t spf_pipeline_max_ids(const spf_pipeline *pipeline, size_t text_size);

#endif
