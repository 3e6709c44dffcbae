#include "formats/export/digest.h"

#include "base/bits.h"
#include "formats/json.h"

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

static spf_digest digest_member(const cJSON *member) {
  if (cJSON_IsNull(member)) return 0;
  return spf_digest_mix(spf_digest_text(spf_text_of(member->string)), spf_digest_tree(member));
}

/* The parser has limited the depth. */
spf_digest spf_digest_tree(const cJSON *tree) {
  if (!tree || cJSON_IsNull(tree)) return 0;
  if (cJSON_IsString(tree)) return spf_digest_text(spf_text_of(tree->valuestring));
  if (cJSON_IsNumber(tree)) return spf_digest_mix(1, (uint32_t)tree->valueint);
  if (cJSON_IsBool(tree)) return spf_digest_mix(2, cJSON_IsTrue(tree) != 0);
  spf_digest digest = 3;
  for (const cJSON *item = tree->child; item; item = item->next)
    digest =
        cJSON_IsArray(tree) ? spf_digest_mix(digest, spf_digest_tree(item)) : digest + digest_member(item);
  return digest;
}

spf_digest spf_digest_pipeline(const cJSON *root) {
  static const char *const parts[] = {"normalizer", "pre_tokenizer", "decoder"};
  static const char *const settings[] = {"type",
                                         "dropout",
                                         "unk_token",
                                         "unk_id",
                                         "byte_fallback",
                                         "ignore_merges",
                                         "fuse_unk",
                                         "end_of_word_suffix",
                                         "continuing_subword_prefix"};
  spf_digest digest = 0;
  for (size_t i = 0; i < SPF_COUNT(parts); i++)
    digest = spf_digest_mix(digest, spf_digest_tree(spf_json_get(root, parts[i])));
  for (size_t i = 0; i < SPF_COUNT(settings); i++)
    digest = spf_digest_mix(digest, spf_digest_tree(spf_json_get(spf_json_get(root, "model"), settings[i])));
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
