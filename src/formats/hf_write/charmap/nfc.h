/* Predicts what the NFC step of `tokenizers` will do to a text. */
#ifndef SPF_FORMATS_HF_WRITE_CHARMAP_NFC_H
#define SPF_FORMATS_HF_WRITE_CHARMAP_NFC_H

#include "spec/charmap.h"

/* A text so far, composed. All zero is the empty one. */
typedef struct spf_composition {
  int32_t count; /* SPF_UNPREDICTABLE if NFC cannot be relied on for this text, or for any that extends it */
  int32_t code_points[12];
} spf_composition;

enum { SPF_UNPREDICTABLE = -1 };

/* Adds `text` at the end. True if each of its characters stayed apart. */
bool spf_compose(spf_composition *self, spf_text text);
bool spf_composition_spells(const spf_composition *self, spf_text text);

/* Whether NFC is sure to leave the text alone. */
bool spf_is_composed(spf_text text);
/* NFC runs on the whole text, so the map must have replaced every character that NFC would. */
bool spf_map_allows_nfc(const spf_charmap *map);

#endif
