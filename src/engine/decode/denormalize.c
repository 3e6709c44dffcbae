#include "engine/decode/denormalize.h"

static spf_text space_of(const spf_normalizer_spec *rules) {
  return rules->escape_whitespace ? SPF_LITERAL(SPF_SPACE_MARK) : SPF_LITERAL(" ");
}

static void write_character(const spf_normalizer_spec *rules, spf_denormalizing *state, spf_text character,
                            spf_text_output *out) {
  if (character.data[0] == ' ') character = space_of(rules);
  if (rules->remove_extra_whitespace && spf_text_equal(character, space_of(rules))) {
    state->held_spaces++;
    return;
  }
  for (; state->held_spaces > 0; state->held_spaces--) spf_output_text(out, space_of(rules));
  spf_output_text(out, character);
}

static void write_result(const spf_normalizer_spec *rules, spf_denormalizing *state, spf_text result,
                         spf_text_output *out) {
  if (!state->has_begun) {
    if (rules->remove_extra_whitespace && spf_text_equal(result, SPF_LITERAL(" "))) return;
    if (rules->add_dummy_prefix) write_character(rules, state, SPF_LITERAL(" "), out);
    state->has_begun = true;
    state->drops_space = rules->remove_extra_whitespace;
  }
  while (state->drops_space && result.size && result.data[0] == ' ')
    result = spf_text_slice(result, 1, result.size);
  for (size_t at = 0; at < result.size; at += spf_utf8_size(result.data[at])) {
    write_character(rules, state, (spf_text){result.data + at, spf_utf8_size(result.data[at])}, out);
    state->drops_space = rules->remove_extra_whitespace && result.data[at] == ' ';
  }
}

static bool may_grow(const spf_charmap *map, spf_text text) {
  spf_charmap_node node = {map->root, false};
  for (size_t at = 0; at < text.size; at++)
    if (!spf_charmap_step(map, &node, (uint8_t)text.data[at])) return false;
  return spf_charmap_goes_on(map, node);
}

static void write_settled(const spf_normalizer_spec *rules, spf_denormalizing *state, bool is_last,
                          spf_text_output *out) {
  while (state->waiting_size > 0) {
    spf_text waiting = {state->waiting, state->waiting_size}, result;
    if (!is_last && may_grow(&rules->map, waiting)) return;
    size_t size = spf_charmap_match(&rules->map, waiting, &result);
    if (size == 0) size = spf_utf8_take(waiting, &result);
    write_result(rules, state, result, out);
    state->waiting_size -= size;
    memmove(state->waiting, state->waiting + size, state->waiting_size);
  }
}

void spf_denormalize(const spf_normalizer_spec *rules, spf_denormalizing *state, spf_text text,
                     spf_text_output *out) {
  for (size_t at = 0, size; at < text.size; at += size) {
    size = spf_utf8_size(text.data[at]);
    memcpy(state->waiting + state->waiting_size, text.data + at, size);
    state->waiting_size += size;
    write_settled(rules, state, false, out);
  }
}

void spf_denormalize_end(const spf_normalizer_spec *rules, spf_denormalizing *state, spf_text_output *out) {
  write_settled(rules, state, true, out);
}
