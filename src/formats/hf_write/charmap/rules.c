#include "formats/hf_write/charmap/rules.h"

#include "formats/hf_write/charmap/exceptions.h"
#include "formats/hf_write/charmap/nfc.h"

enum { MOST_PATTERN_SIZE = 256 * 1024 };

/* A marker goes before \p{M}, before \p{Cn} (the noncharacters, and any marks too new for the regex engine),
 * and before these: what else extends a grapheme, and the Hangul jamo that compose. */
static const int32_t always_marked[][2] = {{0xE33, 0xE33},    {0xEB3, 0xEB3},   {0x1160, 0x11FF},
                                           {0x200C, 0x200D},  {0xFF9E, 0xFF9F}, {0x1F3FB, 0x1F3FF},
                                           {0xE0020, 0xE007F}};
/* These take the next character into their grapheme. */
static const int32_t prepended[][2] = {{0x600, 0x605},     {0x6DD, 0x6DD},    {0x70F, 0x70F},
                                       {0x890, 0x891},     {0x8E2, 0x8E2},    {0xD4E, 0xD4E},
                                       {0x110BD, 0x110BD}, {0x110CD, 0x110CD}};

typedef struct map_writer {
  spf_writer *writer;
  const spf_file_vocab *vocab;
  const spf_charmap *map;
  spf_rule_survey survey;
  spf_buffer set;            /* int32_t: the class being built */
  spf_buffer leading_pieces; /* spf_text: user-defined pieces whose end starts a regular rule */
  spf_buffer path;           /* the pattern for a rule's characters so far */
} map_writer;

void spf_put_precompiled(spf_writer *self) {
  spf_open_step(self, "Precompiled");
  spf_json_put_base64(&self->step, "precompiled_charsmap", self->spec->normalizer.map_bytes);
  spf_close_step(self);
}

static void add_to_set(map_writer *self, int32_t code_point) {
  spf_buffer_append(&self->set, &code_point, sizeof code_point);
}

/* Moves the class into `regex`, and starts a new one. */
static void append_set(map_writer *self, spf_buffer *regex, const char *opening, const char *closing) {
  spf_buffer_append_string(regex, opening);
  spf_regex_set(regex, SPF_ITEMS(int32_t, self->set), SPF_ITEM_COUNT(int32_t, self->set));
  spf_buffer_append_string(regex, closing);
  self->set.size = 0;
}

/* Adds the characters that continue a regular rule. */
static void add_continuations(map_writer *self) {
  for (int32_t state = 1; state < self->survey.root; state++) {
    size_t count;
    const spf_rule_edge *edges = spf_edges_of(&self->survey, state, &count);
    for (size_t i = 0; i < count; i++) add_to_set(self, edges[i].code_point);
  }
}

static bool starts_rule(const spf_charmap *map, int32_t code_point, spf_buffer *scratch) {
  scratch->size = 0;
  spf_buffer_append_character(scratch, code_point);
  spf_charmap_node node = {map->root, false};
  for (size_t at = 0; at < scratch->size; at++)
    if (!spf_charmap_step(map, &node, (uint8_t)scratch->data[at])) return false;
  return true;
}

/* CRLF is one grapheme, so a rule for CR drops the LF. That is harmless if both become a collapsed space. */
static bool must_mark_line_feed(const map_writer *self) {
  spf_text carriage, feed;
  if (!spf_charmap_match(self->map, SPF_LITERAL("\r"), &carriage)) return false;
  return !self->writer->spec->normalizer.remove_extra_whitespace ||
         !spf_charmap_match(self->map, SPF_LITERAL("\n"), &feed) ||
         !spf_text_equal(carriage, SPF_LITERAL(" ")) || !spf_text_equal(feed, SPF_LITERAL(" "));
}

static void put_markers(map_writer *self, bool marks_deleted) {
  spf_buffer *regex = &self->writer->regex;
  for (size_t i = 0; i < SPF_COUNT(always_marked); i++)
    for (int32_t code_point = always_marked[i][0]; code_point <= always_marked[i][1]; code_point++)
      add_to_set(self, code_point);
  add_continuations(self);
  spf_buffer_append_text(&self->set, spf_buffer_text(&self->survey.joiners));
  if (marks_deleted) spf_buffer_append_text(&self->set, spf_buffer_text(&self->survey.deleted));
  if (must_mark_line_feed(self)) add_to_set(self, '\n');
  append_set(self, regex, "(?=[\\p{M}\\p{Cn}", "])");
  for (size_t i = 0; i < SPF_COUNT(prepended); i++)
    for (int32_t code_point = prepended[i][0]; code_point <= prepended[i][1]; code_point++)
      if (starts_rule(self->map, code_point, &self->path)) add_to_set(self, code_point);
  if (self->set.size) append_set(self, regex, "|(?<=[", "])");
  spf_put_replace(self->writer, "", SPF_MARKER_BETWEEN);
}

/* One alternative for each path through the automaton. It looks ahead at the characters that may follow, and
 * behind at those that led here. */
static void append_insides(map_writer *self, int32_t state) {
  spf_buffer *regex = &self->writer->regex;
  size_t count, path_size = self->path.size;
  const spf_rule_edge *edges = spf_edges_of(&self->survey, state, &count);
  if (state != self->survey.root) {
    for (size_t i = 0; i < count; i++) add_to_set(self, edges[i].code_point);
    append_set(self, regex, "(?=[", "])(?<=");
    spf_buffer_append_text(regex, spf_buffer_text(&self->path));
    spf_buffer_append_string(regex, ")|");
  }
  for (size_t begin = 0, end = 0; begin < count && regex->size <= MOST_PATTERN_SIZE && !regex->failed;
       begin = end) {
    while (end < count && edges[end].target == edges[begin].target) end++;
    if (edges[begin].target == 0) continue;
    for (size_t i = begin; i < end; i++) add_to_set(self, edges[i].code_point);
    append_set(self, &self->path, "[", "]" SPF_MARKER_BETWEEN);
    append_insides(self, edges[begin].target);
    self->path.size = path_size;
  }
}

/* Turns the markers inside regular rules into SPF_MARKER_INSIDE. False if the pattern would be too long. */
static bool mark_insides(map_writer *self) {
  spf_buffer *regex = &self->writer->regex;
  add_continuations(self);
  append_set(self, regex, SPF_MARKER_BETWEEN "(?=[", "])(?:");
  self->path.size = 0;
  append_insides(self, self->survey.root);
  if (regex->size > MOST_PATTERN_SIZE || regex->failed) {
    regex->size = 0;
    return false;
  }
  regex->data[regex->size - 1] = ')'; /* in place of the last | */
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_text, self->leading_pieces); i++) {
    spf_buffer_append_string(regex, "(?<!");
    spf_regex_literal(regex, SPF_ITEMS(spf_text, self->leading_pieces)[i]);
    spf_buffer_append_string(regex, SPF_MARKER_BETWEEN ")");
  }
  spf_put_replace(self->writer, "", SPF_MARKER_INSIDE);
  return true;
}

static bool may_get_markers(spf_text text) {
  for (size_t at = 0; at < text.size; at += spf_utf8_size(text.data[at])) {
    int32_t code_point = spf_code_point_at(text, at);
    if (spf_is_unicode_mark(code_point)) return true;
    for (size_t i = 0; i < SPF_COUNT(always_marked); i++)
      if (code_point >= always_marked[i][0] && code_point <= always_marked[i][1]) return true;
  }
  return false;
}

/* A user-defined piece becomes an exception if a rule would change it, and a leading piece if a rule could
 * start in it and go on after it. */
static void protect_user_pieces(map_writer *self) {
  bool starts_exception[256] = {0};
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_exception, self->survey.exceptions); i++)
    starts_exception[(uint8_t)SPF_ITEMS(spf_exception, self->survey.exceptions)[i].key.data[0]] = true;
  for (size_t i = 0; i < self->vocab->user_count; i++) {
    spf_text piece = self->vocab->user_pieces[i];
    bool is_changed = false, leads_into_rule = false;
    for (size_t from = 0; from < piece.size && !is_changed; from += spf_utf8_size(piece.data[from])) {
      spf_charmap_node node = {self->map->root, false};
      size_t at = from;
      while (at < piece.size && !node.ends_rule &&
             spf_charmap_step(self->map, &node, (uint8_t)piece.data[at]))
        at++;
      leads_into_rule |= at == piece.size;
      is_changed = node.ends_rule || (at == piece.size && starts_exception[(uint8_t)piece.data[from]]);
    }
    /* The look-behind for such a piece expects no markers inside it. */
    is_changed |= leads_into_rule && may_get_markers(piece);
    if (is_changed)
      spf_buffer_append(&self->survey.exceptions, &(spf_exception){piece, piece, .is_piece = true},
                        sizeof(spf_exception));
    else if (leads_into_rule)
      spf_buffer_append(&self->leading_pieces, &piece, sizeof piece);
  }
}

/* Exceptions go first, though a regular rule that starts earlier would have taken their first character. */
static void warn_of_late_starts(map_writer *self) {
  size_t count = SPF_ITEM_COUNT(spf_exception, self->survey.exceptions);
  add_continuations(self);
  for (size_t i = 0; i < count; i++) {
    spf_text key = SPF_ITEMS(spf_exception, self->survey.exceptions)[i].key;
    int32_t first = spf_code_point_at(key, 0);
    if (first < 0x300) continue; /* below the first character that composes with the one before it */
    size_t at = 0, end = SPF_ITEM_COUNT(int32_t, self->set);
    while (at < end && SPF_ITEMS(int32_t, self->set)[at] != first) at++;
    if (at == end) continue;
    spf_messages_add(self->writer->warnings,
                     "the rule or user-defined piece %s is matched even where its first character belongs to "
                     "the one before",
                     spf_quote(key).text);
    break;
  }
  self->set.size = 0;
}

static void put_steps(map_writer *self, bool marks_deleted) {
  spf_writer *writer = self->writer;
  put_markers(self, marks_deleted);
  protect_user_pieces(self);
  spf_take_out_exceptions(writer, self->vocab, &self->survey.exceptions);
  warn_of_late_starts(self);
  bool has_regular_rules = self->survey.root > 0, composes = false;
  if (has_regular_rules) composes = mark_insides(self);
  if (has_regular_rules && !composes)
    spf_warn(writer, "the character map's rules for several characters are too varied to write",
             SPF_LITERAL(""));
  spf_put_precompiled(writer);
  if (composes) {
    spf_put_replace_text(writer, SPF_MARKER_INSIDE, "");
    spf_put_step(writer, "NFC");
  }
  spf_put_back_exceptions(writer, &self->survey.exceptions);
  if (self->survey.double_space_key.size && writer->spec->normalizer.remove_extra_whitespace)
    spf_warn(writer, "a run of spaces that one character-map rule writes is collapsed",
             self->survey.double_space_key);
}

static bool maps_markers(map_writer *self) {
  for (int32_t code_point = SPF_LOWEST_MARKER; code_point <= SPF_HIGHEST_MARKER; code_point++)
    if (starts_rule(self->map, code_point, &self->path)) return true;
  return starts_rule(self->map, SPF_START_CHARACTER, &self->path);
}

bool spf_put_character_map(spf_writer *writer, const spf_file_vocab *vocab, bool marks_deleted) {
  const spf_charmap *map = &writer->spec->normalizer.map;
  spf_buffer empty = spf_writer_buffer(writer);
  map_writer self = {writer, vocab, map, .set = empty, .leading_pieces = empty, .path = empty};
  if (!spf_survey_rules(&self.survey, map, &writer->arena)) writer->failed = true;
  bool has_markers = !writer->failed && !self.survey.is_incomplete && !maps_markers(&self);
  if (has_markers) {
    put_steps(&self, marks_deleted);
  } else {
    spf_put_precompiled(writer);
    spf_warn(writer, "the character map is too irregular to rewrite, so it is applied one grapheme at a time",
             SPF_LITERAL(""));
  }
  spf_writer_release(writer, &self.survey.exceptions);
  spf_rule_survey_free(&self.survey);
  spf_writer_release(writer, &self.set);
  spf_writer_release(writer, &self.leading_pieces);
  spf_writer_release(writer, &self.path);
  return has_markers;
}
