/* auto_character_coverage: divides a BPE vocabulary between merges and letters so that the corpus takes the
 * fewest tokens. A merge saves a token wherever it applies, and a letter all but one of its bytes. */
#ifndef SPF_TRAIN_COVERAGE_H
#define SPF_TRAIN_COVERAGE_H

#include "train/merger.h"

/* Learns at most `most` pieces: the first merges, their letters, and then other letters. False if memory ran
 * out. */
bool spf_learn_best_mix(spf_learned *learned, const spf_merger *merger, const spf_alphabet *alphabet,
                        size_t most);

#endif
