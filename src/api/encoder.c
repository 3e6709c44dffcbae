/* Encoders, and the calls that give ids, spans or pieces. */
#include "api/encoder.h"

#include "api/long_jobs.h"

enum {
  DEFAULT_CACHE_BYTES = 30000000,
  SMALL_TEXT = SPF_KEPT_SCRATCH / 256 /* leaves nothing worth giving back */
};

spfast_status spfast_encoder_new(const spfast_tokenizer *tokenizer, const spfast_encoder_options *theirs,
                                 spfast_encoder **encoder, spfast_error *error) {
  SPF_REQUIRE(tokenizer != NULL && encoder != NULL);
  *encoder = NULL;
  spfast_encoder_options options;
  SPF_TRY(spf_read_options(&options, sizeof options, theirs, error));
  const spfast_allocator *allocator = &tokenizer->spec.allocator;
  spfast_encoder *made = spf_allocate(allocator, 1, sizeof *made);
  if (!made) return spf_out_of_memory(error);
  *made = (spfast_encoder){.tokenizer = tokenizer,
                           .texts = spf_text_encoder_of(&tokenizer->pipeline, &made->cache),
                           .prompt = {.allocator = allocator},
                           .untrusted = {.allocator = allocator},
                           .batch_memory = {.allocator = allocator},
                           .results = {spf_sink_storage_empty(allocator), spf_sink_storage_empty(allocator)}};
  spf_cache_init(&made->cache, allocator, options.cache_bytes ? options.cache_bytes : DEFAULT_CACHE_BYTES,
                 (uint32_t)spf_piece_count(&tokenizer->spec));
  spfast_encoder_set_threads(made, options.threads);
  *encoder = made;
  return SPFAST_OK;
}

static void shrink(spfast_encoder *encoder, size_t kept) {
  spf_text_encoder_shrink(&encoder->texts, kept);
  spf_buffer_shrink(&encoder->prompt, kept);
  spf_buffer_shrink(&encoder->untrusted, kept);
  spf_batch_memory_shrink(&encoder->batch_memory, kept);
  for (size_t i = 0; i < SPF_COUNT(encoder->results); i++)
    spf_sink_storage_shrink(&encoder->results[i], kept);
}

void spfast_encoder_free(spfast_encoder *encoder) {
  if (!encoder) return;
  shrink(encoder, 0);
  spf_cache_free(&encoder->cache);
  spf_release(&encoder->tokenizer->spec.allocator, encoder);
}

spfast_status spf_end_call(spfast_encoder *encoder, size_t text_size, spfast_status status) {
  bool has_large_spellings = encoder->results[0].details.spellings.capacity > SPF_KEPT_SCRATCH;
  if (text_size > SMALL_TEXT || has_large_spellings) shrink(encoder, SPF_KEPT_SCRATCH);
  return status;
}

void spfast_encoder_set_threads(spfast_encoder *encoder, size_t threads) {
  encoder->texts.stretches.threads = spf_min(spf_max(threads, 1), SPF_MAX_THREADS);
}

void spf_encoder_expect(spfast_encoder *encoder, size_t text_size) {
  (void)spf_cache_prepare(&encoder->cache, text_size); /* without memory, it will grow when it can */
}

void spf_encoder_give_errand(spfast_encoder *encoder, spf_errand errand) {
  encoder->texts.stretches.errand = errand;
}

void spf_encoder_finish_errand(spfast_encoder *encoder) {
  spf_run_errand(&encoder->texts.stretches.errand);
}

void spfast_encoder_reset(spfast_encoder *encoder) {
  encoder->is_inside_document = false;
}

static inline spfast_status copy_results(const spf_spec *spec, const spf_sink *sink, spf_result_arrays out,
                                         spfast_error *error) {
  *out.count = sink->count;
  if (sink->count == 0 || sink->count > out.capacity) return spf_check_room(sink->count, out.capacity, error);
  if (sink->ids != out.ids) memcpy(out.ids, sink->ids, sink->count * sizeof *out.ids);
  for (size_t i = 0; out.spans && i < sink->count; i++) out.spans[i] = spf_sink_detail(sink, i).span;
  for (size_t i = 0; out.pieces && i < sink->count; i++) {
    spf_text unknown = spf_sink_spelling(sink, i);
    out.pieces[i] = unknown.size ? unknown : spf_id_text(spec, out.ids[i]);
  }
  return SPFAST_OK;
}

spfast_status spf_hand_over(spfast_encoder *encoder, const spf_sink *sink, spf_result_arrays out,
                            size_t text_size, spfast_status status, spfast_error *error) {
  if (status == SPFAST_OK) status = copy_results(&encoder->tokenizer->spec, sink, out, error);
  if (!out.pieces) return spf_end_call(encoder, text_size, status);
  /* The caller reads the spellings after this call, so only the next one may give them back. */
  spf_buffer spellings = sink->details->spellings;
  sink->details->spellings = (spf_buffer){.allocator = spellings.allocator};
  spf_end_call(encoder, text_size, status);
  sink->details->spellings = spellings;
  return status;
}

static inline spfast_status encode_into(spfast_encoder *encoder, spf_text text, uint32_t flags,
                                        spf_result_arrays out, spfast_error *error) {
  *out.count = 0;
  SPF_TRY(spf_check_text(&text, error));
  spf_sink sink = spf_sink_for(encoder, out);
  spfast_status status = spf_explain(spf_encode_text(&encoder->texts, text, flags, &sink), error);
  return spf_hand_over(encoder, &sink, out, text.size, status, error);
}

spfast_status spfast_encode(spfast_encoder *encoder, const char *text, size_t size, uint32_t flags,
                            spfast_id *ids, size_t capacity, size_t *count, spfast_error *error) {
  SPF_REQUIRE(encoder != NULL && count != NULL && (ids != NULL || capacity == 0));
  SPF_REQUIRE((flags & ~SPF_ENCODE_FLAGS) == 0);
  return encode_into(encoder, (spf_text){text, size}, flags,
                     (spf_result_arrays){ids, NULL, NULL, capacity, count}, error);
}

spfast_status spfast_encode_part(spfast_encoder *encoder, const char *text, size_t size, bool is_last,
                                 uint32_t flags, size_t *consumed, spfast_id *ids, size_t capacity,
                                 size_t *count, spfast_error *error) {
  SPF_REQUIRE(encoder != NULL && consumed != NULL && count != NULL && (ids != NULL || capacity == 0));
  SPF_REQUIRE((flags & ~SPF_ENCODE_FLAGS) == 0);
  spf_text part = {text, size};
  *consumed = 0;
  *count = 0;
  SPF_TRY(spf_check_text(&part, error));
  if (!is_last) part.size = spf_pipeline_last_boundary(&encoder->tokenizer->pipeline, part, flags);
  if (!is_last && part.size == 0) return SPFAST_OK;
  flags |= (encoder->is_inside_document ? SPF_PART_RESUMES : 0) | (is_last ? 0 : SPF_PART_UNFINISHED);
  /* The engine works on a copy of the state, so that a call that fails can be repeated. */
  encoder->texts.stretches.state = encoder->document_state;
  SPF_TRY(encode_into(encoder, part, flags, (spf_result_arrays){ids, NULL, NULL, capacity, count}, error));
  encoder->document_state = encoder->texts.stretches.state;
  encoder->is_inside_document = !is_last;
  *consumed = part.size;
  return SPFAST_OK;
}

static spfast_status encode_batch(spfast_encoder *encoder, spf_batch *batch, size_t *longest,
                                  spfast_error *error) {
  *longest = 0;
  for (size_t i = 0; i < batch->text_count; i++) {
    spf_text text = batch->texts[i];
    SPF_TRY(spf_check_text(&text, error));
    *longest = spf_max(*longest, text.size);
  }
  batch->encoder = &encoder->texts;
  batch->thread_memory = &encoder->batch_memory;
  batch->overflow = &encoder->results[0].ids;
  return spf_explain(spf_batch_encode(batch), error);
}

spfast_status spf_run_batch(spfast_encoder *encoder, spf_batch *batch, spfast_error *error) {
  size_t longest;
  spfast_status status = encode_batch(encoder, batch, &longest, error);
  SPF_TRY(spf_end_call(encoder, longest, status));
  if (batch->sink) return SPFAST_OK;
  return spf_check_room((size_t)batch->starts[batch->text_count], batch->capacity, error);
}

spfast_status spfast_encode_batch(spfast_encoder *encoder, const spfast_text *texts, size_t text_count,
                                  uint32_t flags, spfast_id *ids, size_t capacity, uint64_t *starts,
                                  spfast_error *error) {
  SPF_REQUIRE(encoder != NULL && starts != NULL && (texts != NULL || text_count == 0));
  SPF_REQUIRE((ids != NULL || capacity == 0) && (flags & ~SPF_ENCODE_FLAGS) == 0);
  spf_batch batch = {.texts = texts,
                     .text_count = text_count,
                     .flags = flags,
                     .ids = ids,
                     .capacity = capacity,
                     .starts = starts};
  return spf_run_batch(encoder, &batch, error);
}

spfast_status spfast_encode_batch_details(spfast_encoder *encoder, const spfast_text *texts,
                                          size_t text_count, uint32_t flags, spfast_id *ids,
                                          spfast_text *pieces, spfast_span *spans, size_t capacity,
                                          uint64_t *starts, spfast_error *error) {
  if (!pieces && !spans)
    return spfast_encode_batch(encoder, texts, text_count, flags, ids, capacity, starts, error);
  SPF_REQUIRE(encoder != NULL && starts != NULL && (texts != NULL || text_count == 0));
  SPF_REQUIRE((ids != NULL || capacity == 0) && (flags & ~SPF_ENCODE_FLAGS) == 0);
  size_t count, longest;
  spf_result_arrays out = {ids, pieces, spans, capacity, &count};
  spf_sink sink = spf_sink_for(encoder, out);
  spf_batch batch = {
      .texts = texts, .text_count = text_count, .flags = flags, .sink = &sink, .starts = starts};
  spfast_status status = encode_batch(encoder, &batch, &longest, error);
  return spf_hand_over(encoder, &sink, out, spf_max(longest, sink.count), status, error);
}

spfast_status spfast_encode_offsets(spfast_encoder *encoder, const char *text, size_t size, uint32_t flags,
                                    spfast_id *ids, spfast_span *spans, size_t capacity, size_t *count,
                                    spfast_error *error) {
  SPF_REQUIRE(encoder != NULL && count != NULL && ((ids != NULL && spans != NULL) || capacity == 0));
  SPF_REQUIRE((flags & ~SPF_ENCODE_FLAGS) == 0);
  return encode_into(encoder, (spf_text){text, size}, flags,
                     (spf_result_arrays){ids, NULL, spans, capacity, count}, error);
}

spfast_status spfast_encode_pieces(spfast_encoder *encoder, const char *text, size_t size, uint32_t flags,
                                   spfast_id *ids, spfast_text *pieces, size_t capacity, size_t *count,
                                   spfast_error *error) {
  SPF_REQUIRE(encoder != NULL && count != NULL && ((ids != NULL && pieces != NULL) || capacity == 0));
  SPF_REQUIRE((flags & ~SPF_ENCODE_FLAGS) == 0);
  return encode_into(encoder, (spf_text){text, size}, flags,
                     (spf_result_arrays){ids, pieces, NULL, capacity, count}, error);
}
