/* SentencePiece's search for the n best: A* from the end of the text, with sums in float32.
 *
 * Between nearly equal paths its rounding decides, and then the shape of its heap, so only the same search
 * gives the same list. It is slower than that of nbest.h, and gets lost among the ties of a long text. */
#ifndef SPF_ENGINE_MODEL_AGENDA_H
#define SPF_ENGINE_MODEL_AGENDA_H

#include "engine/model/lattice.h"

/* A position in the text. */
typedef struct spf_place {
  double best, second; /* of the paths that end here in different edges; doubles keep a long text's order */
  float rounded;       /* the best as SentencePiece sums it */
  spf_sized_piece last;
  uint32_t first_edge; /* of those that end here, the shortest; 0 ends the list */
} spf_place;

typedef struct spf_listed_edge {
  spf_edge edge;
  uint32_t next;
} spf_listed_edge;

typedef struct spf_listed_lattice {
  const spf_place *places; /* one for each byte, and the end */
  const spf_listed_edge *edges;
  size_t text_size;
} spf_listed_lattice;

typedef struct spf_agenda {
  spf_buffer hypotheses, heap, results;
} spf_agenda;

/* Seeks `count` paths, which the lattice must have. Gives up about where SentencePiece does. */
spfast_status spf_agenda_search(spf_agenda *agenda, const spf_listed_lattice *lattice, size_t count,
                                bool *has_found);
/* Fills `pieces` with those of a path that was found, and returns it. */
const spf_sized_piece *spf_agenda_trace(const spf_agenda *agenda, size_t rank, spf_sized_piece *pieces);

#endif
