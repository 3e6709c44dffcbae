/* The tables that kernels read. The engine fills them, through the same small functions. */
#ifndef SPF_SIMD_TABLES_H
#define SPF_SIMD_TABLES_H

#include <stdatomic.h>

#include "base/bits.h"
#include "base/text.h"

enum {
  SPF_PADDING =
      128, /* readable bytes on each side of a *padded* text, so that loops need not mind its ends */
  SPF_LOOKAHEAD = 64 /* words between asking for an entry of the cache and reading it */
};

/* By the low four bits of a byte, a bit for each value of the high three. */
typedef struct spf_ascii_set {
  uint8_t rows[16];
} spf_ascii_set;

SPF_INLINE bool spf_ascii_set_has(const spf_ascii_set *set, char byte) {
  return (set->rows[byte & 15] >> ((uint8_t)byte >> 4)) & 1;
}

/* Does nothing for a byte that is not ASCII. */
SPF_INLINE void spf_ascii_set_add(spf_ascii_set *set, char byte) {
  set->rows[byte & 15] |= (uint8_t)(1U << ((uint8_t)byte >> 4));
}

/* ---- Triggers: the characters at which normalization is more than a copy ---- */

typedef struct spf_triggers {
  spf_ascii_set ascii;
  bool double_space;   /* a space before a space triggers too */
  uint64_t wide[4096]; /* by the first two bytes, a bit for each third; all bits for a character of two */
} spf_triggers;

SPF_INLINE size_t spf_wide_index(const char *character) {
  return (size_t)(character[0] & 63) << 6 | (size_t)(character[1] & 63);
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
  /* The ASCII characters that are joined to a letter, and to anything else, where spf_may_cut holds. Nearly
   * every cut in ASCII text is known by these alone. */
  spf_ascii_set joins_letter, joins_other;
  uint8_t bit_places[256][8]; /* of the set bits of each byte, for kernels that cannot list them faster */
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
  SPF_KEY_SIZE = 16,
  SPF_PACKED_SIZE = 12,
  SPF_COPIED_PIECES = 8,    /* a kernel may write so many for a word, whatever it has */
  SPF_STATE_COUNT_MASK = 7, /* the bits of an entry's state that count its pieces */
  SPF_LOG_PAIR_SIZE = 6,
  SPF_PROBES = 16 /* entries in which a word may lie, from its home on */
};

/* A word, then bytes of 0xFF, which UTF-8 never has; or the start of a word that leaves no room for one. */
typedef struct spf_key {
  uint32_t parts[SPF_KEY_SIZE / 4];
} spf_key;

/* An entry is written once, and its state last, so threads share entries without a lock. A state that counts
 * no pieces is an empty entry's, or means something that only the engine knows; it is always so where the
 * key is not the whole word. */
typedef struct spf_cache_entry {
  /* Its pieces, in `piece_size` bytes each. They come first, so that a wider load of them ends in the key and
   * not in the state, which another thread may be trying to claim. */
  uint8_t packed[SPF_PACKED_SIZE];
  spf_key key;
  _Atomic uint32_t state;
} spf_cache_entry;

_Static_assert(2 * sizeof(spf_cache_entry) == 1 << SPF_LOG_PAIR_SIZE,
               "a pair fills one of the processor's cache lines");
_Static_assert((int)SPF_KEY_SIZE <= (int)SPF_PADDING, "a key is read whole from the start of any word");

/* A word's *home* is the first entry of a pair, and is given as its offset in bytes. */
typedef struct spf_cache_table {
  spf_cache_entry *entries; /* SPF_PROBES more than `count` */
  uint32_t count;
  uint32_t piece_size; /* 2 to 4 */
  /* For each byte of the pieces as int32_t, its place in `packed`; 0xFF for a zero. */
  uint8_t unpacking[SPF_COPIED_PIECES * sizeof(int32_t)];
} spf_cache_table;

SPF_INLINE uint32_t spf_home_at_hash(uint32_t entry_count, uint32_t hash) {
  uint32_t pair = (uint32_t)(((uint64_t)hash * (entry_count / 2)) >> 32);
  return pair << SPF_LOG_PAIR_SIZE;
}

/* A key's hash is the sum of its parts times these, which vectors can work out for many keys at once. Words
 * that collide cost SPF_PROBES comparisons and a miss, no more. */
static const spf_key spf_hash_factors = {{0x9E3779B1U, 0x85EBCA6BU, 0xC2B2AE35U, 0x27D4EB2FU}};

SPF_INLINE uint32_t spf_home_of(uint32_t entry_count, const spf_key *key) {
  uint32_t hash = 0;
  for (size_t i = 0; i < SPF_KEY_SIZE / 4; i++) hash += key->parts[i] * spf_hash_factors.parts[i];
  return spf_home_at_hash(entry_count, hash);
}

SPF_INLINE spf_cache_entry *spf_entry_at(const spf_cache_table *table, uint32_t home) {
  return (spf_cache_entry *)((char *)table->entries + home);
}

SPF_INLINE int32_t spf_packed_piece(const spf_cache_table *table, const spf_cache_entry *entry,
                                    size_t index) {
  uint32_t mask = UINT32_MAX >> 8 * (sizeof mask - table->piece_size);
  return (int32_t)(spf_load32((const char *)entry + index * table->piece_size) & mask);
}

#endif
