/* "normalizer" becomes the first list of spf_hf_steps. */
#include "formats/hf_read/pipeline.h"
#include "spec/markers.h"

static spf_hf_normalizer *add_normalizer(spf_pipeline_reader *self, spf_normalizer_kind kind) {
  spf_hf_normalizer *normalizer = &self->normalizers[self->spec->hf.normalizer_count++];
  normalizer->kind = kind;
  return normalizer;
}

static spfast_status read_content(spf_pipeline_reader *self, const cJSON *step, const char *key,
                                  spf_text *content) {
  SPF_TRY(spf_step_text(self->spec, "normalizer", step, spf_json_get(step, key), content, self->error));
  if (content->size > SPF_MAX_CONTENT_SIZE)
    return spf_fail(self->error, SPFAST_ERROR_LIMIT,
                    "a normalizer writes %s, which is over the limit of %d bytes", spf_quote(*content).text,
                    SPF_MAX_CONTENT_SIZE);
  if (memchr(content->data, ' ', content->size)) self->escapes_spaces = false;
  return SPFAST_OK;
}

static spfast_status read_map(spf_pipeline_reader *self, const cJSON *step) {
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

static void set_prefix(spf_pipeline_reader *self, bool has_prefix) {
  self->has_prefix = has_prefix;
  self->spec->hf.prefix_space = has_prefix ? SPFAST_PREFIX_EVERY : SPFAST_PREFIX_NEVER;
  self->spec->decoding.spaces_normalized_tokens = has_prefix;
}

/* Some Replace steps at the start of the text have to do with the prefix. */
static void note_work_on_prefix(spf_pipeline_reader *self, spf_hf_normalizer *replace) {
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

static spfast_status read_replace(spf_pipeline_reader *self, const cJSON *step) {
  spf_hf_normalizer *replace = add_normalizer(self, SPF_NORMALIZER_REPLACE);
  SPF_TRY(read_content(self, step, "content", &replace->content));
  SPF_TRY(spf_import_pattern(self->spec, "normalizer", step, &replace->pattern, self->error));
  if (spf_only_escapes_spaces(replace)) self->escapes_spaces = true;
  note_work_on_prefix(self, replace);
  return SPFAST_OK;
}

static spfast_status read_prepend(spf_pipeline_reader *self, const cJSON *step) {
  spf_hf_normalizer *prepend = add_normalizer(self, SPF_NORMALIZER_PREPEND);
  SPF_TRY(read_content(self, step, "prepend", &prepend->content));
  self->has_prepended = true;
  if (self->has_prefix || !spf_is_space_or_mark(prepend->content)) return SPFAST_OK;
  prepend->prefix_space = SPFAST_PREFIX_EVERY;
  set_prefix(self, true);
  return SPFAST_OK;
}

static spfast_status read_normalizer(spf_pipeline_reader *self, const cJSON *step) {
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

spfast_status spf_import_normalizers(spf_pipeline_reader *self, const cJSON *root) {
  spf_steps steps;
  SPF_TRY(spf_list_steps(root, "normalizer", "normalizers", &steps, self->error));
  /* A Strip can become two. */
  self->normalizers = spf_arena_allocate(&self->spec->arena, steps.count * 2 + 1, sizeof *self->normalizers);
  if (!self->normalizers) return spf_out_of_memory(self->error);
  self->spec->hf.normalizers = self->normalizers;
  for (size_t i = 0; i < steps.count; i++) SPF_TRY(read_normalizer(self, steps.items[i]));
  return SPFAST_OK;
}
