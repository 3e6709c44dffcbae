/* Unigram training: estimates the candidates' probabilities by EM, prunes those that help least, and repeats.
 */
#ifndef SPF_TRAIN_ESTIMATOR_H
#define SPF_TRAIN_ESTIMATOR_H

#include "train/learned.h"
#include "train/paths.h"

typedef struct spf_estimator {
  spf_paths paths;
  const spf_train_flags *flags;
  float *counts; /* for each candidate */
  size_t living; /* the candidates that are not dropped */
  float lowest_score;
  size_t passes;
  bool is_done;
} spf_estimator;

/* These give false if memory ran out. `listed` is as for spf_find_seeds. Free it even after a failure. */
bool spf_estimator_init(spf_estimator *self, const spf_corpus *corpus, const spf_alphabet *alphabet,
                        const spf_grammar *grammar, const spf_count_table *listed);
/* One pass over the corpus. */
bool spf_estimator_step(spf_estimator *self);
/* Once it is done: learns every letter and the best other pieces, `most` in all. */
bool spf_learn_best_candidates(spf_learned *learned, spf_estimator *self, size_t most);
void spf_estimator_free(spf_estimator *self);

/* A guess, from 0 to 1. */
double spf_estimator_progress(const spf_estimator *self);

#endif
