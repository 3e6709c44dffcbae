/* Reads the index of a binary corpus, ours or Megatron's, a document at a time. Damage ends the program. */
#ifndef CLI_CORPUS_INDEX_H
#define CLI_CORPUS_INDEX_H

#include "input.h"

typedef struct corpus_index {
  bool is_megatron;
  uint64_t document_count;
  uint64_t documents_read, ids_read;
  input ends; /* of the documents: in ids for ours, in sequences for Megatron's */

  /* Megatron's alone. Its three arrays are read side by side. */
  size_t id_size;
  uint64_t sequence_count, sequences_read;
  input lengths, pointers;
} corpus_index;

bool is_megatron_index(const char *path);

corpus_index index_open(const char *path, bool is_megatron);
/* Gives the number of ids in the next document; false after the last. */
bool index_next(corpus_index *self, uint64_t *length);
void index_close(corpus_index *self);

#endif
