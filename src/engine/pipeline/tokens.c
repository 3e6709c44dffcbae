#include "engine/pipeline/tokens.h"

#include "engine/fast/cuts.h"
#include "spec/characters.h"

typedef enum matcher_kind { ALWAYS, WHEN_PARSED, AFTER_PREFIX } matcher_kind;

/* What a matcher looks for in place of a token; empty if it leaves the token out. */
static spf_text key_of(const spf_spec *spec, const spf_token *token, matcher_kind kind) {
  spf_text text = token->text, mark = SPF_LITERAL(SPF_SPACE_MARK), none = {0};
  if (kind == AFTER_PREFIX)
    return token->special && spf_text_starts_with(text, mark) ? spf_text_slice(text, mark.size, text.size)
                                                              : none;
  /* The language-tag step takes these, and only at the start of a stretch. */
  if ((spec->family.steps & SPF_STEP_LANGUAGE_TAG) && !token->special && spf_is_language_tag(text))
    return none;
  return token->match >= (kind == ALWAYS ? SPF_MATCH_ALWAYS : SPF_MATCH_WHEN_PARSED) ? text : none;
}

static spfast_status build_matcher(spf_matcher *matcher, const spf_spec *spec, matcher_kind kind) {
  spf_buffer keys = {.allocator = &spec->allocator};
  for (size_t i = 0; i < spf_token_count(spec); i++)
    spf_trie_add_key(&keys, key_of(spec, spf_token_at(spec, i), kind), (int32_t)i);
  return spf_matcher_build(matcher, &keys);
}

spfast_status spf_token_matchers_build(spf_token_matchers *matchers, const spf_spec *spec) {
  for (size_t i = 0; i < spf_token_count(spec); i++) {
    const spf_token *token = spf_token_at(spec, i);
    if (token->match == SPF_MATCH_NEVER) continue;
    matchers->longest = spf_max(matchers->longest, token->text.size);
    matchers->has_single_word |= token->single_word;
    matchers->spans_word_ends |= spf_may_span_word_end(token->text);
    matchers->sees_spaces |= token->lstrip || token->rstrip || token->single_word ||
                             memchr(token->text.data, ' ', token->text.size);
  }
  if ((spec->family.steps & SPF_STEP_MANUAL_PREFIX) && spec->prefix_space == SPFAST_PREFIX_FIRST)
    SPF_TRY(build_matcher(&matchers->after_prefix, spec, AFTER_PREFIX));
  SPF_TRY(build_matcher(&matchers->always, spec, ALWAYS));
  return build_matcher(&matchers->when_parsed, spec, WHEN_PARSED);
}

void spf_token_matchers_free(spf_token_matchers *matchers, const spfast_allocator *allocator) {
  spf_matcher_free(&matchers->always, allocator);
  spf_matcher_free(&matchers->when_parsed, allocator);
  spf_matcher_free(&matchers->after_prefix, allocator);
}

spf_stretch_and_token spf_split_next(spf_splitter *splitter) {
  spf_text text = splitter->text.text;
  spfast_span found;
  const spf_token *token = spf_next_token(splitter->spec, splitter->tokens, splitter->trust, &splitter->text,
                                          splitter->search_from, &found);
  spf_stretch_and_token next = {{splitter->at, found.begin}, NULL, found};
  splitter->at = found.end;
  splitter->search_from = found.end;
  splitter->is_done = !token;
  if (!token) return next;
  /* As in transformers, a single-word token that touches a neighbour joins it as plain text. */
  if (token->single_word && found.begin > 0 && text.data[found.begin - 1] != ' ') {
    next.stretch.end = found.end;
  } else if (token->single_word && found.end < text.size && text.data[found.end] != ' ') {
    splitter->at = found.begin;
  } else {
    next.token = token;
    if (token->rstrip) splitter->at += spf_leading_space_size(spf_text_slice(text, found.end, text.size));
    splitter->search_from = splitter->at;
  }
  if (token->lstrip)
    next.stretch.end -= spf_trailing_space_size(spf_text_slice(text, next.stretch.begin, next.stretch.end));
  return next;
}
