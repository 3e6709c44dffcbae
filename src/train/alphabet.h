/* The characters of the corpus that are common enough to be pieces. The others are *rare*. */
#ifndef SPF_TRAIN_ALPHABET_H
#define SPF_TRAIN_ALPHABET_H

#include "train/counter.h"

typedef struct spf_letter {
  uint64_t count;
  int32_t character;
  bool is_required;
} spf_letter;

typedef struct spf_alphabet {
  const spfast_allocator *allocator;
  spf_letter *letters; /* the commonest first */
  size_t size;
  uint32_t *numbers;   /* for each code point: its place in `letters` plus one, or 0 if it is rare */
  uint64_t total;      /* of all characters, the rare ones too */
  uint64_t kept_total; /* of the letters */
} spf_alphabet;

/* False if memory ran out. Free it even then. */
bool spf_choose_alphabet(spf_alphabet *self, const spf_count_table *words, const spf_train_flags *flags);
void spf_alphabet_free(spf_alphabet *self);

#endif
