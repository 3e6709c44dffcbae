#include "engine/tokens.h"

static spfast_status build_set(spf_token_set *set, const spf_spec *spec, spf_token_match least) {
  spf_trie_key *keys = spf_allocate(&spec->allocator, spec->matched_token_count, sizeof *keys);
  if (!keys) return SPFAST_ERROR_MEMORY;
  size_t count = 0;
  for (size_t i = 0; i < spf_token_count(spec); i++) {
    const spf_token *token = spf_token_at(spec, i);
    if (token->match < least) continue;
    keys[count++] = (spf_trie_key){token->text.data, (uint32_t)token->text.size, (int32_t)i};
    set->starts[(uint8_t)token->text.data[0]] = true;
  }
  spfast_status status = spf_trie_build(&set->trie, &spec->allocator, keys, count);
  spf_release(&spec->allocator, keys);
  return status;
}

spfast_status spf_token_matcher_build(spf_token_matcher *matcher, const spf_spec *spec) {
  *matcher = (spf_token_matcher){0};
  for (size_t i = 0; i < spf_token_count(spec); i++)
    if (spf_token_at(spec, i)->match != SPF_MATCH_NEVER)
      matcher->longest = spf_max(matcher->longest, spf_token_at(spec, i)->text.size);
  SPF_TRY(build_set(&matcher->always, spec, SPF_MATCH_ALWAYS));
  return build_set(&matcher->when_parsed, spec, SPF_MATCH_WHEN_PARSED);
}

void spf_token_matcher_free(spf_token_matcher *matcher, const spf_spec *spec) {
  spf_trie_free(&matcher->always.trie, &spec->allocator);
  spf_trie_free(&matcher->when_parsed.trie, &spec->allocator);
}

int32_t spf_token_find(const spf_token_set *set, spf_text text, size_t from, spfast_span *span) {
  for (size_t at = from; set->trie.units && at < text.size; at++) {
    if (!set->starts[(uint8_t)text.data[at]]) continue;
    int32_t index = -1;
    size_t size = spf_trie_longest(&set->trie, spf_text_slice(text, at, text.size), SIZE_MAX, &index);
    if (size == 0) continue;
    *span = (spfast_span){at, at + size};
    return index;
  }
  return -1;
}
