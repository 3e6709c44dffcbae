/* The normalizer and the pre-tokenizer become the two lists of spf_hf_steps. */
#include "formats/hf_read/parts.h"
#include "spec/markers.h"

typedef struct reader {
  spf_spec *spec;
  spfast_error *error;
  spf_hf_normalizer *normalizers;
  spf_hf_pre_tokenizer *pre_tokenizers;
  spf_hf_pre_tokenizer *metaspace; /* one of those, or NULL */
  bool has_prefix;                 /* a step that adds the dummy prefix */
  bool has_prepended;              /* a Prepend step */
  bool escapes_spaces;             /* no space is left after the steps so far */
} reader;

static spf_hf_normalizer *add_normalizer(reader *self, spf_normalizer_kind kind) {
  spf_hf_normalizer *normalizer = &self->normalizers[self->spec->hf.normalizer_count++];
  normalizer->kind = kind;
  return normalizer;
}

static spfast_status read_pattern(reader *self, const char *part, const cJSON *step, spf_pattern *pattern) {
  const cJSON *source = spf_step_pattern(step, &pattern->syntax);
  if (!source) return spf_refuse_step(part, step, "with no pattern of a known syntax", self->error);
  SPF_TRY(spf_step_text(self->spec, part, step, source, &pattern->source, self->error));
  spfast_status status = spf_spec_compile_pattern(self->spec, pattern, self->error);
  if (status == SPFAST_ERROR_UNSUPPORTED)
    spf_error_prefix(self->error, spf_json_get(step, "type")->valuestring);
  return status;
}

static spfast_status read_content(reader *self, const cJSON *step, const char *key, spf_text *content) {
  SPF_TRY(spf_step_text(self->spec, "normalizer", step, spf_json_get(step, key), content, self->error));
  if (content->size > SPF_MAX_CONTENT_SIZE)
    return spf_fail(self->error, SPFAST_ERROR_LIMIT,
                    "a normalizer writes %s, which is over the limit of %d bytes", spf_quote(*content).text,
                    SPF_MAX_CONTENT_SIZE);
  if (memchr(content->data, ' ', content->size)) self->escapes_spaces = false;
  return SPFAST_OK;
}

static spfast_status read_map(reader *self, const cJSON *step) {
  spf_text *map = &self->spec->normalizer.map_bytes;
  spf_text bytes;
  SPF_TRY(spf_import_base64(self->spec, spf_json_get(step, "precompiled_charsmap"), &bytes, self->error));
  if (bytes.size == 0) return SPFAST_OK;
  if (map->size > 0) return spf_refuse_step("normalizer", step, "used twice", self->error);
  *map = bytes;
  add_normalizer(self, SPF_NORMALIZER_MAP);
  self->escapes_spaces = false;
  return SPFAST_OK;
}

static void set_prefix(reader *self, bool has_prefix) {
  self->has_prefix = has_prefix;
  self->spec->hf.prefix_space = has_prefix ? SPFAST_PREFIX_EVERY : SPFAST_PREFIX_NEVER;
  self->spec->decoding.spaces_normalized_tokens = has_prefix;
}

/* Some Replace steps at the start of the text have to do with the prefix. */
static void note_work_on_prefix(reader *self, spf_hf_normalizer *replace) {
  spf_text pattern = replace->pattern.source, content = replace->content;
  if (replace->pattern.program->operation == SPF_OP_TEXT_START && content.size % 2 == 0) {
    /* Metaspace adds no prefix before a space, so converters double one. */
    spf_text half = spf_text_slice(content, 0, content.size / 2);
    if (spf_is_space_or_mark(half) && spf_text_ends_with(content, half))
      replace->prefix_space = SPFAST_PREFIX_EVERY;
  }
  /* Our own files may turn a marker into a space. They may also drop a space that only served their map. */
  if (spf_text_equal(pattern, SPF_LITERAL("\\A" SPF_MARKER_START)) && spf_is_space_or_mark(content))
    set_prefix(self, true);
  if (!spf_text_starts_with(pattern, SPF_LITERAL("\\A (?=[")) || content.size > 0) return;
  set_prefix(self, false);
  for (spf_hf_normalizer *step = self->normalizers; step < replace; step++)
    step->prefix_space = SPFAST_PREFIX_DEFAULT;
}

static spfast_status read_replace(reader *self, const cJSON *step) {
  spf_hf_normalizer *replace = add_normalizer(self, SPF_NORMALIZER_REPLACE);
  SPF_TRY(read_content(self, step, "content", &replace->content));
  SPF_TRY(read_pattern(self, "normalizer", step, &replace->pattern));
  if (spf_only_escapes_spaces(replace)) self->escapes_spaces = true;
  note_work_on_prefix(self, replace);
  return SPFAST_OK;
}

static spfast_status read_prepend(reader *self, const cJSON *step) {
  spf_hf_normalizer *prepend = add_normalizer(self, SPF_NORMALIZER_PREPEND);
  SPF_TRY(read_content(self, step, "prepend", &prepend->content));
  self->has_prepended = true;
  if (self->has_prefix || !spf_is_space_or_mark(prepend->content)) return SPFAST_OK;
  prepend->prefix_space = SPFAST_PREFIX_EVERY;
  set_prefix(self, true);
  return SPFAST_OK;
}

static spfast_status read_normalizer(reader *self, const cJSON *step) {
  static const struct {
    const char *type;
    spf_normalizer_kind kind;
    bool makes_spaces; /* of characters such as U+00A0 */
  } plain[] = {{"Lowercase", SPF_NORMALIZER_LOWER_CASE},
               {"StripAccents", SPF_NORMALIZER_STRIP_ACCENTS},
               {"NFC", SPF_NORMALIZER_NFC},
               {"NFD", SPF_NORMALIZER_NFD},
               {"NFKC", SPF_NORMALIZER_NFKC, .makes_spaces = true},
               {"NFKD", SPF_NORMALIZER_NFKD, .makes_spaces = true},
               {"Nmt", SPF_NORMALIZER_NMT, .makes_spaces = true}};
  if (spf_step_is(step, "Precompiled")) return read_map(self, step);
  if (spf_step_is(step, "Replace")) return read_replace(self, step);
  if (spf_step_is(step, "Prepend")) return read_prepend(self, step);
  if (spf_step_is(step, "Strip")) {
    /* What `tokenizers` then takes for the start of the text depends on its alignments. */
    if (self->has_prepended && spf_member_is_true(step, "strip_left"))
      return spf_refuse_step("normalizer", step, "of the left side after Prepend", self->error);
    if (spf_member_is_true(step, "strip_left")) add_normalizer(self, SPF_NORMALIZER_STRIP_LEFT);
    if (spf_member_is_true(step, "strip_right")) add_normalizer(self, SPF_NORMALIZER_STRIP_RIGHT);
    return SPFAST_OK;
  }
  for (size_t i = 0; i < SPF_COUNT(plain); i++) {
    if (!spf_step_is(step, plain[i].type)) continue;
    add_normalizer(self, plain[i].kind);
    if (plain[i].makes_spaces) self->escapes_spaces = false;
    return SPFAST_OK;
  }
  return spf_refuse_step("normalizer", step, "", self->error);
}

static spf_hf_pre_tokenizer *last_split(const reader *self) {
  size_t count = self->spec->hf.pre_tokenizer_count;
  return count ? &self->pre_tokenizers[count - 1] : NULL;
}

static bool removes_white_space(const spf_hf_pre_tokenizer *split) {
  return split && split->kind == SPF_SPLIT_REMOVED && split->pattern.syntax != SPF_SYNTAX_LITERAL &&
         (spf_text_equal(split->pattern.source, SPF_LITERAL("\\s+")) ||
          spf_text_equal(split->pattern.source, SPF_LITERAL("\\s")));
}

/* The files of release 0.1 find the first stretch with a Metaspace that has no spaces left to replace. */
static bool only_marks_first(const reader *self, const cJSON *step) {
  return spf_member_is(step, "replacement", SPF_MARKER_FIRST) && self->escapes_spaces && !last_split(self) &&
         (spf_member_is(step, "prepend_scheme", "first") || spf_member_is(step, "prepend", "first"));
}

static spfast_status read_metaspace(reader *self, const char *part, const cJSON *step, bool starts_words) {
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

static spfast_status read_behavior(const reader *self, const cJSON *step, spf_split_kind *kind) {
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

static spfast_status read_split(reader *self, const cJSON *step, spf_hf_pre_tokenizer *split) {
  SPF_TRY(read_behavior(self, step, &split->kind));
  if (spf_step_is(step, "Split")) return read_pattern(self, "pre_tokenizer", step, &split->pattern);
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

static spfast_status read_pre_tokenizer(reader *self, const cJSON *step) {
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

static spfast_status read_pre_tokenizers(reader *self, const cJSON *root) {
  spf_steps steps;
  const cJSON *piece_step = spf_json_get(root, "piece_normalizer");
  if (piece_step && !spf_step_is(piece_step, "Metaspace"))
    return spf_refuse_step("piece_normalizer", piece_step, "", self->error);
  self->spec->hf.keeps_first = piece_step != NULL;
  if (piece_step) SPF_TRY(read_metaspace(self, "piece_normalizer", piece_step, false));
  SPF_TRY(spf_list_steps(root, "pre_tokenizer", "pretokenizers", &steps, self->error));
  /* A byte-level file is best known by that name, whatever comes before the step. */
  for (size_t i = 0; i < steps.count; i++)
    if (spf_step_is(steps.items[i], "ByteLevel"))
      return spf_refuse_step("pre_tokenizer", steps.items[i], "", self->error);
  for (size_t i = 0; i < steps.count; i++) SPF_TRY(read_pre_tokenizer(self, steps.items[i]));
  return SPFAST_OK;
}

spfast_status spf_import_pipeline(spf_spec *spec, const cJSON *root, spfast_error *error) {
  spf_steps steps;
  SPF_TRY(spf_list_steps(root, "normalizer", "normalizers", &steps, error));
  /* A Strip can become two normalizers. Each list may gain one: an idle Prepend, the piece_normalizer. */
  reader self = {.spec = spec, .error = error};
  self.normalizers = spf_arena_allocate(&spec->arena, steps.count * 2 + 1, sizeof *self.normalizers);
  self.pre_tokenizers = spf_arena_allocate(&spec->arena, SPF_MAX_STEPS + 1, sizeof *self.pre_tokenizers);
  if (!self.normalizers || !self.pre_tokenizers) return spf_out_of_memory(error);
  spec->hf.normalizers = self.normalizers;
  spec->hf.pre_tokenizers = self.pre_tokenizers;
  spec->hf.prefix_space = SPFAST_PREFIX_NEVER;
  for (size_t i = 0; i < steps.count; i++) SPF_TRY(read_normalizer(&self, steps.items[i]));
  SPF_TRY(read_pre_tokenizers(&self, root));
  /* An idle Prepend, which runs only if the caller asks for a prefix that the file lacks. */
  if (!self.has_prefix)
    *add_normalizer(&self, SPF_NORMALIZER_PREPEND) =
        (spf_hf_normalizer){.kind = SPF_NORMALIZER_PREPEND,
                            .content = self.escapes_spaces ? SPF_LITERAL(SPF_SPACE_MARK) : SPF_LITERAL(" "),
                            .prefix_space = SPFAST_PREFIX_NEVER};
  spec->prefix_space = spec->hf.prefix_space;
  spec->normalizer.escape_whitespace = self.escapes_spaces;
  spec->normalizer.add_dummy_prefix = spec->prefix_space != SPFAST_PREFIX_NEVER;
  spec->normalizer.remove_extra_whitespace = self.metaspace && self.metaspace->collapses;
  for (size_t i = 0; i < spec->hf.normalizer_count; i++)
    spec->normalizer.remove_extra_whitespace |=
        spf_text_equal(self.normalizers[i].pattern.lead, SPF_LITERAL("  "));
  return SPFAST_OK;
}
