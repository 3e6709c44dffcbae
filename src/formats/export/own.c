/* Tells whether the block still describes its file, and follows the edits that leave the model alone. */
#include "formats/export/own.h"

#include "formats/export/block.h"
#include "formats/export/digest.h"
#include "formats/import/parts.h"

static bool has_digest(const cJSON *block, const char *part, spf_digest digest) {
  const cJSON *stored = spf_json_get(spf_json_get(block, "digests"), part);
  return cJSON_IsNumber(stored) && stored->valuedouble == (double)digest;
}

static bool has_same_tables(const cJSON *block, const spf_tables *tables) {
  spf_digest vocabulary = 0, merges = 0;
  const spf_entry *entries = SPF_ITEMS(const spf_entry, tables->entries);
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_entry, tables->entries); i++)
    vocabulary += spf_digest_entry(entries[i].text, (size_t)entries[i].id, entries[i].score);
  const spf_pair *pairs = SPF_ITEMS(const spf_pair, tables->pairs);
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_pair, tables->pairs); i++)
    merges = spf_digest_merge(merges, pairs[i].left, pairs[i].right);
  return has_digest(block, "vocab", vocabulary) && has_digest(block, "merges", merges);
}

static bool is_new_token(const cJSON *item, int32_t id_count) {
  int32_t id;
  return spf_json_int(spf_json_get(item, "id"), &id) && id >= id_count;
}

/* The general reader matches those as `tokenizers` does, but cannot run the exact style's regexes. */
static bool is_for_general_reader(const cJSON *root, int32_t id_count) {
  const cJSON *item;
  cJSON_ArrayForEach(item, spf_json_get(spf_json_get(root, "normalizer"), "normalizers")) {
    if (spf_json_get(spf_json_get(item, "pattern"), "Regex")) return false;
  }
  if (spf_json_get(root, "pre_tokenizer")) return false;
  cJSON_ArrayForEach(item, spf_json_get(root, "added_tokens")) {
    if (is_new_token(item, id_count) && spf_member_is_true(item, "normalized")) return true;
  }
  return false;
}

static bool is_unedited(const cJSON *block, const spf_tables *tables, int32_t id_count) {
  const cJSON *root = tables->root;
  return !spf_json_get(root, "piece_normalizer") &&
         has_digest(block, "pipeline", spf_digest_pipeline(root)) &&
         has_digest(block, "added_tokens", spf_digest_added_tokens(root, (size_t)id_count)) &&
         !is_for_general_reader(root, id_count) && has_same_tables(block, tables);
}

static spfast_status add_new_tokens(spf_spec *spec, const cJSON *root, int32_t id_count,
                                    spfast_error *error) {
  bool has_warned = false;
  int32_t next_id = id_count;
  const cJSON *item;
  cJSON_ArrayForEach(item, spf_json_get(root, "added_tokens")) {
    if (!is_new_token(item, id_count)) continue;
    spf_token token;
    SPF_TRY(spf_import_token(spec, item, &token, error));
    /* `tokenizers` would renumber it. */
    if (token.id != next_id++ || spf_find_piece(spec, token.text) >= 0)
      return spf_fail(error, SPFAST_ERROR_INVALID,
                      "the added token %s cannot have the id %d: a new token takes the next free id, and a "
                      "piece keeps its own",
                      spf_quote(token.text).text, token.id);
    if (token.normalized && !has_warned)
      spf_lines_add(&spec->warnings,
                    "the added token %s is marked normalized, but is matched as it is spelled; mark it "
                    "otherwise so that tokenizers agrees",
                    spf_quote(token.text).text);
    has_warned |= token.normalized;
    SPF_TRY(spf_spec_add_token(spec, token, error));
  }
  return SPFAST_OK;
}

spfast_status spf_read_own_json(spf_spec *spec, const spf_tables *tables, bool *is_own, spfast_error *error) {
  const cJSON *root = tables->root, *block = spf_json_get(spf_json_get(root, "model"), "spfast");
  *is_own = false;
  int32_t version, id_count;
  if (!spf_json_int(spf_json_get(block, "version"), &version)) return SPFAST_OK;
  if (version != SPF_BLOCK_VERSION)
    return spf_fail(error, SPFAST_ERROR_UNSUPPORTED,
                    "model.spfast has version %d, and this release reads only %d; update spfast", version,
                    SPF_BLOCK_VERSION);
  if (!spf_json_int(spf_json_get(block, "id_count"), &id_count) || id_count < 0 ||
      !is_unedited(block, tables, id_count)) {
    spf_lines_add(&spec->warnings, "the file was changed after spfast wrote it, so it gives the results of "
                                   "tokenizers, not the original model's");
    return SPFAST_OK;
  }
  *is_own = true;
  SPF_TRY(spf_read_block(spec, tables, block, error));
  SPF_TRY(add_new_tokens(spec, root, id_count, error));
  spf_import_input_defaults(spec, root);
  if (has_digest(block, "post_processor", spf_digest_tree(spf_json_get(root, "post_processor"))))
    return SPFAST_OK;
  spec->family.no_second_eos = false;
  return spf_import_post_processor(spec, root, error);
}
