/* Which parts of a text may give special ids. */
#ifndef SPF_ENGINE_MODEL_TRUST_H
#define SPF_ENGINE_MODEL_TRUST_H

#include "base/matcher.h"
#include "engine/model/sink.h"
#include "engine/normalize/editor.h"
#include "spec/spec.h"

typedef struct spf_trust {
  bool parses_special;          /* if not, none may */
  const spfast_span *untrusted; /* in the caller's text: in order, and none empty */
  size_t untrusted_count;
  spf_text text; /* the caller's; needed only with `untrusted` */
} spf_trust;

/* Whether text that is edited on its way to the sink has to keep its origins. */
static inline bool spf_needs_origins(const spf_trust *trust, const spf_sink *sink) {
  return sink->kind == SPF_SPANS || trust->untrusted_count > 0;
}

/* Whether that part of `text` comes from trusted text alone. */
bool spf_is_trusted(const spf_trust *trust, const spf_aligned_text *text, size_t begin, size_t end);

/* Whether a special piece that the model made from `span` of the caller's text may stay. A span leaves out a
 * character that the piece has only a part of, so the span must spell the piece too. */
bool spf_is_trusted_piece(const spf_trust *trust, spfast_span span, spf_text piece);

/* The longest token of `tokens` that starts at `at` and may stand there, or NULL. The matcher's values are
 * indexes of the spec's tokens. */
const spf_token *spf_token_starting_at(const spf_spec *spec, const spf_matcher *tokens,
                                       const spf_trust *trust, const spf_aligned_text *text, size_t at,
                                       size_t *size);
/* The leftmost such token from `from` on. With NULL, `span` is the empty one at the end of the text. */
const spf_token *spf_next_token(const spf_spec *spec, const spf_matcher *tokens, const spf_trust *trust,
                                const spf_aligned_text *text, size_t from, spfast_span *span);

#endif
