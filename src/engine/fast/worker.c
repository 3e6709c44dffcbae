#include "engine/fast/worker.h"

spfast_status spf_worker_add_lanes(spf_worker *worker, size_t count) {
  if (count <= worker->lane_count) return SPFAST_OK;
  const spfast_allocator *allocator = &worker->model->spec->allocator;
  spf_lane *lanes = spf_allocate(allocator, count, sizeof *lanes);
  if (!lanes) return SPFAST_ERROR_MEMORY;
  for (size_t i = 0; i < worker->lane_count; i++) lanes[i] = worker->lanes[i];
  for (size_t i = worker->lane_count; i < count; i++) {
    lanes[i].scratch = (spf_scratch){{.allocator = allocator}, {.allocator = allocator}};
    for (size_t slot = 0; slot < SPF_SLOTS_PER_THREAD; slot++)
      spf_chunk_init(&lanes[i].chunks[slot], allocator);
  }
  spf_release(allocator, worker->lanes);
  worker->lanes = lanes;
  worker->lane_count = count;
  return SPFAST_OK;
}

spf_worker *spf_worker_new(const spf_model *model, spf_cache *cache) {
  const spfast_allocator *allocator = &model->spec->allocator;
  spf_worker *worker = spf_allocate(allocator, 1, sizeof *worker);
  if (!worker) return NULL;
  *worker = (spf_worker){.model = model, .cache = cache, .threads = 1, .origins = {.allocator = allocator}};
  if (spf_worker_add_lanes(worker, 1) == SPFAST_OK) return worker;
  spf_worker_free(worker);
  return NULL;
}

void spf_worker_free(spf_worker *worker) {
  if (!worker) return;
  for (spf_lane *lane = worker->lanes; worker->lane_count-- > 0; lane++) {
    spf_buffer_free(&lane->scratch.lattice);
    spf_buffer_free(&lane->scratch.segments);
    for (size_t slot = 0; slot < SPF_SLOTS_PER_THREAD; slot++) spf_chunk_free(&lane->chunks[slot]);
  }
  spf_buffer_free(&worker->origins);
  spf_release(&worker->model->spec->allocator, worker->lanes);
  spf_release(&worker->model->spec->allocator, worker);
}

void spf_worker_set_threads(spf_worker *worker, size_t threads) {
  worker->threads = threads;
}
