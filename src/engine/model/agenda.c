#include "engine/model/agenda.h"

/* SentencePiece's bounds. */
enum { MOST_HYPOTHESES = 100000, FULL_HEAP = 10000, MOST_KEPT = 512, KEPT_FOR_EACH_PATH = 10 };

/* The last pieces of a path: `piece`, then those of `next`. Number 0 has none. */
typedef struct hypothesis {
  float score;
  uint32_t begin, next;
  spf_sized_piece piece;
} hypothesis;

typedef struct entry {
  float promise; /* the score of the best path that ends so */
  uint32_t hypothesis;
  bool is_whole; /* a path that has reached the start waits once more, at its own score */
} entry;

/* It moves equal entries as the priority queue of libstdc++ does. */
typedef struct heap {
  entry *entries;
  size_t count;
} heap;

static void sift_up(entry *entries, size_t hole, entry added) {
  for (; hole > 0 && entries[(hole - 1) / 2].promise < added.promise; hole = (hole - 1) / 2)
    entries[hole] = entries[(hole - 1) / 2];
  entries[hole] = added;
}

static void push(heap *self, entry added) {
  sift_up(self->entries, self->count, added);
  self->count++;
}

static entry pop(heap *self) {
  entry *entries = self->entries;
  entry top = entries[0];
  self->count--;
  size_t count = self->count, hole = 0;
  for (size_t child = 1; child < count; child = 2 * hole + 1) {
    if (child + 1 < count && entries[child + 1].promise >= entries[child].promise) child++;
    entries[hole] = entries[child];
    hole = child;
  }
  sift_up(entries, hole, entries[count]);
  return top;
}

static void keep_best(heap *self, size_t count) {
  entry best[MOST_KEPT];
  for (size_t i = 0; i < count; i++) best[i] = pop(self);
  memcpy(self->entries, best, count * sizeof *best);
  self->count = count;
}

/* Puts each piece that can come before a hypothesis in front of it, the longest first. */
static spfast_status extend(spf_agenda *agenda, heap *queue, const spf_listed_lattice *lattice,
                            uint32_t number) {
  hypothesis rest = SPF_ITEMS(hypothesis, agenda->hypotheses)[number];
  uint32_t edges[SPF_MOST_EDGES];
  size_t count = 0;
  for (uint32_t edge = lattice->places[rest.begin].first_edge; edge != 0; edge = lattice->edges[edge].next)
    edges[count++] = edge;
  for (; count > 0; count--) {
    spf_edge edge = lattice->edges[edges[count - 1]].edge;
    hypothesis longer = {edge.score + rest.score, rest.begin - (uint32_t)spf_size_of(edge.piece), number,
                         edge.piece};
    float through_edge = lattice->places[longer.begin].rounded + edge.score;
    push(queue, (entry){through_edge + rest.score, (uint32_t)SPF_ITEM_COUNT(hypothesis, agenda->hypotheses)});
    spf_buffer_append(&agenda->hypotheses, &longer, sizeof longer);
  }
  return agenda->hypotheses.failed ? SPFAST_ERROR_MEMORY : SPFAST_OK;
}

spfast_status spf_agenda_search(spf_agenda *agenda, const spf_listed_lattice *lattice, size_t count,
                                bool *has_found) {
  heap queue = {spf_buffer_scratch(&agenda->heap, (FULL_HEAP + SPF_MOST_EDGES) * sizeof(entry))};
  uint32_t *results = spf_buffer_scratch(&agenda->results, count * sizeof *results);
  spf_buffer_clear(&agenda->hypotheses);
  spf_buffer_append(&agenda->hypotheses, &(hypothesis){.begin = (uint32_t)lattice->text_size},
                    sizeof(hypothesis));
  if (!queue.entries || !results || agenda->hypotheses.failed) return SPFAST_ERROR_MEMORY;
  push(&queue, (entry){0});
  size_t found = 0;
  while (found < count && queue.count > 0 &&
         SPF_ITEM_COUNT(hypothesis, agenda->hypotheses) < MOST_HYPOTHESES) {
    entry top = pop(&queue);
    hypothesis best = SPF_ITEMS(hypothesis, agenda->hypotheses)[top.hypothesis];
    if (top.is_whole)
      results[found++] = top.hypothesis;
    else if (best.begin == 0)
      push(&queue, (entry){best.score, top.hypothesis, .is_whole = true});
    else
      SPF_TRY(extend(agenda, &queue, lattice, top.hypothesis));
    if (queue.count >= FULL_HEAP) keep_best(&queue, spf_min(count * KEPT_FOR_EACH_PATH, MOST_KEPT));
  }
  *has_found = found == count;
  return SPFAST_OK;
}

const spf_sized_piece *spf_agenda_trace(const spf_agenda *agenda, size_t rank, spf_sized_piece *pieces) {
  const hypothesis *hypotheses = SPF_ITEMS(const hypothesis, agenda->hypotheses);
  spf_sized_piece *out = pieces;
  for (uint32_t number = SPF_ITEMS(uint32_t, agenda->results)[rank]; number != 0;
       number = hypotheses[number].next)
    *out++ = hypotheses[number].piece;
  return pieces;
}
