/* Turns ranked pairs into scores. A model merges any two neighbours whose joined text is a piece, while a
 * tokenizer.json merges only the pairs that it lists.
 *
 * As long as no merge crosses the ends of a span, the merges inside it are those of its text alone. So in any
 * text a piece can only be made from one pair: the two parts that merging its own text comes down to. With
 * that pair's rank as its score, the model makes the same merges in the same order. A piece that its own text
 * does not give is never made; where the model might make it, it becomes unused. */
#include "formats/model_write/plan.h"

enum { NO_RANK = INT32_MAX };

typedef struct symbol {
  int32_t piece; /* -1 for a character that is none */
  int32_t rank;  /* of the merge with the next symbol */
  size_t begin;
} symbol;

typedef struct scorer {
  const spf_spec *spec;
  spf_index ranks;
  symbol *symbols; /* and one more, which marks the end */
  size_t count;
} scorer;

static void rank_pair(const scorer *self, size_t left) {
  spf_merge pair = {self->symbols[left].piece, self->symbols[left + 1].piece};
  int32_t rank =
      spf_index_enter(&self->ranks, spf_merge_key, self->spec->merges, spf_merge_key(&pair, 0), -1);
  self->symbols[left].rank = rank < 0 ? NO_RANK : rank;
}

/* Merges `text` as far as it goes, and gives the rank of the last merge. */
static int32_t merge_alone(scorer *self, spf_text text) {
  symbol *symbols = self->symbols;
  self->count = 0;
  for (size_t at = 0, size; at < text.size; at += size) {
    size = spf_utf8_size(text.data[at]);
    symbols[self->count++] =
        (symbol){spf_find_piece(self->spec, (spf_text){text.data + at, size}), .begin = at};
  }
  symbols[self->count] = (symbol){-1, NO_RANK, text.size};
  for (size_t i = 0; i < self->count; i++) rank_pair(self, i);
  for (int32_t last_rank = NO_RANK;;) {
    size_t best = 0;
    for (size_t i = 1; i < self->count; i++)
      if (symbols[i].rank < symbols[best].rank) best = i;
    if (symbols[best].rank == NO_RANK) return last_rank;
    last_rank = symbols[best].rank;
    symbols[best].piece = self->spec->merges[last_rank].joined;
    self->count--;
    memmove(symbols + best + 1, symbols + best + 2, (self->count - best) * sizeof *symbols);
    rank_pair(self, best);
    if (best > 0) rank_pair(self, best - 1);
  }
}

static bool model_would_merge_on(const scorer *self, spf_text text) {
  for (size_t i = 0; i + 1 < self->count; i++)
    if (spf_find_piece(self->spec,
                       spf_text_slice(text, self->symbols[i].begin, self->symbols[i + 2].begin)) >= 0)
      return true;
  return false;
}

spfast_status spf_plan_scores(spf_model_plan *plan) {
  const spf_spec *spec = plan->spec;
  scorer self = {spec, .symbols = spf_arena_allocate(&plan->arena, SPF_MAX_PIECE_SIZE + 1, sizeof(symbol))};
  if (!self.symbols || !spf_index_init(&self.ranks, &plan->arena, spec->merge_count))
    return spf_out_of_memory(plan->error);
  for (int32_t rank = 0; (size_t)rank < spec->merge_count; rank++)
    spf_index_enter(&self.ranks, spf_merge_key, spec->merges, spf_merge_key(spec->merges, rank), rank);
  spf_text never_made = {0};
  for (spf_planned_piece *piece = plan->pieces; piece < plan->pieces + spec->id_count; piece++) {
    if (piece->type != SPFAST_TOKEN_NORMAL) continue;
    int32_t rank = merge_alone(&self, piece->text);
    piece->score = rank == NO_RANK || self.count > 1 ? -(float)spec->merge_count - 1 : -(float)rank - 1;
    if (self.count == 1) continue;
    if (model_would_merge_on(&self, piece->text)) spf_plan_as_unused(plan, piece);
    if (!never_made.size) never_made = piece->text;
  }
  if (spec->hf.ignores_merges && never_made.size)
    spf_warn_with_example(
        plan, "a model cannot hold ignore_merges, which gives a whole word that no merges make", never_made);
  return SPFAST_OK;
}
