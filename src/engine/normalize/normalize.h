/* Raw text to the engine's form of normalized text (see vocabulary.h). */
#ifndef SPF_ENGINE_NORMALIZE_NORMALIZE_H
#define SPF_ENGINE_NORMALIZE_NORMALIZE_H

#include "base/trie.h"
#include "simd/kernel.h"
#include "spec/spec.h"

typedef struct spf_normalizer {
  spf_charmap map;
  spf_trie user_pieces; /* as stored; they pass unchanged */
  bool trims, escapes, dummy_is_suffix;
  bool ascii_continues_rule;
  bool is_blank[256]; /* the byte becomes one space, whatever follows it */
  /* A character triggers if a rule is just that character or has it after its first, or if it starts a
   * user-defined piece. So a rule can start at a plain character only if a trigger is next. */
  spf_triggers triggers;
} spf_normalizer;

/* A verbatim one has no map and does not trim. `normalizer` starts as zeros. */
spfast_status spf_normalizer_build(spf_normalizer *normalizer, const spf_spec *spec, bool is_verbatim);
void spf_normalizer_free(spf_normalizer *normalizer, const spf_spec *spec);

/* Whether `text` starts with a valid character that does not trigger; if so its size, else 0. */
size_t spf_plain_character(const spf_normalizer *normalizer, spf_text text);

/* `flags` are a stretch's. `*normalized` lies in `storage`, with SPF_PADDING bytes on both sides. */
spfast_status spf_normalize(const spf_normalizer *normalizer, const spf_kernel *kernel, spf_text text,
                            uint32_t flags, spf_buffer *storage, spf_text *normalized);

/* The same, one rule or character at a time. `origins` gets a uint32_t for each byte and one for the end:
 * the place in `text` that it came from. */
spfast_status spf_normalize_plainly(const spf_normalizer *normalizer, spf_text text, uint32_t flags,
                                    spf_buffer *storage, spf_buffer *origins, spf_text *normalized);

#endif
