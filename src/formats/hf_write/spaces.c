#include "formats/hf_write/spaces.h"

#include "formats/hf_write/charmap/rules.h"
#include "formats/hf_write/words.h"

#define MAP_MARKER SPF_MARKER_BETWEEN "|" SPF_MARKER_DELETED
#define ODD_PREFIX SPF_MARKER_ODD_START " "
#define EMPTY_STRETCH SPF_MARKER_ODD_START SPF_MARKER_ODD_START

/* ---- Choosing the steps ---- */

bool spf_lone_file_differs(const spf_spec *spec, bool is_exact) {
  bool trims = spec->normalizer.remove_extra_whitespace;
  bool has_every_prefix = spec->prefix_space == SPFAST_PREFIX_EVERY && !spec->whitespace_as_suffix;
  if (spec->original.json.size) return true;
  if (!is_exact) return trims || has_every_prefix;
  return has_every_prefix && !trims && !spec->normalizer.map.units;
}

/* `is_conventional` asks for the shape that other converters write, which some readers match. */
static spf_prefixing choose_prefixing(spf_writer *self, bool is_conventional) {
  const spf_spec *spec = self->spec;
  bool trims = spec->normalizer.remove_extra_whitespace;
  if (spec->prefix_space == SPFAST_PREFIX_NEVER) return SPF_NO_PREFIX;
  if (spec->whitespace_as_suffix) {
    if (spec->prefix_space == SPFAST_PREFIX_FIRST)
      spf_warn(self,
               "text before a special token gets the dummy space too, since this model's spaces allow no "
               "prefix mode \"first\"",
               SPF_LITERAL(""));
    return SPF_PREFIX_BY_NORMALIZER;
  }
  if (spec->prefix_space == SPFAST_PREFIX_EVERY) {
    bool usually_prepends = !trims || !spec->normalizer.escape_whitespace;
    return is_conventional && usually_prepends ? SPF_PREFIX_BY_NORMALIZER : SPF_PREFIX_BY_METASPACE;
  }
  if (!self->is_exact && !trims)
    spf_warn(self, "the standard style adds no dummy prefix before a leading space", SPF_LITERAL(" a"));
  return SPF_PREFIX_BY_METASPACE;
}

void spf_plan_spaces(spf_writer *self, bool is_lone_file) {
  bool is_conventional = is_lone_file && spf_lone_file_differs(self->spec, self->is_exact);
  self->prefixing = choose_prefixing(self, is_conventional);
  if (!self->spec->normalizer.remove_extra_whitespace)
    self->trimming = SPF_NO_TRIMMING;
  else if (is_conventional || self->prefixing == SPF_PREFIX_BY_NORMALIZER)
    self->trimming = SPF_TRIM_BY_NORMALIZER;
  else
    self->trimming = spf_may_split_at_white_space(self) ? SPF_TRIM_BY_WORDS : SPF_TRIM_BY_SPLIT;
}

static bool prefixes_first_only(const spf_writer *self) {
  return self->prefixing == SPF_PREFIX_BY_METASPACE && self->spec->prefix_space == SPFAST_PREFIX_FIRST;
}

/* ---- The normalizer ---- */

/* For a character class: U+2581, if the later steps cannot tell it from a space. */
static const char *space_mark_of(const spf_spec *spec) {
  return spec->normalizer.escape_whitespace ? SPF_SPACE_MARK : "";
}

void spf_double_leading_space(spf_writer *self) {
  bool escapes = self->spec->normalizer.escape_whitespace;
  spf_buffer_format(&self->regex, "\\A[ %s]", space_mark_of(self->spec));
  spf_put_replace(self, "", escapes ? SPF_SPACE_MARK SPF_SPACE_MARK : "  ");
}

void spf_collapse_spaces(spf_writer *self) {
  spf_put_replace(self, " {2,}", " ");
}

static bool map_ignores_leading_space(const spf_file_vocab *vocab) {
  spf_charmap_node node = {vocab->spec->normalizer.map.root, false};
  for (size_t i = 0; i < vocab->user_count; i++)
    if (vocab->user_pieces[i].data[0] == ' ') return false;
  return !spf_charmap_step(&vocab->spec->normalizer.map, &node, ' ');
}

/* `tokenizers` before 1.0 panics once a step inserts something at the very start. So a character goes before
 * the text while the map runs, and `lead` is left in its place. Returns whether markers are left too. */
static bool put_lead_and_map(spf_writer *self, const spf_file_vocab *vocab, const char *lead) {
  if (!self->spec->normalizer.map.units) {
    if (*lead) spf_put_prepend(self, lead);
    return false;
  }
  bool needs_marker = strcmp(lead, " ") != 0 || !map_ignores_leading_space(vocab);
  spf_put_prepend(self, needs_marker ? SPF_MARKER_START : lead);
  bool has_markers = spf_put_character_map(self, vocab, prefixes_first_only(self));
  if (needs_marker) spf_put_replace(self, "\\A" SPF_MARKER_START, lead);
  return has_markers;
}

/* An added token of punctuation would otherwise match at every odd start. */
static bool marks_empty_stretch(const spf_writer *self) {
  return (self->spec->family.steps & SPF_STEP_DROP_PUNCTUATION) && self->trimming != SPF_NO_TRIMMING;
}

/* Whether one leading space survives trimming in any stretch. It is then all the prefix that is needed. */
static bool keeps_one_space(const spf_writer *self) {
  return self->trimming != SPF_NO_TRIMMING && self->spec->keeps_leading_space;
}

static void drop_prefix_unless_odd(spf_writer *self, bool has_markers) {
  spf_buffer *regex = &self->regex;
  spf_buffer_append_string(regex, "\\A" ODD_PREFIX "(?=");
  /* It goes before a character that is neither a space nor part of a marker, */
  spf_buffer_format(regex, "[^ %s" SPF_MARKER_LEAD SPF_MARKER_ODD_START "]", space_mark_of(self->spec));
  /* and before a space that will stay. */
  if (keeps_one_space(self)) spf_buffer_append_string(regex, has_markers ? "|(?:" MAP_MARKER ")* " : "| ");
  spf_put_replace(self, ")", "");
}

/* The split would take a space and the marker's own character from the text, so it gets a pair to take. */
static void protect_lookalike_start(spf_writer *self) {
  spf_put_replace(self, "\\A (?=" SPF_MARKER_ODD_START ")", " " ODD_PREFIX);
}

/* Metaspace adds no prefix before a space, and knows the first stretch by the offset of its first character.
 * So a stretch has an *odd start* if a space opens it, or if its first character is gone, which a marker of
 * the map shows. Every stretch gets a marked prefix here, and only one with an odd start keeps it. The split
 * of remove_ends then takes that back, unless Metaspace has added its own. */
static void put_map_for_first_prefix(spf_writer *self, const spf_file_vocab *vocab) {
  bool has_markers = put_lead_and_map(self, vocab, ODD_PREFIX);
  drop_prefix_unless_odd(self, has_markers);
  if (has_markers) spf_put_replace(self, MAP_MARKER, "");
  if (self->trimming != SPF_NO_TRIMMING) spf_collapse_spaces(self);
  if (marks_empty_stretch(self)) spf_put_replace(self, "\\A" ODD_PREFIX "\\z", EMPTY_STRETCH);
  if (keeps_one_space(self)) protect_lookalike_start(self);
}

/* Whether the start of a stretch gets no prefix and is not trimmed. */
static bool leaves_start_alone(const spf_writer *self) {
  return self->prefixing == SPF_NO_PREFIX && self->spec->keeps_leading_space;
}

/* Takes away the space that went before the map, unless nothing else is left. */
static void drop_lead(spf_writer *self) {
  if (self->trimming == SPF_TRIM_BY_WORDS || leaves_start_alone(self)) {
    spf_put_replace(self, "\\A (?=[\\s\\S])", "");
    return;
  }
  /* It also stays before a space, which would otherwise be taken for the prefix, or be trimmed. */
  spf_buffer_format(&self->regex, "\\A (?=[^ %s])", space_mark_of(self->spec));
  spf_put_replace(self, "", "");
}

static void put_map_for_any_stretch(spf_writer *self, const spf_file_vocab *vocab) {
  bool has_lead = spf_escapes_late(self);
  bool collapses = self->trimming == SPF_TRIM_BY_SPLIT;
  bool has_markers = put_lead_and_map(self, vocab, has_lead ? " " : "");
  if (has_markers) spf_put_replace_text(self, SPF_MARKER_BETWEEN, "");
  if (collapses && !leaves_start_alone(self)) spf_collapse_spaces(self);
  if (has_lead) drop_lead(self);
  /* A leading space that must stay cannot be collapsed into the lead. */
  if (collapses && leaves_start_alone(self)) spf_collapse_spaces(self);
}

void spf_put_map_and_start(spf_writer *self, const spf_file_vocab *vocab) {
  const spf_spec *spec = self->spec;
  if (self->prefixing == SPF_PREFIX_BY_NORMALIZER) {
    spf_put_prepend(self, spf_space_of(spec));
  } else if (prefixes_first_only(self)) {
    put_map_for_first_prefix(self, vocab);
  } else if (spec->normalizer.map.units) {
    put_map_for_any_stretch(self, vocab);
  } else if (self->trimming != SPF_NO_TRIMMING) {
    spf_collapse_spaces(self);
    if (spec->normalizer.escape_whitespace && !leaves_start_alone(self))
      spf_put_replace(self, "\\A" SPF_SPACE_MARK, " " SPF_SPACE_MARK);
  } else if (self->prefixing == SPF_PREFIX_BY_METASPACE) {
    spf_double_leading_space(self);
  }
}

/* ---- The pre-tokenizer ---- */

void spf_put_metaspace(spf_writer *self, const char *scheme, bool splits) {
  spf_open_step(self, "Metaspace");
  spf_json_put_string(&self->step, "replacement", spf_space_of(self->spec));
  spf_json_put_string(&self->step, "prepend_scheme", scheme);
  spf_json_put_bool(&self->step, "split", splits);
  spf_close_step(self);
}

static const char *prepend_scheme(const spf_writer *self) {
  if (self->prefixing != SPF_PREFIX_BY_METASPACE) return "never";
  return prefixes_first_only(self) ? "first" : "always";
}

static bool has_odd_starts(const spf_writer *self) {
  return self->is_exact && prefixes_first_only(self);
}

/* Each end has a split of its own, since a pattern for both would be tried at every place in the text. */
static void remove_ends(spf_writer *self) {
  const char *space = spf_space_of(self->spec);
  if (has_odd_starts(self)) {
    spf_buffer_append_string(&self->regex, "\\A(?:");
    if (marks_empty_stretch(self)) spf_buffer_format(&self->regex, "%s?%s\\z|", space, EMPTY_STRETCH);
    spf_buffer_format(&self->regex, "%s%s|%s%s", space, SPF_MARKER_ODD_START, SPF_MARKER_ODD_START, space);
    spf_put_split(self, ")", "Removed");
  }
  if (self->trimming != SPF_TRIM_BY_SPLIT) return;
  if (self->prefixing == SPF_NO_PREFIX && !self->spec->keeps_leading_space) {
    spf_buffer_append_string(&self->regex, "\\A");
    spf_put_split(self, space, "Removed");
  }
  /* SentencePiece also trims a literal U+2581 from the end. */
  spf_buffer_append_string(&self->regex, space);
  spf_put_split(self, "+\\z", "Removed");
}

void spf_put_space_splits(spf_writer *self, bool wants_words) {
  if (self->trimming == SPF_TRIM_BY_WORDS) {
    spf_put_step(self, "WhitespaceSplit");
    spf_put_metaspace(self, "always", true);
    return;
  }
  bool removes_ends = has_odd_starts(self) || self->trimming == SPF_TRIM_BY_SPLIT;
  bool escapes = self->spec->normalizer.escape_whitespace;
  /* Metaspace is the faster way to split, but the ends must be removed first. */
  bool metaspace_splits = wants_words && escapes && !removes_ends;
  if (metaspace_splits || self->prefixing == SPF_PREFIX_BY_METASPACE || (escapes && spf_escapes_late(self)))
    spf_put_metaspace(self, prepend_scheme(self), metaspace_splits);
  remove_ends(self);
  if (wants_words && !metaspace_splits)
    spf_put_split(self, SPF_SPACE_MARK "[^" SPF_SPACE_MARK "]*", "Isolated");
}
