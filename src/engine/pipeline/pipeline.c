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
  SPF_TRY(spf_rewrites_build(&pipeline->unparsed_specials, SPF_REWRITE_SPECIAL, &pipeline->model));
  if (spec->runs_hf_steps) return SPFAST_OK;
  SPF_TRY(spf_rewrites_build(&pipeline->digit_commas, SPF_REWRITE_DIGIT_COMMA, &pipeline->model));
  SPF_TRY(spf_token_matchers_build(&pipeline->tokens, spec));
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
  SPF_TRY(spf_model_build(&pipeline->model, spec, error));
  SPF_TRY(spf_fast_model_build(&pipeline->fast, &pipeline->model, error));
  if (spec->runs_hf_steps) SPF_TRY(spf_hf_tables_build(&pipeline->hf, spec, error));
  return build_tables(pipeline) == SPFAST_OK ? SPFAST_OK : spf_out_of_memory(error);
}

void spf_pipeline_free(spf_pipeline *pipeline) {
  if (!pipeline->spec) return;
  const spfast_allocator *allocator = &pipeline->spec->allocator;
  spf_hf_tables_free(&pipeline->hf, allocator);
  spf_model_free(&pipeline->model);
  spf_token_matchers_free(&pipeline->tokens, allocator);
  spf_rewrites_free(&pipeline->digit_commas, allocator);
  spf_rewrites_free(&pipeline->unparsed_specials, allocator);
  spf_release(allocator, pipeline->is_prefixed);
}

size_t spf_pipeline_last_boundary(const spf_pipeline *pipeline, spf_text text, uint32_t flags) {
  const spf_spec *spec = pipeline->spec;
  if (spec->runs_hf_steps || pipeline->tokens.has_single_word ||
      (spec->family.steps & ~(uint32_t)SPF_STEP_MANUAL_PREFIX))
    return 0;
  if (pipeline->whole_text_steps) text.size = spf_find_space_mark(text, 0);
  const spf_matcher *tokens = spf_tokens_for(pipeline, flags);
  bool may_open_with_token =
      (flags & SPFAST_PARSE_SPECIAL) && !spf_matcher_is_empty(&pipeline->tokens.after_prefix);
  if (spf_matcher_is_empty(tokens) && !may_open_with_token) return spf_last_boundary(&pipeline->fast, text);
  /* A token that starts in the last bytes may yet prove longer, or to be one at all. */
  size_t settled = text.size - spf_min(text.size, pipeline->tokens.longest);
  size_t boundary = 0;
  spf_trust trust = {.parses_special = flags & SPFAST_PARSE_SPECIAL};
  spf_splitter splitter = {spec, tokens, &trust, .text.text = text};
  while (!splitter.is_done && splitter.at < settled) {
    spfast_span span = spf_split_next(&splitter).stretch;
    spf_text stretch = spf_text_slice(text, span.begin, spf_min(span.end, settled));
    if (pipeline->tokens.sees_spaces) {
      /* A later token may strip white space, whose last character may be cut short here. */
      while (stretch.size > 0 && spf_utf8_is_trail(stretch.data[stretch.size])) stretch.size--;
      stretch.size -= spf_trailing_space_size(stretch);
    }
    size_t inside = spf_last_boundary(&pipeline->fast, stretch);
    if (inside) boundary = span.begin + inside;
  }
  return may_open_with_token && boundary <= SPF_MAX_PIECE_SIZE ? 0 : boundary;
}

/* A language tag runs from the first ">>" of a line to its last "<<". */
static bool may_end_inside_tag(spf_text text) {
  for (size_t end = text.size; end > 0 && text.data[end - 1] != '\n'; end--)
    if (spf_text_ends_with(spf_text_slice(text, 0, end), SPF_LITERAL(">>"))) return true;
  return false;
}

/* Tags aside, a family's steps take one character, two quotes, or a run of spaces or punctuation at a time,
 * and leave a word end as it is. Only NFC may compose the last of its letters with what follows. */
static size_t last_stop_under_family(const spf_pipeline *pipeline, spf_text text) {
  const size_t letters = 2;
  if (pipeline->tokens.spans_word_ends) return 0;
  text.size = spf_last_word_end(&pipeline->fast, text, letters);
  return (pipeline->spec->family.steps & SPF_STEP_LANGUAGE_TAG) && may_end_inside_tag(text) ? 0 : text.size;
}

size_t spf_pipeline_last_stop(const spf_pipeline *pipeline, spf_text text, uint32_t flags) {
  if (pipeline->spec->runs_hf_steps) {
    const spf_hf_tables *hf = &pipeline->hf;
    return hf->crosses_word_ends ? 0 : spf_last_word_end(&pipeline->fast, text, hf->word_end_letters);
  }
  return spf_max(spf_pipeline_last_boundary(pipeline, text, flags), last_stop_under_family(pipeline, text));
}

static size_t ids_per_byte(const spf_pipeline *pipeline) {
  const spf_spec *spec = pipeline->spec;
  if (spec->runs_hf_steps) return spf_hf_ids_per_byte(spec);
  /* At worst each byte of text is a stretch of its own, with a dummy prefix. */
  size_t count = spf_most_pieces(spec, spf_max(spec->normalizer.map.expansion, 1) + 1);
  if (spec->family.steps & (SPF_STEP_STRIP_ACCENTS | SPF_STEP_LOWER_CASE | SPF_STEP_CLEAN_NFC))
    count *= SPF_STEP_GROWTH;
  return count * spf_max(pipeline->digit_commas.longest, 1);
}

size_t spf_pipeline_max_ids(const spf_pipeline *pipeline, size_t text_size) {
  size_t per_byte = spf_max(ids_per_byte(pipeline), 1);
  size_t fixed = pipeline->spec->family.single.count;
  return text_size > (SIZE_MAX - fixed) / per_byte ? SIZE_MAX : text_size * per_byte + fixed;
}
