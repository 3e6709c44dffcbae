#include "engine/model/model.h"

static spfast_status build_tables(spf_model *model) {
  const spf_spec *spec = model->spec;
  bool is_verbatim = !spec->normalizer.map.units && !spec->normalizer.remove_extra_whitespace;
  model->normalizer = model->verbatim =
      spf_arena_allocate(&model->arena, is_verbatim ? 1 : 2, sizeof(spf_normalizer));
  if (!model->normalizer) return SPFAST_ERROR_MEMORY;
  SPF_TRY(spf_normalizer_build(model->verbatim, spec, true));
  if (!is_verbatim) SPF_TRY(spf_normalizer_build(++model->normalizer, spec, false));
  SPF_TRY(spf_vocabulary_build(&model->vocabulary, spec, &model->arena));
  SPF_TRY(spf_joins_build(&model->joins, &model->vocabulary, &model->arena));
  return spec->algorithm == SPFAST_UNIGRAM
             ? spf_unigram_build(&model->unigram, &model->vocabulary, &model->arena)
             : spf_piece_table_build(&model->pieces, &model->vocabulary, &model->arena);
}

spfast_status spf_model_new(const spf_spec *spec, spf_model **model, spfast_error *error) {
  const spf_kernel *kernel = spf_kernel_chosen();
  if (!kernel)
    return spf_fail(
        error, SPFAST_ERROR_ARGUMENT,
        "SPFAST_KERNEL names a kernel that this machine cannot run; unset it, or choose %s or portable",
        spf_kernel_named(NULL)->name);
  *model = spf_allocate(&spec->allocator, 1, sizeof **model);
  if (!*model) return spf_out_of_memory(error);
  **model = (spf_model){.spec = spec, .kernel = kernel, .arena = {.allocator = &spec->allocator}};
  spfast_status status = build_tables(*model);
  if (status == SPFAST_OK) return status;
  spf_model_free(*model);
  *model = NULL;
  if (status == SPFAST_ERROR_MEMORY) return spf_out_of_memory(error);
  return spf_fail(error, status, "the pieces have more than the limit of 16 million distinct prefixes");
}

void spf_model_free(spf_model *model) {
  if (!model) return;
  const spfast_allocator *allocator = &model->spec->allocator;
  if (model->normalizer) spf_normalizer_free(model->normalizer, model->spec);
  spf_vocabulary_free(&model->vocabulary);
  spf_trie_free(&model->unigram.trie, allocator);
  spf_piece_table_free(&model->pieces);
  spf_arena_free(&model->arena);
  spf_release(allocator, model);
}
