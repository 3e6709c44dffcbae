/* What surrounds the model in a spec: the tokens, and which token or piece each id stands for. */
#include "spec/spec.h"

spfast_status spf_check_id(const char *kind, spf_text text, spfast_id id, spfast_error *error) {
  if (id >= 0 && (size_t)id < SPF_MAX_IDS) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_LIMIT, "the %s %s has the id %d, outside the limit of 0 to %zu", kind,
                  spf_quote(text).text, id, SPF_MAX_IDS - 1);
}

spfast_status spf_spec_add_token(spf_spec *spec, spf_token token, spfast_error *error) {
  if (token.match != SPF_MATCH_NEVER) spec->matched_token_count++;
  if (spec->matched_token_count > SPF_MAX_TOKENS || spf_token_count(spec) >= SPF_MAX_IDS)
    return spf_fail(error, SPFAST_ERROR_LIMIT,
                    "there are more than the limit of %zu added and control tokens", SPF_MAX_TOKENS);
  if (token.text.size > SPF_MAX_PIECE_SIZE)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "the token %s has %zu bytes, over the limit of %zu",
                    spf_quote(token.text).text, token.text.size, SPF_MAX_PIECE_SIZE);
  if (token.text.size == 0 || spf_utf8_valid_size(token.text) != token.text.size)
    return spf_fail(error, SPFAST_ERROR_INVALID, "the token %s with id %d is empty or not UTF-8",
                    spf_quote(token.text).text, token.id);
  SPF_TRY(spf_check_id("token", token.text, token.id, error));
  token.text = spf_arena_copy(&spec->arena, token.text);
  if (token.text.data) spf_buffer_append(&spec->tokens, &token, sizeof token);
  return token.text.data && !spec->tokens.failed ? SPFAST_OK : spf_out_of_memory(error);
}

bool spf_index_tokens(const spf_spec *spec, size_t extra, spf_arena *arena, spf_index *index) {
  if (!spf_index_init(index, arena, spf_token_count(spec) + extra)) return false;
  for (size_t i = 0; i < spf_token_count(spec); i++)
    spf_index_enter(index, spf_token_key, spec, spf_token_at(spec, i)->text, (int32_t)i);
  return true;
}

spfast_status spf_spec_set_piece_ids(spf_spec *spec, const spfast_id *ids, spfast_error *error) {
  int32_t count = spf_piece_count(spec);
  int32_t unmoved = 0;
  while (unmoved < count && ids[unmoved] == unmoved) unmoved++;
  if (unmoved == count) return SPFAST_OK;
  spec->piece_ids = spf_arena_allocate(&spec->arena, (size_t)count, sizeof *ids);
  if (!spec->piece_ids) return spf_out_of_memory(error);
  memcpy(spec->piece_ids, ids, (size_t)count * sizeof *ids);
  return SPFAST_OK;
}

spfast_status spf_count_ids(const spf_spec *spec, size_t *count, spfast_error *error) {
  *count = spec->piece_ids ? 0 : (size_t)spf_piece_count(spec);
  for (int32_t piece = 0; spec->piece_ids && piece < spf_piece_count(spec); piece++) {
    spfast_id id = spec->piece_ids[piece];
    SPF_TRY(spf_check_id("piece", spf_piece_text(spec, piece), id, error));
    *count = spf_max(*count, (size_t)id + 1);
  }
  for (size_t i = 0; i < spf_token_count(spec); i++)
    *count = spf_max(*count, (size_t)spf_token_at(spec, i)->id + 1);
  return SPFAST_OK;
}

spfast_status spf_spec_add_control_tokens(spf_spec *spec, spfast_error *error) {
  size_t id_count;
  SPF_TRY(spf_count_ids(spec, &id_count, error));
  spf_index spellings;
  bool *is_taken = spf_arena_allocate(&spec->scratch, id_count, sizeof *is_taken);
  if (!is_taken || !spf_index_tokens(spec, 0, &spec->scratch, &spellings)) return spf_out_of_memory(error);
  for (size_t i = 0; i < spf_token_count(spec); i++) is_taken[spf_token_at(spec, i)->id] = true;
  spfast_id unknown_id = spf_unknown_id(spec);
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
    bool is_unknown = piece == spec->unknown_piece;
    if (spf_piece_at(spec, piece)->type != SPFAST_TOKEN_CONTROL && !is_unknown) continue;
    spf_token token = {spf_piece_text(spec, piece), spf_piece_id(spec, piece), SPF_MATCH_WHEN_PARSED,
                       .special = true};
    if (is_taken[token.id] || (token.id == unknown_id && !is_unknown) ||
        spf_index_enter(&spellings, spf_token_key, spec, token.text, -1) >= 0)
      continue;
    is_taken[token.id] = true;
    SPF_TRY(spf_spec_add_token(spec, token, error));
  }
  return SPFAST_OK;
}

static spfast_status number_ids(spf_spec *spec, spfast_error *error) {
  SPF_TRY(spf_count_ids(spec, &spec->id_count, error));
  spf_id_source *sources = spf_arena_allocate(&spec->arena, spec->id_count, sizeof *sources);
  spec->id_sources = sources;
  if (!sources || !spf_index_tokens(spec, 0, &spec->arena, &spec->token_index))
    return spf_out_of_memory(error);
  memset(sources, -1, spec->id_count * sizeof *sources);
  /* An id that pieces share stands for the unknown piece if that is one of them, else for the first. */
  for (int32_t piece = spf_piece_count(spec) - 1; piece >= 0; piece--)
    sources[spf_piece_id(spec, piece)].piece = piece;
  if (spec->unknown_piece >= 0) sources[spf_unknown_id(spec)].piece = spec->unknown_piece;
  for (size_t i = 0; i < spf_token_count(spec); i++) {
    const spf_token *token = spf_token_at(spec, i);
    if (sources[token->id].token >= 0)
      return spf_fail(error, SPFAST_ERROR_INVALID, "the tokens %s and %s both have the id %d; remove one",
                      spf_quote(spf_id_text(spec, token->id)).text, spf_quote(token->text).text, token->id);
    sources[token->id].token = (int32_t)i;
  }
  return SPFAST_OK;
}

static spfast_status check_template(const spf_spec *spec, const spf_template *template, bool is_pair,
                                    spfast_error *error) {
  size_t firsts = 0;
  size_t seconds = 0;
  for (size_t i = 0; i < template->count; i++) {
    spfast_id id = template->items[i].id;
    firsts += id == SPF_SLOT_FIRST;
    seconds += id == SPF_SLOT_SECOND;
    if (id < SPF_SLOT_SECOND || id >= (spfast_id)spec->id_count)
      return spf_fail(error, SPFAST_ERROR_INVALID,
                      "a template names the id %d, which is not in the vocabulary", id);
  }
  if (firsts != 1 || seconds != (size_t)is_pair)
    return spf_fail(error, SPFAST_ERROR_UNSUPPORTED, "a template must name each of its texts exactly once");
  return SPFAST_OK;
}

spfast_status spf_spec_finish(spf_spec *spec, spfast_error *error) {
  spf_arena_free(&spec->scratch);
  if (spec->model) spf_arena_free(&spec->model->scratch);
  if (spec->prefix_space == SPFAST_PREFIX_DEFAULT)
    spec->prefix_space = spec->normalizer.add_dummy_prefix ? SPFAST_PREFIX_EVERY : SPFAST_PREFIX_NEVER;
  if (spec->runs_hf_steps) SPF_TRY(spf_spec_finish_hf_steps(spec, error));
  SPF_TRY(number_ids(spec, error));
  for (int role = 0; role < SPF_ROLE_COUNT; role++)
    if (spec->roles[role] < SPFAST_NO_ID || spec->roles[role] >= (spfast_id)spec->id_count)
      return spf_fail(error, SPFAST_ERROR_INVALID, "the special id %d is not in the vocabulary",
                      spec->roles[role]);
  spf_fill_empty_templates(&spec->family);
  SPF_TRY(check_template(spec, &spec->family.single, false, error));
  SPF_TRY(check_template(spec, &spec->family.pair, true, error));
  return spec->warnings.failed ? spf_out_of_memory(error) : SPFAST_OK;
}

spfast_status spf_spec_make_special(spf_spec *spec, spf_text text, spfast_error *error) {
  spfast_id id = spf_find_id(spec, text);
  if (id < 0)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                    "the vocabulary has no token %s; spell it as the vocabulary does", spf_quote(text).text);
  if (spf_id_type(spec, id) == SPFAST_TOKEN_BYTE)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                    "%s is a byte piece, which text needs; choose another token", spf_quote(text).text);
  spf_id_source *source = &spec->id_sources[id];
  if (source->token < 0) {
    SPF_TRY(spf_spec_add_token(spec, (spf_token){text, id, .match = SPF_MATCH_WHEN_PARSED}, error));
    source->token = (int32_t)spf_token_count(spec) - 1;
  }
  spf_token *token = SPF_ITEMS(spf_token, spec->tokens) + source->token;
  spec->original.tokens_changed |= !token->special;
  token->special = true;
  token->match = SPF_MATCH_WHEN_PARSED;
  return SPFAST_OK;
}

spf_text spf_id_text(const spf_spec *spec, spfast_id id) {
  spf_id_source source = spec->id_sources[id];
  if (source.token >= 0) return spf_token_at(spec, (size_t)source.token)->text;
  return source.piece >= 0 ? spf_piece_text(spec, source.piece) : SPF_LITERAL("");
}

spfast_token_type spf_id_type(const spf_spec *spec, spfast_id id) {
  spf_id_source source = spec->id_sources[id];
  if (id == spf_unknown_id(spec)) return SPFAST_TOKEN_UNKNOWN;
  if (source.token < 0)
    return source.piece >= 0 ? spf_piece_at(spec, source.piece)->type : SPFAST_TOKEN_UNUSED;
  const spf_token *token = spf_token_at(spec, (size_t)source.token);
  if (token->special) return SPFAST_TOKEN_CONTROL;
  return token->match == SPF_MATCH_NEVER ? SPFAST_TOKEN_NORMAL : SPFAST_TOKEN_USER_DEFINED;
}

spfast_id spf_find_id(const spf_spec *spec, spf_text text) {
  int32_t token = spf_index_enter(&spec->token_index, spf_token_key, spec, text, -1);
  if (token >= 0) return spf_token_at(spec, (size_t)token)->id;
  int32_t piece = spf_find_piece(spec, text);
  if (piece < 0) return SPFAST_NO_ID;
  /* A piece that the family's vocabulary lacks borrows the unknown id, but is no token. */
  spfast_id id = spf_piece_id(spec, piece);
  return spec->id_sources[id].piece == piece ? id : SPFAST_NO_ID;
}
