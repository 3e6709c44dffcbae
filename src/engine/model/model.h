/* What stretch.h keeps opaque. */
#ifndef SPF_ENGINE_MODEL_MODEL_H
#define SPF_ENGINE_MODEL_MODEL_H

#include "engine/fast/cuts.h"
#include "engine/fast/stretch.h"
#include "engine/model/bpe.h"
#include "engine/model/unigram.h"
#include "engine/normalize/normalize.h"

struct spf_model {
  const spf_spec *spec;
  const spf_kernel *kernel;
  spf_arena arena;
  spf_vocabulary vocabulary;
  spf_normalizer *normalizer, *verbatim; /* may be one and the same */
  spf_joins joins;
  spf_unigram unigram;    /* for Unigram */
  spf_piece_table pieces; /* for the other algorithms */
};

/* Memory for segmenting one word. */
typedef struct spf_scratch {
  spf_buffer lattice, segments;
} spf_scratch;

static inline const spf_normalizer *spf_normalizer_for(const spf_model *model, uint32_t flags) {
  return flags & SPF_VERBATIM ? model->verbatim : model->normalizer;
}

/* Segments normalized text, which is padded and not empty, by the model's algorithm. `path` matters only to
 * Unigram. Returns how many segments are in `scratch->segments`; 0 if memory ran out. */
size_t spf_segment_text(const spf_model *model, spf_text text, spf_scratch *scratch, spf_path *path);

/* Whether a word model starts a word at `at`. */
bool spf_starts_word(const spf_model *model, spf_text text, size_t at);

/* The bytes that stand for unknown normalized text, one character of it. */
static inline spf_text spf_fallback_bytes(const spf_model *model, spf_text character) {
  return character.data[0] == ' ' && model->normalizer->escapes ? SPF_LITERAL(SPF_SPACE_MARK) : character;
}

#endif
