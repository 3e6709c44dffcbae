#include "base/sort.h"

enum { FEW_ITEMS = 40 };

static void sort_by_insertion(spf_keyed *items, size_t count) {
  for (size_t i = 1; i < count; i++) {
    spf_keyed item = items[i];
    size_t at = i;
    for (; at > 0 && spf_key_in(items[at - 1]) > spf_key_in(item); at--) items[at] = items[at - 1];
    items[at] = item;
  }
}

static void sort_by_byte(spf_keyed *items, spf_keyed *spare, size_t count, unsigned shift) {
  uint32_t starts[UINT8_MAX + 2] = {0};
  for (size_t i = 0; i < count; i++) starts[(uint8_t)(spf_key_in(items[i]) >> shift) + 1]++;
  for (size_t byte = 0; byte < UINT8_MAX; byte++) starts[byte + 1] += starts[byte];
  for (size_t i = 0; i < count; i++) spare[starts[(uint8_t)(spf_key_in(items[i]) >> shift)]++] = items[i];
  memcpy(items, spare, count * sizeof *items);
}

void spf_sort_by_key(spf_keyed *items, spf_keyed *spare, size_t count) {
  if (count <= FEW_ITEMS) {
    sort_by_insertion(items, count);
    return;
  }
  uint32_t differences = 0;
  for (size_t i = 1; i < count; i++) differences |= spf_key_in(items[i] ^ items[0]);
  for (unsigned shift = 0; shift < 32; shift += 8)
    if ((uint8_t)(differences >> shift)) sort_by_byte(items, spare, count, shift);
}
