/* Tells whether the block still describes its file, and follows the edits that leave the model alone. */
#include "formats/stored/own.h"

#include "formats/hf_read/parts.h"
#include "formats/stored/added_tokens.h"
#include "formats/stored/digest.h"
#include "formats/stored/format.h"
#include "formats/stored/read.h"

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

static bool adds_normalized_token(const cJSON *root, int32_t id_count) {
  const cJSON *item;
  cJSON_ArrayForEach(item, spf_json_get(root, "added_tokens")) {
    int32_t id;
    if (spf_json_int(spf_json_get(item, "id"), &id) && id >= id_count &&
        spf_member_is_true(item, "normalized"))
      return true;
  }
  return false;
}

static spfast_status follow_post_processor(spf_spec *spec, const cJSON *root, spfast_error *error) {
  spf_template single = spec->family.single;
  SPF_TRY(spf_import_post_processor(spec, root, error));
  if (!spf_templates_equal(&single, &spec->family.single)) spec->family.no_second_eos = false;
  return SPFAST_OK;
}

/* With `has_fallback`, hf_read can run the file too. It then takes the edits of tokens that it follows more
 * exactly than we can here. */
static spfast_status read_with_block(spf_spec *spec, const spf_tables *tables, const cJSON *block,
                                     bool has_fallback, bool *is_own, spfast_error *error) {
  const cJSON *root = tables->root;
  int32_t version = 0, id_count = -1;
  if (spf_json_int(spf_json_get(block, "version"), &version) && version > SPF_BLOCK_VERSION)
    return spf_fail(error, SPFAST_ERROR_UNSUPPORTED,
                    "a newer spfast wrote the file: its block has version %d, and this release reads up to "
                    "%d; update spfast",
                    version, SPF_BLOCK_VERSION);
  spf_json_int(spf_json_get(block, "id_count"), &id_count);
  bool has_old_tokens = has_digest(block, "added_tokens", spf_digest_added_tokens(root, (size_t)id_count));
  *is_own = version > 0 && id_count > 0 && (size_t)id_count <= SPF_MAX_IDS &&
            has_digest(block, "pipeline", spf_digest_pipeline(root)) &&
            (!has_fallback || (has_old_tokens && !adds_normalized_token(root, id_count))) &&
            has_same_tables(block, tables);
  if (!*is_own) {
    spf_messages_add(&spec->warnings,
                     "the file was changed after spfast wrote it, so it gives the results of "
                     "tokenizers, not the original model's");
    return SPFAST_OK;
  }
  SPF_TRY(spf_read_block(spec, tables, block, error));
  SPF_TRY(spf_follow_added_tokens(spec, root, id_count, !has_old_tokens, error));
  spf_import_input_defaults(spec, root);
  if (has_digest(block, "post_processor", spf_digest_tree(spf_json_get(root, "post_processor"))))
    return SPFAST_OK;
  return follow_post_processor(spec, root, error);
}

static cJSON *detach_block_step(cJSON *steps) {
  cJSON *step;
  cJSON_ArrayForEach(step, steps) {
    if (spf_member_is(spf_json_get(step, "pattern"), "String", SPF_BLOCK_PATTERN) &&
        cJSON_IsString(spf_json_get(step, "content")))
      return cJSON_DetachItemViaPointer(steps, step);
  }
  return NULL;
}

/* The block is taken out of the tree, so that neither the digests nor hf_read see it. */
spfast_status spf_read_own_json(spf_spec *spec, const spf_tables *tables, bool *is_own, spfast_error *error) {
  *is_own = false;
  cJSON *decoder = cJSON_GetObjectItemCaseSensitive(tables->root, "decoder");
  cJSON *block = cJSON_DetachItemFromObjectCaseSensitive(decoder, SPF_BLOCK_KEY);
  if (block) return read_with_block(spec, tables, block, true, is_own, error);
  cJSON *step = detach_block_step(cJSON_GetObjectItemCaseSensitive(decoder, "decoders"));
  if (!step) return SPFAST_OK;
  SPF_TRY(
      spf_json_parse(&spec->scratch, spf_text_of(spf_json_get(step, "content")->valuestring), &block, error));
  return read_with_block(spec, tables, block, false, is_own, error);
}
