/* Puts the reserved and the learned pieces together, as a spec that the model writer takes. */
#ifndef SPF_TRAIN_RESULT_H
#define SPF_TRAIN_RESULT_H

#include "spec/spec.h"
#include "train/learned.h"
#include "train/reserved.h"

/* Gives `spec`, which is new, all but its pieces. */
spfast_status spf_apply_flags(spf_spec *spec, const spf_train_flags *flags, spfast_error *error);
/* Gives `spec` its pieces, and finishes it. */
spfast_status spf_add_trained_pieces(spf_spec *spec, const spf_train_flags *flags,
                                     const spf_reserved *reserved, const spf_learned *learned,
                                     spfast_error *error);
/* The .vocab file. */
void spf_write_listing(const spf_spec *spec, bool with_scores, spf_buffer *out);

#endif
