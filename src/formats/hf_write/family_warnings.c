#include "formats/hf_write/family_warnings.h"

#include "formats/hf_write/steps/texts.h"
#include "spec/characters.h"

static bool matches_capitals(const spf_spec *spec, const spf_token *token) {
  bool has_letter = false;
  for (size_t at = 0; at < token->text.size; at++) {
    if (token->text.data[at] >= 'A' && token->text.data[at] <= 'Z') return false;
    has_letter |= token->text.data[at] >= 'a' || (uint8_t)token->text.data[at] >= 0x80;
  }
  return has_letter && token->match != SPF_MATCH_NEVER && (spec->family.steps & SPF_STEP_LOWER_CASE);
}

static bool is_single_word(const spf_spec *spec, const spf_token *token) {
  (void)spec;
  return token->single_word && token->match != SPF_MATCH_NEVER;
}

static bool strips_separators(const spf_spec *spec, const spf_token *token) {
  spf_text result;
  bool collapses_them = spec->family.steps & (SPF_STEP_COLLAPSE_SPACE | SPF_STEP_DROP_PUNCTUATION);
  return (token->lstrip || token->rstrip) && token->match != SPF_MATCH_NEVER && !collapses_them &&
         !spf_charmap_match(&spec->normalizer.map, SPF_LITERAL("\x1C"), &result);
}

static bool strips_space_marks(const spf_spec *spec, const spf_token *token) {
  return (token->lstrip || token->rstrip) && token->match != SPF_MATCH_NEVER &&
         spf_keeps_only_plain_space(&spec->family);
}

static bool is_unknown_to_model(const spf_spec *spec, const spf_token *token) {
  if (!(spec->family.steps & SPF_STEP_LOOK_UP_UNKNOWN) || spec->byte_fallback || token->special) return false;
  for (size_t at = 0; at < token->text.size; at += spf_utf8_size(token->text.data[at]))
    if (spf_find_piece(spec, spf_one_character(token->text, at)) >= 0) return false;
  return token->match == SPF_MATCH_NEVER;
}

static bool is_completed_by_prefix(const spf_spec *spec, const spf_token *token) {
  return (spec->family.steps & SPF_STEP_MANUAL_PREFIX) && spec->prefix_space == SPFAST_PREFIX_FIRST &&
         token->special && spf_text_starts_with(token->text, SPF_LITERAL(SPF_SPACE_MARK)) &&
         spf_find_piece(spec, token->text) < 0;
}

static void warn_of_tokens(const spf_spec *spec, spf_buffer *warnings) {
  static const struct {
    bool (*applies)(const spf_spec *, const spf_token *);
    const char *cause;
  } causes[] = {
      {matches_capitals, "a token written in capitals is matched after lower-casing, but not in tokenizers"},
      {is_single_word,
       "a single-word token needs a space on each side, but only a word boundary in tokenizers"},
      {strips_separators,
       "a token that strips white space also strips U+001C to U+001F, but not in tokenizers"},
      {strips_space_marks, "a token that strips white space also strips U+2581, but not in tokenizers"},
      {is_unknown_to_model,
       "text that the model does not know is looked up in the vocabulary, but not in tokenizers"},
      {is_completed_by_prefix, "the prefix completes a token that opens a text, but not in tokenizers"}};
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
                  "anywhere and spells out any other at the start, as in \">>xx<< a\"");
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

void spf_warn_of_family(const spf_spec *spec, spf_buffer *warnings) {
  warn_of_steps(spec, warnings);
  warn_of_tokens(spec, warnings);
}
