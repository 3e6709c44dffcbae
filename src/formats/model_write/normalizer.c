/* A model's normalizer is a character map, a dummy prefix and one switch that both trims and collapses
 * spaces. This finds the nearest to what the source does to text, and warns of the rest. */
#include "formats/family/step_words.h"
#include "formats/model_write/plan.h"
#include "spec/characters.h"

/* Whether the character map leaves no more of the character than a space. */
static bool maps_to_space(const spf_spec *spec, spf_text character) {
  spf_text result = character;
  spf_charmap_match(&spec->normalizer.map, character, &result);
  return result.size == 0 || spf_text_equal(result, SPF_LITERAL(" "));
}

static void warn_of_kept_space(const spf_model_plan *plan) {
  spf_messages_add(plan->warnings, "a model that collapses spaces also trims both ends of a text, but the "
                                   "source keeps a space there, as in \" a \"");
}

static void warn_of_space_mark(const spf_model_plan *plan) {
  if (!maps_to_space(plan->spec, SPF_LITERAL(SPF_SPACE_MARK)))
    spf_messages_add(plan->warnings,
                     "the model trims U+2581 at the ends of a text otherwise than the source does");
}

/* ---- A model, perhaps in a family ---- */

static void warn_of_family(const spf_model_plan *plan) {
  const spf_spec *spec = plan->spec;
  uint32_t steps = spec->family.steps;
  for (size_t i = 0; i < SPF_COUNT(spf_step_words); i++)
    if (steps & spf_step_words[i].step)
      spf_messages_add(plan->warnings, "a model cannot hold the family's step that %s",
                       spf_step_words[i].words);
  if (steps & SPF_STEP_LOOK_UP_UNKNOWN)
    spf_messages_add(plan->warnings,
                     "a model cannot hold the family's step that looks unknown text up in the vocabulary");
  if (!plan->removes_extra_whitespace) return;
  if (!plan->adds_dummy_prefix && spec->keeps_leading_space) warn_of_kept_space(plan);
  if (steps & SPF_STEP_MANUAL_PREFIX) warn_of_space_mark(plan);
}

/* ---- Another converter's tokenizer.json ---- */

/* What the steps so far do to the spaces that the model will see. */
typedef struct spaces {
  bool are_escaped, are_collapsed, are_trimmed_left, are_trimmed_right;
  bool include_unicode; /* a step takes any white space */
  bool get_prepend;     /* the prefix is added even before a space, as a model adds it */
} spaces;

static bool collapses_spaces(const spf_hf_normalizer *step) {
  if (step->kind != SPF_NORMALIZER_REPLACE || step->pattern.syntax == SPF_SYNTAX_LITERAL) return false;
  spf_text rest = step->pattern.source;
  bool has_space = spf_take_spelling(&rest, "[ ]") || spf_take_literal(&rest, "") == ' ';
  bool has_count =
      spf_take_spelling(&rest, "+") || spf_take_spelling(&rest, "{1,}") || spf_take_spelling(&rest, "{2,}");
  return has_space && has_count && rest.size == 0 && spf_is_space_or_mark(step->content);
}

/* False if a model has nothing like the step. */
static bool follow_normalizer(spaces *self, const spf_hf_normalizer *step) {
  if (step->kind == SPF_NORMALIZER_MAP) {
    /* It may make new spaces, which the steps before it have not seen. */
    bool comes_first = !self->are_collapsed && !self->include_unicode;
    *self = (spaces){.get_prepend = self->get_prepend};
    return comes_first;
  }
  if (step->kind == SPF_NORMALIZER_PREPEND && step->prefix_space != SPFAST_PREFIX_DEFAULT)
    self->get_prepend = true;
  else if (spf_only_escapes_spaces(step))
    self->are_escaped = true;
  else if (collapses_spaces(step) && !self->are_escaped)
    self->are_collapsed = true;
  else if (step->kind == SPF_NORMALIZER_STRIP_LEFT && !self->are_escaped)
    self->are_trimmed_left = true;
  else if (step->kind == SPF_NORMALIZER_STRIP_RIGHT && !self->are_escaped)
    self->are_trimmed_right = true;
  else
    return false;
  self->include_unicode = self->are_trimmed_left || self->are_trimmed_right;
  return true;
}

static bool follow_pre_tokenizer(spaces *self, const spf_hf_pre_tokenizer *step) {
  if (step->kind != SPF_SPLIT_METASPACE) return false;
  if (!step->collapses) return true;
  if (self->are_escaped) return false;
  *self = (spaces){.are_escaped = true,
                   .are_collapsed = true,
                   .are_trimmed_left = true,
                   .are_trimmed_right = true,
                   .include_unicode = true,
                   .get_prepend = self->get_prepend};
  return true;
}

static const char *name_of(spf_normalizer_kind kind) {
  switch (kind) {
  case SPF_NORMALIZER_MAP: return "Precompiled after a step that removes spaces";
  case SPF_NORMALIZER_REPLACE: return "Replace";
  case SPF_NORMALIZER_PREPEND: return "Prepend";
  case SPF_NORMALIZER_STRIP_LEFT:
  case SPF_NORMALIZER_STRIP_RIGHT: return "Strip";
  case SPF_NORMALIZER_LOWER_CASE: return "Lowercase";
  case SPF_NORMALIZER_STRIP_ACCENTS: return "StripAccents";
  case SPF_NORMALIZER_NFC: return "NFC";
  case SPF_NORMALIZER_NFD: return "NFD";
  case SPF_NORMALIZER_NFKC: return "NFKC";
  case SPF_NORMALIZER_NFKD: return "NFKD";
  case SPF_NORMALIZER_NMT: return "Nmt";
  }
  return "of another kind";
}

static spaces follow_steps(const spf_model_plan *plan) {
  const spf_hf_steps *steps = &plan->spec->hf;
  spaces found = {0};
  uint32_t warned_kinds = 0;
  for (size_t i = 0; i < steps->normalizer_count; i++) {
    spf_normalizer_kind kind = steps->normalizers[i].kind;
    if (follow_normalizer(&found, &steps->normalizers[i]) || (warned_kinds & 1U << kind)) continue;
    spf_messages_add(plan->warnings, "a model cannot hold the file's normalizer %s", name_of(kind));
    warned_kinds |= 1U << kind;
  }
  bool holds_all = true;
  for (size_t i = 0; i < steps->pre_tokenizer_count; i++)
    holds_all &= follow_pre_tokenizer(&found, &steps->pre_tokenizers[i]);
  if (!holds_all)
    spf_messages_add(plan->warnings, "a model cannot hold a pre_tokenizer that splits the text: Split, "
                                     "Digits, Punctuation or WhitespaceSplit");
  return found;
}

static void warn_of_unicode_space(const spf_model_plan *plan) {
  enum { LAST_WHITE_SPACE = 0x3000 };
  for (int32_t c = 0; c <= LAST_WHITE_SPACE; c++) {
    if (c == ' ' || !spf_is_white_space(c)) continue;
    char bytes[4];
    spf_text character = {bytes, spf_utf8_put(c, bytes)};
    if (maps_to_space(plan->spec, character)) continue;
    spf_warn_with_example(
        plan, "a model trims only what its character map makes a space, but the file any white space",
        character);
    return;
  }
}

static void plan_hf_steps(spf_model_plan *plan) {
  spaces found = follow_steps(plan);
  if (plan->spec->hf.splits_unknown && !plan->spec->byte_fallback)
    spf_messages_add(plan->warnings, "a model gives one id for a run of unknown text, but the file several");
  bool leading_space_is_prefix = plan->adds_dummy_prefix && !found.get_prepend;
  plan->removes_extra_whitespace = found.are_collapsed;
  if (found.are_collapsed) {
    if (!found.are_trimmed_right || !(found.are_trimmed_left || leading_space_is_prefix))
      warn_of_kept_space(plan);
    if (found.include_unicode) warn_of_unicode_space(plan);
    warn_of_space_mark(plan);
    return;
  }
  if (found.include_unicode)
    spf_messages_add(plan->warnings,
                     "a model cannot hold the file's normalizer Strip unless it also collapses spaces");
  if (leading_space_is_prefix)
    spf_messages_add(plan->warnings, "a model puts its prefix before a leading space too, but the file's "
                                     "Metaspace does not, as in \" a\"");
}

void spf_plan_normalizer(spf_model_plan *plan) {
  plan->adds_dummy_prefix = plan->spec->prefix_space != SPFAST_PREFIX_NEVER;
  plan->removes_extra_whitespace = plan->spec->normalizer.remove_extra_whitespace;
  if (plan->spec->runs_hf_steps)
    plan_hf_steps(plan);
  else
    warn_of_family(plan);
}
