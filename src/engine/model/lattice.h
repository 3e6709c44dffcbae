/* Unigram's lattice, which holds every way to divide a text into pieces, and drawing a path through it. */
#ifndef SPF_ENGINE_MODEL_LATTICE_H
#define SPF_ENGINE_MODEL_LATTICE_H

#include "engine/model/chance.h"
#include "engine/model/model.h"

typedef struct spf_edge {
  spf_sized_piece piece;
  float score;
} spf_edge;

enum { SPF_MOST_EDGES = SPF_MAX_PIECE_SIZE + 1 };

/* Lists the edges that start normalized `text`, which is not empty. There is at least one. */
size_t spf_edges_at(const spf_model *model, spf_text text, spf_edge edges[SPF_MOST_EDGES]);

/* The edges from one place, in a row. A draw takes the first whose limit is above its random number. */
typedef struct spf_choice {
  uint32_t limit;
  spf_sized_piece piece;
  uint32_t next; /* the number of the first choice after this piece; 0 at the end of the word */
} spf_choice;

/* A path's weight is 2 to the power of `sharpness` times its score. */
typedef struct spf_lattice {
  const spf_model *model;
  double sharpness;
  spf_buffer *scratch;
} spf_lattice;

/* Appends all choices of a word to `choices`, which is not empty. Returns the number of the one to start
 * from; 0 if memory ran out. */
uint32_t spf_lattice_keep(const spf_lattice *lattice, spf_text word, spf_buffer *choices);

SPF_INLINE const spf_choice *spf_choose(const spf_choice *choice, spf_random *random) {
  uint32_t number = (uint32_t)(spf_random_next(random) >> 33);
  /* Most rows are this short, and a branch on a random number is mispredicted. */
  for (int step = 0; step < 3; step++) choice += number >= choice->limit;
  while (number >= choice->limit) choice++;
  return choice;
}

/* Draws a path through a kept word. Returns the end of the pieces. */
SPF_INLINE spf_sized_piece *spf_draw_kept(const spf_choice *choices, uint32_t first, spf_random *random,
                                          spf_sized_piece *out) {
  for (uint32_t row = first; row != 0; out++) {
    const spf_choice *chosen = spf_choose(choices + row, random);
    *out = chosen->piece;
    row = chosen->next;
  }
  return out;
}

/* The same draw for a word that is not kept, in memory that does not grow with the count of edges. NULL if
 * memory ran out. */
spf_sized_piece *spf_draw(const spf_lattice *lattice, spf_text word, spf_random *random,
                          spf_sized_piece *out);

#endif
