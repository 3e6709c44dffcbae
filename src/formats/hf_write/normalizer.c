#include "formats/hf_write/normalizer.h"

#include "formats/hf_write/charmap/rules.h"
#include "formats/hf_write/family_steps.h"
#include "formats/hf_write/family_warnings.h"
#include "formats/hf_write/spaces.h"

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
  spf_collapse_spaces(self);
  spf_put_replace(self, "\\A +", "");
  /* SentencePiece also trims a literal U+2581 from the end. */
  bool escapes = spec->normalizer.escape_whitespace;
  spf_put_replace(self, escapes ? "[ " SPF_SPACE_MARK "]+\\z" : " *" SPF_SPACE_MARK "\\z", " ");
}

static void put_standard_map(spf_writer *self, const spf_file_vocab *vocab) {
  const spf_spec *spec = self->spec;
  spf_text accented = SPF_LITERAL("e\xCC\xA3\xCC\x82"), result;
  spf_put_precompiled(self);
  bool is_good_example = spf_charmap_match(&spec->normalizer.map, accented, &result) == accented.size &&
                         (spec->byte_fallback || spf_found_type(vocab, result));
  spf_warn(self,
           "the standard style applies the character map one grapheme at a time, which drops or fails to "
           "compose marks",
           is_good_example ? accented : SPF_LITERAL(""));
}

static void put_standard_trimming(spf_writer *self) {
  const spf_spec *spec = self->spec;
  if (self->trimming == SPF_TRIM_BY_NORMALIZER) {
    bool strips_left = self->prefixing == SPF_NO_PREFIX ? !spec->keeps_leading_space
                                                        : self->prefixing == SPF_PREFIX_BY_NORMALIZER;
    spf_open_step(self, "Strip");
    spf_json_put_bool(&self->step, "strip_left", strips_left);
    spf_json_put_bool(&self->step, "strip_right", true);
    spf_close_step(self);
  }
  if (self->trimming != SPF_TRIM_BY_WORDS) spf_collapse_spaces(self);
  bool is_split = self->trimming == SPF_TRIM_BY_SPLIT;
  spf_text example = is_split ? SPF_LITERAL(SPF_SPACE_MARK "a") : SPF_LITERAL(SPF_NEXT_LINE), result;
  spf_warn(self,
           is_split ? "the standard style takes a leading U+2581 for a space"
                    : "the standard style trims all Unicode white space, not only spaces",
           spf_charmap_match(&spec->normalizer.map, example, &result) ? SPF_LITERAL("") : example);
}

static void put_standard_steps(spf_writer *self, const spf_file_vocab *vocab) {
  if (self->spec->normalizer.map.units) put_standard_map(self, vocab);
  if (self->trimming != SPF_NO_TRIMMING) put_standard_trimming(self);
  if (self->prefixing == SPF_PREFIX_BY_NORMALIZER)
    put_dummy_space(self);
  else if (self->trimming == SPF_NO_TRIMMING && self->spec->prefix_space == SPFAST_PREFIX_EVERY)
    spf_double_leading_space(self);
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
    spf_put_map_and_start(self, vocab);
  warn_of_kept_spaces(self, vocab);
  if (spec->normalizer.escape_whitespace && !spf_escapes_late(self))
    spf_put_replace_text(self, " ", SPF_SPACE_MARK);
  if (self->replaces_next_line) spf_put_replace_text(self, SPF_NEXT_LINE, SPF_NEXT_LINE_STAND_IN);
  if (guards->list.size && guards->replace) {
    spf_build_guard_regex(guards, false);
    spf_put_replace(self, "", SPF_MARKER_UNKNOWN);
  }
}
