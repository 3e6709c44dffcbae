#include "api/objects.h"

static bool is_id(const spfast_tokenizer *tokenizer, spfast_id id) {
  return (uint32_t)id < tokenizer->spec.id_count;
}

size_t spfast_vocab_size(const spfast_tokenizer *tokenizer) {
  return tokenizer->spec.id_count;
}

spfast_text spfast_id_to_token(const spfast_tokenizer *tokenizer, spfast_id id) {
  return is_id(tokenizer, id) ? spf_id_text(&tokenizer->spec, id) : (spfast_text){0};
}

spfast_text spfast_id_to_bytes(const spfast_tokenizer *tokenizer, spfast_id id) {
  if (!is_id(tokenizer, id)) return (spfast_text){0};
  spf_surface surface = tokenizer->surfaces.by_id[id];
  return (spfast_text){surface.data, surface.kind == SPF_SURFACE_SPECIAL ? 0 : surface.size};
}

spfast_token_type spfast_id_type(const spfast_tokenizer *tokenizer, spfast_id id) {
  return is_id(tokenizer, id) ? spf_id_type(&tokenizer->spec, id) : SPFAST_TOKEN_INVALID;
}

float spfast_id_score(const spfast_tokenizer *tokenizer, spfast_id id) {
  int32_t piece = is_id(tokenizer, id) ? tokenizer->spec.id_sources[id].piece : -1;
  return piece >= 0 ? spf_piece_at(&tokenizer->spec, piece)->score : 0;
}

spfast_id spfast_token_to_id(const spfast_tokenizer *tokenizer, const char *text, size_t size) {
  return text ? spf_find_id(&tokenizer->spec, (spf_text){text, size}) : SPFAST_NO_ID;
}

spfast_id spfast_special_id(const spfast_tokenizer *tokenizer, spfast_role role) {
  return (unsigned)role < SPF_ROLE_COUNT ? tokenizer->spec.roles[role] : SPFAST_NO_ID;
}

bool spfast_ends_generation(const spfast_tokenizer *tokenizer, spfast_id id) {
  return is_id(tokenizer, id) && spf_ends_generation(&tokenizer->spec, id);
}

spfast_id spfast_end_of_generation_id(const spfast_tokenizer *tokenizer, size_t index) {
  return index < tokenizer->spec.end_count ? tokenizer->spec.end_ids[index] : SPFAST_NO_ID;
}

spfast_text spfast_chat_template(const spfast_tokenizer *tokenizer, const char *name) {
  return spf_find_chat_template(&tokenizer->spec, spf_text_of(name ? name : SPF_DEFAULT_CHAT_TEMPLATE));
}

const char *spfast_chat_template_name(const spfast_tokenizer *tokenizer, size_t index) {
  const spf_spec *spec = &tokenizer->spec;
  return index < spf_chat_template_count(spec) ? spf_chat_template_at(spec, index)->name.data : NULL;
}

size_t spfast_max_token_size(const spfast_tokenizer *tokenizer) {
  return tokenizer->surfaces.longest;
}

size_t spfast_max_ids(const spfast_tokenizer *tokenizer, size_t text_size) {
  return spf_pipeline_max_ids(&tokenizer->pipeline, text_size);
}

spfast_status spfast_get_added_tokens(const spfast_tokenizer *tokenizer, spfast_added_token *tokens,
                                      size_t capacity, size_t *count, spfast_error *error) {
  SPF_REQUIRE(tokenizer && count && (tokens || capacity == 0));
  const spf_spec *spec = &tokenizer->spec;
  *count = 0;
  for (size_t id = 0; id < spec->id_count; id++) {
    if (spec->id_sources[id].token < 0) continue;
    const spf_token *token = spf_token_at(spec, (size_t)spec->id_sources[id].token);
    if (token->match == SPF_MATCH_NEVER && !token->special) continue;
    if (*count < capacity)
      tokens[*count] = (spfast_added_token){.id = token->id,
                                            .special = token->special,
                                            .lstrip = token->lstrip,
                                            .rstrip = token->rstrip,
                                            .single_word = token->single_word,
                                            .normalized = token->normalized};
    ++*count;
  }
  return spf_check_room(*count, capacity, error);
}
