/* Turns ranked pairs into scores, as spec/ranking.h explains. A model merges any two neighbours whose joined
 * text is a piece, so a piece whose pair is not listed becomes unused. */
#include "formats/hf_write/steps/texts.h"
#include "formats/model_write/plan.h"
#include "spec/ranking.h"

static bool is_never_made(const spf_planned_piece *piece, float lowest_score) {
  return piece->type == SPFAST_TOKEN_NORMAL && piece->score == lowest_score &&
         !spf_is_one_character(piece->text);
}

spfast_status spf_plan_scores(spf_model_plan *plan) {
  const spf_spec *spec = plan->spec;
  spf_ranking ranking;
  SPF_TRY(spf_ranking_init(&ranking, spec, spec->merge_count, &plan->arena, plan->error));
  for (size_t rank = 0; rank < spec->merge_count; rank++) {
    spf_merge merge = spec->merges[rank];
    spf_ranking_enter(&ranking, spf_piece_text(spec, merge.joined), spf_piece_at(spec, merge.left)->size,
                      (uint32_t)(spec->merge_count - rank));
  }
  float lowest_score = -(float)spec->merge_count - 1;
  bool has_unlisted_pair = false;
  spf_planned_piece *end = plan->pieces + spec->id_count;
  for (spf_planned_piece *piece = plan->pieces; piece < end; piece++) {
    if (piece->type != SPFAST_TOKEN_NORMAL) continue;
    uint32_t priority;
    has_unlisted_pair |= spf_find_last_pair(&ranking, piece->source, &priority) && priority == SPF_UNLISTED;
    piece->score = lowest_score + (float)priority;
  }
  /* The model may merge on from an unused piece, so one unlisted pair takes all that are never made with it.
   */
  spf_text example = {0};
  for (spf_planned_piece *piece = plan->pieces; piece < end; piece++) {
    if (!is_never_made(piece, lowest_score)) continue;
    if (has_unlisted_pair) spf_plan_as_unused(plan, piece);
    if (!example.size) example = piece->text;
  }
  if (spec->hf.ignores_merges && example.size)
    spf_warn_with_example(
        plan, "a model cannot hold ignore_merges, which gives a whole word that no merges make", example);
  return SPFAST_OK;
}
