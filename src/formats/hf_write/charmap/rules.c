#include "formats/hf_write/charmap/rules.h"

#include "formats/hf_write/charmap/exceptions.h"
#include "formats/hf_write/charmap/graphemes.h"
#include "formats/hf_write/charmap/pieces.h"
#include "formats/hf_write/steps/code_points.h"

enum { MOST_PATTERN_SIZE = 256 * 1024 };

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

/* CRLF is one grapheme, so a rule for CR drops the LF. That is harmless if both become a collapsed space. */
static bool must_mark_line_feed(const map_writer *self) {
  spf_text carriage, feed;
  if (!spf_charmap_match(self->map, SPF_LITERAL("\r"), &carriage)) return false;
  return !self->writer->spec->normalizer.remove_extra_whitespace ||
         !spf_charmap_match(self->map, SPF_LITERAL("\n"), &feed) ||
         !spf_text_equal(carriage, SPF_LITERAL(" ")) || !spf_text_equal(feed, SPF_LITERAL(" "));
}

/* Puts SPF_MARKER_BETWEEN before each character that could join the one before it. */
static void put_markers(map_writer *self) {
  spf_buffer *regex = &self->writer->regex;
  spf_buffer_append_string(regex, "(?=[");
  spf_regex_extenders(regex);
  spf_buffer_append_text(&self->set, spf_buffer_text(&self->survey.joiners));
  if (must_mark_line_feed(self)) add_to_set(self, '\n');
  append_set(self, regex, "", "])");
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

/* A character that both continues a regular rule and starts some key; 0 if there is none. The steps for that
 * key cannot tell whether the rule has taken the character. */
static int32_t find_late_start(map_writer *self) {
  spf_code_points *continuing = spf_writer_allocate(self->writer, 1, sizeof *continuing);
  if (!continuing) return 0;
  add_continuations(self);
  for (size_t i = 0; i < SPF_ITEM_COUNT(int32_t, self->set); i++)
    spf_add_code_point(continuing, SPF_ITEMS(int32_t, self->set)[i]);
  self->set.size = 0;

  size_t count;
  const spf_rule_edge *starts = spf_edges_of(&self->survey, self->survey.root, &count);
  for (size_t i = 0; i < count; i++)
    if (spf_has_code_point(continuing, starts[i].code_point)) return starts[i].code_point;
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_exception, self->survey.exceptions); i++) {
    int32_t first = spf_code_point_at(SPF_ITEMS(spf_exception, self->survey.exceptions)[i].key, 0);
    if (spf_has_code_point(continuing, first)) return first;
  }
  return 0;
}

static void take_out_exceptions(map_writer *self, bool marks_deleted) {
  spf_buffer *list = &self->survey.exceptions;
  spf_protect_user_pieces(self->vocab, list, &self->leading_pieces);
  for (size_t i = 0; marks_deleted && i < SPF_ITEM_COUNT(spf_exception, *list); i++) {
    spf_exception *exception = SPF_ITEMS(spf_exception, *list) + i;
    if (exception->result.size == 0) exception->result = SPF_LITERAL(SPF_MARKER_DELETED);
  }
  spf_take_out_exceptions(self->writer, list);
  int32_t late_start = find_late_start(self);
  if (late_start)
    spf_messages_add(
        self->writer->warnings,
        "a rule or user-defined piece that starts with U+%04X is matched even where that character "
        "belongs to the one before",
        (unsigned)late_start);
}

/* After the exceptions, whose keys may hold these characters. */
static void mark_deleted_characters(map_writer *self) {
  spf_buffer_append_text(&self->set, spf_buffer_text(&self->survey.deleted));
  append_set(self, &self->writer->regex, "[", "]");
  spf_put_replace(self->writer, "", SPF_MARKER_DELETED);
}

static void put_steps(map_writer *self, bool marks_deleted) {
  spf_writer *writer = self->writer;
  put_markers(self);
  take_out_exceptions(self, marks_deleted);
  if (marks_deleted && self->survey.deleted.size) mark_deleted_characters(self);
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

bool spf_put_character_map(spf_writer *writer, const spf_file_vocab *vocab, bool marks_deleted) {
  const spf_charmap *map = &writer->spec->normalizer.map;
  spf_buffer empty = spf_writer_buffer(writer);
  map_writer self = {writer, vocab, map, .set = empty, .leading_pieces = empty, .path = empty};
  if (!spf_survey_rules(&self.survey, map, &writer->arena)) writer->failed = true;
  bool has_markers = !writer->failed && !self.survey.is_incomplete;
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
