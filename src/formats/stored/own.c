/* Tells whether the block still describes its file, and follows the edits that leave the model alone. */
#include "formats/stored/own.h"

#include "formats/hf_read/parts.h"
#include "formats/hf_read/read.h"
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

/* A family's steps, and any flag but `special`, make our own pipeline find a token as transformers' slow
 * classes do. Without those it finds what `tokenizers` finds. */
static bool can_follow_new_tokens(const cJSON *root, const cJSON *block, int32_t id_count) {
  bool has_steps = spf_json_get(block, "steps") != NULL;
  int32_t next_id = id_count;
  const cJSON *item;
  cJSON_ArrayForEach(item, spf_json_get(root, "added_tokens")) {
    int32_t id;
    if (!spf_json_int(spf_json_get(item, "id"), &id) || id < id_count) continue;
    spf_token token = spf_token_flags(item);
    if (id != next_id || has_steps || token.normalized || token.single_word || token.lstrip || token.rstrip)
      return false;
    next_id++;
  }
  return true;
}

static spfast_status follow_new_tokens(spf_spec *spec, const cJSON *root, int32_t id_count,
                                       spfast_error *error) {
  const cJSON *item;
  cJSON_ArrayForEach(item, spf_json_get(root, "added_tokens")) {
    spf_token token;
    SPF_TRY(spf_import_token(spec, item, &token, error));
    if (token.id < id_count) continue;
    int32_t piece = spf_find_piece(spec, token.text);
    if (piece >= 0 && (piece == spec->unknown_piece || spf_piece_id(spec, piece) != spf_unknown_id(spec)))
      return spf_fail(error, SPFAST_ERROR_INVALID,
                      "the added token %s cannot have the id %d, since it is the piece %d; give it that id",
                      spf_quote(token.text).text, token.id, spf_piece_id(spec, piece));
    SPF_TRY(spf_spec_add_token(spec, token, error));
  }
  return SPFAST_OK;
}

static spfast_status follow_post_processor(spf_spec *spec, const cJSON *root, spfast_error *error) {
  spf_template single = spec->family.single;
  SPF_TRY(spf_import_post_processor(spec, root, error));
  if (!spf_templates_equal(&single, &spec->family.single)) spec->family.no_second_eos = false;
  return SPFAST_OK;
}

static spfast_status read_by_block(spf_spec *spec, const spf_tables *tables, const cJSON *block,
                                   int32_t id_count, spfast_error *error) {
  const cJSON *root = tables->root;
  SPF_TRY(spf_read_block(spec, tables, block, error));
  SPF_TRY(follow_new_tokens(spec, root, id_count, error));
  if (has_digest(block, "post_processor", spf_digest_tree(spf_json_get(root, "post_processor"))))
    return SPFAST_OK;
  return follow_post_processor(spec, root, error);
}

static spfast_status read_with_block(spf_spec *spec, const spf_tables *tables, spf_text json,
                                     const cJSON *block, spfast_error *error) {
  const cJSON *root = tables->root;
  int32_t version = 0, id_count = -1;
  if (spf_json_int(spf_json_get(block, "version"), &version) && version > SPF_BLOCK_VERSION)
    return spf_fail(error, SPFAST_ERROR_UNSUPPORTED,
                    "a newer spfast wrote the file: its block has version %d, and this release reads up to "
                    "%d; update spfast",
                    version, SPF_BLOCK_VERSION);
  spf_json_int(spf_json_get(block, "id_count"), &id_count);
  bool has_same_ids =
      version > 0 && id_count > 0 && (size_t)id_count <= SPF_MAX_IDS && has_same_tables(block, tables);
  bool has_same_model = has_same_ids && has_digest(block, "pipeline", spf_digest_pipeline(root));
  if (has_same_model && has_digest(block, "added_tokens", spf_digest_added_tokens(root, (size_t)id_count)) &&
      can_follow_new_tokens(root, block, id_count)) {
    SPF_TRY(read_by_block(spec, tables, block, id_count, error));
  } else {
    SPF_TRY(spf_read_hf_json(spec, tables, json, error));
    if (has_same_ids) SPF_TRY(spf_read_block_settings(spec, block, error));
  }
  if (!has_same_model)
    spf_messages_add(&spec->warnings,
                     "the file was changed after spfast wrote it, so it gives the results of "
                     "tokenizers, not the original model's");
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
  if (step && !block)
    SPF_TRY(spf_json_parse(&spec->scratch, spf_text_of(spf_json_get(step, "content")->valuestring), &block,
                           error));
  return block ? read_with_block(spec, tables, json, block, error)
               : spf_read_hf_json(spec, tables, json, error);
}
