#include "formats/folder/read.h"

#include "formats/family/options.h"
#include "formats/file/wrong_file.h"
#include "formats/folder/compare/compare.h"
#include "formats/folder/reader.h"
#include "formats/folder/template_files.h"

#define JSON_IS_USED "the JSON is used; name a family (--family) to use the model"

static void start_again(spf_spec *spec) {
  spfast_allocator allocator = spec->allocator;
  spf_spec_free(spec);
  spf_spec_init(spec, &allocator);
}

static void warn(const spf_folder_reader *self, const char *model, const spf_difference *difference,
                 const char *outcome) {
  spf_messages_add(&self->setup.spec->warnings, "\"" SPF_JSON_FILE "\" and %s disagree: %s; %s",
                   spf_quote_string(model).text, difference->text, outcome);
}

/* For a caller who named the family. The ids that other files list may be those of the JSON. */
static spfast_status read_model_despite_json(spf_folder_reader *self, const char *model,
                                             const spf_difference *difference) {
  start_again(self->setup.spec);
  self->config.listed_tokens = NULL;
  self->config.added_tokens = NULL;
  self->config.json_tokens = NULL;
  warn(self, model, difference,
       "the model is used, without the ids that other files list; name no family to use the JSON");
  return spf_read_through_model(self, model);
}

/* transformers' converters give Llama's prefix to models that have none. */
static spfast_status warn_of_other_prefix(const spf_folder_reader *self, const char *model, spf_text json) {
  const spf_setup *setup = &self->setup;
  if (setup->options->family || setup->options->prefix_space != SPFAST_PREFIX_DEFAULT) return SPFAST_OK;
  spf_difference difference;
  SPF_TRY(spf_compare_prefix(setup->spec, json, &difference, setup->error));
  if (difference.text[0])
    warn(self, model, &difference, "the model is used; load the JSON file itself to use that");
  return SPFAST_OK;
}

/* A JSON that cannot be read is no reason to refuse a sound model. */
static spfast_status compare_json_with_spec(spf_folder_reader *self, const char *model,
                                            spf_difference *difference) {
  spfast_error cause;
  spf_folder *folder = &self->folder;
  folder->error = &cause;
  spf_text json;
  spfast_status status = spf_folder_read(folder, SPF_JSON_FILE, &json);
  folder->error = self->setup.error;
  if (status == SPFAST_OK) status = spf_check_file_kind(json, &cause);
  if (status == SPFAST_OK) status = spf_compare_ids(self->setup.spec, json, difference, &cause);
  if (status == SPFAST_OK) return difference->text[0] ? SPFAST_OK : warn_of_other_prefix(self, model, json);
  if (status == SPFAST_ERROR_MEMORY) return spf_out_of_memory(self->setup.error);
  *difference = (spf_difference){0};
  spf_messages_add(&self->setup.spec->warnings,
                   "%s is used without a comparison with \"" SPF_JSON_FILE "\": %s",
                   spf_quote_string(model).text, cause.message);
  return SPFAST_OK;
}

/* A JSON that cannot be run may be the wrong one of the two. */
static spfast_status point_at_model(const spf_folder_reader *self, const char *model, spfast_status status) {
  spfast_error *error = self->setup.error;
  if (!error || status == SPFAST_OK || status == SPFAST_ERROR_MEMORY) return status;
  spfast_error cause = *error;
  return spf_fail(error, status, "%s; to use %s instead, name its family or load that file", cause.message,
                  spf_quote_string(model).text);
}

/* The first by name, as is the first part of a split model; NULL if there is none. */
static const char *first_gguf(const spf_folder *folder) {
  const char *first = NULL;
  for (const char *name = spf_folder_next(folder, NULL); name; name = spf_folder_next(folder, name)) {
    bool is_gguf = spf_text_ends_with(spf_text_of(name), SPF_LITERAL(".gguf"));
    if (is_gguf && (!first || strcmp(name, first) < 0)) first = name;
  }
  return first;
}

static spfast_status refuse_without_tokenizer(const spf_folder_reader *self) {
  const char *gguf = first_gguf(&self->folder);
  const char *model = self->setup.family->model_file;
  if (gguf)
    return spf_fail(self->setup.error, SPFAST_ERROR_NOT_FOUND,
                    "the folder has no tokenizer files, but it has the GGUF file %s; pass that file itself",
                    spf_quote_string(gguf).text);
  return spf_fail(self->setup.error, SPFAST_ERROR_NOT_FOUND,
                  "the folder has no tokenizer: neither a SentencePiece model, such as \"%s\", nor a "
                  "\"" SPF_JSON_FILE "\"; check the path or download the tokenizer's files",
                  model ? model : SPF_USUAL_MODEL_FILE);
}

/* The model decides, unless the JSON has other ids. */
static spfast_status prefer_model(spf_folder_reader *self) {
  const spf_family *family = self->setup.family;
  bool has_json = spf_folder_has(&self->folder, SPF_JSON_FILE);
  const char *model;
  SPF_TRY(spf_find_model(self, &model));
  if (!model && !has_json) return refuse_without_tokenizer(self);
  if (!model) {
    SPF_TRY(spf_read_folder_json(self));
    return spf_apply_configs_to_json(self);
  }
  SPF_TRY(spf_read_token_files(self));
  SPF_TRY(spf_read_through_model(self, model));
  if (!has_json || spf_wants_target_model(self, family)) return SPFAST_OK;
  spf_difference difference;
  SPF_TRY(compare_json_with_spec(self, model, &difference));
  if (!difference.text[0]) return SPFAST_OK;
  if (self->setup.options->family) return read_model_despite_json(self, model, &difference);
  start_again(self->setup.spec);
  SPF_TRY(point_at_model(self, model, spf_read_folder_json(self)));
  warn(self, model, &difference, JSON_IS_USED);
  return spf_apply_configs_to_json(self);
}

/* Whether the class does no more to a text than its model does. A generic one may do anything. */
static bool follows_model(const spf_folder_reader *self) {
  const spf_family *family = self->setup.family;
  return !self->class.is_generic && !family->steps && !(family->traits & SPF_OWN_VOCABULARY);
}

/* Gives SPFAST_ERROR_MEMORY, or else another failure if the file is no model. */
static spfast_status compare_model_with_spec(spf_folder_reader *self, const char *name,
                                             spf_difference *difference) {
  spf_spec *spec = self->setup.spec;
  spf_spec *model = spf_spec_new(&spec->allocator);
  if (!model) return spf_out_of_memory(self->setup.error);
  spfast_status status = spf_read_folder_model(&self->folder, name, model);
  /* The config may be why the JSON has no prefix. */
  if (spec->runs_hf_steps && cJSON_IsFalse(spf_json_get(self->config.keys, "add_prefix_space")))
    model->normalizer.add_dummy_prefix = spec->normalizer.add_dummy_prefix;
  if (status == SPFAST_OK) status = spf_compare_pieces(model, spec, difference, self->setup.error);
  bool may_keep = status == SPFAST_OK && !difference->text[0] && follows_model(self);
  if (may_keep) status = spf_keep_model(spec, model, self->setup.error);
  if (spec->model != model) spf_spec_delete(model);
  return status;
}

/* `*model` is NULL if any model agrees with the JSON in the spec, or may do so, or if none can be read. */
static spfast_status find_differing_model(spf_folder_reader *self, const spf_family *family,
                                          const char **model, spf_difference *difference) {
  *model = NULL;
  const spf_folder *folder = &self->folder;
  size_t count = 0;
  for (const char *name = spf_next_model(folder, family, NULL); name;
       name = spf_next_model(folder, family, name)) {
    count++;
    if (count > SPF_MAX_COMPARED_MODELS) {
      *model = NULL;
      break;
    }
    spf_difference found;
    spfast_status status = compare_model_with_spec(self, name, &found);
    if (status == SPFAST_ERROR_MEMORY) return status;
    if (status != SPFAST_OK) continue;
    if (!found.text[0]) {
      *model = NULL;
      break;
    }
    if (*model && strcmp(*model, name) < 0) continue; /* the listing has no set order */
    *model = name;
    *difference = found;
  }
  return SPFAST_OK;
}

/* The JSON decides, and a model that cuts text otherwise gets a warning. */
static spfast_status prefer_json(spf_folder_reader *self) {
  spf_setup *setup = &self->setup;
  const char *model = spf_next_model(&self->folder, setup->family, NULL);
  spfast_status status = spf_read_folder_json(self);
  SPF_TRY(model ? point_at_model(self, model, status) : status);
  const spf_family *stored = spf_family_find(setup->spec->family.name);
  const spf_family *family = stored ? stored : setup->family;
  /* A JSON holds one side only. */
  if (spf_wants_target_model(self, family) && spf_folder_has(&self->folder, family->target_model_file)) {
    start_again(setup->spec);
    setup->family = family;
    return prefer_model(self);
  }
  spf_difference difference;
  SPF_TRY(find_differing_model(self, family, &model, &difference));
  if (model && setup->options->family) return read_model_despite_json(self, model, &difference);
  if (model) warn(self, model, &difference, JSON_IS_USED);
  return spf_apply_configs_to_json(self);
}

static bool json_decides(const spf_folder_reader *self) {
  if (!spf_folder_has(&self->folder, SPF_JSON_FILE)) return false;
  if (spf_is_converted(self)) return true;
  if (self->setup.options->family) return false;
  return self->class.is_generic || self->class.family == &spf_plain_family ||
         spf_is_saved_by_version_5(&self->config);
}

static spfast_status choose_family(spf_folder_reader *self) {
  spf_setup *setup = &self->setup;
  SPF_TRY(spf_chosen_family(setup->options, &setup->family, setup->error));
  if (setup->family) return SPFAST_OK;
  if (spf_is_converted(self))
    self->class = (spf_class){&spf_plain_family, .is_generic = true, .reason = "it was converted as such"};
  else
    SPF_TRY(spf_find_class(&self->folder, &self->config, &self->class));
  setup->family = self->class.family;
  const spf_unsupported *unsupported = self->class.unsupported;
  if (!unsupported) return SPFAST_OK;
  bool json_is_enough = unsupported->runs_from_json || self->class.is_generic;
  if (json_is_enough && spf_folder_has(&self->folder, SPF_JSON_FILE)) return SPFAST_OK;
  return spf_fail(setup->error, SPFAST_ERROR_UNSUPPORTED,
                  "%s: %s; load the model file itself for SentencePiece's own ids, or name a family",
                  self->class.reason, unsupported->why);
}

static spfast_status read_folder(spf_folder_reader *self) {
  spf_config *config = &self->config;
  SPF_TRY(spf_folder_parse(&self->folder, SPF_CONFIG_FILE, NULL, &config->keys));
  config->listed_tokens = spf_json_get(config->keys, SPF_LISTED_TOKENS_KEY);
  if (!config->listed_tokens)
    SPF_TRY(spf_folder_parse(&self->folder, SPF_SPECIAL_MAP_FILE, NULL, &config->special_map));
  SPF_TRY(spf_read_template_files(&self->folder, config));
  SPF_TRY(choose_family(self));
  return json_decides(self) ? prefer_json(self) : prefer_model(self);
}

spfast_status spf_read_folder(spf_spec *spec, spf_folder_source source, const spfast_load_options *options,
                              spfast_error *error) {
  spf_folder_reader self = {
      .arena.allocator = &spec->allocator,
      .setup = {.spec = spec, .config = &self.config, .options = options, .error = error}};
  spfast_status status = spf_folder_open(&self.folder, &self.arena, source, error);
  if (status == SPFAST_OK) status = read_folder(&self);
  spf_folder_close(&self.folder);
  spf_arena_free(&self.arena);
  return status;
}
