/* Records a trainer's flags in its model, where converters look for some of them. */
#ifndef SPF_TRAIN_RECORD_H
#define SPF_TRAIN_RECORD_H

#include "train/flags.h"

/* Appends fields of a model: the flags that differ from their defaults, and the name of the rules. */
spfast_status spf_record_flags(const spf_train_flags *flags, spf_buffer *out, spfast_error *error);

#endif
