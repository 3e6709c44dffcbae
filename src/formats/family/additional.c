#include "formats/family/additional.h"

typedef struct reader {
  const spf_setup *setup;
  spf_buffer *tokens;
  bool has_list;
} reader;

static spfast_status add(reader *self, const cJSON *item, const char *file, const char *key, bool has_key) {
  const spf_setup *setup = self->setup;
  spf_config_token token;
  SPF_TRY(spf_read_config_token(&setup->spec->scratch, item, file, key, &token, setup->error));
  token.has_own_key = has_key;
  spf_buffer_append(self->tokens, &token, sizeof token);
  return self->tokens->failed ? spf_out_of_memory(setup->error) : SPFAST_OK;
}

static spfast_status read_list(reader *self, const cJSON *list, const char *file) {
  if (!list) return SPFAST_OK;
  if (!cJSON_IsArray(list)) return spf_bad_key(file, list->string, "a list", self->setup->error);
  self->has_list = true;
  for (const cJSON *item = list->child; item; item = item->next)
    SPF_TRY(add(self, item, file, list->string, false));
  return SPFAST_OK;
}

static spfast_status read_object(reader *self, const cJSON *object, const char *file) {
  if (!object) return SPFAST_OK;
  if (!cJSON_IsObject(object))
    return spf_bad_key(file, object->string, "a list or an object", self->setup->error);
  for (const cJSON *item = object->child; item; item = item->next)
    SPF_TRY(add(self, item, file, object->string, true));
  return SPFAST_OK;
}

/* Whether the member is like "image_token": "<image>". */
static bool names_token(const cJSON *member) {
  /* CodeLlama's mark for infilling, mLUKE's entities and passwords, none of which a model has an id for. */
  const char *others = "fill_token entity_unk_token entity_pad_token entity_mask_token entity_mask2_token "
                       "use_auth_token auth_token access_token hf_token";
  spf_text key = spf_text_of(member->string);
  if (!spf_text_ends_with(key, SPF_LITERAL("_token")) || spf_has_word(others, key)) return false;
  return !spf_is_role_key(member->string) &&
         (cJSON_IsString(member) || cJSON_IsString(spf_json_get(member, "content")));
}

/* A member of `extra` with the same key takes the place of one. */
static spfast_status read_keys(reader *self, const cJSON *root, const cJSON *extra, const char *file) {
  enum { MOST_KEYS = 1000 };
  size_t count = 0;
  const cJSON *member;
  cJSON_ArrayForEach(member, root) {
    if (!names_token(member)) continue;
    count++;
    if (count > MOST_KEYS)
      return spf_fail(self->setup->error, SPFAST_ERROR_LIMIT,
                      "\"%s\" has more than the limit of %d keys that name a token", file, MOST_KEYS);
    if (!spf_json_get(extra, member->string)) SPF_TRY(add(self, member, file, member->string, true));
  }
  return SPFAST_OK;
}

static spfast_status read_file(reader *self, const cJSON *root, const char *file) {
  const cJSON *extra = spf_json_get(root, SPF_EXTRA_KEY);
  /* transformers 5 writes the list of additional tokens under the key of the older object. */
  bool replaces_list = cJSON_IsArray(extra) && extra->child;
  if (!replaces_list) SPF_TRY(read_list(self, spf_json_get(root, SPF_ADDITIONAL_KEY), file));
  SPF_TRY(read_keys(self, root, extra, file));
  if (!cJSON_IsArray(extra)) SPF_TRY(read_object(self, extra, file));
  SPF_TRY(read_object(self, spf_json_get(root, SPF_NAMED_TOKENS_KEY), file));
  return replaces_list ? read_list(self, extra, file) : SPFAST_OK;
}

spfast_status spf_read_additional(const spf_setup *setup, spf_buffer *tokens, bool *has_list) {
  reader self = {setup, tokens};
  SPF_TRY(read_file(&self, setup->config->keys, SPF_CONFIG_FILE));
  SPF_TRY(read_file(&self, setup->config->special_map, SPF_SPECIAL_MAP_FILE));
  *has_list = self.has_list;
  return SPFAST_OK;
}
