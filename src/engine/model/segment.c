/* Chooses the algorithm, and holds the two trivial ones: word and char. */
#include "engine/model/segment.h"

#include "engine/model/bpe.h"

void spf_scratch_shrink(spf_scratch *scratch, size_t kept) {
  spf_buffer_shrink(&scratch->work, kept);
  spf_buffer_shrink(&scratch->pieces, kept);
}

size_t spf_unit_size(const spf_model *model, spf_text text) {
  size_t size = spf_utf8_size(text.data[0]);
  if (model->spec->algorithm != SPFAST_WORD) return size;
  while (size < text.size && !spf_starts_word(model, text, size)) size++;
  return size;
}

/* The usable piece with exactly this text, or -1. */
static int32_t whole_piece(const spf_model *model, spf_text text) {
  spf_ranked found =
      text.size <= SPF_MAX_PIECE_SIZE ? spf_piece_find(&model->pieces, text.data, text.size) : 0;
  int32_t piece = spf_ranked_piece(found);
  return found && model->vocabulary.pieces[piece].type != SPFAST_TOKEN_UNUSED ? piece : -1;
}

static size_t segment_units(const spf_model *model, spf_text text, spf_sized_piece *pieces) {
  size_t count = 0;
  for (size_t at = 0, end; at < text.size; at = end) {
    spf_text rest = spf_text_slice(text, at, text.size);
    int32_t piece;
    size_t user_size =
        model->spec->algorithm == SPFAST_CHAR ? spf_user_piece_at(&model->vocabulary, rest, &piece) : 0;
    end = at + (user_size ? user_size : spf_unit_size(model, rest));
    piece = whole_piece(model, spf_text_slice(text, at, end));
    if (piece >= 0) pieces[count++] = spf_sized_piece_of(piece, end - at);
    for (; piece < 0 && at < end; at += spf_utf8_size(text.data[at]))
      pieces[count++] = spf_sized_piece_of(model->vocabulary.unknown, spf_utf8_size(text.data[at]));
  }
  return count;
}

size_t spf_segment(const spf_model *model, spf_text text, spf_scratch *scratch, spf_path *path) {
  spf_sized_piece *pieces = spf_buffer_scratch(&scratch->pieces, spf_bytes_for(text.size, sizeof *pieces));
  if (!pieces) return 0;
  if (model->spec->algorithm == SPFAST_UNIGRAM)
    return spf_viterbi(&model->unigram, text, &scratch->work, path, pieces);
  if (model->spec->algorithm != SPFAST_BPE) return segment_units(model, text, pieces);
  if (spf_is_short_bpe(&model->pieces, text)) return spf_bpe_short(&model->pieces, text, NULL, pieces);
  return spf_bpe_windows(&model->pieces, text, &scratch->work, pieces);
}

size_t spf_list_pieces(const spf_model *model, spf_text text, const spf_sized_piece *pieces, size_t count,
                       int32_t *numbers) {
  const spf_spec *spec = model->spec;
  int32_t falls_back = spec->byte_fallback ? model->vocabulary.unknown : -1;
  int32_t *out = numbers;
  for (size_t i = 0; i < count; i++) {
    spf_text covered = {text.data, spf_size_of(pieces[i])};
    text.data += covered.size;
    if (spf_piece_of(pieces[i]) != falls_back) {
      *out++ = spf_piece_of(pieces[i]);
      continue;
    }
    spf_text bytes = spf_escape_character(model, covered);
    for (size_t at = 0; at < bytes.size; at++) *out++ = spec->byte_pieces[(uint8_t)bytes.data[at]];
  }
  return (size_t)(out - numbers);
}
