/* A bare model, against the JSON's spec. */
#include "formats/folder/compare/compare.h"
#include "formats/folder/compare/id_map.h"

/* Both files mostly have one order, which spares a look-up. */
static int32_t find_piece_after(const spf_spec *spec, int32_t previous, spf_text text) {
  int32_t next = previous + 1;
  bool is_next = next < spf_piece_count(spec) && spf_keys_equal(spf_piece_text(spec, next), text);
  return is_next ? next : spf_find_piece(spec, text);
}

/* Each is taken off the map. */
static void find_pieces_of_model(const spf_spec *model, spf_id_map *json, spf_difference *difference) {
  bool has_scores = json->spec->algorithm == SPFAST_UNIGRAM || !json->spec->runs_hf_steps;
  int32_t twin = -1;
  for (int32_t piece = 0; piece < spf_piece_count(model) && !spf_is_settled(difference); piece++) {
    if (!spf_piece_is_found_in_text(model, piece)) continue;
    spf_text text = spf_piece_text(model, piece);
    twin = find_piece_after(json->spec, twin, text);
    if (twin < 0) {
      if (spf_mapped_id(json, text) < 0) spf_note_entry(difference, text, SPF_ONLY_IN_MODEL);
      continue;
    }
    if (!spf_piece_is_found_in_text(json->spec, twin)) continue;
    if (has_scores) spf_check_score(difference, model, piece, spf_piece_at(json->spec, twin)->score);
    json->pieces[spf_piece_id(json->spec, twin)] = SPF_UNMAPPED;
  }
}

/* Converters list what a family adds with the score 0, and put a tab in place of Gemma's <0x09>. */
static bool is_filler(const spf_spec *json, int32_t piece) {
  if (!json->runs_hf_steps) return false;
  if (json->byte_fallback && spf_text_equal(spf_piece_text(json, piece), SPF_LITERAL("\t"))) return true;
  return json->algorithm == SPFAST_UNIGRAM && spf_piece_at(json, piece)->score == 0;
}

static void find_pieces_of_json(const spf_spec *model, const spf_id_map *json, spf_difference *difference) {
  for (size_t id = 0; id < json->count && !spf_is_settled(difference); id++) {
    int32_t piece = json->pieces[id];
    if (piece == SPF_UNMAPPED || is_filler(json->spec, piece)) continue;
    spf_text text = spf_piece_text(json->spec, piece);
    if (spf_find_piece(model, text) < 0) spf_note_entry(difference, text, SPF_ONLY_IN_JSON);
  }
}

static void compare_settings(const spf_spec *model, const spf_spec *json, spf_difference *difference) {
  bool is_subword = model->algorithm == SPFAST_UNIGRAM || model->algorithm == SPFAST_BPE;
  if (is_subword && model->algorithm != json->algorithm)
    spf_note_difference(difference, model->algorithm == SPFAST_BPE ? "only the model cuts text by BPE"
                                                                   : "only the model cuts text by Unigram");
  if (!spf_text_equal(model->normalizer.map_bytes, json->normalizer.map_bytes))
    spf_note_difference(difference, "they normalize text differently");
  spf_check_prefixes(difference, model->normalizer.add_dummy_prefix, json->normalizer.add_dummy_prefix);
}

spfast_status spf_compare_pieces(spf_spec *model, const spf_spec *json, spf_difference *difference,
                                 spfast_error *error) {
  *difference = (spf_difference){0};
  spf_id_map map;
  /* In the model's memory, since one JSON may be compared with many. */
  SPF_TRY(spf_map_ids(json, &model->scratch, &map, error));
  find_pieces_of_model(model, &map, difference);
  find_pieces_of_json(model, &map, difference);
  compare_settings(model, json, difference);
  return SPFAST_OK;
}

/* The others are how converters write a family's text steps. */
static bool has_only_steps_of_model(const spf_hf_steps *steps) {
  for (size_t i = 0; i < steps->normalizer_count; i++) {
    spf_normalizer_kind kind = steps->normalizers[i].kind;
    bool is_strip = kind == SPF_NORMALIZER_STRIP_LEFT || kind == SPF_NORMALIZER_STRIP_RIGHT;
    if (!is_strip && kind != SPF_NORMALIZER_MAP && kind != SPF_NORMALIZER_REPLACE &&
        kind != SPF_NORMALIZER_PREPEND)
      return false;
  }
  return true;
}

/* Whether the JSON has moved all the pieces that text gives by one offset, as every family does. */
static bool find_offset(const spf_spec *model, const spf_spec *json, int32_t *offset) {
  int32_t twin = -1;
  for (int32_t piece = 0; piece < spf_piece_count(model); piece++) {
    if (!spf_piece_is_found_in_text(model, piece)) continue;
    bool is_first = twin < 0;
    twin = find_piece_after(json, twin, spf_piece_text(model, piece));
    if (twin < 0) return false;
    if (is_first) *offset = spf_piece_id(json, twin) - piece;
    if (spf_piece_id(json, twin) != piece + *offset) return false;
  }
  return true;
}

spfast_status spf_keep_model(spf_spec *json, spf_spec *model, spfast_error *error) {
  int32_t offset = 0;
  if (!json->runs_hf_steps || json->model || model->whitespace_as_suffix) return SPFAST_OK;
  if (!has_only_steps_of_model(&json->hf) || !find_offset(model, json, &offset)) return SPFAST_OK;
  model->piece_ids =
      spf_arena_allocate(&model->arena, (size_t)spf_piece_count(model), sizeof *model->piece_ids);
  if (!model->piece_ids) return spf_out_of_memory(error);
  /* A family may put its own tokens in place of the control and unknown pieces. */
  for (int32_t piece = 0; piece < spf_piece_count(model); piece++) {
    int type = spf_piece_at(model, piece)->type;
    bool may_be_replaced = offset != 0 && (type == SPFAST_TOKEN_CONTROL || type == SPFAST_TOKEN_UNKNOWN);
    model->piece_ids[piece] = may_be_replaced ? SPFAST_NO_ID : piece + offset;
  }
  json->model = model;
  return SPFAST_OK;
}
