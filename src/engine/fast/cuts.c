#include "engine/fast/cuts.h"

enum { FEWEST_PHRASE_JOINS = 16 }; /* with fewer, pairs alone find nearly every cut */

static bool can_join(spf_place place) {
  /* Even out of the model's reach, a user-defined piece holds together in the normalizer. */
  return place.is_reachable || place.type == SPFAST_TOKEN_USER_DEFINED;
}

/* Most pieces of most vocabularies are a few letters after at most a space, and have nothing to add. */
static bool is_short_word(const spf_joins *joins, spf_text piece) {
  const uint64_t ones = 0x0101010101010101U;
  size_t skipped = !joins->space_is_last && piece.data[0] == ' ', size = piece.size - skipped;
  if (size - 1 >= 8) return false;
  uint64_t lower = spf_load64(piece.data + skipped) | ones * 32, low = lower & ones * 0x7F;
  uint64_t letters = ~lower & (low + ones * (0x80 - 'a')) & ~(low + ones * (0x7F - 'z'));
  return (~letters & ones * 0x80) << (64 - 8 * size) == 0;
}

/* Returns how many of its joins are between a space and a word. */
static size_t add_piece(spf_joins *joins, spf_text piece) {
  size_t phrase_joins = 0;
  for (const char *place = piece.data + spf_utf8_size(piece.data[0]); place < piece.data + piece.size;
       place += spf_utf8_size(*place)) {
    if (!spf_may_cut(joins, place[-1], place[0])) continue;
    if (place[-1] == ' ' && place[0] == ' ') joins->spaces_join = true;
    phrase_joins += spf_is_at_space(place) && (uint8_t)(place[-1] == ' ' ? place[0] : place[-1]) > ' ';
    size_t bit = spf_join_bit(joins, place);
    joins->bits[bit / 8] |= (uint8_t)(1 << (bit % 8));
  }
  return phrase_joins;
}

static void add_phrase(spf_joins *joins, spf_text piece) {
  for (size_t at = 1; at < piece.size; at++) {
    const char *place = piece.data + at;
    if (!spf_is_at_space(place) || !spf_may_cut(joins, place[-1], place[0])) continue;
    size_t index;
    uint64_t bits = spf_phrase_bits(joins, place, spf_min(at, SPF_PHRASE_REACH),
                                    spf_min(piece.size - at, SPF_PHRASE_REACH), &index);
    joins->phrases[index] |= bits;
  }
}

static spfast_status add_phrases(spf_joins *joins, const spf_vocabulary *vocabulary, size_t count,
                                 spf_arena *arena) {
  unsigned log_words = spf_log2_above(spf_min(count, SPF_MAX_IDS) / 2);
  joins->phrases = spf_arena_allocate(arena, (size_t)1 << log_words, sizeof *joins->phrases);
  joins->phrase_shift = 64 - log_words;
  if (!joins->phrases) return SPFAST_ERROR_MEMORY;
  for (int32_t piece = 0; piece < vocabulary->count; piece++)
    if (can_join(vocabulary->places[piece])) add_phrase(joins, spf_vocabulary_text(vocabulary, piece));
  return SPFAST_OK;
}

spfast_status spf_joins_build(spf_joins *joins, const spf_vocabulary *vocabulary, spf_arena *arena) {
  unsigned log_bits = spf_log2_above(spf_max((size_t)vocabulary->count * 8, 1 << 16));
  *joins = (spf_joins){.bits = spf_arena_allocate(arena, (size_t)1 << (log_bits - 3), 1),
                       .shift = 64 - log_bits,
                       .space_is_last = vocabulary->spec->whitespace_as_suffix};
  if (!joins->bits) return SPFAST_ERROR_MEMORY;
  for (int lead = 0; lead < 256; lead++)
    joins->masks[lead] = (((uint64_t)1 << (8 + 8 * spf_min(spf_utf8_size((char)lead), 3))) - 1) << 8;
  size_t phrase_joins = 0;
  for (int32_t piece = 0; piece < vocabulary->count; piece++) {
    spf_text text = spf_vocabulary_text(vocabulary, piece);
    if (can_join(vocabulary->places[piece]) && !is_short_word(joins, text))
      phrase_joins += add_piece(joins, text);
  }
  return phrase_joins < FEWEST_PHRASE_JOINS ? SPFAST_OK : add_phrases(joins, vocabulary, phrase_joins, arena);
}

bool spf_is_cut(const spf_joins *joins, spf_text before, spf_text after) {
  char window[12] = {0}, *place = window + 4;
  memcpy(place - before.size, before.data, before.size);
  memcpy(place, after.data, after.size);
  return spf_is_cut_at(joins, place);
}
