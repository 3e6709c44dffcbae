/* The tokens that were added to a file of ours after it was written. */
#ifndef SPF_FORMATS_STORED_NEW_TOKENS_H
#define SPF_FORMATS_STORED_NEW_TOKENS_H

#include "formats/hf_read/tables.h"
#include "spec/spec.h"

typedef struct spf_own_file {
  const spf_tables *tables; /* without the block */
  spf_text json;
  const cJSON *block;
  int32_t id_count; /* when it was written */
  /* It has the regexes of release 0.1, under which `tokenizers` misses such a token or panics on it. */
  bool loses_normalized_tokens;
} spf_own_file;

/* Whether our own pipeline finds each of them wherever the file's steps do. */
bool spf_can_follow_new_tokens(const spf_own_file *file);
/* Adds them to a spec that was read from the block. */
spfast_status spf_follow_new_tokens(spf_spec *spec, const spf_own_file *file, spfast_error *error);
/* For a file that loses normalized tokens: has them matched as release 0.1 does, with a warning. */
void spf_match_as_spelled(spf_spec *spec, const spf_own_file *file);

#endif
