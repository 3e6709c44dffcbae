/* Ids to text. Whole decoding is one step of a stream and its end, so the two cannot differ. */
#ifndef SPF_ENGINE_DECODE_STREAM_H
#define SPF_ENGINE_DECODE_STREAM_H

#include "engine/decode/denormalize.h"
#include "engine/decode/surfaces.h"

/* Plain data, so a copy is a position to go back to. */
typedef struct spf_stream {
  const spf_surfaces *surfaces;
  uint32_t flags;
  bool is_at_start; /* a leading space may still be the dummy prefix */
  char bytes[4];    /* of byte pieces: the start of a character */
  size_t byte_count;
  spf_denormalizing denormalizing;
  size_t
      *start; /* NULL, or the entry of spfast_decode_pieces' `starts` for the first piece not yet written */
} spf_stream;

void spf_stream_init(spf_stream *stream, const spf_surfaces *surfaces, uint32_t flags);
/* Returns the index of the first id that is out of range, or `count`. */
size_t spf_stream_step(spf_stream *stream, const spfast_id *ids, size_t count, spf_text_output *out);
/* Text that is no token is kept as it is, except that each stray byte becomes U+FFFD. */
void spf_stream_piece(spf_stream *stream, spf_text piece, spf_text_output *out);
void spf_stream_end(spf_stream *stream, spf_text_output *out);

#endif
