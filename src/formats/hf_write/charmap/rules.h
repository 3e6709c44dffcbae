/* Normalizer steps that apply a character map as SentencePiece does.
 *
 * The Precompiled step of `tokenizers` takes one grapheme at a time, applies the shortest rule that starts
 * it, and drops the rest. So a marker goes before every character that could join the one before it, and
 * Precompiled then maps characters one by one. The markers inside a regular rule are removed again so that
 * NFC composes it, while the other markers keep NFC from composing anything else.
 *
 * These markers are pairs of noncharacters. Noncharacters of the input get a marker between them, so no input
 * is taken for one. */
#ifndef SPF_FORMATS_HF_WRITE_CHARMAP_RULES_H
#define SPF_FORMATS_HF_WRITE_CHARMAP_RULES_H

#include "formats/hf_write/vocabulary/vocabulary.h"

/* If it returns true, the steps leave SPF_MARKER_BETWEEN in the text; with `marks_deleted`, also
 * SPF_MARKER_DELETED wherever a rule wrote nothing. */
bool spf_put_character_map(spf_writer *writer, const spf_file_vocab *vocab, bool marks_deleted);
/* Only the Precompiled step. */
void spf_put_precompiled(spf_writer *self);

#endif
