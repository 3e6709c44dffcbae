/* The normalizer and the pre-tokenizer become the two lists of spf_hf_steps. */
#include "formats/hf_read/parts.h"
#include "formats/hf_read/pattern.h"

typedef struct reader {
  spf_spec *spec;
  spfast_error *error;
  spf_hf_normalizer *normalizers;
  spf_hf_pre_tokenizer *pre_tokenizers;
  spf_hf_pre_tokenizer *metaspace; /* one of those, or NULL */
  bool has_prefix;                 /* a step that adds the dummy prefix */
  bool escapes_spaces;             /* no space is left after the steps so far */
} reader;

static spf_hf_normalizer *add_normalizer(reader *self, spf_normalizer_kind kind) {
  spf_hf_normalizer *normalizer = &self->normalizers[self->spec->hf.normalizer_count++];
  normalizer->kind = kind;
  return normalizer;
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

static spfast_status read_replace(reader *self, const cJSON *step) {
  spf_hf_normalizer *replace = add_normalizer(self, SPF_NORMALIZER_REPLACE);
  SPF_TRY(spf_step_text(self->spec, "normalizer", step, spf_json_get(step, "content"), &replace->content,
                        self->error));
  SPF_TRY(spf_import_pattern(self->spec, "normalizer", step, &replace->pattern, self->error));
  if (memchr(replace->content.data, ' ', replace->content.size)) self->escapes_spaces = false;
  if (spf_only_escapes_spaces(replace)) self->escapes_spaces = true;
  return SPFAST_OK;
}

static spfast_status read_prepend(reader *self, const cJSON *step) {
  spf_hf_normalizer *prepend = add_normalizer(self, SPF_NORMALIZER_PREPEND);
  SPF_TRY(spf_step_text(self->spec, "normalizer", step, spf_json_get(step, "prepend"), &prepend->content,
                        self->error));
  if (self->has_prefix || !spf_is_space_or_mark(prepend->content))
    return spf_refuse_step("normalizer", step, "of anything but one space", self->error);
  if (prepend->content.data[0] == ' ') self->escapes_spaces = false;
  self->has_prefix = true;
  prepend->prefix_space = SPFAST_PREFIX_EVERY;
  self->spec->hf.prefix_space = SPFAST_PREFIX_EVERY;
  self->spec->decoding.spaces_normalized_tokens = true;
  return SPFAST_OK;
}

static spfast_status read_normalizer(reader *self, const cJSON *step) {
  static const struct {
    const char *type;
    spf_normalizer_kind kind;
  } plain[] = {{"Lowercase", SPF_NORMALIZER_LOWER_CASE},
               {"StripAccents", SPF_NORMALIZER_STRIP_ACCENTS},
               {"NFC", SPF_NORMALIZER_NFC},
               {"NFD", SPF_NORMALIZER_NFD},
               {"NFKC", SPF_NORMALIZER_NFKC},
               {"NFKD", SPF_NORMALIZER_NFKD}};
  if (spf_step_is(step, "Precompiled")) return read_map(self, step);
  if (spf_step_is(step, "Replace")) return read_replace(self, step);
  if (spf_step_is(step, "Prepend")) return read_prepend(self, step);
  if (spf_step_is(step, "Strip")) {
    /* What `tokenizers` then takes for the start of the text depends on its alignments. */
    if (self->has_prefix && spf_member_is_true(step, "strip_left"))
      return spf_refuse_step("normalizer", step, "of the left side after Prepend", self->error);
    if (spf_member_is_true(step, "strip_left")) add_normalizer(self, SPF_NORMALIZER_STRIP_LEFT);
    if (spf_member_is_true(step, "strip_right")) add_normalizer(self, SPF_NORMALIZER_STRIP_RIGHT);
    return SPFAST_OK;
  }
  for (size_t i = 0; i < SPF_COUNT(plain); i++) {
    if (!spf_step_is(step, plain[i].type)) continue;
    add_normalizer(self, plain[i].kind);
    /* These turn characters such as U+00A0 into spaces. */
    if (plain[i].kind == SPF_NORMALIZER_NFKC || plain[i].kind == SPF_NORMALIZER_NFKD)
      self->escapes_spaces = false;
    return SPFAST_OK;
  }
  return spf_refuse_step("normalizer", step, "", self->error);
}

static spf_hf_pre_tokenizer *last_split(const reader *self) {
  size_t count = self->spec->hf.pre_tokenizer_count;
  return count ? &self->pre_tokenizers[count - 1] : NULL;
}

static bool removes_white_space(const spf_hf_pre_tokenizer *split) {
  if (!split || split->kind != SPF_SPLIT_REMOVED || split->pattern.count != 2) return false;
  return split->pattern.atoms->kind == SPF_ATOM_SPACE && split->pattern.atoms->least == 1;
}

static spfast_status read_metaspace(reader *self, const char *part, const cJSON *step, bool starts_words) {
  spf_hf_steps *hf = &self->spec->hf;
  spf_hf_pre_tokenizer split = {.kind = SPF_SPLIT_METASPACE, .starts_words = starts_words};
  if (self->metaspace) return spf_refuse_step(part, step, "used twice", self->error);
  SPF_TRY(spf_metaspace_mode(part, step, &split.prefix_space, self->error));
  split.collapses = spf_member_is(step, "whitespace_match", "any_unicode");
  if (!split.collapses && spf_json_get(step, "whitespace_match") &&
      !spf_member_is(step, "whitespace_match", "only_space"))
    return spf_refuse_step(part, step, "with this whitespace_match", self->error);
  if (self->has_prefix && last_split(self) && split.prefix_space == SPFAST_PREFIX_FIRST)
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
  self->escapes_spaces = true;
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
  spf_atom atom = {.kind = SPF_ATOM_PUNCTUATION};
  SPF_TRY(read_behavior(self, step, &split->kind));
  if (spf_step_is(step, "Split"))
    return spf_import_pattern(self->spec, "pre_tokenizer", step, &split->pattern, self->error);
  if (spf_step_is(step, "WhitespaceSplit")) {
    atom = (spf_atom){.kind = SPF_ATOM_SPACE, .is_unbounded = true};
    split->kind = SPF_SPLIT_REMOVED;
  } else if (spf_step_is(step, "Digits")) {
    atom.kind = SPF_ATOM_NUMBER;
    split->kind = spf_member_is_true(step, "individual_digits") ? SPF_SPLIT_ISOLATED : SPF_SPLIT_CONTIGUOUS;
  } else if (!spf_step_is(step, "Punctuation")) {
    return spf_refuse_step("pre_tokenizer", step, "", self->error);
  }
  return spf_import_atom(self->spec, atom, &split->pattern, self->error);
}

static spfast_status read_pre_tokenizer(reader *self, const cJSON *step) {
  if (spf_step_is(step, "Metaspace"))
    return read_metaspace(self, "pre_tokenizer", step, !cJSON_IsFalse(spf_json_get(step, "split")));
  spf_hf_pre_tokenizer split = {0};
  SPF_TRY(read_split(self, step, &split));
  /* A split before each U+2581 is Metaspace's own, and one at spaces finds none once they are escaped. */
  if (self->metaspace && self->metaspace == last_split(self) && split.kind == SPF_SPLIT_WITH_NEXT &&
      spf_pattern_is(&split.pattern, SPF_LITERAL(SPF_SPACE_MARK)))
    self->metaspace->starts_words = true;
  else if (!self->escapes_spaces || !spf_pattern_is(&split.pattern, SPF_LITERAL(" ")))
    self->pre_tokenizers[self->spec->hf.pre_tokenizer_count++] = split;
  return SPFAST_OK;
}

static spfast_status read_steps(reader *self, const cJSON *root) {
  spf_steps steps;
  SPF_TRY(spf_list_steps(root, "normalizer", "normalizers", &steps, self->error));
  for (size_t i = 0; i < steps.count; i++) SPF_TRY(read_normalizer(self, steps.items[i]));
  const cJSON *piece_step = spf_json_get(root, "piece_normalizer");
  if (piece_step && !spf_step_is(piece_step, "Metaspace"))
    return spf_refuse_step("piece_normalizer", piece_step, "", self->error);
  if (piece_step) SPF_TRY(read_metaspace(self, "piece_normalizer", piece_step, false));
  SPF_TRY(spf_list_steps(root, "pre_tokenizer", "pretokenizers", &steps, self->error));
  /* A byte-level file is best known by that name, whatever comes before the step. */
  for (size_t i = 0; i < steps.count; i++)
    if (spf_step_is(steps.items[i], "ByteLevel"))
      return spf_refuse_step("pre_tokenizer", steps.items[i], "", self->error);
  for (size_t i = 0; i < steps.count; i++) SPF_TRY(read_pre_tokenizer(self, steps.items[i]));
  if (self->escapes_spaces) return SPFAST_OK;
  return spf_refuse_step("model", spf_json_get(root, "model"),
                         "with no Metaspace or Replace step that turns spaces into U+2581", self->error);
}

spfast_status spf_import_pipeline(spf_spec *spec, const cJSON *root, spfast_error *error) {
  /* A Strip can become two normalizers. Each list may gain one more: an idle Prepend, the piece_normalizer.
   */
  reader self = {
      .spec = spec,
      .error = error,
      .normalizers =
          spf_arena_allocate(&spec->arena, (size_t)SPF_MAX_STEPS * 2 + 1, sizeof *self.normalizers),
      .pre_tokenizers = spf_arena_allocate(&spec->arena, SPF_MAX_STEPS + 1, sizeof *self.pre_tokenizers)};
  if (!self.normalizers || !self.pre_tokenizers) return spf_out_of_memory(error);
  spec->hf.normalizers = self.normalizers;
  spec->hf.pre_tokenizers = self.pre_tokenizers;
  spec->hf.prefix_space = SPFAST_PREFIX_NEVER;
  SPF_TRY(read_steps(&self, root));
  /* An idle Prepend, which runs only if the caller asks for a prefix that the file lacks. */
  if (!self.has_prefix)
    *add_normalizer(&self, SPF_NORMALIZER_PREPEND) =
        (spf_hf_normalizer){.kind = SPF_NORMALIZER_PREPEND,
                            .content = SPF_LITERAL(SPF_SPACE_MARK),
                            .prefix_space = SPFAST_PREFIX_NEVER};
  spec->prefix_space = spec->hf.prefix_space;
  spec->normalizer.add_dummy_prefix = spec->prefix_space != SPFAST_PREFIX_NEVER;
  spec->normalizer.remove_extra_whitespace = self.metaspace && self.metaspace->collapses;
  for (size_t i = 0; i < spec->hf.normalizer_count; i++)
    spec->normalizer.remove_extra_whitespace |=
        spf_text_equal(self.normalizers[i].pattern.lead, SPF_LITERAL("  "));
  return SPFAST_OK;
}

/* The most bytes that the normalizer writes for each that it reads. Unicode gives the figures for its forms.
 */
static size_t growth_of(const spf_spec *spec, const spf_hf_normalizer *normalizer, bool is_last) {
  switch (normalizer->kind) {
  case SPF_NORMALIZER_MAP: return spf_max(spec->normalizer.map.expansion, 3);
  case SPF_NORMALIZER_PREPEND: return 1 + normalizer->content.size;
  case SPF_NORMALIZER_REPLACE:
    return is_last && spf_is_space_or_mark(normalizer->content) ? 1 : spf_max(normalizer->content.size, 1);
  case SPF_NORMALIZER_LOWER_CASE: return 2;
  case SPF_NORMALIZER_NFC:
  case SPF_NORMALIZER_NFD: return 3;
  case SPF_NORMALIZER_NFKC:
  case SPF_NORMALIZER_NFKD: return 11;
  default: return 1;
  }
}

spfast_status spf_import_growth(spf_spec *spec, spfast_error *error) {
  spf_hf_steps *hf = &spec->hf;
  hf->growth = 1;
  for (size_t i = 0; i < hf->normalizer_count; i++) {
    hf->growth *= growth_of(spec, &hf->normalizers[i], i + 1 == hf->normalizer_count);
    if (hf->growth > SPF_MAX_GROWTH)
      return spf_fail(error, SPFAST_ERROR_LIMIT,
                      "the normalizers could grow a text past the limit of %d times", SPF_MAX_GROWTH);
  }
  return SPFAST_OK;
}
