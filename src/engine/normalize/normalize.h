/* SentencePiece's normalizer: the character map, trimming and the dummy prefix.
 *
 * Inside the engine a space stays one byte and U+2581 becomes a space, in text and pieces alike, so that
 * normalizing most text is a copy.
 *
 * Here and in all of the engine, encoding fails only for lack of memory, for a text that is too large or in a
 * step of a tokenizer.json. The status tells which, so its functions take no spfast_error. */
#ifndef SPF_ENGINE_NORMALIZE_NORMALIZE_H
#define SPF_ENGINE_NORMALIZE_NORMALIZE_H

#include "base/scratch.h"
#include "base/trie.h"
#include "simd/kernel.h"
#include "spec/spec.h"

/* SentencePiece looks no further among user-defined pieces that start at one place. */
enum { SPF_MOST_NESTED_PIECES = 64 };

typedef struct spf_normalizer {
  spf_charmap map;
  spf_trie user_pieces; /* as stored; they pass unchanged */
  bool trims, escapes, dummy_is_suffix;
  bool ascii_continues_rule;
  bool is_blank[256]; /* the byte becomes one space, whatever follows it */
  /* A character triggers if a rule is just that character or has it after its first, or if it starts a
   * user-defined piece. So a rule can start at a plain character only if a trigger is next. */
  spf_triggers triggers;
} spf_normalizer;

/* A verbatim one has no map and does not trim. `normalizer` starts as zeros. */
spfast_status spf_normalizer_build(spf_normalizer *normalizer, const spf_spec *spec, bool is_verbatim);
void spf_normalizer_free(spf_normalizer *normalizer, const spf_spec *spec);

/* Whether `text` starts with a valid character that does not trigger; if so its size, else 0. */
size_t spf_plain_character(const spf_normalizer *normalizer, spf_text text);

/* The flags of a stretch. With none, it is normalized as the model says, but gets no dummy prefix. */
enum {
  SPF_DUMMY_PREFIX = 1, /* or suffix, for a model that puts the space last; never on an empty text */
  SPF_KEEP_LEADING = 2, /* a model that trims keeps one leading space */
  SPF_VERBATIM = 4,     /* no character map and no trimming: only spaces are escaped and bad bytes replaced */
  SPF_RESUMES = 8,      /* the start of this stretch came earlier */
  SPF_UNFINISHED = 16,  /* the rest of this stretch follows */
  SPF_KEEP_ORIGINS = 32
};

typedef struct spf_normalized {
  spf_text text; /* padded */
  spf_buffer storage;
  /* Under SPF_KEEP_ORIGINS, a uint32_t for each byte and one for the end. For the first byte of a character,
   * it is the place in the raw text that the character came from. */
  spf_buffer origins;
} spf_normalized;

static inline spf_normalized spf_normalized_empty(const spfast_allocator *allocator) {
  return (spf_normalized){.storage = {.allocator = allocator}, .origins = {.allocator = allocator}};
}

void spf_normalized_shrink(spf_normalized *normalized, size_t kept);

/* Whether the text has the padding that the kernels and the piece table read. */
static inline bool spf_is_padded(const spf_normalized *normalized) {
  const spf_buffer *storage = &normalized->storage;
  return normalized->text.data == storage->data + SPF_PADDING &&
         storage->size == SPF_PADDING + normalized->text.size + SPF_PADDING;
}

/* A kernel copies the text between triggers. With NULL for it, all goes one rule or character at a time. */
spfast_status spf_normalize(const spf_normalizer *normalizer, const spf_kernel *kernel, spf_text raw,
                            uint32_t flags, spf_normalized *normalized);

/* Writes `text` with each U+2581 as a space and returns the size. `out` may be `text.data`. */
static inline size_t spf_unescape_spaces(spf_text text, char *out) {
  const spf_text mark = SPF_LITERAL(SPF_SPACE_MARK);
  size_t size = 0;
  for (size_t at = 0; at < text.size; size++) {
    bool is_mark = spf_text_starts_with(spf_text_slice(text, at, text.size), mark);
    out[size] = is_mark ? ' ' : text.data[at];
    at += is_mark ? mark.size : 1;
  }
  return size;
}

#endif
