#include "formats/folder/write_config.h"

#include <stdio.h>

#include "formats/family/families.h"
#include "formats/family/settings.h"
#include "formats/json/writer.h"
#include "formats/stored/chat_templates.h"

/* transformers gives a new id to any token that the config names and the file does not add, so every name
 * is checked against the file's own list. */
typedef struct config_writer {
  const spf_spec *spec;
  spf_arena arena;
  spf_json_writer json;
  cJSON *tokens;       /* the file's added_tokens */
  cJSON *settings;     /* the keys that are carried over from the source's config */
  spf_text *spellings; /* of `tokens` */
  spf_index added;     /* finds a spelling */
} config_writer;

static spf_text spelling_key(const void *self, int32_t number) {
  return ((const config_writer *)self)->spellings[number];
}

static bool is_added(const config_writer *self, spf_text text) {
  return spf_index_enter(&self->added, spelling_key, self, text, -1) >= 0;
}

static spf_text text_of(config_writer *self, const char *parsed) {
  spf_text text = spf_json_text(&self->arena, parsed);
  self->json.out->failed |= !text.data;
  return text.data ? text : SPF_LITERAL("");
}

/* Empty unless `item` is a token, as a string or an object. */
static spf_text content_of(config_writer *self, const cJSON *item) {
  const cJSON *content = cJSON_IsObject(item) ? spf_json_get(item, "content") : item;
  return cJSON_IsString(content) ? text_of(self, content->valuestring) : SPF_LITERAL("");
}

static void write_token_member(config_writer *self, spf_text key, spf_text token) {
  if (!is_added(self, token)) return;
  spf_json_put_key(&self->json, key);
  spf_json_put_text(&self->json, NULL, token);
}

/* With this key present, transformers ignores any older special_tokens_map.json beside it. */
static void write_added_tokens(config_writer *self) {
  static const char *const flags[] = {"lstrip", "normalized", "rstrip", "single_word", "special"};
  spf_json_writer *json = &self->json;
  spf_json_open_object(json, SPF_LISTED_TOKENS_KEY, SPF_JSON_INDENTED);
  int32_t count = 0;
  const cJSON *token;
  cJSON_ArrayForEach(token, self->tokens) {
    int32_t id;
    if (!spf_json_int(spf_json_get(token, "id"), &id)) continue;
    self->spellings[count] = content_of(self, token);
    spf_index_enter(&self->added, spelling_key, self, self->spellings[count], count);
    char key[sizeof "-2147483648"];
    (void)snprintf(key, sizeof key, "%d", id);
    spf_json_open_object(json, key, SPF_JSON_SPACED);
    spf_json_put_text(json, "content", self->spellings[count]);
    for (size_t i = 0; i < SPF_COUNT(flags); i++)
      spf_json_put_bool(json, flags[i], cJSON_IsTrue(spf_json_get(token, flags[i])));
    spf_json_close(json);
    count++;
  }
  spf_json_close(json);
}

/* Writes `key` with those tokens of two lists, or of two objects, that the file adds; nothing if there are
 * none. Either group may be NULL or of the other kind. */
static void write_token_group(config_writer *self, const char *key, const char *other_key, bool is_object) {
  const cJSON *groups[] = {spf_json_get(self->settings, key), spf_json_get(self->settings, other_key)};
  bool is_open = false;
  for (size_t i = 0; i < SPF_COUNT(groups); i++) {
    if (!(is_object ? cJSON_IsObject(groups[i]) : cJSON_IsArray(groups[i]))) continue;
    for (const cJSON *item = groups[i]->child; item; item = item->next) {
      if (!is_added(self, content_of(self, item))) continue;
      if (!is_open && is_object) spf_json_open_object(&self->json, key, SPF_JSON_SPACED);
      if (!is_open && !is_object) spf_json_open_array(&self->json, key, SPF_JSON_SPACED);
      is_open = true;
      if (is_object) spf_json_put_key(&self->json, text_of(self, item->string));
      spf_json_put_text(&self->json, NULL, content_of(self, item));
    }
  }
  if (is_open) spf_json_close(&self->json);
}

static bool is_group_key(const char *key) {
  return spf_has_word(SPF_ADDITIONAL_KEY " " SPF_EXTRA_KEY " " SPF_NAMED_TOKENS_KEY, spf_text_of(key));
}

static void write_settings(config_writer *self) {
  /* transformers 5 saves the list under the object's key, and the object under a new one. Version 4 fails on
   * the first and ignores the second, but all versions read these. */
  write_token_group(self, SPF_ADDITIONAL_KEY, SPF_EXTRA_KEY, false);
  write_token_group(self, SPF_EXTRA_KEY, SPF_NAMED_TOKENS_KEY, true);
  const cJSON *item;
  cJSON_ArrayForEach(item, self->settings) {
    spf_text key = text_of(self, item->string);
    if (!spf_is_carried_key(item->string) || is_group_key(item->string)) continue;
    if (spf_text_ends_with(key, SPF_LITERAL("_token")) && content_of(self, item).size) {
      write_token_member(self, key, content_of(self, item));
    } else {
      spf_json_put_key(&self->json, key);
      spf_json_put_tree(&self->json, NULL, item);
    }
  }
}

static void write_input_keys(config_writer *self) {
  const spf_family_spec *family = &self->spec->family;
  spf_json_writer *json = &self->json;
  if (!cJSON_IsFalse(spf_json_get(self->settings, SPF_INPUT_NAMES_KEY))) {
    spf_json_open_array(json, SPF_INPUT_NAMES_KEY, SPF_JSON_SPACED);
    spf_json_put_string(json, NULL, "input_ids");
    if (family->gives_type_ids) spf_json_put_string(json, NULL, "token_type_ids");
    if (!family->gives_no_mask) spf_json_put_string(json, NULL, "attention_mask");
    spf_json_close(json);
  }
  bool has_own_side = !family->pads_left && spf_json_get(self->settings, SPF_OWN_SIDE_KEY);
  spf_json_put_string(json, "padding_side", family->pads_left || has_own_side ? "left" : "right");
  if (has_own_side) spf_json_put_string(json, SPF_OWN_SIDE_KEY, "right");
  spf_json_put_string(json, "truncation_side", family->truncates_left ? "left" : "right");
  if (family->max_length) spf_json_put_integer(json, "model_max_length", (int64_t)family->max_length);
  if (family->splits_special) spf_json_put_bool(json, "split_special_tokens", true);
}

static void write_config(config_writer *self) {
  const spf_spec *spec = self->spec;
  spf_json_writer *json = &self->json;
  spf_json_open_object(json, NULL, SPF_JSON_INDENTED);
  /* Under a family's own class, transformers would rebuild the pipeline in its own way. */
  spf_json_put_string(json, "tokenizer_class", "PreTrainedTokenizerFast");
  spf_json_put_string(json, SPF_WRITER_KEY, "spfast");
  write_input_keys(self);
  write_added_tokens(self);
  for (int role = 0; role < SPF_ROLE_COUNT; role++)
    if (spec->roles[role] >= 0)
      write_token_member(self, spf_text_of(spf_role_keys[role]), spf_id_text(spec, spec->roles[role]));
  write_settings(self);
  spf_json_close(json);
  spf_buffer_append_string(json->out, "\n");
}

static spfast_status parse_settings(config_writer *self, spfast_error *error) {
  spf_buffer scratch = {.allocator = &self->spec->allocator};
  spf_text settings = spf_settings_to_store(self->spec, &scratch);
  spfast_status status = scratch.failed ? spf_out_of_memory(error) : SPFAST_OK;
  if (settings.size) status = spf_json_parse_object(&self->arena, settings, &self->settings, error);
  spf_buffer_free(&scratch);
  return status;
}

static spfast_status parse_inputs(config_writer *self, spf_text tokenizer_json, spfast_error *error) {
  SPF_TRY(spf_json_parse_member(&self->arena, tokenizer_json, "added_tokens", &self->tokens, error));
  SPF_TRY(parse_settings(self, error));
  size_t count = (size_t)cJSON_GetArraySize(self->tokens);
  self->spellings = spf_arena_allocate(&self->arena, count, sizeof *self->spellings);
  if (!self->spellings || !spf_index_init(&self->added, &self->arena, count)) return spf_out_of_memory(error);
  return SPFAST_OK;
}

spfast_status spf_write_config(const spf_spec *spec, spf_text tokenizer_json, spf_buffer *out,
                               spfast_error *error) {
  config_writer self = {spec, .arena = {.allocator = &spec->allocator}, .json = {.out = out}};
  spfast_status status = parse_inputs(&self, tokenizer_json, error);
  if (status == SPFAST_OK) write_config(&self);
  spf_arena_free(&self.arena);
  return out->failed ? spf_out_of_memory(error) : status;
}
