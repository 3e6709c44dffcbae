#include "engine/model/nbest.h"

#include <float.h>
#include <math.h>

typedef struct path {
  double loss; /* against the best path */
  uint32_t parent;
  uint32_t detour_begin, detour_end;
  spf_sized_piece detour;
} path;

spf_nbest spf_nbest_empty(const spfast_allocator *allocator) {
  spf_buffer empty = {.allocator = allocator};
  return (spf_nbest){empty, empty, empty, empty, {empty, empty, empty}};
}

void spf_nbest_shrink(spf_nbest *nbest, size_t kept) {
  spf_buffer *buffers[] = {
      &nbest->places,      &nbest->edges,         &nbest->paths, &nbest->pieces, &nbest->agenda.hypotheses,
      &nbest->agenda.heap, &nbest->agenda.results};
  for (size_t i = 0; i < SPF_COUNT(buffers); i++) spf_buffer_shrink(buffers[i], kept);
}

static size_t text_size(const spf_nbest *nbest) {
  return SPF_ITEM_COUNT(spf_place, nbest->places) - 1;
}

spfast_status spf_nbest_start(spf_nbest *nbest) {
  spf_buffer_clear(&nbest->places);
  spf_buffer_clear(&nbest->edges);
  spf_buffer_append(&nbest->places, &(spf_place){0}, sizeof(spf_place));
  spf_buffer_append(&nbest->edges, &(spf_listed_edge){0}, sizeof(spf_listed_edge));
  return nbest->places.failed || nbest->edges.failed ? SPFAST_ERROR_MEMORY : SPFAST_OK;
}

static inline void offer(const spf_place *from, spf_edge edge, spf_place *to) {
  double score = from->best + edge.score;
  float rounded = from->rounded + edge.score;
  if (score > to->best || (score == to->best && rounded > to->rounded))
    *to = (spf_place){score, to->best, to->rounded, edge.piece, to->first_edge};
  else if (score > to->second)
    to->second = score;
  if (rounded > to->rounded) to->rounded = rounded;
}

static spfast_status add_edges(spf_nbest *nbest, const spf_model *model, spf_text rest, spf_place *from) {
  spf_edge edges[SPF_MOST_EDGES];
  size_t count = spf_edges_at(model, rest, edges);
  size_t first = SPF_ITEM_COUNT(spf_listed_edge, nbest->edges);
  if (first + count > SPF_MAX_NBEST_EDGES) return SPFAST_ERROR_LIMIT;
  spf_listed_edge *listed = spf_buffer_reserve(&nbest->edges, spf_bytes_for(count, sizeof *listed));
  if (!listed) return SPFAST_ERROR_MEMORY;
  nbest->edges.size += count * sizeof *listed;
  for (size_t i = 0; i < count; i++) {
    spf_place *to = from + spf_size_of(edges[i].piece);
    offer(from, edges[i], to);
    listed[i] = (spf_listed_edge){edges[i], to->first_edge};
    to->first_edge = (uint32_t)(first + i);
  }
  return SPFAST_OK;
}

spfast_status spf_nbest_add(spf_nbest *nbest, const spf_model *model, spf_text text) {
  if (text_size(nbest) + text.size > SPF_MAX_NBEST_TEXT_SIZE) return SPFAST_ERROR_LIMIT;
  spf_place *added = spf_buffer_reserve(&nbest->places, spf_bytes_for(text.size, sizeof *added));
  if (!added) return SPFAST_ERROR_MEMORY;
  nbest->places.size += text.size * sizeof *added;
  for (size_t i = 0; i < text.size; i++) added[i] = (spf_place){-INFINITY, -INFINITY, -INFINITY};
  spf_place *places = added - 1;
  for (size_t at = 0; at < text.size; at += spf_utf8_size(text.data[at]))
    SPF_TRY(add_edges(nbest, model, spf_text_slice(text, at, text.size), places + at));
  return SPFAST_OK;
}

/* The best paths seen so far, in order. */
typedef struct ranking {
  path *paths;
  size_t count, most;
  double cutoff; /* a path must lose less to get in */
} ranking;

/* It goes after its equals, so the ranks up to its parent's stay. */
static void insert(ranking *self, path added) {
  self->count = spf_min(self->count + 1, self->most);
  size_t rank = self->count - 1;
  for (; rank > 0 && self->paths[rank - 1].loss > added.loss; rank--)
    self->paths[rank] = self->paths[rank - 1];
  self->paths[rank] = added;
  if (self->count == self->most) self->cutoff = self->paths[self->most - 1].loss;
}

static void rank_detours(const spf_nbest *nbest, ranking *self, uint32_t parent) {
  const spf_place *places = SPF_ITEMS(const spf_place, nbest->places);
  const spf_listed_edge *edges = SPF_ITEMS(const spf_listed_edge, nbest->edges);
  double loss = self->paths[parent].loss;
  for (uint32_t end = self->paths[parent].detour_begin; end > 0 && loss < self->cutoff;
       end -= (uint32_t)spf_size_of(places[end].last)) {
    const spf_place *here = &places[end];
    if (loss + (here->best - here->second) >= self->cutoff) continue;
    for (uint32_t number = here->first_edge; number != 0; number = edges[number].next) {
      spf_edge edge = edges[number].edge;
      uint32_t begin = end - (uint32_t)spf_size_of(edge.piece);
      double total = loss + (here->best - (places[begin].best + edge.score));
      if (edge.piece != here->last && total < self->cutoff)
        insert(self, (path){total, parent, begin, end, edge.piece});
    }
  }
}

/* Whether sums in float32 could put a path from `first` on before the one that leads it. */
static bool has_near_tie(const spf_nbest *nbest, size_t first, size_t count) {
  const path *paths = SPF_ITEMS(const path, nbest->paths);
  /* Errors mostly cancel. With each byte's counted in full, too many lists would take the slow search. */
  double roundings = 4 + (double)text_size(nbest) / 16;
  double error = roundings * FLT_EPSILON * fabs(spf_nbest_score(nbest, count - 1));
  for (size_t rank = first; rank < count; rank++)
    if (paths[rank].loss - paths[rank - 1].loss <= error) return true;
  return false;
}

spfast_status spf_nbest_find(spf_nbest *nbest, size_t most, bool needs_order, size_t *count) {
  size_t sought = most + 1; /* the first that is left out may tie with the last */
  ranking self = {spf_buffer_scratch(&nbest->paths, spf_bytes_for(sought, sizeof(path))), 0, sought,
                  INFINITY};
  if (!self.paths) return SPFAST_ERROR_MEMORY;
  insert(&self, (path){.detour_begin = (uint32_t)text_size(nbest)});
  for (uint32_t rank = 0; rank < spf_min(self.count, most); rank++) rank_detours(nbest, &self, rank);
  *count = spf_min(self.count, most);
  nbest->paths.size = *count * sizeof(path);
  nbest->follows_agenda = false;
  if (most == 1 || !has_near_tie(nbest, needs_order ? 1 : most, self.count)) return SPFAST_OK;
  spf_listed_lattice lattice = {SPF_ITEMS(spf_place, nbest->places), SPF_ITEMS(spf_listed_edge, nbest->edges),
                                text_size(nbest)};
  return spf_agenda_search(&nbest->agenda, &lattice, *count, &nbest->follows_agenda);
}

double spf_nbest_score(const spf_nbest *nbest, size_t rank) {
  return SPF_ITEMS(spf_place, nbest->places)[text_size(nbest)].best -
         SPF_ITEMS(path, nbest->paths)[rank].loss;
}

size_t spf_nbest_draw(const spf_nbest *nbest, double sharpness, spf_random *random) {
  const path *paths = SPF_ITEMS(const path, nbest->paths);
  size_t count = SPF_ITEM_COUNT(path, nbest->paths);
  double sum = 0;
  for (size_t rank = 0; rank < count; rank++) sum += spf_exp2(-sharpness * paths[rank].loss);
  double left = sum * 0x1p-53 * (double)(spf_random_next(random) >> 11);
  for (size_t rank = count - 1; rank > 0; rank--) {
    left -= spf_exp2(-sharpness * paths[rank].loss);
    if (left < 0) return rank;
  }
  return 0;
}

const spf_sized_piece *spf_nbest_trace(spf_nbest *nbest, size_t rank) {
  const spf_place *places = SPF_ITEMS(const spf_place, nbest->places);
  const path *paths = SPF_ITEMS(const path, nbest->paths);
  spf_sized_piece *pieces =
      spf_buffer_scratch(&nbest->pieces, spf_bytes_for(text_size(nbest), sizeof *pieces));
  if (!pieces) return NULL;
  if (nbest->follows_agenda) return spf_agenda_trace(&nbest->agenda, rank, pieces);
  uint16_t detours[SPFAST_MAX_NBEST]; /* their paths' ranks; the last is nearest the end of the text */
  size_t count = 0;
  for (; rank > 0; rank = paths[rank].parent) detours[count++] = (uint16_t)rank;
  spf_sized_piece *first = pieces + text_size(nbest);
  for (size_t end = text_size(nbest); end > 0; end -= spf_size_of(*first)) {
    bool turns_off = count > 0 && paths[detours[count - 1]].detour_end == end;
    first--;
    *first = turns_off ? paths[detours[count - 1]].detour : places[end].last;
    count -= turns_off;
  }
  return first;
}
