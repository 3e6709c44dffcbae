/* The pieces as the engine sees them: with a space for each U+2581, as in normalized text. */
#ifndef SPF_ENGINE_MODEL_VOCABULARY_H
#define SPF_ENGINE_MODEL_VOCABULARY_H

#include "engine/normalize/normalize.h"

typedef struct spf_vocabulary_piece {
  uint32_t offset;
  uint16_t size;
  uint8_t type;      /* spfast_token_type */
  bool is_reachable; /* normalized text can spell it */
} spf_vocabulary_piece;

typedef struct spf_vocabulary {
  const spf_spec *spec;
  int32_t count;
  int32_t unknown;  /* see spf_unknown_stand_in */
  const char *text; /* padded */
  spf_vocabulary_piece *pieces;
  spf_trie user_pieces;
  bool starts_user_piece[256];
} spf_vocabulary;

spfast_status spf_vocabulary_build(spf_vocabulary *vocabulary, const spf_spec *spec, spf_arena *arena);

/* Builds a trie of the reachable pieces whose type has its bit in `types`. */
spfast_status spf_vocabulary_trie(const spf_vocabulary *vocabulary, unsigned types, spf_trie *trie);

static inline spf_text spf_vocabulary_text(const spf_vocabulary *vocabulary, int32_t piece) {
  return (spf_text){vocabulary->text + vocabulary->pieces[piece].offset, vocabulary->pieces[piece].size};
}

/* The size of the user-defined piece that starts `text`, or 0. */
static inline size_t spf_user_piece_at(const spf_vocabulary *vocabulary, spf_text text, int32_t *piece) {
  if (!vocabulary->starts_user_piece[(uint8_t)text.data[0]]) return 0;
  return spf_trie_longest(&vocabulary->user_pieces, text, SPF_MOST_NESTED_PIECES, piece);
}

/* A piece and the bytes of text it covers, in 32 bits. The unknown piece covers one character. */
typedef uint32_t spf_sized_piece;

static inline spf_sized_piece spf_sized_piece_of(int32_t piece, size_t size) {
  return (uint32_t)((size - 1) * SPF_MAX_IDS) | (uint32_t)piece;
}

static inline int32_t spf_piece_of(spf_sized_piece sized) {
  return (int32_t)(sized % SPF_MAX_IDS);
}

static inline size_t spf_size_of(spf_sized_piece sized) {
  return sized / SPF_MAX_IDS + 1;
}

_Static_assert(SPF_MAX_PIECE_SIZE <= (1ULL << 32) / SPF_MAX_IDS, "a sized piece has 32 bits");

#endif
