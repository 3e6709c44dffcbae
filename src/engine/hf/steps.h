/* What the steps share. A text goes through added_tokens.c, normalizers.c, added_tokens.c again for the
 * normalized tokens, pre_tokenizers.c and words.c, which calls the model.
 *
 * The model reads a space as U+2581 and can add a prefix itself, so steps that do only that are left to it
 * wherever no later step would notice. */
#ifndef SPF_ENGINE_HF_STEPS_H
#define SPF_ENGINE_HF_STEPS_H

#include "engine/hf/hf.h"
#include "engine/hf/search.h"
#include "engine/hf/spaces.h"

typedef enum spf_position {
  SPF_AT_LATER,
  SPF_AT_START,       /* at the very start of the input */
  SPF_AT_CONTINUATION /* likewise, but the input follows earlier text */
} spf_position;

/* A part of the input on its way to the model. */
typedef struct spf_hf_text {
  spf_aligned_text aligned;
  spf_position position;
  bool owes_prefix; /* the model is to add it */
} spf_hf_text;

static inline spf_hf_text spf_hf_slice(const spf_hf_text *whole, size_t begin, size_t end) {
  return (spf_hf_text){spf_aligned_slice(&whole->aligned, begin, end), begin ? SPF_AT_LATER : whole->position,
                       whole->owes_prefix && begin == 0};
}

/* Whether a step of the given mode puts a prefix on the part. The caller's choice overrides the file's. */
static inline bool spf_gets_prefix(const spf_spec *spec, spfast_prefix_space mode, const spf_hf_text *part) {
  if (spec->prefix_space != spec->hf.prefix_space) mode = spec->prefix_space;
  return part->position != SPF_AT_CONTINUATION &&
         (mode == SPFAST_PREFIX_EVERY || (mode == SPFAST_PREFIX_FIRST && part->position == SPF_AT_START));
}

static inline const spf_hf_matchers *spf_matchers_of(const spf_hf_encoder *encoder) {
  return &encoder->tables->matchers[encoder->trust.parses_special];
}

void spf_plan_normalizers(spf_hf_tables *tables);
/* Runs the first `count`, and notes the prefix of the others. The result lasts until the next call. */
spfast_status spf_run_normalizers(spf_hf_encoder *encoder, size_t count, spf_hf_text *part);

void spf_plan_pre_tokenizers(spf_hf_tables *tables);
/* Runs those from `first` on, and gives each word to the model. */
spfast_status spf_run_pre_tokenizers(spf_hf_encoder *encoder, size_t first, spf_hf_text part);

/* Sets what the steps imply for word ends. The tokens are left to the caller. */
void spf_plan_word_ends(spf_hf_tables *tables);

/* Under lacks_unknown: whether the model has a piece for the character, which is valid UTF-8. */
bool spf_has_character(const spf_spec *spec, spf_text character);
spfast_status spf_encode_word(spf_hf_encoder *encoder, spf_hf_text word);

#endif
