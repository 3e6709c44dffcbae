#include "spec/ranking.h"

/* NULL unless `joined` is a piece that merging may make. */
static uint32_t *priority_slot(const spf_ranking *self, spf_text joined, size_t left_size) {
  int32_t number = spf_find_piece(self->spec, joined);
  if (number < 0 || spf_piece_at(self->spec, number)->type != SPFAST_TOKEN_NORMAL) return NULL;
  return &self->priorities[spf_piece_at(self->spec, number)->offset + left_size];
}

void spf_ranking_enter(const spf_ranking *self, spf_text joined, size_t left_size, uint32_t priority) {
  uint32_t *slot = priority_slot(self, joined, left_size);
  if (slot && *slot == SPF_UNLISTED) *slot = priority;
}

/* Of symbols `left` and `left + 1`, where symbol i starts at starts[i]. */
static uint32_t priority_at(const spf_ranking *self, spf_text text, const uint16_t *starts, size_t left) {
  spf_text joined = spf_text_slice(text, starts[left], starts[left + 2]);
  const uint32_t *slot = priority_slot(self, joined, (size_t)(starts[left + 1] - starts[left]));
  return slot ? *slot : SPF_UNLISTED;
}

/* Merges the text until two symbols are left, and gives the size of the first; 0 if it never comes to that.
 */
static size_t last_left_size(const spf_ranking *self, spf_text text) {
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
    if (priorities[best] == SPF_UNLISTED) return 0;
    count--;
    for (size_t i = best + 1; i <= count; i++) starts[i] = starts[i + 1];
    if (count == 2) break;
    for (size_t i = best + 1; i + 1 < count; i++) priorities[i] = priorities[i + 1];
    if (best > 0) priorities[best - 1] = priority_at(self, text, starts, best - 1);
    if (best + 1 < count) priorities[best] = priority_at(self, text, starts, best);
  }
  return count == 2 ? starts[1] : 0;
}

bool spf_find_last_pair(const spf_ranking *self, int32_t piece, uint32_t *priority) {
  size_t left_size = last_left_size(self, spf_piece_text(self->spec, piece));
  *priority =
      left_size ? self->priorities[spf_piece_at(self->spec, piece)->offset + left_size] : SPF_UNLISTED;
  return left_size > 0;
}

static spfast_status check_work(const spf_spec *spec, size_t merge_count, spfast_error *error) {
  if (merge_count > SPF_MAX_MERGES)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "%zu merges are over the limit of %zu", merge_count,
                    SPF_MAX_MERGES);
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

spfast_status spf_ranking_init(spf_ranking *self, const spf_spec *spec, size_t merge_count, spf_arena *arena,
                               spfast_error *error) {
  SPF_TRY(check_work(spec, merge_count, error));
  *self = (spf_ranking){spec, spf_arena_allocate(arena, spec->piece_text.size, sizeof *self->priorities)};
  return self->priorities ? SPFAST_OK : spf_out_of_memory(error);
}
