/* The flags of each id as spfast_arrays has them, and the ids that end generation. */
#include "spec/spec.h"

/* Of the piece that arrays have at the token's id. */
static int piece_type(const spf_spec *spec, const spf_token *token) {
  const spf_spec *model = spec->model ? spec->model : spec;
  int32_t piece = spec->model ? spf_find_piece(model, token->text) : spec->id_sources[token->id].piece;
  return piece < 0 ? SPFAST_TOKEN_CONTROL : spf_piece_at(model, piece)->type;
}

static uint8_t flags_of_token(const spf_spec *spec, const spf_token *token) {
  int type = piece_type(spec, token);
  if (token->match == SPF_MATCH_NEVER) return spf_is_reserved(type) ? SPFAST_NOT_IN_TEXT : 0;
  uint8_t flags = token->special ? 0 : SPFAST_ADDED_TOKEN;
  if (token->special && type == SPFAST_TOKEN_NORMAL) flags |= SPFAST_MADE_BY_MODEL;
  if (token->lstrip) flags |= SPFAST_STRIPS_LEFT;
  if (token->rstrip) flags |= SPFAST_STRIPS_RIGHT;
  if (token->single_word) flags |= SPFAST_SINGLE_WORD;
  return flags;
}

static spfast_status add_flags(spf_spec *spec, spfast_id id, uint8_t flags, spfast_error *error) {
  if (flags == 0) return SPFAST_OK;
  if (!spec->id_flags)
    spec->id_flags = spf_arena_allocate(&spec->arena, spec->id_count, sizeof *spec->id_flags);
  if (!spec->id_flags) return spf_out_of_memory(error);
  spec->id_flags[id] |= flags;
  return SPFAST_OK;
}

/* Puts EOS among them, and sorts them. */
static spfast_status list_end_ids(spf_spec *spec, spfast_error *error) {
  bool has_others = spec->end_count > 0;
  spfast_id eos = spec->roles[SPFAST_ROLE_EOS];
  spfast_id *ids = spf_arena_allocate(&spec->arena, spec->end_count + 1, sizeof *ids);
  if (!ids) return spf_out_of_memory(error);
  spec->end_ids = ids;
  spec->end_count = 0;
  if (has_others) {
    for (spfast_id id = 0; (size_t)id < spec->id_count; id++)
      if (spf_ends_generation(spec, id)) ids[spec->end_count++] = id;
  } else if (eos != SPFAST_NO_ID) {
    ids[spec->end_count++] = eos;
  }
  return SPFAST_OK;
}

spfast_status spf_spec_set_flags(spf_spec *spec, spfast_error *error) {
  for (size_t i = 0; i < spf_token_count(spec); i++) {
    const spf_token *token = spf_token_at(spec, i);
    SPF_TRY(add_flags(spec, token->id, flags_of_token(spec, token), error));
  }
  for (size_t i = 0; i < spec->end_count; i++) {
    if ((size_t)spec->end_ids[i] >= spec->id_count)
      return spf_fail(error, SPFAST_ERROR_INVALID, "the end-of-generation id %d is not in the vocabulary",
                      spec->end_ids[i]);
    SPF_TRY(add_flags(spec, spec->end_ids[i], SPFAST_ENDS_GENERATION, error));
  }
  return list_end_ids(spec, error);
}
