#include "engine/model/model.h"

static spfast_status build_normalizer(spf_model *model, bool is_verbatim, spf_normalizer **normalizer) {
  *normalizer = spf_arena_allocate(&model->arena, 1, sizeof **normalizer);
  return *normalizer ? spf_normalizer_build(*normalizer, model->spec, is_verbatim) : SPFAST_ERROR_MEMORY;
}

static spfast_status build_tables(spf_model *model) {
  const spf_spec *spec = model->spec;
  SPF_TRY(build_normalizer(model, true, &model->verbatim));
  model->normalizer = model->verbatim;
  if (spec->normalizer.map.units || spec->normalizer.remove_extra_whitespace)
    SPF_TRY(build_normalizer(model, false, &model->normalizer));
  SPF_TRY(spf_vocabulary_build(&model->vocabulary, spec, &model->arena));
  if (spec->algorithm == SPFAST_UNIGRAM)
    return spf_unigram_build(&model->unigram, &model->vocabulary, &model->arena);
  return spf_piece_table_build(&model->pieces, &model->vocabulary, &model->arena);
}

spfast_status spf_model_build(spf_model *model, const spf_spec *spec, spfast_error *error) {
  *model = (spf_model){.spec = spec, .arena = {.allocator = &spec->allocator}};
  spfast_status status = build_tables(model);
  if (status == SPFAST_ERROR_LIMIT)
    return spf_fail(error, status, "the pieces have more than the limit of 16 million distinct prefixes");
  return status == SPFAST_OK ? SPFAST_OK : spf_out_of_memory(error);
}

void spf_model_free(spf_model *model) {
  const spfast_allocator *allocator = &model->spec->allocator;
  if (model->normalizer)
    spf_normalizer_free(model->normalizer, model->spec); /* a verbatim one owns nothing */
  spf_trie_free(&model->vocabulary.user_pieces, allocator);
  spf_trie_free(&model->unigram.trie, allocator);
  spf_pages_free(&model->pieces.pages, allocator);
  spf_arena_free(&model->arena);
}
