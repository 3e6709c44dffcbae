/* Sampling and n-best lists of a whole text. Both set the sampler and run spf_encode_text as it is. */
#ifndef SPF_ENGINE_PIPELINE_SAMPLE_H
#define SPF_ENGINE_PIPELINE_SAMPLE_H

#include "engine/pipeline/encode.h"

/* Appends one draw for the text with this number in its batch. The model is Unigram or BPE, and the options
 * are checked and have a seed. */
spfast_status spf_sample_text(spf_text_encoder *encoder, spf_text text, uint32_t flags,
                              const spfast_sample_options *options, size_t number, spf_sink *sink);

typedef struct spf_nbest_list {
  size_t most, count;
  uint64_t *starts; /* in the sink, and one more for the end */
  double *scores;
} spf_nbest_list;

/* Appends the results of the best paths, one after another. The model is Unigram. */
spfast_status spf_list_nbest(spf_text_encoder *encoder, spf_text text, uint32_t flags, spf_nbest_list *list,
                             spf_sink *sink);

#endif
