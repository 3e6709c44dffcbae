/* The output formats of `encode`. */
#ifndef CLI_PRINTING_H
#define CLI_PRINTING_H

#include "bytes.h"
#include "options.h"

/* Call once, before the others. */
void printing_prepare(void);

/* Each id in decimal, with `separator` after it. */
void print_ids(bytes *out, const spfast_id *ids, size_t count, char separator);
/* As little-endian numbers: FORMAT_U16 or FORMAT_U32. */
void print_binary(bytes *out, const spfast_id *ids, size_t count, id_format format);
/* One whole line each. */
void print_pieces(bytes *out, const spfast_text *pieces, size_t count, escaping style);
void print_json(bytes *out, const spfast_id *ids, const spfast_text *pieces, size_t count);

#endif
