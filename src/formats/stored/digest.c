#include "formats/stored/digest.h"

#include "formats/hf_read/steps.h"

spf_digest spf_digest_text(spf_text text) {
  spf_digest digest = (spf_digest)text.size;
  size_t at = 0;
  for (; at + 4 <= text.size; at += 4) digest = spf_digest_mix(digest, spf_load32(text.data + at));
  uint32_t rest = 0;
  for (; at < text.size; at++) rest = rest << 8 | (uint8_t)text.data[at];
  return spf_digest_mix(digest, rest);
}

static uint32_t bits_of(float number) {
  uint32_t bits = 0;
  if (number != 0) memcpy(&bits, &number, sizeof bits); /* some writers drop the sign of zero */
  return bits;
}

spf_digest spf_digest_entry(spf_text name, size_t id, float score) {
  return spf_digest_mix(spf_digest_mix(spf_digest_text(name), (uint32_t)id), bits_of(score));
}

/* `tokenizers` 1.0 saves a regex as an object that also names its syntax. */
static spf_digest digest_member(const cJSON *member) {
  const cJSON *value = member;
  if (strcmp(member->string, "Regex") == 0 && spf_member_is(member, "syntax", "oniguruma"))
    value = spf_json_get(member, "pattern");
  spf_digest digest = spf_digest_tree(value);
  return digest ? spf_digest_mix(spf_digest_text(spf_text_of(member->string)), digest) : 0;
}

/* The parser has limited the depth. */
spf_digest spf_digest_tree(const cJSON *tree) {
  enum { TRUE_DIGEST = 2, EMPTY_DIGEST = 3 };
  if (!tree || cJSON_IsNull(tree) || cJSON_IsFalse(tree)) return 0;
  if (cJSON_IsString(tree)) return spf_digest_text(spf_text_of(tree->valuestring));
  if (cJSON_IsNumber(tree))
    return spf_digest_mix(tree->valuedouble != tree->valueint, (uint32_t)tree->valueint);
  if (cJSON_IsTrue(tree)) return TRUE_DIGEST;
  spf_digest digest = EMPTY_DIGEST;
  for (const cJSON *item = tree->child; item; item = item->next)
    digest =
        cJSON_IsArray(tree) ? spf_digest_mix(digest, spf_digest_tree(item)) : digest + digest_member(item);
  return digest;
}

static spf_digest mix_member(spf_digest digest, const cJSON *object, const char *key) {
  return spf_digest_mix(digest, spf_digest_tree(spf_json_get(object, key)));
}

enum { SPLITS_AT_SPACES = 4, SPLITS_AT_WHITE_SPACE = 5 };

/* Version 2 of tokenizer.json spells a Metaspace as a "piece_normalizer" and, if it splits, a Split. That
 * member also stands for a WhitespaceSplit before it. Both spellings get the same digest. */
static spf_digest mix_pre_tokenizer(spf_digest digest, const cJSON *step) {
  if (spf_step_is(step, "WhitespaceSplit")) return spf_digest_mix(digest, SPLITS_AT_WHITE_SPACE);
  if (spf_step_is(step, "Metaspace") && !spf_json_get(step, "add_prefix_space")) {
    digest = mix_member(mix_member(digest, step, "replacement"), step, "prepend_scheme");
    return cJSON_IsFalse(spf_json_get(step, "split")) ? digest : spf_digest_mix(digest, SPLITS_AT_SPACES);
  }
  bool splits_at_spaces = spf_member_is(spf_json_get(step, "pattern"), "String", SPF_SPACE_MARK) &&
                          spf_member_is(step, "behavior", "MergedWithNext") &&
                          !spf_member_is_true(step, "invert");
  return spf_digest_mix(digest, splits_at_spaces ? SPLITS_AT_SPACES : spf_digest_tree(step));
}

static spf_digest mix_pre_tokenizers(spf_digest digest, const cJSON *root) {
  const cJSON *metaspace = spf_json_get(root, "piece_normalizer");
  const cJSON *top = spf_json_get(root, "pre_tokenizer"), *step;
  bool splits_at_white_space = spf_member_is(metaspace, "whitespace_match", "any_unicode");
  if (splits_at_white_space) digest = spf_digest_mix(digest, SPLITS_AT_WHITE_SPACE);
  if (splits_at_white_space || spf_member_is(metaspace, "whitespace_match", "only_space"))
    digest = mix_member(mix_member(digest, metaspace, "replacement"), metaspace, "prepend");
  else if (metaspace)
    digest = mix_member(digest, root, "piece_normalizer");
  if (top && !spf_step_is(top, "Sequence")) return mix_pre_tokenizer(digest, top);
  cJSON_ArrayForEach(step, spf_json_get(top, "pretokenizers")) digest = mix_pre_tokenizer(digest, step);
  return digest;
}

spf_digest spf_digest_pipeline(const cJSON *root) {
  static const char *const settings[] = {"type",
                                         "dropout",
                                         "unk_token",
                                         "unk_id",
                                         "byte_fallback",
                                         "byte_level",
                                         "ignore_merges",
                                         "fuse_unk",
                                         "end_of_word_suffix",
                                         "continuing_subword_prefix"};
  spf_digest digest = mix_member(0, root, "normalizer");
  digest = mix_pre_tokenizers(digest, root);
  digest = mix_member(digest, root, "decoder");
  for (size_t i = 0; i < SPF_COUNT(settings); i++)
    digest = mix_member(digest, spf_json_get(root, "model"), settings[i]);
  return digest;
}

spf_digest spf_digest_added_tokens(const cJSON *root, size_t id_count) {
  spf_digest digest = 0;
  const cJSON *token;
  cJSON_ArrayForEach(token, spf_json_get(root, "added_tokens")) {
    int32_t id;
    if (!spf_json_int(spf_json_get(token, "id"), &id) || id < 0 || (size_t)id < id_count)
      digest += spf_digest_mix(0, spf_digest_tree(token));
  }
  return digest;
}
