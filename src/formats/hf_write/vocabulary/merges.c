/* The merges of a BPE model: every way to split a piece into two pieces, best score first. */
#include <stdlib.h>

#include "formats/hf_write/vocabulary/simulate.h"
#include "formats/json/tree.h"
#include "formats/json/writer.h"

enum { TIE_BUDGET = 30000000 };

typedef struct scored {
  float score;
  int32_t piece;
} scored;

typedef struct merge_list {
  spf_writer *writer;
  spf_buffer tied; /* spf_cleft: the merges of the current score */
  bool has_pairs;  /* ["a", "b"] rather than "a b" */
  bool has_tie_warning;
  size_t tie_budget;
  spf_text unreachable; /* a piece that SentencePiece builds from a character that is no piece */
  spf_digest digest;
} merge_list;

static int best_first(const void *first, const void *second) {
  const scored *a = first, *b = second;
  return a->score != b->score ? (a->score < b->score) - (a->score > b->score) : a->piece - b->piece;
}

static int in_tied_order(const void *a, const void *b) {
  return spf_compare_tied(*(const spf_cleft *)a, *(const spf_cleft *)b);
}

typedef enum half_kind { NO_SYMBOL, BARE_CHARACTER, PIECE } half_kind;

static half_kind kind_of(const spf_writer *self, spf_text half) {
  int type = spf_found_type(self, half);
  if (type == SPFAST_TOKEN_NORMAL) return PIECE;
  return type == 0 && half.size == spf_utf8_size(half.data[0]) ? BARE_CHARACTER : NO_SYMBOL;
}

/* In the order of spf_compare_tied. */
static void add_clefts(merge_list *list, int32_t piece) {
  spf_text text = spf_piece_text(list->writer->spec, piece);
  for (size_t at = text.size - 1; at > 0; at--) {
    if (spf_utf8_is_trail(text.data[at])) continue;
    half_kind left = kind_of(list->writer, spf_text_slice(text, 0, at));
    half_kind right =
        left == NO_SYMBOL ? NO_SYMBOL : kind_of(list->writer, spf_text_slice(text, at, text.size));
    if (left == PIECE && right == PIECE) {
      spf_cleft merge = spf_cleft_of(piece, text, at);
      spf_buffer_append(&list->tied, &merge, sizeof merge);
    } else if (right != NO_SYMBOL && !list->unreachable.size) {
      list->unreachable = text;
    }
  }
}

static void write_merge(merge_list *list, spf_cleft merge) {
  spf_writer *self = list->writer;
  spf_text text = spf_piece_text(self->spec, merge.piece);
  spf_text left = spf_text_slice(text, 0, merge.left_size),
           right = spf_text_slice(text, merge.left_size, text.size);
  list->digest = spf_digest_merge(list->digest, left, right);
  spf_put(self, list->has_pairs ? "\n[" : "\n");
  spf_json_append_string(self->out, left);
  if (list->has_pairs) spf_put(self, ",");
  size_t seam = self->out->size;
  if (!list->has_pairs && !self->out->failed) self->out->size = --seam;
  spf_json_append_string(self->out, right);
  /* One space takes the place of the two quotes in the middle. */
  if (!list->has_pairs && !self->out->failed) self->out->data[seam] = ' ';
  spf_put(self, list->has_pairs ? "]," : ",");
}

static bool any_half_repeats(const spf_spec *spec, const spf_cleft *merges, size_t count) {
  enum { MOST_COMPARED = 32 };
  if (count > MOST_COMPARED) return true;
  for (size_t later = 1; later < count; later++)
    for (size_t earlier = 0; earlier < later; earlier++) {
      spf_text text = spf_piece_text(spec, merges[later].piece);
      if (text.size - merges[later].left_size == merges[earlier].left_size &&
          spf_text_ends_with(text, spf_text_slice(text, 0, merges[earlier].left_size)))
        return true;
    }
  return false;
}

static void write_one_score(merge_list *list, const scored *pieces, size_t piece_count) {
  spf_writer *self = list->writer;
  list->tied.size = 0;
  for (size_t i = 0; i < piece_count; i++) add_clefts(list, pieces[i].piece);
  spf_cleft *merges = SPF_ITEMS(spf_cleft, list->tied);
  size_t count = SPF_ITEM_COUNT(spf_cleft, list->tied);
  if (piece_count > 1 && count > 1) qsort(merges, count, sizeof *merges, in_tied_order);
  for (size_t i = 0; i < count; i++) write_merge(list, merges[i]);
  if (!list->has_tie_warning && count > 1 && (piece_count > 1 || any_half_repeats(self->spec, merges, count)))
    list->has_tie_warning = spf_warn_of_ties(self, merges, count, &list->tie_budget);
}

/* SentencePiece merges into an unused piece, which keeps its parts from other merges, and splits it later. */
static void warn_of_unused_pieces(merge_list *list) {
  const spf_spec *spec = list->writer->spec;
  list->tied.size = 0;
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
    if (spf_piece_at(spec, piece)->type != SPFAST_TOKEN_UNUSED) continue;
    add_clefts(list, piece);
    if (list->tied.size == 0) continue;
    spf_messages_add(
        list->writer->warnings,
        "SentencePiece merges through unused pieces such as %s, which a tokenizer.json cannot do",
        spf_quote(spf_piece_text(spec, piece)).text);
    return;
  }
}

static size_t list_pieces(merge_list *list, scored *pieces) {
  const spf_writer *self = list->writer;
  size_t count = 0;
  bool is_sorted = true;
  for (int32_t piece = 0; piece < spf_piece_count(self->spec); piece++) {
    spf_text text = spf_piece_text(self->spec, piece);
    if (self->piece_types[piece] != SPFAST_TOKEN_NORMAL || text.size == spf_utf8_size(text.data[0])) continue;
    /* `tokenizers` skips a merge that starts as the header of merges.txt does. */
    if (memchr(text.data, ' ', text.size) || spf_text_starts_with(text, SPF_LITERAL("#version")))
      list->has_pairs = true;
    pieces[count] = (scored){spf_piece_at(self->spec, piece)->score, piece};
    if (count > 0 && pieces[count].score > pieces[count - 1].score) is_sorted = false;
    count++;
  }
  if (!is_sorted) qsort(pieces, count, sizeof *pieces, best_first);
  return count;
}

spf_digest spf_write_merges(spf_writer *self) {
  merge_list list = {self, spf_writer_buffer(self), .tie_budget = TIE_BUDGET};
  scored *pieces = spf_writer_allocate(self, (size_t)spf_piece_count(self->spec), sizeof *pieces);
  size_t count = pieces ? list_pieces(&list, pieces) : 0;
  for (size_t begin = 0, end = 0; begin < count && !self->out->failed; begin = end) {
    while (end < count && pieces[end].score == pieces[begin].score) end++;
    write_one_score(&list, pieces + begin, end - begin);
  }
  warn_of_unused_pieces(&list); /* which may find an unreachable piece too */
  if (list.unreachable.size)
    spf_warn(self, "a tokenizer.json cannot merge a character that is not itself a piece", list.unreachable);
  spf_writer_release(self, &list.tied);
  return list.digest;
}
