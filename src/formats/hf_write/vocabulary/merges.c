#include "formats/hf_write/vocabulary/merges.h"

#include <stdlib.h>

#include "base/sort.h"
#include "formats/hf_write/vocabulary/ties.h"

enum { TIE_BUDGET = 30000000 };

/* The longest other normal pieces that start and end a piece, or -1. Theirs are the next longest, and so on.
 */
typedef struct affixes {
  int32_t prefix, suffix;
} affixes;

typedef struct merge_finder {
  const spf_file_vocab *vocab;
  affixes *affixes; /* by piece */
  spf_merge_list list;
  bool has_tie_warning;
  size_t tie_budget;
  spf_text unreachable; /* a piece that SentencePiece builds from a character that is no piece */
} merge_finder;

static int in_tied_order(const void *a, const void *b) {
  return spf_compare_tied(*(const spf_piece_merge *)a, *(const spf_piece_merge *)b);
}

/* ---- The ways to split one piece ---- */

/* -1 unless it is a normal piece. */
static int32_t find_half(const spf_file_vocab *vocab, spf_text half) {
  int32_t piece = spf_find_piece(vocab->spec, half);
  return piece >= 0 && vocab->piece_types[piece] == SPFAST_TOKEN_NORMAL ? piece : -1;
}

static affixes find_affixes(const spf_file_vocab *vocab, spf_text text) {
  affixes found = {-1, -1};
  for (size_t at = text.size - 1; at > 0 && found.prefix < 0; at--)
    if (!spf_utf8_is_trail(text.data[at])) found.prefix = find_half(vocab, spf_text_slice(text, 0, at));
  for (size_t at = 1; at < text.size && found.suffix < 0; at++)
    if (!spf_utf8_is_trail(text.data[at]))
      found.suffix = find_half(vocab, spf_text_slice(text, at, text.size));
  return found;
}

/* SentencePiece can merge a character that is no piece, but a tokenizer.json cannot. */
static bool is_bare_character(const spf_file_vocab *vocab, spf_text half) {
  return spf_is_one_character(half) && spf_found_type(vocab, half) == 0;
}

static bool merges_bare_character(const spf_file_vocab *vocab, spf_text character, spf_text rest) {
  return rest.size > 0 && is_bare_character(vocab, character) &&
         (find_half(vocab, rest) >= 0 || is_bare_character(vocab, rest));
}

static bool is_unreachable(const spf_file_vocab *vocab, spf_text text) {
  size_t second = spf_utf8_size(text.data[0]);
  size_t last = text.size - 1;
  while (spf_utf8_is_trail(text.data[last])) last--;
  return merges_bare_character(vocab, spf_text_slice(text, 0, second),
                               spf_text_slice(text, second, text.size)) ||
         merges_bare_character(vocab, spf_text_slice(text, last, text.size), spf_text_slice(text, 0, last));
}

/* In the order of spf_compare_tied. */
static void add_merges_of(merge_finder *self, int32_t piece) {
  const spf_spec *spec = self->vocab->spec;
  spf_text text = spf_piece_text(spec, piece);
  bool starts_suffix[SPF_MAX_PIECE_SIZE];
  memset(starts_suffix, false, text.size);
  spf_text shortest_suffix = text;
  for (int32_t right = self->affixes[piece].suffix; right >= 0; right = self->affixes[right].suffix) {
    shortest_suffix = spf_text_slice(text, text.size - spf_piece_at(spec, right)->size, text.size);
    starts_suffix[text.size - shortest_suffix.size] = true;
  }
  size_t middle = text.size;
  for (int32_t left = self->affixes[piece].prefix; left >= 0; left = self->affixes[left].prefix) {
    middle = spf_piece_at(spec, left)->size;
    if (!starts_suffix[middle]) continue;
    spf_piece_merge merge = spf_piece_merge_of(piece, text, middle);
    spf_buffer_append(&self->list.items, &merge, sizeof merge);
  }
  bool ends_are_pieces =
      spf_is_one_character(spf_text_slice(text, 0, middle)) && spf_is_one_character(shortest_suffix);
  if (!ends_are_pieces && !self->unreachable.size && is_unreachable(self->vocab, text))
    self->unreachable = text;
}

/* ---- All pieces ---- */

static void add_one_score(merge_finder *self, const spf_keyed *pieces, size_t piece_count) {
  size_t before = SPF_ITEM_COUNT(spf_piece_merge, self->list.items);
  for (size_t i = 0; i < piece_count; i++) add_merges_of(self, (int32_t)spf_number_in(pieces[i]));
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

/* Those that merging can make, best first. Returns their number. `pieces` has room for twice all. */
static size_t list_pieces(merge_finder *self, spf_keyed *pieces) {
  const spf_spec *spec = self->vocab->spec;
  size_t count = 0;
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
    spf_text text = spf_piece_text(spec, piece);
    if (self->vocab->piece_types[piece] != SPFAST_TOKEN_NORMAL || spf_is_one_character(text)) continue;
    /* `tokenizers` skips a merge that starts as the header of merges.txt does. */
    if (memchr(text.data, ' ', text.size) || spf_text_starts_with(text, SPF_LITERAL("#version")))
      self->list.needs_pairs = true;
    pieces[count++] = spf_keyed_of(spf_merge_order(spec, piece), (uint32_t)piece);
  }
  spf_sort_by_key(pieces, pieces + count, count);
  return count;
}

spf_merge_list spf_list_merges(const spf_file_vocab *vocab) {
  spf_writer *writer = vocab->writer;
  merge_finder self = {vocab, .list.items = spf_writer_buffer(writer), .tie_budget = TIE_BUDGET};
  if (vocab->spec->algorithm != SPFAST_BPE) return self.list;
  int32_t piece_count = spf_piece_count(vocab->spec);
  self.affixes = spf_writer_allocate(writer, (size_t)piece_count, sizeof *self.affixes);
  spf_keyed *pieces = spf_writer_allocate(writer, 2 * (size_t)piece_count, sizeof *pieces);
  if (!self.affixes || !pieces) return self.list;
  for (int32_t piece = 0; piece < piece_count; piece++)
    self.affixes[piece] = find_affixes(vocab, spf_piece_text(vocab->spec, piece));
  size_t count = list_pieces(&self, pieces);
  spf_buffer_reserve(&self.list.items, count * 3 * sizeof(spf_piece_merge)); /* enough for real models */
  for (size_t begin = 0, end = 0; begin < count && !self.list.items.failed; begin = end) {
    while (end < count && spf_key_in(pieces[end]) == spf_key_in(pieces[begin])) end++;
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
