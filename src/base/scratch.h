/* Buffers that are kept from one call to the next. */
#ifndef SPF_BASE_SCRATCH_H
#define SPF_BASE_SCRATCH_H

#include "base/buffer.h"

/* After a call, a buffer above this size is given back, so that one odd text does not cost memory for good.
 */
#define SPF_KEPT_SCRATCH ((size_t)4 << 20)

/* Frees the buffer if it holds more than `kept` bytes. Whatever owns scratch has one `shrink` function built
 * on this, and is freed by shrinking it to 0. */
static inline void spf_buffer_shrink(spf_buffer *buffer, size_t kept) {
  if (buffer->capacity > kept) spf_buffer_free(buffer);
}

#endif
