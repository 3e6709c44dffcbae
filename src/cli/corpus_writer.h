/* The files of `encode`: its output and, for a binary format, the index of the documents. */
#ifndef CLI_CORPUS_WRITER_H
#define CLI_CORPUS_WRITER_H

#include "batch.h"
#include "output.h"

typedef struct corpus_writer {
  output out, index;
  bool has_index, is_megatron;
  size_t id_size; /* in bytes; 0 for a format that is text */
  uint64_t id_count;
  size_t template_size; /* in ids */
  spf_buffer lengths;   /* an int32_t for each document, since Megatron's index starts with their number */
  spf_buffer unwritten_ids; /* Megatron's, until their document is known to be more than the template */
  spf_buffer unwritten_index;
  spf_buffer out_path, index_path;
} corpus_writer;

corpus_writer corpus_open(const options *given, size_t vocab_size, size_t template_size);
/* Takes the sections in order. `printed` is what print_ids or print_pieces gave. */
void corpus_write(corpus_writer *self, const batch *owner, const section *current, spf_text printed);
/* Gives the files their names, and frees. */
void corpus_finish(corpus_writer *self);

#endif
