/* `decode` of what encode --format u16, u32 or megatron writes. */
#ifndef CLI_DECODE_BINARY_H
#define CLI_DECODE_BINARY_H

#include "id_decoder.h"

typedef struct binary_corpus {
  const char *ids_path;
  const char *index_path; /* NULL if there is none */
  bool is_megatron;
} binary_corpus;

/* The files that a name stands for. Megatron's are named by their prefix, or by either file. */
binary_corpus find_corpus(const options *given, const char *name, spf_arena *paths);
void decode_binary(id_decoder *decoder, const binary_corpus *corpus);

#endif
