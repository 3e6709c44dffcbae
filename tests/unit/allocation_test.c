/* Each allocation fails in turn while a source is loaded, used and converted. */
#include <string.h>

#include "api/objects.h"
#include "failing_jobs.h"
#include "scratch.h"

enum { ROOM = 1 << 16 };

static void use_encoder(job *self) {
  static const char text[] =
      "  The quick ``brown'' fox<s> e\xCC\x81\xEF\xBC\xA1 12, \xE6\x97\xA5\xFF [l] </s>\n"
      "abababababababababababababababababababababababababababababababababababababababab";
  static spfast_id ids[ROOM];
  static spfast_span spans[ROOM];
  static spfast_text pieces[ROOM];
  static char decoded[ROOM];
  const spfast_text texts[] = {{text, sizeof text - 1}, {text, 20}};
  const uint32_t flags = SPFAST_ADD_SPECIAL | SPFAST_PARSE_SPECIAL;
  spfast_error *error = &self->error;
  size_t count, size;
  uint64_t starts[3];
  TRY_TWICE(spfast_encoder_new(self->tokenizer, NULL, &self->encoder, error));
  TRY_TWICE(spfast_encode(self->encoder, text, texts->size, flags, ids, ROOM, &count, error));
  digest(self, ids, count * sizeof *ids);
  TRY_TWICE(spfast_encode_batch(self->encoder, texts, 2, 0, ids, ROOM, starts, error));
  digest(self, ids, (size_t)starts[2] * sizeof *ids);
  const spfast_segment segments[] = {{texts[0], true}, {texts[0], false}};
  TRY_TWICE(spfast_encode_segments(self->encoder, segments, 2, 0, ids, ROOM, &count, error));
  digest(self, ids, count * sizeof *ids);
  TRY_TWICE(spfast_encode_offsets(self->encoder, text, texts->size, flags, ids, spans, ROOM, &count, error));
  digest(self, spans, count * sizeof *spans);
  TRY_TWICE(spfast_encode_pieces(self->encoder, text, texts->size, flags, ids, pieces, ROOM, &count, error));
  for (size_t i = 0; i < count; i++) digest(self, pieces[i].data, pieces[i].size);
  TRY_TWICE(spfast_encode_input(self->encoder, texts, texts + 1, flags, NULL, ids, NULL, NULL, ROOM, &count,
                                error));
  digest(self, ids, count * sizeof *ids);
  TRY_TWICE(spfast_decode(self->tokenizer, ids, count, 0, decoded, ROOM, &size, error));
  digest(self, decoded, size);
  TRY_TWICE(spfast_decoder_new(self->tokenizer, 0, &self->decoder, error));
  TRY_TWICE(spfast_decoder_step(self->decoder, ids, count, decoded, ROOM, &size, error));
  digest(self, decoded, size);
  TRY_TWICE(spfast_describe(self->tokenizer, true, decoded, ROOM, &size, error));
  digest(self, decoded, size);
}

static void fill_batches(job *self) {
  static const char text[] =
      "  The quick fox<s> 12, \xE6\x97\xA5 the fox, the fox, the fox, the fox, the fox, the fox";
  static spfast_id ids[ROOM];
  static spfast_text pieces[ROOM];
  static int64_t values[ROOM];
  const spfast_text texts[] = {{text, 20}, {text, sizeof text - 1}};
  spfast_error *error = &self->error;
  uint64_t starts[3];
  TRY_TWICE(spfast_encode_batch_details(self->encoder, texts, 2, 0, ids, pieces, NULL, ROOM, starts, error));
  for (size_t i = 0; i < starts[2]; i++) digest(self, pieces[i].data, pieces[i].size);
  spfast_input_options each = {sizeof each, 12, .truncation = SPFAST_TRUNCATE_LONGEST_FIRST};
  spfast_inputs_options options = {sizeof options, &each, .keeps_overflow = true, .keeps_offsets = true};
  const spfast_input added[] = {{texts}, {texts, texts + 1}};
  spfast_inputs *inputs;
  TRY_TWICE(spfast_inputs_new(self->tokenizer, SPFAST_ADD_SPECIAL, &options, &inputs, error));
  TRY_TWICE(spfast_inputs_add(inputs, self->encoder, added, 1, error));
  TRY_TWICE(spfast_inputs_add(inputs, self->encoder, added, 2, error));
  for (int column = SPFAST_COLUMN_IDS; column <= SPFAST_COLUMN_OFFSETS; column++) {
    size_t count, rows = spfast_inputs_row_count(inputs);
    CHECK_OK(spfast_inputs_write(inputs, (spfast_column)column, 0, rows, values, ROOM, &count, error));
    digest(self, values, count * sizeof *values);
  }
  spfast_inputs_free(inputs);
}

static void sample(job *self) {
  static const char text[] =
      "The quick fox<s> 12, \xE6\x97\xA5 the fox, the fox, the fox "
      "abababababababababababababababababababababababababababababababababababababababab";
  static spfast_id ids[ROOM];
  static spfast_span spans[ROOM];
  const spfast_text texts[] = {{text, 20}, {text, sizeof text - 1}};
  spfast_error *error = &self->error;
  size_t count;
  uint64_t starts[5];
  double scores[4];
  for (size_t nbest_size = 0; nbest_size <= 3; nbest_size += 3) {
    spfast_sample_options options = {sizeof options, 0.2, nbest_size, .has_seed = true};
    TRY_TWICE(spfast_sample_batch(self->encoder, texts, 2, 0, &options, ids, ROOM, starts, error));
    digest(self, ids, (size_t)starts[2] * sizeof *ids);
    TRY_TWICE(spfast_sample(self->encoder, text, texts[1].size, SPFAST_PARSE_SPECIAL, &options, ids, NULL,
                            spans, ROOM, &count, error));
    digest(self, spans, count * sizeof *spans);
  }
  if (self->tokenizer->spec.algorithm != SPFAST_UNIGRAM) return;
  TRY_TWICE(spfast_nbest(self->encoder, text, texts[1].size, 0, 4, ids, NULL, spans, ROOM, starts, scores,
                         &count, error));
  digest(self, ids, (size_t)starts[count] * sizeof *ids);
  digest(self, scores, count * sizeof *scores);
}

static void normalize(job *self) {
  static const char text[] = "  The ``e\xCC\x81\xEF\xBC\xA1'' \xFF ";
  static char normalized[ROOM];
  static size_t origins[ROOM + 1];
  size_t size;
  if (strstr(self->path, "json")) return; /* another converter's file has no normalized text */
  TRY_TWICE(spfast_normalize(self->tokenizer, text, sizeof text - 1, normalized, origins, ROOM, &size,
                             &self->error));
  digest(self, normalized, size);
  digest(self, origins, (size + 1) * sizeof *origins);
  TRY_TWICE(spfast_list_rules(self->tokenizer, normalized, ROOM, &size, &self->error));
  digest(self, normalized, size);
}

static void compile_rules(job *self) {
  static const spfast_rule rules[] = {{{"ab", 2}, {"c", 1}}, {{"a", 1}, {NULL, 0}}, {{"bb", 2}, {"c", 1}}};
  static char map[ROOM];
  size_t size;
  TRY_TWICE(spfast_compile_rules(rules, 3, &allocator, map, ROOM, &size, &self->error));
  digest(self, map, size);
  static const char table[] = "61 62\t63\n61\n";
  TRY_TWICE(spfast_compile_rule_table(table, sizeof table - 1, &allocator, map, ROOM, &size, &self->error));
  digest(self, map, size);
}

static void load(job *self) {
  spfast_load_options options = {
      .struct_size = sizeof options, .allocator = &allocator, .family = self->family, .pad_token = "a"};
  TRY_TWICE(spfast_load_file(self->path, &options, &self->tokenizer, &self->error));
  for (size_t i = 0; spfast_load_warning(self->tokenizer, i); i++) digest(self, "!", 1);
}

static void convert_and_load_back(job *self) {
  spfast_load_options options = {.struct_size = sizeof options, .allocator = &allocator};
  TRY_TWICE(spfast_convert(self->tokenizer, NULL, &self->conversion, &self->error));
  spfast_text json = spfast_conversion_json(self->conversion);
  digest(self, json.data, json.size);
  for (size_t i = 0; spfast_conversion_warning(self->conversion, i); i++) digest(self, "!", 1);
  TRY_TWICE(spfast_load_memory(json.data, json.size, &options, &self->copy, &self->error));
}

static void convert_to(job *self, spfast_format format) {
  spfast_convert_options options = {.struct_size = sizeof options, .format = format};
  spfast_conversion *conversion;
  TRY_TWICE(spfast_convert(self->tokenizer, &options, &conversion, &self->error));
  spfast_text contents = format == SPFAST_FORMAT_MODEL ? spfast_conversion_model(conversion)
                                                       : spfast_conversion_json(conversion);
  digest(self, contents.data, contents.size);
  for (size_t i = 0; spfast_conversion_warning(conversion, i); i++) digest(self, "!", 1);
  spfast_conversion_free(conversion);
}

static void snapshot_and_load_back(job *self) {
  static char data[ROOM * 8];
  size_t size;
  spfast_tokenizer *copy;
  TRY_TWICE(spfast_snapshot(self->tokenizer, data, sizeof data, &size, &self->error));
  digest(self, data, size);
  TRY_TWICE(spfast_load_snapshot(data, size, &allocator, &copy, &self->error));
  spfast_free(copy);
}

static void use_source(job *self) {
  load(self);
  use_encoder(self);
  fill_batches(self);
  sample(self);
  normalize(self);
  compile_rules(self);
  convert_and_load_back(self);
  convert_to(self, SPFAST_FORMAT_MODEL);
  convert_to(self, SPFAST_FORMAT_FOLDER);
  snapshot_and_load_back(self);
}

static spfast_text contents_of(const char *path, char *room) {
  FILE *file = fopen(path, "rb");
  CHECK(file);
  size_t size = fread(room, 1, ROOM, file);
  CHECK(feof(file));
  CHECK(fclose(file) == 0);
  return (spfast_text){room, size};
}

static void load_files(job *self) {
  static char room[ROOM];
  static const char config[] = "{\"tokenizer_class\": \"LlamaTokenizer\", \"image_token\": \"<image>\", "
                               "\"added_tokens_decoder\": {\"900\": {\"content\": \"a\\u0000\"}}}";
  const char *name = strstr(self->path, ".json") ? "tokenizer.json" : "tokenizer.model";
  const spfast_file files[] = {{name, contents_of(self->path, room)},
                               {"tokenizer_config.json", {config, sizeof config - 1}},
                               {"chat_template.jinja", {"a\r\n", 3}},
                               {"additional_chat_templates/rag.jinja", {"b", 1}}};
  spfast_load_options options = {.struct_size = sizeof options, .allocator = &allocator};
  TRY_TWICE(spfast_load_files(files, SPF_COUNT(files), &options, &self->tokenizer, &self->error));
  snapshot_and_load_back(self);
  convert_to(self, SPFAST_FORMAT_FOLDER);
}

static scratch_folder scratch;

static void save_folder(job *self) {
  static char room[ROOM];
  spfast_load_options options = {.struct_size = sizeof options, .allocator = &allocator};
  spfast_convert_options standard = {.struct_size = sizeof standard, .style = SPFAST_STYLE_STANDARD};
  scratch_clear(&scratch);
  TRY_TWICE(spfast_convert_file(self->path, &options, &standard, &self->conversion, &self->error));
  TRY_TWICE(spfast_conversion_save(self->conversion, scratch.path, false, &self->error));
  const char *names[] = {"tokenizer.json", "tokenizer_config.json"};
  for (size_t i = 0; i < SPF_COUNT(names); i++) {
    char path[SCRATCH_PATH_SIZE];
    scratch_join(&scratch, names[i], path);
    spfast_text saved = contents_of(path, room);
    digest(self, saved.data, saved.size);
  }
}

/* Compiling these takes too long to fail each of its hundreds of allocations. */
static void fail_some_in_named_rules(void) {
  enum { STRIDE = 150 };
  spfast_status status = SPFAST_ERROR_MEMORY;
  for (doomed = 0; status == SPFAST_ERROR_MEMORY; doomed += STRIDE) {
    size_t size;
    made = 0;
    status = spfast_compile_named_rules("nmt_nfkc_cf", &allocator, NULL, 0, &size, NULL);
    CHECK(status == (made > doomed ? SPFAST_ERROR_MEMORY : SPFAST_ERROR_SHORT_BUFFER));
    CHECK(live == 0);
  }
}

static void fail_each_with_source(const char *path, const char *family) {
  fail_each(use_source, (job){.path = path, .family = family});
}

/* With arguments, tries those sources instead. */
int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) fail_each_with_source(argv[i], NULL);
  if (argc > 1) return 0;
  fail_each_with_source("tests/fuzz/sources/bpe.model", "llama");
  fail_each_with_source("tests/fuzz/sources/unigram.model", NULL);
  fail_each_with_source("tests/fuzz/sources/albert.json", NULL);
  fail_each_with_source("tests/fuzz/sources/llama_flags.json", NULL);
  fail_each_with_source("tests/fuzz/sources/merges.gguf", NULL);
  fail_each_with_source("tests/fuzz/sources/scores.gguf", NULL);
  fail_each_with_source("tests/fuzz/sources/folder", NULL);
  fail_each_with_source("tests/fuzz/sources/stale_json", NULL);
  fail_each_with_source("tests/fuzz/sources/generic_json", NULL);
  fail_each(load_files, (job){.path = "tests/fuzz/sources/bpe.model"});
  fail_each(load_files, (job){.path = "tests/fuzz/sources/llama_flags.json"});
  scratch_open(&scratch, argv[0]);
  fail_each(save_folder, (job){.path = "tests/fuzz/sources/folder"});
  fail_each(save_folder, (job){.path = "tests/fuzz/sources/merges.gguf"});
  fail_some_in_named_rules();
  return 0;
}
