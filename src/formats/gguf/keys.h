/* The keys of a GGUF file, which come before its tensors. Nothing after them is looked at. */
#ifndef SPF_FORMATS_GGUF_KEYS_H
#define SPF_FORMATS_GGUF_KEYS_H

#include "base/file.h"

#define SPF_GGUF_SIGNATURE "GGUF"

static inline bool spf_is_gguf(spf_text bytes) {
  return spf_text_starts_with(bytes, SPF_LITERAL(SPF_GGUF_SIGNATURE));
}

typedef struct spf_gguf_keys {
  spf_text bytes;   /* from the start of the file */
  spf_file *file;   /* that has more of them; NULL if `bytes` is all there is */
  spf_arena *arena; /* for the keys, and for the arrays that are asked for */
  spfast_error *error;
  struct spf_gguf_key *keys;
  size_t count;
} spf_gguf_keys;

/* The caller sets the first four fields. This checks that every value is whole, and within the limits. */
spfast_status spf_gguf_read_keys(spf_gguf_keys *self);

spf_text spf_gguf_key_name(const spf_gguf_keys *self, size_t index);

/* These leave their results alone if the key is absent, and refuse a key of another type or one that is
 * listed twice. Texts are borrowed from the file's bytes. */
spfast_status spf_gguf_text(const spf_gguf_keys *self, const char *name, spf_text *text);
spfast_status spf_gguf_text_at(const spf_gguf_keys *self, size_t index, spf_text *text);
spfast_status spf_gguf_flag(const spf_gguf_keys *self, const char *name, bool *flag);
spfast_status spf_gguf_integer(const spf_gguf_keys *self, const char *name, int64_t *integer);
spfast_status spf_gguf_bytes(const spf_gguf_keys *self, const char *name, spf_text *bytes);
/* At most SPF_MAX_IDS of them. */
spfast_status spf_gguf_texts(const spf_gguf_keys *self, const char *name, const spf_text **texts,
                             size_t *count);
/* The first `count` of an array, which must have as many. `*is_there` says whether the key is. */
spfast_status spf_gguf_floats(const spf_gguf_keys *self, const char *name, float *floats, size_t count,
                              bool *is_there);
spfast_status spf_gguf_integers(const spf_gguf_keys *self, const char *name, int32_t *integers, size_t count,
                                bool *is_there);

#endif
