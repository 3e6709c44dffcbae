/* An allocator that fails once, at allocation number `doomed`, and counts what is not yet released. */
#ifndef SPF_TESTS_FAILING_ALLOCATOR_H
#define SPF_TESTS_FAILING_ALLOCATOR_H

#include <stdatomic.h>
#include <stdlib.h>

#include "spfast.h"

static atomic_long made, live;
static long doomed;

static void *allocate(void *context, size_t size) {
  (void)context;
  if (made++ == doomed) return NULL;
  live++;
  return malloc(size);
}

static void release(void *context, void *memory) {
  (void)context;
  live -= memory != NULL;
  free(memory);
}

static const spfast_allocator allocator = {allocate, release, NULL};

#endif
