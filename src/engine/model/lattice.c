#include "engine/model/lattice.h"

#include <float.h>

/* Viterbi counts a user-defined piece's bytes, but SentencePiece's lattice counts its characters. */
static float user_score(spf_text piece) {
  size_t characters = 0;
  for (size_t at = 0; at < piece.size; at++) characters += !spf_utf8_is_trail(piece.data[at]);
  return (float)(SPF_USER_SCORE_STEP * (double)(characters - 1));
}

size_t spf_edges_at(const spf_model *model, spf_text text, spf_edge edges[SPF_MOST_EDGES]) {
  const spf_unigram *unigram = &model->unigram;
  const spf_trie_unit *units = unigram->trie.units;
  size_t count = 0;
  spf_trie_unit node = units ? units[0] : (spf_trie_unit){0};
  for (size_t size = 1; units && size <= text.size; size++) {
    if (!spf_trie_step(units, &node, (uint8_t)text.data[size - 1])) break;
    if (node.value < 0) continue;
    edges[count++] = (spf_edge){spf_sized_piece_of(node.value, size), unigram->scores[node.value]};
  }
  const spf_vocabulary *vocabulary = &model->vocabulary;
  for (size_t i = 0; vocabulary->starts_user_piece[(uint8_t)text.data[0]] && i < count; i++)
    if (vocabulary->pieces[spf_piece_of(edges[i].piece)].type == SPFAST_TOKEN_USER_DEFINED)
      edges[i].score = user_score(spf_text_slice(text, 0, spf_size_of(edges[i].piece)));
  size_t character_size = spf_utf8_size(text.data[0]);
  if (count == 0 || spf_size_of(edges[0].piece) != character_size)
    edges[count++] = (spf_edge){spf_sized_piece_of(unigram->unknown_piece, character_size),
                                unigram->scores[unigram->unknown_piece]};
  return count;
}

/* All paths from a place to the word's end weigh `factor` times 2 to the `power`. With the factor kept
 * between 1 and 2, no length overflows and no logarithm is needed. */
typedef struct place {
  double power;
  float factor;
  uint32_t first_choice;
} place;

static place *start_places(const spf_lattice *lattice, spf_text word) {
  place *places = spf_buffer_scratch(lattice->scratch, spf_bytes_for(word.size + 1, sizeof *places));
  if (places) places[word.size] = (place){0, 1, 0};
  return places;
}

/* Weighs `places[0]`, where `rest` starts, from the places after it. Returns the count of its choices. */
static size_t weigh(const spf_lattice *lattice, spf_text rest, place *places, spf_choice *choices) {
  spf_edge edges[SPF_MOST_EDGES];
  double weights[SPF_MOST_EDGES]; /* first their powers, then their running sums */
  size_t count = spf_edges_at(lattice->model, rest, edges);
  double highest = -DBL_MAX;
  for (size_t i = 0; i < count; i++) {
    weights[i] = lattice->sharpness * edges[i].score + places[spf_size_of(edges[i].piece)].power;
    highest = weights[i] > highest ? weights[i] : highest;
  }
  double sum = 0;
  for (size_t i = 0; i < count; i++) {
    const place *after = &places[spf_size_of(edges[i].piece)];
    sum += after->factor * spf_exp2(weights[i] - highest);
    weights[i] = sum;
    choices[i] = (spf_choice){UINT32_MAX, edges[i].piece, after->first_choice};
  }
  double scale = 0x1p31 / sum;
  for (size_t i = 0; i + 1 < count; i++) choices[i].limit = (uint32_t)(weights[i] * scale);
  int exponent = spf_exponent_of(sum);
  places[0] = (place){highest + exponent, (float)(sum * spf_power_of_two(-exponent)), 0};
  return count;
}

static size_t previous_character(spf_text text, size_t at) {
  do at--;
  while (spf_utf8_is_trail(text.data[at]));
  return at;
}

uint32_t spf_lattice_keep(const spf_lattice *lattice, spf_text word, spf_buffer *choices) {
  place *places = start_places(lattice, word);
  if (!places) return 0;
  for (size_t at = word.size; at > 0;) {
    at = previous_character(word, at);
    spf_choice *row = spf_buffer_reserve(choices, spf_bytes_for(word.size - at + 1, sizeof *row));
    if (!row) return 0;
    size_t count = weigh(lattice, spf_text_slice(word, at, word.size), places + at, row);
    places[at].first_choice = (uint32_t)SPF_ITEM_COUNT(spf_choice, *choices);
    choices->size += count * sizeof *row;
  }
  return places[0].first_choice;
}

spf_sized_piece *spf_draw(const spf_lattice *lattice, spf_text word, spf_random *random,
                          spf_sized_piece *out) {
  place *places = start_places(lattice, word);
  if (!places) return NULL;
  spf_choice row[SPF_MOST_EDGES];
  for (size_t at = word.size; at > 0;) {
    at = previous_character(word, at);
    weigh(lattice, spf_text_slice(word, at, word.size), places + at, row);
  }
  for (size_t at = 0; at < word.size; out++) {
    weigh(lattice, spf_text_slice(word, at, word.size), places + at, row);
    *out = spf_choose(row, random)->piece;
    at += spf_size_of(*out);
  }
  return out;
}
