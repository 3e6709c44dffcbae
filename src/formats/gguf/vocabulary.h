/* A GGUF file's vocabulary while it is read. */
#ifndef SPF_FORMATS_GGUF_VOCABULARY_H
#define SPF_FORMATS_GGUF_VOCABULARY_H

#include "formats/gguf/keys.h"
#include "spec/spec.h"

#define SPF_GGUF_KEY(name) "tokenizer.ggml." name

typedef struct spf_gguf_vocabulary {
  spf_gguf_keys keys;
  spf_spec *spec;
  spfast_arrays *arrays;
  int32_t *types; /* those of `arrays`, to write to */
  uint8_t *flags;
} spf_gguf_vocabulary;

/* Leaves `id` alone if the key is absent or out of range, as llama.cpp does. */
static inline spfast_status spf_gguf_id(const spf_gguf_vocabulary *self, const char *key, spfast_id *id) {
  int64_t number = SPFAST_NO_ID;
  SPF_TRY(spf_gguf_integer(&self->keys, key, &number));
  if (number >= 0 && number < (int64_t)self->arrays->count) *id = (spfast_id)number;
  return SPFAST_OK;
}

#endif
