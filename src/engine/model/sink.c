#include "engine/model/sink.h"

bool spf_ids_grow(spf_ids *ids, size_t extra) {
  spf_buffer *buffer = ids->overflow;
  bool has_moved = ids->data == SPF_ITEMS(spfast_id, *buffer);
  buffer->size = has_moved ? ids->count * sizeof(spfast_id) : 0;
  if (!spf_buffer_reserve(buffer, (ids->count + extra) * sizeof(spfast_id) - buffer->size)) return false;
  if (!has_moved && ids->count) memcpy(buffer->data, ids->data, ids->count * sizeof(spfast_id));
  ids->data = SPF_ITEMS(spfast_id, *buffer);
  ids->capacity = buffer->capacity / sizeof(spfast_id);
  return true;
}
