#include "formats/family/settings.h"

#include <stdlib.h>

#include "formats/family/families.h"
#include "formats/json/writer.h"
#include "formats/stored/chat_templates.h"

static spfast_status read_side(const spf_config *config, const char *key, bool *is_left,
                               spfast_error *error) {
  const char *side = *is_left ? "left" : "right";
  SPF_TRY(spf_config_string(config, key, &side, error));
  *is_left = strcmp(side, "left") == 0;
  if (*is_left || strcmp(side, "right") == 0) return SPFAST_OK;
  return spf_bad_key(SPF_CONFIG_FILE, key, "\"left\" or \"right\"", error);
}

static bool contains(const cJSON *list, const char *name) {
  for (const cJSON *item = list->child; item; item = item->next)
    if (cJSON_IsString(item) && strcmp(item->valuestring, name) == 0) return true;
  return false;
}

static spfast_status read_input_keys(spf_family_spec *family, const spf_config *config, spfast_error *error) {
  const cJSON *length = spf_json_get(config->keys, "model_max_length");
  if (!length) length = spf_json_get(config->keys, "max_len");
  if (length) {
    if (!cJSON_IsNumber(length)) return spf_bad_key(SPF_CONFIG_FILE, length->string, "a number", error);
    /* transformers writes 1e30 for no limit. */
    bool is_limit = length->valuedouble >= 1 && length->valuedouble <= INT32_MAX;
    family->max_length = is_limit ? (size_t)length->valueint : 0;
  }
  const cJSON *inputs = spf_json_get(config->keys, SPF_INPUT_NAMES_KEY);
  if (inputs) {
    if (!cJSON_IsArray(inputs)) return spf_bad_key(SPF_CONFIG_FILE, inputs->string, "a list", error);
    family->gives_type_ids = contains(inputs, "token_type_ids");
    family->gives_no_mask = !contains(inputs, "attention_mask");
  }
  SPF_TRY(read_side(config, "padding_side", &family->pads_left, error));
  if (family->pads_left) SPF_TRY(read_side(config, SPF_OWN_SIDE_KEY, &family->pads_left, error));
  SPF_TRY(read_side(config, "truncation_side", &family->truncates_left, error));
  return spf_config_flag(config, "split_special_tokens", &family->splits_special, error);
}

bool spf_is_carried_key(const char *key) {
  const char *dropped =
      "add_bos_token add_eos_token add_prefix_space added_tokens_decoder auto_map backend custom_pipelines "
      "extra_ids from_slow init_inputs is_local legacy local_files_only max_len max_length merges "
      "model_input_names model_max_length name_or_path offset pad_to_multiple_of pad_token_type_id "
      "padding_side post_processor source_spm sp_model_kwargs split_special_tokens stride target_spm "
      "tokenizer_class tokenizer_object truncation_side truncation_strategy vocab " SPF_WRITER_KEY
      " " SPF_OWN_SIDE_KEY;
  /* transformers refuses a key that names a method of the class. */
  const char *methods =
      "add_special_tokens add_tokens apply_chat_template as_target_tokenizer batch_decode batch_encode_plus "
      "build_inputs_with_special_tokens clean_up_tokenization convert_added_tokens convert_ids_to_tokens "
      "convert_to_native_format convert_tokens_to_ids convert_tokens_to_string "
      "create_token_type_ids_from_sequences decode encode encode_message_with_chat_template encode_plus "
      "from_pretrained get_added_vocab get_chat_template get_response_parser get_special_tokens_mask "
      "get_vocab "
      "num_special_tokens_to_add pad parse_response prepare_for_model prepare_seq2seq_batch push_to_hub "
      "register_for_auto_class sanitize_special_tokens save_chat_templates save_pretrained save_vocabulary "
      "set_truncation_and_padding tokenize train_new_from_iterator truncate_sequences update_post_processor";
  spf_text name = spf_text_of(key);
  if (spf_has_word(dropped, name) || spf_has_word(methods, name) || spf_is_role_key(key)) return false;
  return key[0] != '_' && !spf_text_ends_with(name, SPF_LITERAL("_file")) &&
         !spf_text_ends_with(name, SPF_LITERAL("_files"));
}

typedef struct member {
  const cJSON *item;
  size_t position;
} member;

static int compare_members(const void *left, const void *right) {
  const member *a = left;
  const member *b = right;
  int order = strcmp(a->item->string, b->item->string);
  if (order != 0) return order;
  return a->position < b->position ? -1 : 1;
}

static bool lists_additional(const cJSON *item) {
  return strcmp(item->string, SPF_ADDITIONAL_KEY) == 0 ||
         (strcmp(item->string, SPF_EXTRA_KEY) == 0 && cJSON_IsArray(item));
}

/* Sorted by key, so that the order in the file leaves no trace. */
static void write_carried_keys(spf_json_writer *json, spf_arena *arena, const spf_config *config,
                               bool replaces_additional) {
  member *members = spf_arena_allocate(arena, (size_t)cJSON_GetArraySize(config->keys), sizeof *members);
  json->out->failed |= !members;
  if (!members) return;
  size_t count = 0;
  const cJSON *item;
  cJSON_ArrayForEach(item, config->keys) {
    if (cJSON_IsNull(item) || !spf_is_carried_key(item->string)) continue;
    if (config->chat_template_count && strcmp(item->string, "chat_template") == 0) continue;
    if (replaces_additional && lists_additional(item)) continue;
    members[count] = (member){item, count};
    count++;
  }
  qsort(members, count, sizeof *members, compare_members);
  for (size_t i = 0; i < count; i++) {
    spf_text key = spf_json_text(arena, members[i].item->string);
    json->out->failed |= !key.data;
    spf_json_put_key(json, key);
    spf_json_put_tree(json, NULL, members[i].item);
  }
}

/* Whether AutoTokenizer pads on the left, where our own calls follow the slow class and pad on the right. */
static bool pads_on_other_side(const spf_setup *setup, bool is_generic) {
  const cJSON *keys = setup->config->keys;
  if (setup->spec->family.pads_left) return false;
  if (spf_json_get(keys, "padding_side")) return spf_member_is(keys, "padding_side", "left");
  return !is_generic && (setup->family->traits & SPF_FAST_PADS_LEFT);
}

static void write_settings(spf_buffer *out, const spf_setup *setup, const spf_buffer *additional,
                           bool is_generic) {
  const spf_config *config = setup->config;
  spf_json_writer json = {.out = out};
  spf_json_open_object(&json, NULL, SPF_JSON_COMPACT);
  if (additional && additional->size) {
    spf_json_open_array(&json, SPF_ADDITIONAL_KEY, SPF_JSON_COMPACT);
    for (size_t i = 0; i < SPF_ITEM_COUNT(spf_text, *additional); i++)
      spf_json_put_text(&json, NULL, SPF_ITEMS(spf_text, *additional)[i]);
    spf_json_close(&json);
  }
  write_carried_keys(&json, &setup->spec->scratch, config, additional != NULL);
  if (config->chat_template_count)
    spf_write_chat_templates(&json, config->chat_templates, config->chat_template_count);
  if (pads_on_other_side(setup, is_generic)) spf_json_put_string(&json, SPF_OWN_SIDE_KEY, "right");
  /* The generic class has another default in each release, and a converted folder keeps that so. */
  if (is_generic && !spf_json_get(config->keys, SPF_INPUT_NAMES_KEY))
    spf_json_put_bool(&json, SPF_INPUT_NAMES_KEY, false);
  spf_json_close(&json);
}

spfast_status spf_read_settings(const spf_setup *setup, const spf_buffer *additional, bool is_generic) {
  spf_spec *spec = setup->spec;
  spfast_error *error = setup->error;
  SPF_TRY(read_input_keys(&spec->family, setup->config, error));
  spf_buffer json = {.allocator = &spec->allocator};
  write_settings(&json, setup, additional, is_generic);
  bool failed = json.failed;
  if (json.size > strlen("{}")) {
    spec->family.settings = spf_arena_copy(&spec->arena, spf_buffer_text(&json));
    failed |= !spec->family.settings.data;
  }
  spf_buffer_free(&json);
  return failed ? spf_out_of_memory(error) : spf_read_chat_templates(spec, error);
}
