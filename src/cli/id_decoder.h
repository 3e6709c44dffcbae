/* Takes the ids that `decode` reads, one at a time, and writes their text. */
#ifndef CLI_ID_DECODER_H
#define CLI_ID_DECODER_H

#include "options.h"
#include "output.h"

enum { IDS_PER_STEP = 4096 };

typedef struct id_decoder {
  const options *given;
  spfast_decoder *decoder;
  size_t vocab_size;
  output out;
  bool is_in_sequence;
  spf_buffer step; /* the text of one step */
  spf_buffer text; /* decoded, and not yet written */
  spfast_id ids[IDS_PER_STEP];
  size_t id_count;
} id_decoder;

/* Opens the output too. */
id_decoder decoder_open(const spfast_tokenizer *tokenizer, const options *given);
void decoder_add(id_decoder *self, spfast_id id);
void decoder_end_sequence(id_decoder *self);
/* Writes what has been decoded so far. */
void decoder_write(id_decoder *self);
/* Finishes the output, and frees. */
void decoder_finish(id_decoder *self);

#endif
