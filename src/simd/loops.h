/* The kernels' loops, written once over a few operations on blocks of 64 bytes. A kernel file defines
 * KERNEL (how its functions are declared), the type `block`, the constants GROUP and HAS_VECTORS, and:
 *
 *   block load_block(const char *bytes)
 *   uint64_t equal_bits(block, char byte)            a bit for each byte that equals `byte`
 *   uint64_t at_least_bits(block, uint8_t byte)      the same for bytes from `byte` up; `byte` is over 0x7F
 *   uint64_t letter_bits(block)                      the same for ASCII letters
 *   uint64_t set_bits(block, const spf_ascii_set *)  the same for members of the set
 *   uint32_t *list_bits(table, bits, first, list)    appends `first` plus the place of each set bit, and
 *                                                    gives the list's end; may write a whole block's worth
 *   void locate_group(text, ends, entry_count, keys, homes)    the keys and homes of GROUP words
 *   bool key_equals(const spf_key *, const spf_key *)
 *   void unpack(table, entry, count, pieces)         writes an entry's pieces, or up to SPF_COPIED_PIECES
 */
#ifndef SPF_SIMD_LOOPS_H
#define SPF_SIMD_LOOPS_H

#include "simd/kernel.h"

enum { BLOCK = 64 };

_Static_assert(BLOCK + sizeof(uint64_t) <= SPF_PADDING,
               "a block may start at the last byte, and a pair at its end");
_Static_assert(SPF_LOOKAHEAD <= SPF_PADDING && (int)GROUP <= (int)SPF_PADDING,
               "the lists have room for SPF_PADDING more than the words");

/* How many bytes of the block at `bytes` are plain; reads two bytes past it. `*is_last` says that a trigger
 * follows them. */
KERNEL size_t plain_in_block(const spf_triggers *triggers, const char *bytes, bool *is_last) {
  block loaded = load_block(bytes);
  uint64_t stops = set_bits(loaded, &triggers->ascii);
  uint64_t non_ascii = at_least_bits(loaded, 0x80);
  if (triggers->double_space) {
    uint64_t spaces = equal_bits(loaded, ' ');
    uint64_t before_space = spaces >> 1 | (uint64_t)(bytes[BLOCK] == ' ') << (BLOCK - 1);
    stops |= spaces & before_space;
  }
  *is_last = stops != 0;
  if (!non_ascii) return stops ? spf_lowest_bit(stops) : BLOCK;

  uint64_t leads = at_least_bits(loaded, 0xC0);
  uint64_t trails = non_ascii & ~leads;
  uint64_t starts = ~trails | 1;
  uint64_t expected_trails = leads << 1 | at_least_bits(loaded, 0xE0) << 2 | at_least_bits(loaded, 0xF0) << 3;
  uint64_t faults = expected_trails ^ trails;
  if (faults) {
    uint64_t earlier_starts = (starts & spf_low_bits(spf_lowest_bit(faults))) | 1;
    stops |= (uint64_t)1 << spf_highest_bit(earlier_starts);
  }
  /* The block's last character may be cut, so the next block starts with it. */
  size_t size = stops ? spf_lowest_bit(stops) : spf_highest_bit(starts);
  *is_last = true;
  for (leads &= spf_low_bits(size); leads; leads &= leads - 1)
    if (spf_is_wide_trigger(triggers, bytes + spf_lowest_bit(leads))) return spf_lowest_bit(leads);
  *is_last = stops != 0;
  return size;
}

KERNEL size_t copy_plain(const spf_triggers *triggers, spf_text text, char *out) {
  size_t at = 0;
  bool is_last = false;
  while (!is_last && text.size - at >= BLOCK + 2) {
    memcpy(out + at, text.data + at, BLOCK);
    at += plain_in_block(triggers, text.data + at, &is_last);
  }
  if (is_last) return at;
  /* The caller's text has no padding, so its end is read from the copy, where a bad lead byte stops us. */
  memcpy(out + at, text.data + at, text.size - at);
  memset(out + text.size, 0xFF, SPF_PADDING);
  while (!is_last && at < text.size) at += plain_in_block(triggers, out + at, &is_last);
  return at;
}

/* A bit for each byte of a block that is of the kind. */
typedef struct byte_kinds {
  uint64_t letters, spaces, trails, joining_letter, joining_other;
} byte_kinds;

KERNEL byte_kinds kinds_in(const spf_cut_table *table, const char *bytes) {
  block loaded = load_block(bytes);
  uint64_t non_ascii = at_least_bits(loaded, 0x80);
  return (byte_kinds){.letters = letter_bits(loaded),
                      .spaces = equal_bits(loaded, ' '),
                      .trails = non_ascii & ~at_least_bits(loaded, 0xC0),
                      .joining_letter = non_ascii | set_bits(loaded, &table->joins_letter),
                      .joining_other = non_ascii | set_bits(loaded, &table->joins_other)};
}

/* Moves each bit on to the next byte, and the last bit of the block before to the first. */
KERNEL uint64_t after(uint64_t bits, uint64_t earlier_bits) {
  return bits << 1 | earlier_bits >> (BLOCK - 1);
}

/* spf_may_cut for each place in a block. */
KERNEL uint64_t may_cut_bits(const spf_cut_table *table, byte_kinds now, byte_kinds earlier) {
  uint64_t after_space = after(now.spaces, earlier.spaces);
  uint64_t attached = table->space_is_last ? now.spaces : after_space;
  if (!table->spaces_join) attached &= ~(now.spaces & after_space);
  return ~(now.trails | (now.letters & after(now.letters, earlier.letters)) | attached);
}

KERNEL uint64_t may_join_bits(byte_kinds now, byte_kinds earlier) {
  return (now.letters & after(now.joining_letter, earlier.joining_letter)) |
         (now.joining_letter & after(now.letters, earlier.letters)) |
         (now.joining_other & after(now.joining_other, earlier.joining_other));
}

/* Those of the `places` in the block at `bytes` that a piece may lie across. */
KERNEL uint64_t joined_bits(const spf_cut_table *table, const char *bytes, uint64_t places,
                            bool has_phrases) {
  uint64_t joined = 0;
  for (; places; places &= places - 1) {
    unsigned bit = spf_lowest_bit(places);
    bool is_joined = spf_is_joined(table, bytes + bit);
    if (has_phrases && is_joined && spf_is_at_space(bytes + bit))
      is_joined = spf_is_inside_phrase(table, bytes + bit);
    joined |= (uint64_t)is_joined << bit;
  }
  return joined;
}

/* `has_phrases` is a constant in each inlined copy. */
KERNEL uint32_t *list_cuts(const spf_cut_table *table, const char *text, size_t size, bool has_phrases,
                           uint32_t *restrict list) {
  byte_kinds earlier = {0};
  for (size_t at = 0; at < size; at += BLOCK) {
    byte_kinds now = kinds_in(table, text + at);
    uint64_t cuts = may_cut_bits(table, now, earlier) & (at == 0 ? ~1ULL : ~0ULL);
    if (size - at < BLOCK) cuts &= spf_low_bits(size - at);
    /* Without vectors, ruling places out costs more than looking them all up. */
    uint64_t doubtful = HAS_VECTORS ? cuts & may_join_bits(now, earlier) : cuts;
    cuts &= ~joined_bits(table, text + at, doubtful, has_phrases);
    list = list_bits(table, cuts, (uint32_t)at, list);
    earlier = now;
  }
  return list;
}

KERNEL void find_words(const spf_cut_table *table, size_t size, spf_words *words) {
  uint32_t *last = table->phrases ? list_cuts(table, words->text, size, true, words->ends)
                                  : list_cuts(table, words->text, size, false, words->ends);
  *last = (uint32_t)size;
  words->count = size > 0 ? (size_t)(last - words->ends) + 1 : 0;
}

KERNEL void locate_words(const spf_cache_table *shared_table, spf_words *words) {
  const spf_cache_table table = *shared_table;
  const spf_words all = *words;
  memset(all.ends + all.count, 0, GROUP * sizeof *all.ends); /* to fill the last group */
  for (size_t i = 0; i < all.count; i += GROUP)
    locate_group(all.text, all.ends + i, table.count, all.keys + i, all.homes + i);
  memset(all.homes + all.count, 0, SPF_LOOKAHEAD * sizeof *all.homes);
  /* copy_cached asks only for those further ahead. */
  for (size_t i = 0; i < spf_min(all.count, SPF_LOOKAHEAD); i++)
    SPF_PREFETCH(spf_entry_at(&table, all.homes[i]));
}

KERNEL bool holds(const spf_cache_entry *entry, uint32_t state, const spf_key *key) {
  return (state & SPF_STATE_COUNT_MASK) && key_equals(&entry->key, key);
}

/* Moves `*entry` on from a word's home to the entry that holds its pieces, and gives the state. 0 if none
 * does. */
KERNEL uint32_t find_entry(spf_cache_entry **entry, const spf_key *key) {
  const spf_cache_entry *last = *entry + SPF_PROBES - 1;
  uint32_t state = atomic_load_explicit(&(*entry)->state, memory_order_acquire);
  while (SPF_UNLIKELY(!holds(*entry, state, key))) {
    if (state == 0 || *entry == last) return 0;
    ++*entry;
    state = atomic_load_explicit(&(*entry)->state, memory_order_acquire);
  }
  return state;
}

/* `takes_notes` is a constant in each inlined copy. */
KERNEL size_t copy_words(const spf_cache_table *shared_table, const spf_words *words, size_t first,
                         bool takes_notes, spf_word_output *output) {
  /* Local copies, which the stores below cannot be taken to change. */
  const spf_cache_table table = *shared_table;
  const spf_words all = *words;
  spf_word_output out = *output;
  size_t i = first;
  for (; i < all.count; i++) {
    SPF_PREFETCH(spf_entry_at(&table, all.homes[i + SPF_LOOKAHEAD]));
    spf_cache_entry *entry = spf_entry_at(&table, all.homes[i]);
    uint32_t state = find_entry(&entry, all.keys + i);
    if (state == 0) break;
    unpack(&table, entry, state & SPF_STATE_COUNT_MASK, out.pieces + out.count);
    out.count += state & SPF_STATE_COUNT_MASK;
    if (takes_notes) out.notes[i] = (spf_word_note){state, (uint32_t)out.count};
  }
  output->count = out.count;
  return i;
}

KERNEL size_t copy_cached(const spf_cache_table *table, const spf_words *words, size_t first,
                          spf_word_output *output) {
  return output->notes ? copy_words(table, words, first, true, output)
                       : copy_words(table, words, first, false, output);
}

#endif
