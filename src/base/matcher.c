#include "base/matcher.h"

spfast_status spf_matcher_build(spf_matcher *matcher, spf_buffer *keys) {
  *matcher = (spf_matcher){0};
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_trie_key, *keys); i++) {
    uint8_t first = (uint8_t)SPF_ITEMS(spf_trie_key, *keys)[i].data[0];
    matcher->starts[first] = true;
    matcher->only_start = i == 0 || first == matcher->only_start ? first : -1;
  }
  return spf_trie_build(&matcher->trie, keys);
}

void spf_matcher_free(spf_matcher *matcher, const spfast_allocator *allocator) {
  spf_trie_free(&matcher->trie, allocator);
}

static size_t next_start(const spf_matcher *matcher, spf_text text, size_t at) {
  if (matcher->only_start >= 0) {
    const char *found = memchr(text.data + at, matcher->only_start, text.size - at);
    return found ? (size_t)(found - text.data) : text.size;
  }
  const uint8_t *bytes = (const uint8_t *)text.data;
  const bool *starts = matcher->starts;
  for (; at + 4 <= text.size; at += 4)
    if (starts[bytes[at]] | starts[bytes[at + 1]] | starts[bytes[at + 2]] | starts[bytes[at + 3]]) break;
  while (at < text.size && !starts[bytes[at]]) at++;
  return at;
}

int32_t spf_matcher_find(const spf_matcher *matcher, spf_text text, size_t from, spfast_span *span) {
  for (size_t at = from; !spf_matcher_is_empty(matcher) && at < text.size; at++) {
    at = next_start(matcher, text, at);
    int32_t value = -1;
    size_t size = spf_trie_longest(&matcher->trie, spf_text_slice(text, at, text.size), SIZE_MAX, &value);
    if (size == 0) continue;
    *span = (spfast_span){at, at + size};
    return value;
  }
  return -1;
}
