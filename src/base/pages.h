/* Zeroed memory for a table that is read at random. */
#ifndef SPF_BASE_PAGES_H
#define SPF_BASE_PAGES_H

#include "base/memory.h"

typedef struct spf_pages {
  void *data; /* aligned to a cache line */
  void *allocation;
  size_t mapped_size; /* 0 if it came from the allocator */
} spf_pages;

bool spf_pages_allocate(spf_pages *pages, const spfast_allocator *allocator, size_t size);
void spf_pages_free(spf_pages *pages, const spfast_allocator *allocator);

#endif
