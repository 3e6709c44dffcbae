/* Where all of the engine puts its results. The caller chooses once what kind they are; the steps in between
 * only push, move and join them. */
#ifndef SPF_ENGINE_MODEL_SINK_H
#define SPF_ENGINE_MODEL_SINK_H

#include "base/scratch.h"

typedef enum spf_result_kind {
  SPF_IDS,
  SPF_PIECES, /* ids, and the text of unknown ones */
  SPF_SPANS   /* those, and where each stood */
} spf_result_kind;

/* Which text belongs to a piece. */
typedef enum spf_span_rule {
  SPF_SPANS_TILE, /* as in SentencePiece: all up to the next piece, so perhaps none */
  /* As in `tokenizers`: each character that gave a byte of the piece. These spans may overlap, and they
   * begin and end anywhere inside their first and last character. */
  SPF_SPANS_COVER,
  SPF_SPANS_COVER_WORDS /* the same, but a leading space counts as a part of the character after it */
} spf_span_rule;

typedef struct spf_detail {
  spfast_span span;     /* in the caller's text */
  spfast_span spelling; /* in `spellings`; empty unless the id is the unknown one and stands for text */
} spf_detail;

typedef struct spf_details {
  spf_buffer items;     /* an spf_detail for each id */
  spf_buffer spellings; /* normalized, with U+2581 for a space */
} spf_details;

typedef struct spf_sink {
  spfast_id *ids; /* the caller's array while they fit, then `overflow` */
  size_t count, capacity;
  spf_buffer *overflow;
  spf_result_kind kind;
  spf_span_rule span_rule;
  spf_details *details; /* NULL for SPF_IDS */
  size_t enough;        /* if not 0, only so many results are needed, and any after them may be wrong */
} spf_sink;

static inline spf_sink spf_sink_into(spfast_id *ids, size_t capacity, spf_buffer *overflow) {
  return (spf_sink){.ids = ids, .capacity = capacity, .overflow = overflow};
}

/* Ids that go straight to `buffer`, from its start. Its `size` is not kept up. */
static inline spf_sink spf_sink_in(spf_buffer *buffer) {
  return spf_sink_into(SPF_ITEMS(spfast_id, *buffer), buffer->capacity / sizeof(spfast_id), buffer);
}

/* The memory of a sink that needs no array from a caller. */
typedef struct spf_sink_storage {
  spf_buffer ids;
  spf_details details;
} spf_sink_storage;

spf_sink_storage spf_sink_storage_empty(const spfast_allocator *allocator);
void spf_sink_storage_shrink(spf_sink_storage *storage, size_t kept);
/* What the storage held is lost. */
spf_sink spf_sink_start(spf_sink_storage *storage, spf_result_kind kind);

/* One more than enough, since the pipeline may yet drop the last. */
static inline bool spf_sink_has_enough(const spf_sink *sink) {
  return sink->enough > 0 && sink->count > sink->enough;
}

bool spf_sink_grow(spf_sink *sink, size_t extra);

/* Makes room for `extra` more results; false if memory ran out. */
static inline bool spf_sink_reserve(spf_sink *sink, size_t extra) {
  return (sink->ids && !sink->details && extra <= sink->capacity - sink->count) || spf_sink_grow(sink, extra);
}

static inline spf_detail spf_sink_detail(const spf_sink *sink, size_t index) {
  return sink->details ? SPF_ITEMS(spf_detail, sink->details->items)[index] : (spf_detail){0};
}

/* Within the room that is reserved. */
static inline void spf_sink_set(spf_sink *sink, size_t index, spfast_id id, spf_detail detail) {
  sink->ids[index] = id;
  if (sink->details) SPF_ITEMS(spf_detail, sink->details->items)[index] = detail;
}

static inline spfast_status spf_sink_push(spf_sink *sink, spfast_id id, spfast_span span) {
  if (!spf_sink_reserve(sink, 1)) return SPFAST_ERROR_MEMORY;
  spf_sink_set(sink, sink->count, id, (spf_detail){.span = span});
  sink->count++;
  return SPFAST_OK;
}

/* Appends all results of a sink of the same kind. */
spfast_status spf_sink_append(spf_sink *sink, const spf_sink *more);

/* Adds to the spelling of the last result, which is unknown. */
spfast_status spf_sink_spell(spf_sink *sink, spf_text text);
/* The text that an unknown result stands for; empty for any other. Not for SPF_IDS. */
spf_text spf_sink_spelling(const spf_sink *sink, size_t index);
/* Makes one result of two unknown neighbours, the second of which is at `index`. */
void spf_sink_join(spf_sink *sink, size_t index);

#endif
