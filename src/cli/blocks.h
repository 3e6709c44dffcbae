/* Cuts the input of `encode` into blocks that threads can work on independently. */
#ifndef CLI_BLOCKS_H
#define CLI_BLOCKS_H

#include "input.h"
#include "options.h"

typedef enum block_kind {
  BLOCK_LINES,    /* `text` is whole lines */
  BLOCK_DOCUMENT, /* `text` is one document */
  BLOCK_PART      /* `ids` is the next part of a long document */
} block_kind;

typedef struct block {
  block_kind kind;
  bytes text;
  bytes ids; /* only as room: its size stays 0 */
  size_t input_size;
  const char *file_name;
  bool starts_file;

  /* For a part: */
  size_t id_count;
  bool follows_ids, ends_document;
} block;

typedef struct block_reader {
  const spfast_tokenizer *tokenizer;
  const options *given;
  size_t files_opened;
  input in;
  bool is_open, is_in_long_document, has_given_ids;
  spfast_encoder *encoder; /* for long documents, whose parts depend on each other */
} block_reader;

/* Reuses the buffers of `next`. Returns false at the end of the last file. */
bool read_block(block_reader *reader, block *next);

#endif
