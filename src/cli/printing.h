/* The output formats of `encode`. Each function appends one section to `out` and counts its tokens. */
#ifndef CLI_PRINTING_H
#define CLI_PRINTING_H

#include "batch.h"

/* Call once, before the others. */
void printing_prepare(void);

/* The formats without pieces, from the ids of the batch. `id_size` is 0 unless the format is binary. */
void print_ids(id_format format, size_t id_size, const batch *owner, section *self, spf_buffer *out);

/* What one thread needs to encode documents into pieces. */
typedef struct piece_printer {
  const spfast_tokenizer *tokenizer;
  const options *given;
  bool is_for_terminal;
  spf_buffer ids, pieces;
  spfast_encoder *encoder; /* made when it is first needed */
} piece_printer;

/* FORMAT_PIECES or FORMAT_JSON, from the documents of the batch. */
void print_pieces(piece_printer *printer, const batch *owner, section *self, spf_buffer *out);
void piece_printer_free(piece_printer *printer);

#endif
