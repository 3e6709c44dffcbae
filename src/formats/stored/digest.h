/* Checksums that show whether a part of a written file was edited. They are part of the stored format, so
 * they never change. Spacing, escapes, the order of keys, and members that are null or false do not count,
 * nor does what `tokenizers` 1.0 respells when it saves a file. */
#ifndef SPF_FORMATS_STORED_DIGEST_H
#define SPF_FORMATS_STORED_DIGEST_H

#include <cJSON.h>

#include "base/bits.h"
#include "base/text.h"

typedef uint32_t spf_digest;

typedef struct spf_digests {
  spf_digest pipeline, added_tokens, post_processor, vocab, merges;
} spf_digests;

SPF_INLINE spf_digest spf_digest_mix(spf_digest digest, uint32_t value) {
  digest = (digest * 0x01000193U ^ value) * 0x9E3779B1U + 1;
  return digest ^ digest >> 15;
}

spf_digest spf_digest_text(spf_text text);
/* A vocabulary's digest is the sum of its entries'. */
spf_digest spf_digest_entry(spf_text name, size_t id, float score);

static inline spf_digest spf_digest_merge(spf_digest earlier, spf_text left, spf_text right) {
  return spf_digest_mix(spf_digest_mix(earlier, spf_digest_text(left)), spf_digest_text(right));
}

/* 0 for NULL. */
spf_digest spf_digest_tree(const cJSON *tree);
/* The normalizer, the pre-tokenizer, the decoder and the model's settings. */
spf_digest spf_digest_pipeline(const cJSON *root);
/* The added tokens with ids below `id_count`, in any order. */
spf_digest spf_digest_added_tokens(const cJSON *root, size_t id_count);

#endif
