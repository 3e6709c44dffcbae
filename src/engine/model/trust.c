#include "engine/model/trust.h"

/* The first untrusted span that ends after `origin`. */
static size_t next_untrusted(const spf_trust *trust, size_t origin) {
  size_t low = 0, high = trust->untrusted_count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (trust->untrusted[middle].end <= origin)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

bool spf_is_trusted(const spf_trust *trust, const spf_aligned_text *text, size_t begin, size_t end) {
  if (trust->untrusted_count == 0 || begin == end) return trust->parses_special;
  /* An edit may have made several characters of one, and the part may end among those. */
  size_t original_end = spf_max(spf_origin(text, end), spf_origin(text, end - 1) + 1);
  size_t next = next_untrusted(trust, spf_origin(text, begin));
  return trust->parses_special &&
         (next == trust->untrusted_count || trust->untrusted[next].begin >= original_end);
}

bool spf_is_trusted_piece(const spf_trust *trust, spfast_span span, spf_text piece) {
  spf_text mark = SPF_LITERAL(SPF_SPACE_MARK);
  if (spf_text_starts_with(piece, mark)) piece = spf_text_slice(piece, mark.size, piece.size);
  return trust->untrusted_count > 0 && span.begin < span.end &&
         spf_text_ends_with(spf_text_slice(trust->text, span.begin, span.end), piece) &&
         spf_is_trusted(trust, &(spf_aligned_text){.text = trust->text}, span.begin, span.end);
}

const spf_token *spf_token_starting_at(const spf_spec *spec, const spf_matcher *tokens,
                                       const spf_trust *trust, const spf_aligned_text *text, size_t at,
                                       size_t *size) {
  for (size_t end = text->text.size;; end = at + *size - 1) {
    int32_t index = -1;
    *size = spf_trie_longest(&tokens->trie, spf_text_slice(text->text, at, end), SIZE_MAX, &index);
    if (*size == 0) return NULL;
    const spf_token *token = spf_token_at(spec, (size_t)index);
    if (token->match == SPF_MATCH_ALWAYS || spf_is_trusted(trust, text, at, at + *size)) return token;
  }
}

const spf_token *spf_next_token(const spf_spec *spec, const spf_matcher *tokens, const spf_trust *trust,
                                const spf_aligned_text *text, size_t from, spfast_span *span) {
  for (size_t at = from; spf_matcher_find(tokens, text->text, at, span) >= 0; at = span->begin + 1) {
    size_t size;
    const spf_token *token = spf_token_starting_at(spec, tokens, trust, text, span->begin, &size);
    span->end = span->begin + size;
    if (token) return token;
  }
  *span = (spfast_span){text->text.size, text->text.size};
  return NULL;
}
