#include "formats/family/options.h"
#include "formats/file/model.h"
#include "formats/file/read.h"
#include "formats/file/wrong_file.h"
#include "formats/folder/reader.h"

/* ---- Finding the model ---- */

static bool is_model_name(const char *name) {
  spf_text text = spf_text_of(name);
  return name[0] != '.' &&
         (spf_text_ends_with(text, SPF_LITERAL(".model")) || spf_text_ends_with(text, SPF_LITERAL(".spm")) ||
          strstr(name, ".model.v") /* as Mistral numbers them */);
}

spfast_status spf_find_model(const spf_folder_reader *self, const char **found) {
  const spf_folder *folder = &self->folder;
  const spf_family *family = self->setup.family;
  const char *wanted = spf_wants_target_model(self, family) ? family->target_model_file : family->model_file;
  *found = wanted ? wanted : SPF_USUAL_MODEL_FILE;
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

const char *spf_next_model(const spf_folder *folder, const spf_family *family, const char *name) {
  const char *own = family->model_file ? family->model_file : SPF_USUAL_MODEL_FILE;
  const char *target = family->target_model_file;
  bool has_own = spf_folder_has(folder, own);
  for (name = spf_folder_next(folder, name); name; name = spf_folder_next(folder, name)) {
    bool is_own = strcmp(name, own) == 0 || (target && strcmp(name, target) == 0);
    if (has_own ? is_own : is_model_name(name)) return name;
  }
  return NULL;
}

/* ---- Reading through the model ---- */

spfast_status spf_read_folder_model(spf_folder *folder, const char *name, spf_spec *spec) {
  spf_text bytes;
  SPF_TRY(spf_folder_read(folder, name, &bytes));
  if (spf_looks_like_json(bytes))
    return spf_fail(folder->error, SPFAST_ERROR_INVALID,
                    "%s is JSON, not a SentencePiece model; name that file to load it",
                    spf_quote_string(name).text);
  SPF_TRY(spf_within(name, spf_check_model_kind(bytes, folder->error), folder->error));
  return spf_within(name, spf_read_model(spec, bytes, folder->error), folder->error);
}

static spfast_status read_vocabulary(spf_folder_reader *self) {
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

spfast_status spf_read_token_files(spf_folder_reader *self) {
  spf_folder *folder = &self->folder;
  spf_config *config = &self->config;
  if (spf_is_saved_by_version_5(config))
    SPF_TRY(spf_folder_parse(folder, SPF_JSON_FILE, "post_processor", &config->post_processor));
  if (config->listed_tokens) return SPFAST_OK;
  SPF_TRY(spf_folder_parse(folder, SPF_ADDED_TOKENS_FILE, NULL, &config->added_tokens));
  return spf_folder_parse(folder, SPF_JSON_FILE, "added_tokens", &config->json_tokens);
}

spfast_status spf_read_through_model(spf_folder_reader *self, const char *model) {
  const spf_setup *setup = &self->setup;
  SPF_TRY(spf_read_folder_model(&self->folder, model, setup->spec));
  SPF_TRY(spf_keep_reason(&self->class, setup->spec, setup->error));
  if (setup->family->traits & SPF_OWN_VOCABULARY) SPF_TRY(read_vocabulary(self));
  bool is_plain = setup->family == &spf_plain_family;
  if (is_plain && (self->config.keys || spf_folder_has(&self->folder, SPF_MODEL_CONFIG_FILE)))
    spf_messages_add(&setup->spec->warnings,
                     "%s: using the plain model with the listed tokens; name a family if its code does more",
                     self->class.reason);
  /* A family's config says which tokens are special. Without a family, the model does. */
  SPF_TRY(spf_apply_family(setup, is_plain));
  return spf_apply_overrides(setup->spec, setup->options, setup->error);
}
