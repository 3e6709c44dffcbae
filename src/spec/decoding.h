/* Where decoding departs from SentencePiece's, as the decoders of a tokenizer.json do. All zero means
 * nowhere. */
#ifndef SPF_SPEC_DECODING_H
#define SPF_SPEC_DECODING_H

#include <stdbool.h>

/* What is dropped at the start of the text. Snapshots hold these numbers. */
typedef enum spf_leading_space {
  SPF_LEADING_DUMMY_PREFIX, /* or every leading space, for a model that trims */
  SPF_LEADING_KEPT,
  SPF_LEADING_ONE_SPACE,   /* one space, whichever token or byte it came from */
  SPF_LEADING_FIRST_MARKS, /* every U+2581 of the first token that is not skipped */
  SPF_LEADING_ALL_SPACES   /* every space, whichever tokens or bytes they came from */
} spf_leading_space;

typedef struct spf_decoding_spec {
  spf_leading_space leading_space;
  bool spells_bytes;           /* a byte piece stays "<0x0A>" */
  bool spells_reserved_pieces; /* unknown and control pieces are text, unless a special token names them */
  bool joins_bytes_across_specials; /* a skipped token does not end a character */
  bool spaces_normalized_tokens;    /* a space goes before each token marked `normalized` */
} spf_decoding_spec;

#endif
