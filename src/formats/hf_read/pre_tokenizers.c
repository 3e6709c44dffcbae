/* "piece_normalizer" and "pre_tokenizer" become the second list of spf_hf_steps. */
#include "formats/hf_read/pipeline.h"
#include "spec/markers.h"

static spf_hf_pre_tokenizer *last_split(const spf_pipeline_reader *self) {
  size_t count = self->spec->hf.pre_tokenizer_count;
  return count ? &self->pre_tokenizers[count - 1] : NULL;
}

static bool removes_white_space(const spf_hf_pre_tokenizer *split) {
  return split && split->kind == SPF_SPLIT_REMOVED && split->pattern.syntax != SPF_SYNTAX_LITERAL &&
         (spf_text_equal(split->pattern.source, SPF_LITERAL("\\s+")) ||
          spf_text_equal(split->pattern.source, SPF_LITERAL("\\s")));
}

/* The files of release 0.1 find the first stretch with a Metaspace that has no spaces left to replace. */
static bool only_marks_first(const spf_pipeline_reader *self, const cJSON *step) {
  return spf_member_is(step, "replacement", SPF_MARKER_FIRST) && self->escapes_spaces && !last_split(self) &&
         (spf_member_is(step, "prepend_scheme", "first") || spf_member_is(step, "prepend", "first"));
}

static spfast_status read_metaspace(spf_pipeline_reader *self, const char *part, const cJSON *step,
                                    bool starts_words) {
  spf_hf_steps *hf = &self->spec->hf;
  spf_hf_pre_tokenizer split = {.kind = SPF_SPLIT_METASPACE, .starts_words = starts_words};
  if (self->metaspace) return spf_refuse_step(part, step, "used twice", self->error);
  if (!starts_words && only_marks_first(self, step)) {
    self->metaspace = &self->pre_tokenizers[hf->pre_tokenizer_count++];
    self->metaspace->kind = SPF_SPLIT_MARK_FIRST;
    hf->prefix_space = SPFAST_PREFIX_FIRST;
    self->has_prefix = true;
    return SPFAST_OK;
  }
  split.collapses = spf_member_is(step, "whitespace_match", "any_unicode");
  /* For a model that keeps its spaces as they are, it only adds the prefix. */
  bool keeps_spaces =
      spf_member_is(step, "replacement", " ") && !self->escapes_spaces && !starts_words && !split.collapses;
  SPF_TRY(
      spf_metaspace_mode(part, step, keeps_spaces ? " " : SPF_SPACE_MARK, &split.prefix_space, self->error));
  if (!split.collapses && spf_json_get(step, "whitespace_match") &&
      !spf_member_is(step, "whitespace_match", "only_space"))
    return spf_refuse_step(part, step, "with this whitespace_match", self->error);
  if (self->has_prepended && last_split(self) && split.prefix_space == SPFAST_PREFIX_FIRST)
    return spf_refuse_step(part, step, "with \"first\" after both Prepend and a split", self->error);
  /* After WhitespaceSplit, a prefix on every word is the same as one space between words. */
  if (removes_white_space(last_split(self)) && starts_words && split.prefix_space == SPFAST_PREFIX_EVERY) {
    split.collapses = true;
    hf->pre_tokenizer_count--;
  }
  self->metaspace = &self->pre_tokenizers[hf->pre_tokenizer_count++];
  *self->metaspace = split;
  if (!self->has_prefix) hf->prefix_space = split.prefix_space;
  self->has_prefix = true;
  self->escapes_spaces = !keeps_spaces;
  return SPFAST_OK;
}

static spfast_status read_behavior(const spf_pipeline_reader *self, const cJSON *step, spf_split_kind *kind) {
  static const char *const names[] = {[SPF_SPLIT_REMOVED] = "Removed",
                                      [SPF_SPLIT_ISOLATED] = "Isolated",
                                      [SPF_SPLIT_WITH_PREVIOUS] = "MergedWithPrevious",
                                      [SPF_SPLIT_WITH_NEXT] = "MergedWithNext",
                                      [SPF_SPLIT_CONTIGUOUS] = "Contiguous"};
  if (spf_member_is_true(step, "invert"))
    return spf_refuse_step("pre_tokenizer", step, "with invert", self->error);
  *kind = SPF_SPLIT_ISOLATED;
  if (!spf_json_get(step, "behavior")) return SPFAST_OK;
  for (size_t i = 0; i < SPF_COUNT(names); i++) {
    *kind = (spf_split_kind)i;
    if (spf_member_is(step, "behavior", names[i])) return SPFAST_OK;
  }
  return spf_refuse_step("pre_tokenizer", step, "with this behavior", self->error);
}

static spfast_status read_split(spf_pipeline_reader *self, const cJSON *step, spf_hf_pre_tokenizer *split) {
  SPF_TRY(read_behavior(self, step, &split->kind));
  if (spf_step_is(step, "Split"))
    return spf_import_pattern(self->spec, "pre_tokenizer", step, &split->pattern, self->error);
  split->pattern.syntax = SPF_SYNTAX_ONIGURUMA;
  if (spf_step_is(step, "WhitespaceSplit")) {
    split->pattern.source = SPF_LITERAL("\\s+");
    split->kind = SPF_SPLIT_REMOVED;
  } else if (spf_step_is(step, "Digits")) {
    split->pattern.source = SPF_LITERAL("\\p{N}");
    split->kind = spf_member_is_true(step, "individual_digits") ? SPF_SPLIT_ISOLATED : SPF_SPLIT_CONTIGUOUS;
  } else if (spf_step_is(step, "Punctuation")) {
    split->pattern.source = SPF_LITERAL("[\\p{P}$+<=>^`|~]");
  } else {
    return spf_refuse_step("pre_tokenizer", step, "", self->error);
  }
  return spf_spec_compile_pattern(self->spec, &split->pattern, self->error);
}

static spfast_status read_pre_tokenizer(spf_pipeline_reader *self, const cJSON *step) {
  if (spf_step_is(step, "Metaspace"))
    return read_metaspace(self, "pre_tokenizer", step, !cJSON_IsFalse(spf_json_get(step, "split")));
  spf_hf_pre_tokenizer split = {0};
  SPF_TRY(read_split(self, step, &split));
  /* A split before each U+2581 is Metaspace's own, and one at spaces finds none once they are escaped. */
  if (self->escapes_spaces && last_split(self) && last_split(self)->kind == SPF_SPLIT_METASPACE &&
      split.kind == SPF_SPLIT_WITH_NEXT && spf_pattern_is(&split.pattern, SPF_LITERAL(SPF_SPACE_MARK)))
    last_split(self)->starts_words = true;
  else if (!self->escapes_spaces || !spf_pattern_is(&split.pattern, SPF_LITERAL(" ")))
    self->pre_tokenizers[self->spec->hf.pre_tokenizer_count++] = split;
  return SPFAST_OK;
}

spfast_status spf_import_pre_tokenizers(spf_pipeline_reader *self, const cJSON *root) {
  self->pre_tokenizers =
      spf_arena_allocate(&self->spec->arena, SPF_MAX_STEPS + 1, sizeof *self->pre_tokenizers);
  if (!self->pre_tokenizers) return spf_out_of_memory(self->error);
  self->spec->hf.pre_tokenizers = self->pre_tokenizers;
  const cJSON *piece_step = spf_json_get(root, "piece_normalizer");
  if (piece_step && !spf_step_is(piece_step, "Metaspace"))
    return spf_refuse_step("piece_normalizer", piece_step, "", self->error);
  self->spec->hf.keeps_first = piece_step != NULL;
  if (piece_step) SPF_TRY(read_metaspace(self, "piece_normalizer", piece_step, false));
  spf_steps steps;
  SPF_TRY(spf_list_steps(root, "pre_tokenizer", "pretokenizers", &steps, self->error));
  /* A byte-level file is best known by that name, whatever comes before the step. */
  for (size_t i = 0; i < steps.count; i++)
    if (spf_step_is(steps.items[i], "ByteLevel"))
      return spf_refuse_step("pre_tokenizer", steps.items[i], "", self->error);
  for (size_t i = 0; i < steps.count; i++) SPF_TRY(read_pre_tokenizer(self, steps.items[i]));
  return SPFAST_OK;
}
