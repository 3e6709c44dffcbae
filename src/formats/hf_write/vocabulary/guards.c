/* `tokenizers` finds every entry of the vocabulary in text, "<0x41>" and "</s>" too, where SentencePiece
 * finds only its normal and user-defined pieces. A guard breaks such a spelling up first. */
#include <float.h>
#include <stdlib.h>

#include "formats/hf_write/vocabulary/simulate.h"
#include "spec/characters.h"

enum { MOST_GUARDS = 20000, MOST_TRIED_SPLITS = 6 };

/* What the pieces of a Unigram model are made of. */
typedef struct coverage {
  uint8_t pairs[256][256 / 8]; /* the bytes that follow each other in some piece */
  spf_text open_piece;         /* has a character that is no piece; without one, the vocabulary is *closed* */
  bool has_inner_space;
  float lowest_score;
} coverage;

static bool is_known(const spf_writer *self, spf_text text, size_t at) {
  return spf_found_type(self, spf_one_character(text, at)) != 0;
}

static void add_guard(spf_writer *self, spf_text text, size_t begin, size_t end) {
  spf_buffer_append(&self->guards, &(spf_guard){text, begin, end}, sizeof(spf_guard));
}

static void survey_pieces(const spf_writer *self, coverage *cover) {
  const spf_spec *spec = self->spec;
  uint32_t known[2048] = {0}; /* the characters last found to be pieces, which spares nearly every look-up */
  cover->lowest_score = FLT_MAX;
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
    const spf_piece *facts = spf_piece_at(spec, piece);
    if (facts->type == SPFAST_TOKEN_NORMAL && facts->score < cover->lowest_score)
      cover->lowest_score = facts->score;
    if (!self->piece_types[piece]) continue;
    spf_text text = spf_piece_text(spec, piece);
    for (size_t at = 0; at < text.size;) {
      size_t begin = at;
      uint32_t character = (uint8_t)text.data[at++];
      /* A NUL follows each piece. */
      while (spf_utf8_is_trail(text.data[at])) character = character << 8 | (uint8_t)text.data[at++];
      cover->has_inner_space |= character == 0xE29681 && begin > 0;
      uint32_t *slot = &known[(character * SPF_GOLDEN) >> 53];
      if (*slot == ~character) continue;
      if (is_known(self, text, begin))
        *slot = ~character;
      else
        cover->open_piece = text;
    }
  }
}

static void list_pairs(const spf_writer *self, coverage *cover) {
  for (size_t id = 0; id < self->entry_count; id++) {
    const uint8_t *bytes = (const uint8_t *)self->entries[id].name.data;
    for (size_t at = 1; self->entries[id].piece >= 0 && at < self->entries[id].name.size; at++)
      cover->pairs[bytes[at - 1]][bytes[at] / 8] |= (uint8_t)(1U << bytes[at] % 8);
  }
}

/* A split between two unknown characters would give two unknown tokens for one. */
static bool parts_unknowns(const spf_writer *self, spf_text text, size_t at) {
  size_t before = at - 1;
  while (spf_utf8_is_trail(text.data[before])) before--;
  return !self->spec->byte_fallback && !is_known(self, text, before) && !is_known(self, text, at);
}

/* In a closed vocabulary a low score is enough, unless the other way through has an unknown character. */
static void guard_closed(spf_writer *self, spf_text text) {
  size_t at = 0;
  while (at < text.size && is_known(self, text, at)) at += spf_utf8_size(text.data[at]);
  if (at == text.size || text.size == spf_utf8_size(text.data[0])) return;
  size_t end = at + spf_utf8_size(text.data[at]);
  if (self->guards_replace)
    add_guard(self, text, at, end);
  else
    add_guard(self, text, 0, at > 0 ? at : end);
}

static bool guard_open(spf_writer *self, const coverage *cover, spf_text text) {
  for (size_t at = spf_utf8_size(text.data[0]); at < text.size; at += spf_utf8_size(text.data[at])) {
    uint8_t byte = (uint8_t)text.data[at];
    if (cover->pairs[(uint8_t)text.data[at - 1]][byte / 8] >> byte % 8 & 1 || parts_unknowns(self, text, at))
      continue;
    add_guard(self, text, 0, at);
    return true;
  }
  return false;
}

static bool is_all_unknown(const spf_writer *self, spf_text text) {
  for (size_t at = 0; at < text.size; at += spf_utf8_size(text.data[at]))
    if (is_known(self, text, at)) return false;
  return true;
}

/* Whether text reaches the model with this entry's name in it, and must not give its id. */
static bool is_exposed(const spf_writer *self, size_t id) {
  const spf_spec *spec = self->spec;
  const spf_vocab_entry *entry = &self->entries[id];
  spf_id_source source = spec->id_sources[id];
  if (entry->piece >= 0 || entry->is_hidden) return false;
  if (source.piece == spec->unknown_piece && !spec->byte_fallback && is_all_unknown(self, entry->name))
    return false;
  if (source.token < 0) return true;
  const spf_token *token = spf_token_at(spec, (size_t)source.token);
  /* A family with a vocabulary of its own looks unknown text up there. */
  if (token->match == SPF_MATCH_NEVER) return token->special || !is_all_unknown(self, entry->name);
  /* Text with the token's own spelling never gets here, but other text may be normalized to it. */
  bool has_space = spec->normalizer.escape_whitespace
                       ? spf_find_space_mark(entry->name, 0) < entry->name.size
                       : memchr(entry->name.data, ' ', entry->name.size) != NULL;
  return has_space || spec->normalizer.map.units || spec->family.steps || token->single_word;
}

static bool may_hide(const spf_writer *self, size_t id) {
  return self->is_exact && spf_id_type(self->spec, (spfast_id)id) == SPFAST_TOKEN_UNUSED;
}

/* Keeps the lowest score as it is, which takes a guard for every entry that is no piece. */
static bool guard_all(spf_writer *self, coverage *cover) {
  enum { MOST_SPLITS = 1000 };
  list_pairs(self, cover);
  for (size_t id = 0; id < self->entry_count; id++)
    if (is_exposed(self, id) && !may_hide(self, id) && !guard_open(self, cover, self->entries[id].name))
      return false;
  if (SPF_ITEM_COUNT(spf_guard, self->guards) > (self->is_exact ? MOST_SPLITS : 0)) return false;
  for (size_t id = 0; id < self->entry_count; id++)
    if (is_exposed(self, id) && may_hide(self, id)) spf_hide_entry(self, id);
  return true;
}

/* Below any way through the same text that has no unknown character. */
static double losing_score(const spf_writer *self, double lowest) {
  size_t longest = 1;
  for (size_t id = 0; id < self->entry_count; id++)
    if (self->entries[id].piece < 0) longest = spf_max(longest, self->entries[id].name.size);
  double score = (lowest < 0 ? lowest * (double)longest : 0) - 1000;
  return score < -FLT_MAX ? -FLT_MAX : score;
}

/* Both libraries charge an unknown character the lowest score less 10. In a closed vocabulary every way
 * through a text pays that equally often, so the lowest score is free to choose. */
static void plan_unigram(spf_writer *self) {
  const spf_spec *spec = self->spec;
  coverage *cover = spf_writer_allocate(self, 1, sizeof *cover);
  if (!cover) return;
  survey_pieces(self, cover);
  self->splits_words = !cover->has_inner_space && spec->normalizer.escape_whitespace &&
                       (spec->byte_fallback || is_known(self, SPF_LITERAL(SPF_SPACE_MARK), 0));
  self->reserved_score = cover->lowest_score == FLT_MAX ? 0 : cover->lowest_score;
  if (cover->open_piece.size && guard_all(self, cover)) return;
  if (cover->open_piece.size)
    spf_messages_add(
        self->warnings,
        "a piece with a character that is no piece, such as %s, is chosen even where SentencePiece "
        "prefers the unknown token",
        spf_quote(cover->open_piece).text);
  self->guards.size = 0;
  self->reserved_score = losing_score(self, self->reserved_score);
  self->guards_replace = !spec->byte_fallback;
  for (size_t id = 0; id < self->entry_count; id++)
    if (is_exposed(self, id)) guard_closed(self, self->entries[id].name);
}

/* Whether ignore_merges gives the same for `text` as merging would. */
static bool is_safe_word(const spf_writer *self, spf_text text) {
  spfast_id id = spf_find_id(self->spec, text);
  if (id == SPFAST_NO_ID || (size_t)id >= self->entry_count || self->entries[id].is_hidden) return true;
  spf_segments segments;
  spf_simulate_merges(self, text, true, &segments);
  return segments.count == 1;
}

static int32_t first_code_point(spf_text text) {
  int32_t code_point = (uint8_t)text.data[0];
  if (code_point >= 0x80) spf_utf8_next(text, &code_point);
  return code_point;
}

/* A user-defined character that no normal piece holds stays whole by itself, and splitting is slow. */
static void choose_isolated(spf_writer *self) {
  enum { CODE_POINT_COUNT = 0x110000 };
  bool *is_merged = spf_writer_allocate(self, CODE_POINT_COUNT, sizeof *is_merged);
  self->isolated = spf_writer_allocate(self, self->user_count, sizeof *self->isolated);
  if (!is_merged || !self->isolated) return;
  for (int32_t piece = 0; piece < spf_piece_count(self->spec); piece++) {
    spf_text text = spf_piece_text(self->spec, piece);
    for (size_t at = 0; self->piece_types[piece] == SPFAST_TOKEN_NORMAL && at < text.size;
         at += spf_utf8_size(text.data[at]))
      is_merged[first_code_point(spf_one_character(text, at))] = true;
  }
  for (size_t i = 0; i < self->user_count; i++) {
    spf_text piece = self->user_pieces[i];
    if (piece.size > spf_utf8_size(piece.data[0]) || is_merged[first_code_point(piece)])
      self->isolated[self->isolated_count++] = piece;
  }
}

/* ignore_merges, which keeps user-defined pieces whole, also takes any other word that spells an entry. A
 * split where merging ends a token anyway changes nothing else. */
static bool guard_word(spf_writer *self, spf_text text) {
  spf_segments segments;
  spf_simulate_merges(self, text, true, &segments);
  if (segments.count == 1) return true;
  for (size_t i = 0; i + 1 < segments.count && i < MOST_TRIED_SPLITS; i++) {
    size_t at = segments.ends[i];
    if (parts_unknowns(self, text, at) || !is_safe_word(self, spf_text_slice(text, 0, at)) ||
        !is_safe_word(self, spf_text_slice(text, at, text.size)))
      continue;
    add_guard(self, text, 0, at);
    return true;
  }
  return false;
}

static spf_text plan_whole_words(spf_writer *self) {
  spf_text unguarded = {0};
  choose_isolated(self);
  for (size_t id = 0; self->isolated_count > 0 && id < self->entry_count; id++) {
    const spf_vocab_entry *entry = &self->entries[id];
    bool is_normal = entry->piece >= 0 && self->piece_types[entry->piece] == SPFAST_TOKEN_NORMAL;
    if ((is_normal || is_exposed(self, id)) && !guard_word(self, entry->name) && !unguarded.size)
      unguarded = entry->name;
  }
  return unguarded;
}

/* A character that names an entry but is no piece, and could not be hidden. */
static spf_text exposed_character(const spf_writer *self) {
  for (size_t id = 0; id < self->entry_count; id++) {
    spf_text name = self->entries[id].name;
    if (name.size == spf_utf8_size(name.data[0]) && is_exposed(self, id)) return name;
  }
  return (spf_text){0};
}

/* In a word model, an entry that a whole word could spell. */
static spf_text exposed_word(const spf_writer *self) {
  bool has_bare_words = self->spec->prefix_space != SPFAST_PREFIX_EVERY || self->spec->whitespace_as_suffix;
  for (size_t id = 0; id < self->entry_count; id++) {
    spf_text name = self->entries[id].name;
    bool gives_same_id =
        self->spec->id_sources[id].piece == self->spec->unknown_piece && !self->spec->byte_fallback;
    if (is_exposed(self, id) && !gives_same_id &&
        (has_bare_words || spf_text_starts_with(name, SPF_LITERAL(SPF_SPACE_MARK))))
      return name;
  }
  return (spf_text){0};
}

void spf_plan_guards(spf_writer *self) {
  spfast_algorithm algorithm = self->spec->algorithm;
  spf_text unguarded = exposed_character(self), other = {0};
  if (algorithm == SPFAST_UNIGRAM)
    plan_unigram(self);
  else if (algorithm == SPFAST_WORD)
    other = exposed_word(self);
  else if (self->is_exact && self->user_count > 0)
    other = plan_whole_words(self);
  if (other.size) unguarded = other;
  size_t most = self->is_exact ? MOST_GUARDS : 0;
  if (SPF_ITEM_COUNT(spf_guard, self->guards) > most) {
    unguarded = SPF_ITEMS(spf_guard, self->guards)[most].text;
    self->guards.size = most * sizeof(spf_guard);
  }
  if (unguarded.size)
    spf_messages_add(self->warnings,
                     "text that normalizes to a vocabulary entry such as %s gets its id, which SentencePiece "
                     "would not give",
                     spf_quote(unguarded).text);
}

static int by_start(const void *first, const void *second) {
  const spf_guard *a = first, *b = second;
  return spf_text_compare(spf_text_slice(a->text, 0, a->end), spf_text_slice(b->text, 0, b->end));
}

void spf_build_guard_regex(spf_writer *self, bool is_whole_word) {
  spf_guard *guards = SPF_ITEMS(spf_guard, self->guards);
  size_t count = SPF_ITEM_COUNT(spf_guard, self->guards);
  spf_text *rests = spf_writer_allocate(self, count, sizeof *rests);
  if (!rests) return;
  qsort(guards, count, sizeof *guards, by_start);
  spf_buffer *regex = &self->regex;
  if (is_whole_word) spf_buffer_append_string(regex, "\\A(?:");
  for (size_t begin = 0, end = 0; begin < count; begin = end) {
    spf_guard first = guards[begin];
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
