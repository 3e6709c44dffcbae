/* Chooses the algorithm, and holds the two trivial ones: word and char. */
#include "engine/model/model.h"

/* The usable piece with exactly this text, or -1. */
static int32_t whole_piece(const spf_model *model, spf_text text) {
  spf_ranked found =
      text.size <= SPF_MAX_PIECE_SIZE ? spf_piece_find(&model->pieces, text.data, text.size) : 0;
  int32_t piece = spf_ranked_piece(found);
  return found && model->vocabulary.places[piece].type != SPFAST_TOKEN_UNUSED ? piece : -1;
}

bool spf_starts_word(const spf_model *model, spf_text text, size_t at) {
  return spf_text_starts_with(spf_text_slice(text, at, text.size),
                              model->normalizer->escapes ? SPF_LITERAL(" ") : SPF_LITERAL(SPF_SPACE_MARK));
}

static size_t unit_size(const spf_model *model, spf_text text) {
  int32_t piece;
  size_t size = spf_utf8_size(text.data[0]);
  if (model->spec->algorithm == SPFAST_CHAR)
    return spf_max(size, spf_user_piece_at(&model->vocabulary, text, &piece));
  while (size < text.size && !spf_starts_word(model, text, size)) size++;
  return size;
}

static size_t segment_units(const spf_model *model, spf_text text, spf_piece_segment *segments) {
  size_t count = 0;
  for (size_t at = 0, end; at < text.size; at = end) {
    end = at + unit_size(model, spf_text_slice(text, at, text.size));
    int32_t piece = whole_piece(model, spf_text_slice(text, at, end));
    if (piece >= 0) segments[count++] = spf_segment_of(piece, end - at);
    for (; piece < 0 && at < end; at += spf_utf8_size(text.data[at]))
      segments[count++] = spf_segment_of(model->spec->unknown_piece, spf_utf8_size(text.data[at]));
  }
  return count;
}

size_t spf_segment_text(const spf_model *model, spf_text text, spf_scratch *scratch, spf_path *path) {
  spf_piece_segment *segments = spf_buffer_scratch(&scratch->segments, text.size * sizeof *segments);
  if (!segments) return 0;
  if (model->spec->algorithm == SPFAST_UNIGRAM)
    return spf_viterbi(&model->unigram, text, &scratch->lattice, path, segments);
  if (model->spec->algorithm != SPFAST_BPE) return segment_units(model, text, segments);
  return text.size <= SPF_SHORT_WORD && !model->pieces.has_unused
             ? spf_bpe_short(&model->pieces, text, segments)
             : spf_bpe_windows(&model->pieces, text, &scratch->lattice, segments);
}
