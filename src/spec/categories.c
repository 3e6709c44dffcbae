/* The kinds of character that take Unicode's tables to tell. */
#include <utf8proc.h>

#include "spec/characters.h"

bool spf_is_punctuation_mark(int32_t c) {
  if (c < 0x80) return spf_is_ascii_punctuation(c);
  utf8proc_category_t category = utf8proc_category(c);
  return category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_PO;
}

bool spf_is_combining(int32_t c) {
  return c >= 0x300 && utf8proc_get_property(c)->combining_class != 0;
}

bool spf_ends_in_digit_and_comma(spf_text piece) {
  if (piece.size < 2 || piece.data[piece.size - 1] != ',') return false;
  int32_t c;
  spf_last_character(spf_text_slice(piece, 0, piece.size - 1), &c);
  return utf8proc_category(c) == UTF8PROC_CATEGORY_ND;
}
