#include "train/coverage.h"

#include <stdlib.h>

#define NEVER SIZE_MAX

typedef struct candidate {
  spf_letter letter;
  uint64_t saving;
  size_t needed_from; /* the fewest merges that hold the letter, or NEVER */
} candidate;

static int compare_savings(const void *a, const void *b) {
  const candidate *left = a, *right = b;
  if (left->saving != right->saving) return left->saving > right->saving ? -1 : 1;
  if (left->letter.count != right->letter.count) return left->letter.count > right->letter.count ? -1 : 1;
  return left->letter.character - right->letter.character;
}

/* What one more merge brings with it. */
typedef struct merge_cost {
  size_t letters;           /* that no earlier merge holds */
  size_t chosen_letters;    /* those of them that have been chosen for their own sake */
  uint64_t unchosen_saving; /* of the others */
} merge_cost;

/* Candidates are sorted, and the first `useful` save something. Each merge leaves less room for letters of
 * their own, so those are given up from the last, and none ever comes back. */
static size_t best_merge_count(const spf_merger *merger, const candidate *candidates, size_t useful,
                               merge_cost *costs, size_t most) {
  const uint64_t *merge_savings = SPF_ITEMS(uint64_t, merger->merge_counts);
  size_t best = 0, end = useful, pieces = useful;
  uint64_t saving = 0, best_saving = 0;
  for (size_t i = 0; i < useful; i++) saving += candidates[i].saving;
  for (size_t merges = 0; merges <= spf_merges_made(merger); merges++) {
    if (merges > 0) {
      pieces += 1 + costs[merges].letters - costs[merges].chosen_letters;
      saving += merge_savings[merges - 1] + costs[merges].unchosen_saving;
    }
    for (; pieces > most && end > 0; end--) {
      const candidate *last = &candidates[end - 1];
      if (last->needed_from <= merges) continue;
      pieces--;
      saving -= last->saving;
      if (last->needed_from == NEVER) continue;
      costs[last->needed_from].chosen_letters--;
      costs[last->needed_from].unchosen_saving += last->saving;
    }
    if (pieces > most) break;
    if (saving < best_saving) continue;
    best_saving = saving;
    best = merges;
  }
  return best;
}

/* Fills both arrays, and gives the number of letters that save something. */
static size_t list_candidates(const spf_merger *merger, const spf_alphabet *alphabet, candidate *candidates,
                              merge_cost *costs) {
  size_t useful = 0;
  for (size_t i = 0; i < alphabet->size; i++) {
    spf_letter letter = alphabet->letters[i];
    char bytes[4];
    candidates[i] = (candidate){letter, letter.count * (spf_utf8_put(letter.character, bytes) - 1), NEVER};
    useful += candidates[i].saving > 0;
  }
  for (size_t merges = 1; merges <= spf_merges_made(merger); merges++) {
    spf_symbol symbol = spf_merged_symbol(merger, merges - 1);
    for (size_t at = 0; at < symbol.length; at++) {
      candidate *held = &candidates[alphabet->numbers[spf_spelling_of(&merger->pairs, symbol)[at]] - 1];
      if (held->needed_from != NEVER) continue;
      held->needed_from = merges;
      costs[merges].letters++;
      costs[merges].chosen_letters += held->saving > 0;
    }
  }
  return useful;
}

static void learn_mix(spf_learned *learned, const spf_merger *merger, const spf_alphabet *alphabet,
                      size_t most, candidate *by_letter, merge_cost *costs) {
  size_t useful = list_candidates(merger, alphabet, by_letter, costs);
  candidate *by_saving = memcpy(by_letter + alphabet->size, by_letter, alphabet->size * sizeof *by_letter);
  qsort(by_saving, alphabet->size, sizeof *by_saving, compare_savings);
  size_t merges = best_merge_count(merger, by_saving, useful, costs, most);
  spf_learn_merges(learned, merger, merges);
  for (int32_t character = 0; character < SPF_CODE_POINT_COUNT; character++)
    if (alphabet->numbers[character] && by_letter[alphabet->numbers[character] - 1].needed_from <= merges)
      spf_learn_in_order(learned, &character, 1);
  for (size_t i = 0; i < useful && spf_learned_count(learned) < most; i++)
    if (by_saving[i].needed_from > merges) spf_learn_in_order(learned, &by_saving[i].letter.character, 1);
}

bool spf_learn_best_mix(spf_learned *learned, const spf_merger *merger, const spf_alphabet *alphabet,
                        size_t most) {
  spf_arena arena = {.allocator = alphabet->allocator};
  candidate *candidates = spf_arena_allocate(&arena, 2 * alphabet->size, sizeof *candidates);
  merge_cost *costs = spf_arena_allocate(&arena, spf_merges_made(merger) + 1, sizeof *costs);
  bool has_memory = candidates && costs;
  if (has_memory) learn_mix(learned, merger, alphabet, most, candidates, costs);
  spf_arena_free(&arena);
  return has_memory;
}
