#include "formats/hf_write/family_steps.h"

#include "spec/characters.h"

enum { LAST_CHARACTER = 0x1FFFF }; /* of any kind that a step names */

static void add_member(spf_writer *self, int32_t c) {
  if (c < 0x80)
    spf_buffer_format(&self->regex, "\\x%02X", (unsigned)c);
  else
    spf_buffer_append_character(&self->regex, c);
}

/* Adds the characters of the kind that `has` tells to a class. */
static void add_kind(spf_writer *self, bool (*has)(int32_t)) {
  for (int32_t c = 0; c <= LAST_CHARACTER; c++) {
    if (!has(c)) continue;
    add_member(self, c);
    if (!has(c + 1)) continue;
    while (has(c + 1)) c++;
    spf_buffer_append_string(&self->regex, "-");
    add_member(self, c);
  }
}

/* Replaces a character of that kind, or a run of them if `repeat` is "+". */
static void replace_kind(spf_writer *self, bool (*has)(int32_t), const char *repeat, const char *content) {
  spf_buffer_append_string(&self->regex, "[");
  add_kind(self, has);
  spf_buffer_append_string(&self->regex, "]");
  spf_put_replace(self, repeat, content);
}

/* Adds the characters that the map turns into spaces or deletes. Returns one whose result only starts with a
 * space, or 0. */
static int32_t add_blanks(spf_writer *self) {
  int32_t spaced = 0;
  for (int32_t c = 1; c <= 0xFFFF; c++) {
    if (c >= 0xD800 && c <= 0xDFFF) continue; /* surrogates */
    char bytes[4];
    spf_text character = {bytes, spf_utf8_put(c, bytes)};
    spf_text result;
    if (!spf_charmap_match(&self->spec->normalizer.map, character, &result)) continue;
    int32_t piece = spf_find_piece(self->spec, character);
    if (piece >= 0 && spf_piece_at(self->spec, piece)->type == SPFAST_TOKEN_USER_DEFINED) continue;
    size_t spaces = 0;
    while (spaces < result.size && result.data[spaces] == ' ') spaces++;
    if (spaces == result.size) add_member(self, c);
    if (spaces > 0 && spaces < result.size && !spaced) spaced = c;
  }
  return spaced;
}

/* `start` is a pattern for the start of the stretch. */
static void put_manual_prefix(spf_writer *self, const char *start) {
  const spf_spec *spec = self->spec;
  bool has_map = spec->normalizer.map_bytes.size, trims = spec->normalizer.remove_extra_whitespace;
  if (!has_map && !trims && spec->family.steps == SPF_STEP_MANUAL_PREFIX) return;
  spf_put_replace(self, SPF_SPACE_MARK, " ");
  if (!has_map || !trims || !spf_keeps_only_plain_space(&spec->family)) return;
  /* A text of nothing but blanks is trimmed later, and may be an added token. */
  spf_buffer_format(&self->regex, "%s(?! |[ ", start);
  add_blanks(self);
  spf_buffer_append_string(&self->regex, "]*\\z)[ ");
  int32_t spaced = add_blanks(self);
  spf_put_replace(self, "]+", "");
  if (spaced)
    spf_messages_add(
        self->warnings,
        "right after a token, an accent that is normalized to a space and a mark, such as U+%04X, "
        "keeps that space in tokenizers",
        (unsigned)spaced);
}

/* Takes the protecting character away again where no step will delete the one after it. An added token that
 * starts with any other character is then found anywhere in a text. */
static void drop_needless_protection(spf_writer *self) {
  uint32_t steps = self->spec->family.steps;
  if (steps & (SPF_STEP_STRIP_ACCENTS | SPF_STEP_LANGUAGE_TAG | SPF_STEP_QUOTES)) return;
  spf_buffer_append_string(&self->regex, "\\A\\x01(?![\\x01" SPF_SPACE_MARK);
  add_blanks(self);
  add_kind(self, spf_is_python_space);
  if (steps & SPF_STEP_DROP_PUNCTUATION) add_kind(self, spf_is_ascii_punctuation);
  spf_put_replace(self, "])", "");
}

/* `tokenizers` knows the first stretch by its first character's offset, which a deletion there would move. So
 * this prepends a character that stays until the map deletes it, and returns whether it did. */
static bool protect_first_offset(spf_writer *self) {
  const spf_spec *spec = self->spec;
  bool maps_and_trims = spec->normalizer.map_bytes.size && spec->normalizer.remove_extra_whitespace;
  uint32_t deleting = SPF_STEP_COLLAPSE_SPACE | SPF_STEP_STRIP_ACCENTS | SPF_STEP_DROP_PUNCTUATION |
                      SPF_STEP_LANGUAGE_TAG | SPF_STEP_CLEAN_NFC | SPF_STEP_QUOTES;
  if (maps_and_trims) deleting |= SPF_STEP_MANUAL_PREFIX;
  if (spec->prefix_space != SPFAST_PREFIX_FIRST || !(spec->family.steps & deleting)) return false;
  spf_text result;
  if (maps_and_trims && !(spec->family.steps & SPF_STEP_CLEAN_NFC) &&
      spf_charmap_match(&spec->normalizer.map, SPF_LITERAL("\x01"), &result) && result.size == 0) {
    spf_put_prepend(self, "\x01");
    drop_needless_protection(self);
    return true;
  }
  spf_messages_add(self->warnings,
                   "a text whose first character is deleted loses its dummy prefix in tokenizers");
  return false;
}

static bool is_other_python_space(int32_t c) {
  return c != ' ' && spf_is_python_space(c);
}

/* Where the pre-tokenizer trims anyway, this leaves it what an added token of white space needs. */
static void collapse_spaces(spf_writer *self, const char *start) {
  if (self->trimming == SPF_TRIM_BY_WORDS) {
    replace_kind(self, is_other_python_space, "", " ");
    return;
  }
  replace_kind(self, spf_is_python_space, "+", " ");
  bool trims_start = self->spec->prefix_space == SPFAST_PREFIX_EVERY || !self->spec->keeps_leading_space;
  bool spares_lone_space = self->trimming == SPF_TRIM_BY_SPLIT && trims_start;
  spf_buffer_append_string(&self->regex, start);
  spf_put_replace(self, spares_lone_space ? " (?=[^ ])|(?<=[^ ]) \\z" : " | \\z", "");
}

void spf_put_family_steps(spf_writer *self) {
  uint32_t steps = self->spec->family.steps;
  bool has_extra_character = protect_first_offset(self);
  const char *start = has_extra_character ? "(?<=\\A\\x01)" : "\\A";
  if (steps & SPF_STEP_LOWER_CASE) spf_put_step(self, "Lowercase");
  if (steps & SPF_STEP_MANUAL_PREFIX) put_manual_prefix(self, start);
  /* A tag at the start stays, since it may be one that a user added. */
  if (steps & SPF_STEP_LANGUAGE_TAG) spf_put_replace(self, "(?<=[\\s\\S])>>[^\\n]+<<", "");
  if (steps & SPF_STEP_DROP_PUNCTUATION) replace_kind(self, spf_is_ascii_punctuation, "+", "");
  if (steps & (SPF_STEP_COLLAPSE_SPACE | SPF_STEP_DROP_PUNCTUATION)) collapse_spaces(self, start);
  if (steps & SPF_STEP_QUOTES) spf_put_replace(self, "``|''", "\"");
  if (steps & SPF_STEP_STRIP_ACCENTS) {
    spf_put_step(self, "NFKD");
    /* StripAccents would also drop the vowel signs of Indic scripts. */
    replace_kind(self, spf_is_combining, "+", "");
    if (steps & SPF_STEP_LOWER_CASE) spf_put_step(self, "Lowercase");
  }
  if (steps & SPF_STEP_CLEAN_NFC) {
    replace_kind(self, spf_is_non_printing, "+", "");
    replace_kind(self, spf_is_odd_space, "", " ");
    spf_put_step(self, "NFC");
  }
}
