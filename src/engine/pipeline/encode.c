#include "engine/pipeline/encode.h"

#include "spec/characters.h"

spf_text_encoder spf_text_encoder_of(const spf_pipeline *pipeline, spf_cache *cache) {
  const spfast_allocator *allocator = &pipeline->spec->allocator;
  return (spf_text_encoder){pipeline, spf_stretch_encoder_of(&pipeline->fast, cache),
                            spf_edit_scratch_empty(allocator), spf_sink_storage_empty(allocator)};
}

void spf_text_encoder_shrink(spf_text_encoder *encoder, size_t kept) {
  spf_stretch_encoder_shrink(&encoder->stretches, kept);
  spf_edit_scratch_shrink(&encoder->edits, kept);
  spf_sink_storage_shrink(&encoder->unknowns, kept);
}

typedef struct job {
  spf_text_encoder *encoder;
  const spf_pipeline *pipeline;
  const spf_spec *spec;
  uint32_t flags;
  spf_sink *sink;
  spf_trust trust;
} job;

/* The last id, if there is one from number `from` on. */
static spfast_id last_id(const spf_sink *sink, size_t from) {
  return sink->count > from ? sink->ids[sink->count - 1] : SPFAST_NO_ID;
}

/* The id of a spelling that comes from plain text, and so is never special. */
static spfast_id look_up(const spf_spec *spec, spf_text text) {
  spfast_id id = spf_find_id(spec, text);
  return id < 0 || spf_id_type(spec, id) == SPFAST_TOKEN_CONTROL ? spf_unknown_id(spec) : id;
}

/* Bare ids do not tell what text was unknown, so a stretch that has some is encoded again, as pieces. */
static spfast_status look_up_unknowns(job *self, const spf_aligned_text *stretch, uint32_t how, size_t from) {
  spf_sink *sink = self->sink;
  spfast_id unknown = spf_unknown_id(self->spec);
  size_t first = from;
  while (first < sink->count && sink->ids[first] != unknown) first++;
  if (first == sink->count) return SPFAST_OK;
  spf_sink pieces = spf_sink_start(&self->encoder->unknowns, SPF_PIECES);
  pieces.enough = spf_sink_has_enough(sink) ? sink->count - from : 0;
  SPF_TRY(spf_encode_stretch(&self->encoder->stretches, stretch, how | SPF_REPEATS, &pieces));
  for (size_t i = first; i < sink->count; i++)
    if (sink->ids[i] == unknown) sink->ids[i] = look_up(self->spec, spf_sink_spelling(&pieces, i - from));
  return SPFAST_OK;
}

static spfast_status run_model(job *self, const spf_aligned_text *stretch, uint32_t how) {
  size_t from = self->sink->count;
  SPF_TRY(spf_encode_stretch(&self->encoder->stretches, stretch, how, self->sink));
  return self->spec->family.steps & SPF_STEP_LOOK_UP_UNKNOWN ? look_up_unknowns(self, stretch, how, from)
                                                             : SPFAST_OK;
}

static uint32_t later_stretch_flags(const spf_spec *spec, spf_text text) {
  if (spec->prefix_space == SPFAST_PREFIX_EVERY) return SPF_DUMMY_PREFIX;
  if (spf_keeps_only_plain_space(&spec->family))
    return text.size && text.data[0] == ' ' ? SPF_KEEP_LEADING : 0;
  return spec->keeps_leading_space ? SPF_KEEP_LEADING : 0;
}

static uint32_t start_flags(const job *self, spf_text text, bool is_first) {
  if (is_first && (self->flags & SPF_PART_RESUMES)) return SPF_RESUMES;
  if (is_first && (self->flags & SPFAST_CONTINUATION)) return SPF_KEEP_LEADING;
  if (is_first && self->spec->prefix_space == SPFAST_PREFIX_FIRST) return SPF_DUMMY_PREFIX;
  return later_stretch_flags(self->spec, text);
}

static uint32_t stretch_flags(const job *self, spf_text text, bool is_first, bool is_last) {
  return start_flags(self, text, is_first) |
         (is_last && (self->flags & SPF_PART_UNFINISHED) ? SPF_UNFINISHED : 0);
}

static spfast_status run_model_between_marks(job *self, const spf_aligned_text *stretch, uint32_t how) {
  for (size_t begin = 0, end = 0; begin < stretch->text.size; begin = end) {
    for (bool is_mark = false; !is_mark && end < stretch->text.size;) {
      int32_t c;
      size_t size = spf_character_at(stretch->text, end, &c);
      is_mark = spf_is_punctuation_mark(c);
      if (!is_mark || end == begin) end += size;
    }
    spf_aligned_text word = spf_aligned_slice(stretch, begin, end);
    SPF_TRY(run_model(self, &word, begin == 0 ? how : later_stretch_flags(self->spec, word.text)));
  }
  return SPFAST_OK;
}

static spfast_status encode_stretch(job *self, spf_aligned_text stretch, bool is_first, bool is_last) {
  uint32_t steps = self->spec->family.steps;
  bool is_trusted = spf_is_trusted(&self->trust, &stretch, 0, stretch.text.size);
  size_t tag_size = steps & SPF_STEP_LANGUAGE_TAG ? spf_language_tag_size(stretch.text) : 0;
  spfast_id tag = tag_size ? look_up(self->spec, spf_text_slice(stretch.text, 0, tag_size)) : SPFAST_NO_ID;
  if (tag >= 0) SPF_TRY(spf_sink_push(self->sink, tag, spf_original_span(&stretch, 0, tag_size)));
  if (steps & SPF_STRETCH_STEPS)
    SPF_TRY(spf_step_stretch(&self->encoder->edits, spf_needs_origins(&self->trust, self->sink), steps,
                             &stretch));
  uint32_t how = stretch_flags(self, stretch.text, is_first, is_last);
  size_t from = self->sink->count;
  SPF_TRY(steps & SPF_STEP_SPLIT_PUNCTUATION ? run_model_between_marks(self, &stretch, how)
                                             : run_model(self, &stretch, how));
  SPF_TRY(spf_rewrite(&self->pipeline->digit_commas, self->spec, NULL, self->sink, from));
  if (is_trusted) return SPFAST_OK;
  return spf_rewrite(&self->pipeline->unparsed_specials, self->spec, &self->trust, self->sink, from);
}

/* transformers puts U+2581 before the text by hand, and takes it away again only before the special tokens
 * that its config names. `from` is the number of the text's first id. */
static spfast_status settle_manual_prefix(job *self, const spf_stretch_and_token *first, size_t from) {
  const spf_pipeline *pipeline = self->pipeline;
  spf_sink *sink = self->sink;
  if (pipeline->space_id < 0) return SPFAST_OK;
  if (!pipeline->is_prefixed || !pipeline->is_prefixed[first->token->id]) {
    if (sink->count == from + 1 && sink->ids[from] == pipeline->space_id) sink->count--;
    return SPFAST_OK;
  }
  bool is_alone = first->stretch.end == 0 && self->spec->prefix_space == SPFAST_PREFIX_FIRST &&
                  !self->spec->normalizer.remove_extra_whitespace;
  return is_alone ? spf_sink_push(sink, pipeline->space_id, (spfast_span){0}) : SPFAST_OK;
}

/* Takes a token such as "▁<PRE>" from a text that starts "<PRE>". */
static spfast_status take_token_after_prefix(job *self, spf_splitter *splitter) {
  size_t size;
  const spf_token *token = spf_token_starting_at(self->spec, &self->pipeline->tokens.after_prefix,
                                                 &self->trust, &splitter->text, 0, &size);
  if (!token) return SPFAST_OK;
  splitter->at = size;
  splitter->search_from = size;
  return spf_sink_push(self->sink, token->id, spf_original_span(&splitter->text, 0, size));
}

static spfast_status encode_around_tokens(job *self, spf_text whole) {
  spf_splitter splitter = {self->spec, spf_tokens_for(self->pipeline, self->flags), &self->trust,
                           .text.text = whole};
  uint32_t steps = self->pipeline->whole_text_steps;
  if (steps)
    SPF_TRY(spf_step_whole_text(&self->encoder->edits, spf_needs_origins(&self->trust, self->sink), steps,
                                &splitter));
  const spf_aligned_text *text = &splitter.text;
  bool has_manual_prefix = (self->spec->family.steps & SPF_STEP_MANUAL_PREFIX) &&
                           !(self->flags & (SPF_PART_RESUMES | SPFAST_CONTINUATION));
  size_t from = self->sink->count;
  if (has_manual_prefix && self->trust.parses_special) SPF_TRY(take_token_after_prefix(self, &splitter));
  while (!splitter.is_done && !spf_sink_has_enough(self->sink)) {
    spf_stretch_and_token next = spf_split_next(&splitter);
    bool is_first = next.stretch.begin == 0;
    SPF_TRY(encode_stretch(self, spf_aligned_slice(text, next.stretch.begin, next.stretch.end), is_first,
                           splitter.is_done));
    if (!next.token) continue;
    if (is_first && has_manual_prefix) SPF_TRY(settle_manual_prefix(self, &next, from));
    SPF_TRY(spf_sink_push(self->sink, next.token->id,
                          spf_original_span(text, next.spelling.begin, next.spelling.end)));
  }
  return SPFAST_OK;
}

static spfast_status encode_body(job *self, spf_text text) {
  const spf_pipeline *pipeline = self->pipeline;
  spf_stretch_encoder *stretches = &self->encoder->stretches;
  if (self->spec->runs_hf_steps) {
    spf_hf_encoder hf = {&pipeline->hf,
                         self->spec,
                         stretches,
                         &self->encoder->edits,
                         self->sink,
                         self->trust,
                         &pipeline->unparsed_specials};
    return spf_hf_encode(&hf, text, self->flags & SPFAST_CONTINUATION);
  }
  if (self->spec->family.steps || !spf_matcher_is_empty(spf_tokens_for(pipeline, self->flags)))
    return encode_around_tokens(self, text);
  return encode_stretch(self, (spf_aligned_text){.text = text}, true, true);
}

static spfast_status encode_in_template(job *self, spf_text text) {
  const spf_template *template = &self->spec->family.single;
  bool is_skipped = self->flags & SPF_PART_RESUMES;
  spfast_id last = SPFAST_NO_ID;
  for (size_t i = 0; i < template->count; i++) {
    spfast_id id = template->items[i].id;
    size_t from = self->sink->count;
    if (id == SPF_SLOT_FIRST) {
      SPF_TRY(encode_body(self, text));
      is_skipped = self->flags & SPF_PART_UNFINISHED;
    } else if (!is_skipped && !spf_is_second_eos(self->spec, id, last)) {
      SPF_TRY(spf_sink_push(self->sink, id, (spfast_span){0}));
    }
    last = id == SPF_SLOT_FIRST ? last_id(self->sink, from) : SPFAST_NO_ID;
  }
  return SPFAST_OK;
}

spfast_status spf_encode_prompt(spf_text_encoder *encoder, spf_text text, uint32_t flags,
                                const spfast_span *untrusted, size_t untrusted_count, spf_sink *sink) {
  spf_trust trust = {flags & SPFAST_PARSE_SPECIAL, untrusted, untrusted_count, text};
  job self = {encoder, encoder->pipeline, encoder->pipeline->spec, flags, sink, trust};
  return flags & SPFAST_ADD_SPECIAL ? encode_in_template(&self, text) : encode_body(&self, text);
}

spfast_status spf_encode_text(spf_text_encoder *encoder, spf_text text, uint32_t flags, spf_sink *sink) {
  return spf_encode_prompt(encoder, text, flags, NULL, 0, sink);
}

static spfast_status encode_until_enough(spf_text_encoder *encoder, spf_text text, uint32_t flags,
                                         spf_sink *sink) {
  const size_t usual_bytes_per_id = 6;
  size_t from = sink->count;
  /* A prefix that ends at a stop has the first results of the whole, and spares even looking at the rest. */
  for (size_t size = (sink->enough - from) * usual_bytes_per_id; size < text.size / 2; size *= 2) {
    size_t stop = spf_pipeline_last_stop(encoder->pipeline, spf_text_slice(text, 0, size), flags);
    if (stop == 0) continue;
    SPF_TRY(spf_encode_text(encoder, spf_text_slice(text, 0, stop), flags | SPF_PART_UNFINISHED, sink));
    if (spf_sink_has_enough(sink)) return SPFAST_OK;
    sink->count = from;
  }
  return spf_encode_text(encoder, text, flags, sink);
}

spfast_status spf_encode_start(spf_text_encoder *encoder, spf_text text, uint32_t flags, size_t needed,
                               spf_sink *sink) {
  if (needed == 0 || needed >= text.size) return spf_encode_text(encoder, text, flags, sink);
  size_t enough = sink->count + needed;
  sink->enough = enough;
  spfast_status status = encode_until_enough(encoder, text, flags, sink);
  sink->enough = 0;
  sink->count = spf_min(sink->count, enough);
  return status;
}
