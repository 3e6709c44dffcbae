/* Only a family or a tokenizer.json brings text steps, so no tokenizer of the core has any. */
#include "core/refusal.h"
#include "engine/hf/hf.h"
#include "engine/pipeline/family_steps.h"
#include "spec/characters.h"

spfast_status spf_spec_finish_hf_steps(spf_spec *spec, spfast_error *error) {
  return spf_refuse("run the steps of a tokenizer.json", error);
}

spfast_status spf_hf_tables_build(spf_hf_tables *tables, const spf_spec *spec, spfast_error *error) {
  return spf_refuse("run the steps of a tokenizer.json", error);
}

void spf_hf_tables_free(spf_hf_tables *tables, const spfast_allocator *allocator) {}

size_t spf_hf_ids_per_byte(const spf_spec *spec) {
  return 0;
}

spfast_status spf_hf_encode(spf_hf_encoder *encoder, spf_text text, bool is_continuation) {
  return SPFAST_ERROR_UNSUPPORTED;
}

spfast_status spf_step_whole_text(spf_edit_scratch *scratch, bool keeps_origins, uint32_t steps,
                                  spf_splitter *splitter) {
  return SPFAST_ERROR_UNSUPPORTED;
}

spfast_status spf_step_stretch(spf_edit_scratch *scratch, bool keeps_origins, uint32_t steps,
                               spf_aligned_text *stretch) {
  return SPFAST_ERROR_UNSUPPORTED;
}

size_t spf_language_tag_size(spf_text text) {
  return 0;
}

bool spf_is_punctuation_mark(int32_t c) {
  return false;
}

bool spf_ends_in_digit_and_comma(spf_text piece) {
  return false;
}
