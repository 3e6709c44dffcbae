/* Values are rounded to float where SentencePiece rounds them, since its ties decide between many pieces. */
#include "train/estimator.h"

#include <stdlib.h>

#include "base/sort.h"
#include "train/logarithm.h"
#include "train/seeds.h"

#define LEAST_EXPECTED_COUNT 0.5F
#define UNKNOWN_PENALTY 10.0F
#define MISSING_LETTER_STEP 0.0001F

enum { TASK_CANDIDATES = 4096 };

static uint32_t letter_count(const spf_estimator *self) {
  return (uint32_t)self->paths.alphabet->size;
}

static const spfast_allocator *allocator_of(const spf_estimator *self) {
  return self->paths.alphabet->allocator;
}

/* Pruning stops a little above the vocabulary's size, and the scores choose among the rest. */
static size_t target_size(const spf_estimator *self) {
  return (size_t)((double)self->flags->vocab_size * 1.1);
}

/* ---- Scores ---- */

/* In halves, because spf_exp2 ends at 2^-64. It is never 0, so that every word keeps a path. */
static float probability_of(float score) {
  double root = spf_exp2(spf_sharpness_of(0.5) * (score > 0 ? 0 : score < -80 ? -80 : score));
  return (float)(root * root);
}

/* After scores have changed or candidates have gone. */
static void settle_scores(spf_estimator *self) {
  spf_candidate *candidates = spf_candidate_at(&self->paths, 0);
  uint32_t count = spf_candidate_count(&self->paths);
  self->living = 0;
  self->lowest_score = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (candidates[i].is_dropped) continue;
    self->living++;
    if (candidates[i].score < self->lowest_score) self->lowest_score = candidates[i].score;
  }
  for (uint32_t i = 0; i < count; i++) {
    if (candidates[i].is_dropped) candidates[i].score = self->lowest_score - UNKNOWN_PENALTY;
    candidates[i].probability = probability_of(candidates[i].score);
  }
}

static bool remove_dropped(spf_estimator *self) {
  uint32_t *kept = spf_allocate(allocator_of(self), spf_candidate_count(&self->paths), sizeof *kept);
  if (!kept) return false;
  size_t count = 0;
  for (uint32_t i = letter_count(self); i < spf_candidate_count(&self->paths); i++)
    if (!spf_candidate_at(&self->paths, i)->is_dropped) kept[count++] = i;
  bool has_dropped = letter_count(self) + count < spf_candidate_count(&self->paths);
  bool are_removed = !has_dropped || spf_keep_candidates(&self->paths, kept, count);
  spf_release(allocator_of(self), kept);
  settle_scores(self);
  return are_removed;
}

/* SentencePiece credits unknown characters to its first piece, which is the commonest letter. That changes
 * which pieces survive where many letters are dropped, so we do the same. */
static void credit_unknown_characters(spf_estimator *self) {
  const spf_alphabet *alphabet = self->paths.alphabet;
  uint32_t first = 0;
  while (first < spf_candidate_count(&self->paths) && spf_candidate_at(&self->paths, first)->is_dropped)
    first++;
  if (first == spf_candidate_count(&self->paths)) return;
  double count = self->counts[first] + (double)(alphabet->total - alphabet->kept_total);
  for (uint32_t i = 0; i < letter_count(self); i++)
    if (spf_candidate_at(&self->paths, i)->is_dropped) count += self->counts[i];
  self->counts[first] = (float)count;
  for (uint32_t i = 0; i < letter_count(self); i++)
    if (spf_candidate_at(&self->paths, i)->is_dropped) self->counts[i] = (float)count;
}

bool spf_estimator_init(spf_estimator *self, const spf_corpus *corpus, const spf_alphabet *alphabet,
                        const spf_grammar *grammar, const spf_count_table *listed) {
  *self = (spf_estimator){.flags = grammar->flags};
  spf_paths_init(&self->paths, corpus, alphabet, (size_t)self->flags->num_threads);
  if (!spf_find_seeds(&self->paths, grammar, listed)) return false;
  spf_candidate *seeds = spf_candidate_at(&self->paths, 0);
  uint32_t count = spf_candidate_count(&self->paths);
  double total = 0;
  for (uint32_t i = 0; i < count; i++) total += seeds[i].score;
  for (uint32_t i = 0; i < count; i++)
    if (!seeds[i].is_dropped) seeds[i].score = (float)spf_log(seeds[i].score / total);
  settle_scores(self);
  self->counts = spf_allocate(alphabet->allocator, count, sizeof *self->counts);
  return self->counts != NULL;
}

/* ---- EM ---- */

/* The recurrence leads to where the asymptotic series is good to ten digits. */
static double digamma(double x) {
  double steps = 0;
  while (x < 8) {
    steps += 1 / x;
    x += 1;
  }
  double u = 1 / (x * x);
  return spf_log(x) - 0.5 / x - u * (1.0 / 12 - u * (1.0 / 120 - u * (1.0 / 252 - u * (1.0 / 240)))) - steps;
}

/* Digamma in the place of the logarithm is variational Bayes, which favours few pieces. */
static bool reestimate(spf_estimator *self) {
  if (!spf_count_on_all_paths(&self->paths, self->counts)) return false;
  credit_unknown_characters(self);
  spf_candidate *candidates = spf_candidate_at(&self->paths, 0);
  uint32_t count = spf_candidate_count(&self->paths);
  float total = 0;
  for (uint32_t i = 0; i < count; i++) {
    candidates[i].is_dropped |= self->counts[i] < LEAST_EXPECTED_COUNT;
    if (!candidates[i].is_dropped) total += self->counts[i];
  }
  float of_total = total > 0 ? (float)digamma(total) : 0;
  for (uint32_t i = 0; i < count; i++)
    if (!candidates[i].is_dropped) candidates[i].score = (float)(digamma(self->counts[i]) - of_total);
  return remove_dropped(self);
}

/* ---- Pruning ---- */

#define USELESS UINT32_MAX /* as a key, after every loss */

typedef struct pruning {
  const spf_estimator *estimator;
  float total, log_total;
  spf_keyed *ranked; /* the candidates after the letters, by their loss */
  size_t count;
} pruning;

/* How much likelihood goes if the candidate's uses are all handed to the parts of its best split. */
static uint32_t key_of_loss(const pruning *run, uint32_t number) {
  const spf_estimator *self = run->estimator;
  float count = self->counts[number];
  if (count == 0) return USELESS;
  spf_split split;
  spf_best_split(&self->paths, number, &split);
  if (split.score > spf_candidate_at(&self->paths, number)->score) return USELESS;
  float log_total_after = (float)spf_log(run->total + count * (float)(split.count - 1));
  float whole = (float)(spf_log(count) - run->log_total), in_parts = 0;
  for (size_t i = split.count; i-- > 0;)
    in_parts = (float)(in_parts + (spf_log(self->counts[split.parts[i]] + count) - log_total_after));
  return spf_descending_key(count / run->total * (whole - in_parts));
}

static spfast_status find_losses(void *context, size_t task, size_t thread, size_t slot) {
  (void)thread;
  (void)slot;
  const pruning *run = context;
  for (size_t i = task * TASK_CANDIDATES; i < spf_min((task + 1) * TASK_CANDIDATES, run->count); i++) {
    uint32_t number = letter_count(run->estimator) + (uint32_t)i;
    run->ranked[i] = spf_keyed_of(key_of_loss(run, number), number);
  }
  return SPFAST_OK;
}

static bool keep_most_useful(spf_estimator *self, pruning *run, uint32_t *kept) {
  double total = 0;
  for (uint32_t i = 0; i < spf_candidate_count(&self->paths); i++)
    if (!spf_candidate_at(&self->paths, i)->is_dropped) total += self->counts[i];
  run->total = (float)total;
  run->log_total = total > 0 ? (float)spf_log(run->total) : 0;
  size_t task_count = (run->count + TASK_CANDIDATES - 1) / TASK_CANDIDATES;
  spf_run_in_order(task_count, self->paths.threads, find_losses, NULL, run);
  spf_sort_by_key(run->ranked, run->ranked + run->count, run->count);
  size_t room = spf_max(target_size(self), (size_t)(self->flags->shrinking_factor * (float)self->living));
  for (uint32_t i = 0; i < letter_count(self); i++) {
    spf_candidate *letter = spf_candidate_at(&self->paths, i);
    letter->is_dropped |= self->counts[i] == 0;
    room -= !letter->is_dropped;
  }
  size_t count = 0;
  for (; count < spf_min(room, run->count) && spf_key_in(run->ranked[count]) != USELESS; count++)
    kept[count] = spf_number_in(run->ranked[count]);
  return spf_keep_candidates(&self->paths, kept, count);
}

static bool prune(spf_estimator *self) {
  if (!spf_count_on_best_paths(&self->paths, self->counts)) return false;
  credit_unknown_characters(self);
  pruning run = {self, .count = spf_candidate_count(&self->paths) - letter_count(self)};
  run.ranked = spf_allocate(allocator_of(self), run.count, 2 * sizeof *run.ranked);
  uint32_t *kept = spf_allocate(allocator_of(self), run.count, sizeof *kept);
  bool is_pruned = run.ranked && kept && keep_most_useful(self, &run, kept);
  spf_release(allocator_of(self), run.ranked);
  spf_release(allocator_of(self), kept);
  settle_scores(self);
  self->is_done = self->living <= target_size(self);
  return is_pruned;
}

static size_t passes_in_round(const spf_estimator *self) {
  return (size_t)self->flags->num_sub_iterations + 1;
}

bool spf_estimator_step(spf_estimator *self) {
  self->passes++;
  return self->passes % passes_in_round(self) == 0 ? prune(self) : reestimate(self);
}

double spf_estimator_progress(const spf_estimator *self) {
  size_t rounds = self->passes / passes_in_round(self) + 1;
  double size = (double)self->living * self->flags->shrinking_factor;
  for (; size > (double)target_size(self); rounds++) size *= self->flags->shrinking_factor;
  return (double)self->passes / (double)(rounds * passes_in_round(self));
}

/* ---- The vocabulary ---- */

typedef struct finalist {
  const int32_t *characters;
  size_t length;
  float score;
} finalist;

static int compare_finalists(const void *a, const void *b) {
  const finalist *left = a, *right = b;
  if (left->score != right->score) return left->score > right->score ? -1 : 1;
  int order =
      spf_compare_characters(left->characters, right->characters, spf_min(left->length, right->length));
  return order ? order : (int)left->length - (int)right->length;
}

/* No text would ever give a piece that its own parts outscore. */
static bool drop_unreachable(spf_estimator *self) {
  for (uint32_t i = letter_count(self); i < spf_candidate_count(&self->paths); i++) {
    spf_split split;
    spf_best_split(&self->paths, i, &split);
    spf_candidate_at(&self->paths, i)->is_dropped = split.score > spf_candidate_at(&self->paths, i)->score;
  }
  return remove_dropped(self);
}

bool spf_learn_best_candidates(spf_learned *learned, spf_estimator *self, size_t most) {
  if (!drop_unreachable(self)) return false;
  size_t count = spf_candidate_count(&self->paths), letters = letter_count(self);
  finalist *finalists = spf_allocate(allocator_of(self), count, sizeof *finalists);
  if (!finalists) return false;
  float bonus = 0; /* so that no two letters that come back have one score */
  for (uint32_t i = 0; i < count; i++) {
    const spf_candidate *candidate = spf_candidate_at(&self->paths, i);
    const int32_t *characters = i < letters ? &self->paths.alphabet->letters[i].character
                                            : self->paths.corpus->characters + candidate->start;
    finalists[i] = (finalist){characters, candidate->length, candidate->score};
    if (!candidate->is_dropped) continue;
    finalists[i].score = self->lowest_score + bonus;
    bonus += MISSING_LETTER_STEP;
  }
  qsort(finalists + letters, count - letters, sizeof *finalists, compare_finalists);
  count = spf_min(count, most);
  qsort(finalists, count, sizeof *finalists, compare_finalists);
  for (size_t i = 0; i < count; i++)
    spf_learn(learned, finalists[i].characters, finalists[i].length, finalists[i].score);
  spf_release(allocator_of(self), finalists);
  return true;
}

void spf_estimator_free(spf_estimator *self) {
  spf_release(self->paths.candidates.allocator, self->counts);
  spf_paths_free(&self->paths);
  *self = (spf_estimator){0};
}
