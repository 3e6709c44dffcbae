#include "formats/hf_write/vocabulary/guards.h"

#include <float.h>
#include <stdlib.h>

#include "formats/hf_write/steps/code_points.h"
#include "formats/hf_write/vocabulary/simulate.h"
#include "spec/characters.h"

enum { MOST_GUARDS = 20000, MOST_TRIED_SPLITS = 6 };

/* Acts on the part [begin, end) of `text`: it replaces that character, or splits the text at `end`. */
typedef struct guard {
  spf_text text;
  size_t begin, end;
} guard;

/* What the pieces of a Unigram model are made of. */
typedef struct coverage {
  uint8_t pairs[256][256 / 8]; /* a bit for each two bytes that follow each other in some piece */
  spf_text uncovered_piece;    /* one with a character that is no piece; empty if there is none */
  bool has_inner_space;
  float lowest_score;
} coverage;

static bool is_known(const spf_guards *self, spf_text text, size_t at) {
  return spf_found_type(self->vocab, spf_one_character(text, at)) != 0;
}

static void add_guard(spf_guards *self, spf_text text, size_t begin, size_t end) {
  spf_buffer_append(&self->list, &(guard){text, begin, end}, sizeof(guard));
}

static void survey_pieces(const spf_guards *self, coverage *cover) {
  const spf_spec *spec = self->spec;
  /* A character is its UTF-8 bytes packed into a number. This table remembers some that are pieces, which
   * spares nearly every look-up. It holds their complements, so that 0 is an empty slot. */
  enum { SLOT_BITS = 11, PACKED_SPACE_MARK = 0xE29681 };
  uint32_t known[1 << SLOT_BITS] = {0};
  cover->lowest_score = FLT_MAX;
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
    const spf_piece *facts = spf_piece_at(spec, piece);
    if (facts->type == SPFAST_TOKEN_NORMAL && facts->score < cover->lowest_score)
      cover->lowest_score = facts->score;
    if (!self->vocab->piece_types[piece]) continue;
    spf_text text = spf_piece_text(spec, piece);
    for (size_t at = 0; at < text.size;) {
      size_t begin = at;
      uint32_t character = (uint8_t)text.data[begin];
      /* The NUL that follows each piece ends this loop. */
      for (at++; spf_utf8_is_trail(text.data[at]); at++) character = character << 8 | (uint8_t)text.data[at];
      cover->has_inner_space |= character == PACKED_SPACE_MARK && begin > 0;
      uint32_t *slot = &known[(character * SPF_GOLDEN) >> (64 - SLOT_BITS)];
      if (*slot == ~character) continue;
      if (is_known(self, text, begin))
        *slot = ~character;
      else
        cover->uncovered_piece = text;
    }
  }
}

static void list_pairs(const spf_guards *self, coverage *cover) {
  for (size_t id = 0; id < self->vocab->count; id++) {
    const uint8_t *bytes = (const uint8_t *)self->vocab->names[id].data;
    for (size_t at = 1; self->vocab->pieces[id] >= 0 && at < self->vocab->names[id].size; at++)
      cover->pairs[bytes[at - 1]][bytes[at] / 8] |= (uint8_t)(1U << bytes[at] % 8);
  }
}

/* A split between two unknown characters would give two unknown tokens for one. */
static bool separates_unknowns(const spf_guards *self, spf_text text, size_t at) {
  size_t before = at - 1;
  while (spf_utf8_is_trail(text.data[before])) before--;
  return !self->spec->byte_fallback && !is_known(self, text, before) && !is_known(self, text, at);
}

static bool is_space(const spf_guards *self, spf_text text, size_t at) {
  return spf_text_equal(spf_one_character(text, at), spf_text_of(spf_space_of(self->spec)));
}

/* The normalizer sees no prefix and no escaped space, so its guard looks only at one word of the text. False
 * if no word has an unknown character. */
static bool replace_unknown_character(spf_guards *self, spf_text text) {
  size_t begin = 0, at = 0;
  for (; at < text.size && (is_space(self, text, at) || is_known(self, text, at));
       at += spf_utf8_size(text.data[at]))
    if (is_space(self, text, at)) begin = at + spf_utf8_size(text.data[at]);
  if (at == text.size) return false;
  size_t end = at;
  while (end < text.size && !is_space(self, text, end)) end += spf_utf8_size(text.data[end]);
  add_guard(self, spf_text_slice(text, begin, end), at - begin, at - begin + spf_utf8_size(text.data[at]));
  return true;
}

/* A losing score is enough to stop an entry, unless its text has an unknown character. False if the entry
 * stays exposed. */
static bool guard_unknown_character(spf_guards *self, spf_text text) {
  size_t at = 0;
  while (at < text.size && is_known(self, text, at)) at += spf_utf8_size(text.data[at]);
  if (at == text.size || spf_is_one_character(text)) return true;
  if (self->replace) return replace_unknown_character(self, text);
  add_guard(self, text, 0, at > 0 ? at : spf_utf8_size(text.data[0]));
  return true;
}

/* Splits the text between two bytes that no piece joins. False if there is no such place. */
static bool guard_between_pieces(spf_guards *self, const coverage *cover, spf_text text) {
  for (size_t at = spf_utf8_size(text.data[0]); at < text.size; at += spf_utf8_size(text.data[at])) {
    uint8_t before = (uint8_t)text.data[at - 1], after = (uint8_t)text.data[at];
    bool is_joined = cover->pairs[before][after / 8] >> after % 8 & 1;
    if (is_joined || separates_unknowns(self, text, at)) continue;
    add_guard(self, text, 0, at);
    return true;
  }
  return false;
}

static bool is_all_unknown(const spf_guards *self, spf_text text) {
  for (size_t at = 0; at < text.size; at += spf_utf8_size(text.data[at]))
    if (is_known(self, text, at)) return false;
  return true;
}

/* Whether text reaches the model with this entry's name in it, and must not give its id. */
static bool is_exposed(const spf_guards *self, size_t id) {
  const spf_spec *spec = self->spec;
  spf_text name = self->vocab->names[id];
  spf_id_source source = spec->id_sources[id];
  if (self->vocab->pieces[id] >= 0 || self->vocab->is_hidden[id]) return false;
  bool has_plain_space = memchr(name.data, ' ', name.size) != NULL;
  if (has_plain_space && spec->normalizer.escape_whitespace) return false;
  if (source.piece == spec->unknown_piece && !spec->byte_fallback && is_all_unknown(self, name)) return false;
  if (source.token < 0) return true;
  const spf_token *token = spf_token_at(spec, (size_t)source.token);
  /* A family with a vocabulary of its own looks unknown text up there. */
  if (token->match == SPF_MATCH_NEVER) return token->special || !is_all_unknown(self, name);
  /* Text with the token's own spelling never gets here, but other text may be normalized to it. */
  bool has_space =
      spec->normalizer.escape_whitespace ? spf_find_space_mark(name, 0) < name.size : has_plain_space;
  return has_space || spec->normalizer.map.units || spec->family.steps || token->single_word;
}

static bool may_hide(const spf_guards *self, size_t id) {
  return self->writer->is_exact && spf_id_type(self->spec, (spfast_id)id) == SPFAST_TOKEN_UNUSED;
}

/* Guards or hides every exposed entry, so that none needs a losing score. False if that cannot be done. */
static bool guard_all(spf_guards *self, coverage *cover) {
  enum { MOST_SPLITS = 1000 };
  list_pairs(self, cover);
  for (size_t id = 0; id < self->vocab->count; id++) {
    if (!is_exposed(self, id) || may_hide(self, id)) continue;
    if (!guard_between_pieces(self, cover, self->vocab->names[id])) return false;
  }
  if (SPF_ITEM_COUNT(guard, self->list) > (self->writer->is_exact ? MOST_SPLITS : 0)) return false;
  for (size_t id = 0; id < self->vocab->count; id++)
    if (is_exposed(self, id) && may_hide(self, id)) spf_hide_entry(self->vocab, id);
  return true;
}

/* A score below that of any pieces that spell the same text with no unknown character. */
static double losing_score(const spf_guards *self, double lowest) {
  size_t longest = 1;
  for (size_t id = 0; id < self->vocab->count; id++)
    if (self->vocab->pieces[id] < 0) longest = spf_max(longest, self->vocab->names[id].size);
  double score = (lowest < 0 ? lowest * (double)longest : 0) - 1000;
  return score < -FLT_MAX ? -FLT_MAX : score;
}

/* Both libraries score an unknown character as the lowest score less 10, so a losing score lowers that too.
 * This is harmless if every character of every piece is a piece itself: all ways to split a text then have
 * the same unknown characters. Returns an entry that could not be guarded, or an empty text. */
static spf_text plan_unigram(spf_guards *self) {
  const spf_spec *spec = self->spec;
  coverage *cover = spf_writer_allocate(self->writer, 1, sizeof *cover);
  spf_text unguarded = {0};
  if (!cover) return unguarded;
  survey_pieces(self, cover);
  self->may_split_words = !cover->has_inner_space && spec->normalizer.escape_whitespace &&
                          (spec->byte_fallback || is_known(self, SPF_LITERAL(SPF_SPACE_MARK), 0));
  self->vocab->reserved_score = cover->lowest_score == FLT_MAX ? 0 : cover->lowest_score;
  if (cover->uncovered_piece.size && guard_all(self, cover)) return unguarded;
  if (cover->uncovered_piece.size)
    spf_messages_add(
        self->writer->warnings,
        "a piece with a character that is no piece, such as %s, is chosen even where SentencePiece "
        "prefers the unknown token",
        spf_quote(cover->uncovered_piece).text);
  self->list.size = 0;
  self->vocab->reserved_score = losing_score(self, self->vocab->reserved_score);
  self->replace = !spec->byte_fallback;
  for (size_t id = 0; id < self->vocab->count; id++)
    if (is_exposed(self, id) && !guard_unknown_character(self, self->vocab->names[id]))
      unguarded = self->vocab->names[id];
  return unguarded;
}

/* Whether ignore_merges gives the same for `text` as merging would. */
static bool is_safe_word(const spf_guards *self, spf_text text) {
  spfast_id id = spf_find_id(self->spec, text);
  if (id == SPFAST_NO_ID || (size_t)id >= self->vocab->count || self->vocab->is_hidden[id]) return true;
  spf_symbols symbols;
  spf_simulate_merges(self->vocab, text, true, &symbols);
  return symbols.count == 1;
}

/* A user-defined character that no normal piece holds stays whole by itself, and splitting is slow. */
static void choose_isolated(spf_guards *self) {
  spf_code_points *merged = spf_writer_allocate(self->writer, 1, sizeof *merged);
  self->isolated = spf_writer_allocate(self->writer, self->vocab->user_count, sizeof *self->isolated);
  if (!merged || !self->isolated) return;
  for (int32_t piece = 0; piece < spf_piece_count(self->spec); piece++)
    if (self->vocab->piece_types[piece] == SPFAST_TOKEN_NORMAL)
      spf_add_characters(merged, spf_piece_text(self->spec, piece));
  for (size_t i = 0; i < self->vocab->user_count; i++) {
    spf_text piece = self->vocab->user_pieces[i];
    if (!spf_is_one_character(piece) || spf_has_any_character(merged, piece))
      self->isolated[self->isolated_count++] = piece;
  }
}

/* ignore_merges, which keeps user-defined pieces whole, also takes any other word that spells an entry. A
 * split where merging ends a token anyway changes nothing else. */
static bool guard_word(spf_guards *self, spf_text text) {
  spf_symbols symbols;
  spf_simulate_merges(self->vocab, text, true, &symbols);
  if (symbols.count == 1) return true;
  for (size_t i = 0; i + 1 < symbols.count && i < MOST_TRIED_SPLITS; i++) {
    size_t at = symbols.ends[i];
    if (separates_unknowns(self, text, at) || !is_safe_word(self, spf_text_slice(text, 0, at)) ||
        !is_safe_word(self, spf_text_slice(text, at, text.size)))
      continue;
    add_guard(self, text, 0, at);
    return true;
  }
  return false;
}

/* Returns the first entry that could not be guarded, or an empty text. */
static spf_text plan_whole_words(spf_guards *self) {
  spf_text unguarded = {0};
  choose_isolated(self);
  for (size_t id = 0; self->isolated_count > 0 && id < self->vocab->count; id++) {
    spf_text name = self->vocab->names[id];
    int32_t piece = self->vocab->pieces[id];
    bool is_normal = piece >= 0 && self->vocab->piece_types[piece] == SPFAST_TOKEN_NORMAL;
    if (!is_normal && !is_exposed(self, id)) continue;
    bool is_guarded = guard_word(self, name);
    if (!is_guarded && !unguarded.size) unguarded = name;
  }
  return unguarded;
}

/* A character that names an entry but is no piece, and could not be hidden. */
static spf_text exposed_character(const spf_guards *self) {
  for (size_t id = 0; id < self->vocab->count; id++) {
    spf_text name = self->vocab->names[id];
    if (spf_is_one_character(name) && is_exposed(self, id)) return name;
  }
  return (spf_text){0};
}

/* In a word model, an entry that a whole word could spell. */
static spf_text exposed_word(const spf_guards *self) {
  bool has_bare_words = self->spec->prefix_space != SPFAST_PREFIX_EVERY || self->spec->whitespace_as_suffix;
  for (size_t id = 0; id < self->vocab->count; id++) {
    spf_text name = self->vocab->names[id];
    bool gives_same_id =
        self->spec->id_sources[id].piece == self->spec->unknown_piece && !self->spec->byte_fallback;
    bool has_prefix = spf_text_starts_with(name, spf_text_of(spf_space_of(self->spec)));
    bool is_word = has_bare_words || has_prefix || spf_text_starts_with(name, SPF_LITERAL(SPF_SPACE_MARK));
    if (is_word && is_exposed(self, id) && !gives_same_id) return name;
  }
  return (spf_text){0};
}

void spf_plan_guards(spf_guards *self, spf_file_vocab *vocab) {
  *self = (spf_guards){vocab->writer, vocab->spec, vocab, .list = spf_writer_buffer(vocab->writer)};
  spfast_algorithm algorithm = self->spec->algorithm;
  spf_text unguarded = exposed_character(self), other = {0};
  if (algorithm == SPFAST_UNIGRAM)
    other = plan_unigram(self);
  else if (algorithm == SPFAST_WORD)
    other = exposed_word(self);
  else if (self->writer->is_exact && self->vocab->user_count > 0)
    other = plan_whole_words(self);
  if (other.size) unguarded = other;
  size_t most = self->writer->is_exact ? MOST_GUARDS : 0;
  if (SPF_ITEM_COUNT(guard, self->list) > most) {
    unguarded = SPF_ITEMS(guard, self->list)[most].text;
    self->list.size = most * sizeof(guard);
  }
  if (unguarded.size)
    spf_messages_add(self->writer->warnings,
                     "text that normalizes to a vocabulary entry such as %s gets its id, which SentencePiece "
                     "would not give",
                     spf_quote(unguarded).text);
}

static int by_start(const void *first, const void *second) {
  const guard *a = first, *b = second;
  return spf_text_compare(spf_text_slice(a->text, 0, a->end), spf_text_slice(b->text, 0, b->end));
}

void spf_build_guard_regex(spf_guards *self, bool is_whole_word) {
  guard *guards = SPF_ITEMS(guard, self->list);
  size_t count = SPF_ITEM_COUNT(guard, self->list);
  spf_text *rests = spf_writer_allocate(self->writer, count, sizeof *rests);
  if (!rests) return;
  qsort(guards, count, sizeof *guards, by_start);
  spf_buffer *regex = &self->writer->regex;
  if (is_whole_word) spf_buffer_append_string(regex, "\\A(?:");
  for (size_t begin = 0, end = 0; begin < count; begin = end) {
    guard first = guards[begin];
    for (; end < count && by_start(&first, &guards[end]) == 0; end++)
      rests[end] = spf_text_slice(guards[end].text, first.end, guards[end].text.size);
    if (begin > 0) spf_buffer_append_string(regex, "|");
    if (first.begin > 0) {
      spf_buffer_append_string(regex, "(?<=");
      spf_regex_literal(regex, spf_text_slice(first.text, 0, first.begin));
      spf_buffer_append_string(regex, ")");
    }
    spf_regex_literal(regex, spf_text_slice(first.text, first.begin, first.end));
    spf_buffer_append_string(regex, "(?=");
    spf_regex_any_of(regex, rests + begin, end - begin);
    spf_buffer_append_string(regex, is_whole_word ? "\\z)" : ")");
  }
  if (is_whole_word) spf_buffer_append_string(regex, ")");
}
