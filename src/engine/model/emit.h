/* The model's last step: piece numbers become results. A run of unknown characters is fused into one, and the
 * family's numbering is applied. */
#ifndef SPF_ENGINE_MODEL_EMIT_H
#define SPF_ENGINE_MODEL_EMIT_H

#include "engine/model/segment.h"
#include "engine/model/sink.h"
#include "engine/normalize/editor.h"

/* What the rest of a stretch needs to know of its start. */
typedef struct spf_stretch_state {
  float score; /* Unigram's running score */
  bool after_unknown;
  uint32_t flags; /* those that hold for the whole stretch */
} spf_stretch_state;

/* Takes the pieces of one normalized text, in order. */
typedef struct spf_emitter {
  const spf_model *model;
  spf_sink *sink;
  spf_stretch_state *state;
  spf_aligned_text raw;
  const spf_normalized *normalized; /* from `raw`, under spf_flags_for_sink */
  size_t at;                        /* of the next piece there; not kept up for bare ids */
} spf_emitter;

static inline uint32_t spf_flags_for_sink(const spf_sink *sink) {
  return sink->kind == SPF_SPANS ? SPF_KEEP_ORIGINS : 0;
}

/* Takes whole words, as spf_list_pieces gives them. */
spfast_status spf_emit_pieces(spf_emitter *emitter, const int32_t *pieces, size_t count);

/* Takes the pieces that cover the next `text`. */
spfast_status spf_emit_sized(spf_emitter *emitter, spf_text text, const spf_sized_piece *pieces, size_t count,
                             spf_buffer *scratch);

/* Segments the next `text`, from the running score on, and takes its pieces. */
spfast_status spf_emit_segmented(spf_emitter *emitter, spf_text text, spf_scratch *scratch);

/* The plain path: a whole stretch at once, as SentencePiece does it, with no cuts, cache or vectors. The fast
 * path is tested against it. */
spfast_status spf_encode_plainly(const spf_model *model, spf_aligned_text stretch, uint32_t flags,
                                 spf_sink *sink);

/* For a result of the model in a sink with details: its piece's text, or else the unknown text. */
spf_text spf_result_piece(const spf_spec *spec, const spf_sink *sink, size_t index);

#endif
