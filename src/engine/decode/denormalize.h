/* The last step of decoding: the model's denormalizer, if it has one, run on a stream. */
#ifndef SPF_ENGINE_DECODE_DENORMALIZE_H
#define SPF_ENGINE_DECODE_DENORMALIZE_H

#include "spec/spec.h"

/* The caller's buffer. `size` goes on counting past `capacity`. */
typedef struct spf_text_output {
  char *data;
  size_t size, capacity;
} spf_text_output;

static inline void spf_output_text(spf_text_output *out, spf_text text) {
  if (text.size > 0 && out->size + text.size <= out->capacity)
    memcpy(out->data + out->size, text.data, text.size);
  out->size += text.size;
}

/* Zero at the start of a text. */
typedef struct spf_denormalizing {
  char waiting[SPF_MAX_RULE_SIZE + 4]; /* may yet be the start of a longer rule */
  size_t waiting_size;
  size_t held_spaces; /* trimmed unless more text comes */
  bool has_begun, drops_space;
} spf_denormalizing;

/* `text` is valid UTF-8. */
void spf_denormalize(const spf_normalizer_spec *rules, spf_denormalizing *state, spf_text text,
                     spf_text_output *out);
void spf_denormalize_end(const spf_normalizer_spec *rules, spf_denormalizing *state, spf_text_output *out);

#endif
