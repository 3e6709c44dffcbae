#include "train/paths.h"

#include <float.h>

#include "engine/model/chance.h"

enum { TASK_POSITIONS = 1 << 15 };

void spf_paths_init(spf_paths *self, const spf_corpus *corpus, const spf_alphabet *alphabet, size_t threads) {
  const spf_buffer empty = {.allocator = alphabet->allocator};
  *self = (spf_paths){corpus, alphabet, threads, empty};
  for (size_t i = 0; i < threads; i++) {
    self->tallies[i] = empty;
    self->scratch[i] = empty;
  }
}

void spf_paths_free(spf_paths *self) {
  for (size_t i = 0; i < self->threads; i++) {
    spf_buffer_free(&self->tallies[i]);
    spf_buffer_free(&self->scratch[i]);
  }
  spf_release(self->candidates.allocator, self->longest);
  spf_buffer_free(&self->candidates);
  *self = (spf_paths){0};
}

/* One word, or a part of one. */
typedef struct stretch {
  const spf_candidate *candidates;
  const uint32_t *longest;
  size_t length;
} stretch;

/* ---- All paths ---- */

/* The paths from a place to the word's end have the probability mass / 2^(SCALE_BITS * scale), so no word is
 * too long. `flow` is how many of the word's occurrences pass through the place. */
typedef struct place {
  double mass, flow;
  int scale;
} place;

enum { SCALE_BITS = 256 };

SPF_INLINE double rescaled(double mass, int from, int to) {
  if (!SPF_UNLIKELY(from != to)) return mass;
  return from - to > 2 ? 0 : mass * spf_power_of_two((to - from) * SCALE_BITS);
}

SPF_INLINE place weigh_place(const spf_candidate *candidates, uint32_t number, const place *here) {
  place sum = {0, 0, here[candidates[number].length].scale};
  for (; number != SPF_NO_CANDIDATE; number = candidates[number].prefix) {
    const place *after = here + candidates[number].length;
    if (SPF_UNLIKELY(after->scale < sum.scale))
      sum = (place){rescaled(sum.mass, sum.scale, after->scale), 0, after->scale};
    sum.mass += rescaled(candidates[number].probability * after->mass, after->scale, sum.scale);
  }
  if (SPF_UNLIKELY(sum.mass < spf_power_of_two(-SCALE_BITS)))
    sum = (place){sum.mass * spf_power_of_two(SCALE_BITS), 0, sum.scale + 1};
  return sum;
}

static void tally_all_paths(stretch word, uint64_t weight, void *scratch, uint64_t *tallies) {
  const spf_candidate *candidates = word.candidates;
  place *places = scratch;
  places[word.length] = (place){1, 0, 0};
  for (size_t at = word.length; at-- > 0;)
    places[at] = weigh_place(candidates, word.longest[at], places + at);
  places[0].flow = (double)(int64_t)weight;
  for (size_t at = 0; at < word.length; at++) {
    const place here = places[at];
    if (here.flow < 1) continue;
    double flow_per_mass = here.flow / here.mass;
    for (uint32_t number = word.longest[at]; number != SPF_NO_CANDIDATE; number = candidates[number].prefix) {
      place *after = &places[at + candidates[number].length];
      double flow =
          flow_per_mass * rescaled(candidates[number].probability * after->mass, after->scale, here.scale);
      after->flow += flow;
      tallies[number] += (uint64_t)(int64_t)flow;
    }
  }
}

/* ---- The best path ---- */

/* The best way to reach a place: its score and its last piece. */
typedef struct arrival {
  float score;
  uint32_t number;
} arrival;

/* Only candidates of up to `most` characters are used. Of equal paths, that with the longer last piece wins.
 */
SPF_INLINE void find_best_path(stretch text, size_t most, arrival *arrivals) {
  arrivals[0].score = 0;
  for (size_t at = 1; at <= text.length; at++) arrivals[at] = (arrival){-FLT_MAX, 0};
  for (size_t at = 0; at < text.length; at++) {
    size_t room = spf_min(text.length - at, most);
    float before = arrivals[at].score;
    for (uint32_t number = text.longest[at]; number != SPF_NO_CANDIDATE;
         number = text.candidates[number].prefix) {
      const spf_candidate *candidate = &text.candidates[number];
      if (candidate->length > room) continue;
      arrival *best = &arrivals[at + candidate->length];
      if (before + candidate->score > best->score) *best = (arrival){before + candidate->score, number};
    }
  }
}

static void tally_best_path(stretch word, uint64_t weight, void *scratch, uint64_t *tallies) {
  arrival *arrivals = scratch;
  find_best_path(word, word.length, arrivals);
  for (size_t at = word.length; at > 0; at -= word.candidates[arrivals[at].number].length)
    tallies[arrivals[at].number] += weight;
}

void spf_best_split(const spf_paths *self, uint32_t number, spf_split *split) {
  const spf_candidate *whole = spf_candidate_at(self, number);
  stretch text = {spf_candidate_at(self, 0), self->longest + whole->start, whole->length};
  arrival arrivals[SPF_MOST_PIECE_CHARACTERS + 1];
  find_best_path(text, text.length - 1, arrivals);
  split->score = arrivals[text.length].score;
  split->count = 0;
  for (size_t at = text.length; at > 0; at -= text.candidates[arrivals[at].number].length)
    split->parts[split->count++] = arrivals[at].number;
}

/* ---- A pass over the corpus ---- */

typedef struct pass {
  spf_paths *paths;
  void (*tally)(stretch word, uint64_t weight, void *scratch, uint64_t *tallies);
  unsigned fraction_bits; /* of a tally */
} pass;

static size_t task_count(const spf_paths *self) {
  return (self->corpus->size + TASK_POSITIONS - 1) / TASK_POSITIONS;
}

/* A task has the words that start among its positions. */
static spfast_status tally_words(void *context, size_t task, size_t thread, size_t slot) {
  (void)slot;
  const pass *run = context;
  spf_paths *self = run->paths;
  spf_buffer *scratch = &self->scratch[thread];
  size_t at = task * TASK_POSITIONS, end = spf_min(at + TASK_POSITIONS, self->corpus->size);
  while (at > 0 && at < end && self->longest[at - 1] != SPF_NO_CANDIDATE) at++;
  for (; at < end; at++) {
    stretch word = {spf_candidate_at(self, 0), self->longest + at, 0};
    while (word.longest[word.length] != SPF_NO_CANDIDATE) word.length++;
    if (word.length == 0) continue;
    void *places = spf_buffer_reserve(scratch, spf_bytes_for(word.length + 1, sizeof(place)));
    if (!places) return SPFAST_ERROR_MEMORY;
    uint64_t weight = spf_weight_at(self->corpus, at) << run->fraction_bits;
    run->tally(word, weight, places, SPF_ITEMS(uint64_t, self->tallies[thread]));
    at += word.length;
  }
  return SPFAST_OK;
}

static bool count_with(pass *run, float *counts) {
  spf_paths *self = run->paths;
  size_t threads = spf_min(self->threads, task_count(self));
  size_t size = spf_bytes_for(spf_candidate_count(self), sizeof(uint64_t));
  for (size_t i = 0; i < threads; i++) {
    if (!spf_buffer_scratch(&self->tallies[i], size)) return false;
    memset(self->tallies[i].data, 0, size);
  }
  if (spf_run_in_order(task_count(self), threads, tally_words, NULL, run) != SPFAST_OK) return false;
  for (uint32_t number = 0; number < spf_candidate_count(self); number++) {
    uint64_t sum = 0;
    for (size_t i = 0; i < threads; i++) sum += SPF_ITEMS(uint64_t, self->tallies[i])[number];
    counts[number] = (float)((double)(int64_t)sum * spf_power_of_two(-(int)run->fraction_bits));
  }
  return true;
}

/* No candidate is expected more often than there are characters, so all other bits can hold the fraction. */
bool spf_count_on_all_paths(spf_paths *self, float *counts) {
  return count_with(&(pass){self, tally_all_paths, 62 - spf_log2_above(self->alphabet->total)}, counts);
}

bool spf_count_on_best_paths(spf_paths *self, float *counts) {
  return count_with(&(pass){self, tally_best_path, 0}, counts);
}

/* ---- Dropping candidates ---- */

typedef struct renumbering {
  spf_paths *paths;
  uint32_t *numbers; /* for each candidate: its new number, or that of its longest prefix that stays */
} renumbering;

static spfast_status renumber_positions(void *context, size_t task, size_t thread, size_t slot) {
  (void)thread;
  (void)slot;
  const renumbering *run = context;
  uint32_t *longest = run->paths->longest;
  size_t end = spf_min((task + 1) * TASK_POSITIONS, run->paths->corpus->size);
  for (size_t at = task * TASK_POSITIONS; at < end; at++)
    if (longest[at] != SPF_NO_CANDIDATE) longest[at] = run->numbers[longest[at]];
  return SPFAST_OK;
}

static void choose_numbers(const spf_paths *self, const uint32_t *kept, size_t count, uint32_t *numbers) {
  uint32_t letters = (uint32_t)self->alphabet->size;
  for (uint32_t old = 0; old < spf_candidate_count(self); old++)
    numbers[old] = old < letters ? old : SPF_NO_CANDIDATE;
  for (uint32_t i = 0; i < count; i++) numbers[kept[i]] = letters + i;
  for (uint32_t old = letters; old < spf_candidate_count(self); old++) {
    uint32_t heir = old;
    while (numbers[heir] == SPF_NO_CANDIDATE) heir = spf_candidate_at(self, heir)->prefix;
    numbers[old] = numbers[heir];
  }
}

bool spf_keep_candidates(spf_paths *self, const uint32_t *kept, size_t count) {
  size_t letters = self->alphabet->size;
  spf_buffer staying = {.allocator = self->candidates.allocator};
  renumbering run = {self, spf_allocate(staying.allocator, spf_candidate_count(self), sizeof *run.numbers)};
  if (!run.numbers || !spf_buffer_reserve(&staying, (letters + count) * sizeof(spf_candidate))) {
    spf_release(staying.allocator, run.numbers);
    return false;
  }
  choose_numbers(self, kept, count, run.numbers);
  spf_buffer_append(&staying, self->candidates.data, letters * sizeof(spf_candidate));
  for (size_t i = 0; i < count; i++) {
    spf_candidate candidate = *spf_candidate_at(self, kept[i]);
    candidate.prefix = run.numbers[candidate.prefix];
    spf_buffer_append(&staying, &candidate, sizeof candidate);
  }
  spf_run_in_order(task_count(self), self->threads, renumber_positions, NULL, &run);
  spf_release(staying.allocator, run.numbers);
  spf_buffer_free(&self->candidates);
  self->candidates = staying;
  return true;
}
