/* The steps that trim spaces and add the dummy prefix.
 *
 * `tokenizers` runs the normalizer on each token that a user adds, and looks for the result in the normalized
 * text. A token is therefore lost if the normalizer puts a prefix before it, and makes the library panic if
 * it is trimmed to nothing. So both jobs go to the pre-tokenizer, and the normalizer only prepares the starts
 * that Metaspace would get wrong.
 *
 * `tokenizers` 1.0 takes one Metaspace, and only as the first pre-tokenizer or right after WhitespaceSplit.
 */
#ifndef SPF_FORMATS_HF_WRITE_SPACES_H
#define SPF_FORMATS_HF_WRITE_SPACES_H

#include "formats/hf_write/vocabulary/vocabulary.h"

/* Whether a lone tokenizer.json of this style may have other steps than the one in a folder. */
bool spf_lone_file_differs(const spf_spec *spec, bool is_exact);
/* Sets the writer's `prefixing` and `trimming`. */
void spf_plan_spaces(spf_writer *self, bool is_lone_file);

/* The exact style's normalizers from the character map on, unless the dummy space is a suffix. */
void spf_put_map_and_start(spf_writer *self, const spf_file_vocab *vocab);
/* It must come before the end is trimmed, or a backtracking engine would seek the end from every space. */
void spf_collapse_spaces(spf_writer *self);
/* Makes up for the prefix that Metaspace leaves out before a space. */
void spf_double_leading_space(spf_writer *self);
void spf_put_metaspace(spf_writer *self, const char *scheme, bool splits);
/* The first pre-tokenizers, after which the text is as SentencePiece normalizes it. With `wants_words` it is
 * also split before each space. */
void spf_put_space_splits(spf_writer *self, bool wants_words);

/* Whether the pre-tokenizer turns spaces into U+2581, so that the normalizer need not. */
static inline bool spf_escapes_late(const spf_writer *self) {
  return self->prefixing == SPF_PREFIX_BY_METASPACE || self->trimming >= SPF_TRIM_BY_SPLIT;
}

#endif
