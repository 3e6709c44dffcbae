/* The characters that Precompiled or NFC would take together with a neighbour. */
#ifndef SPF_FORMATS_HF_WRITE_CHARMAP_GRAPHEMES_H
#define SPF_FORMATS_HF_WRITE_CHARMAP_GRAPHEMES_H

#include "base/buffer.h"

/* A mark, or a Hangul vowel or final consonant: NFC may compose it with what precedes. */
bool spf_may_compose(int32_t code_point);
/* Whether it takes the next character into its grapheme, even a marker. */
bool spf_joins_next(int32_t code_point);

/* Appends, as the inside of a character class, all that may join the grapheme before it. */
void spf_regex_extenders(spf_buffer *regex);
/* Whether that class holds the character in some regex engine. They differ in their version of Unicode. */
bool spf_may_be_extender(int32_t code_point);

#endif
