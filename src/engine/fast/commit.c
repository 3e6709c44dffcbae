/* The last step of chunk.h. */
#include "engine/fast/chunk.h"

#include <math.h>

enum { PAST_ANY_LIMIT = 1000000 };

static float add_scores(const spf_unigram *unigram, float score, const int32_t *pieces, size_t count) {
  for (size_t i = 0; i < count; i++) score += unigram->scores[pieces[i]];
  return score;
}

/* The first word from `index` on that may be in doubt, by an upper bound on the running score alone. */
static size_t skip_certain_words(const spf_chunk *chunk, size_t index, float score) {
  const spf_word_note *notes = chunk->found.notes;
  uint32_t bound = fabsf(score) < PAST_ANY_LIMIT ? (uint32_t)fabsf(score) + 1 : PAST_ANY_LIMIT;
  for (; index < chunk->words.count && bound < spf_tolerance_limit(notes[index].state); index++)
    bound += spf_tolerance_drift(notes[index].state);
  return index;
}

/* Where a word's pieces start; for the word after the last, their count. */
static size_t first_piece(const spf_chunk *chunk, size_t index) {
  return index ? chunk->found.notes[index - 1].pieces_end : 0;
}

/* The bound clears nearly every word. The score itself, a slow chain of additions, is brought up to date only
 * when the bound does not, or more of the stretch follows. */
static spfast_status commit_unigram(const spf_chunk *chunk, spf_scratch *scratch, spf_emitter *emitter) {
  float *score = &emitter->state->score;
  bool has_more = chunk->rest.size > 0 || (chunk->flags & SPF_UNFINISHED);
  for (size_t index = 0; index < chunk->words.count;) {
    size_t doubtful = skip_certain_words(chunk, index, *score);
    if (doubtful == index) {
      SPF_TRY(spf_emit_segmented(emitter, spf_word_at(&chunk->words, index), scratch));
      index++;
      continue;
    }
    const int32_t *pieces = chunk->found.pieces + first_piece(chunk, index);
    size_t count = first_piece(chunk, doubtful) - first_piece(chunk, index);
    if (doubtful < chunk->words.count || has_more)
      *score = add_scores(&emitter->model->unigram, *score, pieces, count);
    SPF_TRY(spf_emit_pieces(emitter, pieces, count));
    index = doubtful;
  }
  return SPFAST_OK;
}

spfast_status spf_chunk_commit(const spf_chunk *chunk, spf_scratch *scratch, spf_emitter *emitter) {
  if (chunk->found.notes) return commit_unigram(chunk, scratch, emitter);
  return spf_emit_pieces(emitter, chunk->found.pieces, chunk->found.count);
}
