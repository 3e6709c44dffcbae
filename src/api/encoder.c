#include "api/encoder.h"

#define DEFAULT_CACHE_BYTES ((size_t)30000000)
#define ENCODE_FLAGS ((uint32_t)(SPFAST_ADD_SPECIAL | SPFAST_PARSE_SPECIAL | SPFAST_CONTINUATION))

spfast_status spfast_encoder_new(const spfast_tokenizer *tokenizer, const spfast_encoder_options *theirs,
                                 spfast_encoder **encoder, spfast_error *error) {
  SPF_REQUIRE(tokenizer != NULL && encoder != NULL);
  *encoder = NULL;
  spfast_encoder_options options;
  SPF_TRY(spf_read_options(&options, sizeof options, theirs, error));
  const spfast_allocator *allocator = &tokenizer->spec.allocator;
  spfast_encoder *made = spf_allocate_zeroed(allocator, 1, sizeof *made);
  if (!made) return spf_out_of_memory(error);
  made->tokenizer = tokenizer;
  made->overflow = made->pair[0] = made->pair[1] = made->trace.items = made->trace.normalized =
      (spf_buffer){.allocator = allocator};
  spf_cache_init(&made->cache, allocator, options.cache_bytes ? options.cache_bytes : DEFAULT_CACHE_BYTES);
  if (spf_run_init(&made->run, &tokenizer->pipeline, &made->cache) != SPFAST_OK) {
    spfast_encoder_free(made);
    return spf_out_of_memory(error);
  }
  spfast_encoder_set_threads(made, options.threads);
  *encoder = made;
  return SPFAST_OK;
}

void spfast_encoder_free(spfast_encoder *encoder) {
  if (!encoder) return;
  const spfast_allocator *allocator = &encoder->tokenizer->spec.allocator;
  spf_buffer *buffers[] = {&encoder->overflow, &encoder->pair[0], &encoder->pair[1], &encoder->trace.items,
                           &encoder->trace.normalized};
  for (size_t i = 0; i < SPF_COUNT(buffers); i++) spf_buffer_free(buffers[i]);
  spf_batch_free(&encoder->batch, allocator);
  spf_run_free(&encoder->run);
  spf_cache_free(&encoder->cache);
  spf_release(allocator, encoder);
}

void spfast_encoder_set_threads(spfast_encoder *encoder, size_t threads) {
  encoder->threads = spf_min(spf_max(threads, 1), SPF_MAX_THREADS);
  spf_worker_set_threads(encoder->run.worker, encoder->threads);
}

void spfast_encoder_reset(spfast_encoder *encoder) {
  encoder->is_inside_document = false;
}

static spfast_status encode_into(spfast_encoder *encoder, spf_text text, uint32_t flags, spfast_id *ids,
                                 size_t capacity, size_t *count, spfast_error *error) {
  spf_ids found = {ids, 0, capacity, &encoder->overflow};
  SPF_TRY(spf_explain(spf_encode_text(&encoder->run, text, flags, &found), error));
  *count = found.count;
  SPF_TRY(spf_check_room(found.count, capacity, error));
  if (found.data != ids && found.count > 0) memcpy(ids, found.data, found.count * sizeof *ids);
  return SPFAST_OK;
}

spfast_status spfast_encode(spfast_encoder *encoder, const char *text, size_t size, uint32_t flags,
                            spfast_id *ids, size_t capacity, size_t *count, spfast_error *error) {
  SPF_REQUIRE(encoder != NULL && count != NULL && (ids != NULL || capacity == 0));
  SPF_REQUIRE((flags & ~ENCODE_FLAGS) == 0);
  spf_text checked = {text, size};
  *count = 0;
  SPF_TRY(spf_check_text(&checked, error));
  return encode_into(encoder, checked, flags, ids, capacity, count, error);
}

spfast_status spfast_encode_part(spfast_encoder *encoder, const char *text, size_t size, bool is_last,
                                 uint32_t flags, size_t *consumed, spfast_id *ids, size_t capacity,
                                 size_t *count, spfast_error *error) {
  SPF_REQUIRE(encoder != NULL && consumed != NULL && count != NULL && (ids != NULL || capacity == 0));
  SPF_REQUIRE((flags & ~ENCODE_FLAGS) == 0);
  spf_text part = {text, size};
  *consumed = *count = 0;
  SPF_TRY(spf_check_text(&part, error));
  if (!is_last) part.size = spf_pipeline_last_division(&encoder->tokenizer->pipeline, part, flags);
  if (!is_last && part.size == 0) return SPFAST_OK;
  flags |= (encoder->is_inside_document ? SPF_PART_RESUMES : 0) | (is_last ? 0 : SPF_PART_UNFINISHED);
  /* The worker's place is kept apart, so that a call that fails can be repeated. */
  spf_carry *carry = &encoder->run.worker->carry;
  *carry = encoder->carry;
  SPF_TRY(encode_into(encoder, part, flags, ids, capacity, count, error));
  encoder->carry = *carry;
  encoder->is_inside_document = !is_last;
  *consumed = part.size;
  return SPFAST_OK;
}

spfast_status spfast_encode_batch(spfast_encoder *encoder, const spfast_text *texts, size_t text_count,
                                  uint32_t flags, spfast_id *ids, size_t capacity, uint64_t *starts,
                                  spfast_error *error) {
  SPF_REQUIRE(encoder != NULL && starts != NULL && (texts != NULL || text_count == 0));
  SPF_REQUIRE((ids != NULL || capacity == 0) && (flags & ~ENCODE_FLAGS) == 0);
  for (size_t i = 0; i < text_count; i++)
    SPF_TRY(spf_check_text(&(spf_text){texts[i].data, texts[i].size}, error));
  spf_batch_job job = {.run = &encoder->run,
                       .cache = &encoder->cache,
                       .overflow = &encoder->overflow,
                       .threads = encoder->threads,
                       .texts = texts,
                       .text_count = text_count,
                       .flags = flags,
                       .ids = ids,
                       .capacity = capacity,
                       .starts = starts};
  SPF_TRY(spf_explain(spf_batch_encode(&encoder->batch, &job), error));
  return spf_check_room((size_t)starts[text_count], capacity, error);
}
