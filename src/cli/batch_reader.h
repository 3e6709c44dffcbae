/* Reads the files of `encode` into batches. */
#ifndef CLI_BATCH_READER_H
#define CLI_BATCH_READER_H

#include "batch.h"
#include "input.h"

/* Start as {given}. */
typedef struct batch_reader {
  const options *given;
  size_t files_opened;
  input in;
  size_t searched; /* so many pending bytes are known to hold no line feed */
  bool is_open, is_in_long_document;
} batch_reader;

/* Replaces the text and sections of `next` by what has arrived, up to a full batch. With `may_wait`, it waits
 * for the first document, so an empty batch is the end of the input. */
void read_batch(batch_reader *reader, batch *next, bool may_wait);

/* Fails if `held`, which cannot be encoded yet, has grown too large. */
void check_held_size(const spf_buffer *held, const char *file_name);

#endif
