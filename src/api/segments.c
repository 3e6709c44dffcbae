/* Prompts in trusted and untrusted segments. */
#include "api/encoder.h"

static spfast_status join(spfast_encoder *encoder, const spfast_segment *segments, size_t count,
                          spfast_error *error) {
  spf_buffer *prompt = &encoder->prompt;
  spf_buffer_clear(prompt);
  spf_buffer_clear(&encoder->untrusted);
  for (size_t i = 0; i < count; i++) {
    spf_text text = segments[i].text;
    SPF_TRY(spf_check_text(&text, error));
    spfast_span span = {prompt->size, prompt->size + text.size};
    if (span.end > SPF_MAX_DOCUMENT_SIZE) return spf_explain(SPFAST_ERROR_LIMIT, error);
    spf_buffer_append_text(prompt, text);
    if (!segments[i].is_trusted && text.size > 0) spf_buffer_append(&encoder->untrusted, &span, sizeof span);
  }
  return prompt->failed || encoder->untrusted.failed ? spf_out_of_memory(error) : SPFAST_OK;
}

static spfast_status encode_joined(spfast_encoder *encoder, uint32_t flags, spf_sink *sink) {
  return spf_encode_prompt(&encoder->texts, spf_buffer_text(&encoder->prompt), flags | SPFAST_PARSE_SPECIAL,
                           SPF_ITEMS(const spfast_span, encoder->untrusted),
                           SPF_ITEM_COUNT(spfast_span, encoder->untrusted), sink);
}

spfast_status spfast_encode_segments(spfast_encoder *encoder, const spfast_segment *segments,
                                     size_t segment_count, uint32_t flags, spfast_id *ids, size_t capacity,
                                     size_t *count, spfast_error *error) {
  SPF_REQUIRE(encoder != NULL && count != NULL && (ids != NULL || capacity == 0));
  SPF_REQUIRE((segments != NULL || segment_count == 0) && (flags & ~SPF_ENCODE_FLAGS) == 0);
  *count = 0;
  spf_result_arrays out = {ids, NULL, NULL, capacity, count};
  /* Where the model itself can make a special id, only its span tells whose text it came from. */
  bool needs_spans = encoder->tokenizer->pipeline.unparsed_specials.id_count > 0;
  spf_sink sink = needs_spans ? spf_sink_start(&encoder->results[0], SPF_SPANS) : spf_sink_for(encoder, out);
  spfast_status status = join(encoder, segments, segment_count, error);
  if (status == SPFAST_OK) status = spf_explain(encode_joined(encoder, flags, &sink), error);
  return spf_hand_over(encoder, &sink, out, encoder->prompt.size, status, error);
}
