#include "formats/hf_write/vocabulary/simulate.h"

#include <stdlib.h>

static spf_text joined_text(spf_text text, const spf_segments *segments, size_t first, size_t last) {
  return spf_text_slice(text, first ? segments->ends[first - 1] : 0, segments->ends[last]);
}

/* The merge of segments `left` and `left + 1`; its piece is -1 if there is none. */
static spf_cleft merge_at(const spf_writer *self, spf_text text, const spf_segments *segments, size_t left) {
  spf_cleft none = {.piece = -1};
  if (left + 1 >= segments->count || self->spec->algorithm != SPFAST_BPE) return none;
  spf_text joined = joined_text(text, segments, left, left + 1);
  int32_t piece = spf_find_piece(self->spec, joined);
  if (piece < 0 || self->piece_types[piece] != SPFAST_TOKEN_NORMAL) return none;
  for (size_t i = left; i <= left + 1; i++) {
    spf_text half = joined_text(text, segments, i, i);
    if (half.size == spf_utf8_size(half.data[0]) && spf_found_type(self, half) != SPFAST_TOKEN_NORMAL)
      return none;
  }
  return spf_cleft_of(piece, joined, joined_text(text, segments, left, left).size);
}

static bool goes_first(const spf_spec *spec, spf_cleft right, spf_cleft left, bool is_ranked) {
  if (right.piece < 0 || left.piece < 0) return right.piece >= 0;
  float right_score = spf_piece_at(spec, right.piece)->score,
        left_score = spf_piece_at(spec, left.piece)->score;
  return right_score != left_score ? right_score > left_score
                                   : is_ranked && spf_compare_tied(right, left) < 0;
}

void spf_simulate_merges(const spf_writer *self, spf_text text, bool is_ranked, spf_segments *segments) {
  spf_cleft merges[SPF_MAX_PIECE_SIZE];
  segments->count = 0;
  for (size_t at = 0; at < text.size;) {
    at += spf_utf8_size(text.data[at]);
    segments->ends[segments->count++] = (uint16_t)at;
  }
  for (size_t i = 0; i < segments->count; i++) merges[i] = merge_at(self, text, segments, i);
  while (segments->count > 1) {
    size_t best = 0;
    for (size_t i = 1; i < segments->count; i++)
      if (goes_first(self->spec, merges[i], merges[best], is_ranked)) best = i;
    if (merges[best].piece < 0) return;
    size_t after = --segments->count - best;
    memmove(segments->ends + best, segments->ends + best + 1, after * sizeof *segments->ends);
    memmove(merges + best, merges + best + 1, after * sizeof *merges);
    merges[best] = merge_at(self, text, segments, best);
    if (best > 0) merges[best - 1] = merge_at(self, text, segments, best - 1);
  }
}

typedef struct tie_search {
  spf_writer *writer;
  size_t budget;
  bool has_conflict; /* two pieces compete for a symbol, and the file prefers the right one */
  char input[SPF_MAX_PIECE_SIZE];
  size_t input_size;     /* 0 until an input is found */
  spf_digest tried[256]; /* many pairs of merges lead to one text */
} tie_search;

static bool is_searching(const tie_search *search) {
  return search->input_size == 0 && search->budget > 0;
}

static bool differs(tie_search *search, spf_text text) {
  spf_digest digest = spf_digest_text(text), *tried = &search->tried[digest % SPF_COUNT(search->tried)];
  if (*tried == digest) return false;
  *tried = digest;
  spf_segments leftmost, ranked;
  search->budget -= spf_min(search->budget, text.size + text.size * text.size / 16);
  spf_simulate_merges(search->writer, text, false, &leftmost);
  spf_simulate_merges(search->writer, text, true, &ranked);
  return leftmost.count != ranked.count ||
         memcmp(leftmost.ends, ranked.ends, ranked.count * sizeof *ranked.ends) != 0;
}

static bool survives_trimming(const spf_spec *spec, spf_text text) {
  if (!spec->normalizer.remove_extra_whitespace) return true;
  for (size_t at = 0; at < text.size; at++)
    if (text.data[at] == ' ' && (at == 0 || text.data[at - 1] == ' ')) return false;
  return !spf_text_ends_with(text, spf_text_of(spf_space_of(spec)));
}

/* The two texts in a row count only if they differ as a user would type them, after the dummy prefix. */
static void try_input(tie_search *search, spf_text start, spf_text rest) {
  const spf_spec *spec = search->writer->spec;
  spf_text prefix = spf_text_of(search->writer->prefixing == SPF_NO_PREFIX ? "" : spf_space_of(spec));
  if (spf_text_starts_with(start, prefix)) start = spf_text_slice(start, prefix.size, start.size);
  size_t size = start.size + rest.size;
  search->budget--;
  if (prefix.size + size > sizeof search->input) return;
  memcpy(search->input, prefix.data, prefix.size);
  memcpy(search->input + prefix.size, start.data, start.size);
  memcpy(search->input + prefix.size + start.size, rest.data, rest.size);
  spf_text text = {search->input, prefix.size + size};
  if (!survives_trimming(spec, text) || !differs(search, text)) return;
  memmove(search->input, search->input + prefix.size, size);
  search->input_size = size;
}

/* A merge in the list of one score. */
typedef struct tied {
  spf_text left, right, whole;
  size_t rank;
} tied;

static int by_left_half(const void *first, const void *second) {
  const tied *a = first, *b = second;
  int order = spf_text_compare(a->left, b->left);
  return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

static size_t first_with_left_half(const tied *sorted, size_t count, spf_text half) {
  size_t low = 0;
  while (low < count) {
    size_t middle = (low + count) / 2;
    if (spf_text_compare(sorted[middle].left, half) < 0)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

/* Tries x y z wherever the merge of y and z outranks that of x and y. Runs of one character and the splits
 * of one piece tie in every real model, nearly always harmlessly, so they need an input as proof. */
static void try_overlaps(tie_search *search, const tied *sorted, size_t count) {
  for (const tied *a = sorted; a < sorted + count && is_searching(search); a++)
    for (const tied *b = sorted + first_with_left_half(sorted, count, a->right);
         b < sorted + count && b->rank < a->rank && spf_text_equal(b->left, a->right) && is_searching(search);
         b++) {
      if (a->whole.data != b->whole.data &&
          !(spf_repeats_one_character(a->whole) && spf_repeats_one_character(b->whole)))
        search->has_conflict = true;
      try_input(search, a->whole, b->right);
    }
}

/* The order of two merges side by side matters if the first enables a better one that takes from the other.
 */
static void try_neighbours(tie_search *search, const spf_cleft *merges, size_t count) {
  enum { MOST_PIECES = 24 };
  spf_text pieces[MOST_PIECES];
  size_t piece_count = 0;
  for (size_t i = 0; i < count && piece_count < MOST_PIECES; i++) {
    spf_text text = spf_piece_text(search->writer->spec, merges[i].piece);
    size_t seen = 0;
    while (seen < piece_count && pieces[seen].data != text.data) seen++;
    if (seen == piece_count) pieces[piece_count++] = text;
  }
  for (size_t i = 0; piece_count > 1 && i < piece_count * piece_count && is_searching(search); i++)
    try_input(search, pieces[i / piece_count], pieces[i % piece_count]);
}

bool spf_warn_of_ties(spf_writer *self, const spf_cleft *merges, size_t count, size_t *budget) {
  spf_buffer list = spf_writer_buffer(self);
  tied *sorted = spf_buffer_reserve(&list, count * sizeof *sorted);
  tie_search search = {.writer = self, .budget = *budget};
  for (size_t i = 0; sorted && i < count; i++) {
    spf_text text = spf_piece_text(self->spec, merges[i].piece);
    size_t middle = merges[i].left_size;
    sorted[i] = (tied){spf_text_slice(text, 0, middle), spf_text_slice(text, middle, text.size), text, i};
  }
  if (sorted) {
    qsort(sorted, count, sizeof *sorted, by_left_half);
    try_overlaps(&search, sorted, count);
    try_neighbours(&search, merges, count);
  }
  spf_writer_release(self, &list);
  *budget = search.budget;
  if (!search.input_size && !search.has_conflict && search.budget > 0) return false;
  spf_warn(self,
           "SentencePiece merges pieces of equal score from the left, but a tokenizer.json fixes their order",
           (spf_text){search.input, search.input_size});
  return true;
}
