#include "formats/arrays/arrays.h"

static const spf_spec *model_of(const spf_spec *spec) {
  return spec->model ? spec->model : spec;
}

/* What would make the arrays give other ids than the tokenizer does on plain text; NULL if nothing. */
static const char *obstacle_to_arrays(const spf_spec *spec) {
  const spf_spec *model = model_of(spec);
  if (model->merges || model->runs_hf_steps) return "the steps of another converter's tokenizer.json";
  if (model->family.steps) return "this family's text steps";
  if (spec->model) return NULL;
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
    bool is_found_in_text = spf_is_found_in_text(spf_piece_at(spec, piece)->type);
    if (is_found_in_text && spec->id_sources[spf_piece_id(spec, piece)].piece != piece)
      return "pieces that have no id of their own";
  }
  return NULL;
}

/* Whether the reader would put space marks into one of the model's own pieces. `literal_spaces` prevents
 * that. It lies in what was padding in the first release, so programs built for that release pass it on too.
 */
static bool has_literal_spaces(const spf_spec *spec) {
  const spf_spec *model = model_of(spec);
  for (int32_t piece = 0; piece < spf_piece_count(model); piece++) {
    spfast_id id = spf_piece_id(model, piece);
    if (spf_piece_at(model, piece)->type != SPFAST_TOKEN_USER_DEFINED || (size_t)id >= spec->id_count)
      continue;
    spf_text text = spf_piece_text(model, piece);
    if (spec->id_sources[id].token < 0 && memchr(text.data, ' ', text.size)) return true;
  }
  return false;
}

spfast_status spf_write_array_settings(const spf_spec *spec, spfast_arrays *arrays, spfast_error *error) {
  const char *obstacle = obstacle_to_arrays(spec);
  if (obstacle)
    return spf_fail(error, SPFAST_ERROR_UNSUPPORTED, "arrays cannot express %s; load the bare .model file",
                    obstacle);
  const spf_spec *model = model_of(spec);
  /* Steps that add a suffix are not told from any others. */
  spfast_prefix_space prefix_space = model->whitespace_as_suffix ? model->prefix_space : spec->prefix_space;
  const spf_template *single = &spec->family.single;
  spfast_id bos = spec->roles[SPFAST_ROLE_BOS], eos = spec->roles[SPFAST_ROLE_EOS];
  *arrays = (spfast_arrays){.count = spec->id_count,
                            .character_map = model->normalizer.map_bytes,
                            .unknown_surface = model->unknown_surface,
                            .denormalizer_map = model->denormalizer.map_bytes,
                            .algorithm = model->algorithm,
                            .bos_id = bos,
                            .eos_id = eos,
                            .pad_id = spec->roles[SPFAST_ROLE_PAD],
                            .add_bos = bos != SPFAST_NO_ID && single->items[0].id == bos,
                            .add_eos = eos != SPFAST_NO_ID && single->items[single->count - 1].id == eos,
                            .add_dummy_prefix = prefix_space != SPFAST_PREFIX_NEVER,
                            .remove_extra_whitespace = model->normalizer.remove_extra_whitespace,
                            .unescaped_whitespace = !model->normalizer.escape_whitespace,
                            .whitespace_as_suffix = model->whitespace_as_suffix,
                            .literal_spaces = has_literal_spaces(spec),
                            .flags = spec->id_flags,
                            .chat_templates = SPF_ITEMS(const spfast_named_text, spec->chat_templates),
                            .chat_template_count = spf_chat_template_count(spec),
                            .unk_id = spec->roles[SPFAST_ROLE_UNK],
                            .has_unk_id = true};
  return SPFAST_OK;
}

/* A tokenizer.json has no piece types and no BPE scores, and respells some pieces. */
static void write_pieces_of_model(const spf_spec *spec, spfast_text *pieces, float *scores, int32_t *types) {
  const spf_spec *model = spec->model;
  for (int32_t piece = 0; piece < spf_piece_count(model); piece++) {
    spfast_id id = spf_piece_id(model, piece);
    if ((size_t)id >= spec->id_count) continue;
    scores[id] = spf_piece_at(model, piece)->score;
    int32_t token = spec->id_sources[id].token;
    if (token >= 0 && spf_token_at(spec, (size_t)token)->match != SPF_MATCH_NEVER) continue;
    pieces[id] = spf_piece_text(model, piece);
    types[id] = spf_piece_at(model, piece)->type;
  }
}

void spf_write_array_entries(const spf_spec *spec, spfast_text *pieces, float *scores, int32_t *types) {
  for (spfast_id id = 0; (size_t)id < spec->id_count; id++) {
    int32_t piece = spec->id_sources[id].piece;
    pieces[id] = spf_id_text(spec, id);
    scores[id] = piece >= 0 ? spf_piece_at(spec, piece)->score : 0;
    types[id] = (int32_t)spf_id_type(spec, id);
  }
  if (spec->model) write_pieces_of_model(spec, pieces, scores, types);
}
