/* The second step of chunk.h. */
#include <math.h>

#include "engine/fast/chunk.h"

/* Turns piece numbers into ids, a run of unknowns into one. `pieces` may be the room at the end of `ids`. */
static spfast_status append_ids(const spf_spec *spec, const int32_t *pieces, size_t count, spf_carry *carry,
                                spf_ids *ids) {
  spfast_id *out = spf_ids_reserve(ids, count);
  if (!out) return SPFAST_ERROR_MEMORY;
  if (count == 0) return SPFAST_OK;
  int32_t unknown = spec->unknown_piece, has_unknown = 0;
  for (size_t i = 0; !spec->byte_fallback && i < count; i++) has_unknown |= pieces[i] == unknown;
  if (has_unknown) {
    size_t kept = 0, after_unknown = carry->after_unknown;
    for (size_t i = 0; i < count; i++) {
      size_t is_unknown = (out[kept] = pieces[i]) == unknown;
      kept += 1 - (is_unknown & after_unknown);
      after_unknown = is_unknown;
    }
    carry->after_unknown = after_unknown;
    count = kept;
  } else {
    memmove(out, pieces, count * sizeof *out);
    carry->after_unknown = false;
  }
  for (size_t i = 0; spec->piece_ids && i < count; i++) out[i] = spec->piece_ids[out[i]];
  ids->count += count;
  return SPFAST_OK;
}

static spfast_status redo_word(const spf_model *model, spf_text word, spf_scratch *scratch, spf_carry *carry,
                               spf_ids *ids) {
  spf_path path = {.score = carry->score};
  size_t count = spf_segment_text(model, word, scratch, &path);
  int32_t *pieces = count ? spf_ids_reserve(ids, model->spec->byte_fallback ? count * 4 : count) : NULL;
  if (!pieces) return SPFAST_ERROR_MEMORY;
  carry->score = path.score;
  return append_ids(model->spec, pieces, spf_list_pieces(model, word, scratch, count, pieces), carry, ids);
}

static float add_scores(const spf_unigram *unigram, float score, const int32_t *pieces, size_t count) {
  for (size_t i = 0; i < count; i++) score += unigram->scores[pieces[i]];
  return score;
}

static uint32_t bound_of(float score) {
  return fabsf(score) < 1e6F ? (uint32_t)fabsf(score) + 1 : 1000000;
}

/* An upper bound on the running score clears nearly every word. The score itself, a slow chain of
 * additions, is brought up to date only when the bound does not. */
static spfast_status commit_unigram(const spf_chunk *chunk, const spf_model *model, spf_scratch *scratch,
                                    spf_carry *carry, spf_ids *ids) {
  const spf_word_note *notes = chunk->output.notes;
  const int32_t *pieces = chunk->output.pieces;
  size_t summed = 0, appended = 0, word_count = chunk->words.count;
  for (size_t i = 0;; i++) {
    size_t known = i;
    for (uint32_t bound = bound_of(carry->score); i < word_count && bound < spf_verdict_limit(notes[i].state);
         i++)
      bound += spf_verdict_weight(notes[i].state);
    size_t begin = i ? notes[i - 1].pieces_end : 0;
    if (i < word_count || chunk->rest.size > 0 || (chunk->flags & SPF_UNFINISHED))
      carry->score = add_scores(&model->unigram, carry->score, pieces + summed, begin - summed);
    summed = begin;
    if (i > known && i < word_count) {
      i--; /* look at that word again, with the true score */
      continue;
    }
    SPF_TRY(append_ids(model->spec, pieces + appended, begin - appended, carry, ids));
    if (i == word_count) return SPFAST_OK;
    SPF_TRY(redo_word(model, spf_word_at(&chunk->words, i), scratch, carry, ids));
    summed = appended = notes[i].pieces_end;
  }
}

spfast_status spf_chunk_commit(const spf_chunk *chunk, const spf_model *model, spf_scratch *scratch,
                               spf_carry *carry, spf_ids *ids) {
  if (chunk->output.notes) return commit_unigram(chunk, model, scratch, carry, ids);
  return append_ids(model->spec, chunk->output.pieces, chunk->output.count, carry, ids);
}
