/* Finds a folder's model and its family. No code in the folder is run, and no file name in it is followed. */
#include "formats/hf_read/read.h"
#include "base/file.h"
#include "formats/folder/folder.h"
#include "formats/formats.h"

static spfast_status set_reason(spf_folder *folder, const char *start, const char *name, const char *end) {
  spf_buffer reason = {.allocator = &folder->spec->allocator};
  spf_buffer_format(&reason, "%s%s%s", start, name ? spf_quote_string(name).text : "", end);
  folder->spec->family.reason = spf_arena_copy(&folder->spec->arena, spf_buffer_text(&reason));
  bool failed = reason.failed || !folder->spec->family.reason.data;
  spf_buffer_free(&reason);
  return failed ? spf_out_of_memory(folder->error) : SPFAST_OK;
}

/* These classes say nothing of the family. */
static bool is_generic(const char *name) {
  return strcmp(name, "PreTrainedTokenizerFast") == 0 || strcmp(name, "PreTrainedTokenizer") == 0 ||
         strcmp(name, "TokenizersBackend") == 0;
}

static spfast_status take_class(spf_folder *folder, const cJSON *name, const char *where) {
  if (!cJSON_IsString(name) || is_generic(name->valuestring)) return SPFAST_OK;
  folder->family = spf_family_find(spf_text_of(name->valuestring));
  if (folder->family) return set_reason(folder, where, name->valuestring, "");
  folder->family = &spf_plain_family;
  return set_reason(folder, where, name->valuestring, ", which is of no known family");
}

static spfast_status take_class_of_model(spf_folder *folder, const char *key, const char *where) {
  cJSON *name = NULL;
  spfast_status status = spf_parse_member(&folder->spec->allocator, spf_buffer_text(&folder->contents), key,
                                          &name, folder->error);
  status = status == SPFAST_OK ? take_class(folder, name, where) : spf_in_file(folder, "config.json", status);
  cJSON_Delete(name);
  return status;
}

static spfast_status choose_family(spf_folder *folder) {
  SPF_TRY(spf_chosen_family(folder->options, &folder->family, folder->error));
  if (folder->family) return SPFAST_OK;
  const char *checked = NULL;
  SPF_TRY(spf_config_string(folder, "tokenizer_class", &checked));
  SPF_TRY(
      take_class(folder, spf_json_get(folder->config, "tokenizer_class"), SPF_CONFIG_FILE " has the class "));
  if (!folder->family && spf_folder_has(folder, "config.json")) {
    SPF_TRY(spf_folder_read(folder, "config.json"));
    SPF_TRY(take_class_of_model(folder, "tokenizer_class", "config.json has the class "));
    if (!folder->family)
      SPF_TRY(take_class_of_model(folder, "model_type", "config.json has the model type "));
  }
  if (folder->family) return SPFAST_OK;
  folder->family = &spf_plain_family;
  return set_reason(folder, "no config names a family", NULL, "");
}

static bool is_model_name(const char *name) {
  spf_text text = spf_text_of(name);
  return name[0] != '.' &&
         (spf_text_ends_with(text, SPF_LITERAL(".model")) || spf_text_ends_with(text, SPF_LITERAL(".spm")) ||
          strstr(name, ".model.v") /* as Mistral numbers them */);
}

/* The family's own file, else the only one there is; NULL if there is none. */
static spfast_status find_model(spf_folder *folder, const char **found) {
  const spf_family *family = folder->family;
  const char *wanted =
      folder->options->target && family->target_model_file ? family->target_model_file : family->model_file;
  *found = wanted ? wanted : "tokenizer.model";
  if (spf_folder_has(folder, *found)) return SPFAST_OK;
  *found = NULL;
  if (spf_folder_has(folder, family->model_file) || spf_folder_has(folder, family->target_model_file))
    return spf_fail(folder->error, SPFAST_ERROR_NOT_FOUND,
                    "\"%s\" is missing, and %s needs it for this side; get it", wanted, family->name);
  for (size_t at = 0; at < folder->names.size; at += strlen(folder->names.data + at) + 1) {
    const char *name = folder->names.data + at;
    if (!is_model_name(name)) continue;
    if (*found)
      return spf_fail(folder->error, SPFAST_ERROR_INVALID,
                      "both %s and %s may be the model; name the file, or the family",
                      spf_quote_string(*found).text, spf_quote_string(name).text);
    *found = name;
  }
  if (*found && wanted)
    spf_messages_add(&folder->spec->warnings, "the folder has no \"%s\", so its only model, %s, is used",
                     wanted, spf_quote_string(*found).text);
  return SPFAST_OK;
}

static spfast_status read_special_map(spf_folder *folder) {
  if (spf_json_get(folder->config, "added_tokens_decoder")) return SPFAST_OK;
  return spf_folder_parse(folder, SPF_SPECIAL_MAP_FILE, &folder->special_map);
}

static spfast_status read_token_files(spf_folder *folder) {
  if (spf_json_get(folder->config, "added_tokens_decoder")) return SPFAST_OK;
  SPF_TRY(spf_folder_parse(folder, "added_tokens.json", &folder->added_tokens));
  if (!spf_folder_has(folder, SPF_JSON_FILE)) return SPFAST_OK;
  SPF_TRY(spf_folder_read(folder, SPF_JSON_FILE));
  return spf_in_file(folder, SPF_JSON_FILE,
                     spf_parse_member(&folder->spec->allocator, spf_buffer_text(&folder->contents),
                                      "added_tokens", &folder->json_tokens, folder->error));
}

static spfast_status read_vocabulary(spf_folder *folder) {
  bool is_separate = false;
  SPF_TRY(spf_config_flag(folder, "separate_vocabs", &is_separate));
  folder->vocabulary_file = is_separate && folder->options->target ? "target_vocab.json" : "vocab.json";
  SPF_TRY(spf_folder_parse(folder, folder->vocabulary_file, &folder->vocabulary));
  if (folder->vocabulary) return SPFAST_OK;
  return spf_fail(folder->error, folder->path ? SPFAST_ERROR_NOT_FOUND : SPFAST_ERROR_ARGUMENT,
                  "\"%s\" is missing, and %s takes its ids from there; load a folder that has it",
                  folder->vocabulary_file, folder->family->name);
}

spfast_status spf_apply_family(spf_folder *folder) {
  spf_spec *spec = folder->spec;
  spec->family.name = spf_text_of(folder->family->name);
  if (folder->options->family) spec->family.reason = SPF_LITERAL("it was asked for");
  if (folder->family->traits & SPF_OWN_VOCABULARY) SPF_TRY(read_vocabulary(folder));
  spf_apply_traits(spec, folder->family);
  SPF_TRY(spf_read_steps(folder));
  SPF_TRY(spf_lay_out_ids(folder));
  /* A family's config says which tokens are parsed. Without one, the model does. */
  if (!folder->path || folder->family == &spf_plain_family)
    SPF_TRY(spf_spec_add_control_tokens(spec, folder->error));
  SPF_TRY(spf_build_templates(folder));
  return spf_read_settings(folder);
}

static spfast_status take_roles(spf_folder *folder) {
  for (int role = 0; role < SPF_ROLE_COUNT; role++) {
    const char *file;
    const cJSON *item = spf_special_entry(folder, spf_role_keys[role], &file);
    spf_token token = {0};
    if (item) SPF_TRY(spf_read_token(folder, item, file, spf_role_keys[role], &token));
    if (token.text.size == 0) continue;
    folder->spec->roles[role] = spf_search_id(folder->spec, token.text);
    if (folder->spec->roles[role] < 0)
      spf_messages_add(&folder->spec->warnings,
                       "%s has %s as \"%s\", but " SPF_JSON_FILE " has no such token", file,
                       spf_quote(token.text).text, spf_role_keys[role]);
  }
  return SPFAST_OK;
}

/* The file settles the ids and the templates; the config adds roles and settings. */
static spfast_status read_through_json(spf_folder *folder) {
  spf_spec *spec = folder->spec;
  spec->family.reason = (spf_text){0};
  SPF_TRY(spf_folder_read(folder, SPF_JSON_FILE));
  SPF_TRY(spf_in_file(folder, SPF_JSON_FILE,
                      spf_read_one_file(spec, spf_buffer_text(&folder->contents), folder->error)));
  if (spec->ids_are_final && folder->family) spf_apply_traits(spec, folder->family);
  folder->family = NULL;
  SPF_TRY(take_roles(folder));
  SPF_TRY(spf_apply_options(spec, folder->options, folder->error));
  return spf_read_settings(folder);
}

static spfast_status read_through_model(spf_folder *folder, const char *model) {
  spf_spec *spec = folder->spec;
  SPF_TRY(spf_folder_read(folder, model));
  spf_text bytes = spf_buffer_text(&folder->contents);
  if (spf_looks_like_json(bytes))
    return spf_fail(folder->error, SPFAST_ERROR_INVALID,
                    "%s is JSON, not a SentencePiece model; name that file to load it",
                    spf_quote_string(model).text);
  SPF_TRY(spf_in_file(folder, model, spf_read_one_file(spec, bytes, folder->error)));
  SPF_TRY(read_token_files(folder));
  if (folder->family == &spf_plain_family && (folder->config || spf_folder_has(folder, "config.json")))
    spf_messages_add(&spec->warnings,
                     "%s: using the plain model with the listed tokens; name a family if its code does more",
                     spec->family.reason.data);
  SPF_TRY(spf_apply_family(folder));
  return spf_apply_overrides(spec, folder->options, folder->error);
}

spfast_status spf_read_folder(spf_folder *folder) {
  SPF_TRY(spf_list_folder(folder->path, &folder->names, folder->error));
  SPF_TRY(spf_folder_parse(folder, SPF_CONFIG_FILE, &folder->config));
  SPF_TRY(read_special_map(folder));
  bool has_json = spf_folder_has(folder, SPF_JSON_FILE);
  if (has_json && spf_json_get(folder->config, SPF_WRITER_KEY)) return read_through_json(folder);
  const char *model;
  SPF_TRY(choose_family(folder));
  SPF_TRY(find_model(folder, &model));
  if (model) return read_through_model(folder, model);
  if (has_json) return read_through_json(folder);
  return spf_fail(
      folder->error, SPFAST_ERROR_NOT_FOUND,
      "the folder has no tokenizer: neither a SentencePiece model, such as \"%s\", nor a \"" SPF_JSON_FILE
      "\"; check the path or download the tokenizer's files",
      folder->family->model_file ? folder->family->model_file : "tokenizer.model");
}
