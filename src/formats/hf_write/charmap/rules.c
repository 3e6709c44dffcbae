/* Normalizer steps that apply a character map as SentencePiece does.
 *
 * Precompiled goes one grapheme at a time and drops what follows its shortest rule. So a mark goes before
 * every character that could join the one before it, which makes Precompiled map characters one by one.
 * The marks inside a regular rule are then removed and NFC composes it, while the others hold NFC back.
 * Marks are pairs of noncharacters, and
 * noncharacters of the input get a mark between them, so no input is taken for a mark. */
#include "formats/hf_write/charmap/exceptions.h"
#include "formats/json/encodings.h"

enum { MOST_PATTERN_SIZE = 256 * 1024 };

/* Marked beside \p{M} and \p{Cn}, which has the noncharacters and any marks too new for the regex engine:
 * what else extends a grapheme, and the Hangul jamo that compose. */
static const int32_t always_marked[][2] = {{0xE33, 0xE33},    {0xEB3, 0xEB3},   {0x1160, 0x11FF},
                                           {0x200C, 0x200D},  {0xFF9E, 0xFF9F}, {0x1F3FB, 0x1F3FF},
                                           {0xE0020, 0xE007F}};
/* These take the next character into their grapheme. */
static const int32_t prepended[][2] = {{0x600, 0x605},     {0x6DD, 0x6DD},    {0x70F, 0x70F},
                                       {0x890, 0x891},     {0x8E2, 0x8E2},    {0xD4E, 0xD4E},
                                       {0x110BD, 0x110BD}, {0x110CD, 0x110CD}};

typedef struct map_writer {
  spf_writer *writer;
  const spf_charmap *map;
  spf_rule_survey survey;
  spf_buffer set;         /* int32_t: the class being built */
  spf_buffer open_pieces; /* spf_text: user-defined pieces whose end starts a regular rule */
  spf_buffer path;        /* the pattern for a rule's characters so far */
} map_writer;

void spf_put_precompiled(spf_writer *self) {
  spf_put(self, "\n      {\"type\": \"Precompiled\", \"precompiled_charsmap\": ");
  spf_append_base64(self->out, self->spec->normalizer.map_bytes);
  spf_put(self, "},");
}

static void add_to_set(map_writer *self, int32_t code_point) {
  spf_buffer_append(&self->set, &code_point, sizeof code_point);
}

static void append_set(map_writer *self, spf_buffer *regex, const char *opening, const char *closing) {
  spf_buffer_append_string(regex, opening);
  spf_regex_set(regex, SPF_ITEMS(int32_t, self->set), SPF_ITEM_COUNT(int32_t, self->set));
  spf_buffer_append_string(regex, closing);
  self->set.size = 0;
}

/* Adds the characters that continue a regular rule. The root is the last shape. */
static void add_continuations(map_writer *self) {
  for (int32_t shape = 1; shape < self->survey.root; shape++) {
    size_t count;
    const spf_shape_edge *edges = spf_shape_edges(&self->survey, shape, &count);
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

static void mark_joiners(map_writer *self, bool marks_deleted) {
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
  spf_put_replace(self->writer, SPF_LITERAL(SPF_MARK_BETWEEN));
}

/* One alternative for each way through the shapes: the characters that may follow, then those that led here.
 */
static void append_insides(map_writer *self, int32_t shape) {
  spf_buffer *regex = &self->writer->regex;
  size_t count, path_size = self->path.size;
  const spf_shape_edge *edges = spf_shape_edges(&self->survey, shape, &count);
  if (shape != self->survey.root) {
    for (size_t i = 0; i < count; i++) add_to_set(self, edges[i].code_point);
    append_set(self, regex, "(?=[", "])(?<=");
    spf_buffer_append_text(regex, spf_buffer_text(&self->path));
    spf_buffer_append_string(regex, ")|");
  }
  for (size_t begin = 0, end = 0; begin < count && regex->size <= MOST_PATTERN_SIZE && !regex->failed;
       begin = end) {
    while (end < count && edges[end].shape == edges[begin].shape) end++;
    if (edges[begin].shape == 0) continue;
    for (size_t i = begin; i < end; i++) add_to_set(self, edges[i].code_point);
    append_set(self, &self->path, "[", "]" SPF_MARK_BETWEEN);
    append_insides(self, edges[begin].shape);
    self->path.size = path_size;
  }
}

/* False if there are too many ways. */
static bool mark_insides(map_writer *self) {
  spf_buffer *regex = &self->writer->regex;
  add_continuations(self);
  append_set(self, regex, SPF_MARK_BETWEEN "(?=[", "])(?:");
  self->path.size = 0;
  append_insides(self, self->survey.root);
  if (regex->size > MOST_PATTERN_SIZE || regex->failed) {
    regex->size = 0;
    return false;
  }
  regex->data[regex->size - 1] = ')';
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_text, self->open_pieces); i++) {
    spf_buffer_append_string(regex, "(?<!");
    spf_regex_literal(regex, SPF_ITEMS(spf_text, self->open_pieces)[i]);
    spf_buffer_append_string(regex, SPF_MARK_BETWEEN ")");
  }
  spf_put_replace(self->writer, SPF_LITERAL(SPF_MARK_INSIDE));
  return true;
}

static bool may_get_marks(spf_text text) {
  int32_t code_point;
  for (size_t at = 0, size; (size = spf_utf8_next(spf_text_slice(text, at, text.size), &code_point));
       at += size) {
    if (spf_is_mark(code_point)) return true;
    for (size_t i = 0; i < SPF_COUNT(always_marked); i++)
      if (code_point >= always_marked[i][0] && code_point <= always_marked[i][1]) return true;
  }
  return false;
}

/* Protects the user-defined pieces that a rule would change, or could run on from. */
static void sort_user_pieces(map_writer *self) {
  bool starts_exception[256] = {0};
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_exception, self->survey.exceptions); i++)
    starts_exception[(uint8_t)SPF_ITEMS(spf_exception, self->survey.exceptions)[i].key.data[0]] = true;
  for (size_t i = 0; i < self->writer->user_count; i++) {
    spf_text piece = self->writer->user_pieces[i];
    bool is_changed = false, is_open = false;
    for (size_t from = 0; from < piece.size && !is_changed; from += spf_utf8_size(piece.data[from])) {
      spf_charmap_node node = {self->map->root, false};
      size_t at = from;
      while (at < piece.size && !node.ends_rule &&
             spf_charmap_step(self->map, &node, (uint8_t)piece.data[at]))
        at++;
      is_open |= at == piece.size;
      is_changed = node.ends_rule || (at == piece.size && starts_exception[(uint8_t)piece.data[from]]);
    }
    /* The look-behind for an open piece expects no marks inside it. */
    is_changed |= is_open && may_get_marks(piece);
    if (is_changed)
      spf_buffer_append(&self->survey.exceptions, &(spf_exception){piece, piece, .is_piece = true},
                        sizeof(spf_exception));
    else if (is_open)
      spf_buffer_append(&self->open_pieces, &piece, sizeof piece);
  }
}

/* Exceptions go first, though a regular rule that starts earlier would have taken their first character. */
static void warn_of_late_starts(map_writer *self) {
  size_t count = SPF_ITEM_COUNT(spf_exception, self->survey.exceptions);
  add_continuations(self);
  for (size_t i = 0; i < count; i++) {
    spf_text key = SPF_ITEMS(spf_exception, self->survey.exceptions)[i].key;
    int32_t first = 0;
    spf_utf8_next(key, &first);
    size_t at = 0, end = first < 0x300 ? 0 : SPF_ITEM_COUNT(int32_t, self->set);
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

static void write_steps(map_writer *self, bool marks_deleted) {
  spf_writer *writer = self->writer;
  mark_joiners(self, marks_deleted);
  sort_user_pieces(self);
  spf_take_out_exceptions(writer, &self->survey.exceptions);
  warn_of_late_starts(self);
  bool composes = self->survey.root > 0 && mark_insides(self);
  if (self->survey.root > 0 && !composes)
    spf_warn(writer, "the character map's rules for several characters are too varied to write",
             SPF_LITERAL(""));
  spf_put_precompiled(writer);
  if (composes) {
    spf_put_replace_text(writer, SPF_MARK_INSIDE, "");
    spf_put(writer, "\n      {\"type\": \"NFC\"},");
  }
  spf_put_back_exceptions(writer, &self->survey.exceptions);
  if (self->survey.spaced.size && writer->spec->normalizer.remove_extra_whitespace)
    spf_warn(writer, "a run of spaces that one character-map rule writes is collapsed", self->survey.spaced);
}

static bool maps_marks(map_writer *self) {
  for (int32_t code_point = SPF_FIRST_MARK; code_point <= SPF_LAST_MARK; code_point++)
    if (starts_rule(self->map, code_point, &self->path)) return true;
  return starts_rule(self->map, SPF_START_CHARACTER, &self->path);
}

bool spf_write_character_map(spf_writer *writer, bool marks_deleted) {
  const spf_charmap *map = &writer->spec->normalizer.map;

  spf_buffer empty = spf_writer_buffer(writer);
  map_writer self = {writer, map, .set = empty, .open_pieces = empty, .path = empty};
  if (!spf_survey_rules(&self.survey, map, &writer->arena)) writer->out->failed = true;
  bool has_marks = !writer->out->failed && !self.survey.is_incomplete && !maps_marks(&self);
  if (has_marks) {
    write_steps(&self, marks_deleted);
  } else {
    spf_put_precompiled(writer);
    spf_warn(writer, "the character map is too irregular to rewrite, so it is applied one grapheme at a time",
             SPF_LITERAL(""));
  }
  spf_writer_release(writer, &self.survey.exceptions);
  spf_rule_survey_free(&self.survey);
  spf_writer_release(writer, &self.set);
  spf_writer_release(writer, &self.open_pieces);
  spf_writer_release(writer, &self.path);
  return has_marks;
}
