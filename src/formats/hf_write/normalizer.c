#include "formats/hf_write/normalizer.h"

#include "formats/hf_write/charmap/rules.h"
#include "formats/hf_write/family_steps.h"
#include "formats/hf_write/family_warnings.h"

/* Old Oniguruma misses \z after a look-behind, and a bare \z would match a text that a step has emptied. */
static void put_suffix(spf_writer *self, const char *space) {
  bool may_be_empty = self->spec->normalizer.remove_extra_whitespace || self->spec->family.steps;
  spf_put_replace(self, may_be_empty ? "(?<=[\\s\\S])(?![\\s\\S])" : "\\z", space);
}

static void put_dummy_space(spf_writer *self) {
  if (self->spec->whitespace_as_suffix)
    put_suffix(self, spf_space_of(self->spec));
  else
    spf_put_prepend(self, spf_space_of(self->spec));
}

/* SentencePiece also trims a literal U+2581 from the end. */
static const char *trailing_spaces(const spf_spec *spec) {
  return spec->normalizer.escape_whitespace ? "[ " SPF_SPACE_MARK "]+\\z" : " +\\z";
}

static bool map_ignores_leading_space(const spf_file_vocab *vocab) {
  spf_charmap_node node = {vocab->spec->normalizer.map.root, false};
  for (size_t i = 0; i < vocab->user_count; i++)
    if (vocab->user_pieces[i].data[0] == ' ') return false;
  return !spf_charmap_step(&vocab->spec->normalizer.map, &node, ' ');
}

/* `tokenizers` before 1.0 panics once a step inserts something at the very start. So one character goes
 * before the text while the map runs: the prefix itself, or else a marker. This also lets a text that the map
 * deletes altogether keep its prefix. */
static void map_with_prefix(spf_writer *self, const spf_file_vocab *vocab, bool has_prefix) {
  bool needs_marker = !has_prefix || !map_ignores_leading_space(vocab);
  spf_put_prepend(self, needs_marker ? SPF_MARKER_START : " ");
  bool has_markers = spf_put_character_map(self, vocab, false);
  if (needs_marker) spf_put_replace(self, "\\A" SPF_MARKER_START, has_prefix ? " " : "");
  if (has_markers) spf_put_replace_text(self, SPF_MARKER_BETWEEN, "");
}

static void put_prefix_steps(spf_writer *self, const spf_file_vocab *vocab) {
  const spf_spec *spec = self->spec;
  bool trims = spec->normalizer.remove_extra_whitespace, has_prefix = self->prefixing != SPF_NO_PREFIX;
  if (spec->normalizer.map.units)
    map_with_prefix(self, vocab, has_prefix);
  else if (has_prefix)
    spf_put_prepend(self, trims ? " " : spf_space_of(spec));
  if (!trims) return;
  bool marks_space = self->prefixing == SPF_PREFIX_TAKEN_BACK;
  if (marks_space) spf_put_replace(self, "\\A (?= )", SPF_MARKER_SPACED);
  /* Runs are collapsed before the end is trimmed, or a backtracking engine would seek the end from every
   * space. */
  spf_put_replace(self, " {2,}", " ");
  if (!has_prefix && !spec->keeps_leading_space) spf_buffer_append_string(&self->regex, "\\A |");
  if (marks_space) spf_buffer_append_string(&self->regex, "(?:\\A" SPF_MARKER_SPACED ")?");
  spf_put_replace(self, trailing_spaces(spec), "");
}

/* A text of nothing but spaces gets no suffix, but one that the map deletes does. So the suffix is added
 * while markers still stand for the deleted characters. */
static void put_suffix_steps(spf_writer *self, const spf_file_vocab *vocab) {
  const spf_spec *spec = self->spec;
  bool trims = spec->normalizer.remove_extra_whitespace, has_map = spec->normalizer.map.units;
  bool has_markers = false;
  if (has_map) {
    spf_put_prepend(self, SPF_MARKER_START);
    has_markers = spf_put_character_map(self, vocab, true);
    spf_put_replace(self, "\\A" SPF_MARKER_START, "");
  }
  if (trims) spf_put_replace(self, has_markers ? "\\A(?: |" SPF_MARKER_BETWEEN ")+" : "\\A +", "");
  put_suffix(self, trims ? SPF_SPACE_MARK : spf_space_of(spec));
  if (has_markers) spf_put_replace(self, SPF_MARKER_BETWEEN "|" SPF_MARKER_DELETED, "");
  if (!trims) return;
  spf_put_replace(self, " {2,}", " ");
  spf_put_replace(self, "\\A +", "");
  spf_put_replace(
      self, spec->normalizer.escape_whitespace ? trailing_spaces(spec) : " *" SPF_SPACE_MARK "\\z", " ");
}

static void put_standard_steps(spf_writer *self, const spf_file_vocab *vocab) {
  const spf_spec *spec = self->spec;
  const spf_charmap *map = &spec->normalizer.map;
  spf_text accented = SPF_LITERAL("e\xCC\xA3\xCC\x82"), next_line = SPF_LITERAL("\xC2\x85"); /* examples */
  spf_text none = {0}, result;
  if (map->units) {
    spf_put_precompiled(self);
    bool is_good_example = spf_charmap_match(map, accented, &result) == accented.size &&
                           (spec->byte_fallback || spf_found_type(vocab, result));
    spf_warn(self,
             "the standard style applies the character map one grapheme at a time, which drops or fails to "
             "compose marks",
             is_good_example ? accented : none);
  }
  if (spec->normalizer.remove_extra_whitespace) {
    bool strips_left = self->prefixing == SPF_NO_PREFIX ? !spec->keeps_leading_space
                                                        : self->prefixing == SPF_PREFIX_BY_NORMALIZER;
    spf_open_step(self, "Strip");
    spf_json_put_bool(&self->step, "strip_left", strips_left);
    spf_json_put_bool(&self->step, "strip_right", true);
    spf_close_step(self);
    spf_put_replace(self, " {2,}", " ");
    spf_warn(self, "the standard style trims all Unicode white space, not only spaces",
             spf_charmap_match(map, next_line, &result) ? none : next_line);
  }
  if (self->prefixing == SPF_PREFIX_BY_NORMALIZER) put_dummy_space(self);
}

static void warn_of_kept_spaces(spf_writer *self, const spf_file_vocab *vocab) {
  for (size_t i = 0; self->spec->normalizer.remove_extra_whitespace && i < vocab->user_count; i++) {
    spf_text piece = vocab->user_pieces[i];
    for (size_t at = 1; at < piece.size; at++) {
      if (piece.data[at - 1] != ' ' || piece.data[at] != ' ') continue;
      spf_messages_add(self->warnings, "the run of spaces in the user-defined piece %s is collapsed",
                       spf_quote(piece).text);
      return;
    }
  }
}

void spf_put_normalizers(spf_writer *self, const spf_file_vocab *vocab, spf_guards *guards) {
  const spf_spec *spec = self->spec;
  spf_put_family_steps(self);
  spf_warn_of_family(spec, self->warnings);
  if (!self->is_exact)
    put_standard_steps(self, vocab);
  else if (spec->whitespace_as_suffix && self->prefixing != SPF_NO_PREFIX)
    put_suffix_steps(self, vocab);
  else
    put_prefix_steps(self, vocab);
  warn_of_kept_spaces(self, vocab);
  if (spec->normalizer.escape_whitespace && self->prefixing != SPF_PREFIX_BY_METASPACE)
    spf_put_replace_text(self, " ", SPF_SPACE_MARK);
  if (guards->list.size && guards->replace) {
    spf_build_guard_regex(guards, false);
    spf_put_replace(self, "", SPF_MARKER_UNKNOWN);
  }
}
