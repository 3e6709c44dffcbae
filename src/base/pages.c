#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* NOLINT: madvise */
#endif
#include "base/pages.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

enum { CACHE_LINE = 64, PAGE = 4096, HUGE_PAGE = 2 << 20 };

static void *align_up(void *memory, size_t alignment) {
  return (char *)memory + (-(uintptr_t)memory & (alignment - 1));
}

void spf_pages_touch(void *memory, size_t size) {
#ifdef __linux__
  enum { POPULATE_WRITE = 23 }; /* newer than some C libraries; an older kernel just refuses */
  if (size < (size_t)8 * PAGE) return;
  size_t whole_pages = size / PAGE - 1;
  (void)madvise(align_up(memory, PAGE), whole_pages * PAGE, POPULATE_WRITE);
#else
  (void)memory;
  (void)size;
#endif
}

bool spf_pages_allocate(spf_pages *pages, const spfast_allocator *allocator, size_t size) {
  *pages = (spf_pages){0};
#ifdef __linux__
  /* Huge pages spare a fault for each 4 KB touched, and most address translations. The advice lasts as
   * long as the mapping, so it is never given for memory that goes back to an allocator. */
  if (!allocator->allocate && size >= HUGE_PAGE) {
    void *mapped = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return false;
    *pages = (spf_pages){align_up(mapped, HUGE_PAGE), mapped, size + HUGE_PAGE};
    (void)madvise(pages->data, size, MADV_HUGEPAGE);
    return true;
  }
#endif
  pages->allocation = spf_allocate_zeroed(allocator, size + CACHE_LINE, 1);
  if (!pages->allocation) return false;
  pages->data = align_up(pages->allocation, CACHE_LINE);
  spf_pages_touch(pages->data, size);
  return true;
}

void spf_pages_free(spf_pages *pages, const spfast_allocator *allocator) {
#ifdef __linux__
  if (pages->mapped_size) (void)munmap(pages->allocation, pages->mapped_size);
#endif
  if (!pages->mapped_size) spf_release(allocator, pages->allocation);
  *pages = (spf_pages){0};
}
