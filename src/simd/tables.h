/* The tables that kernels read. The engine fills them, through the same small functions. */
#ifndef SPF_SIMD_TABLES_H
#define SPF_SIMD_TABLES_H

#include <stdatomic.h>

#include "base/bits.h"
#include "base/text.h"

enum {
  SPF_PADDING =
      128, /* readable bytes on each side of a *padded* text, so that loops need not mind its ends */
  SPF_LOOKAHEAD = 40 /* words between asking for a cache line and reading it */
};

/* ---- Triggers: the characters at which normalization is more than a copy ---- */

typedef struct spf_triggers {
  uint8_t ascii[16];   /* by the low four bits, a bit for each value of the high three */
  bool double_space;   /* a space before a space triggers too */
  uint64_t wide[4096]; /* by the first two bytes, a bit for each third; all bits for a character of two */
} spf_triggers;

SPF_INLINE size_t spf_wide_index(const char *character) {
  return (size_t)(character[0] & 63) << 6 | (size_t)(character[1] & 63);
}

SPF_INLINE bool spf_is_ascii_trigger(const spf_triggers *triggers, char byte) {
  return (triggers->ascii[byte & 15] >> ((uint8_t)byte >> 4)) & 1;
}

/* Reads three bytes. Overlong forms, surrogates and bad lead bytes always trigger. */
SPF_INLINE bool spf_is_wide_trigger(const spf_triggers *triggers, const char *character) {
  return (triggers->wide[spf_wide_index(character)] >> (character[2] & 63)) & 1;
}

/* ---- Cuts: the places in normalized text that no piece can span ---- */

/* Two characters are *joined* if they stand side by side in some piece. Two pairs may share a bit, which only
 * loses a cut. */
typedef struct spf_cut_table {
  uint8_t *bits;
  unsigned shift;
  bool space_is_last;  /* pieces end in a space instead of starting with one */
  bool spaces_join;    /* some piece holds two in a row */
  uint64_t masks[256]; /* by a character's first byte, its bytes in the window of spf_join_bit */
  /* Where pieces are whole phrases, every letter joins a space. Then this is a Bloom filter of the bytes, up
   * to four on each side, that such pieces have round an inner space; else it is NULL. */
  uint64_t *phrases;
  unsigned phrase_shift;
} spf_cut_table;

SPF_INLINE bool spf_is_letter(char byte) {
  return (uint8_t)((byte | 32) - 'a') < 26;
}

/* Pairs that nearly always join are never cut, and never looked up. */
SPF_INLINE bool spf_may_cut(const spf_cut_table *table, char before, char after) {
  if (before == ' ' && after == ' ') return !table->spaces_join;
  if ((table->space_is_last ? after : before) == ' ') return false;
  return !spf_utf8_is_trail(after) && !(spf_is_letter(before) && spf_is_letter(after));
}

/* The bit of the pair that meets at `place`. It reads place[-2] to place[5], but depends only on the last
 * two bytes of one character and the first three of the other. */
SPF_INLINE size_t spf_join_bit(const spf_cut_table *table, const char *place) {
  uint64_t window = spf_load64(place - 2);
  uint8_t farther_byte = (uint8_t)((int8_t)place[-1] >> 7); /* all ones, unless ASCII comes before */
  uint64_t mask = table->masks[(uint8_t)place[0]] | farther_byte;
  return (size_t)(((window & mask) * SPF_GOLDEN) >> table->shift);
}

SPF_INLINE bool spf_is_joined(const spf_cut_table *table, const char *place) {
  size_t bit = spf_join_bit(table, place);
  return (table->bits[bit / 8] >> (bit % 8)) & 1;
}

enum { SPF_PHRASE_REACH = 4 };

SPF_INLINE bool spf_is_at_space(const char *place) {
  return place[-1] == ' ' || place[0] == ' ';
}

/* The bits of a phrase filter's word `*index` that stand for these bytes round `place`. */
SPF_INLINE uint64_t spf_phrase_bits(const spf_cut_table *table, const char *place, size_t before,
                                    size_t after, size_t *index) {
  uint64_t from_first = UINT64_MAX << 8 * (SPF_PHRASE_REACH - before);
  uint64_t to_last = UINT64_MAX >> 8 * (SPF_PHRASE_REACH - after);
  uint64_t hash = spf_mix(spf_load64(place - SPF_PHRASE_REACH) & from_first & to_last) * SPF_GOLDEN;
  *index = (size_t)(hash >> table->phrase_shift);
  return 1ULL << (hash >> 20 & 63) | 1ULL << (hash >> 26 & 63);
}

/* For a joined place at a space: whether a piece may really lie across it. */
SPF_INLINE bool spf_is_inside_phrase(const spf_cut_table *table, const char *place) {
  bool is_inside = false;
  for (size_t before = 1; before <= SPF_PHRASE_REACH; before++)
    for (size_t after = 1; after <= SPF_PHRASE_REACH; after++) {
      size_t index;
      uint64_t bits = spf_phrase_bits(table, place, before, after, &index);
      is_inside |= (table->phrases[index] & bits) == bits;
    }
  return is_inside;
}

/* ---- The word cache ---- */

enum {
  SPF_KEY_SIZE = 32,
  SPF_LINE_PIECES = 7,
  SPF_STATE_COUNT_MASK = 7, /* the bits of a line's state that count its pieces */
  SPF_PROBES = 8
};

/* A line is written once, and its state last, so threads share lines without a lock. A state that counts no
 * pieces is an empty line's, or means something that only the engine knows. */
typedef struct spf_cache_line {
  char key[SPF_KEY_SIZE]; /* the word, then 0xFF, which UTF-8 never has */
  int32_t pieces[SPF_LINE_PIECES];
  _Atomic uint32_t state;
} spf_cache_line;

_Static_assert(sizeof(spf_cache_line) == 64, "a line is one of the processor's");
_Static_assert((int)SPF_KEY_SIZE <= (int)SPF_PADDING, "a key is read whole from the start of any word");

typedef struct spf_cache_table {
  spf_cache_line *lines; /* SPF_PROBES more than `count` */
  size_t count;
} spf_cache_table;

/* SPF_KEY_SIZE bytes that, or-ed into a word and whatever follows it, give its key. */
SPF_INLINE const char *spf_key_filler(size_t size) {
  static const _Alignas(64) uint64_t fillers[] = {0, 0, 0, 0, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
  return (const char *)fillers + SPF_KEY_SIZE - size;
}

SPF_INLINE spf_cache_line *spf_home_line(const spf_cache_table *table, uint32_t hash) {
  return table->lines + (((uint64_t)hash * table->count) >> 32);
}

/* Of the first and last eight bytes and the size; reads eight bytes from each end. Words that collide cost
 * SPF_PROBES comparisons and a miss, no more. */
SPF_INLINE uint32_t spf_word_hash(const char *word, size_t size) {
  unsigned unused_bits = 64 - 8 * (unsigned)spf_min(size, 8);
  uint64_t head = spf_load64(word) << unused_bits;
  uint64_t tail = spf_load64(word + size - 8) >> unused_bits;
  return (uint32_t)(((head + size) * SPF_GOLDEN + tail * 0xD6E8FEB86659FD93U) >> 32);
}

#endif
