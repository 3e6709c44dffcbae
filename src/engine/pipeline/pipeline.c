/* Building a pipeline, and what can be told of a text without encoding it. pipeline_run.c encodes. */
#include "engine/pipeline/pipeline.h"

#include "spec/characters.h"

/* Most models read U+2581 as a space anyway, and then the text need not be searched for it. */
static uint32_t whole_text_steps(const spf_pipeline *pipeline) {
  const spf_normalizer_spec *normalizer = &pipeline->spec->normalizer;
  uint32_t steps = pipeline->spec->family.steps;
  bool marks_matter = normalizer->map_bytes.size || normalizer->remove_extra_whitespace ||
                      !normalizer->escape_whitespace || pipeline->tokens.sees_spaces ||
                      (steps & SPF_STRETCH_STEPS);
  return steps & (marks_matter ? SPF_WHOLE_TEXT_STEPS : SPF_STEP_LOWER_CASE);
}

static spfast_status build_tables(spf_pipeline *pipeline) {
  const spf_spec *spec = pipeline->spec;
  SPF_TRY(spf_rewrites_build(&pipeline->unparsed_specials, SPF_REWRITE_SPECIAL, spec, pipeline->model));
  if (pipeline->published) return SPFAST_OK;
  SPF_TRY(spf_rewrites_build(&pipeline->digit_commas, SPF_REWRITE_DIGIT_COMMA, spec, pipeline->model));
  SPF_TRY(spf_token_matcher_build(&pipeline->tokens, spec));
  pipeline->whole_text_steps = whole_text_steps(pipeline);
  pipeline->space_id = spf_find_id(spec, SPF_LITERAL(SPF_SPACE_MARK));
  if (spec->family.prefixed_count == 0) return SPFAST_OK;
  pipeline->is_prefixed =
      spf_allocate_zeroed(&spec->allocator, spec->id_count, sizeof *pipeline->is_prefixed);
  if (!pipeline->is_prefixed) return SPFAST_ERROR_MEMORY;
  for (size_t i = 0; i < spec->family.prefixed_count; i++)
    if ((size_t)spec->family.prefixed_ids[i] < spec->id_count)
      pipeline->is_prefixed[spec->family.prefixed_ids[i]] = true;
  return SPFAST_OK;
}

spfast_status spf_pipeline_build(spf_pipeline *pipeline, const spf_spec *spec, spfast_error *error) {
  *pipeline = (spf_pipeline){.spec = spec};
  SPF_TRY(spf_model_new(spec, &pipeline->model, error));
  if (spec->runs_hf_steps) SPF_TRY(spf_published_new(spec, &pipeline->published, error));
  return build_tables(pipeline) == SPFAST_OK ? SPFAST_OK : spf_out_of_memory(error);
}

void spf_pipeline_free(spf_pipeline *pipeline) {
  const spf_spec *spec = pipeline->spec;
  if (!spec) return;
  spf_published_free(pipeline->published);
  spf_model_free(pipeline->model);
  spf_token_matcher_free(&pipeline->tokens, spec);
  spf_rewrites_free(&pipeline->digit_commas, spec);
  spf_rewrites_free(&pipeline->unparsed_specials, spec);
  spf_release(&spec->allocator, pipeline->is_prefixed);
}

spfast_status spf_run_init(spf_run *run, const spf_pipeline *pipeline, spf_cache *cache) {
  spf_buffer empty = {.allocator = &pipeline->spec->allocator};
  *run = (spf_run){
      .pipeline = pipeline, .worker = spf_worker_new(pipeline->model, cache), .unknowns = {empty, empty}};
  spf_stepper_init(&run->stepper, empty.allocator);
  if (!run->worker) return SPFAST_ERROR_MEMORY;
  if (!pipeline->published) return SPFAST_OK;
  run->published = spf_published_run_new(pipeline->published, run->worker);
  return run->published ? SPFAST_OK : SPFAST_ERROR_MEMORY;
}

void spf_run_free(spf_run *run) {
  spf_published_run_free(run->published);
  spf_worker_free(run->worker);
  spf_stepper_free(&run->stepper);
  spf_buffer_free(&run->unknowns.items);
  spf_buffer_free(&run->unknowns.normalized);
}

size_t spf_pipeline_last_division(const spf_pipeline *pipeline, spf_text text, uint32_t flags) {
  const spf_spec *spec = pipeline->spec;
  if (pipeline->published || pipeline->tokens.has_single_word ||
      (spec->family.steps & ~(uint32_t)SPF_STEP_MANUAL_PREFIX))
    return 0;
  if (pipeline->whole_text_steps) text.size = spf_find_space_mark(text, 0);
  const spf_token_set *tokens =
      flags & SPFAST_PARSE_SPECIAL ? &pipeline->tokens.when_parsed : &pipeline->tokens.always;
  bool has_openers = pipeline->tokens.openers.trie.units && (flags & SPFAST_PARSE_SPECIAL);
  if (!tokens->trie.units && !has_openers) return spf_last_division(pipeline->model, text);
  /* A token that starts in the last bytes may yet prove longer, or to be one at all. */
  size_t settled = text.size - spf_min(text.size, pipeline->tokens.longest), division = 0;
  for (spf_splitter splitter = {spec, tokens, .text = text}; !splitter.is_done && splitter.at < settled;) {
    spfast_span span = spf_split_next(&splitter).stretch;
    spf_text stretch = spf_text_slice(text, span.begin, spf_min(span.end, settled));
    if (pipeline->tokens.sees_spaces) {
      /* A later token may strip white space, whose last character may be cut short here. */
      while (stretch.size > 0 && spf_utf8_is_trail(stretch.data[stretch.size])) stretch.size--;
      stretch.size -= spf_trailing_space_size(stretch);
    }
    size_t inside = spf_last_division(pipeline->model, stretch);
    if (inside) division = span.begin + inside;
  }
  return has_openers && division <= SPF_MAX_PIECE_SIZE ? 0 : division;
}

static size_t ids_per_byte(const spf_pipeline *pipeline) {
  const spf_spec *spec = pipeline->spec;
  if (pipeline->published) return spf_published_ids_per_byte(pipeline->published);
  /* At worst each normalized byte is a space, which falls back to three byte pieces, and each byte of text
   * is a stretch of its own with a dummy prefix. */
  size_t count = (spf_max(spec->normalizer.map.expansion, 1) + 1) * (spec->byte_fallback ? 3 : 1);
  if (spec->family.steps & (SPF_STEP_STRIP_ACCENTS | SPF_STEP_LOWER_CASE | SPF_STEP_CLEAN_NFC))
    count *= SPF_STEP_GROWTH;
  return count * spf_max(pipeline->digit_commas.longest, 1);
}

size_t spf_pipeline_max_ids(const spf_pipeline *pipeline, size_t text_size) {
  size_t per_byte = spf_max(ids_per_byte(pipeline), 1), fixed = pipeline->spec->family.single.count;
  return text_size > (SIZE_MAX - fixed) / per_byte ? SIZE_MAX : text_size * per_byte + fixed;
}
