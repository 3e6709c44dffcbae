#include "engine/pipeline/batch.h"

#include "base/thread.h"
#include "engine/pipeline/sample.h"

enum {
  GROUP_SIZE = 32768,
  GROUPS_PER_ROUND = 512, /* between rounds, the cache may move */
  FEWEST_GROUPS_FOR_THREADS = 3,
  COST_OF_A_TEXT = 16, /* in bytes of text */
  LARGE_TEXT = 1 << 18 /* is divided among the threads, so that none waits for it, unless it is sampled */
};

typedef struct thread_memory {
  spf_text_encoder encoder;
  spf_sink_storage storage[SPF_SLOTS_PER_THREAD];
  spf_sink results[SPF_SLOTS_PER_THREAD];
  char apart[64]; /* keeps the next thread off this one's cache lines */
} thread_memory;

static spfast_status prepare_threads(const spf_batch *batch, size_t threads) {
  spf_buffer *all = batch->thread_memory;
  while (all->size < threads * sizeof(thread_memory)) {
    thread_memory *added = spf_buffer_reserve(all, sizeof *added);
    if (!added) return SPFAST_ERROR_MEMORY;
    added->encoder = spf_text_encoder_of(batch->encoder->pipeline, batch->encoder->stretches.cache);
    for (size_t slot = 0; slot < SPF_SLOTS_PER_THREAD; slot++)
      added->storage[slot] = spf_sink_storage_empty(all->allocator);
    all->size += sizeof *added;
  }
  return SPFAST_OK;
}

void spf_batch_memory_shrink(spf_buffer *memory, size_t kept) {
  for (size_t thread = 0; thread < SPF_ITEM_COUNT(thread_memory, *memory); thread++) {
    thread_memory *one = SPF_ITEMS(thread_memory, *memory) + thread;
    spf_text_encoder_shrink(&one->encoder, kept);
    for (size_t slot = 0; slot < SPF_SLOTS_PER_THREAD; slot++)
      spf_sink_storage_shrink(&one->storage[slot], kept);
  }
  if (kept == 0) spf_buffer_free(memory);
}

/* Up to GROUPS_PER_ROUND groups of texts. */
typedef struct batch_round {
  const spf_batch *batch;
  size_t count, text_size;
  size_t firsts[GROUPS_PER_ROUND + 1]; /* each group's first text */
} batch_round;

static inline spfast_status encode_text(const spf_batch *batch, spf_text_encoder *encoder, size_t index,
                                        spf_sink *sink) {
  spf_text text = batch->texts[index].data ? batch->texts[index] : SPF_LITERAL("");
  if (batch->needed) return spf_encode_start(encoder, text, batch->flags, batch->needed[index], sink);
  return batch->sampling ? spf_sample_text(encoder, text, batch->flags, batch->sampling, index, sink)
                         : spf_encode_text(encoder, text, batch->flags, sink);
}

static void place_ids(const spf_batch *batch, uint64_t start, const spfast_id *ids, size_t count) {
  if (count > 0 && start + count <= batch->capacity && ids != batch->ids + start)
    memcpy(batch->ids + start, ids, count * sizeof *ids);
}

static spfast_status encode_in_place(const spf_batch *batch, size_t first, size_t end) {
  for (size_t i = first; i < end; i++) {
    uint64_t start = batch->starts[i];
    spf_sink sink = spf_sink_in(batch->overflow);
    if (start < batch->capacity)
      sink = spf_sink_into(batch->ids + start, batch->capacity - (size_t)start, batch->overflow);
    SPF_TRY(encode_text(batch, batch->encoder, i, &sink));
    place_ids(batch, start, sink.ids, sink.count);
    batch->starts[i + 1] = start + sink.count;
  }
  return SPFAST_OK;
}

static spfast_status encode_to_sink(const spf_batch *batch, spf_text_encoder *encoder, size_t first,
                                    size_t end, spf_sink *sink) {
  for (size_t i = first; i < end; i++) {
    SPF_TRY(encode_text(batch, encoder, i, sink));
    batch->starts[i + 1] = sink->count;
  }
  return SPFAST_OK;
}

static thread_memory *memory_of(const spf_batch *batch, size_t thread) {
  return SPF_ITEMS(thread_memory, *batch->thread_memory) + thread;
}

static spf_sink *results_in(const spf_batch *batch, size_t slot) {
  return &memory_of(batch, slot / SPF_SLOTS_PER_THREAD)->results[slot % SPF_SLOTS_PER_THREAD];
}

/* Leaves the group's results in the slot, and its starts counted from there. */
static spfast_status encode_group(void *context, size_t task, size_t thread, size_t slot) {
  const batch_round *self = context;
  const spf_batch *batch = self->batch;
  thread_memory *memory = memory_of(batch, thread);
  spf_sink *sink = results_in(batch, slot);
  *sink = spf_sink_start(&memory->storage[slot % SPF_SLOTS_PER_THREAD],
                         batch->sink ? batch->sink->kind : SPF_IDS);
  if (batch->sink) sink->span_rule = batch->sink->span_rule;
  return encode_to_sink(batch, &memory->encoder, self->firsts[task], self->firsts[task + 1], sink);
}

static spfast_status commit_group(void *context, size_t task, size_t thread, size_t slot) {
  (void)thread;
  const batch_round *self = context;
  const spf_batch *batch = self->batch;
  const spf_sink *results = results_in(batch, slot);
  size_t first = self->firsts[task], end = self->firsts[task + 1];
  for (size_t i = first; i < end; i++) batch->starts[i + 1] += batch->starts[first];
  if (batch->sink) return spf_sink_append(batch->sink, results);
  place_ids(batch, batch->starts[first], results->ids, results->count);
  return SPFAST_OK;
}

/* Groups texts from `first` up to the next large one; a large one is a round by itself. */
static void plan_round(batch_round *self, size_t first) {
  const spf_batch *batch = self->batch;
  self->count = 0;
  self->text_size = 0;
  self->firsts[0] = first;
  for (size_t i = first, cost = 0; i < batch->text_count; i++) {
    bool is_large = batch->texts[i].size >= LARGE_TEXT && !batch->sampling;
    if (is_large && i > first) return;
    if (cost == 0 && self->count == GROUPS_PER_ROUND) return;
    if (cost == 0) self->count++;
    self->firsts[self->count] = i + 1;
    self->text_size += batch->texts[i].size;
    cost += batch->texts[i].size + COST_OF_A_TEXT;
    if (cost >= GROUP_SIZE) cost = 0;
    if (is_large) return;
  }
}

static spfast_status run_round(batch_round *self) {
  const spf_batch *batch = self->batch;
  spf_cache *cache = batch->encoder->stretches.cache;
  size_t threads = spf_min(batch->encoder->stretches.threads, self->count);
  SPF_TRY(spf_cache_prepare(cache, batch->sampling ? 0 : self->text_size));
  size_t first = self->firsts[0], end = self->firsts[self->count];
  spf_errand *errand = &batch->encoder->stretches.errand;
  if (threads == 1 || self->count < FEWEST_GROUPS_FOR_THREADS) {
    spf_run_errand(errand);
    return batch->sink ? encode_to_sink(batch, batch->encoder, first, end, batch->sink)
                       : encode_in_place(batch, first, end);
  }
  SPF_TRY(prepare_threads(batch, threads));
  cache->is_shared = true;
  spfast_status status = spf_run_with_errand(errand, self->count, threads, encode_group, commit_group, self);
  cache->is_shared = false;
  return status;
}

spfast_status spf_batch_encode(const spf_batch *batch) {
  batch_round self = {.batch = batch};
  batch->starts[0] = batch->sink ? batch->sink->count : 0;
  for (size_t first = 0; first < batch->text_count; first = self.firsts[self.count]) {
    plan_round(&self, first);
    SPF_TRY(run_round(&self));
  }
  return SPFAST_OK;
}
