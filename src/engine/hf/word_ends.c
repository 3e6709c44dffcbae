/* Whether a text may be cut off at a word end, as in "a| bc". It may if each step does to the text before the
 * space what it would do to that text alone, and keeps the letter and the space side by side or parts them.
 */
#include "engine/hf/steps.h"

static bool has_small_letter(spf_text text) {
  for (size_t at = 0; at < text.size; at++)
    if (text.data[at] >= 'a' && text.data[at] <= 'z') return true;
  return false;
}

static bool takes_small_letter(const spf_instruction *instruction) {
  bool takes = false;
  if (instruction->operation == SPF_OP_TEXT) takes = has_small_letter(instruction->text);
  for (int32_t c = 'a'; instruction->operation == SPF_OP_SET && c <= 'z'; c++)
    takes |= spf_set_has(instruction->set, c);
  for (size_t i = 0; instruction->operation == SPF_OP_WORDS && i < instruction->word_count; i++)
    takes |= has_small_letter(instruction->words[i].text);
  return takes;
}

/* Then no match and no look passes a letter, so at a word end it can match only the space. */
static bool stops_at_letters(const spf_pattern *pattern) {
  for (size_t i = 0; i < pattern->program_size; i++)
    if (takes_small_letter(&pattern->program[i])) return false;
  return pattern->shortest > 0;
}

/* Only the last may spell the space as U+2581, since no other has been checked against that. */
static bool keeps_lone_space(const spf_hf_normalizer *replace, bool is_last) {
  if (replace->pattern.shortest > 1 || !replace->pattern.starts[' ']) return true;
  return is_last ? spf_is_space_or_mark(replace->content)
                 : spf_text_equal(replace->content, SPF_LITERAL(" "));
}

static void plan_normalizer(spf_hf_tables *tables, const spf_hf_normalizer *step, bool is_last) {
  switch (step->kind) {
  case SPF_NORMALIZER_REPLACE:
    tables->crosses_word_ends |= !stops_at_letters(&step->pattern) || !keeps_lone_space(step, is_last);
    break;
  /* Each of these may join the last letter to what follows it. */
  case SPF_NORMALIZER_MAP:
  case SPF_NORMALIZER_NFC:
  case SPF_NORMALIZER_NFKC: tables->word_end_letters++; break;
  case SPF_NORMALIZER_PREPEND:
  case SPF_NORMALIZER_STRIP_LEFT:
  case SPF_NORMALIZER_STRIP_RIGHT:
  case SPF_NORMALIZER_LOWER_CASE:
  case SPF_NORMALIZER_STRIP_ACCENTS:
  case SPF_NORMALIZER_NFD:
  case SPF_NORMALIZER_NFKD:
  case SPF_NORMALIZER_NMT: break;
  }
}

void spf_plan_word_ends(spf_hf_tables *tables) {
  const spf_spec *spec = tables->spec;
  const spf_hf_steps *steps = &spec->hf;
  bool looks_up_whole_words = steps->ignores_merges || spec->algorithm == SPFAST_WORD;
  tables->crosses_word_ends =
      looks_up_whole_words || steps->checks_growth || !spec->normalizer.escape_whitespace;
  tables->word_end_letters = 1;
  for (size_t i = 0; i < steps->normalizer_count; i++)
    plan_normalizer(tables, &steps->normalizers[i], i + 1 == steps->normalizer_count);
  for (size_t i = 0; i < steps->pre_tokenizer_count; i++) {
    const spf_hf_pre_tokenizer *step = &steps->pre_tokenizers[i];
    bool has_pattern = step->kind != SPF_SPLIT_METASPACE && step->kind != SPF_SPLIT_MARK_FIRST;
    tables->crosses_word_ends |= has_pattern && !stops_at_letters(&step->pattern);
  }
}
