#include "engine/fast/stretch.h"

enum { CHUNK_SIZE = 32768, CHUNKS_PER_ROUND = 512, SMALLEST_FOR_THREADS = 4 * CHUNK_SIZE };

typedef struct thread_memory {
  spf_scratch scratch;
  spf_chunk chunks[SPF_SLOTS_PER_THREAD];
  char apart[64]; /* keeps the next thread off this one's cache lines */
} thread_memory;

static thread_memory *memory_of(const spf_stretch_encoder *encoder, size_t thread) {
  return SPF_ITEMS(thread_memory, encoder->thread_memory) + thread;
}

static spf_chunk *chunk_in(const spf_stretch_encoder *encoder, size_t slot) {
  return &memory_of(encoder, slot / SPF_SLOTS_PER_THREAD)->chunks[slot % SPF_SLOTS_PER_THREAD];
}

static spfast_status prepare_threads(spf_stretch_encoder *encoder, size_t threads) {
  spf_buffer *all = &encoder->thread_memory;
  while (all->size < threads * sizeof(thread_memory)) {
    thread_memory *added = spf_buffer_reserve(all, sizeof *added);
    if (!added) return SPFAST_ERROR_MEMORY;
    added->scratch = spf_scratch_empty(all->allocator);
    for (size_t slot = 0; slot < SPF_SLOTS_PER_THREAD; slot++)
      added->chunks[slot] = spf_chunk_empty(all->allocator);
    all->size += sizeof *added;
  }
  return SPFAST_OK;
}

spf_stretch_encoder spf_stretch_encoder_of(const spf_fast_model *fast, spf_cache *cache) {
  const spfast_allocator *allocator = &fast->model->spec->allocator;
  return (spf_stretch_encoder){fast, cache, .threads = 1, .thread_memory = {.allocator = allocator},
                               .sampler = spf_sampler_empty(allocator)};
}

void spf_stretch_encoder_shrink(spf_stretch_encoder *encoder, size_t kept) {
  for (size_t thread = 0; thread < SPF_ITEM_COUNT(thread_memory, encoder->thread_memory); thread++) {
    thread_memory *memory = memory_of(encoder, thread);
    spf_scratch_shrink(&memory->scratch, kept);
    for (size_t slot = 0; slot < SPF_SLOTS_PER_THREAD; slot++) spf_chunk_shrink(&memory->chunks[slot], kept);
  }
  spf_sampler_shrink(&encoder->sampler, kept);
  if (kept == 0) spf_buffer_free(&encoder->thread_memory);
}

/* Up to CHUNKS_PER_ROUND chunks: between rounds, the cache may move. */
typedef struct chunk_round {
  spf_stretch_encoder *encoder;
  const spf_aligned_text *stretch;
  uint32_t flags;
  spf_sink *sink;
  size_t count;
  uint32_t starts[CHUNKS_PER_ROUND + 1];
} chunk_round;

static void plan_round(chunk_round *self, size_t at) {
  spf_text text = self->stretch->text;
  size_t most_chunks = self->sink->enough ? 1 : CHUNKS_PER_ROUND;
  self->starts[0] = (uint32_t)at;
  self->count = 0;
  do {
    at = spf_min(at + CHUNK_SIZE, text.size);
    while (at < text.size && !spf_is_boundary(self->encoder->fast, text, at)) at++;
    self->count++;
    self->starts[self->count] = (uint32_t)at;
  } while (at < text.size && self->count < most_chunks);
}

static inline spfast_status normalize_chunk(const chunk_round *self, size_t task, spf_chunk *chunk) {
  spf_text text = self->stretch->text;
  size_t begin = self->starts[task], end = self->starts[task + 1];
  uint32_t flags = self->flags | (begin > 0 ? SPF_RESUMES : 0) | (end < text.size ? SPF_UNFINISHED : 0);
  return spf_chunk_normalize(chunk, self->encoder->fast, spf_text_slice(text, begin, end), flags);
}

static inline spf_emitter emitter_for(const chunk_round *self, size_t task, const spf_chunk *chunk) {
  spf_aligned_text raw = spf_aligned_slice(self->stretch, self->starts[task], self->starts[task + 1]);
  return (spf_emitter){self->encoder->fast->model, self->sink, &self->encoder->state, raw,
                       &chunk->normalized,         0};
}

static spfast_status look_up_chunk(void *context, size_t task, size_t thread, size_t slot) {
  const chunk_round *self = context;
  spf_stretch_encoder *encoder = self->encoder;
  spf_chunk *chunk = chunk_in(encoder, slot);
  SPF_TRY(normalize_chunk(self, task, chunk));
  return spf_chunk_look_up(chunk, encoder->fast, encoder->cache, &memory_of(encoder, thread)->scratch);
}

static spfast_status commit_chunk(void *context, size_t task, size_t thread, size_t slot) {
  const chunk_round *self = context;
  spf_stretch_encoder *encoder = self->encoder;
  spf_chunk *chunk = chunk_in(encoder, slot);
  spf_scratch *scratch = &memory_of(encoder, thread)->scratch;
  spf_emitter emitter = emitter_for(self, task, chunk);
  for (;;) {
    SPF_TRY(spf_chunk_commit(chunk, scratch, &emitter));
    if (chunk->rest.size == 0) return SPFAST_OK;
    SPF_TRY(spf_chunk_look_up(chunk, encoder->fast, encoder->cache, scratch));
  }
}

static spfast_status run_round(chunk_round *self) {
  spf_stretch_encoder *encoder = self->encoder;
  size_t size = self->starts[self->count] - self->starts[0];
  size_t threads = size >= SMALLEST_FOR_THREADS ? spf_min(encoder->threads, self->count) : 1;
  SPF_TRY(prepare_threads(encoder, threads));
  if (self->count > 1) SPF_TRY(spf_cache_prepare(encoder->cache, size));
  if (threads > 1) {
    encoder->cache->is_shared = true;
    spfast_status status =
        spf_run_with_errand(&encoder->errand, self->count, threads, look_up_chunk, commit_chunk, self);
    encoder->cache->is_shared = false;
    return status;
  }
  for (size_t task = 0; task < self->count; task++) {
    SPF_TRY(look_up_chunk(self, task, 0, 0));
    SPF_TRY(commit_chunk(self, task, 0, 0));
  }
  return SPFAST_OK;
}

/* On one thread, since each draw goes on from the last. */
static spfast_status sample_round(const chunk_round *self) {
  spf_stretch_encoder *encoder = self->encoder;
  spf_sampler *sampler = &encoder->sampler;
  if (self->starts[0] == 0 && (self->flags & SPF_REPEATS)) sampler->position = sampler->stretch_start;
  if (self->starts[0] == 0) sampler->stretch_start = sampler->position;
  SPF_TRY(prepare_threads(encoder, 1));
  spf_chunk *chunk = chunk_in(encoder, 0);
  for (size_t task = 0; task < self->count; task++) {
    SPF_TRY(normalize_chunk(self, task, chunk));
    spf_emitter emitter = emitter_for(self, task, chunk);
    SPF_TRY(spf_sample_chunk(sampler, encoder->fast, chunk, &memory_of(encoder, 0)->scratch, &emitter));
  }
  return SPFAST_OK;
}

spfast_status spf_encode_stretch(spf_stretch_encoder *encoder, const spf_aligned_text *stretch,
                                 uint32_t flags, spf_sink *sink) {
  size_t size = stretch->text.size;
  if (size > SPF_MAX_DOCUMENT_SIZE) return SPFAST_ERROR_LIMIT;
  if (!(flags & SPF_RESUMES)) {
    encoder->state = (spf_stretch_state){.flags = flags & (SPF_DUMMY_PREFIX | SPF_VERBATIM)};
    if (size == 0) return SPFAST_OK;
  }
  chunk_round self; /* not zeroed: it is large, and most stretches are short */
  self.encoder = encoder;
  self.stretch = stretch;
  self.flags = flags | encoder->state.flags | spf_flags_for_sink(sink);
  self.sink = sink;
  size_t at = 0;
  do {
    plan_round(&self, at);
    SPF_TRY(SPF_UNLIKELY(encoder->sampler.mode != SPF_SAMPLER_OFF) ? sample_round(&self) : run_round(&self));
    at = self.starts[self.count];
  } while (at < size && !spf_sink_has_enough(sink));
  return SPFAST_OK;
}
