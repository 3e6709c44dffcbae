/* Tells whether the block still describes its file, and follows the edits that leave the model alone. */
#include "formats/stored/own.h"

#include "formats/hf_read/parts.h"
#include "formats/hf_read/read.h"
#include "formats/stored/digest.h"
#include "formats/stored/format.h"
#include "formats/stored/new_tokens.h"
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

static spfast_status follow_post_processor(spf_spec *spec, const cJSON *root, spfast_error *error) {
  spf_template single = spec->family.single;
  SPF_TRY(spf_import_post_processor(spec, root, error));
  if (!spf_templates_equal(&single, &spec->family.single)) spec->family.no_second_eos = false;
  return SPFAST_OK;
}

static spfast_status check_version(const cJSON *block, int32_t *version, spfast_error *error) {
  if (!spf_json_int(spf_json_get(block, "version"), version) || *version <= SPF_BLOCK_VERSION)
    return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_UNSUPPORTED,
                  "a newer spfast wrote the file: its block has version %d, and this release reads up to "
                  "%d; update spfast",
                  *version, SPF_BLOCK_VERSION);
}

static spfast_status read_by_block(spf_spec *spec, const spf_own_file *file, spfast_error *error) {
  const cJSON *root = file->tables->root;
  SPF_TRY(spf_read_block(spec, file->tables, file->block, error));
  SPF_TRY(spf_follow_new_tokens(spec, file, error));
  if (has_digest(file->block, "post_processor", spf_digest_tree(spf_json_get(root, "post_processor"))))
    return SPFAST_OK;
  return follow_post_processor(spec, root, error);
}

static spfast_status read_by_steps(spf_spec *spec, const spf_own_file *file, bool has_same_ids,
                                   spfast_error *error) {
  SPF_TRY(spf_read_hf_json(spec, file->tables, file->json, error));
  return has_same_ids ? spf_read_block_settings(spec, file->block, error) : SPFAST_OK;
}

/* For a file in which nothing but the added tokens and the template may have changed. */
static spfast_status read_with_same_model(spf_spec *spec, const spf_own_file *file, spfast_error *error) {
  spf_digest old_tokens = spf_digest_added_tokens(file->tables->root, (size_t)file->id_count);
  if (has_digest(file->block, "added_tokens", old_tokens) && spf_can_follow_new_tokens(file)) {
    SPF_TRY(read_by_block(spec, file, error));
  } else {
    SPF_TRY(read_by_steps(spec, file, true, error));
    spec->model = spf_spec_new(&spec->allocator);
    if (!spec->model) return spf_out_of_memory(error);
    SPF_TRY(spf_read_block(spec->model, file->tables, file->block, error));
  }
  if (file->loses_normalized_tokens) spf_match_as_spelled(spec, file);
  return SPFAST_OK;
}

static spfast_status read_with_block(spf_spec *spec, spf_own_file *file, spfast_error *error) {
  const cJSON *root = file->tables->root;
  int32_t version = 0;
  SPF_TRY(check_version(file->block, &version, error));
  spf_json_int(spf_json_get(file->block, "id_count"), &file->id_count);
  bool has_same_ids = version > 0 && file->id_count > 0 && (size_t)file->id_count <= SPF_MAX_IDS &&
                      has_same_tables(file->block, file->tables);
  if (has_same_ids && has_digest(file->block, "pipeline", spf_digest_pipeline(root))) {
    SPF_TRY(read_with_same_model(spec, file, error));
  } else {
    SPF_TRY(read_by_steps(spec, file, has_same_ids, error));
    spf_messages_add(&spec->warnings,
                     "the file was changed after spfast wrote it, so it gives the results of "
                     "tokenizers, not the original model's");
  }
  spf_import_input_defaults(spec, root);
  return SPFAST_OK;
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
spfast_status spf_read_own_json(spf_spec *spec, const spf_tables *tables, spf_text json,
                                spfast_error *error) {
  cJSON *decoder = cJSON_GetObjectItemCaseSensitive(tables->root, "decoder");
  cJSON *block = cJSON_DetachItemFromObjectCaseSensitive(decoder, SPF_BLOCK_KEY);
  cJSON *step = detach_block_step(cJSON_GetObjectItemCaseSensitive(decoder, "decoders"));
  spf_own_file file = {tables, json};
  if (step && !block) {
    SPF_TRY(spf_json_parse(&spec->scratch, spf_text_of(spf_json_get(step, "content")->valuestring), &block,
                           error));
    file.loses_normalized_tokens = !spf_json_get(block, SPF_BLOCK_REVISION_KEY);
  }
  file.block = block;
  return block ? read_with_block(spec, &file, error) : spf_read_hf_json(spec, tables, json, error);
}
