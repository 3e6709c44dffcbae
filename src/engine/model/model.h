/* The SentencePiece model itself, as immutable tables. Tokens, text steps and templates are the pipeline's
 * business. */
#ifndef SPF_ENGINE_MODEL_MODEL_H
#define SPF_ENGINE_MODEL_MODEL_H

#include "engine/model/piece_table.h"
#include "engine/model/unigram.h"
#include "engine/normalize/normalize.h"

typedef struct spf_model {
  const spf_spec *spec;
  spf_arena arena;
  spf_vocabulary vocabulary;
  spf_normalizer *normalizer, *verbatim; /* may be one and the same */
  spf_unigram unigram;                   /* for Unigram */
  spf_piece_table pieces;                /* for the other algorithms */
} spf_model;

/* From a finished spec that outlives it. The model points into itself, so it must not move. Free it even
 * after a failure. */
spfast_status spf_model_build(spf_model *model, const spf_spec *spec, spfast_error *error);
void spf_model_free(spf_model *model);

static inline const spf_normalizer *spf_normalizer_for(const spf_model *model, uint32_t flags) {
  return flags & SPF_VERBATIM ? model->verbatim : model->normalizer;
}

/* Whether a word model starts a word at `at`, which is inside normalized text. */
static inline bool spf_starts_word(const spf_model *model, spf_text text, size_t at) {
  if (model->normalizer->escapes) return text.data[at] == ' ';
  return spf_text_starts_with(spf_text_slice(text, at, text.size), SPF_LITERAL(SPF_SPACE_MARK));
}

/* One character of normalized text, as pieces and byte fallback spell it. */
static inline spf_text spf_escape_character(const spf_model *model, spf_text character) {
  return character.data[0] == ' ' && model->normalizer->escapes ? SPF_LITERAL(SPF_SPACE_MARK) : character;
}

#endif
