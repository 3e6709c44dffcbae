/* The block: what a tokenizer.json of ours holds beyond what `tokenizers` reads. It is a stored
 * format, described in docs/fidelity.md; every release reads all earlier versions. */
#ifndef SPF_FORMATS_STORED_FORMAT_H
#define SPF_FORMATS_STORED_FORMAT_H

#include "spec/spec.h"

enum { SPF_BLOCK_VERSION = 1 };

/* The block is the decoder's member with this key, or else the content of a decoder step. */
#define SPF_BLOCK_KEY "spfast"
/* The pattern of that step. It starts with the noncharacter U+FDEF. */
#define SPF_BLOCK_PATTERN "\xEF\xB7\xAFspfast"

/* The switches, by the offset of a bool in the spec. The block lists the names of those that are on. */
typedef struct spf_switch {
  const char *name;
  size_t offset;
} spf_switch;

/* Ends with a NULL name. */
extern const spf_switch spf_block_switches[];

/* A token's flags, above its spf_token_match. */
enum {
  SPF_BLOCK_MATCH = 3,
  SPF_BLOCK_SPECIAL = 4,
  SPF_BLOCK_LSTRIP = 8,
  SPF_BLOCK_RSTRIP = 16,
  SPF_BLOCK_SINGLE_WORD = 32,
  SPF_BLOCK_NORMALIZED = 64
};

/* The score of a piece in a run. */
static inline float spf_run_score(float first, bool descends, size_t index) {
  return descends && index > 0 ? (float)((double)first - (double)index) : first;
}

#endif
