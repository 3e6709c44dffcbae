/* Large tables: zeroed memory, with as few page faults as the system allows. */
#ifndef SPF_BASE_PAGES_H
#define SPF_BASE_PAGES_H

#include "base/memory.h"

typedef struct spf_pages {
  void *data; /* aligned to a cache line */
  void *allocation;
  size_t mapped_size; /* 0 if it came from the allocator */
} spf_pages;

/* Says that all of this fresh memory is about to be written: one call to the system is cheaper than a fault
 * for each page. */
void spf_pages_touch(void *memory, size_t size);

bool spf_pages_allocate(spf_pages *pages, const spfast_allocator *allocator, size_t size);
void spf_pages_free(spf_pages *pages, const spfast_allocator *allocator);

#endif
