/* Sorts numbers by a key that is packed above them. */
#ifndef SPF_BASE_SORT_H
#define SPF_BASE_SORT_H

#include "base/bits.h"
#include "base/text.h"

typedef uint64_t spf_keyed;

SPF_INLINE spf_keyed spf_keyed_of(uint32_t key, uint32_t number) {
  return (uint64_t)key << 32 | number;
}

SPF_INLINE uint32_t spf_key_in(spf_keyed item) {
  return (uint32_t)(item >> 32);
}

SPF_INLINE uint32_t spf_number_in(spf_keyed item) {
  return (uint32_t)item;
}

/* A key under which higher values come first. */
static inline uint32_t spf_descending_key(float value) {
  const uint32_t sign = 0x80000000U;
  uint32_t bits = spf_load32(&value);
  return bits & sign ? bits : bits ^ ~sign;
}

/* Ascending and stable. `spare` has room for as many. */
void spf_sort_by_key(spf_keyed *items, spf_keyed *spare, size_t count);

#endif
