/* The char and word models, which are just the commonest characters or words. */
#ifndef SPF_TRAIN_FREQUENT_H
#define SPF_TRAIN_FREQUENT_H

#include "train/alphabet.h"
#include "train/learned.h"

/* Both learn at most `most` pieces. */
void spf_learn_characters(spf_learned *learned, const spf_alphabet *alphabet, size_t most);
/* False if memory ran out. */
bool spf_learn_words(spf_learned *learned, const spf_count_table *words, const spf_alphabet *alphabet,
                     size_t most, spf_buffer *warnings);

#endif
