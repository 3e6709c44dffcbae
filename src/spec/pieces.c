/* The model in a spec: its pieces, and their validation. */
#include <math.h>

#include "spec/spec.h"

void spf_spec_init(spf_spec *spec, const spfast_allocator *allocator) {
  *spec = (spf_spec){.algorithm = SPFAST_UNIGRAM, .unknown_piece = -1};
  if (allocator) spec->allocator = *allocator;
  spec->arena.allocator = &spec->allocator;
  spec->scratch.allocator = &spec->allocator;
  spec->pieces.allocator = &spec->allocator;
  spec->piece_text.allocator = &spec->allocator;
  spec->extras.settings.allocator = &spec->allocator;
  spec->extras.odd_pieces.allocator = &spec->allocator;
  spec->tokens.allocator = &spec->allocator;
  spec->chat_templates.allocator = &spec->allocator;
  spec->warnings.allocator = &spec->allocator;
  spec->normalizer = (spf_normalizer_spec){
      .add_dummy_prefix = true, .remove_extra_whitespace = true, .escape_whitespace = true};
  spec->denormalizer = spec->normalizer;
  spec->unknown_surface = SPF_LITERAL(" \xE2\x81\x87 "); /* U+2047 between spaces */
  for (int role = 0; role < SPF_ROLE_COUNT; role++) spec->roles[role] = SPFAST_NO_ID;
}

static void free_members(spf_spec *spec) {
  spf_buffer_free(&spec->pieces);
  spf_buffer_free(&spec->piece_text);
  spf_buffer_free(&spec->extras.settings);
  spf_buffer_free(&spec->extras.odd_pieces);
  spf_buffer_free(&spec->tokens);
  spf_buffer_free(&spec->chat_templates);
  spf_buffer_free(&spec->warnings);
  spf_arena_free(&spec->arena);
  spf_arena_free(&spec->scratch);
}

void spf_spec_free(spf_spec *spec) {
  spf_spec_delete(spec->model);
  free_members(spec);
}

spf_spec *spf_spec_new(const spfast_allocator *allocator) {
  spf_spec *spec = spf_allocate_zeroed(allocator, 1, sizeof *spec);
  if (spec) spf_spec_init(spec, allocator);
  return spec;
}

void spf_spec_delete(spf_spec *spec) {
  if (!spec) return;
  spfast_allocator allocator = spec->allocator;
  free_members(spec);
  spf_release(&allocator, spec);
}

spfast_status spf_spec_add_piece(spf_spec *spec, spf_text text, float score, int32_t type,
                                 spfast_error *error) {
  int32_t number = spf_piece_count(spec);
  if ((size_t)number >= SPF_MAX_IDS || spec->piece_text.size > SPF_MAX_FILE_SIZE)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "the vocabulary is over the limit of %zu pieces or %zu MB",
                    SPF_MAX_IDS, SPF_MAX_FILE_SIZE >> 20);
  if (text.size > SPF_MAX_PIECE_SIZE)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "piece %d has %zu bytes, over the limit of %zu", number,
                    text.size, SPF_MAX_PIECE_SIZE);
  if (text.size == 0)
    return spf_fail(error, SPFAST_ERROR_INVALID, "piece %d is empty; get the model again", number);
  if (type < SPFAST_TOKEN_NORMAL || type > SPFAST_TOKEN_BYTE)
    return spf_fail(error, SPFAST_ERROR_INVALID, "piece %d, %s, has the unknown type %d; get the model again",
                    number, spf_quote(text).text, type);
  spf_piece *piece = spf_buffer_reserve(&spec->pieces, sizeof *piece);
  char *copy = spf_buffer_reserve(&spec->piece_text, text.size + 1);
  if (!piece || !copy) return spf_out_of_memory(error);
  *piece = (spf_piece){(uint32_t)spec->piece_text.size, (uint16_t)text.size, (uint8_t)type, .score = score};
  memcpy(copy, text.data, text.size);
  copy[text.size] = '\0';
  spec->pieces.size += sizeof *piece;
  spec->piece_text.size += text.size + 1;
  return SPFAST_OK;
}

static inline spf_text piece_key(const void *spec, int32_t piece) {
  return spf_piece_text(spec, piece);
}

int32_t spf_find_piece(const spf_spec *spec, spf_text text) {
  return spf_index_enter(&spec->piece_index, piece_key, spec, text, -1);
}

int spf_byte_of_spelling(spf_text text) {
  static const char digits[] = "0123456789ABCDEF";
  if (text.size != 6 || memcmp(text.data, "<0x", 3) != 0 || text.data[5] != '>') return -1;
  const char *high = memchr(digits, text.data[3], 16);
  const char *low = memchr(digits, text.data[4], 16);
  return high && low ? (int)((high - digits) * 16 + (low - digits)) : -1;
}

static spfast_status bad_piece(const spf_spec *spec, int32_t piece, const char *fault, spfast_error *error) {
  return spf_fail(error, SPFAST_ERROR_INVALID, "piece %d, %s, %s; get the model again", piece,
                  spf_quote(spf_piece_text(spec, piece)).text, fault);
}

/* The reserved pieces come first, so that the index holds them and not their twins. */
static spfast_status index_pieces(spf_spec *spec, bool are_reserved, spfast_error *error) {
  spf_piece *pieces = SPF_ITEMS(spf_piece, spec->pieces);
  for (int32_t number = 0; number < spf_piece_count(spec); number++) {
    if (spf_is_reserved(pieces[number].type) != are_reserved) continue;
    int32_t other =
        spf_index_enter(&spec->piece_index, piece_key, spec, spf_piece_text(spec, number), number);
    if (other < 0) continue;
    bool is_twin = !are_reserved && spf_is_reserved(pieces[other].type) && !pieces[other].has_twin;
    if (!is_twin || spec->algorithm == SPFAST_BPE)
      return bad_piece(spec, number > other ? number : other, "is a duplicate of an earlier piece", error);
    pieces[other].has_twin = true;
  }
  return SPFAST_OK;
}

static spfast_status check_piece(spf_spec *spec, int32_t number, size_t *byte_count, spfast_error *error) {
  spf_piece *piece = SPF_ITEMS(spf_piece, spec->pieces) + number;
  spf_text text = spf_piece_text(spec, number);
  if (!isfinite(piece->score)) return bad_piece(spec, number, "has a score that is not finite", error);
  /* As SentencePiece does, so that a NUL in the text becomes the byte piece. */
  if (text.data[0] == '\0' && text.size == 1 && spec->byte_fallback && !spec->keeps_nul_piece)
    piece->type = SPFAST_TOKEN_UNUSED;
  if (piece->type == SPFAST_TOKEN_UNKNOWN) {
    if (spec->unknown_piece >= 0) return bad_piece(spec, number, "is a second unknown piece", error);
    spec->unknown_piece = number;
  } else if (piece->type == SPFAST_TOKEN_BYTE) {
    int byte = spf_byte_of_spelling(text);
    if (!spec->byte_fallback)
      return bad_piece(spec, number, "is a byte piece, but byte fallback is off", error);
    if (byte < 0) return bad_piece(spec, number, "is a byte piece that names no byte", error);
    spec->byte_pieces[byte] = number;
    ++*byte_count;
  }
  return SPFAST_OK;
}

static spfast_status check_pieces(spf_spec *spec, spfast_error *error) {
  int32_t count = spf_piece_count(spec);
  if (count == 0) return spf_fail(error, SPFAST_ERROR_INVALID, "the model has no pieces; get it again");
  if (!spf_index_init(&spec->piece_index, &spec->arena, (size_t)count)) return spf_out_of_memory(error);
  /* The NUL after each piece keeps a character from running into the next piece. */
  size_t valid_size = spf_utf8_valid_size((spf_text){spec->piece_text.data, spec->piece_text.size});
  size_t byte_count = 0;
  for (int32_t number = 0; number < count; number++) {
    const spf_piece *piece = spf_piece_at(spec, number);
    if (piece->offset + (size_t)piece->size > valid_size)
      return bad_piece(spec, number, "is not UTF-8", error);
    SPF_TRY(check_piece(spec, number, &byte_count, error));
  }
  SPF_TRY(index_pieces(spec, true, error));
  SPF_TRY(index_pieces(spec, false, error));
  if (spec->unknown_piece < 0 && !spec->byte_fallback && !spec->hf.lacks_unknown)
    return spf_fail(error, SPFAST_ERROR_INVALID,
                    "the model has no unknown piece and no byte fallback; get it again");
  if (spec->byte_fallback && byte_count != 256)
    return spf_fail(error, SPFAST_ERROR_INVALID,
                    "byte fallback is on, but the model has only %zu of the 256 byte pieces; get it again",
                    byte_count);
  return SPFAST_OK;
}

spfast_status spf_spec_check_model(spf_spec *spec, spfast_error *error) {
  if (spec->algorithm < SPFAST_UNIGRAM || spec->algorithm > SPFAST_CHAR)
    return spf_fail(error, SPFAST_ERROR_INVALID, "the model type %d is not Unigram, BPE, word or char",
                    (int)spec->algorithm);
  if (spec->unknown_surface.size > SPF_MAX_PIECE_SIZE ||
      spf_utf8_valid_size(spec->unknown_surface) != spec->unknown_surface.size)
    return spf_fail(error, SPFAST_ERROR_INVALID, "the unknown surface %s is too long or not UTF-8",
                    spf_quote(spec->unknown_surface).text);
  SPF_TRY(check_pieces(spec, error));
  SPF_TRY(spf_charmap_open(&spec->normalizer.map, spec->normalizer.map_bytes, &spec->arena, error));
  SPF_TRY(spf_charmap_open(&spec->denormalizer.map, spec->denormalizer.map_bytes, &spec->arena, error));
  spec->roles[SPFAST_ROLE_UNK] = spec->unknown_piece;
  spec->keeps_leading_space = spec->normalizer.add_dummy_prefix;
  return SPFAST_OK;
}
