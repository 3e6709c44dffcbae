/* The functions of spfast.h that the core lacks. They are defined, so that any program links. */
#include "core/refusal.h"

const char *spfast_family_name(size_t index) {
  return NULL;
}

spfast_status spfast_arrow_texts(const struct ArrowSchema *schema, const struct ArrowArray *const *chunks,
                                 size_t chunk_count, spfast_text *texts, size_t capacity, size_t *count,
                                 spfast_error *error) {
  if (count) *count = 0;
  return spf_refuse("read an Arrow column", error);
}

spfast_status spfast_describe(const spfast_tokenizer *tokenizer, bool as_json, char *text, size_t capacity,
                              size_t *size, spfast_error *error) {
  if (size) *size = 0;
  return spf_refuse("describe a tokenizer", error);
}

spfast_status spfast_list_rules(const spfast_tokenizer *tokenizer, char *list, size_t capacity, size_t *size,
                                spfast_error *error) {
  if (size) *size = 0;
  return spf_refuse("list rules", error);
}

spfast_status spfast_compile_rules(const spfast_rule *rules, size_t count, const spfast_allocator *allocator,
                                   char *map, size_t capacity, size_t *size, spfast_error *error) {
  if (size) *size = 0;
  return spf_refuse("compile rules", error);
}

spfast_status spfast_compile_rule_table(const char *table, size_t table_size,
                                        const spfast_allocator *allocator, char *map, size_t capacity,
                                        size_t *size, spfast_error *error) {
  return spfast_compile_rules(NULL, 0, allocator, map, capacity, size, error);
}

spfast_status spfast_compile_named_rules(const char *name, const spfast_allocator *allocator, char *map,
                                         size_t capacity, size_t *size, spfast_error *error) {
  return spfast_compile_rules(NULL, 0, allocator, map, capacity, size, error);
}

spfast_status spfast_snapshot(const spfast_tokenizer *tokenizer, void *data, size_t capacity, size_t *size,
                              spfast_error *error) {
  if (size) *size = 0;
  return spf_refuse("write a snapshot", error);
}

spfast_status spfast_load_snapshot(const void *data, size_t size, const spfast_allocator *allocator,
                                   spfast_tokenizer **tokenizer, spfast_error *error) {
  if (tokenizer) *tokenizer = NULL;
  return spf_refuse("load a snapshot", error);
}

spfast_status spfast_convert(const spfast_tokenizer *tokenizer, const spfast_convert_options *options,
                             spfast_conversion **conversion, spfast_error *error) {
  if (conversion) *conversion = NULL;
  return spf_refuse("convert", error);
}

spfast_status spfast_convert_file(const char *path, const spfast_load_options *load_options,
                                  const spfast_convert_options *options, spfast_conversion **conversion,
                                  spfast_error *error) {
  return spfast_convert(NULL, options, conversion, error);
}

void spfast_conversion_free(spfast_conversion *conversion) {}

spfast_text spfast_conversion_json(const spfast_conversion *conversion) {
  return (spfast_text){0};
}

spfast_text spfast_conversion_model(const spfast_conversion *conversion) {
  return (spfast_text){0};
}

const char *spfast_conversion_warning(const spfast_conversion *conversion, size_t index) {
  return NULL;
}

const char *spfast_conversion_load_warning(const spfast_conversion *conversion, size_t index) {
  return NULL;
}

spfast_status spfast_conversion_save(const spfast_conversion *conversion, const char *path, bool overwrite,
                                     spfast_error *error) {
  return spf_refuse("convert", error);
}

spfast_named_text spfast_train_flag(size_t index) {
  return (spfast_named_text){0};
}

spfast_status spfast_trainer_new(const spfast_train_options *options, spfast_trainer **trainer,
                                 spfast_error *error) {
  if (trainer) *trainer = NULL;
  return spf_refuse("train", error);
}

void spfast_trainer_free(spfast_trainer *trainer) {}

spfast_status spfast_trainer_add(spfast_trainer *trainer, const char *text, size_t size, bool is_last,
                                 spfast_error *error) {
  return spf_refuse("train", error);
}

spfast_status spfast_trainer_add_sentences(spfast_trainer *trainer, const spfast_text *sentences,
                                           size_t count, spfast_error *error) {
  return spf_refuse("train", error);
}

spfast_status spfast_trainer_finish(spfast_trainer *trainer, spfast_error *error) {
  return spf_refuse("train", error);
}

spfast_status spfast_trainer_step(spfast_trainer *trainer, double *progress, spfast_error *error) {
  return spf_refuse("train", error);
}

spfast_text spfast_trainer_model(const spfast_trainer *trainer) {
  return (spfast_text){0};
}

spfast_status spfast_trainer_save(const spfast_trainer *trainer, const char *prefix, bool overwrite,
                                  spfast_error *error) {
  return spf_refuse("train", error);
}

const char *spfast_trainer_warning(const spfast_trainer *trainer, size_t index) {
  return NULL;
}

const void *spfast_python_binding(void) {
  return NULL;
}
