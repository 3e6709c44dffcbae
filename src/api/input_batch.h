/* What a batch of model inputs holds: the ids of each text once, and rows that refer to them. */
#ifndef SPF_API_INPUT_BATCH_H
#define SPF_API_INPUT_BATCH_H

#include "api/input_layout.h"
#include "engine/pipeline/alignment.h"

typedef struct spf_input_row {
  size_t input;
  spfast_span kept[2]; /* of the batch's results */
  bool is_pair;
  size_t length; /* without padding */
} spf_input_row;

struct spfast_inputs {
  const spfast_tokenizer *tokenizer;
  spf_input_rules rules;
  spfast_inputs_options options;
  spf_sink_storage storage;
  spf_sink results;
  spf_buffer word_ids; /* an int32_t for each result, under has_words or keeps_offsets */
  spf_buffer rows;     /* spf_input_row */
  size_t input_count, longest_row;
  spf_buffer texts, needed, starts; /* the arrays of an spf_batch, during one call */
};

static inline spf_input_texts spf_texts_of_row(const spfast_inputs *inputs, const spf_input_row *row) {
  return (spf_input_texts){
      {inputs->results.ids, inputs->results.ids}, {row->kept[0], row->kept[1]}, row->is_pair};
}

#endif
