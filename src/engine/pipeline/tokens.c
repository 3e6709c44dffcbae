#include "engine/pipeline/tokens.h"

#include "spec/characters.h"

spfast_status spf_token_set_build(spf_token_set *set, const spfast_allocator *allocator, spf_trie_key *keys,
                                  size_t count) {
  *set = (spf_token_set){.only_start = count ? (uint8_t)keys[0].data[0] : -1};
  for (size_t i = 0; i < count; i++) {
    set->starts[(uint8_t)keys[i].data[0]] = true;
    if ((uint8_t)keys[i].data[0] != set->only_start) set->only_start = -1;
  }
  return count ? spf_trie_build(&set->trie, allocator, keys, count) : SPFAST_OK;
}

void spf_token_set_free(spf_token_set *set, const spfast_allocator *allocator) {
  spf_trie_free(&set->trie, allocator);
}

static size_t next_start(const spf_token_set *set, spf_text text, size_t at) {
  if (set->only_start >= 0) {
    const char *found = memchr(text.data + at, set->only_start, text.size - at);
    return found ? (size_t)(found - text.data) : text.size;
  }
  const uint8_t *bytes = (const uint8_t *)text.data;
  const bool *starts = set->starts;
  for (; at + 4 <= text.size; at += 4)
    if (starts[bytes[at]] | starts[bytes[at + 1]] | starts[bytes[at + 2]] | starts[bytes[at + 3]]) break;
  while (at < text.size && !starts[bytes[at]]) at++;
  return at;
}

int32_t spf_token_find(const spf_token_set *set, spf_text text, size_t from, spfast_span *span) {
  for (size_t at = from; set->trie.units && at < text.size; at++) {
    at = next_start(set, text, at);
    int32_t value = -1;
    size_t size = spf_trie_longest(&set->trie, spf_text_slice(text, at, text.size), SIZE_MAX, &value);
    if (size == 0) continue;
    *span = (spfast_span){at, at + size};
    return value;
  }
  return -1;
}

typedef enum set_kind { ALWAYS, WHEN_PARSED, OPENERS } set_kind;

/* What a set looks for in place of a token; empty if it leaves the token out. */
static spf_text key_of(const spf_spec *spec, const spf_token *token, set_kind kind) {
  spf_text text = token->text, mark = SPF_LITERAL(SPF_SPACE_MARK), none = {0};
  if (kind == OPENERS)
    return token->special && spf_text_starts_with(text, mark) ? spf_text_slice(text, mark.size, text.size)
                                                              : none;
  /* The language-tag step takes these, and only at the start of a stretch. */
  if ((spec->family.steps & SPF_STEP_LANGUAGE_TAG) && !token->special && spf_is_language_tag(text))
    return none;
  return token->match >= (kind == ALWAYS ? SPF_MATCH_ALWAYS : SPF_MATCH_WHEN_PARSED) ? text : none;
}

static spfast_status build_set(spf_token_set *set, const spf_spec *spec, set_kind kind) {
  spf_buffer keys = {.allocator = &spec->allocator};
  for (size_t i = 0; i < spf_token_count(spec); i++) {
    spf_text text = key_of(spec, spf_token_at(spec, i), kind);
    spf_trie_key key = {text.data, (uint32_t)text.size, (int32_t)i};
    if (text.size) spf_buffer_append(&keys, &key, sizeof key);
  }
  spfast_status status = keys.failed
                             ? SPFAST_ERROR_MEMORY
                             : spf_token_set_build(set, &spec->allocator, SPF_ITEMS(spf_trie_key, keys),
                                                   SPF_ITEM_COUNT(spf_trie_key, keys));
  spf_buffer_free(&keys);
  return status;
}

spfast_status spf_token_matcher_build(spf_token_matcher *matcher, const spf_spec *spec) {
  *matcher = (spf_token_matcher){0};
  for (size_t i = 0; i < spf_token_count(spec); i++) {
    const spf_token *token = spf_token_at(spec, i);
    if (token->match == SPF_MATCH_NEVER) continue;
    matcher->longest = spf_max(matcher->longest, token->text.size);
    matcher->has_single_word |= token->single_word;
    matcher->sees_spaces |= token->lstrip || token->rstrip || token->single_word ||
                            memchr(token->text.data, ' ', token->text.size);
  }
  if ((spec->family.steps & SPF_STEP_MANUAL_PREFIX) && spec->prefix_space == SPFAST_PREFIX_FIRST)
    SPF_TRY(build_set(&matcher->openers, spec, OPENERS));
  SPF_TRY(build_set(&matcher->always, spec, ALWAYS));
  return build_set(&matcher->when_parsed, spec, WHEN_PARSED);
}

void spf_token_matcher_free(spf_token_matcher *matcher, const spf_spec *spec) {
  spf_token_set_free(&matcher->always, &spec->allocator);
  spf_token_set_free(&matcher->when_parsed, &spec->allocator);
  spf_token_set_free(&matcher->openers, &spec->allocator);
}

spf_segment spf_split_next(spf_splitter *splitter) {
  spf_text text = splitter->text;
  spfast_span found = {text.size, text.size};
  int32_t index = spf_token_find(splitter->set, text, splitter->search_from, &found);
  spf_segment segment = {{splitter->at, found.begin}, NULL, found};
  splitter->at = splitter->search_from = found.end;
  splitter->is_done = index < 0;
  if (index < 0) return segment;
  const spf_token *token = spf_token_at(splitter->spec, (size_t)index);
  /* As in transformers, a single-word token that touches a neighbour joins it as plain text. */
  if (token->single_word && found.begin > 0 && text.data[found.begin - 1] != ' ') {
    segment.stretch.end = found.end;
  } else if (token->single_word && found.end < text.size && text.data[found.end] != ' ') {
    splitter->at = found.begin;
  } else {
    segment.token = token;
    if (token->rstrip)
      splitter->at = splitter->search_from +=
          spf_leading_space_size(spf_text_slice(text, found.end, text.size));
  }
  if (token->lstrip)
    segment.stretch.end -=
        spf_trailing_space_size(spf_text_slice(text, segment.stretch.begin, segment.stretch.end));
  return segment;
}
