#include "formats/family/json_tokens.h"

#include <stdlib.h>

#include "formats/family/additional.h"
#include "formats/family/template.h"

static int compare_ids(const void *left, const void *right) {
  spfast_id a = ((const spf_config_token *)left)->token.id;
  spfast_id b = ((const spf_config_token *)right)->token.id;
  return (a > b) - (a < b);
}

static spfast_status read_listed(const spf_setup *setup, spf_buffer *tokens) {
  const cJSON *listed = setup->config->listed_tokens;
  if (!cJSON_IsObject(listed)) return SPFAST_OK;
  for (const cJSON *item = listed->child; item; item = item->next) {
    spf_config_token given;
    SPF_TRY(spf_read_config_token(&setup->spec->scratch, item, SPF_CONFIG_FILE, SPF_LISTED_TOKENS_KEY, &given,
                                  setup->error));
    if (spf_read_decimal_id(item->string, &given.token.id)) spf_buffer_append(tokens, &given, sizeof given);
  }
  if (tokens->size)
    qsort(tokens->data, SPF_ITEM_COUNT(spf_config_token, *tokens), sizeof(spf_config_token), compare_ids);
  return SPFAST_OK;
}

static void append_words(spf_buffer *tokens, const char *words) {
  for (spf_text word; spf_next_word(&words, &word);)
    spf_buffer_append(tokens, &(spf_config_token){.token.text = word}, sizeof(spf_config_token));
}

/* The files' additional tokens, and then those that the class brings. */
static spfast_status read_additional(const spf_setup *setup, bool follows_class, spf_buffer *tokens) {
  const spf_family *family = setup->family;
  bool has_list;
  SPF_TRY(spf_read_additional(setup, tokens, &has_list));
  /* No class runs the tokenizer.json of a family with its own vocabulary, or with codes in brackets. */
  if (!follows_class || (family->traits & SPF_OWN_VOCABULARY) || family->languages.before) return SPFAST_OK;
  if (!has_list || !(family->traits & SPF_CODES_ARE_ADDITIONAL))
    append_words(tokens, family->languages.codes);
  if (!has_list || (family->traits & SPF_ALWAYS_ADDITIONAL)) append_words(tokens, family->additional);
  return SPFAST_OK;
}

/* In the order in which they are numbered. */
static spfast_status read_candidates(const spf_setup *setup, bool follows_class, spf_buffer *tokens,
                                     spf_buffer *additional) {
  SPF_TRY(read_listed(setup, tokens));
  size_t listed_count = SPF_ITEM_COUNT(spf_config_token, *tokens);
  for (int i = 0; i < SPF_ROLE_COUNT; i++) {
    spf_config_token given;
    const char *key = spf_role_keys[spf_numbering_of_roles[i]];
    SPF_TRY(spf_config_special_token(setup->config, &setup->spec->scratch, key, &given, setup->error));
    spf_buffer_append(tokens, &given, sizeof given);
  }
  size_t first_additional = SPF_ITEM_COUNT(spf_config_token, *tokens);
  SPF_TRY(read_additional(setup, follows_class, tokens));
  for (size_t i = first_additional; i < SPF_ITEM_COUNT(spf_config_token, *tokens); i++) {
    const spf_config_token *given = SPF_ITEMS(spf_config_token, *tokens) + i;
    if (!given->has_own_key) spf_buffer_append(additional, &given->token.text, sizeof(spf_text));
  }
  if (tokens->failed || additional->failed) return spf_out_of_memory(setup->error);
  for (size_t i = listed_count; i < SPF_ITEM_COUNT(spf_config_token, *tokens); i++) {
    spf_token *token = &SPF_ITEMS(spf_config_token, *tokens)[i].token;
    token->special = true;
    token->normalized = false;
    token->match = SPF_MATCH_WHEN_PARSED;
  }
  return SPFAST_OK;
}

static spfast_status add_new_tokens(spf_spec *spec, const spf_config_token *candidates, size_t count,
                                    spfast_error *error) {
  size_t old_count = spf_token_count(spec);
  spf_index known;
  if (!spf_index_tokens(spec, spf_min(count, SPF_MAX_TOKENS + 1), &spec->scratch, &known))
    return spf_out_of_memory(error);
  size_t next_id;
  SPF_TRY(spf_count_ids(spec, &next_id, error));
  for (size_t i = 0; i < count; i++) {
    spf_token token = candidates[i].token;
    if (token.text.size == 0) continue;
    if (spf_index_enter(&known, spf_token_key, spec, token.text, (int32_t)spf_token_count(spec)) >= 0)
      continue;
    int32_t piece = spf_find_piece(spec, token.text);
    token.id = piece >= 0 ? spf_piece_id(spec, piece) : (spfast_id)next_id;
    if (piece < 0) next_id++;
    SPF_TRY(spf_spec_add_token(spec, token, error));
  }
  spec->original.config_tokens = (spfast_span){old_count, spf_token_count(spec)};
  return SPFAST_OK;
}

spfast_status spf_add_config_tokens(const spf_setup *setup, bool follows_class, spf_buffer *additional) {
  spf_buffer tokens = {.allocator = &setup->spec->allocator};
  spfast_status status = read_candidates(setup, follows_class, &tokens, additional);
  if (status == SPFAST_OK)
    status = add_new_tokens(setup->spec, SPF_ITEMS(spf_config_token, tokens),
                            SPF_ITEM_COUNT(spf_config_token, tokens), setup->error);
  spf_buffer_free(&tokens);
  return status;
}

void spf_apply_default_roles(spf_spec *spec, const spf_family *family) {
  for (int role = 0; role < SPF_ROLE_COUNT; role++)
    if (spec->roles[role] < 0) spec->roles[role] = spf_search_id(spec, spf_family_role(family, role));
}

spfast_status spf_apply_config_roles(const spf_setup *setup) {
  spf_spec *spec = setup->spec;
  for (int role = 0; role < SPF_ROLE_COUNT; role++) {
    spf_config_token named;
    SPF_TRY(
        spf_config_special_token(setup->config, &spec->scratch, spf_role_keys[role], &named, setup->error));
    if (named.token.text.size == 0) continue;
    spec->roles[role] = spf_search_id(spec, named.token.text);
    if (spec->roles[role] < 0)
      spf_messages_add(&spec->warnings, "%s has %s as \"%s\", but " SPF_JSON_FILE " has no such token",
                       named.file, spf_quote(named.token.text).text, spf_role_keys[role]);
  }
  return SPFAST_OK;
}
