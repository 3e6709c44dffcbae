#include "base/memory.h"

#include <stdlib.h>

#include "base/pages.h"

enum { SLAB_SIZE = 16384, ALIGNMENT = 16 };

/* One allocation that an arena divides. */
struct spf_arena_slab {
  struct spf_arena_slab *previous;
  _Alignas(ALIGNMENT) char bytes[];
};

static bool is_too_large(size_t count, size_t size) {
  return spf_bytes_for(count, size) > SPF_MAX_ALLOCATION;
}

void *spf_allocate(const spfast_allocator *allocator, size_t count, size_t size) {
  if (is_too_large(count, size)) return NULL;
  size_t bytes = spf_max(count * size, 1);
  return allocator->allocate ? allocator->allocate(allocator->context, bytes) : malloc(bytes);
}

void *spf_allocate_zeroed(const spfast_allocator *allocator, size_t count, size_t size) {
  /* calloc leaves fresh pages untouched. */
  if (!allocator->allocate) return calloc(spf_max(count, 1), spf_max(size, 1));
  void *memory = spf_allocate(allocator, count, size);
  if (memory) memset(memory, 0, count * size);
  return memory;
}

void *spf_reallocate(const spfast_allocator *allocator, void *memory, size_t kept, size_t size) {
  /* realloc moves large memory without copying it. */
  if (!allocator->allocate && kept > 0) return realloc(memory, size);
  void *moved = spf_allocate(allocator, size, 1);
  if (!moved) return NULL;
  if (kept > 0) memcpy(moved, memory, kept);
  spf_release(allocator, memory);
  return moved;
}

void spf_release(const spfast_allocator *allocator, void *memory) {
  if (!memory) return;
  if (allocator->allocate)
    allocator->release(allocator->context, memory);
  else
    free(memory);
}

static char *add_slab(spf_arena *arena, size_t bytes) {
  struct spf_arena_slab *slab = spf_allocate_zeroed(arena->allocator, 1, sizeof *slab + bytes);
  if (!slab) return NULL;
  spf_pages_touch(slab->bytes, bytes);
  slab->previous = arena->slabs;
  arena->slabs = slab;
  return slab->bytes;
}

void *spf_arena_allocate(spf_arena *arena, size_t count, size_t size) {
  if (is_too_large(count, size)) return NULL;
  size_t bytes = (spf_max(count * size, 1) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (bytes > SLAB_SIZE / 4) return add_slab(arena, bytes);
  if (bytes > arena->left) {
    char *slab = add_slab(arena, SLAB_SIZE);
    if (!slab) return NULL;
    arena->next = slab;
    arena->left = SLAB_SIZE;
  }
  arena->next += bytes;
  arena->left -= bytes;
  return arena->next - bytes;
}

spf_text spf_arena_copy(spf_arena *arena, spf_text text) {
  char *copy = spf_arena_allocate(arena, text.size + 1, 1);
  if (!copy) return (spf_text){0};
  if (text.size) memcpy(copy, text.data, text.size);
  return (spf_text){copy, text.size};
}

void spf_arena_free(spf_arena *arena) {
  while (arena->slabs) {
    struct spf_arena_slab *slab = arena->slabs;
    arena->slabs = slab->previous;
    spf_release(arena->allocator, slab);
  }
  *arena = (spf_arena){.allocator = arena->allocator};
}
