#include "formats/rules/compile.h"

#include <stdlib.h>

#include "base/index.h"
#include "spec/charmap.h"

enum {
  BLOCK_UNITS = 256,                /* all the children of a base lie in its block */
  SEARCHED_UNITS = 2 * BLOCK_UNITS, /* looking further back for room would take quadratic time */
  MOST_UNITS = 1 << 20              /* so that no offset is far */
};

/* A unit that is not yet placed. */
typedef struct rule_edge {
  uint32_t label;  /* the byte, with SPF_UNIT_ENDS_RULE; 0 for a result */
  uint32_t target; /* the child's base, or the position of the result */
} rule_edge;

typedef struct placed_node {
  spf_text edges;
  uint32_t base;
} placed_node;

/* Nodes are placed after their children, and one with the edges of an earlier one shares its base. NFKC's
 * rules differ mostly in how they start, so that saves most of its map. */
typedef struct compiler {
  const spfast_rule *rules;
  spf_arena arena;
  spf_buffer edges;    /* rule_edge: a stack, for the nodes from the root to the current one */
  spf_buffer nodes;    /* placed_node */
  spf_buffer units;    /* uint32_t */
  spf_buffer is_taken; /* bool, for each unit */
  spf_buffer is_base;  /* the same */
  spf_buffer results;
  uint32_t *positions; /* in `results`, for each rule that is the first with its result */
  spf_index node_index, result_index;
  spfast_error *error;
} compiler;

static int compare_sources(const void *a, const void *b) {
  return spf_text_compare(((const spfast_rule *)a)->source, ((const spfast_rule *)b)->source);
}

static bool can_be_stored(spf_text text) {
  return spf_utf8_valid_size(text) == text.size && !memchr(text.data, '\0', text.size);
}

static const char *fault_of_rule(const spfast_rule *rules, size_t index) {
  spfast_rule rule = rules[index];
  if (rule.source.size == 0) return "has no source";
  if (!can_be_stored(rule.source) || !can_be_stored(rule.result)) return "holds NUL or invalid UTF-8";
  if (spf_text_equal(rule.source, rule.result)) return "changes nothing";
  if (index > 0 && spf_text_equal(rule.source, rules[index - 1].source)) return "is not the only one for it";
  return NULL;
}

static spfast_status check_rule(const spfast_rule *rules, size_t index, spfast_error *error) {
  spf_text source = rules[index].source;
  if (source.size > SPF_MAX_RULE_SIZE || rules[index].result.size > SPF_MAX_PIECE_SIZE)
    return spf_fail(error, SPFAST_ERROR_LIMIT,
                    "the rule for %s is over the limit: it may read %zu bytes and write %zu",
                    spf_quote(source).text, SPF_MAX_RULE_SIZE, SPF_MAX_PIECE_SIZE);
  const char *fault = fault_of_rule(rules, index);
  if (!fault) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_INVALID, "the rule for %s %s", spf_quote(source).text, fault);
}

static spfast_status map_is_too_large(spfast_error *error) {
  return spf_fail(error, SPFAST_ERROR_LIMIT,
                  "the rules are over the limit of a character map: %d units and %zu MB of results",
                  MOST_UNITS, SPF_MAX_FILE_SIZE >> 20);
}

static spf_text result_of_rule(const void *self, int32_t number) {
  return ((const compiler *)self)->rules[number].result;
}

static spf_text edges_of_node(const void *self, int32_t number) {
  return SPF_ITEMS(placed_node, ((const compiler *)self)->nodes)[number].edges;
}

static spfast_status store_result(compiler *self, size_t rule, uint32_t *position) {
  spf_text result = self->rules[rule].result;
  int32_t earlier = spf_index_enter(&self->result_index, result_of_rule, self, result, (int32_t)rule);
  if (earlier >= 0) {
    *position = self->positions[earlier];
    return SPFAST_OK;
  }
  *position = (uint32_t)self->results.size;
  self->positions[rule] = *position;
  spf_buffer_append_text(&self->results, result);
  spf_buffer_append(&self->results, "", 1);
  return self->results.size > SPF_MAX_FILE_SIZE ? map_is_too_large(self->error) : SPFAST_OK;
}

static spfast_status add_block(compiler *self) {
  static const bool none[BLOCK_UNITS] = {0};
  const uint32_t unreachable = SPF_UNIT_IS_RESULT;
  if (self->is_taken.size == MOST_UNITS) return map_is_too_large(self->error);
  for (size_t i = 0; i < BLOCK_UNITS; i++) spf_buffer_append(&self->units, &unreachable, sizeof unreachable);
  spf_buffer_append(&self->is_taken, none, sizeof none);
  spf_buffer_append(&self->is_base, none, sizeof none);
  bool failed = self->units.failed || self->is_taken.failed || self->is_base.failed;
  return failed ? spf_out_of_memory(self->error) : SPFAST_OK;
}

/* A new base whose children are all free; the start of the next block if there is none. */
static uint32_t find_free_base(const compiler *self, const rule_edge *edges, size_t count) {
  const bool *is_taken = SPF_ITEMS(bool, self->is_taken);
  uint32_t end = (uint32_t)self->is_taken.size;
  for (uint32_t index = end > SEARCHED_UNITS ? end - SEARCHED_UNITS : 0; index < end; index++) {
    uint32_t base = index ^ (uint8_t)edges[0].label;
    size_t fitting = 0;
    while (fitting < count && !is_taken[base ^ (uint8_t)edges[fitting].label]) fitting++;
    if (fitting == count && !SPF_ITEMS(bool, self->is_base)[base]) return base;
  }
  return end;
}

static spfast_status place_edges(compiler *self, const rule_edge *edges, size_t count, uint32_t *base) {
  *base = find_free_base(self, edges, count);
  if (*base == self->is_taken.size) SPF_TRY(add_block(self));
  SPF_ITEMS(bool, self->is_base)[*base] = true;
  uint32_t *units = SPF_ITEMS(uint32_t, self->units);
  for (size_t i = 0; i < count; i++) {
    rule_edge edge = edges[i];
    uint32_t index = *base ^ (uint8_t)edge.label;
    SPF_ITEMS(bool, self->is_taken)[index] = true;
    units[index] = edge.label ? edge.label | (index ^ edge.target) << SPF_UNIT_OFFSET_SHIFT
                              : SPF_UNIT_IS_RESULT | edge.target;
  }
  return SPFAST_OK;
}

/* Takes the edges from byte `from` on off the stack, and gives the base of a node that has them. */
static spfast_status finish_node(compiler *self, size_t from, uint32_t *base) {
  if (self->edges.failed) return spf_out_of_memory(self->error);
  spf_text edges = spf_text_slice(spf_buffer_text(&self->edges), from, self->edges.size);
  self->edges.size = from;
  int32_t number = (int32_t)SPF_ITEM_COUNT(placed_node, self->nodes);
  int32_t earlier = spf_index_enter(&self->node_index, edges_of_node, self, edges, number);
  if (earlier >= 0) {
    *base = SPF_ITEMS(placed_node, self->nodes)[earlier].base;
    return SPFAST_OK;
  }
  SPF_TRY(place_edges(self, (const void *)edges.data, edges.size / sizeof(rule_edge), base));
  placed_node node = {spf_arena_copy(&self->arena, edges), *base};
  spf_buffer_append(&self->nodes, &node, sizeof node);
  return !node.edges.data || self->nodes.failed ? spf_out_of_memory(self->error) : SPFAST_OK;
}

/* The node of the rules from `first` up to `end`, which share `depth` bytes. `nested` shorter rules match
 * them. */
static spfast_status compile_node(compiler *self, size_t first, size_t end, size_t depth, int nested,
                                  uint32_t *base) {
  size_t from = self->edges.size;
  if (self->rules[first].source.size == depth) {
    nested++;
    if (nested == SPF_MOST_NESTED_RULES)
      return spf_fail(self->error, SPFAST_ERROR_LIMIT,
                      "more than the limit of %d rules match at the start of %s", SPF_MOST_NESTED_RULES - 1,
                      spf_quote(self->rules[first].source).text);
    rule_edge result = {0};
    SPF_TRY(store_result(self, first, &result.target));
    spf_buffer_append(&self->edges, &result, sizeof result);
    first++;
  }
  while (first < end) {
    spf_text source = self->rules[first].source;
    size_t next = first + 1;
    while (next < end && self->rules[next].source.data[depth] == source.data[depth]) next++;
    rule_edge edge = {(uint8_t)source.data[depth], 0};
    if (source.size == depth + 1) edge.label |= SPF_UNIT_ENDS_RULE;
    SPF_TRY(compile_node(self, first, next, depth + 1, nested, &edge.target));
    spf_buffer_append(&self->edges, &edge, sizeof edge);
    first = next;
  }
  return finish_node(self, from, base);
}

static spfast_status write_compiled_map(compiler *self, size_t count, spf_buffer *map) {
  self->positions = spf_arena_allocate(&self->arena, count, sizeof *self->positions);
  size_t most_nodes = spf_min(count * (SPF_MAX_RULE_SIZE + 1), MOST_UNITS - 1);
  if (!self->positions || !spf_index_init(&self->result_index, &self->arena, count) ||
      !spf_index_init(&self->node_index, &self->arena, most_nodes))
    return spf_out_of_memory(self->error);
  SPF_TRY(add_block(self));
  /* Unit 0 leads to the root, and its offset may not be 0. */
  SPF_ITEMS(bool, self->is_taken)[0] = true;
  SPF_ITEMS(bool, self->is_base)[0] = true;
  uint32_t root;
  SPF_TRY(compile_node(self, 0, count, 0, 0, &root));
  SPF_ITEMS(uint32_t, self->units)[0] = root << SPF_UNIT_OFFSET_SHIFT;
  uint32_t trie_size = (uint32_t)self->units.size;
  spf_buffer_append(map, &trie_size, sizeof trie_size);
  spf_buffer_append_text(map, spf_buffer_text(&self->units));
  spf_buffer_append_text(map, spf_buffer_text(&self->results));
  if (self->results.failed || map->failed) return spf_out_of_memory(self->error);
  return spf_charmap_open(&(spf_charmap){0}, spf_buffer_text(map), &self->arena, self->error);
}

spfast_status spf_compile_rules(spfast_rule *rules, size_t count, spf_buffer *map, spfast_error *error) {
  if (count == 0) return SPFAST_OK;
  qsort(rules, count, sizeof *rules, compare_sources);
  for (size_t i = 0; i < count; i++) SPF_TRY(check_rule(rules, i, error));
  const spf_buffer empty = {.allocator = map->allocator};
  compiler self = {.rules = rules,
                   .arena = {.allocator = map->allocator},
                   .edges = empty,
                   .nodes = empty,
                   .units = empty,
                   .is_taken = empty,
                   .is_base = empty,
                   .results = empty,
                   .error = error};
  spfast_status status = write_compiled_map(&self, count, map);
  spf_buffer *buffers[] = {&self.edges,    &self.nodes,   &self.units,
                           &self.is_taken, &self.is_base, &self.results};
  for (size_t i = 0; i < SPF_COUNT(buffers); i++) spf_buffer_free(buffers[i]);
  spf_arena_free(&self.arena);
  return status;
}
