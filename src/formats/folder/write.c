#include "formats/folder/write.h"
#include "formats/json/writer.h"

#include "base/file.h"
#include "formats/family/settings.h"

/* transformers gives a new id to any token that the config names and the file does not add, so every name
 * is checked against the file's own list. */
typedef struct writer {
  const spf_spec *spec;
  spf_arena arena;
  spf_buffer out;
  cJSON *tokens, *settings;
  spf_text *spellings;
  spf_index added;
} writer;

static spf_text spelling_key(const void *self, int32_t number) {
  return ((const writer *)self)->spellings[number];
}

static bool is_added(const writer *self, spf_text text) {
  return spf_index_enter(&self->added, spelling_key, self, text, -1) >= 0;
}

static spf_text text_of(writer *self, const char *parsed) {
  spf_text text = spf_json_text(&self->arena, parsed);
  self->out.failed |= !text.data;
  return text.data ? text : SPF_LITERAL("");
}

/* Empty unless `item` is a token, as a string or an object. */
static spf_text content_of(writer *self, const cJSON *item) {
  const cJSON *content = cJSON_IsObject(item) ? spf_json_get(item, "content") : item;
  return cJSON_IsString(content) ? text_of(self, content->valuestring) : SPF_LITERAL("");
}

static void start_member(writer *self, spf_text key) {
  spf_buffer_append_string(&self->out, ",\n  ");
  spf_json_append_string(&self->out, key);
  spf_buffer_append_string(&self->out, ": ");
}

static void write_token_member(writer *self, spf_text key, spf_text token) {
  if (!is_added(self, token)) return;
  start_member(self, key);
  spf_json_append_string(&self->out, token);
}

/* With this key present, transformers ignores any older special_tokens_map.json beside it. */
static void write_added_tokens(writer *self) {
  static const char *const flags[] = {"lstrip", "normalized", "rstrip", "single_word", "special"};
  start_member(self, SPF_LITERAL("added_tokens_decoder"));
  spf_buffer_append_string(&self->out, "{");
  int32_t number = 0;
  const cJSON *token;
  cJSON_ArrayForEach(token, self->tokens) {
    int32_t id;
    if (!spf_json_int(spf_json_get(token, "id"), &id)) continue;
    self->spellings[number] = content_of(self, token);
    spf_index_enter(&self->added, spelling_key, self, self->spellings[number], number);
    spf_buffer_format(&self->out, "%s\n    \"%d\": {\"content\": ", number ? "," : "", id);
    spf_json_append_string(&self->out, self->spellings[number++]);
    for (size_t i = 0; i < SPF_COUNT(flags); i++)
      spf_buffer_format(&self->out, ", \"%s\": %s", flags[i],
                        cJSON_IsTrue(spf_json_get(token, flags[i])) ? "true" : "false");
    spf_buffer_append_string(&self->out, "}");
  }
  spf_buffer_append_string(&self->out, "\n  }");
}

/* A list of tokens, or an object of them. */
static void write_token_group(writer *self, spf_text key, const cJSON *group) {
  bool is_list = !cJSON_IsObject(group);
  size_t count = 0;
  const cJSON *item;
  cJSON_ArrayForEach(item, group) {
    spf_text token = content_of(self, item);
    if (!is_added(self, token)) continue;
    if (count == 0) start_member(self, key);
    spf_buffer_append_string(&self->out, count++ ? ", " : is_list ? "[" : "{");
    if (!is_list) {
      spf_json_append_string(&self->out, text_of(self, item->string));
      spf_buffer_append_string(&self->out, ": ");
    }
    spf_json_append_string(&self->out, token);
  }
  if (count) spf_buffer_append_string(&self->out, is_list ? "]" : "}");
}

static void write_settings(writer *self) {
  const cJSON *item;
  cJSON_ArrayForEach(item, self->settings) {
    spf_text key = text_of(self, item->string);
    if (!spf_is_carried_key(item->string)) continue;
    if (spf_text_ends_with(key, SPF_LITERAL("_special_tokens")) &&
        (cJSON_IsArray(item) || cJSON_IsObject(item))) {
      write_token_group(self, key, item);
    } else if (spf_text_ends_with(key, SPF_LITERAL("_token")) && content_of(self, item).size) {
      write_token_member(self, key, content_of(self, item));
    } else {
      start_member(self, key);
      spf_json_append_tree(&self->out, item, false);
    }
  }
}

static void write_config(writer *self) {
  const spf_spec *spec = self->spec;
  const spf_family_spec *family = &spec->family;
  /* Under a family's own class, transformers would rebuild the pipeline in its own way. */
  spf_buffer_format(&self->out,
                    "{\n  \"tokenizer_class\": \"PreTrainedTokenizerFast\",\n  \"" SPF_WRITER_KEY
                    "\": \"spfast\",\n"
                    "  \"model_input_names\": [\"input_ids\"%s%s],\n  \"padding_side\": \"%s\",\n"
                    "  \"truncation_side\": \"%s\"",
                    family->gives_type_ids ? ", \"token_type_ids\"" : "",
                    family->gives_no_mask ? "" : ", \"attention_mask\"", family->pads_left ? "left" : "right",
                    family->truncates_left ? "left" : "right");
  if (family->max_length) spf_buffer_format(&self->out, ",\n  \"model_max_length\": %zu", family->max_length);
  if (family->splits_special) spf_buffer_append_string(&self->out, ",\n  \"split_special_tokens\": true");
  write_added_tokens(self);
  for (int role = 0; role < SPF_ROLE_COUNT; role++)
    if (spec->roles[role] >= 0)
      write_token_member(self, spf_text_of(spf_role_keys[role]), spf_id_text(spec, spec->roles[role]));
  write_settings(self);
  spf_buffer_append_string(&self->out, "\n}\n");
}

static spfast_status write_folder(writer *self, spf_text json, const char *folder, bool overwrite,
                                  spfast_error *error) {
  const spfast_allocator *allocator = &self->spec->allocator;
  SPF_TRY(spf_parse_member(allocator, json, "added_tokens", &self->tokens, error));
  if (self->spec->family.settings.size) {
    SPF_TRY(spf_json_parse(allocator, self->spec->family.settings, &self->settings, error));
    if (!cJSON_IsObject(self->settings))
      return spf_fail(error, SPFAST_ERROR_INVALID,
                      "the stored settings are not a JSON object; convert the original again");
  }
  size_t count = (size_t)cJSON_GetArraySize(self->tokens);
  self->spellings = spf_arena_allocate(&self->arena, count, sizeof *self->spellings);
  if (!self->spellings || !spf_index_init(&self->added, &self->arena, count)) return spf_out_of_memory(error);
  write_config(self);
  spf_output files[] = {{spf_path_join(&self->arena, folder, SPF_JSON_FILE), json},
                        {spf_path_join(&self->arena, folder, SPF_CONFIG_FILE), spf_buffer_text(&self->out)}};
  if (self->out.failed || !files[0].path || !files[1].path) return spf_out_of_memory(error);
  return spf_write_files(allocator, folder, files, SPF_COUNT(files), overwrite, error);
}

spfast_status spf_write_folder(const spf_spec *spec, spf_text tokenizer_json, const char *folder,
                               bool overwrite, spfast_error *error) {
  writer self = {spec, .arena = {.allocator = &spec->allocator}, .out = {.allocator = &spec->allocator}};
  spfast_status status = write_folder(&self, tokenizer_json, folder, overwrite, error);
  cJSON_Delete(self.tokens);
  cJSON_Delete(self.settings);
  spf_buffer_free(&self.out);
  spf_arena_free(&self.arena);
  return status;
}
