#include "formats/stored/new_tokens.h"

#include "formats/hf_read/parts.h"

static const cJSON *added_tokens(const spf_own_file *file) {
  return spf_json_get(file->tables->root, "added_tokens");
}

/* Empty if the item is malformed, which reading it then reports. */
static const char *content_of(const cJSON *item) {
  const char *content = cJSON_GetStringValue(spf_json_get(item, "content"));
  return content ? content : "";
}

static bool has_space(const char *content) {
  return strchr(content, ' ') || strstr(content, SPF_SPACE_MARK);
}

/* ---- Normalized tokens ---- */

static bool only_escapes_spaces(const cJSON *step) {
  return spf_step_is(step, "Replace") && spf_member_is(spf_json_get(step, "pattern"), "String", " ") &&
         spf_member_is(step, "content", SPF_SPACE_MARK);
}

/* Whether the steps change nothing but the spelling of spaces. A prefix counts as a change: after a
 * normalized token, Metaspace takes a space for it. */
static bool leaves_text_alone(const spf_own_file *file) {
  if (cJSON_GetNumberValue(spf_json_get(file->block, "prefix_space")) != SPFAST_PREFIX_NEVER) return false;
  const cJSON *name;
  cJSON_ArrayForEach(name, spf_json_get(file->block, "switches")) {
    if (cJSON_IsString(name) && strcmp(name->valuestring, "remove_extra_whitespace") == 0) return false;
  }
  const cJSON *normalizer = spf_json_get(file->tables->root, "normalizer");
  if (!spf_step_is(normalizer, "Sequence")) return !normalizer || only_escapes_spaces(normalizer);
  const cJSON *step;
  cJSON_ArrayForEach(step, spf_json_get(normalizer, "normalizers")) {
    if (!only_escapes_spaces(step)) return false;
  }
  return true;
}

/* Whether `other` can start inside `content`, and not hold it. */
static bool may_start_inside(const char *content, const char *other) {
  size_t size = strlen(content), other_size = strlen(other);
  for (size_t at = other_size < size ? 0 : 1; at < size; at++)
    if (memcmp(content + at, other, spf_min(size - at, other_size)) == 0) return true;
  return false;
}

/* `tokenizers` looks for all other tokens first. `*budget` bounds the work over all calls. */
static bool may_lose_to_other_token(const spf_own_file *file, const char *content, int64_t *budget) {
  const cJSON *other;
  cJSON_ArrayForEach(other, added_tokens(file)) {
    *budget -= (int64_t)(strlen(content) + strlen(content_of(other))) + 1;
    if (*budget < 0) return true;
    if (!spf_member_is_true(other, "normalized") && may_start_inside(content, content_of(other))) return true;
  }
  return false;
}

/* ---- Any token ---- */

/* These steps run before our own pipeline looks for tokens, or take some for themselves. */
static bool is_changed_by_family(const spf_own_file *file, const spf_token *token, const char *content) {
  int32_t steps = 0;
  spf_json_int(spf_json_get(file->block, "steps"), &steps);
  if ((steps & SPF_STEP_LOWER_CASE) && !token->special && !token->normalized) return true;
  if ((steps & SPF_STEP_LANGUAGE_TAG) && strstr(content, ">>")) return true;
  return (steps & SPF_STEP_MANUAL_PREFIX) && has_space(content);
}

bool spf_can_follow_new_tokens(const spf_own_file *file) {
  int64_t budget = 1 << 22;
  bool is_text_left_alone = leaves_text_alone(file);
  int32_t next_id = file->id_count;
  const cJSON *item;
  cJSON_ArrayForEach(item, added_tokens(file)) {
    int32_t id;
    if (!spf_json_int(spf_json_get(item, "id"), &id) || id < file->id_count) continue;
    if (id != next_id) return false;
    next_id++;
    spf_token token = spf_token_flags(item);
    const char *content = content_of(item);
    /* Our own pipeline reads these flags as transformers' slow classes do. */
    if (token.single_word || token.lstrip || token.rstrip) return false;
    if (token.normalized && file->loses_normalized_tokens) continue;
    if (is_changed_by_family(file, &token, content)) return false;
    if (!token.normalized) continue;
    if (!is_text_left_alone || has_space(content) || may_lose_to_other_token(file, content, &budget))
      return false;
  }
  return true;
}

spfast_status spf_follow_new_tokens(spf_spec *spec, const spf_own_file *file, spfast_error *error) {
  const cJSON *item;
  cJSON_ArrayForEach(item, added_tokens(file)) {
    spf_token token;
    SPF_TRY(spf_import_token(spec, item, &token, error));
    if (token.id < file->id_count) continue;
    int32_t piece = spf_find_piece(spec, token.text);
    if (piece >= 0 && (piece == spec->unknown_piece || spf_piece_id(spec, piece) != spf_unknown_id(spec)))
      return spf_fail(error, SPFAST_ERROR_INVALID,
                      "the added token %s cannot have the id %d, since it is the piece %d; give it that id",
                      spf_quote(token.text).text, token.id, spf_piece_id(spec, piece));
    SPF_TRY(spf_spec_add_token(spec, token, error));
  }
  return SPFAST_OK;
}

void spf_match_as_spelled(spf_spec *spec, const spf_own_file *file) {
  spf_text marked = {0};
  for (size_t i = 0; i < spf_token_count(spec); i++) {
    spf_token *token = SPF_ITEMS(spf_token, spec->tokens) + i;
    bool is_from_block = !spec->runs_hf_steps && token->id < file->id_count;
    if (!token->normalized || is_from_block) continue;
    marked = token->text;
    /* In our own pipeline the flag only spares the token from lower-casing. */
    if (spec->runs_hf_steps) token->normalized = false;
  }
  if (marked.size)
    spf_messages_add(&spec->warnings,
                     "the added token %s is marked normalized, but is matched as it is spelled; unmark it so "
                     "that tokenizers agrees",
                     spf_quote(marked).text);
}
