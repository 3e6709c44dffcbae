/* The plain path: the whole stretch at once, as SentencePiece does it. It gives offsets, and it is what the
 * fast path is tested against. */
#include "engine/fast/worker.h"

typedef struct tracer {
  const spf_model *model;
  spf_text text; /* normalized */
  const uint32_t *origins;
  spf_trace *trace;
  bool after_unknown;
} tracer;

static void add_item(tracer *self, int32_t piece, spfast_span span, size_t spelled_begin,
                     size_t spelled_end) {
  spf_traced item = {spf_piece_id(self->model->spec, piece), piece, span, {spelled_begin, spelled_end}};
  spf_buffer_append(&self->trace->items, &item, sizeof item);
}

static void trace_piece(tracer *self, int32_t piece, size_t begin, size_t end) {
  const spf_spec *spec = self->model->spec;
  spf_buffer *spelled = &self->trace->normalized, *items = &self->trace->items;
  size_t first = spelled->size;
  for (size_t at = begin; at < end; at++)
    spf_buffer_append_text(spelled, spf_fallback_bytes(self->model, (spf_text){self->text.data + at, 1}));
  spfast_span span = {self->origins[begin], self->origins[end]};
  bool is_unknown = piece == spec->unknown_piece;
  if (is_unknown && spec->byte_fallback) {
    /* The last byte takes the whole span. */
    for (size_t at = first; at < spelled->size; at++)
      add_item(self, spec->byte_pieces[(uint8_t)spelled->data[at]],
               (spfast_span){span.begin, at + 1 == spelled->size ? span.end : span.begin}, at, at + 1);
  } else if (is_unknown && self->after_unknown && !items->failed) {
    spf_traced *run = SPF_ITEMS(spf_traced, *items) + SPF_ITEM_COUNT(spf_traced, *items) - 1;
    run->span.end = span.end;
    run->normalized.end = spelled->size;
  } else {
    add_item(self, piece, span, first, spelled->size);
  }
  self->after_unknown = is_unknown;
}

spfast_status spf_trace_stretch(spf_worker *worker, spf_text text, uint32_t flags, spf_trace *trace) {
  if (text.size > SPF_MAX_DOCUMENT_SIZE) return SPFAST_ERROR_LIMIT;
  const spf_model *model = worker->model;
  spf_lane *lane = worker->lanes;
  SPF_TRY(spf_normalize_plainly(spf_normalizer_for(model, flags), text, flags, &lane->chunks[0].text,
                                &worker->origins, &text));
  if (text.size == 0) return SPFAST_OK;
  size_t count = spf_segment_text(model, text, &lane->scratch, &(spf_path){0});
  if (count == 0) return SPFAST_ERROR_MEMORY;
  const spf_piece_segment *segments = SPF_ITEMS(const spf_piece_segment, lane->scratch.segments);
  tracer self = {model, text, SPF_ITEMS(const uint32_t, worker->origins), trace, false};
  for (size_t i = 0, begin = 0, end = 0; i < count; i++) {
    end += spf_segment_size(segments[i]);
    /* A word model's unknown word is one piece, though it has a segment for each character. */
    if (model->spec->algorithm == SPFAST_WORD && end < text.size && !spf_starts_word(model, text, end))
      continue;
    trace_piece(&self, spf_segment_piece(segments[i]), begin, end);
    begin = end;
  }
  return trace->items.failed || trace->normalized.failed ? SPFAST_ERROR_MEMORY : SPFAST_OK;
}
