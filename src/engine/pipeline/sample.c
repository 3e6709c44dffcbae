#include "engine/pipeline/sample.h"

/* Leaves the sampler off, whatever happens. */
static spfast_status run(spf_text_encoder *encoder, spf_text text, uint32_t flags, spf_sink *sink) {
  spfast_status status = spf_encode_text(encoder, text, flags, sink);
  encoder->stretches.sampler.mode = SPF_SAMPLER_OFF;
  return status;
}

/* The n best do not factorise, so all stretches of the text go into one lattice. */
static spfast_status fill_lattice(spf_text_encoder *encoder, spf_text text, uint32_t flags, spf_sink *sink) {
  spf_sampler *sampler = &encoder->stretches.sampler;
  SPF_TRY(spf_nbest_start(&sampler->nbest));
  size_t from = sink->count;
  sampler->mode = SPF_SAMPLER_SURVEYS;
  SPF_TRY(run(encoder, text, flags, sink));
  sink->count = from; /* the tokens round the stretches */
  return SPFAST_OK;
}

static spfast_status follow_path(spf_text_encoder *encoder, spf_text text, uint32_t flags, size_t rank,
                                 spf_sink *sink) {
  spf_sampler *sampler = &encoder->stretches.sampler;
  sampler->position.path = spf_nbest_trace(&sampler->nbest, rank);
  if (!sampler->position.path) return SPFAST_ERROR_MEMORY;
  sampler->mode = SPF_SAMPLER_FOLLOWS;
  return run(encoder, text, flags, sink);
}

spfast_status spf_sample_text(spf_text_encoder *encoder, spf_text text, uint32_t flags,
                              const spfast_sample_options *options, size_t number, spf_sink *sink) {
  const spf_model *model = &encoder->pipeline->model;
  spf_sampler *sampler = &encoder->stretches.sampler;
  bool is_unigram = model->spec->algorithm == SPFAST_UNIGRAM;
  bool is_plain = is_unigram ? options->nbest_size == 1 : options->alpha == 0;
  if (is_plain) return spf_encode_text(encoder, text, flags, sink);
  spf_random random = spf_random_stream(options->seed, options->stream + number);
  if (!is_unigram || options->nbest_size == 0) {
    spf_sampler_start_drawing(sampler, model, encoder->stretches.cache, options->alpha, random);
    return run(encoder, text, flags, sink);
  }
  size_t count;
  SPF_TRY(fill_lattice(encoder, text, flags, sink));
  SPF_TRY(spf_nbest_find(&sampler->nbest, options->nbest_size, false, &count));
  size_t rank = spf_nbest_draw(&sampler->nbest, spf_sharpness_of(options->alpha), &random);
  return follow_path(encoder, text, flags, rank, sink);
}

spfast_status spf_list_nbest(spf_text_encoder *encoder, spf_text text, uint32_t flags, spf_nbest_list *list,
                             spf_sink *sink) {
  spf_nbest *nbest = &encoder->stretches.sampler.nbest;
  list->starts[0] = sink->count;
  SPF_TRY(fill_lattice(encoder, text, flags, sink));
  SPF_TRY(spf_nbest_find(nbest, list->most, true, &list->count));
  for (size_t rank = 0; rank < list->count; rank++) {
    /* Plain encoding rounds, and scores a user-defined piece, otherwise than the lattice. */
    SPF_TRY(list->most == 1 ? spf_encode_text(encoder, text, flags, sink)
                            : follow_path(encoder, text, flags, rank, sink));
    list->starts[rank + 1] = sink->count;
    list->scores[rank] = spf_nbest_score(nbest, rank);
  }
  return SPFAST_OK;
}
