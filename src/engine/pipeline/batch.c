#include "engine/pipeline/batch.h"

enum {
  GROUP_SIZE = 32768,
  GROUPS_PER_ROUND = 512, /* between rounds, the cache may move */
  FEWEST_GROUPS_FOR_THREADS = 3,
  COST_OF_A_TEXT = 16, /* in bytes of text */
  LARGE_TEXT = 1 << 18 /* is divided among the threads, so that none waits for it */
};

struct spf_batch_lane {
  spf_run run; /* unused in the calling thread's lane */
  spf_buffer slots[SPF_SLOTS_PER_THREAD];
  char apart[64]; /* keeps other data off this lane's cache lines */
};

typedef struct batch_round {
  spf_batch *batch;
  const spf_batch_job *job;
  size_t count, text_size;
  size_t firsts[GROUPS_PER_ROUND + 1]; /* each group's first text */
} batch_round;

static spf_text text_at(const spf_batch_job *job, size_t index) {
  return job->texts[index].data ? job->texts[index] : SPF_LITERAL("");
}

static void place_ids(const spf_batch_job *job, uint64_t start, const spfast_id *ids, size_t count) {
  if (count > 0 && start + count <= job->capacity && ids != job->ids + start)
    memcpy(job->ids + start, ids, count * sizeof *ids);
}

static spfast_status encode_in_place(const spf_batch_job *job, size_t first, size_t end) {
  for (size_t i = first; i < end; i++) {
    uint64_t start = job->starts[i];
    spf_ids ids = spf_ids_in(job->overflow);
    if (start < job->capacity)
      ids = (spf_ids){job->ids + start, 0, job->capacity - (size_t)start, job->overflow};
    SPF_TRY(spf_encode_text(job->run, text_at(job, i), job->flags, &ids));
    place_ids(job, start, ids.data, ids.count);
    job->starts[i + 1] = start + ids.count;
  }
  return SPFAST_OK;
}

static spf_buffer *buffer_in(const batch_round *self, size_t slot) {
  return &self->batch->lanes[slot / SPF_SLOTS_PER_THREAD]->slots[slot % SPF_SLOTS_PER_THREAD];
}

/* Leaves the group's ids in the slot, and its starts counted from there. */
static spfast_status encode_group(void *context, size_t task, size_t thread, size_t slot) {
  const batch_round *self = context;
  const spf_batch_job *job = self->job;
  spf_run *run = thread == 0 ? job->run : &self->batch->lanes[thread]->run;
  spf_ids ids = spf_ids_in(buffer_in(self, slot));
  for (size_t i = self->firsts[task]; i < self->firsts[task + 1]; i++) {
    SPF_TRY(spf_encode_text(run, text_at(job, i), job->flags, &ids));
    job->starts[i + 1] = ids.count;
  }
  return SPFAST_OK;
}

static spfast_status commit_group(void *context, size_t task, size_t thread, size_t slot) {
  (void)thread;
  const batch_round *self = context;
  size_t first = self->firsts[task], end = self->firsts[task + 1];
  uint64_t *starts = self->job->starts;
  place_ids(self->job, starts[first], SPF_ITEMS(spfast_id, *buffer_in(self, slot)), (size_t)starts[end]);
  for (size_t i = first; i < end; i++) starts[i + 1] += starts[first];
  return SPFAST_OK;
}

static void free_lane(struct spf_batch_lane *lane, const spfast_allocator *allocator) {
  spf_run_free(&lane->run);
  for (size_t slot = 0; slot < SPF_SLOTS_PER_THREAD; slot++) spf_buffer_free(&lane->slots[slot]);
  spf_release(allocator, lane);
}

static spfast_status add_lane(spf_batch *batch, const spf_batch_job *job, size_t thread) {
  const spfast_allocator *allocator = job->cache->allocator;
  struct spf_batch_lane *lane = spf_allocate_zeroed(allocator, 1, sizeof *lane);
  if (!lane) return SPFAST_ERROR_MEMORY;
  for (size_t slot = 0; slot < SPF_SLOTS_PER_THREAD; slot++) lane->slots[slot].allocator = allocator;
  spfast_status status = thread > 0 ? spf_run_init(&lane->run, job->run->pipeline, job->cache) : SPFAST_OK;
  if (status == SPFAST_OK)
    batch->lanes[thread] = lane;
  else
    free_lane(lane, allocator);
  return status;
}

/* Groups texts from `first` up to the next large one; a large one is a round by itself. */
static void plan_round(batch_round *self, size_t first) {
  const spf_batch_job *job = self->job;
  self->count = self->text_size = 0;
  self->firsts[0] = first;
  for (size_t i = first, cost = 0; i < job->text_count; i++) {
    bool is_large = job->texts[i].size >= LARGE_TEXT;
    if (is_large && i > first) return;
    if (cost == 0 && self->count == GROUPS_PER_ROUND) return;
    self->count += cost == 0;
    self->firsts[self->count] = i + 1;
    self->text_size += job->texts[i].size;
    cost += job->texts[i].size + COST_OF_A_TEXT;
    if (cost >= GROUP_SIZE) cost = 0;
    if (is_large) return;
  }
}

static spfast_status run_round(batch_round *self) {
  const spf_batch_job *job = self->job;
  SPF_TRY(spf_cache_prepare(job->cache, self->text_size));
  if (job->threads == 1 || self->count < FEWEST_GROUPS_FOR_THREADS)
    return encode_in_place(job, self->firsts[0], self->firsts[self->count]);
  size_t threads = spf_min(job->threads, self->count);
  for (size_t thread = 0; thread < threads; thread++)
    if (!self->batch->lanes[thread]) SPF_TRY(add_lane(self->batch, job, thread));
  spf_worker_set_threads(job->run->worker, 1);
  job->cache->is_shared = true;
  spfast_status status = spf_run_in_order(self->count, threads, encode_group, commit_group, self);
  job->cache->is_shared = false;
  spf_worker_set_threads(job->run->worker, job->threads);
  return status;
}

spfast_status spf_batch_encode(spf_batch *batch, const spf_batch_job *job) {
  batch_round self = {.batch = batch, .job = job};
  job->starts[0] = 0;
  for (size_t first = 0; first < job->text_count; first = self.firsts[self.count]) {
    plan_round(&self, first);
    SPF_TRY(run_round(&self));
  }
  return SPFAST_OK;
}

void spf_batch_free(spf_batch *batch, const spfast_allocator *allocator) {
  for (size_t thread = 0; thread < SPF_MAX_THREADS && batch->lanes[thread]; thread++)
    free_lane(batch->lanes[thread], allocator);
}
