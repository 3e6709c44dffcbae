/* Sampling and n-best lists. */
#include <math.h>

#include "api/encoder.h"
#include "base/os.h"
#include "engine/pipeline/sample.h"

static spfast_status check_algorithm(const spfast_encoder *encoder, bool takes_bpe, spfast_error *error) {
  spfast_algorithm algorithm = encoder->tokenizer->spec.algorithm;
  if (algorithm == SPFAST_UNIGRAM || (algorithm == SPFAST_BPE && takes_bpe)) return SPFAST_OK;
  if (algorithm == SPFAST_BPE)
    return spf_fail(
        error, SPFAST_ERROR_UNSUPPORTED,
        "an n-best list needs a Unigram model, and this one is BPE; sample it with dropout instead");
  return spf_fail(
      error, SPFAST_ERROR_UNSUPPORTED,
      "a %s model divides a text in only one way, so it has nothing to sample or rank; encode instead",
      algorithm == SPFAST_WORD ? "word" : "char");
}

/* A call that is repeated for lack of room must draw the same again, or short results would be favoured. */
static uint64_t fresh_seed(spfast_encoder *encoder) {
  if (!encoder->repeats_seed)
    encoder->last_seed = spf_random_stream(encoder->last_seed + (uintptr_t)encoder, spf_os_noise()).counter;
  return encoder->last_seed;
}

static spfast_status read_options(spfast_encoder *encoder, const spfast_sample_options *theirs,
                                  spfast_sample_options *options, spfast_error *error) {
  SPF_TRY(spf_read_options(options, sizeof *options, theirs, error));
  SPF_TRY(check_algorithm(encoder, true, error));
  if (!isfinite(options->alpha) || options->alpha < 0)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT, "alpha must be finite and at least 0, not %g",
                    options->alpha);
  if (options->nbest_size > SPFAST_MAX_NBEST)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT, "nbest_size must be at most %d, not %zu", SPFAST_MAX_NBEST,
                    options->nbest_size);
  if (!options->has_seed) options->seed = fresh_seed(encoder);
  return SPFAST_OK;
}

/* Where the n best are sought, theirs is the first limit that a text meets. */
static spfast_status explain_limit(const spfast_encoder *encoder, size_t nbest_size, spfast_status status,
                                   spfast_error *error) {
  if (status != SPFAST_ERROR_LIMIT || nbest_size == 0 || encoder->tokenizer->spec.algorithm != SPFAST_UNIGRAM)
    return status;
  return spf_fail(
      error, status,
      "the n best are found only for a text of up to %zu MiB, in which pieces occur at most %zu times; "
      "divide it, or sample from all paths",
      SPF_MAX_NBEST_TEXT_SIZE >> 20, SPF_MAX_NBEST_EDGES);
}

static spfast_status end_sampling(spfast_encoder *encoder, const spfast_sample_options *options,
                                  spfast_status status, spfast_error *error) {
  encoder->repeats_seed = status == SPFAST_ERROR_SHORT_BUFFER && !options->has_seed;
  return explain_limit(encoder, options->nbest_size, status, error);
}

spfast_status spfast_sample(spfast_encoder *encoder, const char *text, size_t size, uint32_t flags,
                            const spfast_sample_options *theirs, spfast_id *ids, spfast_text *pieces,
                            spfast_span *spans, size_t capacity, size_t *count, spfast_error *error) {
  SPF_REQUIRE(encoder != NULL && count != NULL && (ids != NULL || capacity == 0));
  SPF_REQUIRE((flags & ~SPF_ENCODE_FLAGS) == 0);
  *count = 0;
  spf_text whole = {text, size};
  SPF_TRY(spf_check_text(&whole, error));
  spfast_sample_options options;
  SPF_TRY(read_options(encoder, theirs, &options, error));
  spf_result_arrays out = {ids, pieces, spans, capacity, count};
  spf_sink sink = spf_sink_for(encoder, out);
  spfast_status status =
      spf_explain(spf_sample_text(&encoder->texts, whole, flags, &options, 0, &sink), error);
  status = spf_hand_over(encoder, &sink, out, size, status, error);
  return end_sampling(encoder, &options, status, error);
}

spfast_status spfast_sample_batch(spfast_encoder *encoder, const spfast_text *texts, size_t text_count,
                                  uint32_t flags, const spfast_sample_options *theirs, spfast_id *ids,
                                  size_t capacity, uint64_t *starts, spfast_error *error) {
  SPF_REQUIRE(encoder != NULL && starts != NULL && (texts != NULL || text_count == 0));
  SPF_REQUIRE((ids != NULL || capacity == 0) && (flags & ~SPF_ENCODE_FLAGS) == 0);
  spfast_sample_options options;
  SPF_TRY(read_options(encoder, theirs, &options, error));
  spf_batch batch = {.texts = texts,
                     .text_count = text_count,
                     .flags = flags,
                     .sampling = &options,
                     .ids = ids,
                     .capacity = capacity,
                     .starts = starts};
  spfast_status status = spf_run_batch(encoder, &batch, error);
  return end_sampling(encoder, &options, status, error);
}

spfast_status spfast_nbest(spfast_encoder *encoder, const char *text, size_t size, uint32_t flags, size_t n,
                           spfast_id *ids, spfast_text *pieces, spfast_span *spans, size_t capacity,
                           uint64_t *starts, double *scores, size_t *found, spfast_error *error) {
  SPF_REQUIRE(encoder != NULL && starts != NULL && scores != NULL && found != NULL);
  SPF_REQUIRE((ids != NULL || capacity == 0) && (flags & ~SPF_ENCODE_FLAGS) == 0);
  *found = 0;
  SPF_TRY(check_algorithm(encoder, false, error));
  if (n < 1 || n > SPFAST_MAX_NBEST)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT, "n must be from 1 to %d, not %zu", SPFAST_MAX_NBEST, n);
  spf_text whole = {text, size};
  SPF_TRY(spf_check_text(&whole, error));
  if (size > SPF_MAX_DOCUMENT_SIZE / n)
    return spf_fail(error, SPFAST_ERROR_LIMIT,
                    "%zu paths through %zu bytes cover more than the limit of %zu MiB; "
                    "ask for fewer, or divide the text",
                    n, size, SPF_MAX_DOCUMENT_SIZE >> 20);
  size_t count;
  spf_result_arrays out = {ids, pieces, spans, capacity, &count};
  spf_sink sink = spf_sink_for(encoder, out);
  spf_nbest_list list = {.most = n, .starts = starts, .scores = scores};
  spfast_status status = spf_explain(spf_list_nbest(&encoder->texts, whole, flags, &list, &sink), error);
  if (status == SPFAST_OK) *found = list.count;
  status = spf_hand_over(encoder, &sink, out, spf_max(size, sink.count), status, error);
  return explain_limit(encoder, n, status, error);
}
