/* A list ranks pairs, while SentencePiece ranks the joined pieces. The first can be said as the second:
 *
 * When two symbols stand side by side, no merge has yet crossed their outer ends, so they are what merging
 * makes of their joined text alone. Of all the pairs that spell a piece, only one can therefore ever meet:
 * the last two symbols when the piece's own text is merged. That pair's rank is the piece's score. */
#include "formats/gguf/merges.h"

enum { UNLISTED = 0 };

typedef struct ranking {
  spf_spec *spec;
  /* At a piece's offset plus the size of a left half: the priority of that merge, which is highest for the
   * first in the list. */
  uint32_t *priorities;
} ranking;

/* NULL unless `joined` is a piece that merging may make. */
static uint32_t *priority_slot(const ranking *self, spf_text joined, size_t left_size) {
  int32_t number = spf_find_piece(self->spec, joined);
  if (number < 0 || spf_piece_at(self->spec, number)->type != SPFAST_TOKEN_NORMAL) return NULL;
  return &self->priorities[spf_piece_at(self->spec, number)->offset + left_size];
}

static spfast_status enter_merge(const ranking *self, spf_text merge, uint32_t priority,
                                 spfast_error *error) {
  const char *space = merge.data && merge.size > 2 ? memchr(merge.data + 1, ' ', merge.size - 2) : NULL;
  if (!space)
    return spf_fail(error, SPFAST_ERROR_INVALID, "the merge %s is not two pieces with a space between them",
                    spf_quote(merge.data ? merge : SPF_LITERAL("")).text);
  char joined[SPF_MAX_PIECE_SIZE];
  size_t left_size = (size_t)(space - merge.data), size = merge.size - 1;
  if (size > sizeof joined) return SPFAST_OK;
  memcpy(joined, merge.data, left_size);
  memcpy(joined + left_size, space + 1, size - left_size);
  uint32_t *slot = priority_slot(self, (spf_text){joined, size}, left_size);
  if (slot && *slot == UNLISTED) *slot = priority;
  return SPFAST_OK;
}

/* Of symbols `left` and `left + 1`, where symbol i starts at starts[i]. */
static uint32_t priority_at(const ranking *self, spf_text text, const uint16_t *starts, size_t left) {
  spf_text joined = spf_text_slice(text, starts[left], starts[left + 2]);
  const uint32_t *slot = priority_slot(self, joined, (size_t)(starts[left + 1] - starts[left]));
  return slot ? *slot : UNLISTED;
}

/* Merges the text until two symbols are left, and gives the size of the first; 0 if it never comes to that.
 */
static size_t last_left_size(const ranking *self, spf_text text) {
  uint16_t starts[SPF_MAX_PIECE_SIZE + 1];
  uint32_t priorities[SPF_MAX_PIECE_SIZE];
  size_t count = 0;
  for (size_t at = 0; at < text.size; at += spf_utf8_size(text.data[at])) starts[count++] = (uint16_t)at;
  starts[count] = (uint16_t)text.size;
  for (size_t i = 0; count > 2 && i + 1 < count; i++) priorities[i] = priority_at(self, text, starts, i);
  while (count > 2) {
    size_t best = 0;
    for (size_t i = 1; i + 1 < count; i++)
      if (priorities[i] > priorities[best]) best = i;
    if (priorities[best] == UNLISTED) return 0;
    count--;
    for (size_t i = best + 1; i <= count; i++) starts[i] = starts[i + 1];
    if (count == 2) break;
    for (size_t i = best + 1; i + 1 < count; i++) priorities[i] = priorities[i + 1];
    if (best > 0) priorities[best - 1] = priority_at(self, text, starts, best - 1);
    if (best + 1 < count) priorities[best] = priority_at(self, text, starts, best);
  }
  return count == 2 ? starts[1] : 0;
}

static spfast_status score_piece(const ranking *self, int32_t number, size_t merge_count,
                                 spfast_error *error) {
  spf_spec *spec = self->spec;
  spf_piece *piece = SPF_ITEMS(spf_piece, spec->pieces) + number;
  spf_text text = spf_piece_text(spec, number);
  size_t left_size = last_left_size(self, text);
  uint32_t priority = left_size ? self->priorities[piece->offset + left_size] : UNLISTED;
  /* The pieces that no merge makes come last. All scores differ, so that a conversion has no ties to break.
   */
  size_t rank = priority != UNLISTED ? merge_count - priority : merge_count + (size_t)number;
  piece->score = -(float)(rank + 1);
  if (priority != UNLISTED || left_size == 0) return SPFAST_OK;
  piece->type = SPFAST_TOKEN_CONTROL;
  return spf_spec_add_token(spec, (spf_token){text, spf_piece_id(spec, number), SPF_MATCH_NEVER}, error);
}

static spfast_status check_work(const spf_spec *spec, size_t merge_count, spfast_error *error) {
  if (merge_count > SPF_MAX_IDS)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "%zu merges are over the limit of %zu", merge_count,
                    SPF_MAX_IDS);
  uint64_t work = 0;
  for (int32_t number = 0; number < spf_piece_count(spec); number++) {
    uint64_t size = spf_piece_at(spec, number)->size;
    work += size * size;
  }
  if (work <= SPF_MAX_MERGE_WORK) return SPFAST_OK;
  return spf_fail(
      error, SPFAST_ERROR_LIMIT,
      "there are too many long pieces to rank their merges: their squared sizes add up to over the "
      "limit of 2^28");
}

spfast_status spf_score_by_merges(spf_spec *spec, const spf_text *merges, size_t count, spfast_error *error) {
  SPF_TRY(check_work(spec, count, error));
  ranking self = {spec, spf_arena_allocate(&spec->scratch, spec->piece_text.size, sizeof *self.priorities)};
  if (!self.priorities) return spf_out_of_memory(error);
  for (size_t i = 0; i < count; i++) SPF_TRY(enter_merge(&self, merges[i], (uint32_t)(count - i), error));
  for (int32_t number = 0; number < spf_piece_count(spec); number++)
    if (spf_piece_at(spec, number)->type == SPFAST_TOKEN_NORMAL)
      SPF_TRY(score_piece(&self, number, count, error));
  return SPFAST_OK;
}
