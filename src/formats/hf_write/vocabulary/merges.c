#include "formats/hf_write/vocabulary/merges.h"

#include <stdlib.h>

#include "formats/hf_write/vocabulary/ties.h"

enum { TIE_BUDGET = 30000000 };

typedef struct scored_piece {
  float score;
  int32_t piece;
} scored_piece;

typedef struct merge_finder {
  const spf_file_vocab *vocab;
  spf_merge_list list;
  bool has_tie_warning;
  size_t tie_budget;
  spf_text unreachable; /* a piece that SentencePiece builds from a character that is no piece */
} merge_finder;

static int best_first(const void *first, const void *second) {
  const scored_piece *a = first, *b = second;
  if (a->score != b->score) return a->score < b->score ? 1 : -1;
  return a->piece - b->piece;
}

static int in_tied_order(const void *a, const void *b) {
  return spf_compare_tied(*(const spf_piece_merge *)a, *(const spf_piece_merge *)b);
}

/* SentencePiece can merge a character that is no piece, but a tokenizer.json cannot. */
typedef enum half_kind { NEVER_MERGED, BARE_CHARACTER, PIECE } half_kind;

static half_kind kind_of(const spf_file_vocab *vocab, spf_text half) {
  int type = spf_found_type(vocab, half);
  if (type == SPFAST_TOKEN_NORMAL) return PIECE;
  return type == 0 && spf_is_one_character(half) ? BARE_CHARACTER : NEVER_MERGED;
}

/* In the order of spf_compare_tied. */
static void add_merges_of(merge_finder *self, int32_t piece) {
  spf_text text = spf_piece_text(self->vocab->spec, piece);
  for (size_t at = text.size - 1; at > 0; at--) {
    if (spf_utf8_is_trail(text.data[at])) continue;
    half_kind left = kind_of(self->vocab, spf_text_slice(text, 0, at));
    if (left == NEVER_MERGED) continue;
    half_kind right = kind_of(self->vocab, spf_text_slice(text, at, text.size));
    if (left == PIECE && right == PIECE) {
      spf_piece_merge merge = spf_piece_merge_of(piece, text, at);
      spf_buffer_append(&self->list.items, &merge, sizeof merge);
    } else if (right != NEVER_MERGED && !self->unreachable.size) {
      self->unreachable = text;
    }
  }
}

static void add_one_score(merge_finder *self, const scored_piece *pieces, size_t piece_count) {
  size_t before = SPF_ITEM_COUNT(spf_piece_merge, self->list.items);
  for (size_t i = 0; i < piece_count; i++) add_merges_of(self, pieces[i].piece);
  size_t count = SPF_ITEM_COUNT(spf_piece_merge, self->list.items) - before;
  if (count == 0) return;
  spf_piece_merge *merges = SPF_ITEMS(spf_piece_merge, self->list.items) + before;
  if (piece_count > 1) qsort(merges, count, sizeof *merges, in_tied_order);
  for (size_t i = 0; i < count; i++) {
    spf_text text = spf_piece_text(self->vocab->spec, merges[i].piece);
    self->list.digest = spf_digest_merge(self->list.digest, spf_text_slice(text, 0, merges[i].left_size),
                                         spf_text_slice(text, merges[i].left_size, text.size));
  }
  if (count > 1 && !self->has_tie_warning)
    self->has_tie_warning = spf_warn_of_ties(self->vocab, merges, count, piece_count == 1, &self->tie_budget);
}

/* SentencePiece merges into an unused piece, which keeps its parts from other merges, and splits it later. */
static void warn_of_unused_pieces(merge_finder *self) {
  const spf_spec *spec = self->vocab->spec;
  size_t size = self->list.items.size;
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
    if (spf_piece_at(spec, piece)->type != SPFAST_TOKEN_UNUSED) continue;
    add_merges_of(self, piece);
    if (self->list.items.size == size) continue;
    self->list.items.size = size;
    spf_messages_add(
        self->vocab->writer->warnings,
        "SentencePiece merges through unused pieces such as %s, which a tokenizer.json cannot do",
        spf_quote(spf_piece_text(spec, piece)).text);
    return;
  }
}

/* Those that merging can make, best first. Returns their number. */
static size_t list_pieces(merge_finder *self, scored_piece *pieces) {
  const spf_spec *spec = self->vocab->spec;
  size_t count = 0;
  bool is_sorted = true;
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
    spf_text text = spf_piece_text(spec, piece);
    if (self->vocab->piece_types[piece] != SPFAST_TOKEN_NORMAL || spf_is_one_character(text)) continue;
    /* `tokenizers` skips a merge that starts as the header of merges.txt does. */
    if (memchr(text.data, ' ', text.size) || spf_text_starts_with(text, SPF_LITERAL("#version")))
      self->list.needs_pairs = true;
    pieces[count] = (scored_piece){spf_piece_at(spec, piece)->score, piece};
    if (count > 0 && pieces[count].score > pieces[count - 1].score) is_sorted = false;
    count++;
  }
  if (!is_sorted) qsort(pieces, count, sizeof *pieces, best_first);
  return count;
}

spf_merge_list spf_list_merges(const spf_file_vocab *vocab) {
  spf_writer *writer = vocab->writer;
  merge_finder self = {vocab, {.items = spf_writer_buffer(writer)}, .tie_budget = TIE_BUDGET};
  if (vocab->spec->algorithm != SPFAST_BPE) return self.list;
  scored_piece *pieces = spf_writer_allocate(writer, (size_t)spf_piece_count(vocab->spec), sizeof *pieces);
  size_t count = pieces ? list_pieces(&self, pieces) : 0;
  spf_buffer_reserve(&self.list.items, count * 3 * sizeof(spf_piece_merge)); /* enough for real models */
  for (size_t begin = 0, end = 0; begin < count && !self.list.items.failed; begin = end) {
    while (end < count && pieces[end].score == pieces[begin].score) end++;
    add_one_score(&self, pieces + begin, end - begin);
  }
  warn_of_unused_pieces(&self); /* which may find an unreachable piece too */
  if (self.unreachable.size)
    spf_warn(writer, "a tokenizer.json cannot merge a character that is not itself a piece",
             self.unreachable);
  return self.list;
}

void spf_write_merges(const spf_merge_list *list, const spf_spec *spec, spf_json_writer *file) {
  const spf_piece_merge *merges = SPF_ITEMS(const spf_piece_merge, list->items);
  spf_json_open_array(file, "merges", SPF_JSON_UNINDENTED);
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_piece_merge, list->items); i++) {
    spf_text text = spf_piece_text(spec, merges[i].piece);
    size_t middle = merges[i].left_size;
    if (list->needs_pairs) {
      spf_json_open_array(file, NULL, SPF_JSON_COMPACT);
      spf_json_put_text(file, NULL, spf_text_slice(text, 0, middle));
      spf_json_put_text(file, NULL, spf_text_slice(text, middle, text.size));
      spf_json_close(file);
    } else {
      char spaced[SPF_MAX_PIECE_SIZE + 1];
      memcpy(spaced, text.data, middle);
      spaced[middle] = ' ';
      memcpy(spaced + middle + 1, text.data + middle, text.size - middle);
      spf_json_put_text(file, NULL, (spf_text){spaced, text.size + 1});
    }
  }
  spf_json_close(file);
}
