#include "engine/pipeline/alignment.h"

/* The families whose fast class splits at white space first, so that no token covers any. */
static const char *const families_without_spaces[] = {"albert", "camembert", "mbart",      "t5",
                                                      "udop",   "xlnet",     "xlm-roberta"};

spf_span_rule spf_covering_rule(const spf_spec *spec) {
  if (spec->runs_hf_steps) {
    for (size_t i = 0; i < spec->hf.pre_tokenizer_count; i++)
      if (spec->hf.pre_tokenizers[i].collapses) return SPF_SPANS_COVER_WORDS;
    return SPF_SPANS_COVER;
  }
  for (size_t i = 0; i < SPF_COUNT(families_without_spaces); i++)
    if (spf_text_equal(spec->family.name, spf_text_of(families_without_spaces[i])))
      return SPF_SPANS_COVER_WORDS;
  return SPF_SPANS_COVER;
}

/* The start of the character that holds a byte. An invalid byte is one by itself. */
static size_t character_start(spf_text text, size_t at) {
  size_t start = at;
  while (start > 0 && at - start < 3 && spf_utf8_is_trail(text.data[start])) start--;
  if (start == at) return at;
  int32_t code_point;
  return start + spf_utf8_next(spf_text_slice(text, start, text.size), &code_point) > at ? start : at;
}

static spfast_span whole_characters(spf_text text, spfast_span span) {
  span.end = spf_min(span.end, text.size);
  if (span.begin >= span.end) return (spfast_span){span.end, span.end};
  while (span.end < text.size && character_start(text, span.end) < span.end) span.end++;
  return (spfast_span){character_start(text, span.begin), span.end};
}

void spf_round_spans(spf_sink *sink, spfast_span results, spf_text text, bool counts_characters) {
  spf_character_counter counter = {text.data};
  for (size_t i = results.begin; i < results.end; i++) {
    spfast_span *span = &SPF_ITEMS(spf_detail, sink->details->items)[i].span;
    *span = whole_characters(text, *span);
    if (!counts_characters) continue;
    span->begin = spf_characters_before(&counter, span->begin);
    span->end = spf_characters_before(&counter, span->end);
  }
}

/* If not, as in Llama, all the text between two tokens counts as one word. */
static bool spaces_start_words(const spf_spec *spec) {
  if (!spec->runs_hf_steps) return spec->normalizer.remove_extra_whitespace;
  for (size_t i = 0; i < spec->hf.pre_tokenizer_count; i++)
    if (spec->hf.pre_tokenizers[i].starts_words) return true;
  return false;
}

void spf_number_words(const spf_spec *spec, const spf_sink *sink, spfast_span results, int32_t *word_ids) {
  bool splits_at_spaces = spaces_start_words(spec);
  bool follows_token = true;
  int32_t word = -1;
  for (size_t i = results.begin; i < results.end; i++) {
    spf_text unknown = spf_sink_spelling(sink, i);
    spf_text spelling = unknown.size ? unknown : spf_id_text(spec, sink->ids[i]);
    bool is_token = !unknown.size && spec->id_sources[sink->ids[i]].token >= 0;
    bool follows_space = splits_at_spaces && spf_text_starts_with(spelling, SPF_LITERAL(SPF_SPACE_MARK));
    word += is_token || follows_token || follows_space;
    word_ids[i - results.begin] = word;
    follows_token = is_token;
  }
}
