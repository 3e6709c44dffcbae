#include "engine/model/vocabulary.h"

#include "simd/tables.h"

static bool starts_with_mark(const char *text) {
  return memcmp(text, SPF_SPACE_MARK, 3) == 0;
}

size_t spf_unescape_spaces(spf_text text, char *out) {
  size_t size = 0;
  for (size_t at = 0; at < text.size; at++) {
    bool is_mark = text.size - at >= 3 && starts_with_mark(text.data + at);
    out[size++] = is_mark ? ' ' : text.data[at];
    at += is_mark ? 2 : 0;
  }
  return size;
}

/* The first piece from `piece` on that holds `byte`; `count` if none does. */
static int32_t next_piece_with(const spf_vocabulary *vocabulary, int32_t piece, char byte) {
  if (piece == vocabulary->count) return piece;
  size_t from = vocabulary->places[piece].offset;
  const char *found = memchr(vocabulary->text + from, byte, vocabulary->spec->piece_text.size - from);
  if (!found) return vocabulary->count;
  while (piece + 1 < vocabulary->count &&
         vocabulary->text + spf_piece_at(vocabulary->spec, piece + 1)->offset <= found)
    piece++;
  return piece;
}

/* Pieces keep their places in the copy. Nearly all have one mark, at the start, or none. */
static void unescape_pieces(spf_vocabulary *vocabulary, char *text) {
  for (int32_t piece = 0; (piece = next_piece_with(vocabulary, piece, ' ')) < vocabulary->count; piece++)
    vocabulary->places[piece].is_reachable = false;
  for (int32_t piece = 0; piece < vocabulary->count; piece++) {
    spf_place *place = &vocabulary->places[piece];
    unsigned skipped = starts_with_mark(text + place->offset) ? 2 : 0;
    char first = skipped ? ' ' : text[place->offset];
    text[place->offset] = text[place->offset + skipped] = first;
    place->offset += skipped;
    place->size = (uint16_t)(place->size - skipped);
  }
  for (int32_t piece = 0; (piece = next_piece_with(vocabulary, piece, SPF_SPACE_MARK[0])) < vocabulary->count;
       piece++)
    vocabulary->places[piece].size = (uint16_t)spf_unescape_spaces(spf_vocabulary_text(vocabulary, piece),
                                                                   text + vocabulary->places[piece].offset);
}

spfast_status spf_vocabulary_build(spf_vocabulary *vocabulary, const spf_spec *spec, spf_arena *arena) {
  *vocabulary = (spf_vocabulary){.spec = spec, .count = spf_piece_count(spec)};
  char *text = spf_arena_allocate(arena, spec->piece_text.size + (size_t)2 * SPF_PADDING, 1);
  vocabulary->places = spf_arena_allocate(arena, (size_t)vocabulary->count, sizeof *vocabulary->places);
  if (!text || !vocabulary->places) return SPFAST_ERROR_MEMORY;
  vocabulary->text = memcpy(text + SPF_PADDING, spec->piece_text.data, spec->piece_text.size);
  bool has_user_pieces = false;
  for (int32_t number = 0; number < vocabulary->count; number++) {
    const spf_piece *piece = spf_piece_at(spec, number);
    bool is_user = piece->type == SPFAST_TOKEN_USER_DEFINED;
    bool is_reachable = piece->type == SPFAST_TOKEN_NORMAL || piece->type == SPFAST_TOKEN_UNUSED || is_user;
    vocabulary->places[number] = (spf_place){piece->offset, piece->size, piece->type, is_reachable};
    has_user_pieces |= is_user;
  }
  if (spec->normalizer.escape_whitespace) unescape_pieces(vocabulary, text + SPF_PADDING);
  if (!has_user_pieces) return SPFAST_OK;
  for (int32_t piece = 0; piece < vocabulary->count; piece++)
    if (vocabulary->places[piece].type == SPFAST_TOKEN_USER_DEFINED)
      vocabulary->starts_user_piece[(uint8_t)spf_vocabulary_text(vocabulary, piece).data[0]] = true;
  return spf_vocabulary_trie(vocabulary, 1U << SPFAST_TOKEN_USER_DEFINED, &vocabulary->user_pieces);
}

void spf_vocabulary_free(spf_vocabulary *vocabulary) {
  if (vocabulary->spec) spf_trie_free(&vocabulary->user_pieces, &vocabulary->spec->allocator);
}

spfast_status spf_vocabulary_trie(const spf_vocabulary *vocabulary, unsigned types, spf_trie *trie) {
  spf_trie_key *keys = spf_allocate(&vocabulary->spec->allocator, (size_t)vocabulary->count, sizeof *keys);
  if (!keys) return SPFAST_ERROR_MEMORY;
  size_t count = 0;
  for (int32_t piece = 0; piece < vocabulary->count; piece++) {
    spf_place place = vocabulary->places[piece];
    if (place.is_reachable && (types >> place.type) & 1)
      keys[count++] = (spf_trie_key){vocabulary->text + place.offset, place.size, piece};
  }
  spfast_status status = spf_trie_build(trie, &vocabulary->spec->allocator, keys, count);
  spf_release(&vocabulary->spec->allocator, keys);
  return status;
}
