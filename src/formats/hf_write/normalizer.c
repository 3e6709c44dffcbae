/* The normalizer: the family's steps, the character map, then spaces and the dummy prefix. */
#include "formats/hf_write/family_steps.h"
#include "formats/hf_write/steps/writer.h"

static void put_prepend(spf_writer *self, const char *text) {
  spf_buffer_format(self->out, "\n      {\"type\": \"Prepend\", \"prepend\": \"%s\"},", text);
}

/* Old Oniguruma misses \z after a look-behind, and a bare \z would match a text that a step has emptied. */
static void add_suffix(spf_writer *self, const char *space) {
  bool may_be_empty = self->spec->normalizer.remove_extra_whitespace || self->spec->family.steps;
  spf_put_replace_regex(self, may_be_empty ? "(?<=[\\s\\S])(?![\\s\\S])" : "\\z", space);
}

static void add_dummy_space(spf_writer *self) {
  if (self->spec->whitespace_as_suffix)
    add_suffix(self, spf_space_of(self->spec));
  else
    put_prepend(self, spf_space_of(self->spec));
}

/* SentencePiece also trims a literal U+2581 from the end. */
static const char *trailing_spaces(const spf_spec *spec) {
  return spec->normalizer.escape_whitespace ? "[ " SPF_SPACE_MARK "]+\\z" : " +\\z";
}

static bool map_ignores_leading_space(const spf_writer *self) {
  spf_charmap_node node = {self->spec->normalizer.map.root, false};
  for (size_t i = 0; i < self->user_count; i++)
    if (self->user_pieces[i].data[0] == ' ') return false;
  return !spf_charmap_step(&self->spec->normalizer.map, &node, ' ');
}

/* The map works behind one leading character, the prefix or a stand-in, because `tokenizers` before 1.0
 * panics once something is inserted at the very start. A text that the map deletes keeps its prefix so. */
static void map_with_prefix(spf_writer *self, bool has_prefix) {
  bool needs_stand_in = !has_prefix || !map_ignores_leading_space(self);
  put_prepend(self, needs_stand_in ? SPF_MARK_START : " ");
  bool has_marks = spf_write_character_map(self, false);
  if (needs_stand_in) spf_put_replace_regex(self, "\\A" SPF_MARK_START, has_prefix ? " " : "");
  if (has_marks) spf_put_replace_text(self, SPF_MARK_BETWEEN, "");
}

static void write_prefix_steps(spf_writer *self) {
  const spf_spec *spec = self->spec;
  bool trims = spec->normalizer.remove_extra_whitespace, has_prefix = self->prefixing != SPF_NO_PREFIX;
  if (spec->normalizer.map.units)
    map_with_prefix(self, has_prefix);
  else if (has_prefix)
    put_prepend(self, trims ? " " : spf_space_of(spec));
  if (!trims) return;
  bool marks_space = self->prefixing == SPF_PREFIX_TAKEN_BACK;
  if (marks_space) spf_put_replace_regex(self, "\\A (?= )", SPF_MARK_SPACED);
  /* First, since a backtracking engine looks for the end from every space of a run. */
  spf_put_replace_regex(self, " {2,}", " ");
  if (!has_prefix && !spec->keeps_leading_space) spf_buffer_append_string(&self->regex, "\\A |");
  if (marks_space) spf_buffer_append_string(&self->regex, "(?:\\A" SPF_MARK_SPACED ")?");
  spf_put_replace_regex(self, trailing_spaces(spec), "");
}

/* Only a text of nothing but spaces gets no suffix, so it is added while marks still stand for what the map
 * deleted. */
static void write_suffix_steps(spf_writer *self) {
  const spf_spec *spec = self->spec;
  bool trims = spec->normalizer.remove_extra_whitespace, has_map = spec->normalizer.map.units;
  if (has_map) put_prepend(self, SPF_MARK_START);
  bool has_marks = has_map && spf_write_character_map(self, true);
  if (has_map) spf_put_replace_regex(self, "\\A" SPF_MARK_START, "");
  if (trims) spf_put_replace_regex(self, "\\A +", "");
  add_suffix(self, trims ? SPF_SPACE_MARK : spf_space_of(spec));
  if (has_marks) spf_put_replace_text(self, SPF_MARK_BETWEEN, "");
  if (!trims) return;
  spf_put_replace_regex(self, " {2,}", " ");
  spf_put_replace_regex(self, "\\A +", "");
  spf_put_replace_regex(
      self, spec->normalizer.escape_whitespace ? trailing_spaces(spec) : " *" SPF_SPACE_MARK "\\z", " ");
}

static void write_standard_steps(spf_writer *self) {
  const spf_spec *spec = self->spec;
  const spf_charmap *map = &spec->normalizer.map;
  spf_text accented = SPF_LITERAL("e\xCC\xA3\xCC\x82"), next_line = SPF_LITERAL("\xC2\x85"), none = {0},
           result;
  if (map->units) {
    spf_put_precompiled(self);
    spf_warn(self,
             "the standard style applies the character map one grapheme at a time, which drops or fails to "
             "compose marks",
             spf_charmap_match(map, accented, &result) == accented.size &&
                     (spec->byte_fallback || spf_found_type(self, result))
                 ? accented
                 : none);
  }
  if (spec->normalizer.remove_extra_whitespace) {
    bool strips_left = self->prefixing == SPF_NO_PREFIX ? !spec->keeps_leading_space
                                                        : self->prefixing == SPF_PREFIX_BY_NORMALIZER;
    spf_buffer_format(self->out, "\n      {\"type\": \"Strip\", \"strip_left\": %s, \"strip_right\": true},",
                      strips_left ? "true" : "false");
    spf_put_replace_regex(self, " {2,}", " ");
    spf_warn(self, "the standard style trims all Unicode white space, not only spaces",
             spf_charmap_match(map, next_line, &result) ? none : next_line);
  }
  if (self->prefixing == SPF_PREFIX_BY_NORMALIZER) add_dummy_space(self);
}

static void warn_of_kept_spaces(spf_writer *self) {
  for (size_t i = 0; self->spec->normalizer.remove_extra_whitespace && i < self->user_count; i++) {
    spf_text piece = self->user_pieces[i];
    for (size_t at = 1; at < piece.size; at++) {
      if (piece.data[at - 1] != ' ' || piece.data[at] != ' ') continue;
      spf_messages_add(self->warnings, "the run of spaces in the user-defined piece %s is collapsed",
                       spf_quote(piece).text);
      return;
    }
  }
}

void spf_write_normalizers(spf_writer *self) {
  const spf_spec *spec = self->spec;
  spf_export_steps(spec, self->is_exact ? SPFAST_STYLE_EXACT : SPFAST_STYLE_STANDARD, self->out,
                   self->warnings);
  if (!self->is_exact)
    write_standard_steps(self);
  else if (spec->whitespace_as_suffix && self->prefixing != SPF_NO_PREFIX)
    write_suffix_steps(self);
  else
    write_prefix_steps(self);
  warn_of_kept_spaces(self);
  if (spec->normalizer.escape_whitespace && self->prefixing != SPF_PREFIX_BY_METASPACE)
    spf_put_replace_text(self, " ", SPF_SPACE_MARK);
  if (self->guards.size && self->guards_replace) {
    spf_build_guard_regex(self, false);
    spf_put_replace(self, SPF_LITERAL(SPF_MARK_UNKNOWN));
  }
}
