#include "engine/pipeline.h"

spfast_status spf_pipeline_build(spf_pipeline *pipeline, const spf_spec *spec, spfast_error *error) {
  *pipeline = (spf_pipeline){.spec = spec};
  SPF_TRY(spf_model_new(spec, &pipeline->model, error));
  return spf_token_matcher_build(&pipeline->tokens, spec) == SPFAST_OK ? SPFAST_OK : spf_out_of_memory(error);
}

void spf_pipeline_free(spf_pipeline *pipeline) {
  if (!pipeline->spec) return;
  spf_model_free(pipeline->model);
  spf_token_matcher_free(&pipeline->tokens, pipeline->spec);
}

spfast_status spf_run_init(spf_run *run, const spf_pipeline *pipeline, spf_cache *cache) {
  *run = (spf_run){.pipeline = pipeline, .worker = spf_worker_new(pipeline->model, cache)};
  return run->worker ? SPFAST_OK : SPFAST_ERROR_MEMORY;
}

void spf_run_free(spf_run *run) {
  spf_worker_free(run->worker);
}

static const spf_token_set *tokens_for(const spf_pipeline *pipeline, uint32_t flags) {
  return flags & SPFAST_PARSE_SPECIAL ? &pipeline->tokens.when_parsed : &pipeline->tokens.always;
}

static uint32_t stretch_flags(const spf_spec *spec, bool is_first, uint32_t flags) {
  if (is_first && (flags & SPFAST_CONTINUATION)) return SPF_KEEP_LEADING;
  if (spec->prefix_space == SPFAST_PREFIX_EVERY || (spec->prefix_space == SPFAST_PREFIX_FIRST && is_first))
    return SPF_DUMMY_PREFIX;
  return spec->keeps_leading_space ? SPF_KEEP_LEADING : 0;
}

static spfast_status encode_body(spf_run *run, spf_text text, uint32_t flags, spf_ids *ids) {
  const spf_spec *spec = run->pipeline->spec;
  for (size_t at = 0;;) {
    spfast_span found = {text.size, text.size};
    int32_t token = spf_token_find(tokens_for(run->pipeline, flags), text, at, &found);
    uint32_t how = stretch_flags(spec, at == 0, flags);
    if (at == 0 && (flags & SPF_PART_RESUMES)) how = SPF_RESUMES;
    if (token < 0 && (flags & SPF_PART_UNFINISHED)) how |= SPF_UNFINISHED;
    SPF_TRY(spf_encode_stretch(run->worker, spf_text_slice(text, at, found.begin), how, ids));
    if (token < 0) return SPFAST_OK;
    SPF_TRY(spf_ids_push(ids, spf_token_at(spec, (size_t)token)->id));
    at = found.end;
  }
}

spfast_status spf_encode_text(spf_run *run, spf_text text, uint32_t flags, spf_ids *ids) {
  if (!(flags & SPFAST_ADD_SPECIAL)) return encode_body(run, text, flags, ids);
  const spf_template *template = &run->pipeline->spec->family.single;
  bool is_skipped = flags & SPF_PART_RESUMES;
  for (size_t i = 0; i < template->count; i++) {
    if (template->items[i].id == SPF_SLOT_FIRST) {
      SPF_TRY(encode_body(run, text, flags, ids));
      is_skipped = flags & SPF_PART_UNFINISHED;
    } else if (!is_skipped) {
      SPF_TRY(spf_ids_push(ids, template->items[i].id));
    }
  }
  return SPFAST_OK;
}

size_t spf_pipeline_last_division(const spf_pipeline *pipeline, spf_text text, uint32_t flags) {
  const spf_token_set *tokens = tokens_for(pipeline, flags);
  if (!tokens->trie.units) return spf_last_division(pipeline->model, text, 0);
  /* A token that starts in the last bytes may yet prove longer, or to be one at all. */
  size_t settled = text.size - spf_min(text.size, pipeline->tokens.longest), division = 0;
  for (size_t at = 0; at < settled;) {
    spfast_span found = {settled, settled};
    spf_token_find(tokens, text, at, &found);
    spf_text stretch = spf_text_slice(text, at, spf_min(found.begin, settled));
    size_t inside = spf_last_division(pipeline->model, stretch, 0);
    if (inside) division = at + inside;
    at = found.end;
  }
  return division;
}

size_t spf_pipeline_max_ids(const spf_pipeline *pipeline, size_t text_size) {
  /* At worst each normalized byte is a space, which falls back to three byte pieces, and each byte of text
   * is a stretch of its own with a dummy prefix. */
  size_t per_space = pipeline->spec->byte_fallback ? 3 : 1;
  size_t per_byte = (spf_max(pipeline->spec->normalizer.map.expansion, 1) + 1) * per_space;
  size_t fixed = pipeline->spec->family.single.count;
  return text_size > (SIZE_MAX - fixed) / per_byte ? SIZE_MAX : text_size * per_byte + fixed;
}
