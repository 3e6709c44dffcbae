#include "formats/hf_write/words.h"

#include "spec/characters.h"

enum { NEXT_LINE = 0x85, SPACE_MARK = 0x2581, LAST_WHITE_SPACE = 0x3000 };

/* U+001C to U+001F are no white space to `tokenizers`, but the standard maps delete them anyway. */
static bool must_be_mapped(int32_t c) {
  if (c == ' ' || c == NEXT_LINE) return false;
  return spf_is_python_space(c) || c == SPACE_MARK || c == SPF_NEXT_LINE_STAND_IN[0];
}

static bool has_unsafe_character(spf_text text) {
  int32_t c;
  for (size_t at = 0; at < text.size;) {
    at += spf_character_at(text, at, &c);
    if (must_be_mapped(c) || c == NEXT_LINE) return true;
  }
  return false;
}

static bool map_leaves_plain_spaces(const spf_normalizer_spec *normalizer) {
  if (!normalizer->map.units) return false;
  for (int32_t c = 0; c <= LAST_WHITE_SPACE; c++) {
    if (!must_be_mapped(c)) continue;
    char bytes[4];
    spf_text character = {bytes, spf_utf8_put(c, bytes)};
    spf_text result;
    if (!spf_charmap_match(&normalizer->map, character, &result)) return false;
  }
  size_t results_start = (size_t)(normalizer->map.results - normalizer->map_bytes.data);
  spf_text results = spf_text_slice(normalizer->map_bytes, results_start, normalizer->map_bytes.size);
  return !has_unsafe_character(results);
}

static bool stays_within_word(const spf_writer *self, int32_t piece) {
  const spf_spec *spec = self->spec;
  spf_text text = spf_piece_text(spec, piece);
  int type = spf_piece_at(spec, piece)->type;
  if (spf_text_starts_with(text, SPF_LITERAL(SPF_SPACE_MARK)) && type != SPFAST_TOKEN_USER_DEFINED)
    text = spf_text_slice(text, strlen(SPF_SPACE_MARK), text.size);
  if (!self->is_exact) return spf_find_space_mark(text, 0) == text.size;
  /* The stand-in can take this piece's name. */
  if (spf_text_equal(spf_piece_text(spec, piece), SPF_LITERAL(SPF_NEXT_LINE)))
    return type == SPFAST_TOKEN_NORMAL;
  return !has_unsafe_character(text) && !memchr(text.data, ' ', text.size);
}

bool spf_may_split_at_white_space(spf_writer *self) {
  const spf_spec *spec = self->spec;
  if (spec->prefix_space != SPFAST_PREFIX_EVERY || !spec->normalizer.escape_whitespace) return false;
  if (self->is_exact && (spec->algorithm != SPFAST_UNIGRAM || !map_leaves_plain_spaces(&spec->normalizer)))
    return false;
  /* Two words could otherwise share one unknown token. */
  int32_t space = spf_find_piece(spec, SPF_LITERAL(SPF_SPACE_MARK));
  if (space < 0 || spf_piece_at(spec, space)->type != SPFAST_TOKEN_NORMAL) return false;
  if (spf_piece_id(spec, space) == spf_unknown_id(spec)) return false;
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++)
    if (!stays_within_word(self, piece)) return false;
  spf_text result;
  bool keeps_next_line =
      self->is_exact && !spf_charmap_match(&spec->normalizer.map, SPF_LITERAL(SPF_NEXT_LINE), &result);
  if (keeps_next_line && spec->byte_fallback) return false;
  self->replaces_next_line = keeps_next_line;
  return true;
}
