#include "formats/arrays.h"

#include "base/limits.h"
#include "formats/family/options.h"

/* An empty entry is a gap in the numbering, so the pieces after it need their ids spelled out. */
static spfast_status add_pieces(spf_spec *spec, const spfast_arrays *arrays, spfast_error *error) {
  if (arrays->count > SPF_MAX_IDS)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "%zu pieces are over the limit of %zu", arrays->count,
                    SPF_MAX_IDS);
  for (size_t id = 0; id < arrays->count; id++) {
    spfast_text piece = arrays->pieces[id];
    if (piece.size == 0) continue;
    if (!piece.data) return spf_fail(error, SPFAST_ERROR_ARGUMENT, "piece %zu has a size but no data", id);
    SPF_TRY(spf_spec_add_piece(spec, piece, arrays->scores[id], arrays->types[id], error));
    spec->byte_fallback |= arrays->types[id] == SPFAST_TOKEN_BYTE;
  }
  if ((size_t)spf_piece_count(spec) == arrays->count) return SPFAST_OK;
  spec->piece_ids = spf_arena_allocate(&spec->arena, arrays->count, sizeof *spec->piece_ids);
  if (!spec->piece_ids) return spf_out_of_memory(error);
  size_t piece = 0;
  for (size_t id = 0; id < arrays->count; id++) {
    if (arrays->pieces[id].size == 0) continue;
    spec->piece_ids[piece] = (spfast_id)id;
    piece++;
  }
  return SPFAST_OK;
}

static spfast_status copy_text(spf_spec *spec, const char *name, spf_text text, spf_text *copy,
                               spfast_error *error) {
  if (!text.data && text.size)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT, "%s has a size but no data", name);
  if (text.size > SPF_MAX_FILE_SIZE)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "%s is over the limit of %zu MB", name,
                    SPF_MAX_FILE_SIZE >> 20);
  if (!text.data) return SPFAST_OK;
  *copy = spf_arena_copy(&spec->arena, text);
  return copy->data ? SPFAST_OK : spf_out_of_memory(error);
}

static spfast_status set_role(spf_spec *spec, spfast_role role, const char *name, spfast_id id, size_t count,
                              spfast_error *error) {
  if (id != SPFAST_NO_ID && (id < 0 || (size_t)id >= count))
    return spf_fail(error, SPFAST_ERROR_INVALID,
                    "%s is %d, but there are %zu pieces; use SPFAST_NO_ID for none", name, id, count);
  spec->roles[role] = id;
  return SPFAST_OK;
}

spfast_status spf_read_arrays(spf_spec *spec, const spfast_arrays *arrays, const spfast_load_options *options,
                              spfast_error *error) {
  spec->algorithm = arrays->algorithm;
  spec->whitespace_as_suffix = arrays->whitespace_as_suffix;
  spec->normalizer = (spf_normalizer_spec){.add_dummy_prefix = arrays->add_dummy_prefix,
                                           .remove_extra_whitespace = arrays->remove_extra_whitespace,
                                           .escape_whitespace = !arrays->unescaped_whitespace};
  spec->denormalizer = (spf_normalizer_spec){0}; /* as SentencePiece's trainer writes it */
  SPF_TRY(copy_text(spec, "character_map", arrays->character_map, &spec->normalizer.map_bytes, error));
  SPF_TRY(
      copy_text(spec, "denormalizer_map", arrays->denormalizer_map, &spec->denormalizer.map_bytes, error));
  SPF_TRY(copy_text(spec, "unknown_surface", arrays->unknown_surface, &spec->unknown_surface, error));
  SPF_TRY(add_pieces(spec, arrays, error));
  SPF_TRY(spf_spec_check_model(spec, error));
  spec->roles[SPFAST_ROLE_UNK] = spf_unknown_id(spec);
  SPF_TRY(set_role(spec, SPFAST_ROLE_BOS, "bos_id", arrays->bos_id, arrays->count, error));
  SPF_TRY(set_role(spec, SPFAST_ROLE_EOS, "eos_id", arrays->eos_id, arrays->count, error));
  SPF_TRY(set_role(spec, SPFAST_ROLE_PAD, "pad_id", arrays->pad_id, arrays->count, error));
  spfast_load_options merged = *options;
  merged.add_bos |= arrays->add_bos;
  merged.add_eos |= arrays->add_eos;
  return spf_apply_options(spec, &merged, error);
}

/* What would make the arrays give other ids than the tokenizer does on plain text; NULL if nothing. */
static const char *obstacle_to_arrays(const spf_spec *spec) {
  if (spec->merges || spec->runs_hf_steps) return "the steps of another converter's tokenizer.json";
  if (spec->family.steps) return "this family's text steps";
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++)
    if (spf_piece_at(spec, piece)->type == SPFAST_TOKEN_NORMAL &&
        spec->id_sources[spf_piece_id(spec, piece)].piece != piece)
      return "pieces that have no id of their own";
  return NULL;
}

spfast_status spf_write_array_settings(const spf_spec *spec, spfast_arrays *arrays, spfast_error *error) {
  const char *obstacle = obstacle_to_arrays(spec);
  if (obstacle)
    return spf_fail(error, SPFAST_ERROR_UNSUPPORTED, "arrays cannot express %s; load the bare .model file",
                    obstacle);
  const spf_template *single = &spec->family.single;
  spfast_id bos = spec->roles[SPFAST_ROLE_BOS], eos = spec->roles[SPFAST_ROLE_EOS];
  *arrays = (spfast_arrays){.count = spec->id_count,
                            .character_map = spec->normalizer.map_bytes,
                            .unknown_surface = spec->unknown_surface,
                            .denormalizer_map = spec->denormalizer.map_bytes,
                            .algorithm = spec->algorithm,
                            .bos_id = bos,
                            .eos_id = eos,
                            .pad_id = spec->roles[SPFAST_ROLE_PAD],
                            .add_bos = bos != SPFAST_NO_ID && single->items[0].id == bos,
                            .add_eos = eos != SPFAST_NO_ID && single->items[single->count - 1].id == eos,
                            .add_dummy_prefix = spec->prefix_space != SPFAST_PREFIX_NEVER,
                            .remove_extra_whitespace = spec->normalizer.remove_extra_whitespace,
                            .unescaped_whitespace = !spec->normalizer.escape_whitespace,
                            .whitespace_as_suffix = spec->whitespace_as_suffix};
  return SPFAST_OK;
}
