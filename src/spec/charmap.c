#include "spec/charmap.h"

#include "base/error.h"
#include "base/limits.h"

enum { BLOCK_BYTES = 1024 }; /* 256 units: a child lies in its base's block */

typedef struct checker {
  spf_charmap *map;
  size_t results_size;
  uint8_t *heights; /* per base: 0 if unseen, else 1 + the most bytes that a rule reads from there */
  uint8_t *depths;  /* per base: the fewest bytes that lead there */
  spfast_error *error;
} checker;

static spfast_status damaged(spfast_error *error, const char *cause) {
  return spf_fail(error, SPFAST_ERROR_INVALID, "the character map is damaged (%s); get the model again",
                  cause);
}

/* A unit's label says which base it is a child of, so a counting sort lists the children of every base. The
 * counts go two places up: summing moves each start to one place up, and filling moves it to its own. */
static bool list_children(spf_charmap *map, spf_arena *arena) {
  uint32_t *starts = spf_arena_allocate(arena, (size_t)map->unit_count + 2, sizeof *starts);
  uint8_t *bytes = spf_arena_allocate(arena, map->unit_count, 1);
  if (!starts || !bytes) return false;
  for (uint32_t index = 0; index < map->unit_count; index++) {
    uint32_t label = spf_charmap_unit(map, index) & SPF_UNIT_LABEL;
    if (label >= 1 && label <= UINT8_MAX) starts[(index ^ label) + 2]++;
  }
  for (uint32_t base = 0; base < map->unit_count; base++) starts[base + 2] += starts[base + 1];
  for (uint32_t index = 0; index < map->unit_count; index++) {
    uint32_t label = spf_charmap_unit(map, index) & SPF_UNIT_LABEL;
    if (label < 1 || label > UINT8_MAX) continue;
    uint32_t *next = &starts[(index ^ label) + 1];
    bytes[*next] = (uint8_t)label;
    *next += 1;
  }
  map->child_starts = starts;
  map->child_bytes = bytes;
  return true;
}

static spfast_status check_result(checker *check, spf_charmap_node node, size_t rule_size) {
  size_t offset = spf_charmap_unit(check->map, node.base) & ~SPF_UNIT_IS_RESULT;
  if (offset >= check->results_size || spf_utf8_is_trail(check->map->results[offset]))
    return damaged(check->error, "a rule's result is out of place");
  const char *result = check->map->results + offset;
  size_t most = spf_min(rule_size * SPF_MAX_RULE_EXPANSION, SPF_MAX_PIECE_SIZE);
  const char *end = memchr(result, '\0', spf_min(most + 1, check->results_size - offset));
  if (!end)
    return spf_fail(check->error, SPFAST_ERROR_LIMIT,
                    "a character-map rule turns %zu bytes into more than %zu, over the limit on expansion",
                    rule_size, most);
  check->map->expansion =
      spf_max(check->map->expansion, ((size_t)(end - result) + rule_size - 1) / rule_size);
  return SPFAST_OK;
}

/* Checks the rules that pass through a base. It is checked again only when a shorter way leads to it, as that
 * can raise the expansion. The limit on depth ends any loop. */
static spfast_status check_below(checker *check, uint32_t base, size_t depth) {
  const spf_charmap *map = check->map;
  if (depth + spf_max(check->heights[base], 1) - 1 > SPF_MAX_RULE_SIZE)
    return spf_fail(check->error, SPFAST_ERROR_LIMIT,
                    "a character-map rule loops or reads more than the limit of %zu bytes",
                    SPF_MAX_RULE_SIZE);
  if (check->heights[base] && check->depths[base] <= depth) return SPFAST_OK;
  size_t height = 1;
  for (uint32_t i = map->child_starts[base]; i < map->child_starts[base + 1]; i++) {
    spf_charmap_node child = {base, false};
    spf_charmap_step(map, &child, map->child_bytes[i]);
    if (child.base >= map->unit_count) return damaged(check->error, "an offset points outside it");
    if (child.ends_rule) SPF_TRY(check_result(check, child, depth + 1));
    SPF_TRY(check_below(check, child.base, depth + 1));
    height = spf_max(height, (size_t)check->heights[child.base] + 1);
  }
  check->heights[base] = (uint8_t)height;
  check->depths[base] = (uint8_t)depth;
  return SPFAST_OK;
}

spfast_status spf_charmap_open(spf_charmap *map, spf_text bytes, spf_arena *arena, spfast_error *error) {
  *map = (spf_charmap){0};
  if (bytes.size == 0) return SPFAST_OK;
  size_t trie_size = bytes.size > 4 ? spf_load32(bytes.data) : 0;
  if (trie_size == 0 || trie_size % BLOCK_BYTES != 0 || trie_size >= bytes.size - 4)
    return damaged(error, "its stated size is wrong");
  spf_text results = spf_text_slice(bytes, 4 + trie_size, bytes.size);
  if (results.data[results.size - 1] != '\0') return damaged(error, "its last result is cut");
  if (spf_utf8_valid_size(results) != results.size) return damaged(error, "a result is not UTF-8");

  *map = (spf_charmap){
      .units = bytes.data + 4, .unit_count = (uint32_t)(trie_size / 4), .results = results.data};
  map->root = spf_charmap_offset(spf_charmap_unit(map, 0));
  if (map->root >= map->unit_count) return damaged(error, "an offset points outside it");
  if (!list_children(map, arena)) return spf_out_of_memory(error);
  uint8_t *heights = spf_allocate_zeroed(arena->allocator, map->unit_count, 2); /* and the depths */
  if (!heights) return spf_out_of_memory(error);
  checker check = {map, results.size, heights, heights + map->unit_count, error};
  spfast_status status = check_below(&check, map->root, 0);
  map->longest_rule = spf_max(heights[map->root], 1) - 1;
  spf_release(arena->allocator, heights);
  return status;
}

size_t spf_charmap_match(const spf_charmap *map, spf_text text, spf_text *result) {
  if (!map->units) return 0;
  spf_charmap_node node = {map->root, false};
  spf_charmap_node longest = node;
  size_t size = 0;
  size_t found = 0;
  for (size_t at = 0; at < text.size && spf_charmap_step(map, &node, (uint8_t)text.data[at]); at++) {
    if (!node.ends_rule) continue;
    longest = node;
    size = at + 1;
    found++;
    if (found == SPF_MOST_NESTED_RULES) break;
  }
  if (size) *result = spf_text_of(spf_charmap_result(map, longest));
  return size;
}
