/* The end of a published pipeline: hands a word, or many joined, to the model. */
#include "engine/hf/run.h"

#define MARK SPF_LITERAL(SPF_SPACE_MARK)

spfast_status spf_put_id(spf_published_run *run, spfast_id id, int32_t piece, const spf_mapped *mapped,
                         spfast_span span) {
  if (!run->trace) return spf_ids_push(run->ids, id);
  spf_buffer *normalized = &run->trace->normalized;
  spf_text spelling = spf_id_text(run->spec, id);
  spf_traced item = {id,
                     piece,
                     {spf_origin(mapped, span.begin), spf_origin(mapped, span.end)},
                     {normalized->size, normalized->size + spelling.size}};
  spf_buffer_append_text(normalized, spelling);
  spf_buffer_append(&run->trace->items, &item, sizeof item);
  return normalized->failed || run->trace->items.failed ? SPFAST_ERROR_MEMORY : SPFAST_OK;
}

static spfast_status call_model(spf_published_run *run, spf_passage word) {
  spf_text text = word.mapped.text;
  if (text.size == 0 && !word.owes_prefix) return SPFAST_OK;
  uint32_t flags = SPF_VERBATIM | (word.owes_prefix && text.size ? SPF_DUMMY_PREFIX : 0);
  if (text.size == 0) text = SPF_LITERAL(" ");
  if (!run->trace) return spf_encode_stretch(run->worker, text, flags, run->ids);
  size_t first = SPF_ITEM_COUNT(spf_traced, run->trace->items);
  SPF_TRY(spf_trace_stretch(run->worker, text, flags, run->trace));
  for (size_t i = first; i < SPF_ITEM_COUNT(spf_traced, run->trace->items); i++) {
    spfast_span *span = &SPF_ITEMS(spf_traced, run->trace->items)[i].span;
    span->begin = spf_origin(&word.mapped, spf_min(span->begin, word.mapped.text.size));
    span->end = spf_origin(&word.mapped, spf_min(span->end, word.mapped.text.size));
  }
  return SPFAST_OK;
}

/* The piece that the whole word spells, if text may give it; else -1. */
static int32_t whole_piece(const spf_published_run *run, const spf_passage *word) {
  char spelling[SPF_MAX_PIECE_SIZE + 2 * sizeof SPF_SPACE_MARK];
  spf_text text = word->mapped.text;
  if (text.size > SPF_MAX_PIECE_SIZE) return -1;
  size_t size = word->owes_prefix ? MARK.size : 0;
  memcpy(spelling, MARK.data, MARK.size);
  for (size_t at = 0; at < text.size && size <= SPF_MAX_PIECE_SIZE; at++) {
    spf_text part = text.data[at] == ' ' ? MARK : spf_text_slice(text, at, at + 1);
    memcpy(spelling + size, part.data, part.size);
    size += part.size;
  }
  int32_t piece = spf_find_piece(run->spec, (spf_text){spelling, size});
  if (piece < 0 || run->parses_special) return piece;
  uint8_t type = spf_piece_at(run->spec, piece)->type;
  return type == SPFAST_TOKEN_NORMAL || type == SPFAST_TOKEN_BYTE ? piece : -1;
}

static size_t output_count(const spf_published_run *run) {
  return run->trace ? SPF_ITEM_COUNT(spf_traced, run->trace->items) : run->ids->count;
}

/* The unknown piece's own spelling is one with unknown text beside it in the word that starts at output
 * `first`. Returns the count of outputs. */
static size_t fuse_unknown(spf_published_run *run, size_t first, size_t junction) {
  size_t count = output_count(run);
  if (junction == first || junction == count) return count;
  spfast_id unknown = spf_piece_id(run->spec, run->spec->unknown_piece);
  if (run->trace) {
    spf_traced *pair = SPF_ITEMS(spf_traced, run->trace->items) + junction - 1;
    if (pair[0].id != unknown || pair[1].id != unknown) return count;
    pair[0].span.end = pair[1].span.end;
    pair[0].normalized.end = pair[1].normalized.end;
    memmove(pair + 1, pair + 2, (count - junction - 1) * sizeof *pair);
    run->trace->items.size -= sizeof *pair;
  } else {
    spfast_id *pair = run->ids->data + junction - 1;
    if (pair[0] != unknown || pair[1] != unknown) return count;
    memmove(pair + 1, pair + 2, (count - junction - 1) * sizeof *pair);
    run->ids->count--;
  }
  return count - 1;
}

spfast_status spf_encode_word(spf_published_run *run, spf_passage word) {
  spf_text text = word.mapped.text;
  int32_t piece = run->spec->hf.ignores_merges ? whole_piece(run, &word) : -1;
  if (piece >= 0)
    return spf_put_id(run, spf_piece_id(run->spec, piece), piece, &word.mapped, (spfast_span){0, text.size});
  size_t at = 0, first = output_count(run), junction = first;
  for (spfast_span found; (piece = spf_token_find(&run->sets->spelled, text, at, &found)) >= 0;
       at = found.end) {
    SPF_TRY(call_model(run, spf_passage_slice(&word, at, found.begin)));
    junction = fuse_unknown(run, first, junction);
    SPF_TRY(spf_put_id(run, spf_piece_id(run->spec, piece), piece, &word.mapped, found));
    junction = fuse_unknown(run, first, junction);
  }
  SPF_TRY(call_model(run, spf_passage_slice(&word, at, text.size)));
  fuse_unknown(run, first, junction);
  return SPFAST_OK;
}
