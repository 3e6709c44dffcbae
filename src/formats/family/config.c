#include "formats/family/config.h"

#include "formats/hf_read/parts.h"

const char *const spf_role_keys[SPF_ROLE_COUNT] = {"unk_token", "bos_token", "eos_token", "pad_token",
                                                   "sep_token", "cls_token", "mask_token"};

const int spf_numbering_of_roles[SPF_ROLE_COUNT] = {SPFAST_ROLE_BOS, SPFAST_ROLE_EOS, SPFAST_ROLE_UNK,
                                                    SPFAST_ROLE_SEP, SPFAST_ROLE_PAD, SPFAST_ROLE_CLS,
                                                    SPFAST_ROLE_MASK};

bool spf_is_role_key(const char *key) {
  for (int role = 0; role < SPF_ROLE_COUNT; role++)
    if (strcmp(key, spf_role_keys[role]) == 0) return true;
  return false;
}

bool spf_read_decimal_id(const char *digits, spfast_id *id) {
  size_t count = strspn(digits, "0123456789");
  if (count == 0 || count > 9 || digits[count]) return false;
  for (*id = 0; *digits; digits++) *id = *id * 10 + (*digits - '0');
  return true;
}

spfast_status spf_bad_key(const char *file, const char *key, const char *expected, spfast_error *error) {
  return spf_fail(error, SPFAST_ERROR_INVALID, "\"%s\": %s must be %s; correct it", file,
                  spf_quote_string(key).text, expected);
}

spfast_status spf_config_flag(const spf_config *config, const char *key, bool *value, spfast_error *error) {
  const cJSON *item = spf_json_get(config->keys, key);
  if (item && !cJSON_IsBool(item)) return spf_bad_key(SPF_CONFIG_FILE, key, "true or false", error);
  if (item) *value = cJSON_IsTrue(item);
  return SPFAST_OK;
}

spfast_status spf_config_count(const spf_config *config, const char *key, int32_t *value,
                               spfast_error *error) {
  const cJSON *item = spf_json_get(config->keys, key);
  if (!item || (spf_json_int(item, value) && *value >= 0 && (size_t)*value <= SPF_MAX_TOKENS))
    return SPFAST_OK;
  return spf_bad_key(SPF_CONFIG_FILE, key, "a whole number within the limit on added tokens", error);
}

spfast_status spf_config_string(const spf_config *config, const char *key, const char **value,
                                spfast_error *error) {
  const cJSON *item = spf_json_get(config->keys, key);
  if (item && !cJSON_IsString(item)) return spf_bad_key(SPF_CONFIG_FILE, key, "a string", error);
  if (item) *value = item->valuestring;
  return SPFAST_OK;
}

spfast_status spf_read_config_token(spf_arena *arena, const cJSON *item, const char *file, const char *key,
                                    spf_config_token *token, spfast_error *error) {
  *token = (spf_config_token){{SPF_LITERAL(""), SPFAST_NO_ID}, item ? file : NULL, cJSON_IsObject(item)};
  if (!item || cJSON_IsNull(item)) return SPFAST_OK;
  const char *content = cJSON_GetStringValue(token->has_flags ? spf_json_get(item, "content") : item);
  if (!content)
    return spf_bad_key(file, key, "made of tokens, each a string or an object with \"content\"", error);
  token->token = spf_token_flags(item);
  token->token.text = spf_json_text(arena, content);
  token->token.normalized = !token->token.special && !cJSON_IsFalse(spf_json_get(item, "normalized"));
  return token->token.text.data ? SPFAST_OK : spf_out_of_memory(error);
}

spfast_status spf_config_special_token(const spf_config *config, spf_arena *arena, const char *key,
                                       spf_config_token *token, spfast_error *error) {
  const cJSON *item = spf_json_get(config->special_map, key);
  if (item) return spf_read_config_token(arena, item, SPF_SPECIAL_MAP_FILE, key, token, error);
  item = spf_json_get(config->keys, key);
  /* A null in the config differs from an absent key: it can switch a token off. */
  if (!item) item = cJSON_GetObjectItemCaseSensitive(config->keys, key);
  return spf_read_config_token(arena, item, SPF_CONFIG_FILE, key, token, error);
}
