/* Ids that are replaced by several after the model has chosen them. The replacements are worked out at load.
 */
#ifndef SPF_ENGINE_MODEL_REWRITES_H
#define SPF_ENGINE_MODEL_REWRITES_H

#include "engine/model/emit.h"
#include "engine/model/trust.h"

typedef struct spf_rewrites {
  uint32_t *list_starts; /* for `id_count` ids from `lowest`: one more than a place in `lists`, or 0 */
  uint32_t lowest, id_count;
  spf_buffer lists; /* spfast_id: a count, then that many ids */
  size_t longest;
} spf_rewrites;

typedef enum spf_rewrite_kind {
  SPF_REWRITE_DIGIT_COMMA, /* see SPF_STEP_DIGIT_COMMA */
  /* A special token may be an ordinary piece of the model, which plain text would then give. */
  SPF_REWRITE_SPECIAL
} spf_rewrite_kind;

/* Free it even after a failure. */
spfast_status spf_rewrites_build(spf_rewrites *rewrites, spf_rewrite_kind kind, const spf_model *model);
void spf_rewrites_free(spf_rewrites *rewrites, const spfast_allocator *allocator);

/* Rewrites the results from number `from` on. With `spared` and a sink of spans, trusted pieces stay. */
spfast_status spf_rewrite(const spf_rewrites *rewrites, const spf_spec *spec, const spf_trust *spared,
                          spf_sink *sink, size_t from);

#endif
