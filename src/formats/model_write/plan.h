/* The model that will be written, as plain data, and the steps that work it out from a spec. */
#ifndef SPF_FORMATS_MODEL_WRITE_PLAN_H
#define SPF_FORMATS_MODEL_WRITE_PLAN_H

#include "spec/spec.h"

/* BPE merges into unused pieces too, and splits them again. With this score that comes after every real
 * merge, and so changes nothing. */
#define SPF_LAST_SCORE (-1e30F)

typedef struct spf_planned_piece {
  spf_text text;
  float score;
  spfast_token_type type;
  int32_t source; /* the spec's piece that it stands for, or -1 */
} spf_planned_piece;

typedef struct spf_model_plan {
  const spf_spec *spec;
  spf_buffer *warnings;
  spfast_error *error;
  spf_arena arena;
  spf_planned_piece *pieces; /* one for each id */
  bool adds_dummy_prefix, removes_extra_whitespace;
} spf_model_plan;

/* In this order. */
void spf_plan_normalizer(spf_model_plan *plan);
spfast_status spf_plan_pieces(spf_model_plan *plan);
/* Only for a spec that ranks pairs. */
spfast_status spf_plan_scores(spf_model_plan *plan);
void spf_warn_of_tokens_in_model(const spf_model_plan *plan);

/* The piece keeps its id and its text, but no text gives it. */
static inline void spf_plan_as_unused(const spf_model_plan *plan, spf_planned_piece *piece) {
  piece->type = SPFAST_TOKEN_UNUSED;
  if (plan->spec->algorithm == SPFAST_BPE) piece->score = SPF_LAST_SCORE;
}

static inline void spf_warn_with_example(const spf_model_plan *plan, const char *cause, spf_text example) {
  spf_messages_add(plan->warnings, "%s, as for %s", cause, spf_quote(example).text);
}

#endif
