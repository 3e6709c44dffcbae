/* Runs the steps of a tokenizer.json that another converter wrote (spf_spec.runs_hf_steps), as `tokenizers`
 * does: its added tokens, normalizers and pre-tokenizers, then the model. The template is left to the caller.
 */
#ifndef SPF_ENGINE_HF_HF_H
#define SPF_ENGINE_HF_HF_H

#include "engine/fast/stretch.h"
#include "engine/model/rewrites.h"
#include "engine/model/trust.h"

typedef struct spf_hf_matchers {
  spf_matcher raw, normalized; /* values are indexes of tokens */
  spf_matcher spelled; /* pieces that only `tokenizers` takes from their spelling; values are pieces */
  spf_matcher hints; /* if no normalizer is needed, a stretch without one of these has no normalized token */
} spf_hf_matchers;

/* Immutable. */
typedef struct spf_hf_tables {
  const spf_spec *spec;
  spf_hf_matchers matchers[2]; /* without and with SPFAST_PARSE_SPECIAL */
  size_t needed_normalizers; /* those after these are left to the model, unless normalized tokens need them */
  bool joins_words;          /* nothing spans the start of a word, so the model may see many at once */
  bool map_spares_ascii;     /* no rule matches within printable ASCII */
  bool crosses_word_ends;    /* what follows one may change the results before it; see spf_last_word_end */
  size_t word_end_letters;   /* how many a word end needs, for one to outlast the normalizers */
} spf_hf_tables;

/* `tables` starts as zeros. Free it even after a failure. */
spfast_status spf_hf_tables_build(spf_hf_tables *tables, const spf_spec *spec, spfast_error *error);
void spf_hf_tables_free(spf_hf_tables *tables, const spfast_allocator *allocator);

/* The most ids that one byte of text can give. */
size_t spf_hf_ids_per_byte(const spf_spec *spec);

/* What one call works with. */
typedef struct spf_hf_encoder {
  const spf_hf_tables *tables;
  const spf_spec *spec;
  spf_stretch_encoder *stretches;
  spf_edit_scratch *scratch;
  spf_sink *sink;
  spf_trust trust;
  const spf_rewrites *unparsed_specials;
} spf_hf_encoder;

/* Appends the results of one whole text. */
spfast_status spf_hf_encode(spf_hf_encoder *encoder, spf_text text, bool is_continuation);

#endif
