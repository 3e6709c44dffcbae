/* SentencePiece looks for a user-defined piece before it looks for a rule, so the map never changes one.
 * Most pieces need no step for that, since no rule can start in them. */
#ifndef SPF_FORMATS_HF_WRITE_CHARMAP_PIECES_H
#define SPF_FORMATS_HF_WRITE_CHARMAP_PIECES_H

#include "formats/hf_write/vocabulary/vocabulary.h"

/* Adds to `exceptions`, which holds those of the rules, the pieces that must be taken out while the map runs.
 * Adds to `leading_pieces`, as spf_text, those that only end in the first character of a regular rule. */
void spf_protect_user_pieces(const spf_file_vocab *vocab, spf_buffer *exceptions, spf_buffer *leading_pieces);

#endif
