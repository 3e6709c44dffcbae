#include "formats/gguf/merges.h"

#include "spec/ranking.h"

static spfast_status enter_merge(const spf_ranking *self, spf_text merge, uint32_t priority,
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
  spf_ranking_enter(self, (spf_text){joined, size}, left_size, priority);
  return SPFAST_OK;
}

static spfast_status score_piece(spf_spec *spec, const spf_ranking *self, int32_t number, size_t merge_count,
                                 spfast_error *error) {
  spf_piece *piece = SPF_ITEMS(spf_piece, spec->pieces) + number;
  spf_text text = spf_piece_text(spec, number);
  uint32_t priority;
  bool has_pair = spf_find_last_pair(self, number, &priority);
  /* The pieces that no merge makes come last. All scores differ, so that a conversion has no ties to break.
   */
  size_t rank = priority != SPF_UNLISTED ? merge_count - priority : merge_count + (size_t)number;
  piece->score = -(float)(rank + 1);
  if (priority != SPF_UNLISTED || !has_pair) return SPFAST_OK;
  piece->type = SPFAST_TOKEN_CONTROL;
  return spf_spec_add_token(spec, (spf_token){text, spf_piece_id(spec, number), SPF_MATCH_NEVER}, error);
}

spfast_status spf_score_by_merges(spf_spec *spec, const spf_text *merges, size_t count, spfast_error *error) {
  spf_ranking self;
  SPF_TRY(spf_ranking_init(&self, spec, count, &spec->scratch, error));
  for (size_t i = 0; i < count; i++) SPF_TRY(enter_merge(&self, merges[i], (uint32_t)(count - i), error));
  for (int32_t number = 0; number < spf_piece_count(spec); number++)
    if (spf_piece_at(spec, number)->type == SPFAST_TOKEN_NORMAL)
      SPF_TRY(score_piece(spec, &self, number, count, error));
  return SPFAST_OK;
}
