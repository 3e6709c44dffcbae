#include "formats/folder/read.h"

#include <stdio.h>

#include "formats/family/options.h"
#include "formats/family/settings.h"
#include "formats/family/setup.h"
#include "formats/file/read.h"
#include "formats/folder/folder.h"

#define MODEL_CONFIG_FILE "config.json"
#define USUAL_MODEL_FILE "tokenizer.model"

typedef struct reader {
  spf_folder folder;
  spf_config config;
  spf_setup setup;
} reader;

/* ---- The family ---- */

/* These classes say nothing of the family. */
static bool is_generic(const char *name) {
  return strcmp(name, "PreTrainedTokenizerFast") == 0 || strcmp(name, "PreTrainedTokenizer") == 0 ||
         strcmp(name, "TokenizersBackend") == 0;
}

/* `name` is a class or a model type, and may be NULL. `source` starts the reason that is shown to users. */
static spfast_status take_family(spf_setup *setup, const char *name, const char *source) {
  if (!name || is_generic(name)) return SPFAST_OK;
  const spf_family *family = spf_family_find(spf_text_of(name));
  setup->family = family ? family : &spf_plain_family;
  char reason[sizeof(spf_quoted) + 128];
  (void)snprintf(reason, sizeof reason, "%s %s%s", source, spf_quote_string(name).text,
                 family ? "" : ", which is of no known family");
  setup->spec->family.reason = spf_arena_copy(&setup->spec->arena, spf_text_of(reason));
  return setup->spec->family.reason.data ? SPFAST_OK : spf_out_of_memory(setup->error);
}

static spfast_status take_family_from_model_config(reader *self, const char *key, const char *source) {
  cJSON *name = NULL;
  SPF_TRY(spf_folder_parse(&self->folder, MODEL_CONFIG_FILE, key, &name));
  return take_family(&self->setup, cJSON_GetStringValue(name), source);
}

static spfast_status choose_family(reader *self) {
  spf_setup *setup = &self->setup;
  SPF_TRY(spf_chosen_family(setup->options, &setup->family, setup->error));
  if (setup->family) return SPFAST_OK;
  const char *name = NULL;
  SPF_TRY(spf_config_string(&self->config, "tokenizer_class", &name, setup->error));
  SPF_TRY(take_family(setup, name, SPF_CONFIG_FILE " has the class"));
  if (!setup->family)
    SPF_TRY(take_family_from_model_config(self, "tokenizer_class", MODEL_CONFIG_FILE " has the class"));
  if (!setup->family)
    SPF_TRY(take_family_from_model_config(self, "model_type", MODEL_CONFIG_FILE " has the model type"));
  if (setup->family) return SPFAST_OK;
  setup->family = &spf_plain_family;
  setup->spec->family.reason = SPF_LITERAL("no config names a family");
  return SPFAST_OK;
}

/* ---- The file that holds the vocabulary ---- */

static bool is_model_name(const char *name) {
  spf_text text = spf_text_of(name);
  return name[0] != '.' &&
         (spf_text_ends_with(text, SPF_LITERAL(".model")) || spf_text_ends_with(text, SPF_LITERAL(".spm")) ||
          strstr(name, ".model.v") /* as Mistral numbers them */);
}

/* The family's own file, else the only one there is; NULL if there is none. */
static spfast_status find_model(const reader *self, const char **found) {
  const spf_folder *folder = &self->folder;
  const spf_family *family = self->setup.family;
  bool wants_target = self->setup.options->target && family->target_model_file;
  const char *wanted = wants_target ? family->target_model_file : family->model_file;
  *found = wanted ? wanted : USUAL_MODEL_FILE;
  if (spf_folder_has(folder, *found)) return SPFAST_OK;
  *found = NULL;
  if (spf_folder_has(folder, family->model_file) || spf_folder_has(folder, family->target_model_file))
    return spf_fail(folder->error, SPFAST_ERROR_NOT_FOUND,
                    "\"%s\" is missing, and %s needs it for this side; get it", wanted, family->name);
  for (const char *name = spf_folder_next(folder, NULL); name; name = spf_folder_next(folder, name)) {
    if (!is_model_name(name)) continue;
    if (*found)
      return spf_fail(folder->error, SPFAST_ERROR_INVALID,
                      "both %s and %s may be the model; name the file, or the family",
                      spf_quote_string(*found).text, spf_quote_string(name).text);
    *found = name;
  }
  if (*found && wanted)
    spf_messages_add(&self->setup.spec->warnings, "the folder has no \"%s\", so its only model, %s, is used",
                     wanted, spf_quote_string(*found).text);
  return SPFAST_OK;
}

/* Decides between a model and the tokenizer.json, for which `*model` is NULL. The model wins, unless we wrote
 * the folder. */
static spfast_status choose_source(reader *self, const char **model) {
  *model = NULL;
  bool has_json = spf_folder_has(&self->folder, SPF_JSON_FILE);
  if (has_json && spf_json_get(self->config.keys, SPF_WRITER_KEY)) return SPFAST_OK;
  SPF_TRY(choose_family(self));
  SPF_TRY(find_model(self, model));
  if (*model || has_json) return SPFAST_OK;
  const char *example = self->setup.family->model_file;
  return spf_fail(
      self->setup.error, SPFAST_ERROR_NOT_FOUND,
      "the folder has no tokenizer: neither a SentencePiece model, such as \"%s\", nor a \"" SPF_JSON_FILE
      "\"; check the path or download the tokenizer's files",
      example ? example : USUAL_MODEL_FILE);
}

/* ---- Reading it ---- */

/* transformers then ignores the older files that list tokens. */
static bool lists_all_tokens(const spf_config *config) {
  return spf_json_get(config->keys, "added_tokens_decoder") != NULL;
}

static spfast_status read_vocabulary(reader *self) {
  spf_config *config = &self->config;
  bool is_separate = false;
  SPF_TRY(spf_config_flag(config, "separate_vocabs", &is_separate, self->setup.error));
  config->vocabulary_file = is_separate && self->setup.options->target ? "target_vocab.json" : "vocab.json";
  SPF_TRY(spf_folder_parse(&self->folder, config->vocabulary_file, NULL, &config->vocabulary));
  if (config->vocabulary) return SPFAST_OK;
  return spf_fail(self->setup.error, SPFAST_ERROR_NOT_FOUND,
                  "\"%s\" is missing, and %s takes its ids from there; load a folder that has it",
                  config->vocabulary_file, self->setup.family->name);
}

static spfast_status read_through_model(reader *self, const char *model) {
  const spf_setup *setup = &self->setup;
  spf_text bytes;
  SPF_TRY(spf_folder_read(&self->folder, model, &bytes));
  if (spf_looks_like_json(bytes))
    return spf_fail(setup->error, SPFAST_ERROR_INVALID,
                    "%s is JSON, not a SentencePiece model; name that file to load it",
                    spf_quote_string(model).text);
  SPF_TRY(spf_within(model, spf_read_one_file(setup->spec, bytes, setup->error), setup->error));
  if (!lists_all_tokens(&self->config)) {
    SPF_TRY(spf_folder_parse(&self->folder, SPF_ADDED_TOKENS_FILE, NULL, &self->config.added_tokens));
    SPF_TRY(spf_folder_parse(&self->folder, SPF_JSON_FILE, "added_tokens", &self->config.json_tokens));
  }
  if (setup->family->traits & SPF_OWN_VOCABULARY) SPF_TRY(read_vocabulary(self));
  bool is_plain = setup->family == &spf_plain_family;
  if (is_plain && (self->config.keys || spf_folder_has(&self->folder, MODEL_CONFIG_FILE)))
    spf_messages_add(&setup->spec->warnings,
                     "%s: using the plain model with the listed tokens; name a family if its code does more",
                     setup->spec->family.reason.data);
  /* A family's config says which tokens are special. Without a family, the model does. */
  SPF_TRY(spf_apply_family(setup, is_plain));
  return spf_apply_overrides(setup->spec, setup->options, setup->error);
}

/* The file settles the ids and the templates; the config adds roles and settings. */
static spfast_status read_through_json(reader *self) {
  const spf_setup *setup = &self->setup;
  spf_spec *spec = setup->spec;
  spec->family.reason = (spf_text){0};
  spf_text json;
  SPF_TRY(spf_folder_read(&self->folder, SPF_JSON_FILE, &json));
  SPF_TRY(spf_within(SPF_JSON_FILE, spf_read_tokenizer_json(spec, json, setup->error), setup->error));
  if (spec->ids_are_final && setup->family) spf_apply_input_defaults(spec, setup->family);
  SPF_TRY(spf_apply_config_roles(setup));
  SPF_TRY(spf_apply_options(spec, setup->options, setup->error));
  return spf_read_settings(spec, &self->config, NULL, setup->error);
}

static spfast_status read_folder(reader *self) {
  spf_config *config = &self->config;
  SPF_TRY(spf_folder_parse(&self->folder, SPF_CONFIG_FILE, NULL, &config->keys));
  if (!lists_all_tokens(config))
    SPF_TRY(spf_folder_parse(&self->folder, SPF_SPECIAL_MAP_FILE, NULL, &config->special_map));
  SPF_TRY(spf_folder_read_text(&self->folder, "chat_template.jinja", &config->chat_template));
  const char *model;
  SPF_TRY(choose_source(self, &model));
  return model ? read_through_model(self, model) : read_through_json(self);
}

spfast_status spf_read_folder(spf_spec *spec, const char *path, const spfast_load_options *options,
                              spfast_error *error) {
  reader self = {.setup = {.spec = spec, .config = &self.config, .options = options, .error = error}};
  spfast_status status = spf_folder_open(&self.folder, &spec->scratch, path, error);
  if (status == SPFAST_OK) status = read_folder(&self);
  spf_folder_close(&self.folder);
  return status;
}
