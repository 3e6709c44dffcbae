#include "engine/model/sink.h"

spf_sink_storage spf_sink_storage_empty(const spfast_allocator *allocator) {
  spf_buffer empty = {.allocator = allocator};
  return (spf_sink_storage){empty, {empty, empty}};
}

void spf_sink_storage_shrink(spf_sink_storage *storage, size_t kept) {
  spf_buffer_shrink(&storage->ids, kept);
  spf_buffer_shrink(&storage->details.items, kept);
  spf_buffer_shrink(&storage->details.spellings, kept);
}

spf_sink spf_sink_start(spf_sink_storage *storage, spf_result_kind kind) {
  spf_sink sink = spf_sink_in(&storage->ids);
  sink.kind = kind;
  sink.details = kind == SPF_IDS ? NULL : &storage->details;
  spf_buffer_clear(&storage->details.spellings);
  return sink;
}

/* Room for `total` items, of which the buffer holds the first `kept` already. */
static bool hold_items(spf_buffer *buffer, size_t kept, size_t total, size_t item_size) {
  buffer->size = kept * item_size;
  return spf_buffer_reserve(buffer, spf_bytes_for(total - kept, item_size));
}

bool spf_sink_grow(spf_sink *sink, size_t extra) {
  size_t total = sink->count + extra;
  if (sink->details && !hold_items(&sink->details->items, sink->count, total, sizeof(spf_detail)))
    return false;
  if (sink->ids && total <= sink->capacity) return true;
  spf_buffer *overflow = sink->overflow;
  bool has_moved = sink->ids == SPF_ITEMS(spfast_id, *overflow);
  if (!hold_items(overflow, has_moved ? sink->count : 0, total, sizeof(spfast_id))) return false;
  if (!has_moved && sink->ids) memcpy(overflow->data, sink->ids, sink->count * sizeof(spfast_id));
  sink->ids = SPF_ITEMS(spfast_id, *overflow);
  sink->capacity = overflow->capacity / sizeof(spfast_id);
  return true;
}

spfast_status spf_sink_append(spf_sink *sink, const spf_sink *more) {
  if (more->count == 0) return SPFAST_OK;
  if (!spf_sink_reserve(sink, more->count)) return SPFAST_ERROR_MEMORY;
  size_t first = sink->count;
  memcpy(sink->ids + first, more->ids, more->count * sizeof *more->ids);
  sink->count += more->count;
  if (!sink->details) return SPFAST_OK;
  spf_buffer *spellings = &sink->details->spellings;
  for (size_t i = 0; i < more->count; i++) {
    spf_detail detail = spf_sink_detail(more, i);
    detail.spelling.begin += spellings->size;
    detail.spelling.end += spellings->size;
    spf_sink_set(sink, first + i, more->ids[i], detail);
  }
  spf_buffer_append_text(spellings, spf_buffer_text(&more->details->spellings));
  return spellings->failed ? SPFAST_ERROR_MEMORY : SPFAST_OK;
}

spfast_status spf_sink_spell(spf_sink *sink, spf_text text) {
  if (!sink->details) return SPFAST_OK;
  spf_buffer *spellings = &sink->details->spellings;
  spfast_span *spelling = &SPF_ITEMS(spf_detail, sink->details->items)[sink->count - 1].spelling;
  if (spelling->begin == spelling->end) spelling->begin = spellings->size;
  spf_buffer_append_text(spellings, text);
  spelling->end = spellings->size;
  return spellings->failed ? SPFAST_ERROR_MEMORY : SPFAST_OK;
}

spf_text spf_sink_spelling(const spf_sink *sink, size_t index) {
  spfast_span spelling = spf_sink_detail(sink, index).spelling;
  return spf_text_slice(spf_buffer_text(&sink->details->spellings), spelling.begin, spelling.end);
}

void spf_sink_join(spf_sink *sink, size_t index) {
  spf_detail joined = spf_sink_detail(sink, index - 1);
  joined.span.end = spf_sink_detail(sink, index).span.end;
  joined.spelling.end = spf_sink_detail(sink, index).spelling.end;
  spf_sink_set(sink, index - 1, sink->ids[index], joined);
  sink->count--;
  for (size_t i = index; i < sink->count; i++)
    spf_sink_set(sink, i, sink->ids[i + 1], spf_sink_detail(sink, i + 1));
}
