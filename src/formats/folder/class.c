#include "formats/folder/class.h"

#include <stdio.h>

static bool is_generic(const char *name) {
  return strcmp(name, "PreTrainedTokenizerFast") == 0 || strcmp(name, "PreTrainedTokenizer") == 0 ||
         strcmp(name, "TokenizersBackend") == 0;
}

/* `name` is a class or a model type, and may be NULL. `source` starts the reason. */
static void take_name(spf_class *class, const char *name, const char *source) {
  if (!name) return;
  if (is_generic(name)) {
    class->is_generic = true;
    return;
  }
  const spf_family *family = spf_family_find(spf_text_of(name));
  class->family = family ? family : &spf_plain_family;
  class->unsupported = spf_unsupported_find(spf_text_of(name));
  (void)snprintf(class->reason, sizeof class->reason, "%s %s%s", source, spf_quote_string(name).text,
                 family || class->unsupported ? "" : ", which is of no known family");
}

static spfast_status ask_model_config(spf_folder *folder, spf_class *class, const char *key,
                                      const char *source) {
  if (class->family) return SPFAST_OK;
  cJSON *name = NULL;
  SPF_TRY(spf_folder_parse(folder, SPF_MODEL_CONFIG_FILE, key, &name));
  take_name(class, cJSON_GetStringValue(name), source);
  return SPFAST_OK;
}

/* It has the same class name and model type as its successors. */
static bool is_first_chatglm(const spf_folder *folder, const spf_config *config, const spf_class *class) {
  if (class->family != spf_family_find(SPF_LITERAL("chatglm"))) return false;
  return spf_json_get(config->keys, "gmask_token") || spf_json_get(config->keys, "num_image_tokens") ||
         spf_folder_has(folder, "ice_text.model");
}

spfast_status spf_find_class(spf_folder *folder, const spf_config *config, spf_class *class) {
  *class = (spf_class){.reason = "no config names a family"};
  const char *name = NULL;
  SPF_TRY(spf_config_string(config, "tokenizer_class", &name, folder->error));
  take_name(class, name, SPF_CONFIG_FILE " has the class");
  SPF_TRY(ask_model_config(folder, class, "tokenizer_class", SPF_MODEL_CONFIG_FILE " has the class"));
  SPF_TRY(ask_model_config(folder, class, "model_type", SPF_MODEL_CONFIG_FILE " has the model type"));
  if (is_first_chatglm(folder, config, class)) class->unsupported = &spf_first_chatglm;
  if (!class->family || class->unsupported) class->family = &spf_plain_family;
  return SPFAST_OK;
}

spfast_status spf_keep_reason(const spf_class *class, spf_spec *spec, spfast_error *error) {
  spec->family.reason = spf_arena_copy(&spec->arena, spf_text_of(class->reason));
  return spec->family.reason.data ? SPFAST_OK : spf_out_of_memory(error);
}
