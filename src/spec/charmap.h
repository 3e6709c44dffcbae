/* A precompiled character map: a darts-clone double array of rules, then their NUL-terminated results. */
#ifndef SPF_SPEC_CHARMAP_H
#define SPF_SPEC_CHARMAP_H

#include "base/bits.h"
#include "base/memory.h"

/* SentencePiece looks no further among rules that start at one place. */
enum { SPF_MOST_NESTED_RULES = 32 };

/* Rules share their endings, so a node is known by its *base*: its child by a byte is unit (base ^ byte).
 * All zero is the map with no rules. */
typedef struct spf_charmap {
  const char *units;
  uint32_t unit_count;
  const char *results;
  uint32_t root;
  /* The bytes that lead on from a base: child_bytes[child_starts[base] .. child_starts[base + 1]). */
  const uint32_t *child_starts;
  const uint8_t *child_bytes;
  size_t longest_rule; /* in bytes read */
  size_t expansion;    /* the most bytes written for each byte read, rounded up */
} spf_charmap;

/* Checks every offset and result that a lookup can reach. `bytes` must outlive the map. */
spfast_status spf_charmap_open(spf_charmap *map, spf_text bytes, spf_arena *arena, spfast_error *error);

typedef struct spf_charmap_node {
  uint32_t base;
  bool ends_rule;
} spf_charmap_node;

static inline uint32_t spf_charmap_unit(const spf_charmap *map, uint32_t index) {
  return spf_load32(map->units + (size_t)index * 4);
}

/* A unit is either a node or, if its top bit is set, the position of a rule's result. A node has the byte
 * that leads to it in its lowest 8 bits, then two flags, then the offset from its own index to its base. */
#define SPF_UNIT_IS_RESULT 0x80000000U
#define SPF_UNIT_LABEL (SPF_UNIT_IS_RESULT | 0xFFU) /* so that no byte equals the label of a result */
enum { SPF_UNIT_ENDS_RULE = 1 << 8, SPF_UNIT_IS_FAR = 1 << 9, SPF_UNIT_OFFSET_SHIFT = 10 };

static inline uint32_t spf_charmap_offset(uint32_t unit) {
  return (unit >> SPF_UNIT_OFFSET_SHIFT) << (unit & SPF_UNIT_IS_FAR ? 8 : 0);
}

/* Moves `node` on by one byte; false if no rule goes that way. Start from {map->root}. */
static inline bool spf_charmap_step(const spf_charmap *map, spf_charmap_node *node, uint8_t byte) {
  uint32_t index = node->base ^ byte;
  uint32_t unit = spf_charmap_unit(map, index);
  if ((unit & SPF_UNIT_LABEL) != byte || byte == 0) return false;
  *node = (spf_charmap_node){index ^ spf_charmap_offset(unit), (unit & SPF_UNIT_ENDS_RULE) != 0};
  return true;
}

/* Whether some longer rule passes through the node. */
static inline bool spf_charmap_goes_on(const spf_charmap *map, spf_charmap_node node) {
  return map->child_starts[node.base] < map->child_starts[node.base + 1];
}

/* For a node that ends a rule. */
static inline const char *spf_charmap_result(const spf_charmap *map, spf_charmap_node node) {
  return map->results + (spf_charmap_unit(map, node.base) & ~SPF_UNIT_IS_RESULT);
}

/* The size of the longest rule that starts `text`, or 0. */
size_t spf_charmap_match(const spf_charmap *map, spf_text text, spf_text *result);

#endif
