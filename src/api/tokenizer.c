/* Loading and freeing. */
#include "api/objects.h"
#include "formats/arrays/arrays.h"
#include "formats/folder/read.h"
#include "formats/formats.h"
#include "formats/gguf/keys.h"

static spfast_status add_special_tokens(spf_spec *spec, const spfast_load_options *options,
                                        spfast_error *error) {
  SPF_REQUIRE(options->special_tokens != NULL || options->special_token_count == 0);
  for (size_t i = 0; i < options->special_token_count; i++) {
    SPF_REQUIRE(options->special_tokens[i] != NULL);
    SPF_TRY(spf_spec_make_special(spec, spf_text_of(options->special_tokens[i]), error));
  }
  if (!options->pad_token) return SPFAST_OK;
  SPF_TRY(spf_spec_make_special(spec, spf_text_of(options->pad_token), error));
  spec->roles[SPFAST_ROLE_PAD] = spf_find_id(spec, spf_text_of(options->pad_token));
  return SPFAST_OK;
}

static spfast_status build(spfast_tokenizer *tokenizer, const spfast_load_options *options, bool needs_engine,
                           spfast_error *error) {
  SPF_TRY(spf_spec_finish(&tokenizer->spec, error));
  SPF_TRY(add_special_tokens(&tokenizer->spec, options, error));
  SPF_TRY(spf_spec_set_flags(&tokenizer->spec, error));
  if (!needs_engine) return SPFAST_OK;
  SPF_TRY(spf_pipeline_build(&tokenizer->pipeline, &tokenizer->spec, error));
  return spf_explain(spf_surfaces_build(&tokenizer->surfaces, &tokenizer->pipeline.model), error);
}

static spfast_status load(spf_source_reader read, const void *source, const spfast_load_options *theirs,
                          bool needs_engine, spfast_tokenizer **tokenizer, spfast_error *error) {
  SPF_REQUIRE(tokenizer != NULL);
  *tokenizer = NULL;
  spfast_load_options options;
  SPF_TRY(spf_read_options(&options, sizeof options, theirs, error));
  SPF_REQUIRE((unsigned)options.prefix_space <= SPFAST_PREFIX_NEVER);
  SPF_REQUIRE(!options.allocator || (options.allocator->allocate && options.allocator->release));
  SPF_REQUIRE(memcmp(options.reserved, (uint8_t[sizeof options.reserved]){0}, sizeof options.reserved) == 0);
  bool contradicts_bos = options.add_bos && options.no_bos;
  if (contradicts_bos || (options.add_eos && options.no_eos))
    return spf_fail(error, SPFAST_ERROR_ARGUMENT, "the options both add %s and take it out; choose one",
                    contradicts_bos ? "BOS" : "EOS");
  spfast_allocator allocator = options.allocator ? *options.allocator : (spfast_allocator){0};
  spfast_tokenizer *loaded = spf_allocate_zeroed(&allocator, 1, sizeof *loaded);
  if (!loaded) return spf_out_of_memory(error);
  spf_spec_init(&loaded->spec, &allocator);
  spfast_status status = read(&loaded->spec, source, &options, error);
  if (status == SPFAST_OK) status = build(loaded, &options, needs_engine, error);
  if (status == SPFAST_OK)
    *tokenizer = loaded;
  else
    spfast_free(loaded);
  return status;
}

spfast_status spf_load(spf_source_reader read, const void *source, const spfast_load_options *options,
                       spfast_tokenizer **tokenizer, spfast_error *error) {
  return load(read, source, options, true, tokenizer, error);
}

static spfast_status read_path(spf_spec *spec, const void *path, const spfast_load_options *options,
                               spfast_error *error) {
  SPF_REQUIRE(path != NULL);
  return spf_read_path(spec, path, options, error);
}

static spfast_status read_memory(spf_spec *spec, const void *source, const spfast_load_options *options,
                                 spfast_error *error) {
  spf_text bytes = *(const spf_text *)source;
  /* The tensors of a GGUF file are never looked at, so they count towards no limit. */
  if (bytes.data && spf_is_gguf(bytes)) return spf_read_bytes(spec, bytes, options, error);
  if (bytes.size > SPF_MAX_FILE_SIZE)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "the data is over the limit of %zu MB for a tokenizer file",
                    SPF_MAX_FILE_SIZE >> 20);
  SPF_TRY(spf_check_text(&bytes, error));
  return spf_read_bytes(spec, bytes, options, error);
}

static spfast_status read_files(spf_spec *spec, const void *source, const spfast_load_options *options,
                                spfast_error *error) {
  const spf_folder_source *folder = source;
  SPF_REQUIRE(folder->files != NULL || folder->file_count == 0);
  if (folder->file_count > SPF_MAX_FILES)
    return spf_fail(error, SPFAST_ERROR_LIMIT,
                    "there are more than the limit of %zu files; pass only the tokenizer's", SPF_MAX_FILES);
  for (size_t i = 0; i < folder->file_count; i++) {
    spfast_file file = folder->files[i];
    SPF_REQUIRE(file.name && (file.contents.data || file.contents.size == 0));
  }
  return spf_read_folder(spec, *folder, options, error);
}

static spfast_status read_arrays(spf_spec *spec, const void *arrays, const spfast_load_options *options,
                                 spfast_error *error) {
  return spf_read_arrays(spec, arrays, options, error);
}

spfast_status spf_load_spec(const char *path, const spfast_load_options *options,
                            spfast_tokenizer **tokenizer, spfast_error *error) {
  return load(read_path, path, options, false, tokenizer, error);
}

spfast_status spfast_load_file(const char *path, const spfast_load_options *options,
                               spfast_tokenizer **tokenizer, spfast_error *error) {
  return spf_load(read_path, path, options, tokenizer, error);
}

spfast_status spfast_load_memory(const void *data, size_t size, const spfast_load_options *options,
                                 spfast_tokenizer **tokenizer, spfast_error *error) {
  return spf_load(read_memory, &(spf_text){data, size}, options, tokenizer, error);
}

spfast_status spfast_load_files(const spfast_file *files, size_t count, const spfast_load_options *options,
                                spfast_tokenizer **tokenizer, spfast_error *error) {
  spf_folder_source source = {.files = files, .file_count = count};
  return spf_load(read_files, &source, options, tokenizer, error);
}

spfast_status spfast_load_arrays(const spfast_arrays *arrays, const spfast_load_options *options,
                                 spfast_tokenizer **tokenizer, spfast_error *error) {
  if (tokenizer) *tokenizer = NULL;
  SPF_REQUIRE(arrays && arrays->struct_size >= SPF_SMALLEST_ARRAYS);
  SPF_REQUIRE(arrays->pieces && arrays->scores && arrays->types);
  spfast_arrays known;
  SPF_TRY(spf_read_options(&known, sizeof known, arrays, error));
  SPF_REQUIRE(known.merges ? known.algorithm == SPFAST_BPE : known.merge_count == 0);
  SPF_REQUIRE(known.chat_templates || known.chat_template_count == 0);
  SPF_REQUIRE(!known.reserved[0] && !known.reserved[1] && !known.reserved[2]);
  return spf_load(read_arrays, &known, options, tokenizer, error);
}

void spfast_free(spfast_tokenizer *tokenizer) {
  if (!tokenizer) return;
  spfast_allocator allocator = tokenizer->spec.allocator;
  spf_surfaces_free(&tokenizer->surfaces);
  spf_pipeline_free(&tokenizer->pipeline);
  spf_spec_free(&tokenizer->spec);
  spf_release(&allocator, tokenizer);
}

const char *spfast_load_warning(const spfast_tokenizer *tokenizer, size_t index) {
  return spf_messages_get(&tokenizer->spec.warnings, index);
}
