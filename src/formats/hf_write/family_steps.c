#include "formats/hf_write/family_steps.h"
#include "formats/json/writer.h"

#include "formats/json/tree.h"
#include "spec/characters.h"

enum { LAST_CHARACTER = 0x1FFFF }; /* of any kind that a step names */

typedef struct step_writer {
  const spf_spec *spec;
  spf_buffer *json, regex;
  const char *start; /* a pattern for the start of the stretch */
} step_writer;

static void put_plain(step_writer *self, const char *type) {
  spf_buffer_format(self->json, "\n      {\"type\": \"%s\"},", type);
}

/* Adds `ending` to the pattern so far, and starts a new one. */
static void put_replace(step_writer *self, const char *ending, const char *content) {
  spf_buffer_append_string(&self->regex, ending);
  spf_buffer_append_string(self->json, "\n      {\"type\": \"Replace\", \"pattern\": {\"Regex\": ");
  spf_json_append_string(self->json, spf_buffer_text(&self->regex));
  spf_buffer_append_string(self->json, "}, \"content\": ");
  spf_json_append_string(self->json, spf_text_of(content));
  spf_buffer_append_string(self->json, "},");
  self->json->failed |= self->regex.failed;
  spf_buffer_clear(&self->regex);
}

static void add_member(step_writer *self, int32_t c) {
  if (c < 0x80)
    spf_buffer_format(&self->regex, "\\x%02X", (unsigned)c);
  else
    spf_buffer_append_character(&self->regex, c);
}

static void add_class(step_writer *self, bool (*has)(int32_t)) {
  spf_buffer_append_string(&self->regex, "[");
  for (int32_t c = 0; c <= LAST_CHARACTER; c++) {
    if (!has(c)) continue;
    add_member(self, c);
    if (!has(c + 1)) continue;
    while (has(c + 1)) c++;
    spf_buffer_append_string(&self->regex, "-");
    add_member(self, c);
  }
  spf_buffer_append_string(&self->regex, "]");
}

static void put_class(step_writer *self, bool (*has)(int32_t), const char *ending, const char *content) {
  add_class(self, has);
  put_replace(self, ending, content);
}

/* Adds the characters that the map turns into spaces or deletes. Returns one whose result only starts with a
 * space, or 0. */
static int32_t add_blanks(step_writer *self) {
  int32_t spaced = 0;
  spf_buffer character = {.allocator = &self->spec->allocator};
  for (int32_t c = 1; c <= 0xFFFF; c = c == 0xD7FF ? 0xE000 : c + 1) {
    spf_buffer_clear(&character);
    spf_buffer_append_character(&character, c);
    spf_text result;
    if (!spf_charmap_match(&self->spec->normalizer.map, spf_buffer_text(&character), &result)) continue;
    size_t spaces = 0;
    while (spaces < result.size && result.data[spaces] == ' ') spaces++;
    if (spaces == result.size) add_member(self, c);
    if (spaces > 0 && spaces < result.size && !spaced) spaced = c;
    self->json->failed |= character.failed;
  }
  self->json->failed |= character.failed;
  spf_buffer_free(&character);
  return spaced;
}

static void put_manual_prefix(step_writer *self, spf_buffer *warnings) {
  const spf_normalizer_spec *normalizer = &self->spec->normalizer;
  if (!normalizer->map_bytes.size && !normalizer->remove_extra_whitespace &&
      self->spec->family.steps == SPF_STEP_MANUAL_PREFIX)
    return;
  put_replace(self, SPF_SPACE_MARK, " ");
  if (!normalizer->map_bytes.size || !normalizer->remove_extra_whitespace ||
      !spf_keeps_only_plain_space(&self->spec->family))
    return;
  spf_buffer_format(&self->regex, "%s(?! )[ ", self->start);
  int32_t spaced = add_blanks(self);
  put_replace(self, "]+", "");
  if (spaced)
    spf_messages_add(
        warnings,
        "right after a token, an accent that is normalized to a space and a mark, such as U+%04X, "
        "keeps that space in tokenizers",
        (unsigned)spaced);
}

/* `tokenizers` knows the first stretch by its first character's offset, which a deletion there would move. So
 * a character that the map deletes later holds the place. */
static void hold_first_place(step_writer *self, spf_buffer *warnings) {
  const spf_normalizer_spec *normalizer = &self->spec->normalizer;
  uint32_t deleting = SPF_STEP_COLLAPSE_SPACE | SPF_STEP_STRIP_ACCENTS | SPF_STEP_DROP_PUNCTUATION |
                      SPF_STEP_LANGUAGE_TAG | SPF_STEP_CLEAN_NFC;
  bool trims_mapped = normalizer->map_bytes.size && normalizer->remove_extra_whitespace;
  if (!(self->spec->family.steps & (deleting | (trims_mapped ? SPF_STEP_MANUAL_PREFIX : 0)))) return;
  spf_text result;
  if (trims_mapped && !(self->spec->family.steps & SPF_STEP_CLEAN_NFC) &&
      spf_charmap_match(&normalizer->map, SPF_LITERAL("\x01"), &result) && result.size == 0) {
    spf_buffer_append_string(self->json, "\n      {\"type\": \"Prepend\", \"prepend\": \"\\u0001\"},");
    self->start = "(?<=\\A\\x01)";
  } else {
    spf_messages_add(warnings,
                     "a text whose first character is deleted loses its dummy prefix in tokenizers");
  }
}

static void put_steps(step_writer *self, uint32_t steps, spf_buffer *warnings) {
  if (steps & SPF_STEP_LOWER_CASE) put_plain(self, "Lowercase");
  if (steps & SPF_STEP_MANUAL_PREFIX) put_manual_prefix(self, warnings);
  if (steps & SPF_STEP_LANGUAGE_TAG) put_replace(self, ">>[^\\n]+<<", "");
  if (steps & SPF_STEP_DROP_PUNCTUATION) put_class(self, spf_is_ascii_punctuation, "+", "");
  if (steps & (SPF_STEP_COLLAPSE_SPACE | SPF_STEP_DROP_PUNCTUATION)) {
    put_class(self, spf_is_python_space, "+", " ");
    spf_buffer_append_string(&self->regex, self->start);
    put_replace(self, " | \\z", "");
  }
  if (steps & SPF_STEP_QUOTES) put_replace(self, "``|''", "\"");
  if (steps & SPF_STEP_STRIP_ACCENTS) {
    put_plain(self, "NFKD");
    /* StripAccents would also drop the vowel signs of Indic scripts. */
    put_class(self, spf_is_combining, "+", "");
    if (steps & SPF_STEP_LOWER_CASE) put_plain(self, "Lowercase");
  }
  if (steps & SPF_STEP_CLEAN_NFC) {
    put_class(self, spf_is_non_printing, "+", "");
    put_class(self, spf_is_odd_space, "", " ");
    put_plain(self, "NFC");
  }
}

static bool has_lower_case(const spf_spec *spec, const spf_token *token) {
  bool has_letter = false;
  for (size_t at = 0; at < token->text.size; at++) {
    if (token->text.data[at] >= 'A' && token->text.data[at] <= 'Z') return false;
    has_letter |= token->text.data[at] >= 'a' || (uint8_t)token->text.data[at] >= 0x80;
  }
  return has_letter && token->match != SPF_MATCH_NEVER && (spec->family.steps & SPF_STEP_LOWER_CASE);
}

static bool is_single_word(const spf_spec *spec, const spf_token *token) {
  return token->single_word && token->match != SPF_MATCH_NEVER && !spec->runs_hf_steps;
}

static bool strips_separators(const spf_spec *spec, const spf_token *token) {
  spf_text result;
  bool is_moot =
      spec->runs_hf_steps || (spec->family.steps & (SPF_STEP_COLLAPSE_SPACE | SPF_STEP_DROP_PUNCTUATION));
  return (token->lstrip || token->rstrip) && token->match != SPF_MATCH_NEVER && !is_moot &&
         !spf_charmap_match(&spec->normalizer.map, SPF_LITERAL("\x1C"), &result);
}

static bool strips_marks(const spf_spec *spec, const spf_token *token) {
  return (token->lstrip || token->rstrip) && token->match != SPF_MATCH_NEVER &&
         spf_keeps_only_plain_space(&spec->family);
}

static bool is_unknown_to_model(const spf_spec *spec, const spf_token *token) {
  if (!(spec->family.steps & SPF_STEP_LOOK_UP_UNKNOWN) || spec->byte_fallback || token->special) return false;
  for (size_t at = 0; at < token->text.size; at += spf_utf8_size(token->text.data[at]))
    if (spf_find_piece(spec, (spf_text){token->text.data + at, spf_utf8_size(token->text.data[at])}) >= 0)
      return false;
  return token->match == SPF_MATCH_NEVER;
}

static bool is_opener(const spf_spec *spec, const spf_token *token) {
  return (spec->family.steps & SPF_STEP_MANUAL_PREFIX) && spec->prefix_space == SPFAST_PREFIX_FIRST &&
         token->special && spf_text_starts_with(token->text, SPF_LITERAL(SPF_SPACE_MARK)) &&
         spf_find_piece(spec, token->text) < 0;
}

static void warn_of_tokens(const spf_spec *spec, spf_buffer *warnings) {
  static const struct {
    bool (*applies)(const spf_spec *, const spf_token *);
    const char *cause;
  } causes[] = {
      {has_lower_case, "a token written in capitals is matched after lower-casing, but not in tokenizers"},
      {is_single_word,
       "a single-word token needs a space on each side, but only a word boundary in tokenizers"},
      {strips_separators,
       "a token that strips white space also strips U+001C to U+001F, but not in tokenizers"},
      {strips_marks, "a token that strips white space also strips U+2581, but not in tokenizers"},
      {is_unknown_to_model,
       "text that the model does not know is looked up in the vocabulary, but not in tokenizers"},
      {is_opener, "the prefix completes a token that opens a text, but not in tokenizers"}};
  for (size_t cause = 0; cause < SPF_COUNT(causes); cause++) {
    size_t i = 0;
    while (i < spf_token_count(spec) && !causes[cause].applies(spec, spf_token_at(spec, i))) i++;
    if (i < spf_token_count(spec))
      spf_messages_add(warnings, "%s, as for %s", causes[cause].cause,
                       spf_quote(spf_token_at(spec, i)->text).text);
  }
}

static void warn_of_steps(const spf_spec *spec, spf_buffer *warnings) {
  const spf_family_spec *family = &spec->family;
  for (int32_t piece = 0; (family->steps & SPF_STEP_DIGIT_COMMA) && piece < spf_piece_count(spec); piece++) {
    if (!spf_ends_in_digit_and_comma(spf_piece_text(spec, piece))) continue;
    spf_messages_add(warnings,
                     "a piece that ends in a digit and a comma is split, but not in tokenizers, as for %s",
                     spf_quote(spf_piece_text(spec, piece)).text);
    break;
  }
  if (family->steps & SPF_STEP_SPLIT_PUNCTUATION)
    spf_messages_add(
        warnings,
        "each punctuation mark is encoded alone (split_by_punct), but not in tokenizers, as in \"x.y\"");
  if (family->steps & SPF_STEP_LANGUAGE_TAG)
    spf_messages_add(
        warnings, "a language tag counts only at the start, be it known or not; tokenizers takes a known one "
                  "anywhere and deletes any other, as in \">>xx<< a\"");
  if (family->no_second_eos && spec->roles[SPFAST_ROLE_EOS] >= 0)
    spf_messages_add(warnings,
                     "a text that ends in %s gets none from the template, but a second in tokenizers",
                     spf_quote(spf_id_text(spec, spec->roles[SPFAST_ROLE_EOS])).text);
  if (!(family->steps & SPF_STEP_MANUAL_PREFIX) || spec->normalizer.remove_extra_whitespace) return;
  if (spec->prefix_space != SPFAST_PREFIX_FIRST)
    spf_messages_add(warnings,
                     "a single space before an opening special token is dropped, but not in tokenizers");
  else if (family->prefixed_count && (size_t)family->prefixed_ids[0] < spec->id_count)
    spf_messages_add(
        warnings,
        "an opening token that the config does not name as special follows a lone prefix, but not "
        "in tokenizers, as for %s",
        spf_quote(spf_id_text(spec, family->prefixed_ids[0])).text);
}

void spf_export_steps(const spf_spec *spec, spfast_style style, spf_buffer *json, spf_buffer *warnings) {
  (void)style;
  step_writer self = {spec, json, {.allocator = &spec->allocator}, "\\A"};
  if (spec->prefix_space == SPFAST_PREFIX_FIRST) hold_first_place(&self, warnings);
  put_steps(&self, spec->family.steps, warnings);
  spf_buffer_free(&self.regex);
  warn_of_steps(spec, warnings);
  warn_of_tokens(spec, warnings);
}
