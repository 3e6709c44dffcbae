#include "formats/stored/read.h"

#include <float.h>
#include <math.h>

#include "formats/hf_read/steps.h"
#include "formats/stored/chat_templates.h"
#include "formats/stored/format.h"

typedef struct block_reader {
  spf_spec *spec;
  const cJSON *block;
  const spf_entry **entries; /* by id */
  size_t entry_count;
  spf_buffer piece_ids;
  spfast_error *error;
} block_reader;

static spfast_status damaged(const block_reader *self, const char *key) {
  return spf_fail(self->error, SPFAST_ERROR_INVALID,
                  "the file's spfast block has a damaged \"%s\"; convert the model again", key);
}

static spfast_status too_new(const block_reader *self, const char *key) {
  return spf_fail(
      self->error, SPFAST_ERROR_UNSUPPORTED,
      "a newer spfast wrote the file: this release does not know all that its \"%s\" ask for; update spfast",
      key);
}

/* The first `count` items of an array. */
static bool read_ints(const cJSON *array, int32_t *values, size_t count) {
  const cJSON *item = cJSON_IsArray(array) ? array->child : NULL;
  for (size_t i = 0; i < count; i++, item = item->next)
    if (!item || !spf_json_int(item, &values[i])) return false;
  return true;
}

/* An absent number is 0. */
static spfast_status read_number(const block_reader *self, const char *key, int32_t least, int32_t most,
                                 int32_t *value) {
  const cJSON *item = spf_json_get(self->block, key);
  *value = 0;
  if (item && !spf_json_int(item, value)) return damaged(self, key);
  return *value < least || *value > most ? damaged(self, key) : SPFAST_OK;
}

static spfast_status keep_string(const block_reader *self, const cJSON *item, const char *key,
                                 spf_text *text) {
  if (!cJSON_IsString(item)) return damaged(self, key);
  *text = spf_json_copy_text(&self->spec->arena, item->valuestring);
  return text->data ? SPFAST_OK : spf_out_of_memory(self->error);
}

static spfast_status read_text(const block_reader *self, const char *key, spf_text *text) {
  const cJSON *item = spf_json_get(self->block, key);
  return item ? keep_string(self, item, key, text) : SPFAST_OK;
}

static bool *switch_at(spf_spec *spec, size_t index) {
  return (bool *)((char *)spec + spf_block_switches[index].offset);
}

static spfast_status read_switches(const block_reader *self, spf_spec *spec) {
  const size_t count = SPF_COUNT(spf_block_switches);
  const cJSON *names = spf_json_get(self->block, "switches"), *name;
  if (!cJSON_IsArray(names)) return damaged(self, "switches");
  for (size_t i = 0; i < count; i++) *switch_at(spec, i) = false;
  cJSON_ArrayForEach(name, names) {
    if (!cJSON_IsString(name)) return damaged(self, "switches");
    size_t i = 0;
    while (i < count && strcmp(name->valuestring, spf_block_switches[i].name) != 0) i++;
    if (i == count) return too_new(self, "switches");
    *switch_at(spec, i) = true;
  }
  return SPFAST_OK;
}

/* What a run of pieces and a run of tokens have in common. */
typedef struct id_run {
  int32_t first_id, count;
  int32_t kind;      /* the pieces' type, or the tokens' flags */
  const cJSON *text; /* of its only member; NULL if the texts are in the vocabulary */
} id_run;

static bool read_run(const cJSON *array, int text_at, id_run *run) {
  int32_t numbers[3];
  if (!read_ints(array, numbers, SPF_COUNT(numbers))) return false;
  *run = (id_run){numbers[0], numbers[1], numbers[2], cJSON_GetArrayItem(array, text_at)};
  size_t most = run->text ? 1 : SPF_MAX_IDS;
  return run->first_id >= 0 && (size_t)run->first_id < SPF_MAX_IDS && run->count > 0 &&
         (size_t)run->count <= most;
}

static spfast_status text_in_run(const block_reader *self, const char *key, id_run run, int32_t id,
                                 spf_text *text) {
  if (run.text) return keep_string(self, run.text, key, text);
  if ((size_t)id >= self->entry_count || !self->entries[id]) return damaged(self, key);
  *text = self->entries[id]->text;
  return SPFAST_OK;
}

static spfast_status read_piece_run(block_reader *self, const cJSON *array) {
  enum { SCORE_AT = 3, SLOPE_AT, TEXT_AT };
  id_run run;
  int32_t slope;
  if (!read_run(array, TEXT_AT, &run) || !spf_json_int(cJSON_GetArrayItem(array, SLOPE_AT), &slope) ||
      (slope != 0 && slope != -1))
    return damaged(self, "pieces");
  const cJSON *score = cJSON_GetArrayItem(array, SCORE_AT);
  bool is_list = cJSON_IsArray(score);
  bool is_in_vocabulary = cJSON_IsNull(score) && !run.text;
  if (is_list) score = score->child;
  for (int32_t i = 0; i < run.count; i++) {
    spfast_id id = run.first_id + i;
    spf_text text;
    SPF_TRY(text_in_run(self, "pieces", run, id, &text));
    if (!is_in_vocabulary && !(cJSON_IsNumber(score) && fabs(score->valuedouble) <= FLT_MAX))
      return damaged(self, "pieces");
    float value = is_in_vocabulary ? self->entries[id]->score
                                   : spf_run_score((float)score->valuedouble, slope != 0, (size_t)i);
    SPF_TRY(spf_spec_add_piece(self->spec, text, value, run.kind, self->error));
    spf_buffer_append(&self->piece_ids, &id, sizeof id);
    if (is_list) score = score->next;
  }
  return SPFAST_OK;
}

static spfast_status read_pieces(block_reader *self) {
  const cJSON *run;
  cJSON_ArrayForEach(run, spf_json_get(self->block, "pieces")) SPF_TRY(read_piece_run(self, run));
  if (self->piece_ids.failed) return spf_out_of_memory(self->error);
  if (!self->piece_ids.data) return damaged(self, "pieces");
  return spf_spec_set_piece_ids(self->spec, SPF_ITEMS(spfast_id, self->piece_ids), self->error);
}

static spfast_status read_tokens(const block_reader *self) {
  enum { TEXT_AT = 3 };
  size_t total_size = 0;
  const cJSON *array;
  cJSON_ArrayForEach(array, spf_json_get(self->block, "tokens")) {
    id_run run;
    if (!read_run(array, TEXT_AT, &run) || run.kind < 0) return damaged(self, "tokens");
    int32_t flags = run.kind;
    if ((flags & ~SPF_BLOCK_ALL_FLAGS) || (flags & SPF_BLOCK_MATCH) > SPF_MATCH_ALWAYS)
      return too_new(self, "tokens");
    spf_token token = {.match = (spf_token_match)(flags & SPF_BLOCK_MATCH),
                       .special = flags & SPF_BLOCK_SPECIAL,
                       .lstrip = flags & SPF_BLOCK_LSTRIP,
                       .rstrip = flags & SPF_BLOCK_RSTRIP,
                       .single_word = flags & SPF_BLOCK_SINGLE_WORD,
                       .normalized = flags & SPF_BLOCK_NORMALIZED};
    for (token.id = run.first_id; token.id < run.first_id + run.count; token.id++) {
      SPF_TRY(text_in_run(self, "tokens", run, token.id, &token.text));
      total_size += token.text.size;
      if (total_size > SPF_MAX_FILE_SIZE) return damaged(self, "tokens");
      SPF_TRY(spf_spec_add_token(self->spec, token, self->error));
    }
  }
  return SPFAST_OK;
}

static spfast_status read_template(const block_reader *self, const char *key, spf_template *template) {
  const cJSON *item;
  cJSON_ArrayForEach(item, spf_json_get(self->block, key)) {
    int32_t fields[2];
    if (template->count == SPF_MAX_TEMPLATE || !read_ints(item, fields, 2)) return damaged(self, key);
    template->items[template->count++] = (spf_template_item){fields[0], fields[1]};
  }
  return SPFAST_OK;
}

static spfast_status read_ids(const block_reader *self, const char *key, const spfast_id **ids,
                              size_t *count) {
  const cJSON *list = spf_json_get(self->block, key);
  *count = (size_t)cJSON_GetArraySize(list);
  if (*count == 0) return SPFAST_OK;
  spfast_id *items = spf_arena_allocate(&self->spec->arena, *count, sizeof *items);
  if (!items) return spf_out_of_memory(self->error);
  *ids = items;
  return read_ints(list, items, *count) ? SPFAST_OK : damaged(self, key);
}

static spfast_status check_settings(const block_reader *self, spf_text settings) {
  if (settings.size == 0) return SPFAST_OK;
  cJSON *tree;
  spfast_status status = spf_json_parse_object(&self->spec->scratch, settings, &tree, self->error);
  return status == SPFAST_OK || status == SPFAST_ERROR_MEMORY ? status : damaged(self, "settings");
}

static spfast_status read_settings(const block_reader *self) {
  spf_family_spec *family = &self->spec->family;
  if (!read_ints(spf_json_get(self->block, "roles"), self->spec->roles, SPF_ROLE_COUNT))
    return damaged(self, "roles");
  SPF_TRY(read_ids(self, "end_ids", &self->spec->end_ids, &self->spec->end_count));
  SPF_TRY(read_text(self, "family", &family->name));
  SPF_TRY(read_text(self, "reason", &family->reason));
  SPF_TRY(read_text(self, "settings", &family->settings));
  SPF_TRY(check_settings(self, family->settings));
  SPF_TRY(spf_read_chat_templates(self->spec, self->error));
  double max_length = cJSON_GetNumberValue(spf_json_get(self->block, "max_length"));
  if (max_length >= 1 && max_length < (double)PTRDIFF_MAX) family->max_length = (size_t)max_length;
  return read_number(self, "pad_type_id", INT32_MIN, INT32_MAX, &family->pad_type_id);
}

static spfast_status read_family(const block_reader *self) {
  spf_family_spec *family = &self->spec->family;
  int32_t steps;
  SPF_TRY(read_template(self, "single", &family->single));
  SPF_TRY(read_template(self, "pair", &family->pair));
  if (cJSON_GetNumberValue(spf_json_get(self->block, "steps")) > SPF_BLOCK_ALL_STEPS)
    return too_new(self, "steps");
  SPF_TRY(read_number(self, "steps", 0, SPF_BLOCK_ALL_STEPS, &steps));
  family->steps = (uint32_t)steps;
  return read_ids(self, "prefixed_ids", &family->prefixed_ids, &family->prefixed_count);
}

static spfast_status read_maps(const block_reader *self, const cJSON *root) {
  spf_spec *spec = self->spec;
  const cJSON *step;
  cJSON_ArrayForEach(step, spf_json_get(spf_json_get(root, "normalizer"), "normalizers")) {
    if (spf_step_is(step, "Precompiled"))
      SPF_TRY(spf_import_base64(spec, spf_json_get(step, "precompiled_charsmap"), &spec->normalizer.map_bytes,
                                self->error));
  }
  return spf_import_base64(spec, spf_json_get(self->block, "denormalizer"), &spec->denormalizer.map_bytes,
                           self->error);
}

static spfast_status read_block(block_reader *self, const cJSON *root) {
  spf_spec *spec = self->spec;
  int32_t algorithm, prefix_space;
  SPF_TRY(read_number(self, "algorithm", SPFAST_UNIGRAM, SPFAST_CHAR, &algorithm));
  SPF_TRY(read_number(self, "prefix_space", SPFAST_PREFIX_EVERY, SPFAST_PREFIX_NEVER, &prefix_space));
  spec->algorithm = (spfast_algorithm)algorithm;
  spec->prefix_space = (spfast_prefix_space)prefix_space;
  SPF_TRY(read_switches(self, spec));
  SPF_TRY(read_text(self, "unknown_surface", &spec->unknown_surface));
  SPF_TRY(read_maps(self, root));
  SPF_TRY(read_pieces(self));
  bool keeps_leading_space = spec->keeps_leading_space; /* which the check sets to its default */
  SPF_TRY(spf_spec_check_model(spec, self->error));
  spec->keeps_leading_space = keeps_leading_space;
  SPF_TRY(read_settings(self));
  SPF_TRY(read_tokens(self));
  return read_family(self);
}

spfast_status spf_read_block(spf_spec *spec, const spf_tables *tables, const cJSON *block,
                             spfast_error *error) {
  size_t count = SPF_ITEM_COUNT(spf_entry, tables->entries);
  block_reader self = {spec,
                       block,
                       spf_allocate_zeroed(&spec->allocator, count, sizeof(const spf_entry *)),
                       count,
                       .piece_ids = {.allocator = &spec->allocator},
                       .error = error};
  if (!self.entries) return spf_out_of_memory(error);
  for (size_t i = 0; i < count; i++) {
    const spf_entry *entry = SPF_ITEMS(const spf_entry, tables->entries) + i;
    if ((size_t)entry->id < count) self.entries[entry->id] = entry;
  }
  spfast_status status = read_block(&self, tables->root);
  spf_release(&spec->allocator, (void *)self.entries);
  spf_buffer_free(&self.piece_ids);
  return status;
}

spfast_status spf_read_block_settings(spf_spec *spec, const cJSON *block, spfast_error *error) {
  block_reader self = {spec, block, .error = error};
  spf_spec switches;
  SPF_TRY(read_switches(&self, &switches));
  spec->family.splits_special = switches.family.splits_special;
  spec->family.pads_left = switches.family.pads_left;
  spec->family.truncates_left = switches.family.truncates_left;
  spec->family.gives_type_ids = switches.family.gives_type_ids;
  spec->family.gives_no_mask = switches.family.gives_no_mask;
  return read_settings(&self);
}
