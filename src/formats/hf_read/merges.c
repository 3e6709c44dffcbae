/* BPE's merges, which the file lists by spelling, become triples of piece numbers. */
#include "formats/hf_read/parts.h"

static inline spf_text pair_key(const void *merges, int32_t index) {
  return (spf_text){(const char *)((const spf_merge *)merges + index), offsetof(spf_merge, joined)};
}

static bool find_merge(const spf_spec *spec, spf_pair pair, spf_merge *merge) {
  char joined[SPF_MAX_PIECE_SIZE];
  size_t size = pair.left.size + pair.right.size;
  if (size > sizeof joined) return false;
  memcpy(joined, pair.left.data, pair.left.size);
  memcpy(joined + pair.left.size, pair.right.data, pair.right.size);
  *merge = (spf_merge){spf_find_piece(spec, pair.left), spf_find_piece(spec, pair.right),
                       spf_find_piece(spec, (spf_text){joined, size})};
  return merge->left >= 0 && merge->right >= 0 && merge->joined >= 0;
}

static bool is_text(const spf_spec *spec, int32_t piece) {
  uint8_t type = spf_piece_at(spec, piece)->type;
  return type != SPFAST_TOKEN_BYTE && type != SPFAST_TOKEN_UNKNOWN;
}

/* From the last pair up, because a pair that is listed twice has its later rank. */
spfast_status spf_import_merges(spf_spec *spec, const spf_tables *tables, spfast_error *error) {
  const spf_pair *pairs = SPF_ITEMS(const spf_pair, tables->pairs);
  size_t count = SPF_ITEM_COUNT(spf_pair, tables->pairs);
  size_t first = count; /* of the merges that are kept, which fill the array from its end */
  spf_merge *merges = spf_arena_allocate(&spec->arena, count + 1, sizeof *merges);
  spf_index seen;
  if (!merges || !spf_index_init(&seen, &spec->scratch, count)) return spf_out_of_memory(error);
  for (size_t i = count; i-- > 0;) {
    int32_t at = (int32_t)first - 1;
    spf_merge *merge = &merges[at];
    if (!find_merge(spec, pairs[i], merge))
      return spf_fail(error, SPFAST_ERROR_INVALID,
                      "the merge of %s and %s needs a piece that is not in model.vocab; get the file again",
                      spf_quote(pairs[i].left).text, spf_quote(pairs[i].right).text);
    spf_piece *joined = SPF_ITEMS(spf_piece, spec->pieces) + merge->joined;
    if (joined->type == SPFAST_TOKEN_CONTROL) joined->type = SPFAST_TOKEN_NORMAL;
    if (!is_text(spec, merge->left) || !is_text(spec, merge->right) || !is_text(spec, merge->joined))
      continue;
    int32_t later = spf_index_enter(&seen, pair_key, merges, pair_key(merges, at), at);
    if (later < 0) first--;
  }
  spec->merges = merges + first;
  spec->merge_count = count - first;
  /* For callers who take the vocabulary as arrays, where a piece's score is its rank. */
  for (size_t i = spec->merge_count; i-- > 0;)
    SPF_ITEMS(spf_piece, spec->pieces)[spec->merges[i].joined].score = -(float)(i + 1);
  return SPFAST_OK;
}
