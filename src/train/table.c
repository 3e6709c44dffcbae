#include "train/table.h"

#include "base/index.h"

enum { FIRST_SLOT_COUNT = 256, LOOKAHEAD = 16 };

static size_t entry_size(size_t text_size) {
  size_t size = offsetof(spf_counted, text) + text_size;
  return (size + SPF_COUNTED_ALIGNMENT - 1) / SPF_COUNTED_ALIGNMENT * SPF_COUNTED_ALIGNMENT;
}

static spf_counted *entry_of(const spf_count_table *table, const spf_table_slot *slot) {
  return (void *)(table->entries.data + (size_t)(slot->place - 1) * SPF_COUNTED_ALIGNMENT);
}

SPF_INLINE uint32_t hash_of(const spf_count_table *table, spf_text text) {
  return (uint32_t)(spf_hash(text.data, text.size, table->seed) >> 32);
}

/* The slot of the text, or the free one where it belongs. */
SPF_INLINE spf_table_slot *slot_of(const spf_count_table *table, spf_text text, uint32_t hash) {
  for (size_t at = hash;; at++) {
    spf_table_slot *slot = &table->slots[at & (table->slot_count - 1)];
    if (!slot->place) return slot;
    if (slot->hash == hash && spf_keys_equal(spf_counted_text(entry_of(table, slot)), text)) return slot;
  }
}

static bool add_slots(spf_count_table *table) {
  size_t count = spf_max(2 * table->slot_count, FIRST_SLOT_COUNT);
  spf_table_slot *slots = spf_allocate_zeroed(table->entries.allocator, count, sizeof *slots);
  if (!slots) return false;
  if (!table->slots) table->seed = spf_hash_seed(slots);
  for (size_t i = 0; table->slots && i < table->slot_count; i++) {
    if (!table->slots[i].place) continue;
    size_t at = table->slots[i].hash;
    while (slots[at & (count - 1)].place) at++;
    slots[at & (count - 1)] = table->slots[i];
  }
  spf_release(table->entries.allocator, table->slots);
  table->slots = slots;
  table->slot_count = count;
  return true;
}

spf_counted *spf_table_enter(spf_count_table *table, spf_text text) {
  if (table->entry_count >= table->slot_count / 4 * 3 && !add_slots(table)) return NULL;
  uint32_t hash = hash_of(table, text);
  spf_table_slot *slot = slot_of(table, text, hash);
  if (slot->place) return entry_of(table, slot);
  size_t place = table->entries.size / SPF_COUNTED_ALIGNMENT + 1;
  spf_counted *entry = place < UINT32_MAX ? spf_buffer_reserve(&table->entries, entry_size(text.size)) : NULL;
  if (!entry) return NULL;
  entry->count = 0;
  entry->size = (uint32_t)text.size;
  memcpy(entry->text, text.data, text.size);
  table->entries.size += entry_size(text.size);
  table->entry_count++;
  *slot = (spf_table_slot){hash, (uint32_t)place};
  return entry;
}

const spf_counted *spf_table_find(const spf_count_table *table, spf_text text) {
  if (!table->slots) return NULL;
  const spf_table_slot *slot = slot_of(table, text, hash_of(table, text));
  return slot->place ? entry_of(table, slot) : NULL;
}

/* Asks memory for the slots of the next few entries together, and then for the entries that they lead to. */
static void prefetch_from(const spf_count_table *table, const spf_count_table *other,
                          const spf_counted *entry) {
  const spf_table_slot *slots[LOOKAHEAD];
  size_t count = 0;
  for (; table->slots && entry && count < LOOKAHEAD; entry = spf_table_next(other, entry), count++) {
    slots[count] = &table->slots[hash_of(table, spf_counted_text(entry)) & (table->slot_count - 1)];
    SPF_PREFETCH(slots[count]);
  }
  for (size_t i = 0; i < count; i++)
    if (slots[i]->place) SPF_PREFETCH(entry_of(table, slots[i]));
}

bool spf_table_add_all(spf_count_table *table, const spf_count_table *other) {
  size_t added = 0;
  for (const spf_counted *entry = NULL; (entry = spf_table_next(other, entry)); added++) {
    if (added % LOOKAHEAD == 0) prefetch_from(table, other, entry);
    spf_counted *total = spf_table_enter(table, spf_counted_text(entry));
    if (!total) return false;
    total->count += entry->count;
  }
  return true;
}

const spf_counted *spf_table_entry_at(const spf_count_table *table, size_t offset) {
  return offset < table->entries.size ? (const void *)(table->entries.data + offset) : NULL;
}

const spf_counted *spf_table_next(const spf_count_table *table, const spf_counted *entry) {
  size_t at = entry ? (size_t)((const char *)entry - table->entries.data) + entry_size(entry->size) : 0;
  return spf_table_entry_at(table, at);
}

void spf_table_clear(spf_count_table *table) {
  if (table->slots) memset(table->slots, 0, table->slot_count * sizeof *table->slots);
  spf_buffer_clear(&table->entries);
  table->entry_count = 0;
}

void spf_table_free(spf_count_table *table) {
  spf_release(table->entries.allocator, table->slots);
  spf_buffer_free(&table->entries);
  *table = (spf_count_table){table->entries};
}
