/* Where an encoder puts ids: the caller's array while they fit, then a buffer of our own. */
#ifndef SPF_ENGINE_MODEL_SINK_H
#define SPF_ENGINE_MODEL_SINK_H

#include "base/buffer.h"

typedef struct spf_ids {
  spfast_id *data;
  size_t count, capacity;
  spf_buffer *overflow;
} spf_ids;

/* Ids that go straight to `buffer`, from its start. Its `size` is not kept up. */
static inline spf_ids spf_ids_in(spf_buffer *buffer) {
  return (spf_ids){SPF_ITEMS(spfast_id, *buffer), 0, buffer->capacity / sizeof(spfast_id), buffer};
}

bool spf_ids_grow(spf_ids *ids, size_t extra);

/* Room for `extra` ids at the end, not yet counted; NULL if memory ran out. */
static inline spfast_id *spf_ids_reserve(spf_ids *ids, size_t extra) {
  if ((!ids->data || extra > ids->capacity - ids->count) && !spf_ids_grow(ids, extra)) return NULL;
  return ids->data + ids->count;
}

static inline spfast_status spf_ids_push(spf_ids *ids, spfast_id id) {
  if (!spf_ids_reserve(ids, 1)) return SPFAST_ERROR_MEMORY;
  ids->data[ids->count++] = id;
  return SPFAST_OK;
}

#endif
