/* A growing table of distinct byte strings, each with a count. */
#ifndef SPF_TRAIN_TABLE_H
#define SPF_TRAIN_TABLE_H

#include "base/bits.h"
#include "base/buffer.h"

typedef struct spf_counted {
  uint64_t count;
  uint32_t size;
  char text[];
} spf_counted;

typedef struct spf_table_slot {
  uint32_t hash;
  uint32_t place; /* of its entry, in units of SPF_COUNTED_ALIGNMENT and from 1; 0 if the slot is free */
} spf_table_slot;

enum { SPF_COUNTED_ALIGNMENT = 8 };

/* Start as {{allocator}}. */
typedef struct spf_count_table {
  spf_buffer entries; /* spf_counted, in the order of their arrival */
  spf_table_slot *slots;
  size_t slot_count, entry_count;
  uint64_t seed;
} spf_count_table;

static inline spf_text spf_counted_text(const spf_counted *entry) {
  return (spf_text){entry->text, entry->size};
}

/* A new entry counts 0. It moves at the next call. NULL if memory ran out. */
spf_counted *spf_table_enter(spf_count_table *table, spf_text text);
/* NULL if it is absent. */
const spf_counted *spf_table_find(const spf_count_table *table, spf_text text);
/* Adds the counts of `other`. False if memory ran out. */
bool spf_table_add_all(spf_count_table *table, const spf_count_table *other);
/* The entry that starts so many bytes into `entries`; NULL at their end. */
const spf_counted *spf_table_entry_at(const spf_count_table *table, size_t offset);
/* The entry after `entry`, or with NULL the first; NULL after the last. */
const spf_counted *spf_table_next(const spf_count_table *table, const spf_counted *entry);
/* Keeps the memory. */
void spf_table_clear(spf_count_table *table);
void spf_table_free(spf_count_table *table);

#endif
