/* Holds the fast path to the plain one. */
#ifndef SPF_TESTS_PLAIN_PATH_H
#define SPF_TESTS_PLAIN_PATH_H

#include "api/encoder.h"

static inline bool is_same_result(const spf_sink *fast, const spf_sink *plain, size_t index) {
  if (fast->ids[index] != plain->ids[index]) return false;
  if (fast->kind == SPF_IDS) return true;
  if (!spf_text_equal(spf_sink_spelling(fast, index), spf_sink_spelling(plain, index))) return false;
  spfast_span ours = spf_sink_detail(fast, index).span, theirs = spf_sink_detail(plain, index).span;
  return fast->kind == SPF_PIECES || (ours.begin == theirs.begin && ours.end == theirs.end);
}

/* The plain path's results last until the encoder's next call. */
static inline bool encode_plainly(spfast_encoder *encoder, spf_text text, uint32_t flags, spf_sink *plain) {
  *plain = spf_sink_start(&encoder->results[1], SPF_SPANS);
  return spf_encode_plainly(&encoder->tokenizer->pipeline.model, (spf_aligned_text){.text = text}, flags,
                            plain) == SPFAST_OK;
}

static inline bool fast_path_agrees(spfast_encoder *encoder, spf_text text, uint32_t flags,
                                    spf_result_kind kind, const spf_sink *plain) {
  spf_sink fast = spf_sink_start(&encoder->results[0], kind);
  if (spf_encode_stretch(&encoder->texts.stretches, &(spf_aligned_text){.text = text}, flags, &fast) !=
      SPFAST_OK)
    return false;
  bool agrees = fast.count == plain->count;
  for (size_t i = 0; agrees && i < fast.count; i++) agrees = is_same_result(&fast, plain, i);
  return agrees;
}

#endif
