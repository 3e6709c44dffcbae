/* The n best paths through Unigram's lattice, exactly.
 *
 * Going back from the end, a path follows each place's best edge except for a few *detours*. So a path is an
 * earlier one plus one more detour, nearer the start, and each path found costs one walk along the text.
 * Where paths are so nearly equal that rounding decides between them, agenda.h orders them. */
#ifndef SPF_ENGINE_MODEL_NBEST_H
#define SPF_ENGINE_MODEL_NBEST_H

#include "engine/model/agenda.h"

typedef struct spf_nbest {
  spf_buffer places, edges; /* of all the text that was added */
  spf_buffer paths;         /* best first */
  spf_buffer pieces;        /* of the last path that was traced */
  spf_agenda agenda;
  bool follows_agenda; /* so the pieces of each rank are the agenda's, and `paths` give only its score */
} spf_nbest;

spf_nbest spf_nbest_empty(const spfast_allocator *allocator);
void spf_nbest_shrink(spf_nbest *nbest, size_t kept);

spfast_status spf_nbest_start(spf_nbest *nbest);
/* Adds normalized text after a cut. Fails with SPFAST_ERROR_LIMIT past either SPF_MAX_NBEST limit. */
spfast_status spf_nbest_add(spf_nbest *nbest, const spf_model *model, spf_text text);
/* Finds `*count` paths: `most`, which is 1 to SPFAST_MAX_NBEST, unless there are fewer. They are those that
 * SentencePiece finds, and with `needs_order` in its order. */
spfast_status spf_nbest_find(spf_nbest *nbest, size_t most, bool needs_order, size_t *count);

double spf_nbest_score(const spf_nbest *nbest, size_t rank);
/* The rank of a path, drawn with the weights of spf_lattice. */
size_t spf_nbest_draw(const spf_nbest *nbest, double sharpness, spf_random *random);
/* The pieces of a path, which cover all the text. NULL if memory ran out. */
const spf_sized_piece *spf_nbest_trace(spf_nbest *nbest, size_t rank);

#endif
