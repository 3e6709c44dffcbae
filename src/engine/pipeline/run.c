/* One text through the pipeline, to bare ids or to a trace. */
#include "engine/pipeline/pipeline.h"
#include "spec/characters.h"

typedef struct job {
  spf_run *run;
  const spf_pipeline *pipeline;
  const spf_spec *spec;
  uint32_t flags;
  spf_ids *ids; /* or, if NULL: */
  spf_trace *trace;
} job;

static size_t result_count(const job *self) {
  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a job has one of the two. */
  return self->ids ? self->ids->count : SPF_ITEM_COUNT(spf_traced, self->trace->items);
}

/* The last id, if there is one from number `from` on. */
static spfast_id last_id(const job *self, size_t from) {
  size_t count = result_count(self);
  if (count == from) return SPFAST_NO_ID;
  return self->ids ? self->ids->data[count - 1] : SPF_ITEMS(spf_traced, self->trace->items)[count - 1].id;
}

static spfast_status push(job *self, spfast_id id, size_t begin, size_t end) {
  if (self->ids) return spf_ids_push(self->ids, id);
  spf_traced item = {.id = id, .piece = -1, .span = {begin, end}};
  spf_buffer_append(&self->trace->items, &item, sizeof item);
  return self->trace->items.failed ? SPFAST_ERROR_MEMORY : SPFAST_OK;
}

static void drop_last(job *self) {
  if (self->ids)
    self->ids->count--;
  else
    self->trace->items.size -= sizeof(spf_traced);
}

static spfast_status rewrite(job *self, const spf_rewrites *rewrites, size_t from) {
  if (!rewrites->places) return SPFAST_OK;
  return self->ids ? spf_rewrite_ids(rewrites, self->ids, from)
                   : spf_rewrite_trace(rewrites, self->spec, self->trace, from);
}

/* The id of a spelling that comes from plain text, and so is never special. */
static spfast_id look_up(const spf_spec *spec, spf_text text) {
  spfast_id id = spf_find_id(spec, text);
  return id < 0 || spf_id_type(spec, id) == SPFAST_TOKEN_CONTROL ? spf_piece_id(spec, spec->unknown_piece)
                                                                 : id;
}

static spfast_status trace_model(job *self, const spf_mapped *stretch, uint32_t how, spf_trace *trace) {
  size_t from = SPF_ITEM_COUNT(spf_traced, trace->items);
  SPF_TRY(spf_trace_stretch(self->run->worker, stretch->text, how, trace));
  for (size_t i = from; i < SPF_ITEM_COUNT(spf_traced, trace->items); i++) {
    spf_traced *item = SPF_ITEMS(spf_traced, trace->items) + i;
    item->span = (spfast_span){spf_origin(stretch, item->span.begin), spf_origin(stretch, item->span.end)};
    if (item->piece == self->spec->unknown_piece && (self->spec->family.steps & SPF_STEP_LOOK_UP_UNKNOWN))
      item->id = look_up(self->spec, spf_text_slice(spf_buffer_text(&trace->normalized),
                                                    item->normalized.begin, item->normalized.end));
  }
  return SPFAST_OK;
}

/* Only a trace tells what text was unknown, so a stretch that has some is encoded again. */
static spfast_status look_up_unknowns(job *self, const spf_mapped *stretch, uint32_t how, size_t from) {
  spfast_id unknown = spf_piece_id(self->spec, self->spec->unknown_piece);
  size_t at = from;
  while (at < self->ids->count && self->ids->data[at] != unknown) at++;
  if (at == self->ids->count) return SPFAST_OK;
  spf_trace *trace = &self->run->unknowns;
  spf_buffer_clear(&trace->items);
  spf_buffer_clear(&trace->normalized);
  SPF_TRY(trace_model(self, stretch, how, trace));
  self->ids->count = from;
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_traced, trace->items); i++)
    SPF_TRY(spf_ids_push(self->ids, SPF_ITEMS(spf_traced, trace->items)[i].id));
  return SPFAST_OK;
}

static spfast_status run_model(job *self, const spf_mapped *stretch, uint32_t how) {
  if (!self->ids) return trace_model(self, stretch, how, self->trace);
  size_t from = self->ids->count;
  SPF_TRY(spf_encode_stretch(self->run->worker, stretch->text, how, self->ids));
  return self->spec->family.steps & SPF_STEP_LOOK_UP_UNKNOWN ? look_up_unknowns(self, stretch, how, from)
                                                             : SPFAST_OK;
}

static uint32_t later_stretch_flags(const spf_spec *spec, spf_text text) {
  if (spec->prefix_space == SPFAST_PREFIX_EVERY) return SPF_DUMMY_PREFIX;
  if (spf_keeps_only_plain_space(&spec->family))
    return text.size && text.data[0] == ' ' ? SPF_KEEP_LEADING : 0;
  return spec->keeps_leading_space ? SPF_KEEP_LEADING : 0;
}

static uint32_t stretch_flags(const job *self, spf_text text, bool is_first) {
  if (is_first && (self->flags & SPF_PART_RESUMES)) return SPF_RESUMES;
  if (is_first && (self->flags & SPFAST_CONTINUATION)) return SPF_KEEP_LEADING;
  if (is_first && self->spec->prefix_space == SPFAST_PREFIX_FIRST) return SPF_DUMMY_PREFIX;
  return later_stretch_flags(self->spec, text);
}

static spfast_status run_model_between_marks(job *self, const spf_mapped *stretch, uint32_t how) {
  for (size_t begin = 0, end = 0; begin < stretch->text.size; begin = end) {
    for (bool is_mark = false; !is_mark && end < stretch->text.size;) {
      int32_t c;
      size_t size = spf_character_at(stretch->text, end, &c);
      is_mark = spf_is_punctuation_mark(c);
      if (!is_mark || end == begin) end += size;
    }
    spf_mapped word = spf_mapped_slice(stretch, begin, end);
    SPF_TRY(run_model(self, &word, begin == 0 ? how : later_stretch_flags(self->spec, word.text)));
  }
  return SPFAST_OK;
}

static spfast_status encode_stretch(job *self, spf_mapped stretch, bool is_first, bool is_last) {
  uint32_t steps = self->spec->family.steps;
  size_t tag_size = steps & SPF_STEP_LANGUAGE_TAG ? spf_language_tag_size(stretch.text) : 0;
  if (tag_size)
    SPF_TRY(push(self, look_up(self->spec, spf_text_slice(stretch.text, 0, tag_size)),
                 spf_origin(&stretch, 0), spf_origin(&stretch, tag_size)));
  if (steps & SPF_STRETCH_STEPS) SPF_TRY(spf_step_stretch(&self->run->stepper, steps, &stretch));
  uint32_t how = stretch_flags(self, stretch.text, is_first);
  if (is_last && (self->flags & SPF_PART_UNFINISHED)) how |= SPF_UNFINISHED;
  size_t from = result_count(self);
  SPF_TRY(steps & SPF_STEP_SPLIT_PUNCTUATION ? run_model_between_marks(self, &stretch, how)
                                             : run_model(self, &stretch, how));
  return rewrite(self, &self->pipeline->digit_commas, from);
}

/* transformers puts U+2581 before the text by hand, and takes it away again only before the special tokens
 * that its config names. `from` is the number of the text's first id. */
static spfast_status settle_manual_prefix(job *self, const spf_segment *first, size_t from) {
  const spf_pipeline *pipeline = self->pipeline;
  if (pipeline->space_id < 0) return SPFAST_OK;
  if (!pipeline->is_prefixed || !pipeline->is_prefixed[first->token->id]) {
    if (result_count(self) == from + 1 && last_id(self, from) == pipeline->space_id) drop_last(self);
    return SPFAST_OK;
  }
  bool is_alone = first->stretch.end == 0 && self->spec->prefix_space == SPFAST_PREFIX_FIRST &&
                  !self->spec->normalizer.remove_extra_whitespace;
  return is_alone ? push(self, pipeline->space_id, 0, 0) : SPFAST_OK;
}

/* Takes a token such as "▁<PRE>" from a text that starts "<PRE>". */
static spfast_status take_opener(job *self, const spf_mapped *text, spf_splitter *splitter) {
  int32_t index = -1;
  size_t size = spf_trie_longest(&self->pipeline->tokens.openers.trie, text->text, SIZE_MAX, &index);
  if (size == 0) return SPFAST_OK;
  splitter->at = splitter->search_from = size;
  return push(self, spf_token_at(self->spec, (size_t)index)->id, spf_origin(text, 0), spf_origin(text, size));
}

static spfast_status encode_segments(job *self, spf_text original) {
  const spf_pipeline *pipeline = self->pipeline;
  bool parses = self->flags & SPFAST_PARSE_SPECIAL;
  bool has_manual_prefix = (self->spec->family.steps & SPF_STEP_MANUAL_PREFIX) &&
                           !(self->flags & (SPF_PART_RESUMES | SPFAST_CONTINUATION));
  const spf_token_set *tokens = parses ? &pipeline->tokens.when_parsed : &pipeline->tokens.always;
  spf_mapped text = {.text = original};
  self->run->stepper.keeps_origins = !self->ids;
  if (pipeline->whole_text_steps)
    SPF_TRY(spf_step_whole_text(&self->run->stepper, pipeline->whole_text_steps, self->spec, tokens, &text));
  size_t from = result_count(self);
  spf_splitter splitter = {self->spec, tokens, .text = text.text};
  if (has_manual_prefix && parses) SPF_TRY(take_opener(self, &text, &splitter));
  while (!splitter.is_done) {
    spf_segment segment = spf_split_next(&splitter);
    bool is_first = segment.stretch.begin == 0;
    SPF_TRY(encode_stretch(self, spf_mapped_slice(&text, segment.stretch.begin, segment.stretch.end),
                           is_first, splitter.is_done));
    if (!segment.token) continue;
    if (is_first && has_manual_prefix) SPF_TRY(settle_manual_prefix(self, &segment, from));
    SPF_TRY(push(self, segment.token->id, spf_origin(&text, segment.spelling.begin),
                 spf_origin(&text, segment.spelling.end)));
  }
  return SPFAST_OK;
}

static spfast_status encode_body(job *self, spf_text text) {
  const spf_pipeline *pipeline = self->pipeline;
  bool parses = self->flags & SPFAST_PARSE_SPECIAL;
  size_t from = result_count(self);
  if (pipeline->published) {
    SPF_TRY(self->ids ? spf_published_encode(self->run->published, text, self->flags, self->ids)
                      : spf_published_trace(self->run->published, text, self->flags, self->trace));
  } else if (self->ids && !parses && !self->spec->family.steps && !pipeline->tokens.always.trie.units) {
    /* The common case: the whole text is one stretch. */
    uint32_t how = stretch_flags(self, text, true) | (self->flags & SPF_PART_UNFINISHED ? SPF_UNFINISHED : 0);
    SPF_TRY(spf_encode_stretch(self->run->worker, text, how, self->ids));
  } else {
    SPF_TRY(encode_segments(self, text));
  }
  return parses ? SPFAST_OK : rewrite(self, &pipeline->unparsed_specials, from);
}

static spfast_status encode_in_template(job *self, spf_text text) {
  if (!(self->flags & SPFAST_ADD_SPECIAL)) return encode_body(self, text);
  const spf_template *template = &self->spec->family.single;
  bool is_skipped = self->flags & SPF_PART_RESUMES;
  spfast_id last = SPFAST_NO_ID;
  for (size_t i = 0; i < template->count; i++) {
    spfast_id id = template->items[i].id;
    size_t from = result_count(self);
    if (id == SPF_SLOT_FIRST) {
      SPF_TRY(encode_body(self, text));
      is_skipped = self->flags & SPF_PART_UNFINISHED;
    } else if (!is_skipped && !spf_is_second_eos(self->spec, id, last)) {
      SPF_TRY(push(self, id, 0, 0));
    }
    last = id == SPF_SLOT_FIRST ? last_id(self, from) : SPFAST_NO_ID;
  }
  return SPFAST_OK;
}

spfast_status spf_encode_text(spf_run *run, spf_text text, uint32_t flags, spf_ids *ids) {
  job self = {run, run->pipeline, run->pipeline->spec, flags, ids, NULL};
  return encode_in_template(&self, text);
}

spfast_status spf_trace_text(spf_run *run, spf_text text, uint32_t flags, spf_trace *trace) {
  job self = {run, run->pipeline, run->pipeline->spec, flags, NULL, trace};
  return encode_in_template(&self, text);
}
