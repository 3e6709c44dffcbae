#include "engine/model/unigram.h"

#include <float.h>
#include <math.h>

/* SentencePiece's own constants. */
#define UNKNOWN_PENALTY 10.0F
enum { RECENTRE_ABOVE = 100000 }; /* a running score past this is set back to 0 */

/* A float addition is off by at most one part in 2^24. A little less leaves room for our own rounding. */
#define FLOAT_PRECISION (0x1p24F * 255 / 256)

_Static_assert(RECENTRE_ABOVE < 1L << (32 - SPF_LIMIT_SHIFT), "any limit fits its bits");
_Static_assert(SPF_STATE_COUNT_MASK < 1 << SPF_DRIFT_SHIFT, "the cache counts pieces below the drift");

/* The best path that ends at a place. While there is none, the scores are minus infinity and not NaN, which
 * Clang would mishandle under a host's -ffast-math. */
typedef struct lattice_node {
  float best, second;
  spf_sized_piece last;
} lattice_node;

spfast_status spf_unigram_build(spf_unigram *unigram, const spf_vocabulary *vocabulary, spf_arena *arena) {
  const spf_spec *spec = vocabulary->spec;
  float *scores = spf_arena_allocate(arena, (size_t)vocabulary->count, sizeof *scores);
  if (!scores) return SPFAST_ERROR_MEMORY;
  float lowest = FLT_MAX;
  for (int32_t number = 0; number < vocabulary->count; number++) {
    const spf_piece *piece = spf_piece_at(spec, number);
    if (piece->type == SPFAST_TOKEN_USER_DEFINED)
      scores[number] = (float)(SPF_USER_SCORE_STEP * (piece->size - 1));
    if (piece->type == SPFAST_TOKEN_NORMAL) scores[number] = piece->score;
    if (piece->type == SPFAST_TOKEN_NORMAL && piece->score < lowest) lowest = piece->score;
  }
  float unknown = lowest - UNKNOWN_PENALTY;
  scores[vocabulary->unknown] = unknown;
  for (int byte = 0; spec->byte_fallback && byte < 256; byte++)
    scores[spec->byte_pieces[byte]] = spf_utf8_is_trail((char)byte) ? 0 : unknown;
  *unigram = (spf_unigram){.scores = scores, .unknown_piece = vocabulary->unknown};
  return spf_vocabulary_trie(vocabulary, 1U << SPFAST_TOKEN_NORMAL | 1U << SPFAST_TOKEN_USER_DEFINED,
                             &unigram->trie);
}

/* Of equal paths, the first offered stays. Recentring absurd scores can leave a NaN, which any path replaces.
 */
SPF_INLINE void offer(lattice_node *node, float score, spf_sized_piece last, float *reach) {
  *reach = *reach > fabsf(score) ? *reach : fabsf(score);
  float best = node->best;
  uint32_t wins = -(uint32_t) !(score <= best);
  float loser = score < best ? score : best;
  node->second = node->second > loser ? node->second : loser;
  node->best = best > score ? best : score;
  node->last ^= (node->last ^ last) & wins;
}

static void recentre(lattice_node *nodes, size_t count) {
  float offset = nodes[0].best;
  for (size_t i = 0; i < count; i++) nodes[i].best -= offset;
}

static size_t walk_back(const lattice_node *nodes, size_t size, spf_path *path, spf_sized_piece *pieces) {
  size_t count = 0;
  path->score = nodes[size].best;
  path->margin = FLT_MAX;
  for (size_t at = size; at > 0; at -= spf_size_of(nodes[at].last)) {
    float lead = nodes[at].best - nodes[at].second;
    path->margin = lead < path->margin ? lead : path->margin;
    pieces[count++] = nodes[at].last;
  }
  for (size_t i = 0; i < count / 2; i++) {
    spf_sized_piece first = pieces[i];
    pieces[i] = pieces[count - 1 - i];
    pieces[count - 1 - i] = first;
  }
  return count;
}

size_t spf_viterbi(const spf_unigram *unigram, spf_text word, spf_buffer *scratch, spf_path *path,
                   spf_sized_piece *pieces) {
  lattice_node *nodes = spf_buffer_scratch(scratch, spf_bytes_for(word.size + 1, sizeof *nodes));
  if (!nodes) return 0;
  for (size_t at = 0; at <= word.size; at++) nodes[at] = (lattice_node){-INFINITY, -INFINITY, 0};
  nodes[0].best = path->score;
  const spf_trie_unit *units = unigram->trie.units;
  const float *scores = unigram->scores;
  float reach = 0;
  for (size_t begin = 0, next; begin < word.size; begin = next) {
    next = begin + spf_utf8_size(word.data[begin]);
    float before = nodes[begin].best;
    if (SPF_UNLIKELY(fabsf(before) > RECENTRE_ABOVE)) {
      recentre(nodes + begin, spf_min(word.size - begin, SPF_MAX_PIECE_SIZE) + 1);
      before = 0;
    }
    bool is_known = false;
    spf_trie_unit node = units ? units[0] : (spf_trie_unit){0};
    for (size_t end = begin + 1; units && end <= word.size; end++) {
      if (!spf_trie_step(units, &node, (uint8_t)word.data[end - 1])) break;
      if (node.value < 0) continue;
      offer(&nodes[end], scores[node.value] + before, spf_sized_piece_of(node.value, end - begin), &reach);
      is_known |= end == next;
    }
    if (!is_known)
      offer(&nodes[next], scores[unigram->unknown_piece] + before,
            spf_sized_piece_of(unigram->unknown_piece, next - begin), &reach);
  }
  path->reach = reach;
  return walk_back(nodes, word.size, path, pieces);
}

/* The path has `piece_count` additions and a rival at most `word_size`, so the path holds while that much
 * rounding stays under the margin. Sums inside the word reach `swing` past the running score, which counts
 * once more for the error in the margin itself, and none of them may be large enough to be recentred. Adding
 * zeros rounds nothing, so among such paths even a tie is certain. */
spf_tolerance spf_tolerance_of(spf_path path, size_t word_size, size_t piece_count) {
  const float rounding = 1.0F / 128; /* of one addition below RECENTRE_ABOVE */
  float swing = path.reach + 2 + 2 * (float)word_size * rounding;
  float tolerated = path.margin * FLOAT_PRECISION / (float)(word_size + piece_count) - swing;
  if (path.reach == 0) tolerated = RECENTRE_ABOVE;
  float limit = (tolerated < RECENTRE_ABOVE ? tolerated : RECENTRE_ABOVE) - swing;
  float drift = fabsf(path.score) + 2 + (float)word_size * rounding;
  bool is_ever_certain = limit >= 1 && drift < SPF_MOST_DRIFT;
  return is_ever_certain ? (uint32_t)limit << SPF_LIMIT_SHIFT | (uint32_t)drift << SPF_DRIFT_SHIFT : 0;
}
