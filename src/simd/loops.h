/* The kernels' loops, written once over a few operations on blocks of 64 bytes. A kernel file defines
 * KERNEL (how its functions are declared), the type `block`, and:
 *
 *   block load_block(const char *bytes)
 *   uint64_t equal_bits(block, char byte)            a bit for each byte that equals `byte`
 *   uint64_t at_least_bits(block, uint8_t byte)      the same for bytes from `byte` up; `byte` is over 0x7F
 *   uint64_t letter_bits(block)                      the same for ASCII letters
 *   uint64_t set_bits(block, const uint8_t set[16])  the same for ASCII in a set laid out as in spf_triggers
 *   bool key_equals(const char *key, const char *word, const char *filler)    key == (word | filler)
 */
#ifndef SPF_SIMD_LOOPS_H
#define SPF_SIMD_LOOPS_H

#include "simd/kernel.h"

enum { BLOCK = 64 };

_Static_assert(BLOCK + sizeof(uint64_t) <= SPF_PADDING,
               "a block may start at the last byte, and a pair at its end");
_Static_assert(SPF_LOOKAHEAD <= SPF_PADDING, "the hashes have room for SPF_PADDING more than the words");

/* How many bytes of the block at `bytes` are plain; reads two bytes past it. `*is_last` says that a trigger
 * follows them. */
KERNEL size_t plain_in_block(const spf_triggers *triggers, const char *bytes, bool *is_last) {
  block loaded = load_block(bytes);
  uint64_t stops = set_bits(loaded, triggers->ascii);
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

/* spf_may_cut for each place in a block. */
KERNEL uint64_t may_cut_bits(const spf_cut_table *table, const char *bytes) {
  block loaded = load_block(bytes);
  uint64_t letters = letter_bits(loaded);
  uint64_t spaces = equal_bits(loaded, ' ');
  uint64_t after_letter = letters << 1 | spf_is_letter(bytes[-1]);
  uint64_t after_space = spaces << 1 | (bytes[-1] == ' ');
  uint64_t trails = at_least_bits(loaded, 0x80) & ~at_least_bits(loaded, 0xC0);
  uint64_t attached = table->space_is_last ? spaces : after_space;
  if (!table->spaces_join) attached &= ~(spaces & after_space);
  return ~(trails | (letters & after_letter) | attached);
}

/* `has_phrases` is a constant in each inlined copy. */
KERNEL size_t find_cuts(const spf_cut_table *table, const char *text, size_t size, bool has_phrases,
                        uint32_t *restrict cuts) {
  size_t count = 0;
  for (size_t at = 0; at < size; at += BLOCK) {
    uint64_t places = may_cut_bits(table, text + at) & (at == 0 ? ~1ULL : ~0ULL);
    if (size - at < BLOCK) places &= spf_low_bits(size - at);
    for (; places; places &= places - 1) {
      size_t place = at + spf_lowest_bit(places);
      bool is_joined = spf_is_joined(table, text + place);
      if (has_phrases && is_joined && spf_is_at_space(text + place))
        is_joined = spf_is_inside_phrase(table, text + place);
      cuts[count] = (uint32_t)place;
      count += !is_joined;
    }
  }
  return count;
}

KERNEL void find_words(const spf_cut_table *table, size_t size, spf_words *words) {
  const char *text = words->text;
  uint32_t *restrict ends = words->ends;
  uint32_t *restrict hashes = words->hashes;
  size_t count =
      table->phrases ? find_cuts(table, text, size, true, ends) : find_cuts(table, text, size, false, ends);
  ends[count] = (uint32_t)size;
  if (size > 0) count++;
  words->count = count;
  size_t begin = 0;
  for (size_t i = 0; i < count; i++) {
    hashes[i] = spf_word_hash(text + begin, ends[i] - begin);
    begin = ends[i];
  }
  memset(hashes + count, 0, SPF_LOOKAHEAD * sizeof *hashes);
}

KERNEL size_t copy_cached(const spf_cache_table *table, const spf_words *words, size_t first,
                          spf_word_output *output) {
  /* Local copies, which the stores below cannot be taken to change. */
  const spf_cache_table lines = *table;
  const spf_words all = *words;
  spf_word_output out = *output;
  size_t i = first;
  size_t begin = all.ends[(ptrdiff_t)i - 1];
  for (; i < all.count; i++) {
    SPF_PREFETCH(spf_home_line(&lines, all.hashes[i + SPF_LOOKAHEAD]));
    size_t size = all.ends[i] - begin;
    if (SPF_UNLIKELY(size > SPF_KEY_SIZE)) break;
    spf_cache_line *line = spf_home_line(&lines, all.hashes[i]);
    const char *filler = spf_key_filler(size);
    uint32_t state = atomic_load_explicit(&line->state, memory_order_acquire);
    if (SPF_UNLIKELY(!(state & SPF_STATE_COUNT_MASK))) break;
    if (SPF_UNLIKELY(!key_equals(line->key, all.text + begin, filler))) {
      line++;
      state = atomic_load_explicit(&line->state, memory_order_acquire);
      if (!(state & SPF_STATE_COUNT_MASK) || !key_equals(line->key, all.text + begin, filler)) break;
    }
    /* One copy of fixed size: it takes the state along, which the next word overwrites. */
    memcpy(out.pieces + out.count, (const char *)line + SPF_KEY_SIZE, sizeof *line - SPF_KEY_SIZE);
    out.count += state & SPF_STATE_COUNT_MASK;
    if (out.notes) out.notes[i] = (spf_word_note){state, (uint32_t)out.count};
    begin += size;
  }
  output->count = out.count;
  return i;
}

#endif
