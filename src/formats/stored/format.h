/* The *block* is what a tokenizer.json of ours holds beyond what `tokenizers` reads. Users keep these files,
 * so every release reads all earlier versions. docs/fidelity.md describes the format.
 *
 * No name or number here may change its meaning. A new switch, flag or step may be added within a version,
 * because a release refuses those that it does not know. */
#ifndef SPF_FORMATS_STORED_FORMAT_H
#define SPF_FORMATS_STORED_FORMAT_H

#include "spec/spec.h"

enum { SPF_BLOCK_VERSION = 1 };

/* Of the steps round the block. Release 0.1 wrote none, and ignores it. */
#define SPF_BLOCK_REVISION_KEY "revision"
enum { SPF_BLOCK_REVISION = 2 };

/* The block is the decoder's member with this key, or else the content of a decoder step with this pattern,
 * which starts with the noncharacter U+FDEF. */
#define SPF_BLOCK_KEY "spfast"
#define SPF_BLOCK_PATTERN "\xEF\xB7\xAFspfast"

/* A bool of the spec. The block lists the names of those that are on. */
typedef struct spf_switch {
  const char *name;
  size_t offset;
} spf_switch;

static const spf_switch spf_block_switches[] = {
    {"add_dummy_prefix", offsetof(spf_spec, normalizer.add_dummy_prefix)},
    {"remove_extra_whitespace", offsetof(spf_spec, normalizer.remove_extra_whitespace)},
    {"escape_whitespace", offsetof(spf_spec, normalizer.escape_whitespace)},
    {"whitespace_as_suffix", offsetof(spf_spec, whitespace_as_suffix)},
    {"byte_fallback", offsetof(spf_spec, byte_fallback)},
    {"keeps_leading_space", offsetof(spf_spec, keeps_leading_space)},
    {"denormalizer_prefix", offsetof(spf_spec, denormalizer.add_dummy_prefix)},
    {"denormalizer_trims", offsetof(spf_spec, denormalizer.remove_extra_whitespace)},
    {"denormalizer_escapes", offsetof(spf_spec, denormalizer.escape_whitespace)},
    {"no_second_eos", offsetof(spf_spec, family.no_second_eos)},
    {"splits_special", offsetof(spf_spec, family.splits_special)},
    {"pads_left", offsetof(spf_spec, family.pads_left)},
    {"truncates_left", offsetof(spf_spec, family.truncates_left)},
    {"gives_type_ids", offsetof(spf_spec, family.gives_type_ids)},
    {"gives_no_mask", offsetof(spf_spec, family.gives_no_mask)}};

/* A token's flags. The lowest two bits are its spf_token_match. */
enum {
  SPF_BLOCK_MATCH = 3,
  SPF_BLOCK_SPECIAL = 4,
  SPF_BLOCK_LSTRIP = 8,
  SPF_BLOCK_RSTRIP = 16,
  SPF_BLOCK_SINGLE_WORD = 32,
  SPF_BLOCK_NORMALIZED = 64,
  SPF_BLOCK_ALL_FLAGS = 127
};

/* The block holds these of the spec's numbers as they are. Give a new step the next bit, and list it here. */
enum { SPF_BLOCK_ALL_STEPS = 2047 };
_Static_assert(SPF_STEP_COLLAPSE_SPACE == 1 && SPF_STEP_QUOTES == 2 && SPF_STEP_STRIP_ACCENTS == 4 &&
                   SPF_STEP_LOWER_CASE == 8 && SPF_STEP_DIGIT_COMMA == 16 &&
                   SPF_STEP_DROP_PUNCTUATION == 32 && SPF_STEP_SPLIT_PUNCTUATION == 64 &&
                   SPF_STEP_LANGUAGE_TAG == 128 && SPF_STEP_CLEAN_NFC == 256 &&
                   SPF_STEP_LOOK_UP_UNKNOWN == 512 && SPF_STEP_MANUAL_PREFIX == 1024,
               "stored files hold the steps' bits");
_Static_assert(SPF_MATCH_NEVER == 0 && SPF_MATCH_WHEN_PARSED == 1 && SPF_MATCH_ALWAYS == 2 &&
                   SPF_SLOT_FIRST == -1 && SPF_SLOT_SECOND == -2 && SPF_ROLE_COUNT == 7,
               "stored files hold these numbers");

/* Pieces and tokens are listed in *runs* of consecutive ids. This gives the scores within one. */
static inline float spf_run_score(float first, bool descends, size_t index) {
  return descends && index > 0 ? (float)((double)first - (double)index) : first;
}

#endif
