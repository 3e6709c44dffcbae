/* One character of a regular expression: a literal one, or a set such as ., \s, \p{M} or [^a-z]. */
#ifndef SPF_SPEC_CHARACTER_SET_H
#define SPF_SPEC_CHARACTER_SET_H

#include "base/buffer.h"

typedef struct spf_range {
  int32_t first, last;
} spf_range;

typedef struct spf_character_set {
  uint64_t ascii[2];       /* a bit for each ASCII character that it has; the rest is for the others */
  const spf_range *ranges; /* in order, and apart */
  size_t range_count;
  uint32_t categories; /* a bit for each of Unicode's general categories, as utf8proc numbers them */
  bool has_spaces, has_non_spaces;
  bool is_negated;
} spf_character_set;

/* Each of these reads from the start of `*rest`, which is valid UTF-8, and moves it on. */

/* False, and `*rest` stays, if it does not start with that spelling. */
bool spf_take_spelling(spf_text *rest, const char *spelling);
/* A character that stands for itself, escaped or not; else -1, and `*rest` stays. `operators` are those that
 * mean something else unless they are escaped. */
int32_t spf_take_literal(spf_text *rest, const char *operators);
/* Gives SPFAST_ERROR_UNSUPPORTED if no set that we know starts there. */
spfast_status spf_take_set(spf_text *rest, spf_arena *arena, const spf_character_set **set);

/* NULL if memory runs out. */
const spf_character_set *spf_set_of_one(spf_arena *arena, int32_t c);
/* Sets the entries of those bytes that one of its characters may start with. */
void spf_mark_first_bytes(const spf_character_set *set, bool starts[256]);

bool spf_set_search(const spf_character_set *set, int32_t c);

/* `c` may be SPF_BAD_BYTE, which only a negated set or \S has. */
static inline bool spf_set_has(const spf_character_set *set, int32_t c) {
  return (uint32_t)c < 0x80 ? set->ascii[c / 64] >> c % 64 & 1 : spf_set_search(set, c);
}

#endif
