/* Divides a stretch into chunks that fit the processor's cache, and runs them on one thread or several. */
#include "engine/fast/worker.h"

enum { CHUNK_SIZE = 32768, CHUNKS_PER_ROUND = 512, SMALLEST_FOR_THREADS = 4 * CHUNK_SIZE };

/* A division lies between two plain characters with a third after them: then no rule reaches over it and
 * both stay as they are, so a cut between them is a cut in the normalized text. */
static bool is_division(const spf_model *model, spf_text text, size_t at) {
  const spf_normalizer *normalizer = model->normalizer;
  if (spf_utf8_is_trail(text.data[at]) || text.data[at - 1] == ' ') return false;
  size_t begin = at - 1;
  while (begin > 0 && at - begin < 4 && spf_utf8_is_trail(text.data[begin])) begin--;
  spf_text before = spf_text_slice(text, begin, at), rest = spf_text_slice(text, at, text.size);
  if (!spf_may_cut(&model->joins, text.data[at - 1], text.data[at])) return false;
  size_t size = spf_plain_character(normalizer, rest);
  if (size == 0 || spf_plain_character(normalizer, before) != before.size ||
      spf_plain_character(normalizer, spf_text_slice(rest, size, rest.size)) == 0)
    return false;
  if (model->spec->algorithm == SPFAST_WORD && !spf_starts_word(model, text, at)) return false;
  return spf_is_cut(&model->joins, before, spf_text_slice(rest, 0, size));
}

size_t spf_last_division(const spf_model *model, spf_text text) {
  for (size_t at = text.size; at-- > 1;)
    if (is_division(model, text, at)) return at;
  return 0;
}

/* Up to CHUNKS_PER_ROUND chunks: between rounds, the cache may move. */
typedef struct chunk_round {
  spf_worker *worker;
  spf_text text;
  uint32_t flags;
  spf_ids *ids;
  size_t count;
  uint32_t starts[CHUNKS_PER_ROUND + 1];
} chunk_round;

static void plan_round(chunk_round *self, size_t at) {
  self->starts[0] = (uint32_t)at;
  self->count = 0;
  do {
    at = spf_min(at + CHUNK_SIZE, self->text.size);
    while (at < self->text.size && !is_division(self->worker->model, self->text, at)) at++;
    self->starts[++self->count] = (uint32_t)at;
  } while (at < self->text.size && self->count < CHUNKS_PER_ROUND);
}

static spf_chunk *chunk_in(const spf_worker *worker, size_t slot) {
  return &worker->lanes[slot / SPF_SLOTS_PER_THREAD].chunks[slot % SPF_SLOTS_PER_THREAD];
}

static spfast_status encode_chunk(void *context, size_t task, size_t thread, size_t slot) {
  const chunk_round *self = context;
  spf_worker *worker = self->worker;
  size_t begin = self->starts[task], end = self->starts[task + 1];
  uint32_t flags = self->flags | (begin > 0 ? SPF_RESUMES : 0) | (end < self->text.size ? SPF_UNFINISHED : 0);
  spf_chunk *chunk = chunk_in(worker, slot);
  SPF_TRY(spf_chunk_normalize(chunk, worker->model, spf_text_slice(self->text, begin, end), flags));
  return spf_chunk_encode(chunk, worker->model, worker->cache, &worker->lanes[thread].scratch);
}

static spfast_status commit_chunk(void *context, size_t task, size_t thread, size_t slot) {
  (void)task;
  const chunk_round *self = context;
  spf_worker *worker = self->worker;
  spf_chunk *chunk = chunk_in(worker, slot);
  spf_scratch *scratch = &worker->lanes[thread].scratch;
  for (;;) {
    SPF_TRY(spf_chunk_commit(chunk, worker->model, scratch, &worker->carry, self->ids));
    if (chunk->rest.size == 0) return SPFAST_OK;
    SPF_TRY(spf_chunk_encode(chunk, worker->model, worker->cache, scratch));
  }
}

static spfast_status run_round(chunk_round *self) {
  spf_worker *worker = self->worker;
  size_t size = self->starts[self->count] - self->starts[0];
  if (self->count > 1) SPF_TRY(spf_cache_prepare(worker->cache, size));
  if (worker->threads > 1 && self->count > 1 && size >= SMALLEST_FOR_THREADS) {
    size_t threads = spf_min(worker->threads, self->count);
    SPF_TRY(spf_worker_add_lanes(worker, threads));
    worker->cache->is_shared = true;
    spfast_status status = spf_run_in_order(self->count, threads, encode_chunk, commit_chunk, self);
    worker->cache->is_shared = false;
    return status;
  }
  for (size_t task = 0; task < self->count; task++) {
    SPF_TRY(encode_chunk(self, task, 0, 0));
    SPF_TRY(commit_chunk(self, task, 0, 0));
  }
  return SPFAST_OK;
}

spfast_status spf_encode_stretch(spf_worker *worker, spf_text text, uint32_t flags, spf_ids *ids) {
  if (text.size > SPF_MAX_DOCUMENT_SIZE) return SPFAST_ERROR_LIMIT;
  if (!(flags & SPF_RESUMES)) {
    worker->carry = (spf_carry){.flags = flags & (SPF_DUMMY_PREFIX | SPF_VERBATIM)};
    if (text.size == 0) return SPFAST_OK;
  }
  chunk_round self; /* not zeroed: it is large, and most stretches are short */
  self.worker = worker;
  self.text = text;
  self.flags = flags | worker->carry.flags;
  self.ids = ids;
  size_t at = 0;
  do {
    plan_round(&self, at);
    SPF_TRY(run_round(&self));
    at = self.starts[self.count];
  } while (at < text.size);
  return SPFAST_OK;
}
