/* One run of training, from the flags to the model. After the text it goes in steps, between which the caller
 * can show progress or give up. */
#ifndef SPF_TRAIN_TRAINING_H
#define SPF_TRAIN_TRAINING_H

#include "train/estimator.h"
#include "train/lines.h"
#include "train/merger.h"

typedef enum spf_training_stage {
  SPF_STAGE_READING,
  SPF_STAGE_STARTING,
  SPF_STAGE_LEARNING,
  SPF_STAGE_WRITING,
  SPF_STAGE_DONE
} spf_training_stage;

/* It points into itself, so it must not move. */
typedef struct spf_training {
  spf_spec spec; /* its allocator and arena serve all the rest */
  spf_train_flags flags;
  spf_grammar grammar;
  spf_reserved reserved;
  spf_count_table listed_seeds;
  spf_training_stage stage;
  double progress; /* from 0 to 1, which it reaches only when it is done */

  spf_line_reader lines;
  spf_counter counter;
  spf_alphabet alphabet;
  spf_corpus corpus;
  spf_merger merger;
  spf_estimator estimator;
  spf_learned learned;

  spf_buffer model, warnings;
} spf_training;

/* `self` starts as zeros. Free it even after a failure. */
spfast_status spf_training_start(spf_training *self, const spfast_allocator *allocator,
                                 const spfast_named_text *flags, size_t flag_count, spfast_error *error);
spfast_status spf_training_step(spf_training *self, spfast_error *error);
void spf_training_free(spf_training *self);

#endif
