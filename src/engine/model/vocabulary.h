/* The pieces as the engine sees them.
 *
 * Inside the engine a space stays one byte and U+2581 becomes a space, in text and pieces alike, so that
 * normalizing most text is a copy. */
#ifndef SPF_ENGINE_MODEL_VOCABULARY_H
#define SPF_ENGINE_MODEL_VOCABULARY_H

#include "base/trie.h"
#include "spec/spec.h"

/* SentencePiece looks no further among user-defined pieces that start at one place. */
enum { SPF_MOST_NESTED_PIECES = 64 };

typedef struct spf_place {
  uint32_t offset;
  uint16_t size;
  uint8_t type;      /* spfast_token_type */
  bool is_reachable; /* normalized text can spell it */
} spf_place;

typedef struct spf_vocabulary {
  const spf_spec *spec;
  int32_t count;
  const char *text; /* padded */
  spf_place *places;
  spf_trie user_pieces;
  bool starts_user_piece[256];
} spf_vocabulary;

spfast_status spf_vocabulary_build(spf_vocabulary *vocabulary, const spf_spec *spec, spf_arena *arena);
void spf_vocabulary_free(spf_vocabulary *vocabulary);

/* Builds a trie of the reachable pieces whose type has its bit in `types`. */
spfast_status spf_vocabulary_trie(const spf_vocabulary *vocabulary, unsigned types, spf_trie *trie);

/* Writes `text` with each U+2581 as a space and returns the size. `out` may be `text.data`. */
size_t spf_unescape_spaces(spf_text text, char *out);

static inline spf_text spf_vocabulary_text(const spf_vocabulary *vocabulary, int32_t piece) {
  return (spf_text){vocabulary->text + vocabulary->places[piece].offset, vocabulary->places[piece].size};
}

/* The size of the user-defined piece that starts `text`, or 0. */
static inline size_t spf_user_piece_at(const spf_vocabulary *vocabulary, spf_text text, int32_t *piece) {
  if (!vocabulary->starts_user_piece[(uint8_t)text.data[0]]) return 0;
  return spf_trie_longest(&vocabulary->user_pieces, text, SPF_MOST_NESTED_PIECES, piece);
}

/* A piece and the bytes of text it covers, in 32 bits. The unknown piece covers one character. */
typedef uint32_t spf_piece_segment;

static inline spf_piece_segment spf_segment_of(int32_t piece, size_t size) {
  return (uint32_t)((size - 1) * SPF_MAX_IDS) | (uint32_t)piece;
}

static inline int32_t spf_segment_piece(spf_piece_segment segment) {
  return (int32_t)(segment % SPF_MAX_IDS);
}

static inline size_t spf_segment_size(spf_piece_segment segment) {
  return segment / SPF_MAX_IDS + 1;
}

_Static_assert(SPF_MAX_PIECE_SIZE <= (1ULL << 32) / SPF_MAX_IDS, "a segment has 32 bits");

#endif
