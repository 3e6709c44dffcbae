/* Normalization without encoding. */
#include "api/objects.h"

typedef struct normalization {
  spf_aligned_text input; /* after the family's steps */
  spf_edit_scratch edits;
  spf_normalized result;
} normalization;

static spfast_status run_steps(normalization *self, const spf_pipeline *pipeline, bool keeps_origins) {
  const spf_spec *spec = pipeline->spec;
  if (pipeline->whole_text_steps) {
    spf_splitter splitter = {spec, spf_tokens_for(pipeline, 0), &(spf_trust){0}, .text = self->input};
    SPF_TRY(spf_step_whole_text(&self->edits, keeps_origins, pipeline->whole_text_steps, &splitter));
    self->input = splitter.text;
  }
  if (spec->family.steps & SPF_STRETCH_STEPS)
    SPF_TRY(spf_step_stretch(&self->edits, keeps_origins, spec->family.steps, &self->input));
  uint32_t flags = keeps_origins ? SPF_KEEP_ORIGINS : 0;
  if (spec->prefix_space != SPFAST_PREFIX_NEVER) flags |= SPF_DUMMY_PREFIX;
  return spf_normalize(pipeline->model.normalizer, pipeline->fast.kernel, self->input.text, flags,
                       &self->result);
}

static size_t origin_at(const normalization *self, size_t at) {
  return spf_origin(&self->input, SPF_ITEMS(const uint32_t, self->result.origins)[at]);
}

/* Writes the result with its spaces as the pieces spell them. */
static void write_result(const normalization *self, const spf_model *model, spf_text_output *out,
                         size_t *origins) {
  spf_text text = self->result.text;
  for (size_t at = 0; at < text.size; at += spf_utf8_size(text.data[at])) {
    size_t begin = out->size;
    spf_output_text(out,
                    spf_escape_character(model, (spf_text){text.data + at, spf_utf8_size(text.data[at])}));
    if (!origins || out->size > out->capacity) continue;
    for (size_t i = begin; i < out->size; i++) origins[i] = origin_at(self, at);
  }
  if (origins && out->size <= out->capacity) origins[out->size] = origin_at(self, text.size);
}

spfast_status spfast_normalize(const spfast_tokenizer *tokenizer, const char *text, size_t size,
                               char *normalized, size_t *origins, size_t capacity, size_t *normalized_size,
                               spfast_error *error) {
  SPF_REQUIRE(tokenizer != NULL && normalized_size != NULL && (normalized != NULL || capacity == 0));
  *normalized_size = 0;
  if (tokenizer->spec.runs_hf_steps)
    return spf_fail(error, SPFAST_ERROR_UNSUPPORTED,
                    "another converter's tokenizer.json has no single normalized text; load the "
                    "SentencePiece model instead");
  const spfast_allocator *allocator = &tokenizer->spec.allocator;
  normalization self = {
      {.text = {text, size}}, spf_edit_scratch_empty(allocator), spf_normalized_empty(allocator)};
  SPF_TRY(spf_check_text(&self.input.text, error));
  spf_text_output out = {normalized, 0, capacity};
  spfast_status status = run_steps(&self, &tokenizer->pipeline, origins != NULL);
  if (status == SPFAST_OK) write_result(&self, &tokenizer->pipeline.model, &out, origins);
  spf_edit_scratch_shrink(&self.edits, 0);
  spf_normalized_shrink(&self.result, 0);
  SPF_TRY(spf_explain(status, error));
  *normalized_size = out.size;
  return spf_check_room(out.size, capacity, error);
}
