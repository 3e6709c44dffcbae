/* A whole text in, results out: tokens are matched, the stretches between them go to the model, and the
 * template goes round it all. */
#ifndef SPF_ENGINE_PIPELINE_ENCODE_H
#define SPF_ENGINE_PIPELINE_ENCODE_H

#include "engine/pipeline/pipeline.h"

/* One thread's memory. */
typedef struct spf_text_encoder {
  const spf_pipeline *pipeline;
  spf_stretch_encoder stretches;
  spf_edit_scratch edits;
  spf_sink_storage unknowns; /* for SPF_STEP_LOOK_UP_UNKNOWN */
} spf_text_encoder;

spf_text_encoder spf_text_encoder_of(const spf_pipeline *pipeline, spf_cache *cache);
void spf_text_encoder_shrink(spf_text_encoder *encoder, size_t kept);

/* Beside the public flags, for a document that spf_pipeline_last_boundary divided. Only SPF_IDS can resume.
 */
enum { SPF_PART_RESUMES = 1 << 16, SPF_PART_UNFINISHED = 1 << 17 };

/* Appends the results of one text. */
spfast_status spf_encode_text(spf_text_encoder *encoder, spf_text text, uint32_t flags, spf_sink *sink);
/* The same, with parts of the text that give no special id; see spf_trust. */
spfast_status spf_encode_prompt(spf_text_encoder *encoder, spf_text text, uint32_t flags,
                                const spfast_span *untrusted, size_t untrusted_count, spf_sink *sink);
/* The same without the template, and with as little work as gives the first `needed` results; 0 means all. */
spfast_status spf_encode_start(spf_text_encoder *encoder, spf_text text, uint32_t flags, size_t needed,
                               spf_sink *sink);

/* Whether a template's item is left out, after a text whose last id is `last` (SPFAST_NO_ID if it has none).
 */
static inline bool spf_is_second_eos(const spf_spec *spec, spfast_id item, spfast_id last) {
  return spec->family.no_second_eos && item == last && item == spec->roles[SPFAST_ROLE_EOS];
}

#endif
