/* The keys of tokenizer_config.json that do not name tokens. */
#include <stdlib.h>

#include "formats/folder/folder.h"
#include "formats/json/writer.h"

#define CHAT_TEMPLATE_FILE "chat_template.jinja"

void spf_apply_traits(spf_spec *spec, const spf_family *family) {
  spec->family.pads_left = family->traits & SPF_PADS_LEFT;
  spec->family.gives_type_ids = family->traits & SPF_TYPE_IDS;
  spec->family.gives_no_mask = family->traits & SPF_NO_MASK;
  spec->family.pad_type_id = family->pad_type_id;
  spec->family.max_length = family->max_length;
}

spfast_status spf_read_steps(spf_folder *folder) {
  static const struct {
    const char *key;
    uint32_t step;
    bool turns_off;
  } switches[] = {{"remove_space", SPF_STEP_COLLAPSE_SPACE, false},
                  {"keep_accents", SPF_STEP_STRIP_ACCENTS, true},
                  {"do_lower_case", SPF_STEP_LOWER_CASE, false},
                  {"split_by_punct", SPF_STEP_SPLIT_PUNCTUATION, false},
                  {"legacy", SPF_STEP_MANUAL_PREFIX, true}};
  spf_spec *spec = folder->spec;
  uint32_t steps = folder->family->steps;
  for (size_t i = 0; i < SPF_COUNT(switches); i++) {
    if (!(folder->family->switchable_steps & switches[i].step)) continue;
    bool value = ((steps & switches[i].step) != 0) != switches[i].turns_off;
    SPF_TRY(spf_config_flag(folder, switches[i].key, &value));
    steps = value != switches[i].turns_off ? steps | switches[i].step : steps & ~switches[i].step;
  }
  if (steps & SPF_STEP_MANUAL_PREFIX) {
    bool adds_prefix = true;
    if (folder->family->traits & SPF_READS_PREFIX_KEY)
      SPF_TRY(spf_config_flag(folder, "add_prefix_space", &adds_prefix));
    spec->prefix_space = adds_prefix ? SPFAST_PREFIX_FIRST : SPFAST_PREFIX_NEVER;
    spec->keeps_leading_space = true;
  }
  spec->family.steps = steps;
  spec->family.no_second_eos = folder->family->traits & SPF_NO_SECOND_EOS;
  return SPFAST_OK;
}

static spfast_status read_side(const spf_folder *folder, const char *key, bool *is_left) {
  const char *side = *is_left ? "left" : "right";
  SPF_TRY(spf_config_string(folder, key, &side));
  *is_left = strcmp(side, "left") == 0;
  return *is_left || strcmp(side, "right") == 0
             ? SPFAST_OK
             : spf_bad_key(folder, SPF_CONFIG_FILE, key, "\"left\" or \"right\"");
}

static bool lists(const cJSON *list, const char *name) {
  const cJSON *item;
  cJSON_ArrayForEach(item, list) {
    if (cJSON_IsString(item) && strcmp(item->valuestring, name) == 0) return true;
  }
  return false;
}

static spfast_status read_input_keys(const spf_folder *folder) {
  spf_family_spec *family = &folder->spec->family;
  const cJSON *length = spf_json_get(folder->config, "model_max_length");
  if (!length) length = spf_json_get(folder->config, "max_len");
  if (length && !cJSON_IsNumber(length))
    return spf_bad_key(folder, SPF_CONFIG_FILE, length->string, "a number");
  /* transformers writes 1e30 for no limit. */
  if (length)
    family->max_length =
        length->valuedouble >= 1 && length->valuedouble <= INT32_MAX ? (size_t)length->valueint : 0;
  const cJSON *inputs = spf_json_get(folder->config, "model_input_names");
  if (inputs && !cJSON_IsArray(inputs)) return spf_bad_key(folder, SPF_CONFIG_FILE, inputs->string, "a list");
  if (inputs) {
    family->gives_type_ids = lists(inputs, "token_type_ids");
    family->gives_no_mask = !lists(inputs, "attention_mask");
  }
  SPF_TRY(read_side(folder, "padding_side", &family->pads_left));
  SPF_TRY(read_side(folder, "truncation_side", &family->truncates_left));
  return spf_config_flag(folder, "split_special_tokens", &family->splits_special);
}

bool spf_is_carried_key(const char *key) {
  const char *dropped =
      "add_bos_token add_eos_token add_prefix_space added_tokens_decoder auto_map backend custom_pipelines "
      "extra_ids "
      "from_slow init_inputs is_local legacy local_files_only max_len max_length merges model_input_names "
      "model_max_length name_or_path offset pad_to_multiple_of pad_token_type_id padding_side post_processor "
      "source_spm sp_model_kwargs split_special_tokens stride target_spm tokenizer_class tokenizer_object "
      "truncation_side truncation_strategy vocab " SPF_WRITER_KEY;
  spf_text name = spf_text_of(key);
  for (spf_text word; spf_next_word(&dropped, &word);)
    if (spf_text_equal(name, word)) return false;
  for (int role = 0; role < SPF_ROLE_COUNT; role++)
    if (strcmp(key, spf_role_keys[role]) == 0) return false;
  return key[0] != '_' && !spf_text_ends_with(name, SPF_LITERAL("_file")) &&
         !spf_text_ends_with(name, SPF_LITERAL("_files"));
}

typedef struct member {
  const cJSON *item;
  size_t place;
} member;

static int compare_members(const void *left, const void *right) {
  const member *a = left, *b = right;
  int order = strcmp(a->item->string, b->item->string);
  return order ? order : a->place < b->place ? -1 : 1;
}

static void append_key(spf_buffer *out, spf_text key) {
  if (out->size > 1) spf_buffer_append_string(out, ",");
  spf_json_append_string(out, key);
  spf_buffer_append_string(out, ":");
}

static spfast_status append_config(spf_folder *folder, spf_buffer *out) {
  member *members =
      spf_arena_allocate(&folder->arena, (size_t)cJSON_GetArraySize(folder->config), sizeof *members);
  if (!members) return spf_out_of_memory(folder->error);
  bool has_template_file = spf_folder_has(folder, CHAT_TEMPLATE_FILE);
  size_t count = 0;
  const cJSON *item;
  cJSON_ArrayForEach(item, folder->config) {
    bool is_replaced = (has_template_file && strcmp(item->string, "chat_template") == 0) ||
                       (folder->family && strcmp(item->string, "additional_special_tokens") == 0);
    if (cJSON_IsNull(item) || is_replaced || !spf_is_carried_key(item->string)) continue;
    members[count] = (member){item, count};
    count++;
  }
  qsort(members, count, sizeof *members, compare_members);
  for (size_t i = 0; i < count; i++) {
    spf_text key = spf_json_text(&folder->arena, members[i].item->string);
    if (!key.data) return spf_out_of_memory(folder->error);
    append_key(out, key);
    spf_json_append_tree(out, members[i].item, false);
  }
  return SPFAST_OK;
}

/* The file reads as Python's text mode gives it, without a BOM. */
static spfast_status append_chat_template(spf_folder *folder, spf_buffer *out) {
  SPF_TRY(spf_folder_read(folder, CHAT_TEMPLATE_FILE));
  spf_text text = spf_buffer_text(&folder->contents);
  if (spf_utf8_valid_size(text) < text.size || memchr(text.data, '\0', text.size))
    return spf_fail(folder->error, SPFAST_ERROR_INVALID,
                    "\"" CHAT_TEMPLATE_FILE "\" is not UTF-8; save it as UTF-8");
  size_t size = 0;
  for (size_t at = spf_text_starts_with(text, SPF_LITERAL("\xEF\xBB\xBF")) ? 3 : 0; at < text.size; at++)
    if (text.data[at] != '\r' || at + 1 == text.size || text.data[at + 1] != '\n')
      folder->contents.data[size++] = text.data[at];
  append_key(out, SPF_LITERAL("chat_template"));
  spf_json_append_string(out, spf_text_slice(text, 0, size));
  return SPFAST_OK;
}

static spfast_status append_settings(spf_folder *folder, spf_buffer *out) {
  spf_buffer_append_string(out, "{");
  size_t count = SPF_ITEM_COUNT(spf_text, folder->additional);
  if (count) append_key(out, SPF_LITERAL("additional_special_tokens"));
  for (size_t i = 0; i < count; i++) {
    spf_buffer_append_string(out, i ? "," : "[");
    spf_json_append_string(out, SPF_ITEMS(spf_text, folder->additional)[i]);
  }
  if (count) spf_buffer_append_string(out, "]");
  SPF_TRY(append_config(folder, out));
  if (spf_folder_has(folder, CHAT_TEMPLATE_FILE)) SPF_TRY(append_chat_template(folder, out));
  spf_buffer_append_string(out, "}");
  if (out->failed) return spf_out_of_memory(folder->error);
  if (out->size == strlen("{}")) return SPFAST_OK;
  folder->spec->family.settings = spf_arena_copy(&folder->spec->arena, spf_buffer_text(out));
  return folder->spec->family.settings.data ? SPFAST_OK : spf_out_of_memory(folder->error);
}

spfast_status spf_read_settings(spf_folder *folder) {
  SPF_TRY(read_input_keys(folder));
  spf_buffer settings = {.allocator = &folder->spec->allocator};
  spfast_status status = append_settings(folder, &settings);
  spf_buffer_free(&settings);
  return status;
}
