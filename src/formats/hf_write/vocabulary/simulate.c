#include "formats/hf_write/vocabulary/simulate.h"

static spf_text joined_text(spf_text text, const spf_symbols *symbols, size_t first, size_t last) {
  return spf_text_slice(text, first ? symbols->ends[first - 1] : 0, symbols->ends[last]);
}

/* The merge of symbols `left` and `left + 1`; its piece is -1 if there is none. */
static spf_piece_merge merge_at(const spf_file_vocab *vocab, spf_text text, const spf_symbols *symbols,
                                size_t left) {
  spf_piece_merge none = {.piece = -1};
  if (left + 1 >= symbols->count || vocab->spec->algorithm != SPFAST_BPE) return none;
  spf_text joined = joined_text(text, symbols, left, left + 1);
  int32_t piece = spf_find_piece(vocab->spec, joined);
  if (piece < 0 || vocab->piece_types[piece] != SPFAST_TOKEN_NORMAL) return none;
  for (size_t i = left; i <= left + 1; i++) {
    spf_text half = joined_text(text, symbols, i, i);
    if (spf_is_one_character(half) && spf_found_type(vocab, half) != SPFAST_TOKEN_NORMAL) return none;
  }
  return spf_piece_merge_of(piece, joined, joined_text(text, symbols, left, left).size);
}

static bool goes_first(const spf_spec *spec, spf_piece_merge right, spf_piece_merge left, bool is_ranked) {
  if (right.piece < 0 || left.piece < 0) return right.piece >= 0;
  uint32_t right_order = spf_merge_order(spec, right.piece);
  uint32_t left_order = spf_merge_order(spec, left.piece);
  if (right_order != left_order) return right_order < left_order;
  return is_ranked && spf_compare_tied(right, left) < 0;
}

void spf_simulate_merges(const spf_file_vocab *vocab, spf_text text, bool is_ranked, spf_symbols *symbols) {
  spf_piece_merge merges[SPF_MAX_PIECE_SIZE];
  symbols->count = 0;
  for (size_t at = 0; at < text.size;) {
    at += spf_utf8_size(text.data[at]);
    symbols->ends[symbols->count++] = (uint16_t)at;
  }
  for (size_t i = 0; i < symbols->count; i++) merges[i] = merge_at(vocab, text, symbols, i);
  while (symbols->count > 1) {
    size_t best = 0;
    for (size_t i = 1; i < symbols->count; i++)
      if (goes_first(vocab->spec, merges[i], merges[best], is_ranked)) best = i;
    if (merges[best].piece < 0) return;
    symbols->count--;
    size_t after = symbols->count - best;
    memmove(symbols->ends + best, symbols->ends + best + 1, after * sizeof *symbols->ends);
    memmove(merges + best, merges + best + 1, after * sizeof *merges);
    merges[best] = merge_at(vocab, text, symbols, best);
    if (best > 0) merges[best - 1] = merge_at(vocab, text, symbols, best - 1);
  }
}
