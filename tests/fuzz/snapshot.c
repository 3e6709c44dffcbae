/* Any bytes as a snapshot. Its parts need not agree, so a conversion may give other ids. */
#include "fuzz.h"

FUZZ_TARGET(snapshot) {
  spfast_tokenizer *tokenizer;
  spfast_error error;
  spfast_status status = spfast_load_snapshot(input.data, input.size, NULL, &tokenizer, &error);
  if (status != SPFAST_OK) {
    check_refusal(status, &error);
    return;
  }
  spfast_encoder *encoder = new_encoder(tokenizer);
  spf_buffer sample = {.allocator = &tokenizer->spec.allocator};
  spf_text text = sample_for(tokenizer, &sample);
  uint32_t flags = input.size % 2 ? SPFAST_ADD_SPECIAL | SPFAST_PARSE_SPECIAL : 0;
  if (!is_refused(encoder, text, flags)) check_encoding(encoder, text, flags);
  check_snapshot(tokenizer);
  spfast_convert_options options = {.struct_size = sizeof options};
  if (input.size % 3 == 0) options.format = SPFAST_FORMAT_MODEL;
  spfast_conversion *conversion;
  spfast_convert(tokenizer, &options, &conversion, NULL);
  spfast_conversion_free(conversion);
  spf_buffer_free(&sample);
  spfast_encoder_free(encoder);
  spfast_free(tokenizer);
}
