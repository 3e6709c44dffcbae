/* Finds the added tokens: first in the raw text, then in each normalized stretch between those. */
#include "engine/hf/steps.h"

typedef spfast_status (*next_step)(spf_hf_encoder *encoder, spf_hf_text part);

static spfast_status encode_around_tokens(spf_hf_encoder *encoder, const spf_matcher *tokens,
                                          spf_hf_text part, next_step encode_between) {
  spf_text text = part.aligned.text;
  size_t at = 0;           /* past the last token, and the white space that it took */
  size_t stripped_end = 0; /* so that no run of white space is read twice */
  spfast_span found = {0};
  while (!spf_sink_has_enough(encoder->sink)) {
    const spf_token *token =
        spf_next_token(encoder->spec, tokens, &encoder->trust, &part.aligned, found.end, &found);
    if (!token) return encode_between(encoder, spf_hf_slice(&part, at, text.size));
    if (token->single_word && spf_touches_word(text, found)) continue;
    /* As in `tokenizers`, a token may be found in white space that the last one took, and text resumes after
     * it. */
    spfast_span span = found;
    if (token->rstrip) {
      stripped_end = spf_white_space_end(text, spf_max(found.end, stripped_end));
      span.end = stripped_end;
    }
    size_t stretch_size = found.begin - spf_min(at, found.begin);
    if (token->lstrip)
      span.begin = at + spf_white_space_start(spf_text_slice(text, at, text.size), stretch_size);
    if (span.begin >= span.end) continue;
    if (span.begin > at) SPF_TRY(encode_between(encoder, spf_hf_slice(&part, at, span.begin)));
    SPF_TRY(spf_sink_push(encoder->sink, token->id, spf_original_span(&part.aligned, span.begin, span.end)));
    at = span.end;
  }
  return SPFAST_OK;
}

static spfast_status encode_normalized(spf_hf_encoder *encoder, spf_hf_text part) {
  return spf_run_pre_tokenizers(encoder, 0, part);
}

static bool may_hold_normalized_token(const spf_hf_matchers *matchers, spf_text text) {
  if (spf_matcher_is_empty(&matchers->normalized)) return false;
  return spf_matcher_is_empty(&matchers->hints) ||
         spf_matcher_find(&matchers->hints, text, 0, &(spfast_span){0}) >= 0;
}

static spfast_status encode_stretch(spf_hf_encoder *encoder, spf_hf_text part) {
  const spf_hf_matchers *matchers = spf_matchers_of(encoder);
  if (!may_hold_normalized_token(matchers, part.aligned.text)) {
    SPF_TRY(spf_run_normalizers(encoder, encoder->tables->needed_normalizers, &part));
    return encode_normalized(encoder, part);
  }
  SPF_TRY(spf_run_normalizers(encoder, encoder->spec->hf.normalizer_count, &part));
  return encode_around_tokens(encoder, &matchers->normalized, part, encode_normalized);
}

spfast_status spf_hf_encode(spf_hf_encoder *encoder, spf_text text, bool is_continuation) {
  spf_hf_text whole = {.aligned.text = text,
                       .position = is_continuation ? SPF_AT_CONTINUATION : SPF_AT_START};
  return encode_around_tokens(encoder, &spf_matchers_of(encoder)->raw, whole, encode_stretch);
}
