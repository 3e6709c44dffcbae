#include "engine/model/self_test.h"

#include <math.h>

#include "engine/model/emit.h"

/* Of pieces joined by spaces. Sets `*letters` to a checksum of the text, wherever it is divided. */
static double path_score(const spf_model *model, spf_text joined, uint64_t *letters) {
  double score = 0;
  for (size_t begin = 0, end; begin < joined.size; begin = end + 1) {
    for (end = begin; end < joined.size && joined.data[end] != ' '; end++)
      *letters = spf_mix(*letters + (uint8_t)joined.data[end]);
    int32_t piece = spf_find_piece(model->spec, spf_text_slice(joined, begin, end));
    score += model->unigram.scores[piece >= 0 ? piece : model->spec->unknown_piece];
  }
  return score;
}

/* Unigram paths of one score are as good as each other: which one a trainer took depends on its version. */
static bool is_equivalent(const spf_model *model, spf_text got, spf_text expected) {
  if (spf_text_equal(got, expected)) return true;
  if (model->spec->algorithm != SPFAST_UNIGRAM) return false;
  uint64_t got_letters = 0, expected_letters = 0;
  double score = path_score(model, got, &got_letters);
  return fabs(score - path_score(model, expected, &expected_letters)) <= 1e-5 * (fabs(score) + 1) &&
         got_letters == expected_letters;
}

static spfast_status check_sample(const spf_model *model, spf_sample sample, spf_sink_storage *storage,
                                  spf_buffer *joined, spfast_error *error) {
  spf_sink sink = spf_sink_start(storage, SPF_PIECES);
  uint32_t flags = model->spec->normalizer.add_dummy_prefix ? SPF_DUMMY_PREFIX : 0;
  if (spf_encode_plainly(model, (spf_aligned_text){.text = sample.input}, flags, &sink) != SPFAST_OK)
    return spf_out_of_memory(error);
  spf_buffer_clear(joined);
  for (size_t i = 0; i < sink.count; i++) {
    if (i > 0) spf_buffer_append_string(joined, " ");
    spf_buffer_append_text(joined, spf_result_piece(model->spec, &sink, i));
  }
  if (joined->failed) return spf_out_of_memory(error);
  if (is_equivalent(model, spf_buffer_text(joined), sample.expected)) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_INVALID,
                  "the model fails its own self-test, so it was damaged or edited; get it again, or drop its "
                  "self-test data: %s gives %s, not %s",
                  spf_quote(sample.input).text, spf_quote(spf_buffer_text(joined)).text,
                  spf_quote(sample.expected).text);
}

spfast_status spf_run_self_test(const spf_model *model, spfast_error *error) {
  const spf_spec *spec = model->spec;
  spf_buffer joined = {.allocator = &spec->allocator};
  spf_sink_storage storage = spf_sink_storage_empty(&spec->allocator);
  spfast_status status = SPFAST_OK;
  for (size_t i = 0; i < spec->sample_count && status == SPFAST_OK; i++)
    status = check_sample(model, spec->samples[i], &storage, &joined, error);
  spf_buffer_free(&joined);
  spf_sink_storage_shrink(&storage, 0);
  return status;
}
