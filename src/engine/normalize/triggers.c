/* Builds a normalizer: works out at which characters it has anything to do. */
#include "engine/normalize/normalize.h"

/* A real map takes some tens of thousands. One that takes more just triggers everywhere. */
enum { MOST_STEPS = 2000000 };

typedef struct rule_walk {
  spf_normalizer *normalizer;
  bool *is_queued; /* per base */
  uint32_t *queue; /* the bases that a whole character leads to */
  size_t queued, steps;
  bool is_irregular; /* too large, or some rule is not made of whole characters */
} rule_walk;

static void add_trigger(spf_triggers *triggers, const char *character) {
  uint8_t lead = (uint8_t)character[0];
  if (lead < 0x80)
    spf_ascii_set_add(&triggers->ascii, (char)lead);
  else
    triggers->wide[spf_wide_index(character)] |= lead < 0xE0 ? UINT64_MAX : 1ULL << (character[2] & 63);
}

/* By their first two bytes: overlong forms, surrogates, and what lies past U+10FFFF. */
static void add_invalid_starts(spf_triggers *triggers) {
  static const uint16_t ranges[][2] = {
      {0xC080, 0xC1BF}, {0xE080, 0xE09F}, {0xEDA0, 0xEDBF}, {0xF080, 0xF08F}, {0xF490, 0xFFBF}};
  for (size_t i = 0; i < SPF_COUNT(ranges); i++) {
    size_t first = spf_wide_index((const char[]){(char)(ranges[i][0] >> 8), (char)ranges[i][0]});
    size_t last = spf_wide_index((const char[]){(char)(ranges[i][1] >> 8), (char)ranges[i][1]});
    memset(triggers->wide + first, 0xFF, (last - first + 1) * sizeof *triggers->wide);
  }
}

/* Visits each character that leads on from `base`, of which `size` bytes are in `character` already. */
static void walk_characters(rule_walk *walk, uint32_t base, bool is_first, char character[4], size_t size) {
  const spf_charmap *map = &walk->normalizer->map;
  for (uint32_t i = map->child_starts[base]; i < map->child_starts[base + 1] && !walk->is_irregular; i++) {
    spf_charmap_node node = {base, false};
    spf_charmap_step(map, &node, map->child_bytes[i]);
    character[size] = (char)map->child_bytes[i];
    bool is_whole = size + 1 >= spf_utf8_size(character[0]);
    bool is_misplaced = spf_utf8_is_trail(character[size]) != (size > 0);
    walk->steps++;
    walk->is_irregular = walk->steps > MOST_STEPS || is_misplaced || (node.ends_rule && !is_whole);
    if (walk->is_irregular) return;
    if (!is_whole) {
      walk_characters(walk, node.base, is_first, character, size + 1);
      continue;
    }
    if (node.ends_rule || !is_first) add_trigger(&walk->normalizer->triggers, character);
    if (size == 0 && !is_first) walk->normalizer->ascii_continues_rule = true;
    if (!walk->is_queued[node.base]) walk->queue[walk->queued++] = node.base;
    walk->is_queued[node.base] = true;
  }
}

static spfast_status add_rule_triggers(spf_normalizer *normalizer, const spfast_allocator *allocator) {
  size_t count = normalizer->map.unit_count;
  uint32_t *queue = spf_allocate_zeroed(allocator, count, sizeof *queue + sizeof(bool));
  if (!queue) return SPFAST_ERROR_MEMORY;
  rule_walk walk = {.normalizer = normalizer, .is_queued = (bool *)(queue + count), .queue = queue};
  char character[4] = {0};
  walk_characters(&walk, normalizer->map.root, true, character, 0);
  for (size_t i = 0; i < walk.queued; i++) walk_characters(&walk, queue[i], false, character, 0);
  if (walk.is_irregular) {
    memset(&normalizer->triggers.ascii, 0xFF, sizeof normalizer->triggers.ascii);
    memset(normalizer->triggers.wide, 0xFF, sizeof normalizer->triggers.wide);
  }
  spf_release(allocator, queue);
  return SPFAST_OK;
}

static spfast_status add_user_pieces(spf_normalizer *normalizer, const spf_spec *spec) {
  spf_buffer keys = {.allocator = &spec->allocator};
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
    if (spf_piece_at(spec, piece)->type != SPFAST_TOKEN_USER_DEFINED) continue;
    spf_text text = spf_piece_text(spec, piece);
    spf_trie_add_key(&keys, text, piece);
    add_trigger(&normalizer->triggers, text.data);
  }
  return spf_trie_build(&normalizer->user_pieces, &keys);
}

static bool is_blank(const spf_normalizer *normalizer, uint8_t byte) {
  const spf_charmap *map = &normalizer->map;
  const spf_trie_unit *users = normalizer->user_pieces.units;
  if (users && spf_trie_step(users, &(spf_trie_unit){users->base_and_byte}, byte)) return false;
  spf_charmap_node node = {map->root, false};
  if (!map->units || !spf_charmap_step(map, &node, byte)) return byte == ' ';
  return node.ends_rule && !spf_charmap_goes_on(map, node) && strcmp(spf_charmap_result(map, node), " ") == 0;
}

spfast_status spf_normalizer_build(spf_normalizer *normalizer, const spf_spec *spec, bool is_verbatim) {
  if (!is_verbatim) normalizer->map = spec->normalizer.map;
  normalizer->trims = !is_verbatim && spec->normalizer.remove_extra_whitespace;
  normalizer->triggers.double_space = normalizer->trims;
  normalizer->escapes = spec->normalizer.escape_whitespace;
  normalizer->dummy_is_suffix = spec->whitespace_as_suffix;
  add_invalid_starts(&normalizer->triggers);
  if (normalizer->escapes) add_trigger(&normalizer->triggers, SPF_SPACE_MARK);
  if (normalizer->map.units) SPF_TRY(add_rule_triggers(normalizer, &spec->allocator));
  /* With no rules and no trimming, there is nothing to protect a user-defined piece from. */
  if (normalizer->map.units || normalizer->trims) SPF_TRY(add_user_pieces(normalizer, spec));
  for (int byte = 0; byte <= ' '; byte++) normalizer->is_blank[byte] = is_blank(normalizer, (uint8_t)byte);
  return SPFAST_OK;
}

void spf_normalizer_free(spf_normalizer *normalizer, const spf_spec *spec) {
  spf_trie_free(&normalizer->user_pieces, &spec->allocator);
}

size_t spf_plain_character(const spf_normalizer *normalizer, spf_text text) {
  int32_t code_point;
  char character[4] = {0};
  size_t size = spf_utf8_next(text, &code_point);
  if (size == 0) return 0;
  memcpy(character, text.data, size);
  bool triggers = size == 1 ? spf_ascii_set_has(&normalizer->triggers.ascii, character[0])
                            : spf_is_wide_trigger(&normalizer->triggers, character);
  return triggers ? 0 : size;
}
