#include "formats/hf_read/read.h"

#include "formats/hf_read/parts.h"

/* Old files name no type, and are told by whether their vocabulary is a list or an object. */
static spfast_status read_algorithm(spf_spec *spec, const cJSON *root, spfast_error *error) {
  const cJSON *model = spf_json_get(root, "model");
  const cJSON *vocab = spf_json_get(model, "vocab");
  if (!cJSON_IsObject(model) || (!vocab && !spf_json_get(model, "type")))
    return spf_fail(
        error, SPFAST_ERROR_INVALID,
        "this JSON has no model.vocab, so it is not a tokenizer.json; pass the model or its folder");
  bool has_no_type = !spf_json_get(model, "type");
  if (spf_member_is_true(model, "byte_level"))
    return spf_refuse_step("model", model, "of the ByteLevel kind", error);
  if ((has_no_type || spf_step_is(model, "Unigram")) && cJSON_IsArray(vocab))
    spec->algorithm = SPFAST_UNIGRAM;
  else if ((has_no_type || spf_step_is(model, "BPE")) && cJSON_IsObject(vocab) &&
           cJSON_IsArray(spf_json_get(model, "merges")))
    spec->algorithm = SPFAST_BPE;
  else if (spf_step_is(model, "WordLevel") && cJSON_IsObject(vocab))
    spec->algorithm = SPFAST_WORD;
  else if (spf_step_is(model, "BPE") || spf_step_is(model, "Unigram"))
    return spf_fail(error, SPFAST_ERROR_INVALID,
                    "model.vocab or model.merges is missing or misshapen; get the file again");
  else
    return spf_refuse_step("model", model, has_no_type ? "(WordPiece or WordLevel)" : "", error);
  return SPFAST_OK;
}

/* A model may be trained to keep its spaces as they are. One that knows only U+2581 has lost a step. */
static spfast_status check_spaces(const spf_spec *spec, const cJSON *root, spfast_error *error) {
  bool knows_only_mark =
      spf_find_piece(spec, SPF_LITERAL(SPF_SPACE_MARK)) >= 0 && spf_find_piece(spec, SPF_LITERAL(" ")) < 0;
  if (spec->normalizer.escape_whitespace || !knows_only_mark) return SPFAST_OK;
  return spf_refuse_step("model", spf_json_get(root, "model"),
                         "with no Metaspace or Replace step that turns spaces into U+2581", error);
}

static spfast_id special_named(const spf_spec *spec, const char *name) {
  for (size_t i = 0; name && i < spf_token_count(spec); i++)
    if (spf_token_at(spec, i)->special && spf_text_equal(spf_token_at(spec, i)->text, spf_text_of(name)))
      return spf_token_at(spec, i)->id;
  return SPFAST_NO_ID;
}

/* Only version 2.0 of the format can name roles, under the key that starts each row. Else they go by the
 * usual spellings. */
static void read_roles(spf_spec *spec, const cJSON *root) {
  static const char *const names[SPF_ROLE_COUNT][4] = {
      [SPFAST_ROLE_BOS] = {"bos_token", "<s>", "<bos>"},
      [SPFAST_ROLE_EOS] = {"eos_token", "</s>", "<eos>"},
      [SPFAST_ROLE_PAD] = {"pad_token", "<pad>", "[PAD]"},
      [SPFAST_ROLE_SEP] = {"sep_token", "[SEP]", "<sep>"},
      [SPFAST_ROLE_CLS] = {"cls_token", "[CLS]", "<cls>"},
      [SPFAST_ROLE_MASK] = {"mask_token", "<mask>", "[MASK]"}};
  const cJSON *named = spf_json_get(root, "role_to_token");
  for (int role = SPFAST_ROLE_BOS; role < SPF_ROLE_COUNT; role++) {
    spfast_id id = special_named(spec, cJSON_GetStringValue(spf_json_get(named, names[role][0])));
    for (size_t i = 1; id < 0 && names[role][i]; i++) id = special_named(spec, names[role][i]);
    spec->roles[role] = id;
  }
}

void spf_import_input_defaults(spf_spec *spec, const cJSON *root) {
  const cJSON *truncation = spf_json_get(root, "truncation");
  const cJSON *padding = spf_json_get(root, "padding");
  int32_t value;
  if (spf_json_int(spf_json_get(truncation, "max_length"), &value) && value > 0)
    spec->family.max_length = (size_t)value;
  if (spf_json_int(spf_json_get(padding, "pad_id"), &value)) spec->roles[SPFAST_ROLE_PAD] = value;
  spf_json_int(spf_json_get(padding, "pad_type_id"), &spec->family.pad_type_id);
  if (truncation) spec->family.truncates_left = spf_member_is(truncation, "direction", "Left");
  if (padding) spec->family.pads_left = spf_member_is(padding, "direction", "Left");
}

spfast_status spf_read_hf_json(spf_spec *spec, const spf_tables *tables, spf_text json, spfast_error *error) {
  const cJSON *root = tables->root;
  spec->runs_hf_steps = true;
  spec->ids_are_final = true;
  spec->keeps_nul_piece = true;
  SPF_TRY(read_algorithm(spec, root, error));
  if (spf_json_get(root, "version") && !spf_member_is(root, "version", "1.0") &&
      !spf_member_is(root, "version", "2.0"))
    return spf_fail(error, SPFAST_ERROR_UNSUPPORTED,
                    "the file's version is neither 1.0 nor 2.0; update spfast");
  SPF_TRY(spf_import_pipeline(spec, root, error));
  SPF_TRY(spf_import_post_processor(spec, root, error));
  SPF_TRY(spf_import_vocabulary(spec, tables, error));
  SPF_TRY(check_spaces(spec, root, error));
  SPF_TRY(spf_import_decoder(spec, root, error));
  if (spec->algorithm == SPFAST_BPE) SPF_TRY(spf_import_merges(spec, tables, error));
  read_roles(spec, root);
  spf_import_input_defaults(spec, root);
  spec->original.json = spf_arena_copy(&spec->arena, json);
  return spec->original.json.data ? SPFAST_OK : spf_out_of_memory(error);
}
