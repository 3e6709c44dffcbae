/* Reading a folder's files, and the keys in them. */
#include "base/file.h"
#include "formats/file/wrong_file.h"
#include "formats/folder/folder.h"
#include "formats/hf_read/read.h"

const char *const spf_role_keys[SPF_ROLE_COUNT] = {"unk_token", "bos_token", "eos_token", "pad_token",
                                                   "sep_token", "cls_token", "mask_token"};

void spf_folder_init(spf_folder *folder, spf_spec *spec, const char *path, const spfast_load_options *options,
                     spfast_error *error) {
  *folder = (spf_folder){spec, options, error, path, .arena = {.allocator = &spec->allocator}};
  folder->names = folder->contents = folder->additional = (spf_buffer){.allocator = &spec->allocator};
}

void spf_folder_free(spf_folder *folder) {
  cJSON_Delete(folder->config);
  cJSON_Delete(folder->special_map);
  cJSON_Delete(folder->added_tokens);
  cJSON_Delete(folder->vocabulary);
  cJSON_Delete(folder->json_tokens);
  spf_buffer_free(&folder->names);
  spf_buffer_free(&folder->contents);
  spf_buffer_free(&folder->additional);
  spf_arena_free(&folder->arena);
}

bool spf_folder_has(const spf_folder *folder, const char *name) {
  for (size_t at = 0; name && at < folder->names.size; at += strlen(folder->names.data + at) + 1)
    if (strcmp(folder->names.data + at, name) == 0) return true;
  return false;
}

spfast_status spf_in_file(const spf_folder *folder, const char *name, spfast_status status) {
  if (status != SPFAST_OK) spf_error_prefix(folder->error, spf_quote_string(name).text);
  return status;
}

spfast_status spf_bad_key(const spf_folder *folder, const char *file, const char *key, const char *expected) {
  return spf_fail(folder->error, SPFAST_ERROR_INVALID, "\"%s\": %s must be %s; correct it", file,
                  spf_quote_string(key).text, expected);
}

spfast_status spf_folder_read(spf_folder *folder, const char *name) {
  const char *path = spf_path_join(&folder->arena, folder->path, name);
  if (!path) return spf_out_of_memory(folder->error);
  spf_path_kind kind = spf_path_kind_of(path);
  if (kind == SPF_PATH_FILE) return spf_read_file(path, &folder->contents, folder->error);
  return spf_fail(folder->error, kind == SPF_PATH_ABSENT ? SPFAST_ERROR_NOT_FOUND : SPFAST_ERROR_INVALID,
                  "%s is %s; get the file again", spf_quote_string(name).text,
                  kind == SPF_PATH_ABSENT ? "a broken link" : "not a regular file");
}

static spfast_status parse_object(const spfast_allocator *allocator, spf_text text, cJSON **root,
                                  spfast_error *error) {
  if (text.size && !spf_looks_like_json(text)) SPF_TRY(spf_name_foreign(text, error));
  SPF_TRY(spf_json_parse(allocator, text, root, error));
  return cJSON_IsObject(*root)
             ? SPFAST_OK
             : spf_fail(error, SPFAST_ERROR_INVALID, "the JSON is not an object; get the file again");
}

spfast_status spf_folder_parse(spf_folder *folder, const char *name, cJSON **root) {
  if (!spf_folder_has(folder, name)) return SPFAST_OK;
  SPF_TRY(spf_folder_read(folder, name));
  return spf_in_file(
      folder, name,
      parse_object(&folder->spec->allocator, spf_buffer_text(&folder->contents), root, folder->error));
}

/* Where the key or value that starts at `at` ends: at the first ":", "," or closing bracket outside it. */
static size_t part_end(spf_text json, size_t at) {
  for (size_t depth = 0; at < json.size; at++) {
    char byte = json.data[at];
    if (byte == '"') {
      for (at++; at < json.size && json.data[at] != '"'; at++) at += json.data[at] == '\\';
    } else if (byte == '[' || byte == '{') {
      depth++;
    } else if (byte == ']' || byte == '}') {
      if (depth-- == 0) return at;
    } else if (depth == 0 && (byte == ':' || byte == ',')) {
      return at;
    }
  }
  return json.size;
}

static bool is_key(spf_text part, const char *key) {
  const char *quote = memchr(part.data, '"', part.size);
  if (!quote) return false;
  spf_text name = spf_text_slice(part, (size_t)(quote - part.data) + 1, part.size), wanted = spf_text_of(key);
  return name.size > wanted.size && spf_text_starts_with(name, wanted) && name.data[wanted.size] == '"';
}

/* A tokenizer.json is mostly vocabulary, and a config.json may hold Python's NaN. */
spfast_status spf_parse_member(const spfast_allocator *allocator, spf_text json, const char *key,
                               cJSON **member, spfast_error *error) {
  const char *opening = spf_looks_like_json(json) ? memchr(json.data, '{', json.size) : NULL;
  for (size_t at = opening ? (size_t)(opening - json.data) : json.size; at < json.size;) {
    size_t colon = part_end(json, at + 1), end = colon < json.size ? part_end(json, colon + 1) : colon;
    if (end == json.size || json.data[colon] != ':') break;
    if (is_key(spf_text_slice(json, at, colon), key))
      return spf_json_parse(allocator, spf_text_slice(json, colon + 1, end), member, error);
    if (json.data[end] == '}') return SPFAST_OK;
    at = end;
  }
  /* It is empty or damaged, and the parser says which. */
  cJSON *root = NULL;
  spfast_status status = parse_object(allocator, json, &root, error);
  cJSON_Delete(root);
  return status;
}

spfast_status spf_config_flag(const spf_folder *folder, const char *key, bool *value) {
  const cJSON *item = spf_json_get(folder->config, key);
  if (item && !cJSON_IsBool(item)) return spf_bad_key(folder, SPF_CONFIG_FILE, key, "true or false");
  if (item) *value = cJSON_IsTrue(item);
  return SPFAST_OK;
}

spfast_status spf_config_count(const spf_folder *folder, const char *key, int32_t *value) {
  const cJSON *item = spf_json_get(folder->config, key);
  if (!item || (spf_json_int(item, value) && *value >= 0 && (size_t)*value <= SPF_MAX_TOKENS))
    return SPFAST_OK;
  return spf_bad_key(folder, SPF_CONFIG_FILE, key, "a whole number within the limit on added tokens");
}

spfast_status spf_config_string(const spf_folder *folder, const char *key, const char **value) {
  const cJSON *item = spf_json_get(folder->config, key);
  if (item && !cJSON_IsString(item)) return spf_bad_key(folder, SPF_CONFIG_FILE, key, "a string");
  if (item) *value = item->valuestring;
  return SPFAST_OK;
}

static const cJSON *member_or_null(const cJSON *object, const char *key) {
  const cJSON *item = spf_json_get(object, key);
  return item ? item : cJSON_GetObjectItemCaseSensitive(object, key);
}

const cJSON *spf_special_entry(const spf_folder *folder, const char *key, const char **file) {
  const cJSON *item = spf_json_get(folder->special_map, key);
  *file = item ? SPF_SPECIAL_MAP_FILE : SPF_CONFIG_FILE;
  return item ? item : member_or_null(folder->config, key);
}

spfast_status spf_read_token(spf_folder *folder, const cJSON *item, const char *file, const char *key,
                             spf_token *token) {
  *token = (spf_token){SPF_LITERAL(""), .id = SPFAST_NO_ID};
  if (cJSON_IsNull(item)) return SPFAST_OK;
  const cJSON *content = cJSON_IsObject(item) ? spf_json_get(item, "content") : item;
  if (!cJSON_IsString(content))
    return spf_bad_key(folder, file, key, "made of tokens, each a string or an object with \"content\"");
  token->text = spf_json_text(&folder->arena, content->valuestring);
  token->lstrip = cJSON_IsTrue(spf_json_get(item, "lstrip"));
  token->rstrip = cJSON_IsTrue(spf_json_get(item, "rstrip"));
  token->single_word = cJSON_IsTrue(spf_json_get(item, "single_word"));
  token->special = cJSON_IsTrue(spf_json_get(item, "special"));
  token->normalized = !token->special && !cJSON_IsFalse(spf_json_get(item, "normalized"));
  token->match = token->special ? SPF_MATCH_WHEN_PARSED : SPF_MATCH_ALWAYS;
  return token->text.data ? SPFAST_OK : spf_out_of_memory(folder->error);
}
