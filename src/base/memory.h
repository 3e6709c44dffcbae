/* Every allocation goes through the caller's allocator. An all-zero one means malloc. */
#ifndef SPF_BASE_MEMORY_H
#define SPF_BASE_MEMORY_H

#include "base/text.h"

/* So the sum of two sizes never overflows. */
#define SPF_MAX_ALLOCATION (SIZE_MAX / 2)

/* The bytes of `count` items; if they are more than a size_t holds, a size that no allocation grants. */
static inline size_t spf_bytes_for(size_t count, size_t item_size) {
  return item_size > 0 && count > SIZE_MAX / item_size ? SIZE_MAX : count * item_size;
}

/* NULL on failure or overflow, never for a count of 0. */
void *spf_allocate(const spfast_allocator *allocator, size_t count, size_t size);
void *spf_allocate_zeroed(const spfast_allocator *allocator, size_t count, size_t size);
/* Keeps the first `kept` bytes. On failure, NULL, and `memory` is as it was. */
void *spf_reallocate(const spfast_allocator *allocator, void *memory, size_t kept, size_t size);
void spf_release(const spfast_allocator *allocator, void *memory);

/* Memory that is released all at once. Start as {allocator}. */
typedef struct spf_arena {
  const spfast_allocator *allocator;
  struct spf_arena_slab *slabs;
  char *next;
  size_t left;
} spf_arena;

/* Zeroed and aligned for any type; NULL on failure. */
void *spf_arena_allocate(spf_arena *arena, size_t count, size_t size);
/* The copy also ends in NUL. Its `data` is NULL on failure. */
spf_text spf_arena_copy(spf_arena *arena, spf_text text);
void spf_arena_free(spf_arena *arena);

#endif
