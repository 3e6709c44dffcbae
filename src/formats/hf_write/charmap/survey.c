#include "formats/hf_write/charmap/survey.h"

#include <stdlib.h>

#include "formats/hf_write/charmap/graphemes.h"
#include "formats/hf_write/charmap/nfc.h"
#include "formats/hf_write/steps/texts.h"

enum {
  MOST_EDGES_FOLLOWED = 4000000, /* the standard maps take under 100,000 */
  MOST_STATES = 4096,
  MOST_EXCEPTIONS = 4096
};

/* Many keys lead to one node of the map, nearly always with the same composition, and so the same state. */
typedef struct visit {
  uint32_t hash; /* of that composition; 0 if the node is unseen */
  int32_t state;
} visit;

typedef struct walker {
  spf_rule_survey *survey;
  const spf_charmap *map;
  spf_arena *arena;
  visit *visits;      /* by node */
  spf_index states;   /* finds a state by its edges */
  spf_buffer pending; /* spf_rule_edge: of the nodes being visited */
  size_t edges_followed;
  bool failed;
  char key[SPF_MAX_RULE_SIZE + 4];
} walker;

static void add_code_point(spf_buffer *list, int32_t code_point) {
  spf_buffer_append(list, &code_point, sizeof code_point);
}

static spf_text keep_key(walker *self, size_t size) {
  spf_text key = spf_arena_copy(self->arena, (spf_text){self->key, size});
  if (!key.data) self->failed = true;
  return key.data ? key : SPF_LITERAL("");
}

static void add_exception(walker *self, size_t key_size, spf_text result) {
  spf_buffer *exceptions = &self->survey->exceptions;
  if (SPF_ITEM_COUNT(spf_exception, *exceptions) == MOST_EXCEPTIONS)
    self->survey->is_incomplete = true;
  else
    spf_buffer_append(exceptions, &(spf_exception){keep_key(self, key_size), result, .is_piece = false},
                      sizeof(spf_exception));
}

static bool starts_with_mark(spf_text text) {
  return text.size > 0 && spf_may_compose(spf_code_point_at(text, 0));
}

static void note_single_rule(walker *self, int32_t code_point, spf_text result) {
  if (result.size == 0) add_code_point(&self->survey->deleted, code_point);
  if (starts_with_mark(result) && !spf_may_compose(code_point))
    add_code_point(&self->survey->joiners, code_point);
}

static int by_target(const void *first, const void *second) {
  const spf_rule_edge *a = first, *b = second;
  return a->target != b->target ? a->target - b->target : a->code_point - b->code_point;
}

static inline spf_text state_key(const void *survey, int32_t state) {
  size_t count;
  const spf_rule_edge *edges = spf_edges_of(survey, state, &count);
  return (spf_text){(const char *)edges, count * sizeof *edges};
}

/* The state that has the pending edges from `begin` on, which it takes off that list. */
static int32_t make_state(walker *self, size_t begin) {
  spf_rule_survey *survey = self->survey;
  if (self->pending.size == begin) return 0;
  spf_text edges = {self->pending.data + begin, self->pending.size - begin};
  qsort(self->pending.data + begin, edges.size / sizeof(spf_rule_edge), sizeof(spf_rule_edge), by_target);
  self->pending.size = begin;
  int32_t next = (int32_t)SPF_ITEM_COUNT(size_t, survey->edge_ends);
  if (next == MOST_STATES) survey->is_incomplete = true;
  if (next == MOST_STATES || !spf_buffer_reserve(&survey->edges, edges.size) ||
      !spf_buffer_reserve(&survey->edge_ends, sizeof(size_t)))
    return 0;
  int32_t known = spf_index_enter(&self->states, state_key, survey, edges, next);
  if (known >= 0) return known;
  spf_buffer_append_text(&survey->edges, edges);
  spf_buffer_append(&survey->edge_ends, &(size_t){SPF_ITEM_COUNT(spf_rule_edge, survey->edges)},
                    sizeof(size_t));
  return next;
}

static void visit_bytes(walker *self, uint32_t base, size_t begin, size_t size,
                        const spf_composition *composed);

/* The state of the regular rules that extend the key of `size` bytes; 0 if there are none. */
static int32_t state_below(walker *self, uint32_t base, size_t size, const spf_composition *composed) {
  size_t used_size = sizeof(int32_t) * (size_t)(composed->count < 0 ? 1 : composed->count + 1);
  uint32_t hash = (uint32_t)(spf_hash((const char *)composed, used_size, 1) >> 32) | 1;
  if (self->visits[base].hash == hash) return self->visits[base].state;
  size_t begin = self->pending.size, exceptions_before = self->survey->exceptions.size;
  visit_bytes(self, base, size, size, composed);
  int32_t state = make_state(self, begin);
  /* Each key of an exception must be listed, so those nodes are walked every time. */
  if (self->survey->exceptions.size == exceptions_before) self->visits[base] = (visit){hash, state};
  return state;
}

/* Starts `composed` with a key's first character, which the map turns into `mapped`. Returns whether a rule
 * for that character alone needs no step of its own. */
static bool start_key(spf_composition *composed, int32_t code_point, spf_text mapped, bool goes_on) {
  bool runs_nfc = composed->count != SPF_UNPREDICTABLE;
  if (mapped.size == 0) composed->count = SPF_UNPREDICTABLE;
  if (goes_on) spf_compose(composed, mapped);
  return !spf_joins_next(code_point) && (!runs_nfc || spf_is_composed(mapped));
}

/* Adds a later character of a key to `composed`. */
static void extend_key(const walker *self, spf_composition *composed, spf_text character, bool ends_rule) {
  spf_text mapped = character;
  spf_charmap_match(self->map, character, &mapped);
  bool stays_apart = spf_compose(composed, mapped);
  /* Where no rule ends, SentencePiece leaves the characters apart, and NFC must too. */
  if (!starts_with_mark(mapped) || (!ends_rule && !stays_apart)) composed->count = SPF_UNPREDICTABLE;
}

/* The key has just gained a character, from `begin` to `size`. `composed` is the key before that, with each
 * of its characters mapped. */
static void visit_character(walker *self, spf_charmap_node node, size_t begin, size_t size,
                            spf_composition composed) {
  spf_text character = {self->key + begin, size - begin};
  int32_t code_point;
  if (!spf_utf8_next(character, &code_point)) return; /* no valid text leads here */
  spf_text result = spf_text_of(node.ends_rule ? spf_charmap_result(self->map, node) : "");
  if (!self->survey->double_space_key.size && result.size > 1 && strstr(result.data, "  "))
    self->survey->double_space_key = keep_key(self, size);
  if (spf_has_marker_character(character) || spf_has_marker_character(result))
    self->survey->is_incomplete = true;

  bool goes_on = spf_charmap_goes_on(self->map, node);
  bool is_regular;
  if (begin == 0) {
    if (node.ends_rule) note_single_rule(self, code_point, result);
    is_regular = start_key(&composed, code_point, node.ends_rule ? result : character, goes_on);
  } else {
    extend_key(self, &composed, character, node.ends_rule);
    is_regular = !node.ends_rule || spf_composition_spells(&composed, result);
  }
  if (!is_regular) composed.count = SPF_UNPREDICTABLE;
  if (node.ends_rule && !is_regular) add_exception(self, size, result);

  int32_t target = goes_on ? state_below(self, node.base, size, &composed) : 0;
  bool ends_regular_rule = begin > 0 && node.ends_rule && is_regular;
  if (target != 0 || ends_regular_rule)
    spf_buffer_append(&self->pending, &(spf_rule_edge){code_point, target}, sizeof(spf_rule_edge));
}

/* Follows each byte that can extend the key of `size` bytes, whose last character starts at `begin`. The
 * depth is at most SPF_MAX_RULE_SIZE. */
static void visit_bytes(walker *self, uint32_t base, size_t begin, size_t size,
                        const spf_composition *composed) {
  const spf_charmap *map = self->map;
  for (uint32_t i = map->child_starts[base]; i < map->child_starts[base + 1]; i++) {
    self->edges_followed++;
    if (self->edges_followed > MOST_EDGES_FOLLOWED) self->survey->is_incomplete = true;
    if (self->survey->is_incomplete) return;
    spf_charmap_node node = {base, false};
    spf_charmap_step(map, &node, map->child_bytes[i]);
    self->key[size] = (char)map->child_bytes[i];
    if (size + 1 - begin == spf_utf8_size(self->key[begin]))
      visit_character(self, node, begin, size + 1, *composed);
    else if (node.ends_rule)
      self->survey->is_incomplete = true;
    else
      visit_bytes(self, node.base, begin, size + 1, composed);
  }
}

bool spf_survey_rules(spf_rule_survey *survey, const spf_charmap *map, spf_arena *arena) {
  spf_buffer empty = {.allocator = arena->allocator};
  *survey = (spf_rule_survey){
      .edges = empty, .edge_ends = empty, .joiners = empty, .deleted = empty, .exceptions = empty};
  walker self = {survey, map, arena, spf_arena_allocate(arena, map->unit_count, sizeof(visit)),
                 .pending = empty};
  spf_buffer_append(&survey->edge_ends, &(size_t){0}, sizeof(size_t));
  if (!self.visits || survey->edge_ends.failed || !spf_index_init(&self.states, arena, MOST_STATES))
    return false;
  visit_bytes(&self, map->root, 0, 0,
              &(spf_composition){.count = spf_map_allows_nfc(map) ? 0 : SPF_UNPREDICTABLE});
  survey->root = make_state(&self, 0);
  bool failed = self.failed || self.pending.failed || survey->edges.failed || survey->edge_ends.failed ||
                survey->joiners.failed || survey->deleted.failed || survey->exceptions.failed;
  spf_buffer_free(&self.pending);
  return !failed;
}

void spf_rule_survey_free(spf_rule_survey *survey) {
  spf_buffer_free(&survey->edges);
  spf_buffer_free(&survey->edge_ends);
  spf_buffer_free(&survey->joiners);
  spf_buffer_free(&survey->deleted);
  spf_buffer_free(&survey->exceptions);
}
