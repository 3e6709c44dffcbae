#include "formats/hf_write/charmap/pieces.h"

#include "formats/hf_write/charmap/graphemes.h"
#include "formats/hf_write/charmap/survey.h"

enum {
  MOST_TANGLED = 64, /* each costs two passes over every text, for the sake of a rare one */
  MOST_BYTES_COMPARED = 1 << 26
};

typedef enum piece_need {
  UNTOUCHED, /* no rule starts in it */
  LEADING,   /* a regular rule starts at its last character, and a look-behind stops that */
  TAKEN_OUT
} piece_need;

/* Whether a marker may go before any of its characters, which a look-behind for the piece would miss. */
static bool may_get_markers(spf_text piece) {
  for (size_t at = 0; at < piece.size; at += spf_utf8_size(piece.data[at]))
    if (piece.data[at] == '\n' || spf_may_be_extender(spf_code_point_at(piece, at))) return true;
  return false;
}

/* `starts_exception` is by a key's first byte. */
static piece_need need_of(const spf_charmap *map, const bool *starts_exception, spf_text piece) {
  bool leads_into_rule = false;
  for (size_t from = 0; from < piece.size; from += spf_utf8_size(piece.data[from])) {
    spf_charmap_node node = {map->root, false};
    size_t at = from;
    while (at < piece.size && !node.ends_rule && spf_charmap_step(map, &node, (uint8_t)piece.data[at])) at++;
    if (node.ends_rule) return TAKEN_OUT;
    if (at < piece.size) continue;
    if (starts_exception[(uint8_t)piece.data[from]]) return TAKEN_OUT;
    leads_into_rule = true;
  }
  if (!leads_into_rule) return UNTOUCHED;
  return may_get_markers(piece) ? TAKEN_OUT : LEADING;
}

static bool may_end_inside(spf_text piece, spf_text other) {
  for (size_t size = 1; size < piece.size && size < other.size; size++)
    if (spf_text_ends_with(piece, spf_text_slice(other, 0, size))) return true;
  return false;
}

/* Whether the steps for `piece` could act on text that belongs to `other`, which SentencePiece finds first.
 */
static bool is_tangled(spf_text piece, piece_need need, spf_text other) {
  if (need == LEADING) return may_end_inside(other, piece);
  return spf_text_starts_with(other, piece) || spf_may_start_inside(piece, other);
}

/* Takes out the tangled pieces too, so that each can claim its text. If there are too many, it warns and
 * returns false. */
static bool take_out_tangled(const spf_file_vocab *vocab, piece_need *needs) {
  const spf_text *pieces = vocab->user_pieces;
  size_t *pending = spf_writer_allocate(vocab->writer, vocab->user_count + MOST_TANGLED, sizeof *pending);
  if (!pending) return false;
  bool is_inner_byte[256] = {0};
  for (size_t i = 0; i < vocab->user_count; i++)
    for (size_t at = 1; at < pieces[i].size; at++) is_inner_byte[(uint8_t)pieces[i].data[at]] = true;
  size_t pending_count = 0, tangled_count = 0, bytes_compared = 0;
  for (size_t i = 0; i < vocab->user_count; i++)
    if (needs[i] == TAKEN_OUT || (needs[i] == LEADING && is_inner_byte[(uint8_t)pieces[i].data[0]]))
      pending[pending_count++] = i;
  while (pending_count > 0) {
    size_t piece = pending[--pending_count];
    for (size_t other = 0; other < vocab->user_count; other++) {
      bytes_compared += pieces[other].size;
      bool is_found = needs[other] != TAKEN_OUT && is_tangled(pieces[piece], needs[piece], pieces[other]);
      if (bytes_compared > MOST_BYTES_COMPARED || (is_found && tangled_count == MOST_TANGLED)) {
        spf_messages_add(
            vocab->writer->warnings,
            "too many user-defined pieces can overlap, so one such as %s is spared the character "
            "map even where it starts inside another",
            spf_quote(pieces[piece]).text);
        return false;
      }
      if (!is_found) continue;
      needs[other] = TAKEN_OUT;
      pending[pending_count++] = other;
      tangled_count++;
    }
  }
  return true;
}

static void find_needs(const spf_file_vocab *vocab, const spf_buffer *exceptions, piece_need *needs) {
  bool starts_exception[256] = {0};
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_exception, *exceptions); i++)
    starts_exception[(uint8_t)SPF_ITEMS(const spf_exception, *exceptions)[i].key.data[0]] = true;
  for (size_t i = 0; i < vocab->user_count; i++)
    needs[i] = need_of(&vocab->spec->normalizer.map, starts_exception, vocab->user_pieces[i]);
}

void spf_protect_user_pieces(const spf_file_vocab *vocab, spf_buffer *exceptions,
                             spf_buffer *leading_pieces) {
  piece_need *needs = spf_writer_allocate(vocab->writer, vocab->user_count, sizeof *needs);
  if (!needs) return;
  find_needs(vocab, exceptions, needs);
  /* A file that cannot be exact is not made slower either. */
  if (!take_out_tangled(vocab, needs)) find_needs(vocab, exceptions, needs);
  spf_text marked = {0};
  for (size_t i = 0; i < vocab->user_count; i++) {
    spf_text piece = vocab->user_pieces[i];
    if (needs[i] == LEADING) spf_buffer_append(leading_pieces, &piece, sizeof piece);
    if (needs[i] != TAKEN_OUT) continue;
    spf_buffer_append(exceptions, &(spf_exception){piece, piece, .is_piece = true}, sizeof(spf_exception));
    if (spf_has_marker_character(piece)) marked = piece;
  }
  if (marked.size)
    spf_messages_add(vocab->writer->warnings,
                     "the user-defined piece %s holds a character that the file's own steps use as a marker",
                     spf_quote(marked).text);
}
