#include "engine/fast/cuts.h"

enum { FEWEST_PHRASE_JOINS = 16 }; /* with fewer, pairs alone find nearly every cut */

static bool can_join(spf_vocabulary_piece piece) {
  /* Even out of the model's reach, a user-defined piece holds together in the normalizer. */
  return piece.is_reachable || piece.type == SPFAST_TOKEN_USER_DEFINED;
}

/* Most pieces of most vocabularies are a few letters after at most a space, and have nothing to add. */
static bool is_short_word(const spf_cut_table *table, spf_text piece) {
  size_t skipped = !table->space_is_last && piece.data[0] == ' ';
  size_t size = piece.size - skipped;
  if (size == 0 || size > 8) return false;
  uint64_t others = spf_letter_bytes(spf_load64(piece.data + skipped)) ^ SPF_EACH_BYTE(0x80);
  return others << (64 - 8 * size) == 0;
}

static void add_kinds(spf_cut_table *table, char before, char after) {
  if (before == ' ' && after == ' ') {
    table->spaces_join = true;
  } else if (spf_is_letter(before) || spf_is_letter(after)) {
    spf_ascii_set_add(&table->joins_letter, spf_is_letter(before) ? after : before);
  } else {
    spf_ascii_set_add(&table->joins_other, before);
    spf_ascii_set_add(&table->joins_other, after);
  }
}

/* Returns how many of its joins are between a space and a word. */
static size_t add_piece(spf_cut_table *table, spf_text piece) {
  size_t phrase_joins = 0;
  for (const char *place = piece.data + spf_utf8_size(piece.data[0]); place < piece.data + piece.size;
       place += spf_utf8_size(*place)) {
    if (!spf_may_cut(table, place[-1], place[0])) continue;
    add_kinds(table, place[-1], place[0]);
    phrase_joins += spf_is_at_space(place) && (uint8_t)(place[-1] == ' ' ? place[0] : place[-1]) > ' ';
    size_t bit = spf_join_bit(table, place);
    table->bits[bit / 8] |= (uint8_t)(1 << (bit % 8));
  }
  return phrase_joins;
}

static void add_phrase(spf_cut_table *table, spf_text piece) {
  for (size_t at = 1; at < piece.size; at++) {
    const char *place = piece.data + at;
    if (!spf_is_at_space(place) || !spf_may_cut(table, place[-1], place[0])) continue;
    size_t index;
    uint64_t bits = spf_phrase_bits(table, place, spf_min(at, SPF_PHRASE_REACH),
                                    spf_min(piece.size - at, SPF_PHRASE_REACH), &index);
    table->phrases[index] |= bits;
  }
}

static spfast_status add_phrases(spf_cut_table *table, const spf_vocabulary *vocabulary, size_t count,
                                 spf_arena *arena) {
  unsigned log_words = spf_log2_above(spf_min(count, SPF_MAX_IDS) / 2);
  table->phrases = spf_arena_allocate(arena, (size_t)1 << log_words, sizeof *table->phrases);
  table->phrase_shift = 64 - log_words;
  if (!table->phrases) return SPFAST_ERROR_MEMORY;
  for (int32_t piece = 0; piece < vocabulary->count; piece++)
    if (can_join(vocabulary->pieces[piece])) add_phrase(table, spf_vocabulary_text(vocabulary, piece));
  return SPFAST_OK;
}

static spfast_status build_table(spf_cut_table *table, const spf_vocabulary *vocabulary, spf_arena *arena) {
  unsigned log_bits = spf_log2_above(spf_max((size_t)vocabulary->count * 8, 1 << 16));
  *table = (spf_cut_table){.bits = spf_arena_allocate(arena, (size_t)1 << (log_bits - 3), 1),
                           .shift = 64 - log_bits,
                           .space_is_last = vocabulary->spec->whitespace_as_suffix};
  if (!table->bits) return SPFAST_ERROR_MEMORY;
  for (int lead = 0; lead < 256; lead++)
    table->masks[lead] = spf_low_bits(8 + 8 * spf_min(spf_utf8_size((char)lead), 3)) << 8;
  for (unsigned byte = 0; byte < 256; byte++) {
    uint8_t *place = table->bit_places[byte];
    for (unsigned bits = byte; bits; bits &= bits - 1) *place++ = (uint8_t)spf_lowest_bit(bits);
  }
  size_t phrase_joins = 0;
  for (int32_t piece = 0; piece < vocabulary->count; piece++) {
    spf_text text = spf_vocabulary_text(vocabulary, piece);
    if (can_join(vocabulary->pieces[piece]) && !is_short_word(table, text))
      phrase_joins += add_piece(table, text);
  }
  return phrase_joins < FEWEST_PHRASE_JOINS ? SPFAST_OK : add_phrases(table, vocabulary, phrase_joins, arena);
}

spfast_status spf_fast_model_build(spf_fast_model *fast, spf_model *model, spfast_error *error) {
  *fast = (spf_fast_model){.model = model, .kernel = spf_kernel_chosen()};
  if (!fast->kernel)
    return spf_fail(
        error, SPFAST_ERROR_ARGUMENT,
        "SPFAST_KERNEL names a kernel that this machine cannot run; unset it, or choose %s or portable",
        spf_kernel_named(NULL)->name);
  return build_table(&fast->cuts, &model->vocabulary, &model->arena) == SPFAST_OK ? SPFAST_OK
                                                                                  : spf_out_of_memory(error);
}

/* For two valid characters of text that has no padding. */
static bool are_joined(const spf_cut_table *table, spf_text before, spf_text after) {
  char window[12] = {0};
  char *place = window + 4;
  memcpy(place - before.size, before.data, before.size);
  memcpy(place, after.data, after.size);
  return spf_is_joined(table, place);
}

/* It lies between two plain characters with a third after them: then no rule reaches over it and both stay as
 * they are, so a cut between them is a cut in the normalized text. */
bool spf_is_boundary(const spf_fast_model *fast, spf_text text, size_t at) {
  const spf_normalizer *normalizer = fast->model->normalizer;
  if (text.data[at - 1] == ' ' || !spf_may_cut(&fast->cuts, text.data[at - 1], text.data[at])) return false;
  size_t begin = at - 1;
  while (begin > 0 && at - begin < 4 && spf_utf8_is_trail(text.data[begin])) begin--;
  spf_text before = spf_text_slice(text, begin, at);
  spf_text rest = spf_text_slice(text, at, text.size);
  size_t size = spf_plain_character(normalizer, rest);
  if (size == 0 || spf_plain_character(normalizer, before) != before.size ||
      spf_plain_character(normalizer, spf_text_slice(rest, size, rest.size)) == 0)
    return false;
  if (fast->model->spec->algorithm == SPFAST_WORD && !spf_starts_word(fast->model, text, at)) return false;
  return !are_joined(&fast->cuts, before, spf_text_slice(rest, 0, size));
}

size_t spf_last_boundary(const spf_fast_model *fast, spf_text text) {
  for (size_t end = text.size; end > 1; end--)
    if (spf_is_boundary(fast, text, end - 1)) return end - 1;
  return 0;
}

static bool is_small_letter(char byte) {
  return byte >= 'a' && byte <= 'z';
}

static bool is_word_end(const spf_fast_model *fast, spf_text text, size_t at, size_t letters) {
  if (text.data[at] != ' ' || !is_small_letter(text.data[at - 1])) return false;
  for (size_t next = at + 1; next <= at + letters; next++) {
    spf_text letter = {text.data + next, 1};
    if (!is_small_letter(text.data[next]) || !spf_plain_character(fast->model->normalizer, letter))
      return false;
  }
  return spf_is_boundary(fast, text, at);
}

size_t spf_last_word_end(const spf_fast_model *fast, spf_text text, size_t letters) {
  for (size_t end = text.size - spf_min(text.size, letters); end > 1; end--)
    if (is_word_end(fast, text, end - 1, letters)) return end - 1;
  return 0;
}

bool spf_may_span_word_end(spf_text token) {
  for (size_t at = 1; at < token.size; at++) {
    spf_text rest = spf_text_slice(token, at, token.size);
    bool is_space = rest.data[0] == ' ' || spf_text_starts_with(rest, SPF_LITERAL(SPF_SPACE_MARK));
    if (is_space && is_small_letter(token.data[at - 1])) return true;
  }
  return false;
}
