#include "formats/hf_write/vocabulary/ties.h"

#include <stdlib.h>

typedef struct tie_search {
  const spf_file_vocab *vocab;
  size_t budget;     /* the work left, which bounds the time on any model */
  bool has_conflict; /* two pieces compete for a symbol, and the file prefers the right one */
  char input[SPF_MAX_PIECE_SIZE];
  size_t input_size;     /* 0 until an input is found */
  spf_digest tried[256]; /* of recent inputs, since many pairs of merges lead to the same one */
} tie_search;

static bool is_searching(const tie_search *search) {
  return search->input_size == 0 && search->budget > 0;
}

static bool differs(tie_search *search, spf_text text) {
  spf_digest digest = spf_digest_text(text);
  spf_digest *tried = &search->tried[digest % SPF_COUNT(search->tried)];
  if (*tried == digest) return false;
  *tried = digest;
  spf_symbols leftmost, ranked;
  search->budget -= spf_min(search->budget, text.size + text.size * text.size / 16);
  spf_simulate_merges(search->vocab, text, false, &leftmost);
  spf_simulate_merges(search->vocab, text, true, &ranked);
  return leftmost.count != ranked.count ||
         memcmp(leftmost.ends, ranked.ends, ranked.count * sizeof *ranked.ends) != 0;
}

static bool survives_trimming(const spf_spec *spec, spf_text text) {
  if (!spec->normalizer.remove_extra_whitespace) return true;
  for (size_t at = 0; at < text.size; at++)
    if (text.data[at] == ' ' && (at == 0 || text.data[at - 1] == ' ')) return false;
  return !spf_text_ends_with(text, spf_text_of(spf_space_of(spec)));
}

/* Tries `start` and `rest` together as a user would type them, that is, after the dummy prefix. */
static void try_input(tie_search *search, spf_text start, spf_text rest) {
  const spf_spec *spec = search->vocab->spec;
  spf_text prefix = spf_text_of(search->vocab->writer->prefixing == SPF_NO_PREFIX ? "" : spf_space_of(spec));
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
typedef struct ranked_merge {
  spf_text left, right, whole;
  size_t rank;
} ranked_merge;

static int by_left_half(const void *first, const void *second) {
  const ranked_merge *a = first, *b = second;
  int order = spf_text_compare(a->left, b->left);
  return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

static size_t first_with_left_half(const ranked_merge *sorted, size_t count, spf_text half) {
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
static void try_overlaps(tie_search *search, const ranked_merge *sorted, size_t count) {
  for (const ranked_merge *a = sorted; a < sorted + count && is_searching(search); a++)
    for (const ranked_merge *b = sorted + first_with_left_half(sorted, count, a->right);
         b < sorted + count && b->rank < a->rank && spf_text_equal(b->left, a->right) && is_searching(search);
         b++) {
      if (a->whole.data != b->whole.data &&
          !(spf_repeats_one_character(a->whole) && spf_repeats_one_character(b->whole)))
        search->has_conflict = true;
      try_input(search, a->whole, b->right);
    }
}

/* Tries two tied pieces side by side: merging one first may let a better merge take from the other. */
static void try_neighbours(tie_search *search, const spf_piece_merge *merges, size_t count) {
  enum { MOST_PIECES = 24 };
  spf_text pieces[MOST_PIECES];
  size_t piece_count = 0;
  for (size_t i = 0; i < count && piece_count < MOST_PIECES; i++) {
    spf_text text = spf_piece_text(search->vocab->spec, merges[i].piece);
    size_t seen = 0;
    while (seen < piece_count && pieces[seen].data != text.data) seen++;
    if (seen == piece_count) pieces[piece_count++] = text;
  }
  for (size_t i = 0; piece_count > 1 && i < piece_count * piece_count && is_searching(search); i++)
    try_input(search, pieces[i / piece_count], pieces[i % piece_count]);
}

static bool any_half_repeats(const spf_spec *spec, const spf_piece_merge *merges, size_t count) {
  enum { MOST_COMPARED = 32 };
  if (count > MOST_COMPARED) return true;
  spf_text text = spf_piece_text(spec, merges[0].piece);
  for (size_t later = 1; later < count; later++)
    for (size_t earlier = 0; earlier < later; earlier++)
      if (text.size - merges[later].left_size == merges[earlier].left_size &&
          spf_text_ends_with(text, spf_text_slice(text, 0, merges[earlier].left_size)))
        return true;
  return false;
}

bool spf_warn_of_ties(const spf_file_vocab *vocab, const spf_piece_merge *merges, size_t count,
                      bool is_one_piece, size_t *budget) {
  /* The merges of one piece compete only if the right half of one is the left half of another. */
  if (is_one_piece && !any_half_repeats(vocab->spec, merges, count)) return false;
  spf_buffer list = spf_writer_buffer(vocab->writer);
  ranked_merge *sorted = spf_buffer_reserve(&list, count * sizeof *sorted);
  tie_search search = {.vocab = vocab, .budget = *budget};
  for (size_t i = 0; sorted && i < count; i++) {
    spf_text text = spf_piece_text(vocab->spec, merges[i].piece);
    size_t middle = merges[i].left_size;
    sorted[i] =
        (ranked_merge){spf_text_slice(text, 0, middle), spf_text_slice(text, middle, text.size), text, i};
  }
  if (sorted) {
    qsort(sorted, count, sizeof *sorted, by_left_half);
    try_overlaps(&search, sorted, count);
    try_neighbours(&search, merges, count);
  }
  spf_writer_release(vocab->writer, &list);
  *budget = search.budget;
  if (!search.input_size && !search.has_conflict && search.budget > 0) return false;
  spf_warn(vocab->writer,
           "SentencePiece merges pieces of equal score from the left, but a tokenizer.json fixes their order",
           (spf_text){search.input, search.input_size});
  return true;
}
