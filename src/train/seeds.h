/* Unigram's first candidates: the letters, and the substrings that cover the most text. */
#ifndef SPF_TRAIN_SEEDS_H
#define SPF_TRAIN_SEEDS_H

#include "train/paths.h"

/* Reads seed_sentencepieces_file: a piece, a tab and a count on each line. The keys of `listed` are code
 * points. */
spfast_status spf_read_seed_list(spf_count_table *listed, spf_text lines, const spf_grammar *grammar,
                                 spfast_error *error);

/* Gives `paths` its candidates, each scored by its count times its length. Unless `listed` is NULL, they are
 * those of its pieces that occur. False if memory ran out. */
bool spf_find_seeds(spf_paths *paths, const spf_grammar *grammar, const spf_count_table *listed);

#endif
