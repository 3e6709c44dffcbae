#include "formats/snapshot/check.h"

#include "formats/file/model.h"
#include "formats/json/scanner.h"
#include "formats/json/tree.h"

static spfast_status check_model(spf_spec *spec, spfast_error *error) {
  spfast_id unknown_id = spec->roles[SPFAST_ROLE_UNK];
  bool keeps_leading_space = spec->keeps_leading_space;
  SPF_TRY(spf_spec_check_model(spec, error)); /* which sets those two to their defaults */
  spec->roles[SPFAST_ROLE_UNK] = unknown_id;
  spec->keeps_leading_space = keeps_leading_space;
  spf_text settings = spf_buffer_text(&spec->extras.settings);
  for (size_t at = 0; at < settings.size;) {
    at = spf_model_field_end(settings, at);
    if (at == 0) return spf_damaged_snapshot("extras", error);
  }
  return SPFAST_OK;
}

/* The functions that add tokens and chat templates check them, so each is added anew. */
static spfast_status add_anew(spf_spec *spec, spfast_error *error) {
  spf_buffer tokens = spec->tokens, templates = spec->chat_templates;
  spec->tokens = (spf_buffer){.allocator = &spec->allocator};
  spec->chat_templates = spec->tokens;
  spfast_status status = SPFAST_OK;
  for (size_t i = 0; status == SPFAST_OK && i < SPF_ITEM_COUNT(spf_token, tokens); i++)
    status = spf_spec_add_token(spec, SPF_ITEMS(spf_token, tokens)[i], error);
  for (size_t i = 0; status == SPFAST_OK && i < SPF_ITEM_COUNT(spfast_named_text, templates); i++)
    status = spf_spec_add_chat_template(spec, SPF_ITEMS(spfast_named_text, templates)[i], error);
  spf_buffer_free(&tokens);
  spf_buffer_free(&templates);
  return status;
}

static spfast_status check_settings(spf_spec *spec, spfast_error *error) {
  if (spec->family.settings.size == 0) return SPFAST_OK;
  cJSON *tree;
  spfast_status status = spf_json_parse_object(&spec->scratch, spec->family.settings, &tree, error);
  return status == SPFAST_OK || status == SPFAST_ERROR_MEMORY ? status
                                                              : spf_damaged_snapshot("settings", error);
}

/* ---- What only a tokenizer.json has ---- */

static bool is_sound_merge(const spf_spec *spec, spf_merge merge) {
  uint32_t count = (uint32_t)spf_piece_count(spec);
  if ((uint32_t)merge.left >= count || (uint32_t)merge.right >= count || (uint32_t)merge.joined >= count)
    return false;
  spf_text left = spf_piece_text(spec, merge.left), right = spf_piece_text(spec, merge.right);
  spf_text joined = spf_piece_text(spec, merge.joined);
  return joined.size == left.size + right.size && spf_text_starts_with(joined, left) &&
         spf_text_ends_with(joined, right);
}

static bool has_sound_merges(const spf_spec *spec) {
  if (!spec->merges) return true;
  if (!spec->runs_hf_steps || spec->algorithm != SPFAST_BPE || spec->merge_count > SPF_MAX_MERGES)
    return false;
  for (size_t i = 0; i < spec->merge_count; i++)
    if (!is_sound_merge(spec, spec->merges[i])) return false;
  return true;
}

static bool has_sound_original(const spf_spec *spec) {
  const spf_original *original = &spec->original;
  if (original->config_tokens.begin > original->config_tokens.end ||
      original->config_tokens.end > spf_token_count(spec))
    return false;
  if (!spec->runs_hf_steps) return original->json.size == 0;
  spf_scanner scanner = spf_scanner_of(original->json, NULL);
  return spf_scan_peek(&scanner) == '{' && spf_scan_past_value(&scanner);
}

static bool has_sound_stand_in(const spf_spec *spec) {
  bool is_last_reserved = spf_piece_at(spec, spf_piece_count(spec) - 1)->type == SPFAST_TOKEN_CONTROL;
  return spec->runs_hf_steps && is_last_reserved && spec->unknown_piece < 0 && !spec->byte_fallback;
}

static spfast_status check_normalizers(spf_spec *spec, spfast_error *error) {
  for (size_t i = 0; i < spec->hf.normalizer_count; i++) {
    spf_hf_normalizer *step = (spf_hf_normalizer *)&spec->hf.normalizers[i]; /* the spec's own memory */
    bool lacks_map = step->kind == SPF_NORMALIZER_MAP && spec->normalizer.map_bytes.size == 0;
    if (lacks_map || step->content.size > SPF_MAX_CONTENT_SIZE)
      return spf_damaged_snapshot("normalizers", error);
    if (step->kind == SPF_NORMALIZER_REPLACE) SPF_TRY(spf_spec_compile_pattern(spec, &step->pattern, error));
  }
  return SPFAST_OK;
}

static spfast_status check_pre_tokenizers(spf_spec *spec, spfast_error *error) {
  size_t edit_count = 0; /* they would share one buffer */
  for (size_t i = 0; i < spec->hf.pre_tokenizer_count; i++) {
    spf_hf_pre_tokenizer *step = (spf_hf_pre_tokenizer *)&spec->hf.pre_tokenizers[i];
    bool edits_text = step->kind == SPF_SPLIT_METASPACE || step->kind == SPF_SPLIT_MARK_FIRST;
    edit_count += edits_text;
    if (edit_count > 1 || (step->kind == SPF_SPLIT_MARK_FIRST && i > 0) ||
        (step->collapses && !spec->normalizer.escape_whitespace))
      return spf_damaged_snapshot("pre_tokenizers", error);
    if (!edits_text) SPF_TRY(spf_spec_compile_pattern(spec, &step->pattern, error));
  }
  return SPFAST_OK;
}

spfast_status spf_check_snapshot(spf_spec *spec, spfast_error *error) {
  SPF_TRY(check_model(spec, error));
  SPF_TRY(add_anew(spec, error));
  SPF_TRY(check_settings(spec, error));
  if (!has_sound_merges(spec)) return spf_damaged_snapshot("merges", error);
  if (!has_sound_original(spec)) return spf_damaged_snapshot("original", error);
  if (spec->hf.lacks_unknown && !has_sound_stand_in(spec))
    return spf_damaged_snapshot("lacks_unknown", error);
  SPF_TRY(check_normalizers(spec, error));
  SPF_TRY(check_pre_tokenizers(spec, error));
  /* spf_spec_set_flags put EOS there, and does so again. */
  if (spec->end_count == 1 && spec->end_ids[0] == spec->roles[SPFAST_ROLE_EOS]) spec->end_count = 0;
  return SPFAST_OK;
}
