#include "engine/model/vocabulary.h"

/* The first piece from `piece` on that holds `byte`; `count` if none does. */
static int32_t next_piece_with(const spf_vocabulary *vocabulary, int32_t piece, char byte) {
  if (piece == vocabulary->count) return piece;
  size_t from = vocabulary->pieces[piece].offset;
  const char *found = memchr(vocabulary->text + from, byte, vocabulary->spec->piece_text.size - from);
  if (!found) return vocabulary->count;
  while (piece + 1 < vocabulary->count &&
         vocabulary->text + spf_piece_at(vocabulary->spec, piece + 1)->offset <= found)
    piece++;
  return piece;
}

/* Without a branch, since about every second piece starts with the mark. */
static void unescape_start(spf_vocabulary_piece *piece, char *text) {
  const size_t mark_size = sizeof SPF_SPACE_MARK - 1;
  char *start = text + piece->offset;
  bool has_mark = memcmp(start, SPF_SPACE_MARK, mark_size) == 0;
  unsigned skipped = has_mark ? mark_size - 1 : 0;
  start[0] = has_mark ? ' ' : start[0];
  start[skipped] = start[0];
  piece->offset += skipped;
  piece->size = (uint16_t)(piece->size - skipped);
}

/* Pieces keep their places in the copy. Nearly all have one mark, at the start, or none. */
static void unescape_pieces(spf_vocabulary *vocabulary, char *text) {
  spf_vocabulary_piece *pieces = vocabulary->pieces;
  int32_t count = vocabulary->count;
  for (int32_t i = next_piece_with(vocabulary, 0, ' '); i < count;
       i = next_piece_with(vocabulary, i + 1, ' '))
    pieces[i].is_reachable = false;
  for (int32_t i = 0; i < count; i++) unescape_start(&pieces[i], text);
  const char lead = SPF_SPACE_MARK[0];
  for (int32_t i = next_piece_with(vocabulary, 0, lead); i < count;
       i = next_piece_with(vocabulary, i + 1, lead))
    pieces[i].size =
        (uint16_t)spf_unescape_spaces(spf_vocabulary_text(vocabulary, i), text + pieces[i].offset);
}

spfast_status spf_vocabulary_build(spf_vocabulary *vocabulary, const spf_spec *spec, spf_arena *arena) {
  *vocabulary =
      (spf_vocabulary){.spec = spec, .count = spf_piece_count(spec), .unknown = spf_unknown_stand_in(spec)};
  char *padded = spf_arena_allocate(arena, spec->piece_text.size + (size_t)2 * SPF_PADDING, 1);
  vocabulary->pieces = spf_arena_allocate(arena, (size_t)vocabulary->count, sizeof *vocabulary->pieces);
  if (!padded || !vocabulary->pieces) return SPFAST_ERROR_MEMORY;
  char *text = padded + SPF_PADDING;
  memcpy(text, spec->piece_text.data, spec->piece_text.size);
  vocabulary->text = text;
  bool has_user_pieces = false;
  for (int32_t number = 0; number < vocabulary->count; number++) {
    const spf_piece *piece = spf_piece_at(spec, number);
    bool is_user = piece->type == SPFAST_TOKEN_USER_DEFINED;
    bool is_reachable = !spf_is_reserved(piece->type);
    vocabulary->pieces[number] =
        (spf_vocabulary_piece){piece->offset, piece->size, piece->type, is_reachable};
    has_user_pieces |= is_user;
  }
  if (spec->normalizer.escape_whitespace) unescape_pieces(vocabulary, text);
  if (!has_user_pieces) return SPFAST_OK;
  for (int32_t piece = 0; piece < vocabulary->count; piece++)
    if (vocabulary->pieces[piece].type == SPFAST_TOKEN_USER_DEFINED)
      vocabulary->starts_user_piece[(uint8_t)spf_vocabulary_text(vocabulary, piece).data[0]] = true;
  return spf_vocabulary_trie(vocabulary, 1U << SPFAST_TOKEN_USER_DEFINED, &vocabulary->user_pieces);
}

spfast_status spf_vocabulary_trie(const spf_vocabulary *vocabulary, unsigned types, spf_trie *trie) {
  spf_buffer keys = {.allocator = &vocabulary->spec->allocator};
  spf_buffer_reserve(&keys, (size_t)vocabulary->count * sizeof(spf_trie_key));
  for (int32_t number = 0; number < vocabulary->count; number++) {
    spf_vocabulary_piece piece = vocabulary->pieces[number];
    if (piece.is_reachable && (types >> piece.type) & 1)
      spf_trie_add_key(&keys, spf_vocabulary_text(vocabulary, number), number);
  }
  return spf_trie_build(trie, &keys);
}
