#include "formats/hf_write/charmap/compose.h"

#include <stdlib.h>
#include <utf8proc.h>

enum {
  MOST_STEPS = 4000000, /* the standard maps take under 100,000 */
  MOST_SHAPES = 4096,
  MOST_EXCEPTIONS = 4096,
  MOST_COMPOSED = 12
};

/* The characters of a key so far, mapped and composed. */
typedef struct composed {
  int32_t count; /* -1 if NFC cannot be relied on for it */
  int32_t code_points[MOST_COMPOSED];
} composed;

/* A node is reached by many keys, nearly always with one composition. */
typedef struct visit {
  uint32_t hash; /* of that composition; 0 if unseen */
  int32_t shape;
} visit;

typedef struct walker {
  spf_rule_survey *survey;
  const spf_charmap *map;
  spf_arena *arena;
  visit *visits;
  spf_index shapes;
  spf_buffer pending; /* spf_shape_edge: of the nodes being visited */
  size_t steps;
  bool failed;
  char key[SPF_MAX_RULE_SIZE + 4];
} walker;

static int combining_class(int32_t code_point) {
  return code_point < 0x300 ? 0 : utf8proc_get_property(code_point)->combining_class;
}

/* 0 if there is none in Unicode 9, which is what `tokenizers` 0.20 composes by. */
static int32_t composite_of(int32_t first, int32_t second) {
  int32_t pair[2] = {first, second};
  if (second < 0x300 || utf8proc_normalize_utf32(pair, 2, UTF8PROC_COMPOSE | UTF8PROC_STABLE) != 1) return 0;
  bool is_later = pair[0] > 0xFFFF &&
                  (pair[0] < 0x1109A || pair[0] > 0x115BB || (pair[0] >= 0x11380 && pair[0] < 0x11400));
  return is_later ? 0 : pair[0];
}

/* Composes in the order given, so it leaves out the keys that NFC would reorder first. */
static void compose(composed *state, int32_t code_point) {
  if (state->count < 0) return;
  int32_t *last = state->count ? &state->code_points[state->count - 1] : NULL;
  int32_t composite = last ? composite_of(*last, code_point) : 0;
  int class = combining_class(code_point);
  if (composite)
    *last = composite;
  else if (state->count == MOST_COMPOSED || (last && class && combining_class(*last) > class))
    state->count = -1;
  else
    state->code_points[state->count++] = code_point;
}

static void compose_text(composed *state, spf_text text) {
  int32_t code_point;
  for (size_t at = 0, size; (size = spf_utf8_next(spf_text_slice(text, at, text.size), &code_point));
       at += size)
    compose(state, code_point);
}

static bool spells(const composed *state, spf_text text) {
  int32_t code_point;
  size_t at = 0;
  for (int32_t i = 0; i < state->count; i++) {
    size_t size = spf_utf8_next(spf_text_slice(text, at, text.size), &code_point);
    if (size == 0 || code_point != state->code_points[i]) return false;
    at += size;
  }
  return state->count >= 0 && at == text.size;
}

/* Whether NFC leaves the character alone. */
static bool is_stable(int32_t code_point) {
  if (code_point < 0x340 || utf8proc_get_property(code_point)->decomp_seqindex == UINT16_MAX ||
      utf8proc_get_property(code_point)->decomp_type)
    return true;
  int32_t parts[8];
  utf8proc_ssize_t count =
      utf8proc_decompose_char(code_point, parts, SPF_COUNT(parts), UTF8PROC_COMPOSE, NULL);
  return utf8proc_normalize_utf32(parts, count, UTF8PROC_COMPOSE | UTF8PROC_STABLE) == 1 &&
         parts[0] == code_point;
}

bool spf_is_composed(spf_text text) {
  int32_t code_point, starter = 0;
  int last_class = 0;
  for (size_t at = 0, size; (size = spf_utf8_next(spf_text_slice(text, at, text.size), &code_point));
       at += size) {
    int class = combining_class(code_point);
    bool is_blocked = last_class > 0 && last_class >= class;
    if (!is_stable(code_point) || (class > 0 && last_class > class) ||
        (!is_blocked && composite_of(starter, code_point)))
      return false;
    if (class == 0) starter = code_point;
    last_class = class;
  }
  return true;
}

/* NFC runs on the whole text, so the map must have replaced every character that NFC would. */
static bool allows_nfc(const spf_charmap *map) {
  static const int32_t unstable[][2] = {
      {0x340, 0x387},   {0x958, 0xB5D},   {0xF43, 0xFB9},   {0x1F71, 0x2001},   {0x2126, 0x212B},
      {0x2329, 0x232A}, {0x2ADC, 0x2ADC}, {0xF900, 0xFB4E}, {0x1D15E, 0x1D1C0}, {0x2F800, 0x2FA1D}};
  for (size_t i = 0; i < SPF_COUNT(unstable); i++)
    for (int32_t code_point = unstable[i][0]; code_point <= unstable[i][1]; code_point++) {
      uint8_t bytes[4];
      spf_text text = {(const char *)bytes, (size_t)utf8proc_encode_char(code_point, bytes)}, result;
      if (!spf_charmap_match(map, text, &result) && !is_stable(code_point)) return false;
    }
  return true;
}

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

bool spf_is_mark(int32_t code_point) {
  utf8proc_category_t category = utf8proc_category(code_point);
  return category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
}

static void note_single_rule(walker *self, int32_t code_point, spf_text result) {
  int32_t first;
  if (!spf_utf8_next(result, &first))
    add_code_point(&self->survey->deleted, code_point);
  else if ((first >= 0x1160 && first <= 0x11FF) ||
           (first >= 0x300 && spf_is_mark(first) && !spf_is_mark(code_point)))
    add_code_point(&self->survey->joiners, code_point);
}

static int by_target(const void *first, const void *second) {
  const spf_shape_edge *a = first, *b = second;
  return a->shape != b->shape ? a->shape - b->shape : a->code_point - b->code_point;
}

static inline spf_text shape_key(const void *survey, int32_t shape) {
  size_t count;
  const spf_shape_edge *edges = spf_shape_edges(survey, shape, &count);
  return (spf_text){(const char *)edges, count * sizeof *edges};
}

/* Takes the pending edges from `begin` on. */
static int32_t make_shape(walker *self, size_t begin) {
  spf_rule_survey *survey = self->survey;
  if (self->pending.size == begin) return 0;
  spf_text edges = {self->pending.data + begin, self->pending.size - begin};
  qsort(self->pending.data + begin, edges.size / sizeof(spf_shape_edge), sizeof(spf_shape_edge), by_target);
  self->pending.size = begin;
  int32_t next = (int32_t)SPF_ITEM_COUNT(size_t, survey->edge_ends);
  if (next == MOST_SHAPES) survey->is_incomplete = true;
  if (next == MOST_SHAPES || !spf_buffer_reserve(&survey->edges, edges.size) ||
      !spf_buffer_reserve(&survey->edge_ends, sizeof(size_t)))
    return 0;
  int32_t known = spf_index_enter(&self->shapes, shape_key, survey, edges, next);
  if (known >= 0) return known;
  spf_buffer_append_text(&survey->edges, edges);
  spf_buffer_append(&survey->edge_ends, &(size_t){SPF_ITEM_COUNT(spf_shape_edge, survey->edges)},
                    sizeof(size_t));
  return next;
}

static void visit_bytes(walker *self, uint32_t base, size_t begin, size_t size, const composed *state);

/* The shape of the regular rules that extend the key of `size` bytes; 0 if there are none. */
static int32_t shape_below(walker *self, uint32_t base, size_t size, const composed *state) {
  if (self->map->child_starts[base] == self->map->child_starts[base + 1]) return 0;
  size_t state_size = sizeof(int32_t) * (size_t)(state->count < 0 ? 1 : state->count + 1);
  uint32_t hash = (uint32_t)(spf_hash((const char *)state, state_size, 1) >> 32) | 1;
  if (self->visits[base].hash == hash) return self->visits[base].shape;
  size_t begin = self->pending.size, exceptions_before = self->survey->exceptions.size;
  visit_bytes(self, base, size, size, state);
  int32_t shape = make_shape(self, begin);
  /* Each key of an exception must be listed, so those nodes are walked every time. */
  if (self->survey->exceptions.size == exceptions_before) self->visits[base] = (visit){hash, shape};
  return shape;
}

/* The key has just gained a character, from `begin` to `size`. */
static void visit_character(walker *self, spf_charmap_node node, size_t begin, size_t size, composed state) {
  spf_text character = {self->key + begin, size - begin}, image = character;
  spf_text result = spf_text_of(node.ends_rule ? spf_charmap_result(self->map, node) : "");
  int32_t code_point;
  if (!spf_utf8_next(character, &code_point)) return; /* no valid text leads here */
  if (!self->survey->spaced.size && result.size > 1 && strstr(result.data, "  "))
    self->survey->spaced = keep_key(self, size);
  if (begin == 0 && node.ends_rule) note_single_rule(self, code_point, image = result);
  if (begin > 0) spf_charmap_match(self->map, character, &image);

  bool is_regular = begin > 0 || state.count < 0 || spf_is_composed(image);
  if (begin > 0 || self->map->child_starts[node.base] < self->map->child_starts[node.base + 1]) {
    int32_t count_before = state.count;
    compose_text(&state, image);
    /* Where no rule ends, SentencePiece leaves the characters apart, and NFC must too. */
    if (begin > 0 && !node.ends_rule && state.count <= count_before) state.count = -1;
    if (begin > 0 && node.ends_rule) is_regular = spells(&state, result);
  }
  if (!is_regular) state.count = -1;
  if (node.ends_rule && !is_regular) add_exception(self, size, result);
  int32_t shape = shape_below(self, node.base, size, &state);
  if (shape == 0 && !(begin > 0 && node.ends_rule && is_regular)) return;
  spf_buffer_append(&self->pending, &(spf_shape_edge){code_point, shape}, sizeof(spf_shape_edge));
}

/* The map's check has limited the depth. */
static void visit_bytes(walker *self, uint32_t base, size_t begin, size_t size, const composed *state) {
  const spf_charmap *map = self->map;
  for (uint32_t i = map->child_starts[base]; i < map->child_starts[base + 1]; i++) {
    if (++self->steps > MOST_STEPS) self->survey->is_incomplete = true;
    if (self->survey->is_incomplete) return;
    spf_charmap_node node = {base, false};
    spf_charmap_step(map, &node, map->child_bytes[i]);
    self->key[size] = (char)map->child_bytes[i];
    if (size + 1 - begin == spf_utf8_size(self->key[begin]))
      visit_character(self, node, begin, size + 1, *state);
    else if (node.ends_rule)
      self->survey->is_incomplete = true;
    else
      visit_bytes(self, node.base, begin, size + 1, state);
  }
}

bool spf_survey_rules(spf_rule_survey *survey, const spf_charmap *map, spf_arena *arena) {
  spf_buffer empty = {.allocator = arena->allocator};
  *survey = (spf_rule_survey){
      .edges = empty, .edge_ends = empty, .joiners = empty, .deleted = empty, .exceptions = empty};
  walker self = {survey, map, arena, spf_arena_allocate(arena, map->unit_count, sizeof(visit)),
                 .pending = empty};
  spf_buffer_append(&survey->edge_ends, &(size_t){0}, sizeof(size_t));
  if (!self.visits || survey->edge_ends.failed || !spf_index_init(&self.shapes, arena, MOST_SHAPES))
    return false;
  visit_bytes(&self, map->root, 0, 0, &(composed){.count = allows_nfc(map) ? 0 : -1});
  survey->root = make_shape(&self, 0);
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
