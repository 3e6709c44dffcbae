/* Which characters may form a piece, and so where text can be cut without parting one. */
#ifndef SPF_TRAIN_GRAMMAR_H
#define SPF_TRAIN_GRAMMAR_H

#include "train/flags.h"

enum {
  SPF_CODE_POINT_COUNT = 0x110000,
  SPF_SPACE_CODE_POINT = 0x2581,
  SPF_BOUNDARY = 0x1F,    /* takes the place of a reserved piece or a delimiter in the text */
  SPF_RARE_MARK = 0x2585, /* SentencePiece puts it in the place of a rare character */
  SPF_KIND_COUNT = UINT8_MAX + 1
};

typedef struct spf_grammar {
  const spf_train_flags *flags;
  uint8_t *kinds; /* for each code point: its script, unless it is treated apart */
  /* By the kinds of two neighbours: whether no piece has them side by side. A *word* lies between two cuts.
   */
  bool (*cuts)[SPF_KIND_COUNT];
} spf_grammar;

/* False if memory ran out. */
bool spf_grammar_init(spf_grammar *grammar, const spf_train_flags *flags, spf_arena *arena);
/* Whether no piece may hold the character. */
bool spf_is_barred(int32_t character);
bool spf_is_valid_piece(const spf_grammar *grammar, const int32_t *characters, size_t length);

/* Reads a character of valid text, and moves `at` past it. A space gives U+2581. */
SPF_INLINE int32_t spf_next_character(spf_text text, size_t *at) {
  int32_t character = (uint8_t)text.data[*at];
  size_t size = spf_utf8_size(text.data[*at]);
  if (size > 1) character &= 0x7F >> size;
  for (size_t i = 1; i < size; i++) character = character << 6 | (text.data[*at + i] & 0x3F);
  *at += size;
  return character == ' ' ? SPF_SPACE_CODE_POINT : character;
}

/* In the order of their UTF-8. */
static inline int spf_compare_characters(const int32_t *a, const int32_t *b, size_t length) {
  for (size_t i = 0; i < length; i++)
    if (a[i] != b[i]) return a[i] - b[i];
  return 0;
}

/* As a key for a table. */
static inline spf_text spf_bytes_of_characters(const int32_t *characters, size_t length) {
  return (spf_text){(const char *)characters, length * sizeof *characters};
}

#endif
