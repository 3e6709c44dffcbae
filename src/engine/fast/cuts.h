/* Cuts: the places in normalized text that no piece can span. The text between two of them is a *word*. */
#ifndef SPF_ENGINE_FAST_CUTS_H
#define SPF_ENGINE_FAST_CUTS_H

#include "engine/model/model.h"

/* What the fast path needs beside the model. Immutable. */
typedef struct spf_fast_model {
  const spf_model *model;
  const spf_kernel *kernel;
  spf_cut_table cuts;
} spf_fast_model;

/* The table lives in the model's arena. */
spfast_status spf_fast_model_build(spf_fast_model *fast, spf_model *model, spfast_error *error);

/* In padded, normalized text. */
static inline bool spf_is_cut_at(const spf_fast_model *fast, spf_text text, size_t at) {
  if (fast->model->spec->algorithm == SPFAST_WORD) return spf_starts_word(fast->model, text, at);
  return spf_may_cut(&fast->cuts, text.data[at - 1], text.data[at]) &&
         !spf_is_joined(&fast->cuts, text.data + at);
}

/* A *boundary* is a cut that can be seen in raw text, whatever follows `text`. There a stretch may be divided
 * with SPF_UNFINISHED and SPF_RESUMES. The character before it is no space. */
bool spf_is_boundary(const spf_fast_model *fast, spf_text text, size_t at);
/* 0 if there is none. */
size_t spf_last_boundary(const spf_fast_model *fast, spf_text text);

/* A *word end* is a boundary at a space that has one of a to z before it, and `letters` of them after it,
 * none a trigger. Few steps that edit text can look across one. 0 if there is none. */
size_t spf_last_word_end(const spf_fast_model *fast, spf_text text, size_t letters);
bool spf_may_span_word_end(spf_text token);

#endif
